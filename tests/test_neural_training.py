from dataclasses import replace

import numpy as np
import pytest
import torch
from click.testing import CliRunner
from oracles import iou
from PIL import Image
from sklearn.linear_model import LogisticRegression

import irisfast
from irisfast import DataError, ModelError, kernels
from irisfast._core.network import LIMBUS_MAP, OPENING_MAP, PUPIL_MAP, SCORE, VISIBLE_MAP
from irisfast.cli import main
from irisfast.datasets import Sample, read_samples
from irisfast.models import shipped_model
from irisfast.models.network import CROP, NO_EYE, OPEN, read_layers
from irisfast.synthetic import Scene, render, write_dataset
from irisfast.training import neural
from irisfast.training.neural import calibration, loop
from irisfast.training.neural.corpus import Roles, build_corpus
from irisfast.training.neural.crops import crop_loss, draw_crop
from irisfast.training.neural.frames import draw_frame
from irisfast.training.neural.labelled import labelled_example
from irisfast.training.neural.model_labels import with_model_labels
from irisfast.training.neural.optimiser import Optimiser
from irisfast.training.neural.rendered import face_example
from irisfast.training.neural.shots import shoot
from irisfast.training.neural.warps import Viewpoint

SCENES = [Scene(width=200, height=150, iris_radius=45, dilation=0.3 + n / 20, seed=n) for n in range(4)]


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("set")
    write_dataset(folder, train=SCENES, val=[])
    return read_samples(folder)


@pytest.fixture(autouse=True)
def short_calibration(monkeypatch):
    monkeypatch.setattr(loop, "CALIBRATION_BATCHES", 1)


def ellipses_of(sample):
    return Sample("ellipses", sample.image, pupil=sample.pupil, iris=sample.iris)


def test_an_interrupted_run_ends_as_an_unbroken_one(samples, tmp_path, monkeypatch):
    unbroken = neural.train(samples, tmp_path / "unbroken.npz", steps=4)
    rates, step = [], Optimiser.step

    def interrupting(self, rate):
        rates.append(rate)
        if len(rates) == 4:  # the locator takes two steps, so this is the segmenter's second
            raise KeyboardInterrupt
        step(self, rate)

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(Optimiser, "step", interrupting)
    with pytest.raises(KeyboardInterrupt):
        neural.train(samples, tmp_path / "resumed.npz", steps=4)
    with pytest.raises(ModelError, match="other data or options"):
        neural.train(samples, tmp_path / "resumed.npz", steps=4, seed=1)
    neural.train(samples, tmp_path / "resumed.npz", steps=4)
    assert len(rates) == 7
    assert irisfast.load_model(tmp_path / "resumed.npz") == unbroken
    assert sorted(path.name for path in tmp_path.iterdir()) == ["resumed.npz", "unbroken.npz"]


def test_fine_tuning_starts_from_the_given_model(samples, tmp_path):
    model = neural.train(samples, tmp_path / "tuned.npz", steps=3, start=shipped_model("neural"))
    eye = render(SCENES[0])
    mask = irisfast.segment(eye.image, model=tmp_path / "tuned.npz").visible
    assert model != shipped_model("neural")
    assert iou(mask, eye.truth.visible) > 0.9


def test_the_locator_can_be_kept(samples, tmp_path):
    first = shipped_model("neural")
    model = neural.train(samples, tmp_path / "tuned.npz", steps=3, start=first, keep_locator=True)
    same = {name for name, array in first.arrays.items() if np.array_equal(array, model.arrays[name])}
    assert "locator_scale" in same and "segmenter_scale" not in same
    with pytest.raises(irisfast.ArgumentError, match="start from"):
        neural.train(samples, tmp_path / "other.npz", steps=3, keep_locator=True)


def test_images_without_truth_say_what_is_missing(samples, tmp_path):
    with pytest.raises(DataError, match=r"mask.*pupil_x"):
        neural.train([Sample("bare", samples[0].image)], tmp_path / "model.npz", steps=1)


@pytest.mark.parametrize("kind", ["usable", "pupil"])
def test_a_mask_of_another_size_is_an_error(samples, tmp_path, kind):
    with Image.open(samples[0].mask) as mask:
        mask.resize((100, 75)).save(tmp_path / "half.png")
    with pytest.raises(DataError, match="100x75, but its image is 200x150"):
        labelled_example(Sample("half", samples[0].image, mask=tmp_path / "half.png", mask_kind=kind))


