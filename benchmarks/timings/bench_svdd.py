"""Moments, the SVDD and circles."""

import cv2
import numpy as np
import pytest
from sklearn.svm import OneClassSVM

from benchmarks.timings.inputs import USUAL, eyes, target
from irisfast import Ellipse, kernels
from irisfast._core.outlines import WHOLE_GLINT_SIDE
from irisfast.models import shipped_model
from irisfast.stages.border_classifier import from_model
from irisfast.stages.views import whole_view
from irisfast.svdd import SVDD

OFFSETS = np.arange(-3, 4, dtype=np.float32)
ROWS, VECTORS, NU, GAMMA = 640 * 480, 200, 0.15, 0.05
BLOCK = 512  # rows at a time: NumPy's quickest here
RADII = (16, 80)
CANNY_HIGH, LEAST_VOTES = 30, 15
SOBEL_GAIN = 8  # OpenCV's gradient over ours


def opencv_moments(image):
    powers = (1, 0), (0, 1), (2, 0), (0, 2)
    return [
        cv2.sepFilter2D(image, cv2.CV_32F, OFFSETS**p, OFFSETS**q, borderType=cv2.BORDER_REPLICATE)
        for p, q in powers
    ]


def opencv_features(image):
    padded = cv2.copyMakeBorder(image, 2, 2, 2, 2, cv2.BORDER_REPLICATE)
    gradient = cv2.magnitude(
        *(cv2.Sobel(padded, cv2.CV_32F, dx, 1 - dx, scale=1 / SOBEL_GAIN) for dx in (1, 0))
    )
    height, width = image.shape
    around = [gradient[j : j + height, i : i + width] for j in (1, 2, 3) for i in (1, 2, 3)]
    return np.array(around + opencv_moments(image))


def agree(ours, theirs):
    assert np.abs(ours - theirs).max() <= 1e-4 * np.ptp(theirs)


def test_local_moments(race, size):
    race(
        f"local_moments, {size}",
        kernels.local_moments,
        eyes(size),
        peer=("OpenCV filters", opencv_moments),
        check=np.testing.assert_array_equal,
        at_least=target(size, 2),
    )


def test_border_features(race):
    peer = "OpenCV filters", opencv_features
    race(
        f"border_features, {USUAL}",
        kernels.border_features,
        eyes(count=2),
        peer=peer,
        check=agree,
        at_least=2,
    )


def numpy_decision(rows, vectors, multipliers, gamma, offset):
    across, lengths = np.float32(2 * gamma * vectors.T), np.float32(gamma * (vectors**2).sum(1))
    weights, values = np.float32(2 * multipliers), np.empty(len(rows), np.float32)
    for first in range(0, len(rows), BLOCK):
        block = rows[first : first + BLOCK]
        power = block @ across
        power -= lengths
        power -= np.float32(gamma) * np.einsum("ij,ij->i", block, block)[:, None]
        values[first : first + BLOCK] = np.exp(power, out=power) @ weights
    return values + np.float32(offset)


@pytest.fixture(scope="module")
def rows():
    """The standardised features of every pixel of an eye."""
    features = kernels.border_features(eyes()[0]).reshape(13, ROWS).T
    return np.ascontiguousarray((features - features.mean(0)) / features.std(0))


