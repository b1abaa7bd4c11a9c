"""The solvers of probabilistic PCA: x = W z + mean + noise, with z standard normal."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas
from scipy.sparse.linalg import LinearOperator, aslinearoperator, eigsh

_MAX_DENSE_SIZE = 500  # larger eigenproblems use the Lanczos method
_MAX_GRAM_SIZE = 2000  # larger ones do not form the Gram matrix


class Parameters(NamedTuple):
    W: np.ndarray  # d x q
    mean: np.ndarray  # d, relative to the center of the data
    noise_variance: float


class ObservedData:
    """Centered rows with 0 in place of NaN. `mask` is 1 where observed, or None if all are."""

    def __init__(self, X: np.ndarray, center: np.ndarray | None = None) -> None:
        is_observed = ~np.isnan(X)
        self.mask = None if is_observed.all() else is_observed.astype(float)
        self.observed_counts = is_observed.sum(axis=1)
        if self.mask is None:
            self.center = X.mean(axis=0) if center is None else center
            self.values = X - self.center
        else:
            self.values = np.where(is_observed, X, 0)
            if center is None:
                center = self.values.sum(axis=0) / self.mask.sum(axis=0)
            self.center = center
            self.values -= self.center
            self.values *= self.mask
        self.squared_norms = np.einsum("ij,ij->i", self.values, self.values)
        self.sum_of_squares = self.squared_norms.sum()
        # A lower bound, since the likelihood of rows that lie in a subspace is unbounded.
        self.min_noise_variance = 1e-10 * self.sum_of_squares / max(self.observed_counts.sum(), 1)


class Posterior(NamedTuple):
    means: np.ndarray  # n x q
    covariances: np.ndarray  # n x q x q, or 1 x q x q for complete data
    log_likelihoods: np.ndarray  # n, of each row's observed entries
    residuals: np.ndarray  # n: |x - mean|^2 minus the part that z explains


def compute_posterior(data: ObservedData, parameters: Parameters) -> Posterior:
    """Run the E step. Each row uses only the rows of W for its observed columns."""
    W, mean, noise_variance = parameters
    q = W.shape[1]
    augmented = np.column_stack([W, mean])
    if data.mask is None:
        gram = (augmented.T @ augmented)[None]
    else:
        gram = _unpack_triangles(data.mask @ _pack_outer_products(augmented))
    projected = data.values @ augmented
    M = gram[:, :q, :q] + noise_variance * np.eye(q)
    b = projected[:, :q] - gram[:, :q, q]
    M_inverse = np.linalg.inv(M)
    means = (M_inverse @ b[..., None])[..., 0]
    residuals = data.squared_norms - 2 * projected[:, q] + gram[:, q, q] - np.vecdot(b, means)
    log_determinants = np.linalg.slogdet(M / noise_variance).logabsdet
    log_normalizers = log_determinants + data.observed_counts * np.log(2 * np.pi * noise_variance)
    log_likelihoods = -(log_normalizers + residuals / noise_variance) / 2
    return Posterior(means, noise_variance * M_inverse, log_likelihoods, residuals)


def update_parameters(data: ObservedData, z: Posterior) -> Parameters:
    """Run the M step of Tipping and Bishop, without forming the d x d covariance."""
    if data.mask is not None:
        return _update_with_missing_values(data, data.mask, z)
    cross_moments = data.values.T @ z.means
    second_moments = len(z.means) * z.covariances[0] + z.means.T @ z.means
    W = np.linalg.solve(second_moments, cross_moments.T).T
    noise_variance = (data.sum_of_squares - np.vdot(W, cross_moments)) / data.values.size
    return Parameters(W, np.zeros(len(W)), max(noise_variance, data.min_noise_variance))


def _update_with_missing_values(data: ObservedData, mask: np.ndarray, z: Posterior) -> Parameters:
    """Regress each column on z, over the rows in which that column is observed."""
    n, q = z.means.shape
    design = np.column_stack([z.means, np.ones(n)])
    covariances = np.pad(z.covariances, [(0, 0), (0, 1), (0, 1)])
    row_moments = _pack_outer_products(design) + covariances[:, *np.triu_indices(q + 1)]
    column_moments = _unpack_triangles((row_moments.T @ mask).T)
    cross_moments = (design.T @ data.values).T
    coefficients = np.linalg.solve(column_moments, cross_moments[..., None])[..., 0]
    residual_sum = data.sum_of_squares - np.vdot(coefficients, cross_moments)
    noise_variance = max(residual_sum / data.observed_counts.sum(), data.min_noise_variance)

    # Parameter expansion: also fit the mean and covariance of z, and absorb them into the model.
    # The likelihood is still non-decreasing, and converges in far fewer iterations.
    W, intercept = coefficients[:, :q], coefficients[:, q]
    z_mean = z.means.mean(axis=0)
    z_covariance = z.covariances.mean(axis=0) + z.means.T @ z.means / n - np.outer(z_mean, z_mean)
    return Parameters(W @ np.linalg.cholesky(z_covariance), intercept + W @ z_mean, noise_variance)


def solve_closed_form(data: ObservedData, q: int) -> Parameters:
    """Return the maximum-likelihood parameters for complete data."""
    X = data.values
    n, d = X.shape
    # Solve the smaller of the n x n and the d x d eigenproblems.
    eigenvalues, axes = _compute_leading_eigenpairs(X if n < d else X.T, q)
    if n < d:
        axes = X.T @ axes / np.sqrt(eigenvalues.clip(data.min_noise_variance))
    variances = eigenvalues / n
    discarded_variance = data.sum_of_squares / n - variances.sum()
    noise_variance = discarded_variance / (d - q) if q < d else variances.min()
    noise_variance = max(noise_variance, data.min_noise_variance)
    W = axes * np.sqrt((variances - noise_variance).clip(0))
    return Parameters(W, np.zeros(d), noise_variance)


def initialize_from_subspace(data: ObservedData, q: int) -> Parameters:
    """Initialize EM by two steps of subspace iteration on the mean-imputed data."""
    X = data.values
    n, d = X.shape
    loadings = np.random.default_rng(0).normal(size=(2 * q, d))
    for _ in range(2):
        loadings = np.linalg.qr(X @ loadings.T).Q.T @ X
    eigenvalues, eigenvectors = np.linalg.eigh(loadings @ loadings.T)
    noise_variance = (data.sum_of_squares - eigenvalues[-q:].sum()) / X.size
    # This overestimate must stay below the q-th variance, or EM starts near a saddle point.
    noise_variance = max(min(noise_variance, eigenvalues[-q] / n), data.min_noise_variance)
    return Parameters(loadings.T @ eigenvectors[:, -q:] / np.sqrt(n), np.zeros(d), noise_variance)


def initialize_randomly(data: ObservedData, q: int, rng: np.random.RandomState) -> Parameters:
    """Initialize EM with a random W on the scale of the data."""
    d = data.values.shape[1]
    variance = data.sum_of_squares / data.observed_counts.sum()
    return Parameters(rng.normal(0, np.sqrt(variance / q), (d, q)), np.zeros(d), variance)


def _compute_leading_eigenpairs(A: np.ndarray, q: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the q largest eigenvalues of A A', and their eigenvectors."""
    size = len(A)
    # Small problems stay in NumPy: switching to SciPy's BLAS can wait 0.1 s for NumPy's threads.
    if size <= max(_MAX_DENSE_SIZE, 10 * q):
        eigenvalues, eigenvectors = np.linalg.eigh(A @ A.T)
        return eigenvalues[-q:], eigenvectors[:, -q:]
    if size > _MAX_GRAM_SIZE:
        operator = aslinearoperator(A) @ aslinearoperator(A.T)
    else:
        gram = blas.dsyrk(1.0, A) if A.flags.f_contiguous else blas.dsyrk(1.0, A.T, trans=1)
        operator = LinearOperator(gram.shape, partial(blas.dsymv, 1.0, gram), dtype=float)
    return eigsh(operator, q, v0=np.random.default_rng(0).normal(size=size), tol=1e-9)


def _pack_outer_products(vectors: np.ndarray) -> np.ndarray:
    """Return the flattened upper triangle of each row's outer product with itself."""
    row_indices, column_indices = np.triu_indices(vectors.shape[1])
    columns = np.ascontiguousarray(vectors.T)
    return (columns[row_indices] * columns[column_indices]).T


def _unpack_triangles(triangles: np.ndarray) -> np.ndarray:
    """Expand each flattened upper triangle into a symmetric matrix."""
    size = int((2 * triangles.shape[1]) ** 0.5)
    indices = np.zeros((size, size), int)
    indices[np.triu_indices(size)] = np.arange(triangles.shape[1])
    return triangles.take(np.maximum(indices, indices.T), axis=1)
