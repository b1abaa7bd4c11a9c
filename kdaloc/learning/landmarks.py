"""The ridge regression of KDA on a basis of m landmark rows (the Nystroem approximation).

It stores an n x m matrix instead of an n x n one, and supports the same closed-form jackknife.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import blas, cholesky, lapack, solve_triangular

from kdaloc.learning.kernels import require_memory
from kdaloc.learning.ridge import EPSILON, DegenerateError, IndicatorRidge, clip_weights

type Ridge = IndicatorRidge | LandmarkRidge


def sample_landmarks(Y: np.ndarray, w: np.ndarray, landmark_count: int) -> np.ndarray:
    """Return seeded row indices, drawn with rate w / sqrt(total weight of the row's class)."""
    rates = w / np.sqrt(Y @ (w @ Y)).clip(1e-300)
    with np.errstate(divide="ignore"):
        keys = np.random.default_rng(0).exponential(size=len(w)) / rates
    return np.sort(np.argsort(keys)[:landmark_count])


class LandmarkRidge:
    """As `IndicatorRidge`, from the kernel K between all rows and the landmarks. Overwrites K."""

    def __init__(
        self, K: np.ndarray, landmarks: np.ndarray, Y: np.ndarray, w: np.ndarray, alpha: float
    ) -> None:
        self.Y, self.w, self.alpha = Y, clip_weights(w), alpha
        total_weight, sqrt_w = self.w.sum(), np.sqrt(self.w)[:, None]
        # Whiten first: the normal equations of K itself would square its condition number.
        whitener = _factorize_landmark_kernel(K[landmarks])
        features = blas.dtrsm(1.0, whitener, K.T, lower=1, overwrite_b=1)
        mean = blas.dgemv(1 / total_weight, features, self.w)
        features -= mean[:, None]
        features *= sqrt_w.T
        scatter = blas.dsyrk(1.0, features, lower=1)
        condition_estimate = min(scatter.trace() / alpha, 1e9)
        self.tolerance = EPSILON * max(condition_estimate, 100)
        scatter[np.diag_indices_from(scatter)] += alpha
        factor, error_code = lapack.dpotrf(scatter, lower=1, overwrite_a=1)
        if error_code:
            raise DegenerateError(
                f"alpha={alpha:g} is too small: the regularized scatter is numerically singular."
            )

        # hat_factor' hat_factor is the hat matrix of the weighted, centered regression.
        hat_factor = blas.dtrsm(1.0, factor, features, lower=1, overwrite_b=1)
        projected_Y = blas.dgemm(1.0, hat_factor, Y * sqrt_w)
        slopes = solve_triangular(factor, projected_Y, lower=True, trans="T")
        self.class_weights = np.einsum("i,ic->c", w, Y)
        priors = self.class_weights / total_weight
        self.coefficients = solve_triangular(whitener, slopes, lower=True, trans="T")
        self.intercept = priors - mean @ slopes
        self.F = blas.dgemm(1.0, hat_factor, projected_Y, trans_a=1) / sqrt_w + priors
        self.A = self.w[:, None] * (Y - self.F) / alpha
        self.residual_scatter = alpha * Y.T @ self.A
        hat_factor *= sqrt_w.T
        self._weighted_hat_factor = hat_factor.T

    def get_diagonal_blocks(self, folds: np.ndarray) -> np.ndarray:
        """Return G[S, S] for each row S of the index array `folds`."""
        factor_rows, w = self._weighted_hat_factor[folds], self.w[folds][:, :, None]
        blocks = w * np.eye(folds.shape[1]) - factor_rows @ factor_rows.mT - w * w.mT / self.w.sum()
        blocks /= self.alpha
        return blocks

    @cached_property
    def G(self) -> np.ndarray:
        """The full n x n matrix G. Only the jackknife of the neighbour vote requires it."""
        row_count = len(self.w)
        require_memory(row_count, 3 * row_count)
        return self.get_diagonal_blocks(np.arange(row_count)[None])[0]


def _factorize_landmark_kernel(K: np.ndarray) -> np.ndarray:
    """Return the lower Cholesky factor of K, after adding jitter for duplicate landmarks."""
    K[np.diag_indices_from(K)] += 1e-8 * K.diagonal().mean()
    try:
        return cholesky(K, lower=True)
    except np.linalg.LinAlgError:
        raise DegenerateError(
            f"The kernel matrix of the {len(K)} landmarks is not positive definite."
        ) from None
