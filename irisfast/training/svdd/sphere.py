"""Fits one border's classifier: the SVDD of its pixels, and a few vectors that stand in for it."""

from typing import NamedTuple

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import KNeighborsClassifier

from irisfast.arrays import Doubles, Floats
from irisfast.kernels import svdd_decision
from irisfast.stages.border_classifier import BorderClassifier
from irisfast.svdd import SVDD
from irisfast.training.svdd.scaling import learn_scaling, signed_roots

NU, NEGATIVE_WEIGHT = 0.005, 0.5
SOLVER_ROWS = 10_000  # of each kind
# A border pixel is an example if this share of its nearest pixels are borders too. Another pixel is a
# negative example if fewer than the second share are.
NEIGHBOURS, LEAST_BORDER_SHARE, MOST_BORDER_SHARE = 40, 0.5, 0.25
FULL_VOTE_QUANTILE = 0.85  # of the borders' depths in the sphere
HELD_OUT = 0.1
LEAST_AGREEMENT = 0.97
REDUCTION_ROWS, REDUCTION_STEPS = 2500, 20


class Fitted(NamedTuple):
    """`agreement` is the share of held-out pixels on which the classifier and the description agree."""

    classifier: BorderClassifier
    description: SVDD
    agreement: float


def fit_classifier(borders: Floats, others: Floats, vectors: int, dimensions: int) -> Fitted:
    """Describe a border, and reduce the description to `vectors` vectors, or to more if it needs them.

    `borders` and `others` are rows of features, in random order. They are scaled to `dimensions` columns.
    """
    held_on, borders = np.split(signed_roots(borders), [int(HELD_OUT * len(borders))])
    held_off, others = np.split(signed_roots(others), [int(HELD_OUT * len(others))])
    scaling = learn_scaling(borders, others, dimensions)
    on, off = borders @ scaling.T, others @ scaling.T
    examples, negatives = clear_examples(on, off)
    description = SVDD(NU, gamma=1, negative_weight=NEGATIVE_WEIGHT).fit(
        examples, negatives=negatives if len(negatives) else None
    )
    depth = max(float(np.quantile(description.decision_function(on), FULL_VOTE_QUANTILE)), 1e-3)

    rows = np.concatenate([on[:REDUCTION_ROWS], off[:REDUCTION_ROWS]])
    held_out = np.concatenate([held_on, held_off]) @ scaling.T if len(held_on) else rows
    inside, offset = description.decision_function(held_out) > 0, description.intercept_
    while True:  # it ends at the latest when every support vector is kept
        centres, multipliers = reduced_set(description, rows, vectors, depth)
        agreement = float(((svdd_decision(held_out, centres, multipliers, 1, offset) > 0) == inside).mean())
        if agreement >= LEAST_AGREEMENT:
            classifier = BorderClassifier(scaling, centres, multipliers, np.array(offset), np.array(depth))
            return Fitted(classifier, description, agreement)
        vectors *= 2


def clear_examples(on: Doubles, off: Doubles) -> tuple[Doubles, Doubles]:
    """The border pixels and the others whose nearest neighbours bear their labels out (Wilson's editing).

    Some pixels on a true border show no edge, and some elsewhere look just like one. The SVDD problem has
    no margin, so with those left in, depth in the sphere says little of how plain a border is.
    """
    count = min(len(on), len(off), 2 * SOLVER_ROWS)
    near = KNeighborsClassifier(min(NEIGHBOURS, count), algorithm="brute")
    near.fit(np.concatenate([on[:count], off[:count]]), np.arange(2 * count) < count)
    on, off = on[:SOLVER_ROWS], off[:SOLVER_ROWS]
    on_share, off_share = (near.predict_proba(rows)[:, 1] for rows in (on, off))
    return on[on_share >= min(LEAST_BORDER_SHARE, np.median(on_share))], off[off_share < MOST_BORDER_SHARE]


def reduced_set(described: SVDD, rows: Doubles, count: int, depth: float) -> tuple[Doubles, Doubles]:
    """`count` vectors and their multipliers, whose decision function follows the description's on `rows`.

    The rows have no labels here. Both functions pass through tanh(value / depth), so that errors
    count most near the sphere's surface. The steps are Levenberg and Marquardt's.
    """
    support = described.support_vectors_
    if len(support) <= count:
        return support, described.alpha_
    exact = described.decision_function(rows) / depth
    wanted, offset = np.tanh(exact), described.intercept_ / depth
    count = min(count, len(np.unique(support, axis=0)))
    centres = KMeans(count, n_init=1, random_state=0).fit(support).cluster_centers_
    kernel = rbf_kernel(rows, centres, gamma=1)
    weights = np.linalg.solve(kernel.T @ kernel + 1e-4 * np.eye(count), kernel.T @ (exact - offset))

    def misfit(centres: Doubles, weights: Doubles) -> tuple[Doubles, Doubles]:
        kernel = rbf_kernel(rows, centres, gamma=1)
        return kernel, wanted - np.tanh(offset + kernel @ weights)

    kernel, errors = misfit(centres, weights)
    damping = 1e-3
    for _ in range(REDUCTION_STEPS):
        by_weights = kernel * (1 - (wanted - errors) ** 2)[:, None]
        by_centres = (2 * by_weights * weights)[..., None] * (rows[:, None] - centres)
        slopes = np.c_[by_weights, by_centres.reshape(len(rows), -1)]
        normal, pull = slopes.T @ slopes, slopes.T @ errors
        while damping < 1e6:
            step = np.linalg.solve(normal + damping * np.diag(normal.diagonal() + 1e-3), pull)
            moved = centres + step[count:].reshape(count, -1), weights + step[:count]
            new_kernel, new_errors = misfit(*moved)
            if new_errors @ new_errors < errors @ errors:
                (centres, weights), kernel, errors = moved, new_kernel, new_errors
                damping /= 5
                break
            damping *= 4
    return centres, weights * depth / 2
