"""Edges, the Hough transforms and Daugman's operator, against NumPy, SciPy and drawn circles."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import level, noise
from scipy import ndimage
from skimage.feature import canny
from skimage.transform import hough_circle, hough_circle_peaks

from irisfast import ArgumentError, Ellipse, kernels

sides, seeds = st.integers(1, 70), st.integers(0, 2**16)
SHAPE = 120, 150


def drawn(*ellipses, shape=SHAPE):
    """Dark ellipses with soft edges."""
    image = np.full(shape, 220.0)
    for e in ellipses:
        outside = (level(e, shape) - 1) * e.radius
        image -= 45 * (1 - np.tanh(outside / 1.5))
    return image.round().astype(np.uint8)


def slopes(image):
    return [ndimage.sobel(image.astype(float), axis, mode="nearest") / 8 for axis in (1, 0)]


@st.composite
def circles(draw):
    radius = draw(st.floats(8, 40))
    return Ellipse(draw(st.floats(45, 105)), draw(st.floats(45, 75)), radius, radius)


@given(circles())
def test_edge_points_lie_on_the_border_and_face_outwards(isa, c):
    x, y, normal_x, normal_y, weight = kernels.edge_points(drawn(c), 5, side_bias=0.5)
    distance = np.hypot(x - c.x, y - c.y)
    assert 5 * c.rx < len(x) < 9 * c.rx
    assert abs(distance - c.rx).max() < 0.25
    assert (((x - c.x) * normal_x + (y - c.y) * normal_y) / distance).min() > 0.995
    np.testing.assert_allclose(weight, 1 - 0.5 * normal_y**2, atol=1e-6)


@given(sides, sides, seeds)
def test_edge_points_are_the_weighted_crests_of_the_gradient(isa, height, width, seed):
    image = noise(seed, height, width)
    weights = np.random.default_rng(seed).uniform(-1, 2, image.shape).astype(np.float32)
    gx, gy = slopes(np.pad(image, 1, "edge"))
    strength = gx**2 + gy**2
    y, x = np.indices(image.shape) + 1
    octant = np.round(np.arctan2(gy, gx)[y, x] / (np.pi / 4)).astype(int) % 4
    dx, dy = np.array([1, 1, 0, -1])[octant], np.array([0, 1, 1, 1])[octant]
    here = strength[y, x]
    crest = (
        (here > 20**2)
        & (here > strength[y - dy, x - dx])
        & (here >= strength[y + dy, x + dx])
        & (weights > 0)
    )
    edges = kernels.edge_points(image, 20, weights=weights)
    np.testing.assert_array_equal(edges[4], weights[crest].clip(max=1))
    np.testing.assert_allclose(edges[:2], [x[crest] - 1, y[crest] - 1], atol=0.501)


@given(sides, sides, st.integers(0, 600), st.sampled_from([-8, 4, 16]), st.sampled_from([1, 2]), seeds)
def test_accumulator(isa, height, width, count, radius, cell, seed):
    rng = np.random.default_rng(seed)
    # Multiples of 1/64, so that single precision rounds nothing.
    edges = (64 * rng.uniform([-9, -9, -1, -1, 0], [80, 80, 1, 1, 1], (count, 5)).T).round() / 64
    x, y = (edges[:2] - radius * edges[2:4]) / cell
    bins = np.arange(height + 2) - 0.5, np.arange(width + 2) - 0.5
    expected = np.histogram2d(y, x, bins, weights=edges[4])[0][:-1, :-1]
    np.testing.assert_array_equal(kernels.hough_accumulator(edges, (height, width), radius, cell), expected)


@given(circles())
def test_hough_peaks_are_finer_than_a_pixel(isa, c):
    found = kernels.hough_circles(kernels.edge_points(drawn(c), 5), SHAPE, (5, 50))
    np.testing.assert_allclose(found[0, :3], (c.x, c.y, c.rx), atol=0.1)
    assert 0.6 < found[0, 3] < 1.3


def test_hough_agrees_with_scikit_image_on_noisy_and_cut_circles(isa):
    image = drawn(Ellipse(40, 50, 21, 21), Ellipse(135, 70, 30, 30)) + noise(0, *SHAPE) // 16
    radii = np.arange(15, 40)
    _, *theirs = hough_circle_peaks(hough_circle(canny(image, 2), radii), radii, 20, 20, total_num_peaks=2)
    ours = kernels.hough_circles(kernels.edge_points(image, 8), SHAPE, (15, 40), count=2)
    np.testing.assert_allclose(ours[:, :3], np.transpose(theirs), atol=1)


def test_bright_circles_are_found_only_on_request(isa):
    edges = kernels.edge_points(255 - drawn(Ellipse(70, 60, 25, 25)), 5)
    assert kernels.hough_circles(edges, SHAPE, (10, 40))[:, 3].max(initial=0) < 0.2
    found = kernels.hough_circles(edges, SHAPE, (10, 40), bright_too=True)
    np.testing.assert_allclose(found[0, :3], (70, 60, 25), atol=0.1)


@pytest.mark.parametrize(
    "edges", [np.zeros((5, 0)), np.full((5, 40), 3e38), np.full((5, 40), -3e38), np.ones((5, 1))]
)
def test_hough_survives_degenerate_edges(isa, edges):
    assert np.isfinite(kernels.hough_circles(edges, (9, 1), (1, 30))).all()


@given(sides, sides, st.integers(1, 12), st.sampled_from([20, 255]), seeds)
def test_integro_differential_operator(isa, height, width, radius, limit, seed):
    image = noise(seed, height, width)

    def ring(r):
        turns = 2 * np.pi * (np.arange(24) + 0.5) / 24
        shifts = np.round(r * np.c_[np.sin(turns), np.cos(turns)])
        return np.array(
            [ndimage.shift(image.astype(float), -shift, order=0, mode="nearest") for shift in shifts]
        )

    expected = (ring(radius + 1) - ring(radius - 1)).clip(-limit, limit).mean(0)
    np.testing.assert_allclose(kernels.integro_differential(image, radius, limit=limit), expected, atol=1e-4)


@given(circles())
def test_integro_differential_maximum_is_the_circle(isa, c):
    x, y, radius, _ = kernels.integro_differential_circles(drawn(c), (4, 60))[0]
    assert math.hypot(x - c.x, y - c.y) + abs(radius - c.rx) < 0.3 * c.rx


@given(st.integers(2, 70), st.integers(2, 70), sides, sides, seeds)
def test_polar_sheet(isa, height, width, rays, columns, seed):
    image, (x, y, inner, step) = noise(seed, height, width), (width / 3, height / 2, 2.0, 0.05)
    row, column, part = np.meshgrid(np.arange(rays), np.arange(columns), [-1 / 3, 0, 1 / 3], indexing="ij")
    at = inner * np.exp(step * (column + part) + 2j * np.pi * ((row + 0.5 + part) / rays - 0.25))
    expected = ndimage.map_coordinates(
        image.astype(float), [y + at.imag, x + at.real], order=1, mode="nearest"
    )
    sheet = kernels.polar_sheet(image, (x, y, inner, step), (rays, columns))
    np.testing.assert_allclose(sheet, expected.mean(-1), atol=0.51)


@given(sides, sides, seeds)
def test_radial_votes(isa, height, width, seed):
    sheet = noise(seed, height, width)
    gx, gy = (slope[1:-1] for slope in slopes(np.pad(sheet, 1, "edge")))
    rise = gx[:, 1:-1]
    np.testing.assert_allclose(kernels.radial_rise(sheet, 7), rise / (abs(rise) + 7), atol=1e-6)
    edges = (rise > gx[:, :-2]) & (rise >= gx[:, 2:]) & (rise > 9) & (2 * rise > abs(gy[:, 1:-1]))
    np.testing.assert_array_equal(kernels.radial_edges(sheet, 9), edges)


GRID, MIDDLE = (75, 60, 12, 0.035), Ellipse(75, 60, 30, 30)


def best_border(image, **options):
    votes = kernels.radial_rise(kernels.polar_sheet(image, GRID, (64, 48)), 20)
    return kernels.polar_hough(votes, GRID, SHAPE, (14, 55), 0.4, MIDDLE, **options)[0]


@given(st.floats(-5, 5), st.floats(-5, 5), st.floats(25, 35), st.floats(1, 1.25), st.floats(0, 3))
def test_polar_hough_recovers_an_ellipse(isa, dx, dy, radius, aspect, angle):
    truth = Ellipse(75 + dx, 60 + dy, radius * aspect, radius, angle)
    directions = np.linspace(0, 2 * np.pi, 24)
    found = best_border(drawn(truth), shape_cost=0)
    np.testing.assert_allclose(found.points(directions), truth.points(directions), atol=0.04 * radius)


def test_polar_hough_keeps_to_circles_and_to_its_costs(isa):
    found = best_border(drawn(Ellipse(75, 60, 33, 29)))
    assert found.rx == found.ry
    nested = drawn(Ellipse(75, 60, 16, 16), Ellipse(79, 60, 33, 33))
    assert best_border(nested, radius_cost=1).rx == pytest.approx(33, abs=1)
    assert best_border(nested, centre_cost=50).rx == pytest.approx(16, abs=1)
    blank = best_border(drawn(), radius_cost=1, centre_cost=1)
    assert (blank.x, blank.y, blank.rx) == pytest.approx((75, 60, 30), abs=0.01)


def test_polar_hough_scores_the_mean_vote_inside_the_frame(isa):
    def score(frame, **options):
        return kernels.polar_hough(np.full((64, 48), 5.0), GRID, frame, (20, 30), 0, MIDDLE, **options)[1]

    assert score(SHAPE, side_bias=0.7) == pytest.approx(1, abs=1e-3)
    assert score((120, 76)) == pytest.approx(0.5, abs=1e-3)
    assert score((120, 76), lopsided_cost=0.4) == pytest.approx(0.3, abs=1e-3)


def even(image):
    return kernels.even_tones(image, kernels.opening(image, (7, 7)))


def test_even_tones_drops_glints_and_exposure():
    plain = drawn(Ellipse(75, 60, 16, 16), Ellipse(75, 60, 40, 40))
    glinting = plain.copy()
    glinting[58:62, 73:77] = 255
    assert (even(plain).min(), even(plain).max()) == (0, 255)
    np.testing.assert_array_equal(even(glinting), even(plain))
    np.testing.assert_allclose(even(plain // 2 + 9), even(plain), atol=4)
    assert np.ptp(even(np.full((1, 1), 80, np.uint8))) == 0


def test_an_even_view_marks_the_glints_that_it_removes():
    image = drawn(Ellipse(75, 60, 16, 16), Ellipse(75, 60, 40, 40))
    image[58:62, 73:77] = 255
    view, glints = kernels.even_view(image, 7)
    np.testing.assert_array_equal(view, even(image))
    assert glints[57:63, 72:78].all()
    assert glints.sum() == 36


def test_without_thinning_every_strong_pixel_is_an_edge(isa):
    image = np.pad(np.random.default_rng(0).integers(0, 256, (9, 30), np.uint8), 2)
    x, y, *_ = kernels.edge_points(image, 20.01, thin=False)
    np.testing.assert_array_equal([y, x], np.nonzero(kernels.border_features(image)[4] > 20.01))


IMAGE, EDGES, VOTES = np.zeros((8, 8), np.uint8), np.zeros((5, 3)), np.zeros((8, 16))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: kernels.edge_points(IMAGE, math.nan), "threshold"),
        (lambda: kernels.edge_points(IMAGE, 1, weights=VOTES), "shape"),
        (lambda: kernels.hough_accumulator(EDGES.T, (8, 8), 3), "five rows"),
        (lambda: kernels.hough_accumulator(EDGES, (8, 8), 3, cell=0), "cell"),
        (lambda: kernels.hough_circles(EDGES, (0, 8), (2, 4)), "height"),
        (lambda: kernels.hough_circles(EDGES, (8, 8), (4, 2)), "greatest radius"),
        (lambda: kernels.hough_circles(EDGES + np.inf, (8, 8), (2, 4)), "infinity"),
        (lambda: kernels.integro_differential(IMAGE, 10**6), "radius"),
        (lambda: kernels.integro_differential_circles(IMAGE, (2, 4), count=0), "count"),
        (lambda: kernels.polar_sheet(IMAGE[:1], GRID, (8, 8)), "2x2"),
        (lambda: kernels.polar_sheet(IMAGE, (0, 0, 1, 9), (8, 8)), "step"),
        (lambda: kernels.polar_hough(VOTES, GRID, SHAPE, (90, 99), 0.1, MIDDLE), "within radii"),
        (lambda: kernels.polar_hough(VOTES, GRID, SHAPE, (12, 20), 0.9, MIDDLE), "reach"),
        (lambda: kernels.even_tones(IMAGE, IMAGE[:4]), "shape"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(ArgumentError, match=cause):
        call()
