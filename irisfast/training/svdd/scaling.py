"""The scaling of the 13 features, which is learned before a border is described."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from irisfast.arrays import Doubles, Floats

STEPS = 200
RIDGE = 2e-5


def signed_roots(features: Floats) -> Floats:
    """What `kernels.svdd_border_map` scales. Roots narrow the tenfold range of contrast among cameras."""
    roots: Floats = np.sign(features) * np.sqrt(abs(features))
    return roots


def whitening(rows: Floats) -> Doubles:
    """A matrix to uncorrelated coordinates, the widest first. Faint ones are only partly stretched."""
    spread = rows.std(0, dtype=np.float64) + 1e-6
    variances, axes = np.linalg.eigh(np.cov(rows / spread, rowvar=False))
    matrix: Doubles = (axes / np.sqrt(variances.clip(0) + 0.1)).T[::-1] / spread
    return matrix


def learn_scaling(borders: Floats, others: Floats, dimensions: int) -> Doubles:
    """A matrix under which the borders lie within about 1 of some point, and the others farther off.

    It minimises the logistic loss of telling the two apart by that distance. Only the matrix is kept.
    """
    rows = np.concatenate([borders, others])
    white = whitening(rows)
    rows = np.c_[(rows - rows.mean(0)) @ white.T, np.ones(len(rows))].astype(np.float32)
    sign = np.repeat([1, -1], [len(borders), len(others)]).astype(np.float32)
    share = np.where(sign > 0, 0.5 / len(borders), 0.5 / len(others)).astype(np.float32)

    def loss(flat: Doubles) -> tuple[float, Doubles]:
        reach, matrix = np.float32(flat[0]), flat[1:].reshape(dimensions, -1).astype(np.float32)
        points = rows @ matrix.T
        distance = np.sqrt((points * points).sum(1) + 1)  # the 1 keeps it smooth at zero
        margin = sign * (reach - distance)
        pull = -sign * share * expit(-margin)
        by_matrix = 2 * RIDGE * matrix - (points * (pull / distance)[:, None]).T @ rows
        value = (share * np.logaddexp(0, -margin)).sum(dtype=np.float64) + RIDGE * (matrix**2).sum()
        return value, np.append(pull.sum(dtype=np.float64), by_matrix)

    start = np.append(3, np.eye(dimensions, rows.shape[1]))
    best = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxfun": STEPS}).x
    scaling: Doubles = best[1:].reshape(dimensions, -1)[:, :-1] @ white / max(best[0], 1)
    return scaling
