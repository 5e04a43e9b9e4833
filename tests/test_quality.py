import math
from dataclasses import asdict, replace

import numpy as np
import pytest
from oracles import level
from scipy import ndimage, stats

from irisfast import ArgumentError, Ellipse, quality
from irisfast._core.labels import PUPIL
from irisfast.measures import DEFAULT_LIMITS, RECOMMENDED, parse_limits
from irisfast.synthetic import Scene, random_scene, render

GOOD = Scene(width=360, height=270, iris_radius=90)


def measure(limits=None, **changes):
    eye = render(replace(GOOD, **changes))
    return quality(eye.image, eye.truth, limits)


@pytest.fixture(scope="module")
def good():
    return render(GOOD)


def assert_as_defined(eye, **tolerance):
    found, expected = asdict(quality(eye.image, eye.truth)), worked_out(eye)
    assert {name: found[name] for name in expected} == pytest.approx(expected, **tolerance)


def worked_out(eye):
    """The measures from their definitions, by way of whole-image masks."""
    image, seg = eye.image, eye.truth
    big, small = seg.iris.radius, seg.pupil.radius
    limbus = level(seg.iris, image.shape)
    pupil = np.median(image[(level(seg.pupil, image.shape) <= 0.8) & (seg.labels == PUPIL) & (image < 250)])
    iris = np.median(image[(limbus > (small + big) / 2 / big) & (limbus <= 0.9) & seg.mask])
    sclera = np.median(image[(limbus > 1.1) & (limbus <= 1.2) & eye.opening])
    weber = (iris - pupil) / (20 + pupil)
    blur = np.array([1, 6, 15, 20, 15, 6, 1]) / 64
    detail = ndimage.laplace(ndimage.convolve(image.astype(float), np.outer(blur, blur)))
    power = np.mean(detail[::2][ndimage.binary_erosion(seg.mask, np.ones((9, 9)))[::2]] ** 2)
    outline = seg.iris.points(np.linspace(0, 2 * np.pi, 5000))
    gaps = np.minimum(outline.min(axis=0) + 0.5, np.array(image.shape[::-1]) - 0.5 - outline.max(axis=0))
    return {
        "usable_iris_area": 100 * seg.mask.sum() / (np.pi * (big**2 - small**2)),
        "iris_sclera_contrast": np.clip(100 * (sclera - iris) / (sclera + iris - 2 * pupil), -100, 100),
        "iris_pupil_contrast": 100 * weber / (0.75 + abs(weber)),
        "grey_scale_use": stats.entropy(np.bincount(image.ravel()), base=2),
        "iris_radius": big,
        "dilation": 100 * small / big,
        "concentricity": 100 * (1 - math.dist((seg.pupil.x, seg.pupil.y), (seg.iris.x, seg.iris.y)) / big),
        "margin_adequacy": 100 * np.clip(min(gaps / [0.6 * big, 0.2 * big]), 0, 1),
        "sharpness": 100 * power / (power + 1),
        "burnt_area": 100
        * np.mean(image[(limbus <= 1) & (level(seg.pupil, image.shape) > 1) & eye.opening] >= 250),
    }


@pytest.mark.parametrize("seed", range(4))
def test_measures_match_their_definitions(isa, seed):
    fixed = {"width": 251, "height": 190, "iris_radius": 70, "colour": False, "glasses": False, "closure": 0}
    eye = render(random_scene(np.random.default_rng(seed), **fixed))
    assert_as_defined(eye, rel=1e-3, abs=1e-3)


def test_a_large_image_is_measured_closely_from_a_share_of_its_rows():
    eye = render(Scene(width=1100, height=820, iris_radius=310))
    assert_as_defined(eye, rel=0.02, abs=0.05)


