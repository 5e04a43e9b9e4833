"""The graph-cut method as a whole, and the check that it shares with the other classical methods."""

from dataclasses import replace

import numpy as np
import pytest
from oracles import apart, iou
from PIL import Image

import irisfast
from benchmarks.accuracy import graphcut_stages, refusal
from irisfast import kernels
from irisfast._core import simd
from irisfast._core.labels import EYELASH, SPECULAR
from irisfast.datasets import read_samples
from irisfast.methods.graphcut import EyelashCut, GraphCut
from irisfast.shapes import Ellipse, Window
from irisfast.stages.closeup import finish
from irisfast.synthetic import Scene, render

SCENE = Scene(width=320, height=240, iris_radius=55)


def segment(image):
    return irisfast.segment(image, "graphcut")


@pytest.fixture(scope="module")
def eye():
    return render(SCENE)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"dilation": 0.2},
        {"dilation": 0.65},
        {"gaze": 0.6},
        {"roll": 0.35},
        {"upper_lid": 0.45, "lower_lid": 0.75},
        {"uneven_light": 0.8},
        {"haze": 0.7},
        {"noise": 8},
        {"blur": 2.5},
        {"glints": 8, "glint_pattern": "ring"},
        {"colour": True},
        {"painted": True},
        {"iris_radius": 20},
        {"iris_radius": 115},
    ],
    ids=str,
)
def test_rendered_eyes(changes):
    eye = render(replace(SCENE, **changes))
    found, truth = segment(eye.image), eye.truth
    assert apart(found.pupil, truth.pupil) < 0.05 * truth.iris.radius
    assert apart(found.iris, truth.iris) < 0.1 * truth.iris.radius
    assert iou(found.mask, truth.mask) > 0.85
    assert 0 < found.confidence <= 1


@pytest.mark.parametrize("centre", [(35, 120), (285, 120), (160, 205), (160, 35)])
def test_an_iris_cut_by_the_frame(centre):
    eye = render(replace(SCENE, centre=centre))
    found = segment(eye.image)
    assert apart(found.iris, eye.truth.iris) < 0.1 * SCENE.iris_radius
    assert iou(found.mask, eye.truth.mask) > 0.88


@pytest.mark.parametrize("scale", [0.4, 1.7, 6])
def test_scaling_the_picture_scales_the_result(eye, scale):
    scaled = Image.fromarray(eye.image).resize(
        (round(320 * scale), round(240 * scale)), Image.Resampling.BICUBIC
    )
    to_original = Window(0.5 / scale - 0.5, 0.5 / scale - 0.5, 1 / scale)
    assert apart(to_original.ellipse_to_input(segment(scaled).iris), segment(eye.image).iris) < 0.03 * 55


def test_every_instruction_set_gives_nearly_the_same_result(eye, use_isa):
    expected = segment(eye.image)
    for name in simd.supported():
        use_isa(name)
        assert iou(segment(eye.image).mask, expected.mask) > 0.99


def test_the_coarse_search_finds_both_outlines(isa, eye):
    pupil, iris = kernels.locate_eye(eye.image)
    assert max(apart(pupil, eye.truth.pupil), apart(iris, eye.truth.iris)) < 0.08 * SCENE.iris_radius


def test_lashes_and_glints_are_labelled():
    scores = graphcut_stages.label_scores(graphcut_stages.rendered_eyes(6))
    assert (scores[EYELASH][2:] > 50).all()
    assert (scores[SPECULAR][2:] > 70).all()


def test_the_eyelash_cut_can_be_tuned_or_left_out():
    image = render(replace(SCENE, lash_droop=1, lash_width=0.025, iris_texture=0.2)).image
    none, few, many = (
        np.count_nonzero(irisfast.segment(image, GraphCut(eyelashes=cut)).labels == EYELASH)
        for cut in (None, EyelashCut(threshold=20), EyelashCut())
    )
    assert 0 == none < few < many


@pytest.mark.parametrize(
    "image",
    [
        np.zeros((240, 320), np.uint8),
        np.full((64, 64), 200, np.uint8),
        np.tile(np.uint8([0, 255]), (32, 4000)),
    ],
)
def test_blank_pictures_have_no_iris(image):
    with pytest.raises(irisfast.IrisNotFoundError, match="no eye"):
        segment(image)


@pytest.mark.parametrize("method", ["graphcut", "svdd", "daugman", "wildes"])
def test_pictures_without_an_open_eye_are_refused(method, no_eyes):
    assert np.mean([refusal.refuses(image, method) for image in no_eyes]) >= 0.85


@pytest.fixture(scope="module")
def no_eyes():
    return [image for _, image in refusal.pictures_without_eyes(None, each=8)]


def test_the_check_says_why(eye):
    y, x = np.indices((240, 320))
    target = np.uint8([20, 100, 200])[np.digitize(np.hypot(x - 160, y - 120), [20, 55])]
    with pytest.raises(irisfast.IrisNotFoundError, match="plain"):
        segment(target)
    with pytest.raises(irisfast.IrisNotFoundError, match="closed"):
        segment(render(replace(SCENE, closure=1)).image)
    with pytest.raises(irisfast.IrisNotFoundError, match="16 pixels"):
        finish(eye.image, Ellipse(160, 120, 2, 2), Ellipse(160, 120, 6, 6), None)


def test_evidence_is_higher_on_the_true_outlines(eye):
    truth = eye.truth
    right = kernels.weigh_evidence(eye.image, truth.pupil, truth.iris)
    wrong = kernels.weigh_evidence(eye.image, *(replace(e, x=e.x + 12) for e in (truth.pupil, truth.iris)))
    for edge in "pupil_edge", "limbus_edge":
        assert right[edge] > 0.5 > 0.25 > wrong[edge]


def test_real_eyes(eyes):
    samples = read_samples(eyes / "casia-interval", split="val")[::5]
    scores = irisfast.evaluate(samples, "graphcut").sets["casia-interval"]
    assert scores.iou > 92
    assert scores.close > 97


def test_the_eyelash_cut_earns_its_place_on_real_eyes(eyes):
    with_cut, without = (
        irisfast.evaluate(eyes / "mmu1", method).sets["mmu1"].iou
        for method in (GraphCut(), GraphCut(eyelashes=None))
    )
    assert with_cut > max(86, without + 1)
