"""The networks."""

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper
from onnxruntime import quantization

from benchmarks.timings.inputs import eyes
from irisfast import Window, kernels
from irisfast.models import shipped_model
from irisfast.models.network import CROP, CROP_REACH, DOWN, FRAME_SHAPE, INPUT_UNIT, OUTPUT, UP, read_layers
from irisfast.stages.networks import networks
from irisfast.stages.places import locate

NAMES, SHAPES = ("locator", "segmenter"), (FRAME_SHAPE, (CROP, CROP))


def as_onnx(layers, shape):
    """The same network in float32, with batch norm already folded in."""
    units, nodes, constants = [INPUT_UNIT] + [layer.unit for layer in layers], [], []
    for i, layer in enumerate(layers, 1):
        weights = layer.weights * layer.scale[:, None, None, None] / np.float32(units[layer.source])
        weights = weights.swapaxes(0, 1) if layer.kind == UP else weights
        constants += [numpy_helper.from_array(weights, f"w{i}"), numpy_helper.from_array(layer.bias, f"b{i}")]
        steps = [
            (
                "ConvTranspose" if layer.kind == UP else "Conv",
                [f"w{i}", f"b{i}"],
                {"strides": [1 + (layer.kind in (DOWN, UP))] * 2, "pads": [int(weights.shape[2] == 3)] * 4},
            )
        ]
        steps += [("Add", [f"t{layer.skip}"], {})] * bool(layer.skip) + [("Relu", [], {})] * (
            layer.kind != OUTPUT
        )
        names = [f"t{layer.source}", *(f"t{i}.{n}" for n in range(1, len(steps))), f"t{i}"]
        for (operator, others, options), source, result in zip(steps, names, names[1:], strict=False):
            nodes.append(helper.make_node(operator, [source, *others], [result], **options))
    outputs = [f"t{i}" for i, layer in enumerate(layers, 1) if layer.kind == OUTPUT]
    graph = helper.make_graph(
        nodes,
        "network",
        [helper.make_tensor_value_info("t0", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 4) for name in outputs],
        constants,
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


def as_cells(grey, layers):
    """ONNX Runtime is handed its input ready; irisfast's time includes preparing it."""
    patch, centred = int(layers[0].weights.shape[1] ** 0.5), grey - grey.mean()
    z = np.float32(centred / (1.25 * abs(centred).mean() + 0.5)).clip(-4, 4)
    rows, columns = (side // patch for side in grey.shape)
    return z.reshape(rows, patch, columns, patch).transpose(1, 3, 0, 2).reshape(1, -1, rows, columns).copy()


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, inputs):
        self.inputs = iter(inputs)

    def get_next(self):
        return next(({"t0": each} for each in self.inputs), None)


def session(layers, inputs, precision, folder):
    path = folder / "network.onnx"
    model = as_onnx(layers, inputs[0].shape)
    if precision == "int8":
        unsigned = quantization.QuantType.QUInt8
        # With full weights, its products saturate on processors without dot-product instructions.
        quantization.quantize_static(
            model, path, Calibration(inputs), per_channel=True, activation_type=unsigned, reduce_range=True
        )
    else:
        path.write_bytes(model.SerializeToString())
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])


def agree(ours, theirs):
    for mine, other in zip(ours, theirs, strict=True):
        assert np.linalg.norm(mine[-1] - other[-1][0, : len(mine[-1])]) < 0.1 * np.linalg.norm(mine[-1])


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_both_networks(race, precision, tmp_path):
    model = shipped_model("neural")
    locator, segmenter = networks(model)
    ours, layers = (locator, segmenter.network), [read_layers(model, name) for name in NAMES]
    items = []
    for image in eyes():
        (place, _), *_ = locate(locator, image, 1)
        windows = (
            Window(2, 2, 5),
            Window.around(place.x, place.y, 2 * CROP_REACH * place.rx / CROP, SHAPES[1]),
        )
        greys = [kernels.resample(image, *each) for each in zip(windows, SHAPES, strict=True)]
        items.append((greys, list(map(as_cells, greys, layers))))
    peers = [session(layers[n], [item[1][n] for item in items], precision, tmp_path) for n in range(2)]
    whole = Window(0, 0, 1)
    race(
        f"locator and segmenter, against {precision}",
        lambda item: [network(grey, whole, grey.shape) for network, grey in zip(ours, item[0], strict=True)],
        items,
        peer=(
            f"ONNX Runtime {precision}",
            lambda item: [peer.run(None, {"t0": cells}) for peer, cells in zip(peers, item[1], strict=True)],
        ),
        check=agree,
        at_least=1.5,
    )
