"""Inner products, distances and the Gaussian kernel.

Large products use SciPy's BLAS, as the factorizations do. NumPy has a separate thread pool, and
the two pools contend when calls alternate between them.
"""

import numpy as np
import psutil
from scipy.linalg import blas

from kdaloc.errors import InputError

_BLOCK_SIZE = 64  # rows per elementwise pass, so that temporaries stay in the CPU cache
_EXPANSION_BATCH_SIZE = 512


def require_memory(row_count: int, column_count: int) -> None:
    """Raise a MemoryError, before any allocation, if a matrix of this shape cannot fit."""
    required_bytes = 8 * row_count * column_count
    available_bytes = psutil.virtual_memory().available
    if required_bytes > available_bytes:
        raise MemoryError(
            f"The kernel matrix of {row_count:,} rows requires {required_bytes / 1e9:,.1f} GB; "
            f"{available_bytes / 1e9:,.1f} GB is available. Use fewer rows, or a small n_landmarks."
        )


def mirror_upper_triangle(matrix: np.ndarray) -> np.ndarray:
    """Copy the upper triangle of a square matrix onto the lower one, in place."""
    for start in range(0, len(matrix), _BLOCK_SIZE):
        stop = start + _BLOCK_SIZE
        diagonal_block = matrix[start:stop, start:stop]
        diagonal_block[...] = np.triu(diagonal_block) + np.triu(diagonal_block, 1).T
        matrix[stop:, start:stop] = matrix[start:stop, stop:].T
    return matrix


def compute_inner_products(X: np.ndarray, Z: np.ndarray | None = None) -> np.ndarray:
    """Return X Z', or X X' at half the cost."""
    products = _multiply_rows(1, X, Z)
    return mirror_upper_triangle(products) if Z is None else products


def compute_squared_distances(X: np.ndarray, Z: np.ndarray | None = None) -> np.ndarray:
    """Return squared distances from the rows of X to those of Z. Center both, for accuracy."""
    distances = _compute_pairwise(X, Z, None)
    return mirror_upper_triangle(distances) if Z is None else distances


def compute_kernel_matrix(X: np.ndarray, Z: np.ndarray | None, sigma: float | None) -> np.ndarray:
    """Return the Gaussian kernel between the rows of X and Z, or the linear one if sigma=None.

    With Z=None, only the upper triangle is filled, which is all that a factorization reads.
    """
    return _multiply_rows(1, X, Z) if sigma is None else _compute_pairwise(X, Z, sigma)


def apply_gaussian_kernel(
    squared_distances: np.ndarray, sigma: float, out: np.ndarray | None = None
) -> np.ndarray:
    """Return exp(-|x - y|^2 / sigma^2). The denominator has no factor 2."""
    with np.errstate(over="ignore", under="ignore"):
        exponent = np.multiply(squared_distances, -(max(sigma, 1e-150) ** -2.0), out=out)
        return np.exp(exponent, out=exponent)


def apply_kernel_expansion(
    X: np.ndarray, Z: np.ndarray, sigma: float | None, coefficients: np.ndarray
) -> np.ndarray:
    """Return the kernel matrix of X and Z times `coefficients`, computed in batches of rows."""
    products = []
    for start in range(0, len(X), _EXPANSION_BATCH_SIZE):
        K = compute_kernel_matrix(X[start : start + _EXPANSION_BATCH_SIZE], Z, sigma)
        products.append(compute_inner_products(K, coefficients.T))
    return np.vstack(products)


def estimate_median_distance(squared_distances: np.ndarray) -> float:
    """Return the median nonzero distance, from at most 256 evenly spaced rows."""
    sample = squared_distances[:: len(squared_distances) // 256 + 1]
    if not sample.any():
        raise InputError("All rows of X are identical; expected at least 2 distinct rows.")
    return float(np.sqrt(np.median(sample[sample > 0])))


def is_symmetric(K: np.ndarray) -> bool:
    """Test whether K v equals K' v for a random vector v, which needs no transposed copy."""
    vector = np.random.default_rng(0).standard_normal(len(K))
    product = np.einsum("ij,j->i", K, vector)
    transposed_product = np.einsum("ij,i->j", K, vector)
    return bool(np.abs(product - transposed_product).max() <= 1e-5 * np.abs(product).max())


def _multiply_rows(factor: float, X: np.ndarray, Z: np.ndarray | None) -> np.ndarray:
    """Return factor * X Z'. With Z=None, return the upper triangle of factor * X X'."""
    if Z is None:
        return blas.dsyrk(factor, X.T, trans=1, lower=1).T
    return blas.dgemm(factor, Z.T, X.T, trans_a=1).T


def _compute_pairwise(X: np.ndarray, Z: np.ndarray | None, sigma: float | None) -> np.ndarray:
    """Return squared distances or, given sigma, kernel values. Z=None fills the upper triangle."""
    result = _multiply_rows(-2, X, Z)
    x_norms = np.einsum("ij,ij->i", X, X)
    z_norms = x_norms if Z is None else np.einsum("ij,ij->i", Z, Z)
    if not np.isfinite(4 * float(x_norms.max()) + 4 * float(z_norms.max())):
        raise InputError("The squared distances between rows overflow float64. Rescale X.")
    for start in range(0, len(X), _BLOCK_SIZE):
        rows = slice(start, start + _BLOCK_SIZE)
        columns = slice(start if Z is None else 0, None)
        block = result[rows, columns] + x_norms[rows, None]
        block += z_norms[columns]
        # Zero the rounding error between identical rows, which a small sigma would amplify.
        block[block < 1e-13 * x_norms[rows, None]] = 0
        if sigma is not None:
            apply_gaussian_kernel(block, sigma, out=block)
        result[rows, columns] = block
    return result