def test_svdd_decision(race, rows):
    vectors = np.float64(rows[:: ROWS // VECTORS])
    sphere = vectors, np.full(VECTORS, 1 / VECTORS), GAMMA, -0.5
    race(
        f"svdd_decision, {ROWS:,} rows and {VECTORS} vectors",
        lambda x: kernels.svdd_decision(x, *sphere),
        [rows],
        peer=("blocked float32 NumPy", lambda x: numpy_decision(x, *sphere)),
        check=agree,
        at_least=5,
    )


@pytest.mark.untracked
def test_estimator(race, rows):
    # A share nu of the training rows become support vectors, and a few more.
    training = np.float64(rows[np.random.default_rng(0).choice(ROWS, round(0.95 * VECTORS / NU))])
    ours, theirs = SVDD(nu=NU, gamma=GAMMA).fit(training), OneClassSVM(nu=NU, gamma=GAMMA).fit(training)
    race(
        f"SVDD.decision_function, {ROWS:,} rows and {len(ours.alpha_)} vectors",
        ours.decision_function,
        [rows],
        peer=("OneClassSVM", lambda x: 2 * ours.C_ * theirs.decision_function(x)),
        check=agree,
        at_least=100,
    )


def test_svdd_border_map(race):
    c = from_model(shipped_model("svdd"))["limbus", "picture"]
    sphere = c.vectors, c.multipliers, 1, float(c.offset)

    def peer(image):
        features = opencv_features(image).reshape(13, -1)
        points = (np.float32(c.scaling) @ np.copysign(np.sqrt(abs(features)), features)).T
        return numpy_decision(points, *sphere).reshape(image.shape)

    race(
        f"svdd_border_map, {USUAL}",
        lambda image: kernels.svdd_border_map(image, c.scaling, *sphere),
        eyes(count=2),
        peer=("OpenCV filters and NumPy", peer),
        check=agree,
        at_least=2,
    )


def blurred(size, count=None):
    return [cv2.GaussianBlur(image, (0, 0), 2) for image in eyes(size, count)]


def edges_of(image):
    """With Canny's lower threshold, so that no edge of the peer's is missing."""
    return kernels.edge_points(image, CANNY_HIGH / 2 / SOBEL_GAIN)


def hough_circles(image):
    return kernels.hough_circles(edges_of(image), image.shape, RADII, bright_too=True)


def opencv_circles(image):
    # Centres a whole frame apart: it then measures the radius of its best centre alone.
    low, high = RADII
    return cv2.HoughCircles(
        image,
        cv2.HOUGH_GRADIENT,
        1,
        max(image.shape),
        param1=CANNY_HIGH,
        param2=LEAST_VOTES,
        minRadius=low,
        maxRadius=high,
    )[0]


def test_hough_circles(race, size):
    images = blurred(size)
    timing = race(
        f"hough_circles with edge_points, {size}",
        hough_circles,
        images,
        peer=("cv2.HoughCircles", opencv_circles) if size == USUAL else None,
        at_least=target(size, 5),
    )
    if size == USUAL:
        gaps = [
            np.hypot(*(ours[0, :2] - opencv_circles(image)[0, :2]))
            for ours, image in zip(timing.results, images, strict=True)
        ]
        assert np.median(gaps) < 4


def test_edge_points_and_accumulator(race):
    race(
        f"hough_accumulator with edge_points, {USUAL}",
        lambda image: kernels.hough_accumulator(edges_of(image), image.shape, 45),
        blurred(USUAL),
    )


def test_even_tones(race):
    small = [kernels.resample(image, whole_view(image).window, (144, 192)) for image in eyes()]
    items = [(image, kernels.opening(image, (WHOLE_GLINT_SIDE,) * 2)) for image in small]
    race("even_tones, 192x144", lambda item: kernels.even_tones(*item), items)


GRID, SHEET = (96, 72, 12, 0.035), (56, 48)
SMALL_KERNELS = {
    "integro_differential": lambda v: kernels.integro_differential(v.even, 14),
    "integro_differential_circles": lambda v: kernels.integro_differential_circles(v.even, (3, 40)),
    "even_view": lambda v: kernels.even_view(v.even, WHOLE_GLINT_SIDE),
    "polar_sheet": lambda v: kernels.polar_sheet(v.even, GRID, SHEET),
}


@pytest.mark.parametrize("name", SMALL_KERNELS)
def test_on_a_working_view(race, name):
    race(f"{name}, 192x144", SMALL_KERNELS[name], [whole_view(image) for image in eyes()])


SHEET_KERNELS = {
    "radial_rise": lambda sheet, _: kernels.radial_rise(sheet, 8),
    "radial_edges": lambda sheet, _: kernels.radial_edges(sheet, 4),
    "polar_hough": lambda _, votes: kernels.polar_hough(
        votes, GRID, (144, 192), (13, 60), 0.2, Ellipse(96, 72, 30, 30)
    ),
}


@pytest.mark.parametrize("name", SHEET_KERNELS)
def test_on_a_polar_sheet(race, name):
    sheets = [kernels.polar_sheet(whole_view(image).even, GRID, SHEET) for image in eyes()]
    race(
        f"{name}, 48x56",
        lambda item: SHEET_KERNELS[name](*item),
        [(s, kernels.radial_rise(s, 8)) for s in sheets],
    )
