import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from irisfast import ArgumentError, Ellipse, Window, kernels

sides = st.integers(1, 90)


def noise(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


def box_weights(origin, step, outputs, inputs):
    """How much of each output's square falls on each input pixel; the end pixels reach to infinity."""
    centres, side = origin + step * np.arange(outputs)[:, None], max(step, 1)
    edges = np.r_[-np.inf, np.arange(inputs - 1) + 0.5, np.inf]
    return np.diff(edges.clip(centres - side / 2, centres + side / 2)) / side


@given(sides, sides, st.sampled_from([3, 4]))
def test_grey_is_the_mean_of_the_colours(isa, height, width, channels):
    image = noise(height, width, channels)
    np.testing.assert_array_equal(kernels.to_grey(image), np.rint(image[..., :3].mean(-1)))


@given(sides, sides, sides, sides, st.floats(-30, 60), st.floats(-30, 60), st.floats(0.1, 9))
def test_resample_averages_areas(isa, height, width, rows, columns, x, y, step):
    image = noise(height, width)
    expected = box_weights(y, step, rows, height) @ image @ box_weights(x, step, columns, width).T
    np.testing.assert_allclose(kernels.resample(image, Window(x, y, step), (rows, columns)), expected, atol=2)


def test_resample_at_step_one_is_a_crop(isa):
    image = noise(70, 131)
    np.testing.assert_array_equal(kernels.resample(image, Window(5, 3, 1), (67, 120)), image[3:, 5:125])


@given(sides, sides, st.integers(1, 20), st.integers(1, 70))
def test_unwrap_samples_bilinearly(isa, height, width, rows, columns):
    image = noise(height, width)
    inner, outer = Ellipse(30, 33, 8, 6, 0.4), Ellipse(32, 31, 36, 29, 2.0)
    directions = 2 * np.pi * np.arange(columns) / columns
    t = ((np.arange(rows) + 0.5) / rows)[:, None, None]
    x, y = np.moveaxis((1 - t) * inner.points(directions) + t * outer.points(directions), -1, 0)
    expected = map_coordinates(image.astype(float), [y, x], order=1, mode="nearest")
    np.testing.assert_allclose(kernels.unwrap(image, inner, outer, (rows, columns)), expected, atol=0.51)


@pytest.mark.parametrize(
    ("image", "window", "shape", "cause"),
    [
        (np.zeros((4, 4)), Window(0, 0, 1), (2, 2), "dtype uint8"),
        (noise(4), Window(0, 0, 1), (2, 2), "2 dimensions"),
        (noise(0, 4), Window(0, 0, 1), (2, 2), "empty"),
        (noise(4, 4), Window(np.nan, 0, 1), (2, 2), "Window.x"),
        (noise(4, 4), Window(0, 0, 0), (2, 2), "Window.step"),
        (noise(4, 4), (0, 0, 1), (2, 2), "expected Window"),
        (noise(4, 4), Window(0, 0, 1), (2**20, 2**20), "too large"),
    ],
)
def test_bad_arguments_name_the_cause(image, window, shape, cause):
    with pytest.raises(ArgumentError, match=cause):
        kernels.resample(image, window, shape)
