"""The two papers as published."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from oracles import apart, iou

import irisfast
from irisfast import ArgumentError, DataError, IrisNotFoundError, Model, ModelError, kernels
from irisfast._core.labels import EYELASH, SPECULAR
from irisfast.datasets import read_samples
from irisfast.methods import BASELINES, METHODS, Svdd2009
from irisfast.models import shipped_model
from irisfast.synthetic import Scene, render, write_dataset
from irisfast.training.svdd.published import train

SCENE = Scene(width=320, height=280, iris_radius=100, upper_lid=1.1, lower_lid=1.1, uneven_light=0)


@pytest.fixture(scope="module")
def eye():
    return render(SCENE)


@pytest.mark.parametrize("name", BASELINES)
def test_a_clear_eye_is_found_with_no_locator(isa, name, eye):
    with mock.patch.object(kernels, "locate_eye", None):
        found = irisfast.segment(eye.image, name)
    assert max(apart(found.pupil, eye.truth.pupil), apart(found.iris, eye.truth.iris)) < 10
    assert iou(found.mask, eye.truth.mask) > 0.8
    assert found.confidence > 0.5


@pytest.mark.parametrize("name", BASELINES)
def test_refusals(name, eye):
    with pytest.raises(IrisNotFoundError, match="no eye"):
        irisfast.segment(np.full((280, 320), 128, np.uint8), name)
    with pytest.raises(IrisNotFoundError, match="unsure"):
        irisfast.segment(eye.image, replace(METHODS[name], min_confidence=1))


def test_the_2008_mask_leaves_out_lashes_and_reflections(eye):
    image, lashes, glint = eye.image.copy(), np.s_[55:80, 140:180], np.s_[200:206, 157:163]
    image[lashes][:, np.arange(40) % 6 < 2] = image[lashes][np.arange(25) % 6 < 2] = 20  # they cross
    image[glint] = 255
    labels = irisfast.segment(image, "graphcut-2008").labels
    assert (labels[lashes] == EYELASH).mean() > 0.9
    assert (labels[glint] == SPECULAR).all()


def test_the_2009_radii_are_checked_and_obeyed(eye):
    with pytest.raises(ArgumentError, match="least_pupil"):
        Svdd2009(least_pupil=80)
    assert irisfast.segment(eye.image, Svdd2009(least_limbus=115)).iris.radius > 113


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"limbus_picture_offset": np.float32(-9)}, IrisNotFoundError),
        ({"moment_radius": np.int32(99)}, ModelError),
    ],
)
def test_the_2009_model_decides(eye, changes, error):
    with pytest.raises(error):
        irisfast.segment(
            eye.image, model=Model("svdd-2009", {**shipped_model("svdd-2009").arrays, **changes})
        )


def test_the_2009_descriptions_are_trained_on_border_pixels_alone(tmp_path, eye):
    scenes = [replace(SCENE, dilation=0.3 + 0.05 * i, identity=i + 1, seed=i + 1) for i in range(3)]
    folder, out = write_dataset(tmp_path / "camera", train=scenes), tmp_path / "mine.npz"
    train(read_samples(folder), out, progress=False, eyes=9)
    for border in "pupil", "limbus":
        multipliers = irisfast.load_model(out).arrays[f"{border}_picture_multipliers"]
        assert multipliers.min() > 0
        assert multipliers.sum() == pytest.approx(1)
    assert apart(irisfast.segment(eye.image, model=out).iris, eye.truth.iris) < 5
    bare = [replace(sample, iris=None, mask=None) for sample in read_samples(folder)]
    with pytest.raises(DataError, match="limbus"):
        train(bare, out, progress=False, eyes=3)
