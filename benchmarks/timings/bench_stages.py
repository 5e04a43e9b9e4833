"""The graph-cut method's stages, on the arguments that it gives them."""

import cv2
import numpy as np
import pytest
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

import irisfast
from benchmarks.timings.inputs import USUAL, eyes
from benchmarks.timings.segmenting import recorded_calls
from irisfast import kernels

STAGES = [
    "locate_eye",
    "limbus_terms",
    "find_glints",
    "dark_strokes",
    "eyelash_costs",
    "potts_weights",
    "min_cut",
    "region_costs",
    "alpha_beta_swap",
    "choose_pupil",
    "cast_rays",
    "snap_to_edges",
    "mirror_points",
    "fit_ellipse_robust",
    "find_lids",
    "keep_rooted",
    "paint_labels",
    "weigh_evidence",
    "ring_oddness",
]


@pytest.mark.parametrize("name", STAGES)
def test_stage(race, name):
    kernel, calls = getattr(kernels, name), recorded_calls(name, "graphcut", eyes())
    if not calls:
        pytest.skip("the method did not call it")
    timed = race(f"{name}, as in the method", lambda call: kernel(*call[0], **call[1]), calls)
    np.testing.assert_equal(timed.results, [result for *_, result in calls])


@pytest.fixture(scope="module")
def segmented():
    return [(image, irisfast.segment(image)) for image in eyes()]


def noisy(points):
    return points + np.random.default_rng(0).normal(0, 0.5, points.shape)


def test_eye_levels(race, segmented):
    timed = race(
        f"EyeLevels, {USUAL}", lambda eye: kernels.EyeLevels(eye[0], eye[1].pupil, eye[1].iris), segmented
    )
    assert all(levels.pupil_level < levels.iris_levels.mean() for levels in timed.results)


def test_histogram_peaks(race):
    def scipy_peaks(image):
        return find_peaks(
            gaussian_filter1d(cv2.calcHist([image], [0], None, [256], [0, 256]).ravel(), 4), height=0
        )

    def same_highest(ours, theirs):
        assert (
            abs(max(ours, key=lambda peak: peak[1])[0] - theirs[0][theirs[1]["peak_heights"].argmax()]) <= 1
        )

    race(
        f"histogram_peaks, {USUAL}",
        kernels.histogram_peaks,
        eyes(),
        peer=("OpenCV and SciPy", scipy_peaks),
        check=same_highest,
        at_least=2,
    )


def test_fit_ellipse(race, segmented):
    def same_centre(ours, theirs):
        assert (ours.x, ours.y) == pytest.approx(theirs[0], abs=0.01)

    outlines = [np.float32(noisy(seg.iris.points(np.radians(np.arange(360))))) for _, seg in segmented]
    race(
        "fit_ellipse, 360 points",
        kernels.fit_ellipse,
        outlines,
        peer=("cv2.fitEllipseDirect", cv2.fitEllipseDirect),
        check=same_centre,
        at_least=2,
    )


def test_fit_lid(race, segmented):
    columns = np.arange(220.0, 420.0)
    lids = [seg.eyelids.upper(columns) for _, seg in segmented]
    timed = race(
        "fit_lid, 200 points",
        lambda points: kernels.fit_lid(points, tolerance=2, upper=True),
        [noisy(np.c_[columns, rows]) for rows in lids],
    )
    assert all(np.abs(lid(columns) - rows).mean() < 1 for lid, rows in zip(timed.results, lids, strict=True))
