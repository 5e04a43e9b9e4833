"""Support vector data description as a scikit-learn estimator. Needs the `svdd` extra."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.svm import OneClassSVM
from sklearn.utils.validation import check_is_fitted, validate_data

from irisfast.arrays import Doubles
from irisfast.kernels import svdd_decision

_MOST_STEPS_EACH = 1000  # of the solver, for each example


class SVDD(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """The smallest sphere, in the feature space of a Gaussian kernel, that holds most of the data.

    Without negative examples the problem is that of `OneClassSVM`, whose solver fits it. With them
    it is Tax and Duin's extension, in which they pay for lying inside. The C++ core evaluates the
    sphere, in single precision.

    Args:
        nu: Between 0 and 1. A row pays C = 1 / (nu n) for each unit of squared distance that it lies
            outside. Without negative examples, at most this share of the rows is left outside.
        gamma: The kernel is exp(-gamma |x - y|^2). "scale" is 1 / (n_features X.var()).
        tol: The solver's stopping tolerance.
        negative_weight: What the negative examples may pay in all, as a multiple of what the rows may.

    Attributes:
        support_: The indices of the support vectors among the rows, which the negative examples follow.
        support_vectors_: Those rows.
        alpha_: Their Lagrange multipliers, which sum to 1. A row's is at most `C_`, and a negative
            example's is below zero.
        C_: The paper's C.
        gamma_: The kernel's gamma, as a number.
        radius_: R, the distance from the centre to the support vectors whose multipliers are not at
            a bound.
        intercept_: R^2 - 1 less the squared length of the centre: the `offset` of
            `kernels.svdd_decision`.
        offset_: -R^2, so that `decision_function` is `score_samples` less this.
    """

    def __init__(
        self,
        nu: float = 0.1,
        gamma: float | Literal["scale"] = "scale",
        tol: float = 1e-3,
        negative_weight: float = 1.0,
    ) -> None:
        self.nu = nu
        self.gamma = gamma
        self.tol = tol
        self.negative_weight = negative_weight

    def fit(self, X: ArrayLike, y: Any = None, negatives: ArrayLike | None = None) -> Self:
        """Describe the rows of X.

        Args:
            X: The rows that the sphere should hold.
            y: Ignored.
            negatives: Rows that it should shut out, with as many columns.

        Returns:
            This estimator.

        Raises:
            ValueError: A parameter is out of range, an array is empty or not finite, or `tol` is too small.
        """
        rows = validate_data(self, X, dtype=np.float64)
        gamma = self.gamma
        if isinstance(gamma, str):
            if gamma != "scale":
                raise ValueError(f"gamma must be a number or 'scale', not {gamma!r}")
            gamma = 1 / (rows.shape[1] * rows.var() or 1)
        if self.nu == 1:
            raise ValueError("nu must be below 1: with every row outside, the radius is undefined")
        solver = OneClassSVM(nu=self.nu, gamma=gamma, tol=self.tol).fit(rows)
        self.gamma_ = float(gamma)
        self.C_ = 1 / (self.nu * len(rows))
        alpha = np.zeros(len(rows))
        alpha[solver.support_] = solver.dual_coef_[0] * self.C_
        # The solver's threshold is already the mean over the support vectors on the sphere.
        self.intercept_ = 2 * self.C_ * float(solver.intercept_[0])
        if negatives is not None:
            rows, alpha = self._shut_out(rows, alpha, negatives)
        self.support_ = np.flatnonzero(alpha)
        self.support_vectors_, self.alpha_ = rows[self.support_], alpha[self.support_]
        # Each of these is 2 sum(alpha K) + constant, so their weighted mean gives the centre's length.
        squared_centre = (self.alpha_ @ self._decide(self.support_vectors_) - self.intercept_) / 2
        self.offset_ = -max(float(1 + squared_centre + self.intercept_), 0.0)
        self.radius_ = (-self.offset_) ** 0.5
        return self

    def _shut_out(self, rows: Doubles, alpha: Doubles, negatives: ArrayLike) -> tuple[Doubles, Doubles]:
        """Goes on from the sphere of the rows alone. Returns all the examples and their multipliers."""
        if not 0 < self.negative_weight < np.inf:
            raise ValueError(f"negative_weight must be a finite number over 0, not {self.negative_weight}")
        others = validate_data(self, negatives, dtype=np.float64, reset=False)
        counts = len(rows), len(others)
        low = np.repeat([0, -self.negative_weight / (self.nu * len(others))], counts)
        high = np.repeat([self.C_, 0], counts)
        rows, alpha = np.concatenate([rows, others]), np.pad(alpha, (0, len(others)))
        self.intercept_ = -2 * _minimise(np.sqrt(self.gamma_) * rows, alpha, low, high, self.tol * self.C_)
        return rows, alpha

    def decision_function(self, X: ArrayLike) -> Doubles:
        """R^2 less the squared distance to the centre: above zero inside the sphere."""
        check_is_fitted(self)
        # The core refuses NaN and infinity itself.
        return self._decide(
            validate_data(self, X, dtype=(np.float64, np.float32), ensure_all_finite=False, reset=False)
        )

    def score_samples(self, X: ArrayLike) -> Doubles:
        """Minus the squared distance to the centre."""
        return self.decision_function(X) + self.offset_

    def predict(self, X: ArrayLike) -> NDArray[np.int_]:
        """1 inside the sphere and -1 outside."""
        return np.where(self.decision_function(X) > 0, 1, -1)

    def _decide(self, rows: Doubles) -> Doubles:
        values = svdd_decision(rows, self.support_vectors_, self.alpha_, self.gamma_, self.intercept_)
        return values.astype(np.float64)


def _minimise(rows: Doubles, alpha: Doubles, low: Doubles, high: Doubles, tolerance: float) -> float:
    """Moves `alpha`, within its bounds and keeping its sum, to the least alpha K alpha.

    This is sequential minimal optimisation: each step passes weight between the two examples that
    gain most by it. Returns the value of K alpha on the sphere.
    """
    columns = np.ascontiguousarray((rows - rows.mean(0)).T)
    lengths = (columns**2).sum(0)

    def kernel(i: Any) -> Doubles:
        values: Doubles = np.exp((2 * columns[:, i] @ columns - lengths - lengths[i]).clip(-60, 0))
        return values

    closeness = np.zeros(len(rows))  # K alpha, which is larger nearer to the centre
    for i in np.flatnonzero(alpha):
        closeness += alpha[i] * kernel(i)
    for _ in range(_MOST_STEPS_EACH * len(rows)):
        gainer = np.where(alpha < high, closeness, np.inf).argmin()
        gaps = (closeness - closeness[gainer]) * (alpha > low)
        if gaps.max() < tolerance:
            return float(closeness[gainer] + gaps.max() / 2)
        to_gainer = kernel(gainer)
        steps = gaps / (2 - 2 * to_gainer + 1e-12)
        loser = (steps * abs(gaps)).argmax()
        step = min(steps[loser], high[gainer] - alpha[gainer], alpha[loser] - low[loser])
        alpha[gainer] += step
        alpha[loser] -= step
        closeness += step * (to_gainer - kernel(loser))
    raise ValueError("the solver cannot reach so small a tol")
