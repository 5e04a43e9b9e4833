"""The confidence that the classical methods share, and their refusals."""

from dataclasses import replace

import numpy as np
import pytest

import irisfast
from benchmarks.accuracy import confidence, refusal
from irisfast import IrisNotFoundError
from irisfast.methods import METHODS
from irisfast.shapes import Ellipse
from irisfast.stages.closeup import finish
from irisfast.synthetic import Scene, random_scene, render

SCENE = Scene(width=320, height=240, iris_radius=55)


@pytest.fixture(scope="module")
def eye():
    return render(SCENE)


@pytest.fixture(params=confidence.CLASSICAL)
def method(request):
    return METHODS[request.param]


def refused(call, *arguments):
    with pytest.raises(IrisNotFoundError) as caught:
        call(*arguments)
    return caught.value


def test_occlusion_does_not_lower_the_confidence_of_right_borders(method, eye):
    narrow = render(replace(SCENE, upper_lid=0.3, lower_lid=0.55))
    assert narrow.truth.mask.sum() < 0.6 * eye.truth.mask.sum()
    assert min(irisfast.segment(each.image, method).confidence for each in (eye, narrow)) > 0.9


def test_wrong_outlines_are_refused_as_unsure_unless_the_bar_is_lowered(eye):
    pupil, iris = eye.truth.pupil, replace(eye.truth.iris, rx=72, ry=72)
    assert refused(finish, eye.image, pupil, iris).reason == "unsure"
    assert finish(eye.image, pupil, iris, min_confidence=0).confidence < 0.5


def test_each_method_takes_the_bar(method, eye):
    assert refused(irisfast.segment, eye.image, replace(method, min_confidence=1)).reason == "unsure"


def test_confidence_is_about_the_share_that_is_right():
    rng, said, right = np.random.default_rng(7), [], []
    for _ in range(50):
        drawn = render(random_scene(rng, width=200, height=150, closure=0))
        for name in confidence.CLASSICAL:
            try:
                found = irisfast.segment(drawn.image, replace(METHODS[name], min_confidence=0))
            except IrisNotFoundError:
                continue
            said.append(found.confidence)
            right.append(bool(drawn.truth) and confidence.outcome(found, drawn.truth) == "right")
    said, right = np.array(said), np.array(right)
    assert right[said >= 0.9].mean() > 0.9
    assert right[said < 0.5].mean() < 0.4
    assert said.mean() == pytest.approx(right.mean(), abs=0.12)


@pytest.fixture(scope="module")
def no_eyes():
    return [image for _, image in refusal.pictures_without_eyes(None, each=8)]


def test_pictures_without_an_open_eye_are_refused(method, no_eyes):
    assert np.mean([refusal.refuses(image, method) for image in no_eyes]) >= 0.95


def test_closed_eyes_are_refused_and_often_called_closed():
    rng = np.random.default_rng(0)
    reasons = [refused(irisfast.segment, refusal.closed_eye(rng, None), "graphcut").reason for _ in range(12)]
    assert reasons.count("closed") >= 4


def test_other_refusals_say_why(eye):
    y, x = np.indices((240, 320))
    target = np.uint8([20, 100, 200])[np.digitize(np.hypot(x - 160, y - 120), [20, 55])]
    small, large = Ellipse(160, 120, 2, 2), Ellipse(160, 120, 6, 6)
    for words, error in {
        "plain": refused(irisfast.segment, target, "graphcut"),
        "16 pixels": refused(finish, eye.image, small, large),
        "no iris around": refused(finish, eye.image, eye.truth.iris, eye.truth.pupil, None, 0),
    }.items():
        assert words in str(error)
        assert error.reason == "no_eye"
