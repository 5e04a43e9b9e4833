import math
from dataclasses import asdict, replace

import numpy as np
import pytest
from oracles import level
from scipy import ndimage, stats

from irisfast import ArgumentError, Ellipse, quality
from irisfast._core.labels import PUPIL
from irisfast.synthetic import Scene, random_scene, render

GOOD = Scene(width=360, height=270, iris_radius=90)


def measure(**changes):
    eye = render(replace(GOOD, **changes))
    return quality(eye.image, eye.truth)


def worked_out(eye):
    """The measures from their definitions, by way of whole-image masks."""
    image, seg = eye.image, eye.truth
    big, small = seg.iris.radius, seg.pupil.radius
    limbus = level(seg.iris, image.shape)
    pupil = np.median(image[(level(seg.pupil, image.shape) <= 0.8) & (seg.labels == PUPIL) & (image < 250)])
    iris = np.median(image[(limbus > (small + big) / 2 / big) & (limbus <= 0.9) & seg.mask])
    sclera = np.median(image[(limbus > 1.1) & (limbus <= 1.2) & eye.opening])
    weber = abs(iris - pupil) / (20 + pupil)
    blur = np.array([1, 6, 15, 20, 15, 6, 1]) / 64
    detail = ndimage.laplace(ndimage.convolve(image.astype(float), np.outer(blur, blur)))
    power = np.mean(detail[::2][ndimage.binary_erosion(seg.mask, np.ones((9, 9)))[::2]] ** 2)
    outline = seg.iris.points(np.linspace(0, 2 * np.pi, 5000))
    gaps = np.minimum(outline.min(axis=0) + 0.5, np.array(image.shape[::-1]) - 0.5 - outline.max(axis=0))
    return {
        "usable_iris_area": 100 * seg.mask.sum() / (np.pi * (big**2 - small**2)),
        "iris_sclera_contrast": min(100 * abs(sclera - iris) / (sclera + iris - 2 * pupil), 100),
        "iris_pupil_contrast": 100 * weber / (0.75 + weber),
        "grey_scale_use": stats.entropy(np.bincount(image.ravel()), base=2),
        "iris_radius": big,
        "dilation": 100 * small / big,
        "concentricity": 100 * (1 - math.dist((seg.pupil.x, seg.pupil.y), (seg.iris.x, seg.iris.y)) / big),
        "margin_adequacy": 100 * np.clip(min(gaps / [0.6 * big, 0.2 * big]), 0, 1),
        "sharpness": 100 * power / (power + 1),
        "off_angle": np.degrees(np.arccos(seg.iris.ry / seg.iris.rx)),
    }


@pytest.mark.parametrize("seed", range(8))
def test_measures_match_their_definitions(isa, seed):
    fixed = {"width": 251, "height": 190, "iris_radius": 70, "colour": False, "glasses": False, "closure": 0}
    eye = render(random_scene(np.random.default_rng(seed), **fixed))
    assert asdict(quality(eye.image, eye.truth)) == pytest.approx(worked_out(eye), rel=1e-3, abs=1e-3)


def test_a_large_image_is_measured_closely_from_a_share_of_its_rows():
    eye = render(Scene(width=1100, height=820, iris_radius=310))
    assert asdict(quality(eye.image, eye.truth)) == pytest.approx(worked_out(eye), rel=0.02)


def test_measures_recover_the_scene():
    found = measure(gaze=0.7, gaze_direction=2.0)
    assert found.off_angle == pytest.approx(math.degrees(0.7), abs=0.01)
    found = measure(dilation=0.5, pupil_offset=(0.03, 0.04))
    assert (found.iris_radius, found.dilation, found.concentricity) == pytest.approx((90, 50, 95))


def test_a_good_capture_fails_nothing():
    assert measure().failures == ()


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
def test_each_fault_fails_its_measure(changes, failure):
    assert failure in measure(**changes).failures


def test_what_is_out_of_view_is_missing_not_zero(isa):
    no_sclera = measure(width=120, height=120)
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
