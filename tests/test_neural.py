from dataclasses import replace

import numpy as np
import pytest
from oracles import apart, iou
from PIL import Image

import irisfast
from irisfast import IrisNotFoundError, Model, ModelError
from irisfast._core.labels import EYELASH, PUPIL, SPECULAR
from irisfast.datasets import read_samples
from irisfast.methods import Neural
from irisfast.models import shipped_model
from irisfast.synthetic import Scene, render, varied_scene


@pytest.fixture(scope="module")
def plain():
    return render(Scene())


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"gaze": 0.75, "gaze_direction": 0.3},
        {"upper_lid": 0.35},
        {"colour": True, "iris_level": 45, "pupil_level": 25},
        {"glasses": True},
        {"painted": True},
        {"centre": (80.0, 240.0)},
        {"iris_radius": 40},
        {"width": 240, "height": 180},
        {"roll": 0.5, "blur": 3, "noise": 6},
    ],
    ids=lambda changes: ",".join(changes) or "plain",
)
def test_rendered_eyes(changes):
    eye = render(Scene(**changes))
    seg, truth = irisfast.segment(eye.image), eye.truth
    assert apart(seg.pupil, truth.pupil) < 0.04 * truth.iris.radius
    assert apart(seg.iris, truth.iris) < 0.08 * truth.iris.radius
    assert iou(seg.visible, truth.visible) > 0.9


def test_every_instruction_set_gives_the_same_result(isa, use_isa, plain):
    seg = irisfast.segment(plain.image)
    use_isa("baseline")
    expected = irisfast.segment(plain.image, "neural")
    assert (seg.pupil, seg.iris, seg.eyelids) == (expected.pupil, expected.iris, expected.eyelids)
    assert (seg.labels != expected.labels).sum() <= 2


def test_lashes_and_glints_are_not_usable():
    eye = render(Scene(lash_droop=0.8, upper_lid=0.75, glint_spread=0.65, glint_radius=0.08))
    seg = irisfast.segment(eye.image)
    for label in EYELASH, SPECULAR:
        covered = eye.truth.labels == label
        # The roots of the lashes may be taken for the lid, which is no more usable.
        assert np.mean(seg.labels[covered & seg.visible] == label) > 0.75
        assert np.mean(seg.mask[covered]) < 0.2
    assert np.mean(eye.truth.mask[seg.mask]) > 0.96


@pytest.mark.parametrize("scale", [0.9, 1.1])
def test_the_hole_is_the_larger_of_the_mapped_and_the_snapped_pupil(plain, monkeypatch, scale):
    mapped = irisfast.segment(plain.image, Neural(snap_pupil=False))
    snapped = replace(mapped.pupil, rx=scale * mapped.pupil.rx, ry=scale * mapped.pupil.ry)
    monkeypatch.setattr("irisfast.methods.neural.snap_pupil", lambda *_: snapped)
    seg = irisfast.segment(plain.image)
    assert seg.pupil == snapped
    ratio = (seg.labels == PUPIL).sum() / (mapped.labels == PUPIL).sum()
    assert ratio == pytest.approx(max(scale, 1) ** 2, rel=0.01)


def test_the_order_of_the_channels_does_not_matter():
    rgb = render(Scene(colour=True)).image
    a, b = irisfast.segment(rgb), irisfast.segment(rgb[..., ::-1])
    assert a.iris == b.iris
    np.testing.assert_array_equal(a.labels, b.labels)


@pytest.mark.parametrize("scale", [0.4, 4])
def test_the_size_of_the_picture_does_not_matter(plain, scale):
    first = irisfast.segment(plain.image).iris
    scaled = irisfast.segment(Image.fromarray(plain.image).resize((int(640 * scale), int(480 * scale)))).iris
    assert apart(irisfast.Window(0, 0, 1 / scale).ellipse_to_input(scaled), first) < 0.03 * first.radius


