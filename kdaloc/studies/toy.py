"""The biased toy problem of Budagyan and Abagyan: 90% of the points lie in 10% of the interval."""

import numpy as np
import pandas as pd

from kdaloc.learning.density import inverse_density
from kdaloc.learning.quality import compute_metrics

_GRID = (np.arange(40_000) + 0.5) / 40_000  # the points at which the true errors are measured
_FOLD_COUNT = 5


def draw(rng: np.random.Generator, n: int) -> np.ndarray:
    """Draw n points from the biased distribution."""
    return np.interp(rng.random(n), [0, 0.1, 1], [0, 0.9, 1])


def compute_density(x: np.ndarray) -> np.ndarray:
    """Return the exact density of the biased distribution."""
    return np.where(x < 0.9, 1 / 9, 9.0)


def label(x: np.ndarray, segments: int = 40) -> np.ndarray:
    """Return 1 in the first segment of the interval, 0 in the second, and so on."""
    return 1 - (x * segments).astype(int) % 2


def nearest_label(x: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Classify `queries` by the nearest-neighbour rule, trained on the points x."""
    x = np.sort(x)
    midpoints = (x[1:] + x[:-1]) / 2
    return label(x)[np.searchsorted(midpoints, queries)]


def experiment(runs: int, bandwidths: list[float], seed: int = 0, n: int = 400) -> pd.DataFrame:
    """Return error, sensitivity, specificity and MCC for each run and each estimator."""
    rng = np.random.default_rng(seed)
    fold_indices = np.arange(n) % _FOLD_COUNT
    grid_labels, grid_density = label(_GRID), compute_density(_GRID)
    confusions = []
    for _ in range(runs):
        x = draw(rng, n)
        y = label(x)
        out_of_fold = np.empty(n, int)
        for fold in range(_FOLD_COUNT):
            is_test = fold_indices == fold
            out_of_fold[is_test] = nearest_label(x[~is_test], x[is_test])
        # A cell is an index into the flattened 2 x 2 confusion matrix.
        grid_cells = 2 * grid_labels + nearest_label(x, _GRID)
        fold_cells = 2 * y + out_of_fold
        estimators = {
            "true, as sampled": (grid_cells, grid_density),
            "true, uniform": (grid_cells, None),
            "empirical": (2 * y + nearest_label(x, x), None),
            "5-fold": (fold_cells, None),
            "5-fold, exact weights": (fold_cells, 1 / compute_density(x)),
        }
        for bandwidth in bandwidths:
            weights = inverse_density(x, bandwidth)
            estimators[f"5-fold, bandwidth {bandwidth:g}"] = fold_cells, weights
        confusions.append([np.bincount(cells, w, minlength=4) for cells, w in estimators.values()])

    overall, per_class = compute_metrics(np.reshape(confusions, (-1, 2, 2)))
    columns = {
        "error": 1 - overall["accuracy"],
        "sensitivity": per_class["sensitivity"][:, 1],
        "specificity": per_class["specificity"][:, 1],
        "MCC": overall["mcc"],
    }
    index = pd.MultiIndex.from_product([range(runs), estimators], names=["run", "measured as"])
    return pd.DataFrame(columns, index)