def test_measures_recover_the_scene():
    found = measure(gaze=0.7, gaze_direction=2.0)
    assert found.off_angle == pytest.approx(math.degrees(0.7), abs=0.01)
    found = measure(dilation=0.5, pupil_offset=(0.03, 0.04))
    assert (found.iris_radius, found.dilation, found.concentricity) == pytest.approx((90, 50, 95))


def test_a_good_capture_fails_nothing():
    assert measure().failures == measure("iso").failures == ()


def test_a_wide_limbus_around_a_round_pupil_is_a_frontal_eye(good):
    wide = replace(good.truth, iris=replace(good.truth.iris, rx=98, ry=82))
    assert quality(good.image, wide).off_angle < 1


def test_contrast_keeps_its_sign():
    assert measure(pupil_level=180).iris_pupil_contrast < -20
    assert measure(sclera_level=70).iris_sclera_contrast < -10


def pupil_alone(radius_at, sigma):
    """A dark blot on flat grey, where `good` has its pupil, blurred by `sigma` (down, across)."""
    y, x = np.mgrid[: GOOD.height, : GOOD.width]
    place = x - (GOOD.width - 1) / 2 + 1j * (y - (GOOD.height - 1) / 2)
    blot = 20 + 120 * np.clip(abs(place) - radius_at(np.angle(place)) + 0.5, 0, 1)
    return ndimage.gaussian_filter(blot, sigma).round().astype(np.uint8)


@pytest.mark.parametrize("sigma", [(2, 2), (4, 4), (2, 5), (5, 2)])
@pytest.mark.parametrize("bright", [False, True])
def test_the_blur_is_read_off_the_edge_of_the_pupil(isa, good, sigma, bright):
    image = pupil_alone(lambda _: good.truth.pupil.radius, sigma)
    found = quality(200 - image if bright else image, good.truth)
    least, most = 100 * np.sort(sigma) / GOOD.iris_radius
    assert found.defocus == pytest.approx(least, rel=0.2)
    assert math.hypot(found.defocus, found.motion_blur) == pytest.approx(most, rel=0.15)


@pytest.mark.parametrize(("lobes", "swing"), [(2, 0), (2, 0.05), (3, 0.1), (5, 0.05)])
def test_circularity_follows_the_real_edge_and_not_the_ellipse(isa, good, lobes, swing):
    image = pupil_alone(lambda angle: good.truth.pupil.radius * (1 + swing * np.cos(lobes * angle)), 1)
    assert quality(image, good.truth).pupil_circularity == pytest.approx(100 - 200 * swing, abs=2)


@pytest.mark.parametrize(
    ("spoil", "failure"),
    [
        (lambda grey: ndimage.gaussian_filter(grey, 5.4), "defocus"),
        (lambda grey: ndimage.uniform_filter1d(grey, 27, axis=0), "motion_blur"),
        (lambda grey: ndimage.uniform_filter1d(grey, 27, axis=1), "motion_blur"),
        (lambda grey: 3 * grey, "burnt_area"),
    ],
)
def test_what_spoils_a_match_fails_by_default_and_lowers_the_score(good, spoil, failure):
    noise = np.random.default_rng(0).normal(0, 3, good.image.shape)  # must not pass for sharpness
    found = quality(np.clip(spoil(1.0 * good.image) + noise, 0, 255).astype(np.uint8), good.truth)
    assert failure in found.failures
    assert 0 <= found.score < quality(good.image, good.truth).score - 30


def test_a_pupil_that_was_taken_for_the_iris_of_a_burnt_out_eye_fails(good):
    speckle = np.random.default_rng(0).integers(30, 50, good.image.shape, np.uint8)
    disc = np.where(level(good.truth.iris, good.image.shape) < 1, speckle, np.uint8(255))
    assert "burnt_area" in quality(disc, good.truth).failures


def test_a_hidden_or_tiny_iris_fails_by_default():
    assert "usable_iris_area" in measure(upper_lid=-0.5).failures
    assert "iris_radius" in measure(iris_radius=18).failures


