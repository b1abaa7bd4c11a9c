"""The distribution of alignment scores between unrelated sequences."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from kdaloc.proteins.alignment import ALPHABET, create_aligner
from kdaloc.proteins.residues import encode_residues

_MAX_GRID_LENGTH = 2048
_SAMPLE_SIZE = 16  # random queries, and as many random targets, of each length
_CELLS_PER_TARGET = 2**19  # the alignment budget, which limits the queries of long pairs


class NullScoreModel:
    """The mean and standard deviation of the score of unrelated sequences, by their lengths.

    They are measured on random sequences with the composition of `sequences`, at lengths that
    are powers of two up to 2,048, and interpolated.
    """

    def __init__(self, sequences: Sequence[str]) -> None:
        lengths = [len(sequence) for sequence in sequences]
        min_exponent = int(np.log2(min(min(lengths), _MAX_GRID_LENGTH // 2)))
        max_exponent = int(np.log2(min(2 * max(lengths), _MAX_GRID_LENGTH)))
        grid = 2 ** np.arange(min_exponent, max_exponent + 1)
        aligner = create_aligner(_draw_sequences(sequences, grid.repeat(2 * _SAMPLE_SIZE)))
        grid_pairs = list(combinations_with_replacement(range(len(grid)), 2))

        def measure_pair(pair_index: int) -> tuple[float, float]:
            short_index, long_index = grid_pairs[pair_index]
            first_query, first_target = (
                2 * long_index * _SAMPLE_SIZE,
                (2 * short_index + 1) * _SAMPLE_SIZE,
            )
            query_count = np.clip(
                _CELLS_PER_TARGET // (grid[short_index] * grid[long_index]), 2, _SAMPLE_SIZE
            )
            queries = range(first_query, first_query + query_count)
            targets = range(first_target, first_target + _SAMPLE_SIZE)
            scores = [aligner.compute_scores(query, targets) for query in queries]
            return np.mean(scores) / grid[short_index], np.std(scores) / np.sqrt(grid[short_index])

        table = np.empty((len(grid), len(grid), 2))
        for pair_index, moments in aligner.run_tasks(measure_pair, len(grid_pairs)):
            short_index, long_index = grid_pairs[pair_index]
            table[short_index, long_index] = table[long_index, short_index] = moments
        self._log_grid = np.log2(grid)
        self._interpolate = RegularGridInterpolator((self._log_grid, self._log_grid), table)

    def predict_moments(
        self, first_lengths: np.ndarray, second_lengths: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the mean and the standard deviation for each pair of lengths."""
        shorter = np.minimum(first_lengths, second_lengths)
        longer = np.maximum(first_lengths, second_lengths)
        points = np.log2(np.stack([shorter, longer], axis=-1))
        # Beyond the grid, scale both lengths down by the same factor.
        points -= (points[..., 1:] - self._log_grid[-1]).clip(0)
        moments = self._interpolate(points.clip(self._log_grid[0], self._log_grid[-1]))
        return moments[..., 0] * shorter, moments[..., 1] * np.sqrt(shorter)


def _draw_sequences(sequences: Sequence[str], lengths: np.ndarray) -> list[str]:
    """Return seeded random sequences with the residue frequencies of `sequences`."""
    codes = encode_residues("".join(sequences))
    frequencies = np.bincount(codes, minlength=len(ALPHABET)) / len(codes)
    letters = np.frombuffer(ALPHABET.encode(), np.uint8)
    rng = np.random.default_rng(0)
    return [rng.choice(letters, length, p=frequencies).tobytes().decode() for length in lengths]
