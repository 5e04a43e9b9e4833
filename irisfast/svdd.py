"""Support vector data description as a scikit-learn estimator. Needs the `svdd` extra."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, OutlierMixin
from sklearn.svm import OneClassSVM
from sklearn.utils.validation import check_is_fitted, validate_data

from irisfast.arrays import Doubles
from irisfast.kernels import svdd_decision


class SVDD(OutlierMixin, BaseEstimator):  # type: ignore[misc]
    """The smallest sphere, in the feature space of a Gaussian kernel, that holds most of the data.

    With this kernel the problem is that of `OneClassSVM`, whose solver fits it. The C++ core
    evaluates it, in single precision.

    Parameters
    ----------
    nu : float in (0, 1), default=0.1
        The largest share of the training rows left outside. The paper's C is 1 / (nu n).
    gamma : float or "scale", default="scale"
        K(x, y) = exp(-gamma |x - y|^2). "scale" is 1 / (n_features X.var()).
    tol : float, default=1e-3
        The solver's stopping tolerance.

    Attributes
    ----------
    support_ : ndarray of shape (n_support,)
        The indices of the support vectors among the training rows.
    support_vectors_ : ndarray of shape (n_support, n_features)
    alpha_ : ndarray of shape (n_support,)
        Their Lagrange multipliers: each is at most `C_`, and they sum to 1.
    C_ : float
    gamma_ : float
    radius_ : float
        R, the distance from the centre to the support vectors whose multipliers are below `C_`.
    intercept_ : float
        R^2 - 1 less the squared length of the centre: the `offset` of `kernels.svdd_decision`.
    offset_ : float
        -R^2, so that `decision_function` is `score_samples` less this.
    """

    def __init__(self, nu: float = 0.1, gamma: float | Literal["scale"] = "scale", tol: float = 1e-3) -> None:
        self.nu = nu
        self.gamma = gamma
        self.tol = tol

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Describe the rows of X. `y` is ignored."""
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
        self.support_ = solver.support_
        self.support_vectors_ = solver.support_vectors_
        self.alpha_ = solver.dual_coef_[0] * self.C_
        # The solver's threshold is already the mean over the support vectors on the sphere.
        self.intercept_ = 2 * self.C_ * float(solver.intercept_[0])
        # Each of these is 2 sum(alpha K) + constant, so their weighted mean gives the centre's length.
        squared_centre = (self.alpha_ @ self._decide(self.support_vectors_) - self.intercept_) / 2
        self.offset_ = -max(float(1 + squared_centre + self.intercept_), 0.0)
        self.radius_ = (-self.offset_) ** 0.5
        return self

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
