"""What the neural method and its training agree on: the networks' inputs, outputs and stored form.

The core reads the output planes, so their numbers come from `irisfast._core.network`.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irisfast.arrays import Floats
from irisfast.models import Model

# Both networks see grey values less their mean, in units of their spread, as bytes of this size.
INPUT_UNIT = 1 / 32

# The locator sees the whole frame at about this size, and reports on square cells of it.
FRAME_SHAPE = (96, 128)
CELL = 8
FRAME_MULTIPLE = 2 * CELL  # of a frame's sides

# The segmenter is trained on a square of this side, that reaches this many iris radii from the centre.
# A model stores these, so they can change.
CROP = 160
CROP_REACH = 1.3
# How far off the iris, in its radii, the crop may be. A model that does not say was trained for less.
CROP_SLIP, UNSTATED_CROP_SLIP = 0.1, 0.05
OPEN, CLOSED, NO_EYE = range(3)
CALIBRATION = "calibration"  # the array of weights that give the confidence

# Kinds of layer: 3x3; 3x3 with stride 2; 2x2 transposed with stride 2; 1x1 with no ReLU.
SAME, DOWN, UP, OUTPUT = range(4)
# Seven bits, so that two products with a byte fit in the 16-bit lanes of AVX2 and NEON.
WEIGHT_LIMIT = 63
# AVX2 is faster where eight fit: those of channels 0, 1, 4, 5 ... of each 16, and those of the others.
LIGHT_GROUP, LIGHT_SUM = 16, 128


@dataclass(frozen=True, eq=False)
class StoredLayer:
    """A quantised convolution. Tensor 0 is the input and layer i writes tensor i + 1.

    Its value is scale * convolve(bytes of `source`, weights) + bias + the value of `skip` (0 for
    none). It is written as bytes in steps of `unit`, except by an output layer.
    """

    kind: int
    source: int
    skip: int
    unit: float
    weights: NDArray[np.int8]  # outputs, inputs, rows, columns
    scale: Floats
    bias: Floats


def store_crop() -> dict[str, NDArray[Any]]:
    return {
        "crop_side": np.array(CROP, np.int32),
        "crop_reach": np.array(CROP_REACH, np.float64),
        "crop_slip": np.array(CROP_SLIP, np.float64),
    }


def read_crop(model: Model) -> tuple[int, float, float]:
    side, reach = int(model.array("crop_side", np.int32, 0)), float(model.array("crop_reach", np.float64, 0))
    if side < 16 or not 1 <= reach <= 4:
        raise model.damaged("the crop's side or reach is out of range")
    return (
        side,
        reach,
        float(model.array("crop_slip", np.float64, 0)) if "crop_slip" in model.arrays else UNSTATED_CROP_SLIP,
    )


def read_calibration(model: Model, length: int) -> tuple[float, ...] | None:
    """The weights that give the confidence, if the model has them."""
    if CALIBRATION not in model.arrays:
        return None
    if len(weights := model.array(CALIBRATION, np.float64, 1)) != length:
        raise model.damaged(f"'{CALIBRATION}' has {len(weights)} weights, not {length}")
    return tuple(weights.tolist())


def store_layers(network: str, layers: list[StoredLayer]) -> dict[str, NDArray[Any]]:
    """A few flat arrays, which load faster than many small ones."""
    table = [(layer.kind, layer.source, layer.skip, *layer.weights.shape) for layer in layers]
    return {
        f"{network}_layers": np.array(table, np.int32),
        f"{network}_units": np.array([layer.unit for layer in layers], np.float32),
        **{
            f"{network}_{part}": np.concatenate([getattr(layer, part).ravel() for layer in layers])
            for part in ("weights", "scale", "bias")
        },
    }


def read_layers(model: Model, network: str) -> list[StoredLayer]:
    table, units = (
        model.array(f"{network}_layers", np.int32, 2),
        model.array(f"{network}_units", np.float32, 1),
    )
    weights = model.array(f"{network}_weights", np.int8, 1)
    scale, bias = (model.array(f"{network}_{part}", np.float32, 1) for part in ("scale", "bias"))
    layers = []
    try:
        for (kind, source, skip, *shape), unit in zip(table.tolist(), units.tolist(), strict=True):
            size, outputs = math.prod(shape), shape[0]
            own = weights[:size].reshape(shape), scale[:outputs], bias[:outputs]
            layers.append(StoredLayer(kind, source, skip, unit, *own))
            weights, scale, bias = weights[size:], scale[outputs:], bias[outputs:]
    except (ValueError, IndexError) as error:
        raise model.damaged(f"the {network}'s layers do not match its weights") from error
    return layers