def test_an_iris_without_a_pattern_scores_nothing(good):
    found = quality(np.where(good.truth.mask, 100, good.image).astype(np.uint8), good.truth)
    assert (found.score, found.failures) == (0, ("score",))


def test_the_score_falls_as_the_lid_does():
    scores = [measure(upper_lid=height).score for height in (0.9, 0.3, -0.1, -0.4)]
    assert scores == sorted(scores, reverse=True) and scores[0] > 80 and scores[-1] < 40


def test_only_the_limits_that_are_given_apply(good):
    limits = {"iris_radius": (None, 50), "dilation": (0, None), "score": [101, 102]}
    assert quality(good.image, good.truth, limits).failures == ("iris_radius", "score")
    assert measure({}, iris_radius=18).failures == ()


def test_limits_are_read_from_text():
    assert parse_limits("iso") == RECOMMENDED
    expected = {**DEFAULT_LIMITS, "iris_radius": (60, math.inf), "dilation": (-math.inf, 70.5)}
    assert parse_limits("default, iris_radius=60:,dilation=:70.5") == expected


@pytest.mark.parametrize(
    "limits",
    ["", "ISO9", "focus=1:2", "score=3", "score=2:1", "score=nan:", {"score": 5}, {"score": ("a", 2)}, 7],
)
def test_senseless_limits_are_refused(good, limits):
    with pytest.raises(ArgumentError, match="limits"):
        quality(good.image, good.truth, limits)


def test_sharpness_falls_with_blur():
    scores = [measure(blur=blur).sharpness for blur in (0.5, 1.5, 2.5, 4)]
    assert scores == sorted(scores, reverse=True) and scores[-1] < scores[0] / 3


@pytest.mark.parametrize(
    ("changes", "failure"),
    [
        ({"upper_lid": 0.1}, "usable_iris_area"),
        ({"centre": (20, 135)}, "usable_iris_area"),
        ({"centre": (110, 135)}, "margin_adequacy"),
        ({"centre": (180, 170)}, "margin_adequacy"),
        ({"dilation": 0.75}, "dilation"),
        ({"dilation": 0.15}, "dilation"),
        ({"pupil_offset": (0.15, 0)}, "concentricity"),
        ({"pupil_level": 80}, "iris_pupil_contrast"),
        ({"sclera_level": 102}, "iris_sclera_contrast"),
        ({"haze": 0.8}, "grey_scale_use"),
        ({"iris_radius": 60}, "iris_radius"),
        ({"gaze": 0.7}, "off_angle"),
    ],
)
def test_each_fault_fails_its_iso_range_but_would_still_match(changes, failure):
    assert failure in measure("iso", **changes).failures
    assert measure(**changes).failures == ()


def test_what_is_out_of_view_is_missing_not_zero(isa):
    no_sclera = measure("iso", width=120, height=120)
    assert no_sclera.iris_sclera_contrast is None and no_sclera.iris_pupil_contrast > 30
    assert "iris_sclera_contrast" not in no_sclera.failures
    assert measure(upper_lid=-0.5).iris_pupil_contrast is None
    assert measure(dilation=0.93).sharpness is None


@pytest.mark.parametrize("iris", [Ellipse(9e6, -9e6, 5, 5), Ellipse(8, 8, 1e7, 1e-3, 1), Ellipse(8, 8, 1, 1)])
def test_absurd_ellipses_give_finite_measures(isa, iris):
    eye = render(Scene(width=17, height=16, iris_radius=6))
    found = asdict(quality(eye.image, replace(eye.truth, iris=iris)))
    assert found["sharpness"] is None
    assert all(value is None or math.isfinite(value) for value in found.values())


def test_a_segmentation_of_another_size_is_refused():
    eye = render(GOOD)
    with pytest.raises(ArgumentError, match="is 270x360, but the segmentation is of a 360x270"):
        quality(eye.image.T, eye.truth)
