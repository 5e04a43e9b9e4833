"""Training the SVDD method's classifiers."""

from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from svdd_conditions import assert_optimal

import irisfast
from benchmarks.accuracy import svdd_stages
from irisfast import DataError, kernels
from irisfast.datasets import read_samples
from irisfast.svdd import SVDD
from irisfast.synthetic import Scene, render, write_dataset
from irisfast.training.svdd import sphere, train
from irisfast.training.svdd.eyes import labelled_eye
from irisfast.training.svdd.scaling import signed_roots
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


def test_a_model_of_format_1_still_works():
    """The file is from the first release, trained on rendered eyes."""
    eye = render(replace(CAMERA, identity=99, centre=(90, 80)))
    found = irisfast.segment(eye.image, model=Path(__file__).parent / "data" / "svdd-format-1.npz")
    assert max(found.pupil.distance(eye.truth.pupil), found.iris.distance(eye.truth.iris)) < 2


def clustered(seed):
    """Features of borders that lie in a cluster, and of others that lie around it and in its fringe."""
    rng = np.random.default_rng(seed)
    borders, others = (rng.normal(10, [spread] * 2 + [1] * 11, (1200, 13)) for spread in (0.6, 3))
    return np.float32(borders**2), np.float32(others[np.hypot(*(others[:, :2] - 10).T) > 1] ** 2)


def accepts(c, features):
    rows = signed_roots(features) @ c.scaling.T
    return kernels.svdd_decision(rows, c.vectors, c.multipliers, 1, c.offset) > 0


def test_the_sphere_holds_the_borders_and_shuts_out_both_the_others_and_the_unseen():
    classifier = fit_classifier(*clustered(0), 8, 4).classifier
    borders, others = clustered(1)
    assert accepts(classifier, borders).mean() > 0.9
    assert accepts(classifier, others).mean() < 0.15
    assert not accepts(classifier, 1e4 * borders).any()


def assert_classifier_solves_the_problem(estimator):
    with (
        mock.patch.object(sphere, "SVDD", estimator),
        mock.patch.object(estimator, "fit", autospec=True, side_effect=estimator.fit) as fit,
    ):
        classifier, description, _ = fit_classifier(*clustered(0), 2, 4)
    assert_optimal(description, fit.call_args.args[1], fit.call_args.kwargs["negatives"])
    new = np.concatenate(clustered(1))
    inside = description.decision_function(signed_roots(new) @ classifier.scaling.T) > 0
    assert (accepts(classifier, new) == inside).mean() >= 0.97
    assert len(classifier.vectors) < len(description.alpha_)


def test_a_classifier_is_a_reduced_solution_of_the_svdd_problem():
    assert_classifier_solves_the_problem(SVDD)


def test_it_is_not_if_the_solver_is_skipped():
    with pytest.raises(AssertionError, match="wrong side"):
        assert_classifier_solves_the_problem(svdd_stages.Unsolved)
