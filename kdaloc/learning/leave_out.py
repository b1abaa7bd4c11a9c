"""Closed-form class scores for each row, as if KDA had been fitted without the row's group."""

from collections.abc import Iterator

import numpy as np
from sklearn.utils import gen_batches

from kdaloc.learning.discriminant import (
    compute_gaussian_scores,
    compute_vote_fractions,
    solve_discriminant,
)
from kdaloc.learning.landmarks import Ridge

_MAX_BATCH_ELEMENTS = 2**19


def compute_left_out_scores(
    ridge: Ridge, groups: np.ndarray, n_components: int | None, n_neighbors: int | None
) -> np.ndarray:
    """Return the n x C class scores of the jackknife: log posteriors, or vote fractions."""
    Y, w, A, alpha = ridge.Y, ridge.w, ridge.A, ridge.alpha
    G = ridge.G if n_neighbors else None
    scores = np.empty_like(Y)
    for S in _batch_folds(groups, Y.size if n_neighbors else Y.shape[1] ** 2):
        # Remove the rows S from the regression. B holds its prediction errors on them.
        G_SS = ridge.get_diagonal_blocks(S)
        B = _solve_batch(G_SS, A[S])
        class_weights = ridge.class_weights - (Y[S] * w[S, None]).sum(axis=1)
        class_weights[class_weights < 1e-12 * ridge.class_weights] = 0
        if n_components is None and n_neighbors is None and class_weights.all():
            scores[S] = _score_all_directions(ridge, Y[S] - B, A[S], G_SS, class_weights)
            continue

        # Solve for this fold's directions, and project the left-out rows.
        scatter = ridge.residual_scatter - alpha * A[S].mT @ B
        discriminant = solve_discriminant(scatter, class_weights, n_components, ridge.tolerance)
        Z = (Y[S] - B) @ discriminant.scalings
        if G is None or n_neighbors is None:
            scores[S] = compute_gaussian_scores(Z, discriminant)
            continue

        # The vote also needs the training rows, whose coordinates change when S is removed.
        Z_train = discriminant.scalings.mT @ ridge.F.T
        Z_train += np.einsum("fsd,fsn->fdn", B @ discriminant.scalings, G[S] * (alpha / w))
        for member in range(S.shape[1]):
            differences = Z_train - Z[:, member, :, None]
            squared_distances = np.einsum("fdn,fdn->fn", differences, differences)
            np.put_along_axis(squared_distances, S, np.inf, axis=1)
            scores[S[:, member]] = compute_vote_fractions(squared_distances, Y, w, n_neighbors)
    return scores


def _score_all_directions(
    ridge: Ridge, fitted: np.ndarray, A_S: np.ndarray, G_SS: np.ndarray, class_weights: np.ndarray
) -> np.ndarray:
    """Return the same log posteriors, up to a constant per row, without an eigenproblem.

    If every direction is kept, the squared distance from fitted indicators f to class c is
    (f - e_c)' M (f - e_c) - 1 / class_weights[c], where M inverts the fold's residual scatter.
    The Woodbury identity gives each fold's M from that of the full fit.
    """
    # The scatter is singular along the constant score, in which f and e_c are equal.
    scatter = ridge.residual_scatter
    priors = ridge.class_weights / ridge.class_weights.sum()
    M = np.linalg.inv(scatter + scatter.trace() * np.outer(priors, priors))
    V = A_S @ M
    U = _solve_batch(G_SS / ridge.alpha - V @ A_S.mT, V)
    n = class_weights.sum(axis=1, keepdims=True)
    centroid_norms = M.diagonal() + (V * U).sum(axis=1) - 1 / class_weights
    offsets = np.log(class_weights / n) - n / 2 * centroid_norms
    return n[:, None] * (fitted @ M + fitted @ V.mT @ U) + offsets[:, None]


def _solve_batch(matrices: np.ndarray, right_sides: np.ndarray) -> np.ndarray:
    """Solve a stack of linear systems. For 1 x 1 systems, division is faster than LAPACK."""
    if matrices.shape[-1] == 1:
        return right_sides / matrices
    return np.linalg.solve(matrices, right_sides)


def _batch_folds(groups: np.ndarray, elements_per_fold: int) -> Iterator[np.ndarray]:
    """Yield 2-D arrays of row indices: one fold per row, and folds of equal size together."""
    order = np.argsort(groups, kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    if len(sizes) < 2:
        raise ValueError("Expected at least 2 groups (by default, distinct rows); got 1.")
    for size in np.unique(sizes).tolist():
        folds = order[starts[sizes == size, None] + np.arange(size)]
        element_count = elements_per_fold + (size - 1) * len(groups)
        for batch in gen_batches(len(folds), max(1, _MAX_BATCH_ELEMENTS // element_count)):
            yield folds[batch]
