"""Fits one border's classifier: an SVDD, reduced to a few vectors and tightened by other pixels."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.cluster import KMeans

from irisfast.arrays import Doubles, Floats
from irisfast.stages.border_classifier import BorderClassifier
from irisfast.svdd import SVDD

Reals: TypeAlias = NDArray[np.floating[Any]]

NU = 0.3
GAMMA = 0.05  # on whitened features
SOLVER_ROWS = 2000  # its time grows with the square
STEPS = 800
# Depths are in log odds of being a border.
FAR_DEPTH = -6.0  # of a pixel unlike any seen
SURFACE_DEPTH = -1.0  # the sphere reaches past even odds, so that faint borders still vote
FULL_DEPTH = 5.0
RIDGE = 2e-6  # on the multipliers: keeps the sphere smooth


def fit_classifier(borders: Floats, others: Floats, vectors: int, dimensions: int) -> BorderClassifier:
    """`borders` and `others` are rows of features, in random order."""
    rows = np.concatenate([borders, others])
    rows = np.sign(rows) * np.sqrt(abs(rows))
    mean = rows.mean(0)
    whitening = _whitening(rows - mean)
    rows = ((rows - mean) @ whitening.T).astype(np.float32)

    scaling = np.sqrt(GAMMA) * np.eye(dimensions, rows.shape[1])
    described = SVDD(nu=NU, gamma=1).fit(rows[: min(len(borders), SOLVER_ROWS)] @ scaling.T)
    centres, multipliers = _reduce(described, vectors)
    # The same sphere, measured in log odds.
    weights = multipliers * -FAR_DEPTH / (multipliers @ _kernel(centres, described.support_vectors_)).mean()
    scaling, centres, weights = _tighten(rows, len(borders), scaling, centres, weights)

    scaling = scaling @ whitening
    per_depth = 2 / abs(weights).sum()  # to the decision function's units
    return BorderClassifier(
        scaling=scaling,
        vectors=centres + scaling @ mean,
        multipliers=weights * per_depth / 2,
        offset=np.array((FAR_DEPTH - SURFACE_DEPTH) * per_depth),
        full_depth=np.array((FULL_DEPTH - SURFACE_DEPTH) * per_depth),
    )


def _whitening(centred: Floats) -> Doubles:
    """Uncorrelated coordinates, the widest first. Faint ones are only partly stretched."""
    spread = centred.std(0, dtype=np.float64) + 1e-6
    variances, axes = np.linalg.eigh(np.cov(centred / spread, rowvar=False))
    whitening: Doubles = (axes / np.sqrt(variances.clip(0) + 0.1)).T[::-1] / spread
    return whitening


def _kernel(a: Reals, b: Reals) -> Reals:
    power = a @ (2 * b.T)
    power -= (a * a).sum(1)[:, None]
    power -= (b * b).sum(1)
    values: Reals = np.exp(np.maximum(power, -60, out=power), out=power)  # subnormals are slow
    return values


def _reduce(described: SVDD, count: int) -> tuple[Doubles, Doubles]:
    """A reduced set: a few vectors whose weighted sum in feature space is nearest to the centre."""
    support, alpha = described.support_vectors_, described.alpha_
    count = min(count, len(np.unique(support, axis=0)))
    centres = KMeans(count, n_init=1, random_state=0).fit(support, sample_weight=alpha).cluster_centers_
    gram = _kernel(centres, centres) + 1e-2 * np.eye(count)
    return centres, np.linalg.solve(gram, _kernel(centres, support) @ alpha)


def _tighten(rows: Floats, borders: int, *start: Doubles) -> list[Doubles]:
    """Tax and Duin's description with negative examples, solved for the reduced set.

    The first `borders` rows pay for lying outside the sphere and the rest for lying inside, by a
    smooth hinge. The feature scaling, the vectors and their weights all move.
    """
    sign = np.where(np.arange(len(rows)) < borders, 1, -1).astype(np.float32)
    share = np.where(sign > 0, 0.5 / borders, 0.5 / (len(rows) - borders)).astype(np.float32)
    units = 0.05, 0.3, 10.0  # like steps in each have like effects
    cuts = np.cumsum([part.size for part in start])[:-1]

    def unpack(flat: Doubles) -> list[Doubles]:
        parts = zip(np.split(flat, cuts), start, units, strict=True)
        return [unit * part.reshape(like.shape) for part, like, unit in parts]

    def loss(flat: Doubles) -> tuple[float, Doubles]:
        scaling, centres, weights = (part.astype(np.float32) for part in unpack(flat))
        points = rows @ scaling.T
        kernel = _kernel(points, centres)
        sums = kernel @ weights
        margin = sign * (sums + FAR_DEPTH)
        pull = -sign * share * expit(-margin)
        by_weights = pull @ kernel
        by_points = 2 * pull[:, None] * (kernel @ (weights[:, None] * centres) - sums[:, None] * points)
        by_centres = (
            2 * weights[:, None] * (kernel.T @ (pull[:, None] * points) - by_weights[:, None] * centres)
        )
        slopes = by_points.T @ rows, by_centres, by_weights + 2 * RIDGE * weights
        value = (share * np.logaddexp(0, -margin)).sum(dtype=np.float64) + RIDGE * (weights @ weights)
        return value, np.concatenate(
            [u * s.ravel() for u, s in zip(units, slopes, strict=True)], dtype=np.float64
        )

    first = np.concatenate([part.ravel() / unit for part, unit in zip(start, units, strict=True)])
    return unpack(
        minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxfun": STEPS, "maxcor": 30}).x
    )
