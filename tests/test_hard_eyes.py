"""The default method is right on the hard kinds of eye, or says that it is not."""

import pickle
import shutil

import numpy as np
import pytest
from oracles import iou

import irisfast
from irisfast import Ellipse, IrisNotFoundError, Model
from irisfast.methods import Neural
from irisfast.models import shipped_model
from irisfast.synthetic import Scene, render, varied_scene

SIZE = {"width": 320, "height": 240, "iris_radius": 60}
KINDS = {
    "wide pupil": {"dilation": 0.86, "upper_lid": 0.75},
    "cataract": {
        "dilation": 0.75,
        "pupil_level": 200,
        "pupil_clouds": 0.5,
        "iris_level": 50,
        "upper_lid": 1.4,
    },
    "red eye": {
        "colour": True,
        "dilation": 0.7,
        "pupil_level": 120,
        "pupil_tint": (1.9, 0.6, 0.5),
        "iris_level": 50,
    },
    "faint limbus": {"iris_level": 172, "limbus_softness": 0.12, "limbal_ring": 0},
    "overexposed": {"exposure": 2.2},
    "dark iris aside": {"colour": True, "iris_level": 35, "pupil_level": 22, "gaze": 0.8},
    "from below": {"gaze": 0.7, "gaze_direction": -1.6, "lower_lid": 0.4, "lash_length": 1},
    "narrow": {"upper_lid": 0.3, "lower_lid": 0.7, "lashes": 200, "lash_droop": 0.8},
    "half out of frame": {"centre": (2.0, 120.0)},
    "cut on all sides": {"width": 102, "height": 102},
}


def assert_right(seg, pupil, iris):
    assert max(seg.pupil.distance(pupil), seg.iris.distance(iris)) < 0.2 * iris.radius


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("model", [None, "rendered"])
def test_hard_kinds(kind, model):
    eye = render(Scene(**SIZE | KINDS[kind]))
    assert_right(irisfast.segment(eye.image, model=model), eye.truth.pupil, eye.truth.iris)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_any_roll(turns):
    eye = render(Scene(**SIZE))
    assert (
        iou(irisfast.segment(np.rot90(eye.image, turns)).visible, np.rot90(eye.truth.visible, turns)) > 0.88
    )


def test_banding():
    eye = render(Scene(**SIZE))
    banded = eye.image + np.where(np.arange(240) % 6 < 3, 18, -18)[:, None]
    assert_right(irisfast.segment(banded.clip(0, 255).astype(np.uint8)), eye.truth.pupil, eye.truth.iris)


def test_burnt_out_iris_is_not_usable():
    eye = render(Scene(**SIZE, exposure=2.5))
    seg, burnt = irisfast.segment(eye.image, Neural(min_confidence=0)), eye.image == 255
    assert (burnt & seg.visible).sum() > 0.1 * seg.visible.sum()
    assert not (burnt & seg.mask).any()


def test_occlusion_alone_does_not_lower_the_confidence():
    assert irisfast.segment(render(Scene(**SIZE, upper_lid=0.35)).image).confidence > 0.9


@pytest.fixture(scope="module")
def doubtful():
    """A picture whose result is more likely wrong than right."""
    rng = np.random.default_rng(0)
    for _ in range(200):
        image = render(varied_scene(rng, width=120, height=90, iris_radius=25, closure=0.5, noise=12)).image
        if any(each.confidence < 0.4 for each in irisfast.segment_all(image, Neural(min_confidence=0))):
            return image
    raise AssertionError("no doubtful eye among 200")


def test_an_unsure_result_is_refused_unless_the_bar_is_lowered(doubtful):
    with pytest.raises(IrisNotFoundError) as caught:
        irisfast.segment(doubtful)
    assert caught.value.reason == pickle.loads(pickle.dumps(caught.value)).reason == "unsure"
    assert next(irisfast.segment_many([doubtful])).reason == "unsure"
    assert irisfast.segment(doubtful, Neural(min_confidence=0)).confidence < 0.5


@pytest.mark.parametrize(
    ("image", "reason"), [(render(Scene(**SIZE, closure=1)).image, "closed"), (np.zeros((99, 99)), "no_eye")]
)
def test_a_refusal_has_a_code(image, reason):
    with pytest.raises(IrisNotFoundError) as caught:
        irisfast.segment(image)
    assert caught.value.reason == reason


def test_a_model_from_the_first_release_refuses_nothing_as_unsure(doubtful, tmp_path):
    """Such a file has the networks and the crop's side and reach, and nothing else."""
    arrays = {
        k: v for k, v in shipped_model("neural").arrays.items() if k not in ("calibration", "crop_slip")
    }
    Model("neural", arrays).save(tmp_path / "old.npz")
    as_then = irisfast.segment(doubtful, Neural(max_slip=0.05, min_confidence=0))
    assert irisfast.segment(doubtful, model=tmp_path / "old.npz").iris == as_then.iris


def test_a_file_named_rendered_wins(tmp_path, monkeypatch):
    image = render(Scene(**SIZE)).image
    monkeypatch.chdir(tmp_path)
    assert irisfast.segment(image, model="rendered").iris != irisfast.segment(image).iris
    shutil.copy(shipped_model("neural").source, "rendered")
    assert irisfast.segment(image, model="rendered").iris == irisfast.segment(image).iris


@pytest.mark.parametrize(
    ("name", "iris", "pupil"),
    [
        ("wide-pupil-side-gaze", (335, 440, 112), (342, 445, 73)),
        ("overexposed-low-camera", (210, 208, 108), (213, 206, 55)),
        ("faint-limbus-lashes", (338, 285, 105), (340, 285, 55)),
    ],
)
def test_real_hard_eyes(eyes, name, iris, pupil):
    seg = irisfast.segment(eyes.parent / f"failing/eyes/{name}.png")
    assert_right(seg, Ellipse(*pupil, pupil[2]), Ellipse(*iris, iris[2]))
