"""The criterion of Wang et al.: edge samples should reconstruct worse than internal ones."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y

from kdaloc.learning.kernels import compute_squared_distances
from kdaloc.learning.ridge import DegenerateError
from kdaloc.learning.validation import POSITIVE_INTEGER, validate_arguments

_NORM_ORDERS = {"max": np.inf, "inf": np.inf, "1": 1, "2": 2, "min": -np.inf}


@validate_arguments(u=[POSITIVE_INTEGER])
def edge_and_internal(
    X: ArrayLike, y: ArrayLike, u: int = 8, label: Any = None, *, squared: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Find the edge samples and the internal samples of one class (Table 4 of Wang et al.).

    A row may be in neither set, and either set may be empty.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The features.
    y : array-like of shape (n_samples,)
        The labels.
    u : int, default=8
        The neighbourhood radius is the class's mean distance to the u-th nearest row of any class.
    label : object, optional
        The class. By default, the largest.
    squared : ndarray of shape (n_samples, n_samples), optional
        The squared distances between the rows, if they are already computed.

    Returns
    -------
    edge : ndarray of shape (n_edge,)
        The indices of the rows that are further from the class centroid than the median, and have
        another class in their neighbourhood.
    internal : ndarray of shape (n_internal,)
        The indices of the rows that are nearer than the median, and have no other class in it.

    Examples
    --------
    >>> from kdaloc import edge_and_internal
    >>> X = [[0], [1], [2], [3], [4], [4.5]]
    >>> edge, internal = edge_and_internal(X, ["a"] * 5 + ["b"], u=1)
    >>> edge.tolist(), internal.tolist()
    ([4], [2])
    """
    rows, labels = check_X_y(X, y, dtype=np.float64)
    if label is None:
        classes, class_sizes = np.unique(labels, return_counts=True)
        label = classes[class_sizes.argmax()]
    is_member = labels == label
    member_indices = np.flatnonzero(is_member)
    if u >= len(member_indices):
        raise ValueError(f"u={u} must be less than the class size, {len(member_indices)}.")
    centered = rows - rows[is_member].mean(axis=0)
    if squared is None:
        distances = np.sqrt(compute_squared_distances(centered[is_member], centered))
    else:
        distances = np.sqrt(squared[is_member])

    radius = np.partition(distances, u, axis=1)[:, u].mean()  # index 0 is the row itself
    has_other_class = (distances[:, ~is_member] <= radius).any(axis=1)
    centroid_distances = np.linalg.norm(centered[is_member], axis=1)
    median = np.median(centroid_distances)
    is_edge = (centroid_distances > median) & has_other_class
    is_internal = (centroid_distances < median) & ~has_other_class
    return member_indices[is_edge], member_indices[is_internal]


def separation(edge: ArrayLike, internal: ArrayLike, norm: str | int = "max") -> float:
    """Compute equation 12 of Wang et al. from the reconstruction errors of the two sets.

    Parameters
    ----------
    edge : array-like of shape (n_edge,)
        The errors of the edge samples.
    internal : array-like of shape (n_internal,)
        The errors of the internal samples. At least two must differ.
    norm : {"max", 1, 2, "min"}, default="max"
        The vector norm that summarizes each set.

    Returns
    -------
    float
        The norm of `edge` minus that of `internal`, over the standard deviation of `internal`.

    Examples
    --------
    >>> from kdaloc import separation
    >>> separation([4, 9], [1, 3, 5])
    2.0
    """
    if str(norm) not in _NORM_ORDERS:
        raise ValueError(f"norm must be 'max', 1, 2 or 'min'; got {norm!r}.")
    edge, internal = np.asarray(edge, dtype=float), np.asarray(internal, dtype=float)
    if not edge.size:
        raise ValueError(
            "The set of edge samples is empty: no outlying row of the class has another class "
            "in its neighbourhood. Increase u."
        )
    if internal.size < 2:
        raise ValueError(
            f"The set of internal samples is empty or too small (size {internal.size}; expected at "
            "least 2): the central rows of the class have other classes in their neighbourhoods. "
            "Decrease u."
        )
    standard_deviation = internal.std(ddof=1)
    if standard_deviation <= 1e-15 * np.abs(internal).max():
        raise DegenerateError(
            "The errors of the internal samples have zero variance, as when sigma is much smaller "
            "than the distances between rows."
        )
    order = _NORM_ORDERS[str(norm)]
    norm_difference = np.linalg.norm(edge, order) - np.linalg.norm(internal, order)
    return float(norm_difference / standard_deviation)


def compute_printed_error(K: np.ndarray, dual_coef: np.ndarray) -> np.ndarray:
    """Return the paper's equation 8 as printed, 1 - |t|^2, for the training rows.

    The paper does not scale its directions. They are normalized here, as the equation assumes.
    They are not orthogonal, so the result may be negative.
    """
    t = K @ dual_coef
    squared_lengths = (dual_coef * t).sum(axis=0)
    return 1 - (t**2 / squared_lengths).sum(axis=1)
