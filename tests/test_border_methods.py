"""The SVDD method and its two baselines, on rendered and real eyes."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from oracles import apart, iou
from PIL import Image

import irisfast
from irisfast import IrisNotFoundError, Model, ModelError
from irisfast._core.labels import SPECULAR
from irisfast.datasets import read_samples
from irisfast.models import shipped_model
from irisfast.synthetic import Scene, render

PLAIN = Scene(width=320, height=240, iris_radius=60, centre=(170, 115), upper_lid=0.7)
SCENES = {
    "plain": PLAIN,
    "an eighth of the frame": replace(PLAIN, iris_radius=20),
    "filling the frame": replace(PLAIN, width=240, centre=(120, 120), iris_radius=110),
    "cut by the frame": replace(PLAIN, centre=(170, 200)),
    "dilated": replace(PLAIN, dilation=0.65),
    "constricted": replace(PLAIN, dilation=0.2),
    "turned": replace(PLAIN, gaze=0.45),
    "ring of glints": replace(PLAIN, glint_pattern="ring", glints=8, glint_radius=0.04, glint_spread=0.2),
    "dark iris": replace(PLAIN, colour=True, iris_level=35, pupil_level=24),
    "long strip": replace(PLAIN, width=900, height=150, centre=(600, 75)),
}


@cache
def eye(name):
    return render(SCENES[name])


@pytest.fixture(params=["svdd", "daugman", "wildes"])
def method(request):
    return request.param


def error(found, truth):
    """The larger of the two borders' errors, in limbus radii."""
    return max(apart(found.pupil, truth.pupil), apart(found.iris, truth.iris)) / truth.iris.radius


@pytest.mark.parametrize("name", SCENES)
def test_finds_both_borders_and_the_mask(method, name):
    found, truth = irisfast.segment(eye(name).image, method), eye(name).truth
    assert error(found, truth) < 0.1
    assert iou(found.mask, truth.mask) > 0.8


def test_every_instruction_set_finds_borders_lids_and_glints(method, isa):
    glinting = render(replace(PLAIN, glints=3, glint_radius=0.07, glint_spread=0.7))
    found, truth = irisfast.segment(glinting.image, method), glinting.truth
    assert error(found, truth) < 0.06
    columns = truth.iris.x + np.linspace(-30, 30, 5)
    np.testing.assert_allclose(found.eyelids.upper(columns), truth.eyelids.upper(columns), atol=8)
    assert found.mask[truth.labels == SPECULAR].mean() < 0.2


@pytest.mark.parametrize("scale", [0.4, 6])
def test_scale_does_not_matter(method, scale):
    image = eye("plain").image
    scaled = Image.fromarray(image).resize((round(320 * scale), round(240 * scale)), Image.Resampling.BICUBIC)
    first, second = irisfast.segment(image, method).iris, irisfast.segment(scaled, method).iris
    back = (second.x + 0.5) / scale - 0.5, (second.y + 0.5) / scale - 0.5, second.radius / scale
    assert back == pytest.approx((first.x, first.y, first.radius), abs=0.03 * first.radius)


NO_EYES = {
    "blank": lambda: np.full((240, 320), 128, np.uint8),
    "noise": lambda: np.random.default_rng(0).integers(0, 256, (240, 320), np.uint8),
    "closed": lambda: render(replace(PLAIN, closure=1)).image,
    "tiny": lambda: np.eye(16, dtype=np.uint8) * 255,
    "sliver": lambda: np.random.default_rng(0).integers(0, 256, (16, 20000), np.uint8),
}


@pytest.mark.parametrize("name", NO_EYES)
def test_refuses_pictures_without_an_open_eye(method, name):
    with pytest.raises(IrisNotFoundError, match="eye"):
        irisfast.segment(NO_EYES[name](), method)


def changed_model(**changes):
    arrays = dict(shipped_model("svdd").arrays) | changes
    return Model("svdd", {name: array for name, array in arrays.items() if array is not None}, "mine.npz")


def test_the_classifiers_decide():
    empty = {name: np.float32(-9) for name in shipped_model("svdd").arrays if name.endswith("picture_offset")}
    with pytest.raises(IrisNotFoundError):
        irisfast.segment(eye("plain").image, model=changed_model(**empty))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"pupil_polar_vectors": None}, "missing"),
        ({"pupil_polar_vectors": np.zeros((3, 5), np.float32)}, "disagree"),
        ({"limbus_polar_multipliers": np.zeros(0, np.float32)}, "empty"),
        ({"limbus_picture_scaling": np.zeros(13, np.float32)}, "shape"),
        ({"limbus_picture_offset": np.float32("nan")}, "NaN"),
        ({"limbus_picture_offset": np.float32(1e30)}, "out of range"),
        ({"pupil_picture_full_depth": np.float32(0)}, "out of range"),
    ],
)
def test_damaged_models(changes, cause):
    with pytest.raises(ModelError, match=f"mine.npz: damaged.*{cause}"):
        irisfast.segment(eye("plain").image, model=changed_model(**changes))


def test_real_eyes(method, eyes):
    samples = read_samples(eyes / "casia-interval", split="val")[::8]
    scores = irisfast.evaluate(samples, method).sets["casia-interval"]
    assert scores.close >= 95
    assert scores.iou >= 86
