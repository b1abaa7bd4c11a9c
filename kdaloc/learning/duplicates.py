"""Detection of duplicate rows."""

import numpy as np


def group_duplicate_rows(X: np.ndarray, *, exact: bool = True) -> np.ndarray:
    """Return a group index for each row of X. Identical rows share one.

    With exact=False, a random projection replaces each row. That is much faster for wide
    arrays, but also merges rows whose difference is below the rounding error of their norm.
    """
    if not exact:
        direction = np.random.default_rng(0).standard_normal(X.shape[1])
        X = np.einsum("ij,j->i", X, direction)
    return np.unique(X, axis=0, return_inverse=True)[1]
