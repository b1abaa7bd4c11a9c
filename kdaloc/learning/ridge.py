"""Kernel ridge regression onto class indicators: the only O(n^3) step of KDA."""

from functools import cached_property

import numpy as np
from scipy.linalg import blas, lapack

from kdaloc.errors import InputError
from kdaloc.learning.kernels import mirror_upper_triangle

EPSILON = np.finfo(float).eps


class DegenerateError(InputError):
    """The result is undefined at this sigma and alpha, but may be defined at others."""


def clip_weights(w: np.ndarray) -> np.ndarray:
    """Clip w so that alpha / w is finite, and a row of weight 0 has a left-out prediction."""
    return w.clip(1e-18 * w.max())


class IndicatorRidge:
    """Fit F = K A + intercept to the n x C indicators Y, with sample weights w.

    Only the upper triangle of K is read, and K is overwritten. With G the inverse of
    K + alpha diag(1 / w), corrected for the intercept, A = G Y. `tolerance` estimates the
    rounding error of the discriminant's eigenvalues.
    """

    def __init__(self, K: np.ndarray, Y: np.ndarray, w: np.ndarray, alpha: float) -> None:
        self.Y, self.w, self.alpha = Y, clip_weights(w), alpha
        weighted_trace = float(K.diagonal() @ w)
        K[np.diag_indices_from(K)] += alpha / self.w
        factor, error_code = lapack.dpotrf(K.T, lower=1, overwrite_a=1)
        if not error_code:
            solution, _ = lapack.dpotrs(factor, Y, lower=1)
            self._inverse_factor = lapack.dtrtri(factor, lower=1, overwrite_c=1)[0].T
            self._diagonal = np.einsum("ij,ij->i", self._inverse_factor, self._inverse_factor)
            condition_estimate = weighted_trace * (self._diagonal / self.w).max()
            self.tolerance = EPSILON * max(condition_estimate, 100)
        if error_code or not self.tolerance < 0.1:
            raise DegenerateError(
                f"alpha={alpha:g} is too small: the regularized kernel matrix is numerically "
                "singular. Increase alpha, and check that a precomputed kernel is positive "
                "semi-definite."
            )

        g = solution.sum(axis=1)  # the inverse times a vector of ones, as each row of Y sums to 1
        self._g = g / np.sqrt(g.sum())
        self.intercept = solution.sum(axis=0) / g.sum()
        self.A = solution - np.outer(g, self.intercept)
        self.coefficients = self.A
        self.F = Y - alpha * self.A / self.w[:, None]
        self.class_weights = np.einsum("i,ic->c", w, Y)
        self.residual_scatter = alpha * blas.dgemm(1.0, Y, self.A, trans_a=1)  # Y'W(Y - F)

    def get_diagonal_blocks(self, folds: np.ndarray) -> np.ndarray:
        """Return G[S, S] for each row S of the index array `folds`, without forming G."""
        if "G" in self.__dict__:
            return self.G[folds[:, :, None], folds[:, None, :]]
        g = self._g[folds]
        if folds.shape[1] == 1:
            return (self._diagonal[folds] - g**2)[:, :, None]
        factor_rows = self._inverse_factor[folds]
        return factor_rows @ factor_rows.mT - g[:, :, None] * g[:, None, :]

    @cached_property
    def G(self) -> np.ndarray:
        """The full n x n matrix G. It overwrites the inverse factor, in the memory of K."""
        inverse, _ = lapack.dlauum(self._inverse_factor.T, lower=1, overwrite_c=1)
        corrected = blas.dsyr(-1.0, self._g, a=inverse, lower=1, overwrite_a=1)
        return mirror_upper_triangle(corrected.T)