def test_two_eyes_give_one_of_them_whole(plain):
    seg = irisfast.segment(np.hstack([plain.image, plain.image[:, ::-1]]))
    nothing, truth = np.zeros_like(plain.truth.visible), plain.truth.visible
    eyes = np.hstack([truth, nothing]), np.hstack([nothing, truth[:, ::-1]])
    assert max(iou(seg.visible, each) for each in eyes) > 0.9


def test_a_closed_eye_is_called_closed():
    with pytest.raises(IrisNotFoundError, match="closed"):
        irisfast.segment(render(Scene(closure=1)).image)


@pytest.mark.parametrize("shape", [(480, 640), (16, 16), (16, 9000), (3000, 17)])
def test_blank_and_noisy_pictures_have_no_eye(shape):
    for picture in np.full(shape, 90, np.uint8), np.random.default_rng(0).integers(0, 256, shape, np.uint8):
        with pytest.raises(IrisNotFoundError, match="no eye"):
            irisfast.segment(picture)


def test_confidence_is_the_probability_that_both_borders_are_right():
    rng, pairs = np.random.default_rng(11), []
    for _ in range(150):
        eye = render(
            varied_scene(rng, width=160, height=120, iris_radius=36, closure=0, noise=rng.uniform(1, 25))
        )
        try:
            seg = irisfast.segment(eye.image, Neural(min_confidence=0))
        except IrisNotFoundError:
            continue
        error = max(seg.pupil.distance(eye.truth.pupil), seg.iris.distance(eye.truth.iris))
        pairs.append((seg.confidence, error <= 0.2 * eye.truth.iris.radius))
    confidence, right = np.transpose(pairs)
    assert len(pairs) > 110
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.1)
    assert right[confidence > 0.9].mean() > 0.93 > 0.7 > right[confidence < 0.7].mean()


def test_the_crop_comes_from_the_model(plain, tmp_path):
    other = {"crop_side": np.array(192, np.int32), "crop_reach": np.array(1.6)}
    Model("neural", dict(shipped_model("neural").arrays) | other).save(tmp_path / "wider.npz")
    seg = irisfast.segment(plain.image, model=tmp_path / "wider.npz")
    assert seg.iris != irisfast.segment(plain.image).iris
    assert iou(seg.visible, plain.truth.visible) > 0.9


@pytest.mark.parametrize(
    "damage",
    [
        lambda arrays: {"segmenter_weights": arrays["segmenter_weights"][:-1]},
        lambda arrays: {"locator_layers": arrays["locator_layers"][:, :3]},
        lambda arrays: {"locator_scale": -arrays["locator_scale"]},
        lambda arrays: {"segmenter_bias": arrays["segmenter_bias"] * np.float32("nan")},
        lambda _: {"crop_side": np.array(150, np.int32)},
        lambda _: {"crop_side": np.array(2**30, np.int32)},
        lambda _: {"crop_reach": np.array(0.0)},
        lambda arrays: {
            name.replace("segmenter", "locator"): a for name, a in arrays.items() if "seg" in name
        },
    ],
)
def test_a_damaged_model_is_named(plain, tmp_path, damage):
    arrays = dict(shipped_model("neural").arrays)
    Model("neural", arrays | damage(arrays)).save(tmp_path / "broken.npz")
    with pytest.raises(ModelError, match=r"broken\.npz: damaged"):
        irisfast.segment(plain.image, model=tmp_path / "broken.npz")


def test_lids_hide_part_of_the_iris_in_a_set_without_masks(eyes):
    shares = []
    for sample in read_samples(eyes / "phone", split="val"):
        seg = irisfast.segment(sample.image)
        shares.append((seg.labels > 0).sum() / (np.pi * seg.iris.radius**2))
    assert np.percentile(shares, 25) < 0.88


@pytest.mark.parametrize(
    ("name", "least_iou"), [("casia-interval", 96), ("mmu1", 92), ("casia-africa", 90), ("itmo", 89)]
)
def test_real_infrared_eyes(eyes, name, least_iou):
    scores = irisfast.evaluate(eyes / name).sets[name]
    assert (scores.found, scores.silent) == (100, 0)
    assert scores.iou > least_iou
