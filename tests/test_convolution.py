"""Every way that the core convolves, against exact integer arithmetic in NumPy."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from irisfast import Window
from irisfast._core.network import Network
from irisfast.models.network import DOWN, OUTPUT, SAME, UP, StoredLayer

SIDES = {SAME: 3, DOWN: 3, UP: 2, OUTPUT: 1}


def stored(kind, source, weights, scale=1.0, bias=0.0, skip=0):
    scales, biases = (np.full(len(weights), each, np.float32) for each in (scale, bias))
    return StoredLayer(kind, source, skip, 1.0, weights.astype(np.int8), scales, biases)


def random_layer(rng, kind, source, inputs, outputs, limit, skip=0):
    weights = rng.integers(-limit, limit + 1, (outputs, inputs, SIDES[kind], SIDES[kind]))
    # A power of two, so that the bias and the skip are whole numbers of it.
    scale = 2.0 ** -np.ceil(np.log2(limit * np.sqrt(weights[0].size)))
    return stored(kind, source, weights, scale, rng.integers(0, 128, outputs), skip)


def reader(source, channels):
    """An output layer that shows the bytes of a tensor."""
    return stored(OUTPUT, source, np.eye(channels)[..., None, None])


def expected_bytes(layer, source, skip=0):
    weights = layer.weights.astype(float)
    if layer.kind == UP:
        sums = np.einsum("oiab,iyx->oyaxb", weights, source).reshape(len(weights), 2 * source.shape[1], -1)
    else:
        windows = sliding_window_view(np.pad(source, [(0, 0), (1, 1), (1, 1)]), (3, 3), (1, 2))
        step = 2 if layer.kind == DOWN else 1
        sums = np.tensordot(weights, windows[:, ::step, ::step], ([1, 2, 3], [0, 3, 4]))
    return np.floor(sums * layer.scale[:, None, None] + layer.bias[:, None, None] + skip + 0.5).clip(0, 255)


def run(layers, cells, **options):
    shape = 2 * cells[0], 2 * cells[1]
    image = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    return Network(layers, **options)(image, Window(0, 0, 1), shape)


# Small tensors take the direct way and large ones Winograd's, with and without squares that overhang.
@pytest.mark.parametrize("cells", [(2, 2), (6, 10), (20, 16), (38, 42)])
@pytest.mark.parametrize(
    ("wide", "narrow", "limit"), [(16, 32, 63), (48, 80, 15), (64, 16, 63), (112, 48, 63)]
)
def test_each_kind_of_layer_is_exact(isa, cells, wide, narrow, limit):
    rng = np.random.default_rng(0)
    layers = [
        random_layer(rng, SAME, 0, 4, wide, limit),
        random_layer(rng, SAME, 1, wide, narrow, limit),
        random_layer(rng, DOWN, 2, narrow, wide, limit),
        random_layer(rng, SAME, 3, wide, wide, limit),
        random_layer(rng, UP, 4, wide, narrow, limit, skip=2),
    ]
    readers = [reader(i + 1, len(layer.weights)) for i, layer in enumerate(layers)]
    tensors = [0, *run(layers + readers, cells)]
    for layer, tensor in zip(layers[1:], tensors[2:], strict=True):
        assert tensor.std() > 10
        np.testing.assert_array_equal(
            tensor, expected_bytes(layer, tensors[layer.source], tensors[layer.skip])
        )
    # With no other reader, the earlier tensors' memory is used again.
    np.testing.assert_array_equal(run(layers + readers[-1:], cells)[0], tensors[-1])


@pytest.mark.parametrize("inputs", [224, 240])
@pytest.mark.parametrize("sign", [-1, 1])
def test_the_largest_sums_do_not_overflow(isa, inputs, sign):
    all_255 = stored(SAME, 0, np.zeros((inputs, 4, 3, 3)), bias=1000)
    heavy = stored(SAME, 1, np.full((16, inputs, 3, 3), 63 * sign), 2.0**-18, 150 - sign * 70)
    (out,) = run([all_255, heavy, reader(2, 16)], (20, 16))
    np.testing.assert_array_equal(out, expected_bytes(heavy, np.full((inputs, 20, 16), 255)))


def test_values_past_the_range_of_an_integer_saturate(isa):
    ones = stored(SAME, 0, np.zeros((16, 4, 3, 3)), bias=200)
    signs = np.resize([1, -1], 16)[:, None, None, None]
    (out,) = run([ones, stored(SAME, 1, signs * np.full((16, 16, 3, 3), 63), 1e5), reader(2, 16)], (20, 16))
    np.testing.assert_array_equal(out, np.broadcast_to(255 * (signs[..., 0] > 0), out.shape))


@pytest.mark.parametrize("planes", [1, 4, 12, 17, 40])
def test_only_the_wanted_planes_are_written(isa, planes):
    rng = np.random.default_rng(0)
    layers = [random_layer(rng, SAME, 0, 4, 32, 63), random_layer(rng, OUTPUT, 1, 32, 32, 63)]
    np.testing.assert_array_equal(run(layers, (15, 21), planes=planes)[0], run(layers, (15, 21))[0][:planes])
