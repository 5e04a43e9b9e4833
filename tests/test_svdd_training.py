"""Training the SVDD method's classifiers."""

from dataclasses import replace

import numpy as np
import pytest

import irisfast
from irisfast import DataError, kernels
from irisfast.datasets import read_samples
from irisfast.synthetic import Scene, render, write_dataset
from irisfast.training.svdd import train
from irisfast.training.svdd.eyes import labelled_eye
from irisfast.training.svdd.sphere import fit_classifier

CAMERA = Scene(width=200, height=150, iris_radius=40)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    scenes = [replace(CAMERA, dilation=0.25 + 0.05 * i, identity=i, seed=i) for i in range(6)]
    return read_samples(write_dataset(tmp_path_factory.mktemp("camera"), train=scenes))


def test_a_trained_model_finds_a_new_eye_and_a_seed_repeats_it(samples, tmp_path):
    for name in "first", "second":
        train(samples, tmp_path / name, seed=3, progress=False, eyes=16)
    assert irisfast.load_model(tmp_path / "first") == irisfast.load_model(tmp_path / "second")
    eye = render(replace(CAMERA, identity=99, centre=(90, 80)))
    found = irisfast.segment(eye.image, model=tmp_path / "first")
    assert found.iris.radius == pytest.approx(eye.truth.iris.radius, abs=2)
    assert found.pupil.radius == pytest.approx(eye.truth.pupil.radius, abs=2)


def test_masks_alone_give_both_borders(samples):
    truth = samples[3]
    read = labelled_eye(replace(truth, pupil=None, iris=None))
    for ours, true in (read.pupil, truth.pupil), (read.limbus, truth.iris):
        assert (ours.x, ours.y, ours.radius) == pytest.approx((true.x, true.y, true.radius), abs=1.5)


@pytest.mark.parametrize(
    ("dropped", "missing"),
    [(("pupil", "iris", "mask"), "pupil_x.*masks/"), (("iris", "mask"), "iris_x.*masks/")],
)
def test_missing_truth_is_named(samples, tmp_path, dropped, missing):
    bare = [replace(sample, **dict.fromkeys(dropped)) for sample in samples]
    with pytest.raises(DataError, match=missing):
        train(bare, tmp_path / "model.npz", progress=False, eyes=4)
    assert not list(tmp_path.iterdir())


def test_the_sphere_holds_the_borders_and_shuts_out_both_the_others_and_the_unseen():
    rng = np.random.default_rng(0)

    def roots(spread):
        return rng.normal(10, [spread] * 2 + [1] * 11, (600, 13))

    def around():
        rows = roots(3)
        return rows[np.hypot(*(rows[:, :2] - 10).T) > 2]

    c = fit_classifier(np.float32(roots(0.5) ** 2), np.float32(around() ** 2), 8, 13)

    def accepted(rows):
        return (kernels.svdd_decision(rows @ c.scaling.T, c.vectors, c.multipliers, 1, c.offset) > 0).mean()

    assert accepted(roots(0.5)) > 0.9
    assert accepted(around()) < 0.1
    assert accepted(roots(0.5) + 1000) == 0
