"""The graph-cut method as a whole."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from oracles import apart, iou
from PIL import Image
from scipy import ndimage

import irisfast
from benchmarks.accuracy import graphcut_stages
from irisfast import kernels
from irisfast._core import simd
from irisfast._core.labels import EYELASH, SPECULAR
from irisfast.datasets import read_samples
from irisfast.methods import graphcut
from irisfast.methods.graphcut import EyelashCut, GraphCut
from irisfast.shapes import Window
from irisfast.stages.closeup import CloseUp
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


@pytest.mark.parametrize("mislead", graphcut_stages.MISLEADS)
def test_the_cuts_find_the_limbus_when_the_locator_is_wrong(eye, mislead):
    def error(ablation):
        with graphcut_stages.changed(ablation, mislead), mock.patch.object(graphcut, "SECOND_LOOK", 0):
            found = irisfast.segment(eye.image, GraphCut(min_confidence=0))
        return apart(found.iris, eye.truth.iris) / SCENE.iris_radius

    assert max(error("None"), error("No snapping to edges")) < 0.04
    assert error("Painted outlines") > 0.08


def test_max_flow_clears_the_specks_that_the_eyelash_costs_leave():
    image = render(replace(SCENE, lash_droop=1, lash_width=0.025, noise=5)).image
    close = CloseUp.of(image, *kernels.locate_eye(image), EyelashCut())

    def regions(ablation):
        with graphcut_stages.changed(ablation):
            return ndimage.label(close.cut_eyelashes())[1]

    assert 0 < regions("None") < regions("Argmin in the eyelash cut")


def test_evidence_is_higher_on_the_true_outlines(eye):
    truth = eye.truth
    right = kernels.weigh_evidence(eye.image, truth.pupil, truth.iris)
    wrong = kernels.weigh_evidence(eye.image, *(replace(e, x=e.x + 12) for e in (truth.pupil, truth.iris)))
    for edge in "pupil_edge", "limbus_edge", "left_edge", "right_edge", "lower_edge":
        assert right[edge] > 0.5 > 0.3 > wrong[edge]


def test_real_eyes(eyes):
    samples = read_samples(eyes / "casia-interval", split="val")[::5]
    scores = irisfast.evaluate(samples, "graphcut").sets["casia-interval"]
    assert scores.iou > 92
    assert scores.close > 97


@pytest.mark.parametrize("mislead", graphcut_stages.MISLEADS)
def test_real_eyes_with_a_wrong_locator(eyes, mislead):
    samples = read_samples(eyes / "casia-interval", split="val")[::8]

    def score(*changes):
        with graphcut_stages.changed(*changes):
            return irisfast.evaluate(samples, "graphcut").sets["casia-interval"].iou

    assert score("None", mislead) > score() - 2 > score("Painted outlines", mislead)


def test_masking_the_eyelashes_helps_on_real_eyes(eyes):
    masked, unmasked = (
        irisfast.evaluate(eyes / "mmu1", method).sets["mmu1"].iou
        for method in (GraphCut(), GraphCut(eyelashes=None))
    )
    assert masked > max(88, unmasked + 1)
