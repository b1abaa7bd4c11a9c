"""Discriminant directions from a ridge fit, and the two classifiers that use them.

`solve_discriminant` and `compute_gaussian_scores` also accept a leading axis of folds.
"""

from typing import NamedTuple

import numpy as np

_TIE_TOLERANCE = 1e-7  # relative difference below which two squared distances are equal


class Discriminant(NamedTuple):
    """The d <= C - 1 directions of a fit. A direction beyond the rank of the data is zero."""

    scalings: np.ndarray  # C x d: maps fitted indicators to discriminant coordinates
    centroids: np.ndarray  # C x d
    class_weights: np.ndarray  # C: the total sample weight of each class
    eigenvalues: np.ndarray  # d: Fisher's ratio of between-class to within-class scatter


def solve_discriminant(
    residual_scatter: np.ndarray,
    class_weights: np.ndarray,
    n_components: int | None,
    tolerance: float,
) -> Discriminant:
    """Solve the C x C eigenproblem of optimal scoring.

    An eigenvalue e is the explained fraction of a score's variance. Directions with
    e <= `tolerance` are rounding error, and are set to zero.
    """
    class_count = class_weights.shape[-1]
    is_present = class_weights > 0
    scale = is_present / np.sqrt(np.where(is_present, class_weights, 1))
    unexplained = residual_scatter * scale[..., :, None] * scale[..., None, :]
    # Give the constant score and the empty classes e = 0, which sorts them last.
    sqrt_priors = np.sqrt(class_weights / class_weights.sum(axis=-1, keepdims=True))
    unexplained += sqrt_priors[..., :, None] * sqrt_priors[..., None, :]
    unexplained += np.eye(class_count) * ~is_present[..., None]

    one_minus_e, eigenvectors = np.linalg.eigh(unexplained)
    leading = slice(n_components or class_count - 1)
    one_minus_e = one_minus_e[..., None, leading].clip(1e-15)
    e = 1 - one_minus_e
    class_scores = scale[..., None] * eigenvectors[..., leading]
    class_scores *= np.where(class_scores[..., :1, :] > 0, -1, 1)  # make the sign deterministic

    is_nonzero = e > tolerance
    scalings = is_nonzero * class_scores / np.sqrt(np.where(is_nonzero, e, 1) * one_minus_e)
    fisher_ratios = (is_nonzero * e / one_minus_e)[..., 0, :]
    return Discriminant(scalings, scalings * e, class_weights, fisher_ratios)


def compute_gaussian_scores(Z: np.ndarray, discriminant: Discriminant) -> np.ndarray:
    """Return log posteriors, up to a constant, for Gaussian classes with a shared covariance.

    The regularized within-class scatter is the identity in the coordinates Z, so that covariance
    is the identity divided by the total weight n.
    """
    _, centroids, class_weights, _ = discriminant
    n = class_weights.sum(axis=-1, keepdims=True)
    with np.errstate(divide="ignore"):
        offsets = np.log(class_weights / n) - n / 2 * (centroids**2).sum(axis=-1)
    return n[..., None] * (Z @ centroids.mT) + offsets[..., None, :]


def compute_vote_fractions(
    squared_distances: np.ndarray, Y: np.ndarray, w: np.ndarray, k: int
) -> np.ndarray:
    """Return each class's fraction of the k nearest votes, from distances to the rows of Y.

    A row casts w votes, and rows tied at the last distance divide the remaining votes. A row at
    infinite distance does not vote.
    """
    radius = _find_vote_radius(squared_distances, w, k)
    votes = Y * w[:, None]
    inner_votes = (squared_distances < radius * (1 - _TIE_TOLERANCE)) @ votes
    tied_votes = (squared_distances <= radius * (1 + _TIE_TOLERANCE)) @ votes - inner_votes
    remaining = k - inner_votes.sum(axis=1, keepdims=True)
    tied_fraction = np.minimum(1, remaining / tied_votes.sum(axis=1, keepdims=True).clip(1e-300))
    totals = (inner_votes + tied_votes * tied_fraction).round(12)
    return totals / totals.sum(axis=1, keepdims=True)


def _find_vote_radius(squared_distances: np.ndarray, w: np.ndarray, k: int) -> np.ndarray:
    """Return, as a column, the squared distance at which each query has collected k votes."""
    max_voter_count = min(int(np.searchsorted(np.sort(w).cumsum(), k)) + 1, len(w))
    nearest = np.argpartition(squared_distances, max_voter_count - 1, axis=1)[:, :max_voter_count]
    order = np.take_along_axis(squared_distances, nearest, axis=1).argsort(axis=1)
    nearest = np.take_along_axis(nearest, order, axis=1)
    radii = np.take_along_axis(squared_distances, nearest, axis=1)
    preceding_votes = w[nearest].cumsum(axis=1) - w[nearest]
    is_voter = (preceding_votes < k * (1 - 1e-12)) & np.isfinite(radii)
    return np.where(is_voter, radii, 0).max(axis=1, keepdims=True)
