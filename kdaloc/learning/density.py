"""Inverse-density weights for vectors, and the precision of a weighted estimate."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array, gen_batches

from kdaloc.learning.kernels import apply_gaussian_kernel, compute_squared_distances
from kdaloc.learning.validation import (
    OPEN_UNIT_INTERVAL,
    POSITIVE_REAL,
    check_sample_weight,
    make_string_options,
    validate_arguments,
)

_BATCH_SIZE = 512


@validate_arguments(
    bandwidth=[POSITIVE_REAL], kernel=[make_string_options("epanechnikov", "gaussian")]
)
def inverse_density(X: ArrayLike, bandwidth: float, kernel: str = "epanechnikov") -> np.ndarray:
    """Weight each row by the reciprocal of a kernel density estimate.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features) or (n_samples,)
        The points.
    bandwidth : float
        The half-width of the Epanechnikov kernel, or the standard deviation of the Gaussian.
        Rows closer than about this distance count as the same case.
    kernel : {"epanechnikov", "gaussian"}, default="epanechnikov"
        The smoothing kernel.

    Returns
    -------
    ndarray of shape (n_samples,)
        The weights, scaled so that an isolated row has weight 1.

    Examples
    --------
    >>> from kdaloc import inverse_density
    >>> inverse_density([0, 0, 5], bandwidth=1).tolist()
    [0.5, 0.5, 1.0]
    """
    points = check_array(X, dtype=np.float64, ensure_2d=False)
    centered = (points - points.mean(axis=0)).reshape(len(points), -1)
    scaled = centered / bandwidth
    density = np.empty(len(scaled))
    for batch in gen_batches(len(scaled), _BATCH_SIZE):
        distances = compute_squared_distances(scaled[batch], scaled)
        if kernel == "gaussian":
            density[batch] = apply_gaussian_kernel(distances, 2**0.5, out=distances).sum(axis=1)
        else:
            density[batch] = len(scaled) - np.minimum(distances, 1, out=distances).sum(axis=1)
    return 1 / density


def effective_size(weights: ArrayLike) -> float:
    """Compute Kish's effective sample size.

    Parameters
    ----------
    weights : array-like of shape (n_samples,)
        Non-negative weights, of any scale.

    Returns
    -------
    float
        The number of equal weights that would give a mean the same variance.

    Examples
    --------
    >>> from kdaloc import effective_size
    >>> effective_size([1, 1, 0, 0])
    2.0
    """
    w = check_sample_weight(weights, np.size(weights))
    w = w / w.max()
    return float(w.sum() ** 2 / (w**2).sum())


@validate_arguments(delta=[OPEN_UNIT_INTERVAL])
def vc_bound(n: int, dimension: float, delta: float = 0.05, max_weight: float = 1) -> float:
    """Bound the gap between a weighted training error and the error under the uniform density.

    Parameters
    ----------
    n : int
        The number of training rows.
    dimension : float
        The Vapnik-Chervonenkis dimension of the hypothesis class, which may be infinite.
    delta : float, default=0.05
        The probability that the bound fails.
    max_weight : float, default=1
        An upper bound on the weights, which must be exact and have mean 1.

    Returns
    -------
    float
        The bound. It is infinite unless `n` exceeds `dimension`.

    Examples
    --------
    >>> from kdaloc import vc_bound
    >>> round(vc_bound(100_000, dimension=10), 3)
    0.095
    """
    if not (n > 0 and dimension > 0 and max_weight >= 1):
        raise ValueError(
            "Expected n > 0, dimension > 0 and max_weight >= 1; "
            f"got {n=}, {dimension=} and {max_weight=}."
        )
    if dimension >= n:
        return np.inf
    log_growth = dimension * np.log(2 * np.e * n / dimension)
    return float(max_weight * np.sqrt(8 / n * (log_growth + np.log(4 / delta))))