def test_targets_follow_the_picture_through_augmentation(samples):
    example, rng, offsets = labelled_example(samples[3]), np.random.default_rng(0), []
    for _ in range(40):
        crop = draw_crop(example, rng, 0)
        grey = crop.image.reshape(CROP // 2, 2, CROP // 2, 2).mean((1, 3))
        pupil, limbus, visible = (crop.targets[i] > 0.5 for i in (PUPIL_MAP, LIMBUS_MAP, VISIBLE_MAP))
        assert (visible & ~limbus).sum() < 0.03 * limbus.sum()
        # Some pupils are painted lighter than their iris.
        if (seen := pupil & visible).any() and grey[seen].mean() < grey[visible].mean():
            darkest = visible & (grey <= np.sort(grey[visible])[seen.sum()])
            offsets.append(np.linalg.norm(np.argwhere(darkest).mean(0) - np.argwhere(seen).mean(0)))
    assert np.median(offsets) < 1.5


def test_a_mask_alone_gives_the_pupil(samples):
    full = samples[2]
    bare = labelled_example(Sample("masks", full.image, mask=full.mask, mask_kind=full.mask_kind))
    assert bare.limbus is None
    assert bare.pupil.radius == pytest.approx(labelled_example(full).pupil.radius, rel=0.03)


def test_ellipses_alone_teach_nothing_of_the_lids(samples):
    example = labelled_example(ellipses_of(samples[1]))
    _, *truth = (torch.tensor(part)[None] for part in draw_crop(example, np.random.default_rng(0), 0))
    verdict, maps = (torch.zeros(1, 16, side, side, requires_grad=True) for side in (1, CROP // 2))
    crop_loss([verdict, maps], *truth)
    taught = [bool(maps.grad[0, index].any()) for index in (PUPIL_MAP, LIMBUS_MAP, VISIBLE_MAP, OPENING_MAP)]
    assert taught == [True, True, False, False]


def test_model_labels_fill_in_only_the_missing_masks(samples):
    full, bare = labelled_example(samples[1]), labelled_example(ellipses_of(samples[1]))
    segmenter = read_layers(shipped_model("neural"), "segmenter")
    kept, labelled = with_model_labels([full, bare], segmenter)
    visible, known, *_ = labelled.openings > 127
    assert kept.openings is full.openings
    assert iou(visible, full.openings[0] > 127) > 0.95
    assert known.mean() > 0.95


@pytest.mark.parametrize(
    ("steps", "masks", "labels"), [(2, False, True), (1, False, False), (2, True, False)]
)
def test_only_a_long_run_that_lacks_masks_trains_a_labeller(
    samples, tmp_path, monkeypatch, capsys, steps, masks, labels
):
    monkeypatch.setattr(neural, "LONG_RUN", 2)
    neural.train(samples if masks else [*map(ellipses_of, samples)], tmp_path / "model.npz", steps=steps)
    assert ("labeller: 100%" in capsys.readouterr().err) == labels
    assert [path.name for path in tmp_path.iterdir()] == ["model.npz"]


def test_a_coarse_mask_says_nothing_of_the_pixels_beside_it(samples):
    sample = replace(samples[0], mask_kind="visible")
    visible, known, *_ = labelled_example(sample).openings > 127
    unknown = known & (labelled_example(sample, coarse=True).openings[1] < 128)
    assert not (unknown & kernels.erode(visible, 1)).any()
    assert unknown[kernels.dilate(visible, 2) & ~kernels.dilate(visible, 1)].all()
    assert not (unknown & ~kernels.dilate(visible, 6)).any()


def test_a_viewpoint_can_be_undone():
    rng = np.random.default_rng(0)
    for view in (Viewpoint.random(rng) for _ in range(20)):
        assert view.undo(complex(view(np.array(3 - 7j)))) == pytest.approx(3 - 7j)


def test_a_model_can_be_trained_on_no_real_picture(tmp_path):
    command = ["train", "neural", "--rendered-only", "--steps", "2", "--out", str(tmp_path / "model.npz")]
    assert CliRunner().invoke(main, command, catch_exceptions=False).exit_code == 0
    assert "calibration" in irisfast.load_model(tmp_path / "model.npz").arrays
    assert "not both" in CliRunner().invoke(main, [*command, str(tmp_path)]).output


def test_sets_take_their_roles(samples):
    bare = [Sample(name, samples[0].image) for name in ("scenes", "eyes", "ignored")]
    roles = Roles(no_eyes=["scenes"], unlabelled=["eyes"])
    corpus = build_corpus(bare, roles, shipped_model("neural"), 1, 0)
    ((_, (labelled,)),), (scene,) = corpus.real, corpus.scenes
    assert scene.verdict == NO_EYE
    assert labelled.pupil.radius == pytest.approx(labelled_example(samples[0]).pupil.radius, rel=0.1)


def test_both_eyes_of_a_face_are_targets():
    rng = np.random.default_rng(0)
    face = face_example(rng)
    counts = [(draw_frame(face, rng, 0).targets[SCORE] == 1).sum() for _ in range(30)]
    assert set(counts) == {1, 2}


def test_a_shot_carries_its_truth_along(samples):
    example, rng, contrasts = labelled_example(samples[3]), np.random.default_rng(0), []
    y, x = np.mgrid[:192, :256] - np.array([95.5, 127.5])[:, None, None]
    for shot in (shoot(example, rng, [], zoom=2) for _ in range(40)):
        inside, iris = shot.pupil.level(x, y) < 0.7, shot.limbus.level(x, y) < 0.9
        if shot.verdict == OPEN and inside.sum() > 30:
            ring = iris & (shot.pupil.level(x, y) > 1.1)
            contrasts.append(ring.any() and np.median(shot.grey[inside]) < 0.7 * np.median(shot.grey[ring]))
    assert np.mean(contrasts) > 0.6


def test_the_logistic_fit_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    signs = rng.normal(size=(400, 3))
    right = (signs @ [2, -1, 0] + rng.logistic(size=400) > 0).astype(float)
    theirs = LogisticRegression(C=1 / calibration.PULL, fit_intercept=False, tol=1e-8).fit(signs, right)
    assert calibration.logistic_weights(signs, right, np.zeros(3)) == pytest.approx(theirs.coef_[0], abs=1e-3)
