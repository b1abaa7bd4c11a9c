"""Rules for choosing sigma, including variants of the paper's, each scored by an outer loop."""

from collections import Counter, defaultdict
from contextlib import suppress
from itertools import product

import numpy as np
import pandas as pd

from kdaloc.learning import kernels
from kdaloc.learning.estimates import make_splits
from kdaloc.learning.kda import KernelDiscriminantAnalysis as KDA
from kdaloc.learning.reconstruction import edge_and_internal, separation
from kdaloc.learning.ridge import IndicatorRidge

_MEDIAN_MULTIPLES = 2.0 ** np.arange(-4, 4)
_ALPHAS = [0.01, 0.03, 0.1, 0.3, 1]
_FIXED_ALPHA = 0.1  # for the rules that choose only sigma
_DEVIATION_OFFSET = 0.01  # the "bounded" variant adds it to the denominator; errors lie in [0, 1]
_NEIGHBORHOOD_SIZE = 8  # the default u of `edge_and_internal`
_FOLD_COUNT = 5


def compute_left_out_errors(K: np.ndarray, Y: np.ndarray, alpha: float) -> np.ndarray:
    """Return each row's reconstruction error under a Gaussian KDA fitted without it."""
    ridge = IndicatorRidge(K.copy(), Y, np.ones(len(Y)), alpha)
    # All C - 1 directions span the same space as any C - 1 columns of A.
    G, A = ridge.G, ridge.A[:, 1:]
    # Without row i, the coefficients are A - G[:, i] B[i].
    B = A / G.diagonal()[:, None]
    KA, KG = K @ A, K @ G
    projections = KA - KG.diagonal()[:, None] * B
    update_vectors = G @ KA - np.einsum("ij,ij->j", G, KG)[:, None] * B / 2
    updates = update_vectors[:, :, None] * B[:, None]
    grams = A.T @ KA - updates - updates.mT
    solutions = np.linalg.solve(grams, projections[..., None])[..., 0]
    return 1 - np.einsum("ic,ic->i", projections, solutions)


def compute_criteria(X: np.ndarray, y: np.ndarray, sigmas: np.ndarray) -> pd.DataFrame:
    """Return equation 12, and each combination of three modifications, wherever it is defined."""
    classes, class_indices = np.unique(y, return_inverse=True)
    Y = np.eye(len(classes))[class_indices]
    squared_distances = kernels.compute_squared_distances(X - X.mean(axis=0))
    large_classes = classes[np.bincount(class_indices) > _NEIGHBORHOOD_SIZE]
    class_sets = [
        edge_and_internal(X, y, label=label, squared=squared_distances) for label in large_classes
    ]
    # In each of the three modifications, "" is the paper's own choice.
    sample_sets = {
        "": edge_and_internal(X, y, squared=squared_distances),
        "all classes": tuple(map(np.concatenate, zip(*class_sets, strict=True))),
    }
    criteria: dict[str, dict[float, float]] = defaultdict(dict)
    for sigma in sigmas:
        K = kernels.apply_gaussian_kernel(squared_distances, sigma)
        model = KDA(alpha=_FIXED_ALPHA, kernel="precomputed").fit(K, y)
        errors = {
            "": model.reconstruction_error(K, diagonal=1),
            "left-out errors": compute_left_out_errors(K, Y, _FIXED_ALPHA),
        }
        for error_kind, bound, sample_kind in product(errors, ("", "bounded"), sample_sets):
            edge, internal = (errors[error_kind][rows] for rows in sample_sets[sample_kind])
            rule = " + ".join(filter(None, [error_kind, bound, sample_kind])) or "equation 12"
            with suppress(ValueError):
                value = separation(edge, internal)
                if bound:
                    denominator = internal.std(ddof=1) + _DEVIATION_OFFSET
                    value = (edge.max() - internal.max()) / denominator
                criteria[rule][sigma] = value
    return pd.DataFrame(criteria)


def compare_rules(X: np.ndarray, y: np.ndarray, groups: np.ndarray, seed: int = 0) -> pd.DataFrame:
    """Return each rule's accuracy in five outer folds. A rule undefined in any fold is omitted."""
    squared_distances = kernels.compute_squared_distances(X - X.mean(axis=0))
    median_distance = kernels.estimate_median_distance(squared_distances)
    sigmas = median_distance * _MEDIAN_MULTIPLES
    correct_by_candidate: Counter[tuple[float, float]] = Counter()
    correct_by_rule = defaultdict(list)
    for train, test in make_splits(_FOLD_COUNT, y, groups, seed):
        correct_counts: dict[tuple[float, float], int] = {}
        for sigma in sigmas:
            K = kernels.apply_gaussian_kernel(squared_distances[:, train], sigma)
            for alpha in _ALPHAS:
                model = KDA(alpha=alpha, kernel="precomputed").fit(K[train], y[train])
                correct_counts[sigma, alpha] = np.sum(model.predict(K[test]) == y[test])
        correct_by_candidate.update(correct_counts)
        for rule, sigma in compute_criteria(X[train], y[train], sigmas).idxmax().items():
            correct_by_rule[rule].append(correct_counts[sigma, _FIXED_ALPHA])
        correct_by_rule["median distance"].append(correct_counts[median_distance, _FIXED_ALPHA])
        tuned = KDA().fit(X[train], y[train])
        correct_by_rule["jackknife"].append(np.sum(tuned.predict(X[test]) == y[test]))

    totals = {
        rule: sum(counts) for rule, counts in correct_by_rule.items() if len(counts) == _FOLD_COUNT
    }
    totals["best fixed"] = max(correct_by_candidate.values())
    totals["best fixed at this alpha"] = max(correct_by_candidate[s, _FIXED_ALPHA] for s in sigmas)
    return pd.DataFrame({"rule": list(totals), "accuracy": np.divide([*totals.values()], len(y))})
