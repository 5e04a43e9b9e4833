"""The per-frame kernels of `track`, against shapes that are known exactly."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from irisfast import ArgumentError, Ellipse, Eyelids, Lid
from irisfast._core.video import measure_change, measure_pupil

NO_LIDS = Eyelids(Lid(0, -1e4, 0, 0), Lid(0, 1e4, 0, 0))


def drawn(pupil, side=96, inside=30, outside=110, blur=0.8):
    y, x = (np.indices((4 * side, 4 * side)) - 1.5) / 4
    cover = (pupil.level(x, y) < 1).reshape(side, 4, side, 4).mean((1, 3))
    return np.rint(ndimage.gaussian_filter(outside + (inside - outside) * cover, blur)).astype(np.uint8)


def error(found, truth):
    """The furthest that the found outline lies from the true one, in pixels."""
    return truth.radius * abs(truth.level(*found.points(np.linspace(0, 6.28, 60)).T) - 1).max()


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("bright", [False, True])
@pytest.mark.parametrize("radius", [8, 17, 30])
def test_a_pupil_is_measured_to_a_fraction_of_a_pixel_from_a_rough_guess(isa, radius, bright, soft):
    truth = Ellipse(47.3, 48.6, 1.1 * radius, 0.9 * radius, 0.4)
    guess = Ellipse(47.3 + 0.15 * radius, 48, 0.9 * radius, 0.9 * radius)
    image = drawn(truth, inside=190 if bright else 30)
    found, shown, contrast = measure_pupil(image, guess, guess, NO_LIDS, bright, soft)
    assert error(found, truth) < 0.2 and shown > 0.95 and 40 < contrast <= 80


def test_a_lid_and_a_glint_are_left_out_and_lower_the_share_shown(isa):
    truth = Ellipse(48, 48, 18, 18)
    image = drawn(truth)
    image[:38], image[56:62, 59:65] = 120, 255
    lids = Eyelids(Lid(48, 38, 0, 0), NO_LIDS.lower)
    found, shown, _ = measure_pupil(image, Ellipse(48, 50, 17, 16), truth, lids, False, False)
    assert error(found, truth) < 0.3 and 0.5 < shown < 0.7


def test_the_shape_that_is_lent_does_not_bend_a_whole_pupil(isa):
    truth = Ellipse(48, 48, 20, 15)
    found, *_ = measure_pupil(drawn(truth), truth, Ellipse(0, 0, 15, 20), NO_LIDS, False, False)
    assert error(found, truth) < 0.1


@pytest.mark.parametrize("soft", [False, True])
@pytest.mark.parametrize("grain", [0, 1, 2])
def test_noise_is_no_pupil(isa, grain, soft):
    guess = Ellipse(48, 48, 15, 15)
    for seed in range(20):
        noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(96, 96)), grain)
        image = np.uint8(128 + 15 * noise / noise.std())
        found = measure_pupil(image, guess, guess, NO_LIDS, False, soft)
        assert found is None or found[1] < 0.5


sides, places, radii = st.integers(1, 40), st.floats(-1e6, 1e6) | st.floats(0, 40), st.floats(0.01, 60)


@given(sides, sides, places, places, radii, radii, st.booleans())
def test_any_guess_in_any_picture_gets_a_finite_answer_or_none(isa, height, width, x, y, rx, ry, soft):
    image = drawn(Ellipse(10, 10, 6, 6), 40)[:height, :width]
    guess = Ellipse(x, y, rx, ry)
    if found := measure_pupil(image, guess, guess, NO_LIDS, False, soft):
        assert np.isfinite([*vars(found[0]).values(), found[2]]).all() and 0 <= found[1] <= 1


@pytest.mark.parametrize("shape", [(18, 18), (9, 41), (30, 7)])
def test_a_change_is_what_least_squares_leaves_after_a_shift(isa, shape):
    rng = np.random.default_rng(0)
    field = 128 + 200 * ndimage.gaussian_filter(rng.normal(size=shape), 2)
    later = 0.6 * ndimage.shift(field, (0.2, -0.4), mode="nearest") + rng.normal(20, 2, shape)
    before, after = (np.uint8(each.clip(0, 255)) for each in (field, later))
    a, b = ((p - p[1:-1, 1:-1].mean()) / p[1:-1, 1:-1].std() for p in (before, after))
    slopes = np.stack([slope[1:-1, 1:-1].ravel() for slope in np.gradient((a + b) / 2)[::-1]], 1)
    difference = (a - b)[1:-1, 1:-1].ravel()
    shift, (squares,), *_ = np.linalg.lstsq(slopes, difference, rcond=None)
    assert measure_change(before, after) == pytest.approx([*shift, (squares / len(slopes)) ** 0.5], abs=0.02)


def test_pictures_to_compare_must_be_small_and_of_one_shape():
    for first, second in ((5, 5), (5, 6)), ((2, 9), (2, 9)), ((300, 9), (300, 9)):
        with pytest.raises(ArgumentError, match=r"shape|side"):
            measure_change(np.zeros(first, np.uint8), np.zeros(second, np.uint8))
