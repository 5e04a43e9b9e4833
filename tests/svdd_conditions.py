"""The conditions of Karush, Kuhn and Tucker for Tax and Duin's description with negative examples."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import rbf_kernel


def assert_optimal(model, rows, negatives):
    """The problem is convex, so multipliers that meet these conditions solve it."""
    examples, counts = np.concatenate([rows, negatives]), (len(rows), len(negatives))
    sign = np.repeat([1, -1], counts)
    bound = np.repeat([1 / len(rows), model.negative_weight / len(negatives)], counts) / model.nu
    alpha = np.zeros(len(examples))
    alpha[model.support_] = model.alpha_
    depth = sign * (model.intercept_ + 2 * rbf_kernel(examples, gamma=model.gamma_) @ alpha)
    size, slack = sign * alpha / bound, 3 * model.tol * bound[0]
    assert alpha.sum() == pytest.approx(1)
    assert -1e-9 <= size.min() <= size.max() <= 1 + 1e-9
    assert depth[size < 1 - 1e-9].min() > -slack, "an example is on the wrong side, yet not at its bound"
    assert depth[size > 1e-9].max() < slack, "a support vector is clear of the sphere"
