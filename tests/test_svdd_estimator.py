"""irisfast.svdd.SVDD, against scikit-learn and the paper's equations."""

import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import OneClassSVM
from sklearn.utils.estimator_checks import check_estimator
from svdd_conditions import assert_optimal

import irisfast

rng = np.random.default_rng(0)
TRAIN, TEST = rng.normal(size=(600, 13)), rng.normal(0, 1.3, (500, 13))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_is_a_scikit_learn_estimator():
    check_estimator(irisfast.svdd.SVDD())


@pytest.mark.parametrize(("nu", "gamma"), [(0.1, 0.05), (0.5, "scale"), (0.05, 1e-4), (0.2, 2)])
def test_agrees_with_one_class_svm(isa, nu, gamma):
    rows = np.concatenate([TEST, TRAIN])
    ours = irisfast.svdd.SVDD(nu=nu, gamma=gamma).fit(TRAIN).decision_function(rows)
    theirs = OneClassSVM(nu=nu, gamma=gamma).fit(TRAIN).decision_function(rows) * 2 / (nu * len(TRAIN))
    assert abs(ours - theirs).max() < 1e-4 * np.ptp(theirs)


def test_the_solver_gives_up_on_a_tolerance_that_it_cannot_reach(monkeypatch):
    monkeypatch.setattr(irisfast.svdd, "_MOST_STEPS_EACH", 1)
    with pytest.raises(ValueError, match="tol"):
        irisfast.svdd.SVDD(gamma=0.05, tol=1e-12).fit(TRAIN[:40], negatives=TRAIN[40:50] / 3)


def test_attributes_are_those_of_the_papers_equations():
    model = irisfast.svdd.SVDD(nu=0.1, gamma=0.05, tol=1e-8).fit(TRAIN)
    vectors, alpha = model.support_vectors_, model.alpha_

    def squared_distance(rows):
        centre = alpha @ rbf_kernel(vectors, gamma=0.05) @ alpha
        return 1 - 2 * rbf_kernel(rows, vectors, gamma=0.05) @ alpha + centre

    assert alpha.sum() == pytest.approx(1)
    assert alpha.min() > 0
    assert alpha.max() <= model.C_ == pytest.approx(1 / 60)
    np.testing.assert_array_equal(TRAIN[model.support_], vectors)
    np.testing.assert_allclose(squared_distance(vectors[alpha < model.C_]), model.radius_**2, atol=1e-5)
    np.testing.assert_allclose(
        model.decision_function(TEST), model.radius_**2 - squared_distance(TEST), atol=1e-5
    )
    assert (model.predict(TRAIN) < 0).mean() == pytest.approx(0.1, abs=0.03)


def test_multipliers_solve_the_dual_of_the_smallest_sphere():
    rows = TRAIN[:20]
    model = irisfast.svdd.SVDD(nu=0.4, gamma=0.05, tol=1e-8).fit(rows)
    kernel = rbf_kernel(rows, gamma=0.05)
    best = minimize(
        lambda a: a @ kernel @ a - a @ kernel.diagonal(),
        np.full(20, 0.05),
        bounds=[(0, model.C_)] * 20,
        constraints={"type": "eq", "fun": lambda a: a.sum() - 1},
        tol=1e-12,
    )
    np.testing.assert_allclose(model.alpha_, best.x[model.support_], atol=1e-4)


@pytest.mark.parametrize(("nu", "weight"), [(0.1, 1), (0.01, 0.3), (0.5, 4)])
def test_negative_examples_are_shut_out_at_the_optimum(nu, weight):
    rows, negatives = TRAIN[:, :3], np.concatenate([0.5 * TEST[:200, :3] + 1, TRAIN[:5, :3]])
    model = irisfast.svdd.SVDD(nu, gamma=0.3, negative_weight=weight).fit(rows, negatives=negatives)
    assert_optimal(model, rows, negatives)
    alone = irisfast.svdd.SVDD(nu, gamma=0.3).fit(rows)
    assert (model.predict(negatives) > 0).mean() < 0.8 * (alone.predict(negatives) > 0).mean()


@pytest.mark.parametrize(("weight", "negatives"), [(0, TEST), (1, TEST[:, :2]), (1, TEST * np.nan)])
def test_bad_negative_examples(weight, negatives):
    with pytest.raises(ValueError, match=r"negative_weight|features|NaN"):
        irisfast.svdd.SVDD(negative_weight=weight).fit(TRAIN, negatives=negatives)


@pytest.mark.parametrize("options", [{"nu": 0}, {"nu": 1}, {"gamma": -1}, {"gamma": "wide"}])
def test_bad_parameters(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        irisfast.svdd.SVDD(**options).fit(TRAIN)
