"""Counts of gapped residue pairs: features that need no profile."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse

from kdaloc.features.base import BlockTransformer, check_integer
from kdaloc.proteins.residues import AMINO_ACIDS, UNKNOWN_CODE, check_sequences, encode_residues

_ALPHABET_SIZE = len(AMINO_ACIDS)


class GappedPairs(BlockTransformer):
    """Counts of each ordered pair of amino acids at each gap: ``400 * (max_gap + 1)`` features.

    A pair with a rare residue is not counted.

    Parameters
    ----------
    max_gap : int, default=20
        The largest number of residues between the two of a pair.

    Examples
    --------
    >>> from kdaloc import GappedPairs
    >>> pairs = GappedPairs(max_gap=2)
    >>> pairs.get_feature_names_out()[pairs.transform(["AKA"]).indices].tolist()
    ['gap0_A_K', 'gap0_K_A', 'gap1_A_A']
    """

    def __init__(self, max_gap: int = 20) -> None:
        self.max_gap = max_gap

    def _get_block_names(self) -> list[str]:
        check_integer("max_gap", self.max_gap, minimum=0)
        return [f"gap{gap}_{acid}" for gap, acid in product(range(self.max_gap + 1), AMINO_ACIDS)]

    def transform(self, X: Iterable[str]) -> sparse.csr_matrix:
        """Count the pairs in each sequence.

        Parameters
        ----------
        X : iterable of str
            The protein sequences.

        Returns
        -------
        sparse matrix of shape (n_sequences, n_features)
            The counts, in CSR format.
        """
        feature_count = _ALPHABET_SIZE * len(self._get_block_names())
        gap_count = self.max_gap + 1
        gap_offsets = np.arange(gap_count) * _ALPHABET_SIZE**2
        # The empty first entries make row_offsets start at 0.
        columns: list[np.ndarray] = [np.empty(0, np.int32)]
        values: list[np.ndarray] = [np.empty(0)]
        for sequence in check_sequences(X):
            codes = encode_residues(sequence + "X" * gap_count).astype(np.intp)
            codes[codes == UNKNOWN_CODE] = feature_count  # moves the pair beyond the last column
            windows = sliding_window_view(codes, gap_count + 1)
            pair_columns = (windows[:, :1] * _ALPHABET_SIZE + windows[:, 1:] + gap_offsets).ravel()
            counts = np.bincount(np.minimum(pair_columns, feature_count))[:feature_count]
            nonzero_columns = np.flatnonzero(counts > 0).astype(np.int32)
            columns.append(nonzero_columns)
            values.append(counts[nonzero_columns])
        row_offsets = np.cumsum([len(row) for row in columns])
        return sparse.csr_matrix(
            (np.concatenate(values), np.concatenate(columns), row_offsets),
            shape=(len(columns) - 1, feature_count),
        )
