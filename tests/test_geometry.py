from dataclasses import replace

import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from hypothesis import strategies as st
from oracles import apart, level_at

from irisfast import kernels
from irisfast.errors import ArgumentError
from irisfast.shapes import Ellipse, Eyelids, Lid, Window

AROUND = np.linspace(0, 2 * np.pi, 90, endpoint=False)
ellipses = st.builds(
    Ellipse, st.floats(-20, 90), st.floats(-20, 70), st.floats(8, 40), st.floats(8, 40), st.floats(-4, 4)
)


def gap(a, b):
    return np.abs(a.points(AROUND) - b.points(AROUND)).max()


@given(ellipses, ellipses, st.floats(0.1, 3))
def test_an_ellipse_measures_points_and_other_ellipses(ellipse, other, scale):
    scaled = replace(ellipse, rx=scale * ellipse.rx, ry=scale * ellipse.ry)
    assert ellipse.level(*scaled.points(AROUND).T) == pytest.approx(scale)
    assert ellipse.distance(other) == pytest.approx(apart(ellipse, other))


@given(ellipses)
def test_exact_points_give_their_ellipse(ellipse):
    points = ellipse.points(AROUND[:60])
    assert gap(kernels.fit_ellipse(points), ellipse) < 1e-5
    assert gap(kernels.fit_ellipse_robust(points, tolerance=1, stiffness=0), ellipse) < 1e-5


@given(ellipses, st.integers(0, 99))
def test_fit_solves_fitzgibbons_eigenproblem(ellipse, seed):
    rng = np.random.default_rng(seed)
    points = ellipse.points(AROUND[:55]) + rng.normal(0, 1, (55, 2))
    weights = rng.uniform(0, 2, 55)

    def terms(xy):
        x, y = ((xy - points.mean(0)) / 20).T
        return np.stack([x * x, x * y, y * y, x, y, np.ones_like(x)], 1)

    constraint = np.zeros((6, 6))
    constraint[0, 2] = constraint[2, 0] = 2
    constraint[1, 1] = -1
    conic = scipy.linalg.eigh(constraint, terms(points).T * weights @ terms(points))[1][:, -1]
    outline = kernels.fit_ellipse(points, weights).points(AROUND)
    assert np.abs(terms(outline) @ conic).max() < 1e-7 * np.linalg.norm(conic)


@pytest.mark.parametrize("seed", range(5))
def test_robust_fit_ignores_a_lid_and_stray_points(seed):
    rng = np.random.default_rng(seed)
    truth = Ellipse(200, 150, 60, 55, 0.3)
    points = truth.points(AROUND) + rng.normal(0, 0.3, (90, 2))
    points[:, 1] = points[:, 1].clip(120)
    points[::9] += rng.normal(0, 20, (10, 2))
    assert gap(kernels.fit_ellipse_robust(points, tolerance=2, stiffness=0.005), truth) < 1.5
    assert gap(kernels.fit_ellipse(points), truth) > 5


def test_short_arcs_take_the_given_shape():
    truth = Ellipse(0, 0, 40, 60, 0.2)
    arcs = np.r_[np.linspace(-0.2, 0.2, 15), np.linspace(2.94, 3.34, 15)]
    points = truth.points(arcs) + np.random.default_rng(0).normal(0, 0.5, (30, 2))
    assert gap(kernels.fit_ellipse_robust(points, tolerance=2, shape=Ellipse(9, 9, 2, 3, 0.2)), truth) < 2
    circle = kernels.fit_ellipse_robust(points, tolerance=2, stiffness=1000)
    assert circle.rx == pytest.approx(circle.ry, rel=1e-3)


@pytest.mark.parametrize("upper", [True, False])
def test_lid_fit_ignores_lashes_and_never_arches_inwards(upper):
    truth = Lid(100, 50, 0.1, 0.004 if upper else -0.004)
    x = np.arange(40.0, 160)
    y = truth(x)
    y[::3] += np.random.default_rng(0).uniform(4, 30, 40)
    assert kernels.fit_lid(np.c_[x, y], tolerance=2, upper=upper)(x) == pytest.approx(truth(x), abs=1e-6)
    assert kernels.fit_lid(np.c_[x, y], tolerance=2, upper=not upper).curvature == 0


@pytest.mark.parametrize(
    "points",
    [np.zeros((0, 2)), np.eye(2), np.ones((9, 2)), np.c_[np.zeros(9), np.arange(9)], np.eye(9, 2) * 1e300],
)
def test_points_that_define_no_curve_give_none(points):
    assert kernels.fit_ellipse(points) is None
    assert kernels.fit_ellipse_robust(points, tolerance=1) is None
    assert kernels.fit_lid(points, tolerance=1, upper=True) is None


@pytest.mark.parametrize(
    ("points", "weights", "cause"),
    [
        (np.zeros((9, 3)), None, "shape"),
        (np.full((9, 2), np.nan), None, "NaN"),
        (np.zeros((9, 2)), np.ones(8), "each point"),
        (np.zeros((9, 2)), -np.ones(9), "negative"),
    ],
)
def test_bad_points_are_named(points, weights, cause):
    with pytest.raises(ArgumentError, match=cause):
        kernels.fit_ellipse(points, weights)


@given(ellipses, ellipses, st.floats(0.3, 4))
def test_painted_labels_match_a_test_of_each_pixel(pupil, iris, step):
    lids = Eyelids(Lid(30, 8.3, 0.11, 0.013), Lid(35, 44.1, -0.07, -0.009))
    occlusion = np.random.default_rng(0).choice(np.uint8([0, 0, 3, 4]), (20, 25))
    window = Window(5.123, -2.321, step)
    y, x = np.mgrid[:50, :70]
    row, column = (np.floor(v / step + 0.5).astype(int) for v in (y - window.y, x - window.x))
    cover = np.pad(occlusion, 1)[row.clip(-1, 20) + 1, column.clip(-1, 25) + 1]
    expected = np.where(level_at(pupil, x, y) <= 1, 2, (level_at(iris, x, y) <= 1) * np.maximum(cover, 1))
    expected *= (lids.upper(x) < y) & (y < lids.lower(x))
    clear = ~np.isclose(level_at(pupil, x, y), 1) & ~np.isclose(level_at(iris, x, y), 1)
    labels = kernels.paint_labels((50, 70), pupil, iris, lids, occlusion, window)
    np.testing.assert_array_equal(labels[clear], expected[clear])
