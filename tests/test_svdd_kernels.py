"""The moments, the features and the decision function, against SciPy and plain NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import noise
from scipy import ndimage
from scipy.spatial.distance import cdist

from irisfast import ArgumentError, kernels

sides, seeds = st.integers(1, 70), st.integers(0, 2**16)


def moments(image, radius):
    j, i = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    return np.array(
        [ndimage.correlate(image.astype(float), mask, mode="nearest") for mask in (i, j, i * i, j * j)]
    )


def features(image, radius):
    height, width = image.shape
    padded = np.pad(image, 1, "edge").astype(float)
    gradient = np.hypot(*(ndimage.sobel(padded, axis, mode="nearest") for axis in (0, 1))) / 8
    around = [gradient[j : j + height, i : i + width] for j in range(3) for i in range(3)]
    return np.concatenate([around, moments(image, radius)])


def decision(rows, vectors, multipliers, gamma, offset):
    return offset + 2 * np.exp(-gamma * cdist(rows, vectors, "sqeuclidean")) @ multipliers


@given(sides, sides, st.integers(1, 7), seeds)
def test_moments_are_exact(isa, height, width, radius, seed):
    image = noise(seed, height, width)
    np.testing.assert_array_equal(kernels.local_moments(image, radius), moments(image, radius))


def test_widest_moments_of_a_white_image(isa):
    image = np.full((5, 40), 255, np.uint8)
    np.testing.assert_allclose(kernels.local_moments(image, 16), moments(image, 16), rtol=1e-6)


@given(sides, sides, st.integers(1, 4), seeds)
def test_features(isa, height, width, radius, seed):
    image = noise(seed, height, 2 * width)[:, ::2]
    np.testing.assert_allclose(kernels.border_features(image, radius), features(image, radius), rtol=1e-6)


@given(st.integers(0, 150), st.integers(1, 40), st.integers(1, 300), st.sampled_from(["f4", "f8"]), seeds)
def test_decision(isa, count, dimensions, vectors, dtype, seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(3, 1, (count, dimensions)).astype(dtype)
    sphere = (
        rng.normal(3, 1, (vectors, dimensions)),
        rng.uniform(-0.5, 1, vectors) / vectors,
        1 / dimensions,
        -0.3,
    )
    np.testing.assert_allclose(kernels.svdd_decision(rows, *sphere), decision(rows, *sphere), atol=2e-5)


@pytest.mark.parametrize(
    ("centre", "spread"),
    [(0, 1e-3), (0, 0.1), (0, 5), (0, 300), (1e9, 1)],
    ids=["tight", "narrow", "usual", "wide", "far"],
)
def test_decision_keeps_its_digits_on_unscaled_data(isa, centre, spread):
    rng = np.random.default_rng(0)
    vectors = rng.normal(centre, spread, (50, 13))
    rows = vectors[rng.integers(50, size=400)] + rng.normal(0, min(spread, 1), (400, 13))
    sphere = vectors, np.full(50, 0.02), 0.05
    offset = -np.median(decision(rows, *sphere, 0))
    expected = decision(rows, *sphere, offset)
    assert abs(kernels.svdd_decision(rows, *sphere, offset) - expected).max() < 1e-4 * np.ptp(expected)


@pytest.mark.parametrize("spread", [0.01, 1, 100])
def test_distant_rows_are_outside(isa, spread):
    rows = np.array([[1e300, -1e300], [1e20, 0], [-1e6, 1e6]])
    values = kernels.svdd_decision(rows, spread * np.eye(2), np.full(2, 0.5), 1, -0.25)
    np.testing.assert_allclose(values, -0.25, atol=1e-6)


@given(sides, sides, st.integers(1, 13), seeds)
def test_border_map_is_the_decision_on_the_features(isa, height, width, dimensions, seed):
    rng, image = np.random.default_rng(seed), noise(seed, height, width)
    rows = features(image, 2).reshape(13, -1).T
    scaling = rng.normal(0, 0.01, (dimensions, 13))
    points = (np.sign(rows) * np.sqrt(abs(rows))) @ scaling.T
    sphere = points[rng.integers(len(points), size=10)], rng.uniform(0, 0.2, 10), 0.5, -0.1
    found = kernels.svdd_border_map(image, scaling, *sphere, radius=2)
    np.testing.assert_allclose(found, decision(points, *sphere).reshape(height, width), atol=5e-5)


IMAGE, ROWS, ONES = np.zeros((4, 4), np.uint8), np.zeros((3, 2)), np.ones(3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: kernels.local_moments(IMAGE, 0), "radius"),
        (lambda: kernels.border_features(IMAGE, 17), "radius"),
        (lambda: kernels.local_moments(IMAGE.astype(float)), "dtype"),
        (lambda: kernels.local_moments(IMAGE[:0]), "empty"),
        (lambda: kernels.svdd_decision(ROWS + np.nan, ROWS, ONES, 1, 0), "NaN"),
        (lambda: kernels.svdd_decision(ROWS.T, ROWS, ONES, 1, 0), "columns"),
        (lambda: kernels.svdd_decision(ROWS, ROWS, ONES[:2], 1, 0), "multiplier"),
        (lambda: kernels.svdd_decision(ROWS, ROWS, ONES, -1, 0), "gamma"),
        (lambda: kernels.svdd_border_map(IMAGE, np.ones((2, 12)), ROWS, ONES, 1, 0), "13 columns"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(ArgumentError, match=cause):
        call()
