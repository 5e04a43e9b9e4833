"""The stages between the two cuts, each against a plain NumPy, SciPy or scikit-image twin."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracles import level, level_at
from scipy import ndimage, signal
from skimage.measure import regionprops

from irisfast import kernels
from irisfast._core.labels import BACKGROUND, IRIS, PUPIL
from irisfast.errors import ArgumentError
from irisfast.shapes import Ellipse, Eyelids, Lid

Y, X = np.mgrid[:128, :141].astype(float)
TRUE_PUPIL, TRUE_IRIS = Ellipse(71, 63, 19, 20), Ellipse(70, 64, 50, 48)
NO_LASHES = np.zeros(Y.shape, bool)
seeds = st.integers(0, 999)
shapes = st.tuples(st.integers(1, 40), st.integers(1, 70))


def drawn_labels(lids=None):
    labels = np.uint8(level(TRUE_IRIS, Y.shape) <= 1) + (level(TRUE_PUPIL, Y.shape) <= 1)
    return labels if lids is None else labels * ((lids.upper(X) < Y) & (lids.lower(X) > Y))


def drawn_eye(lids=None, slope=0.0):
    grey = np.array([180.0, 100, 20])[drawn_labels(lids)] * (1 + slope * (X - 70) / 70)
    return np.uint8(grey + np.random.default_rng(0).normal(0.5, 2, Y.shape))


def levels_of(image):
    return kernels.EyeLevels(image, TRUE_PUPIL, TRUE_IRIS)


@given(seeds, st.floats(1, 20), st.sampled_from([500, 20_001]))
def test_histogram_peaks_match_scipy(seed, sigma, width):
    rng = np.random.default_rng(seed)
    image = np.uint8(rng.normal(rng.uniform(0, 255, (4, 1)), 12, (4, width)).clip(0, 255))
    smooth = ndimage.gaussian_filter1d(
        np.bincount(image.ravel(), minlength=256) * 1.0, sigma, mode="constant"
    )
    expected = signal.find_peaks(np.pad(smooth, 1))[0] - 1
    levels, heights = np.transpose(kernels.histogram_peaks(image, sigma))
    # Rounding decides between the two sides of a flat top.
    assert levels == pytest.approx(expected, abs=1)
    assert heights == pytest.approx(smooth[expected])


def test_histogram_peaks_reach_both_ends_and_the_middle_of_a_flat_top():
    image = np.uint8([[0, 9, 10, 11, 255, 255]])
    assert kernels.histogram_peaks(image, 0) == [(0, 1), (10, 1), (255, 2)]


def test_levels_follow_uneven_light_and_ignore_a_glint():
    image = drawn_eye(slope=0.3)
    image[66:72, 58:64] = 255
    levels = levels_of(image)
    assert levels.pupil_level == pytest.approx(20, abs=2)
    assert levels.iris_levels[:, 1] == pytest.approx([86, 114], abs=3)
    assert levels.outside_levels == pytest.approx([140, 220], abs=5)


def test_glints_are_bright_spots_inside_the_limbus(isa):
    image, spots = drawn_eye(), np.zeros(Y.shape, bool)
    spots[60:64, 68:72] = spots[80:85, 95:100] = True
    image[spots] = image[5:9, 5:9] = 250
    image[90:93, 50:53] += 20
    found = kernels.find_glints(image, kernels.opening(image, (15, 15)), levels_of(image))
    np.testing.assert_array_equal(found, spots)


def test_dark_strokes_keep_a_lash_and_drop_the_outlines(isa):
    image = drawn_eye()
    image[20:40, 60] = 30
    strokes = kernels.dark_strokes(image, kernels.closing(image, (1, 7)), levels_of(image))
    assert strokes[20:40, 60].min() > 40
    assert strokes[50:78].max() < strokes[20:40, 60].min() / 2


def test_eyelash_costs_are_exponential_in_the_texture(isa):
    texture = np.random.default_rng(0).uniform(0, 50, Y.shape).astype(np.float32)
    threshold = 10 * (1 + ((Y - 64) / 48).clip(0, 1))
    excess = (texture / threshold - 1).clip(-1, 1)
    costs = kernels.eyelash_costs(texture, levels_of(drawn_eye()), 10)
    assert np.abs(costs - 16 * np.exp(np.stack([excess, -excess], -1))).max() < 0.501


def test_shade_counts_as_texture_only_in_the_upper_iris(isa):
    image, shade = drawn_eye(), np.zeros(Y.shape, bool)
    shade[25:35, 55:85] = shade[95:105, 55:85] = True
    image[shade] = 40
    costs = kernels.eyelash_costs(np.zeros(Y.shape), levels_of(image), 14, image)
    np.testing.assert_array_equal(costs.argmin(-1), shade & (Y < 64))


@given(shapes, seeds)
def test_potts_weights_match_the_formula(isa, shape, seed):
    image = np.random.default_rng(seed).integers(0, 60, shape, np.uint8)
    for axis, weights in zip((1, 0), kernels.potts_weights(image, 12, 40), strict=True):
        expected = 40 * np.exp(-((np.diff(image.astype(int), axis=axis) / 12) ** 2))
        assert weights.shape == expected.shape
        np.testing.assert_allclose(weights, expected, atol=0.501)


def test_the_three_label_cut_finds_true_outlines_from_rough_ones(isa):
    image = drawn_eye(slope=0.25)
    levels = kernels.EyeLevels(image, Ellipse(72, 62, 20, 20), Ellipse(69, 65, 50, 50))
    costs = kernels.region_costs(image, NO_LASHES, levels)
    labels, _ = kernels.alpha_beta_swap(costs, *kernels.potts_weights(image, 12, 36))
    assert np.count_nonzero(labels != drawn_labels()) < 20


@pytest.mark.parametrize("columns", [19, 32])
def test_the_limbus_terms_match_the_formula(isa, columns):
    rng = np.random.default_rng(0)
    sheet = np.uint8(rng.normal(np.where(np.arange(columns) < 11, 90, 140), 4, (24, columns)))
    costs, right, down = kernels.limbus_terms(sheet, (30, 60, 20, 0.03), (120, 120))

    rays = np.exp(2j * np.pi * ((np.arange(24)[:, None] + 0.5) / 24 - 0.25))
    in_frame = 30 + rays.real * 20 * np.exp(0.03 * np.arange(columns)) >= 0
    seen = in_frame * (np.minimum(rays.imag + 0.65, 0.7 - rays.imag) / 0.75 + 0.5).clip(0, 1)
    profile = ndimage.uniform_filter1d(sheet * 1.0, 9, 0, mode="nearest")
    iris = profile[:, :4].mean(1, keepdims=True)
    gap = profile.max(1, keepdims=True) - iris
    bright = ((sheet - iris - 0.27 * gap) / (gap / 2 + 15)).clip(-1, 1)
    assert abs(costs[..., IRIS] - costs[..., BACKGROUND] - 6 * seen * bright)[:, 1:-1].max() <= 1

    def grey(ray, column):
        return np.pad(sheet * 1.0, 6, "edge")[6 + ray : 30 + ray, 6 + column : 6 + column + columns]

    def rise(at):
        return (grey(0, at + 2) + grey(0, at + 1) - grey(0, at) - grey(0, at - 1)) / 2

    across = (abs(grey(1, 0) - grey(-1, 0)) + abs(grey(1, 1) - grey(-1, 1))) / 4
    beside = np.maximum(rise(-4), rise(4)).clip(0)
    clear = (rise(0) - 0.5 * across - 0.6 * beside).clip(0)
    edge = seen * clear / (clear + 5 + (across + beside) / 2)
    np.testing.assert_allclose(right, 120 * (1 - edge[:, :-1]), atol=0.51)
    # The cut carries the border through the rays that tell nothing.
    assert (kernels.min_cut(costs, right, down)[0] == (np.arange(columns) < 11)).all()


def test_a_ring_is_odd_if_it_is_uneven_or_starts_at_glints():
    even, none = drawn_eye(), NO_LASHES
    usual = kernels.ring_oddness(even, none, TRUE_PUPIL, TRUE_IRIS)
    lamps = abs(level(TRUE_PUPIL, Y.shape) - 1) < 0.2
    assert usual < 0.03
    assert kernels.ring_oddness(even, lamps, TRUE_PUPIL, TRUE_IRIS) == pytest.approx(usual + 0.4, abs=0.01)
    assert kernels.ring_oddness(even, none, TRUE_PUPIL, Ellipse(100, 64, 70, 70)) > usual + 0.05


def test_a_lash_does_not_vote_for_the_pupil(isa):
    image, lashes = drawn_eye(), NO_LASHES.copy()
    lashes[40:43, 71] = True
    image[lashes] = 20
    assert kernels.region_costs(image, NO_LASHES, levels_of(image))[42, 71].argmin() == PUPIL
    costs = kernels.region_costs(image, lashes, levels_of(image))[42, 71]
    assert costs[IRIS] < costs[PUPIL]


@given(shapes, seeds, st.floats(0.5, 0.99))
def test_pupil_choice_matches_scikit_image(shape, seed, limit):
    labels = np.random.default_rng(seed).choice(np.uint8([0, 1, 2, 2]), shape)
    candidates = []
    for region in regionprops(ndimage.label(labels == PUPIL)[0]):
        major, minor = np.add(region.inertia_tensor_eigvals, 1 / 12)
        if 1 - minor / major <= limit**2:
            candidates.append((region.area, (*region.centroid[::-1], 2 * major**0.5, 2 * minor**0.5)))
    pupil = kernels.choose_pupil(labels, limit)
    assert (pupil is None) == (not candidates)
    if candidates:
        expected = max(candidates, key=lambda candidate: candidate[0])[1]
        assert (pupil.x, pupil.y, pupil.rx, pupil.ry) == pytest.approx(expected)


def test_a_brow_is_larger_than_the_pupil_but_too_eccentric():
    labels = np.uint8(level(Ellipse(70, 70, 20, 14, 0.5), Y.shape) <= 1) * np.uint8(PUPIL)
    labels[5:20] = PUPIL
    pupil = kernels.choose_pupil(labels, 0.9)
    assert (pupil.x, pupil.y, pupil.rx, pupil.ry, pupil.angle) == pytest.approx(
        (70, 70, 20, 14, 0.5), abs=0.1
    )
    assert kernels.choose_pupil(labels, 1).y == pytest.approx(12)


@given(shapes, seeds)
def test_rooted_regions_match_scipy(shape, seed):
    mask = np.random.default_rng(seed).random(shape) < 0.5
    lids = Eyelids(Lid(30, 3.3, 0.07, 0.003), Lid(30, 31.7, 0, -0.003))
    y, x = np.indices(shape)
    roots = mask & ((y <= lids.upper(x) + 2) | (y >= lids.lower(x) - 2))
    np.testing.assert_array_equal(
        kernels.keep_rooted(mask, lids, 2), ndimage.binary_propagation(roots, mask=mask)
    )


def test_rays_stop_on_the_limbus_and_skip_the_lid():
    labels = drawn_labels(Eyelids(Lid(70, 40, 0, 0), Lid(70, 200, 0, 0)))
    points, _ = kernels.cast_rays(labels, (71, 63), (IRIS, BACKGROUND), Ellipse(70, 64, 47, 47), 0.1)
    on_limbus = abs(level_at(TRUE_IRIS, *points.T) - 1) < 0.02
    assert 230 < on_limbus.sum() < 245  # the open arc is 238 degrees
    assert points[~on_limbus, 1] == pytest.approx(40.5, abs=0.3)
    assert (~on_limbus).sum() < 15
    degrees = np.degrees(np.arctan2(points[:, 1] - 63, points[:, 0] - 71))
    assert degrees == pytest.approx(degrees.round())


def test_mirroring_fills_only_the_empty_directions():
    points = np.array([[15.0, 3], [5, 3], [14, 8]])
    found, weights = kernels.mirror_points(points, np.array([1, 1, 0.8]), (10, 0), share=0.5)
    np.testing.assert_allclose(found, [*points, [6, 8]])
    np.testing.assert_allclose(weights, [1, 1, 0.8, 0.4])


def test_points_snap_to_a_blurred_edge_and_weak_edges_weigh_less():
    image = np.uint8(100.5 + np.where(X < 70, 10, 40) * np.tanh((np.hypot(X - 70, Y - 64) - 30.3) / 2))
    directions = np.r_[np.linspace(-1, 1, 9), np.linspace(2.2, 4, 9)]
    start = Ellipse(70, 64, 32, 32).points(directions)
    points, weights = kernels.snap_to_edges(image, start, None, (70, 64), 3, 2, 20)
    assert np.hypot(*(points - (70, 64)).T) == pytest.approx(30.3, abs=0.25)
    assert weights[:9].min() > 0.65 > 0.45 > weights[9:].max()
    assert len(kernels.snap_to_edges(255 - image, start, None, (70, 64), 3, 2, 20)[0]) == 0


@pytest.mark.parametrize(("top", "slope"), [(28, 0), (38, 0.25), (50, -0.15)])
def test_lids_are_found(isa, top, slope):
    lids = Eyelids(Lid(70, top, slope, 0.004), Lid(70, 100, slope, -0.003))
    image = drawn_eye(lids)
    found = kernels.find_lids(image, drawn_labels(lids), levels_of(image))
    x = np.arange(40.0, 100)
    assert found.upper(x) == pytest.approx(lids.upper(x) + 1.5, abs=2)
    assert found.lower(x) == pytest.approx(lids.lower(x), abs=2)


def test_lids_leave_an_uncovered_iris_nearly_whole(isa):
    image = drawn_eye()
    lids = kernels.find_lids(image, drawn_labels(), levels_of(image))
    assert np.count_nonzero(drawn_labels(lids)) > 0.97 * np.count_nonzero(drawn_labels())


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda image: kernels.region_costs(image, NO_LASHES[1:], levels_of(image)), "eyelashes.*shape"),
        (lambda image: kernels.potts_weights(image, 0, 1), "scale"),
        (lambda image: kernels.potts_weights(image, 1, -1), "strength"),
        (lambda image: kernels.choose_pupil(image, np.nan), "max_eccentricity"),
        (lambda image: kernels.cast_rays(image, (np.nan, 0), (1, 0), TRUE_IRIS, 0.1), "origin"),
        (lambda image: kernels.histogram_peaks(image.astype(float)), "dtype"),
        (lambda image: kernels.locate_eye(image[:0]), "empty"),
    ],
)
def test_bad_arguments_are_named(call, cause):
    with pytest.raises(ArgumentError, match=cause):
        call(drawn_eye())
