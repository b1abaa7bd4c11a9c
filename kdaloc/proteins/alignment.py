"""ZEGA scores: global alignment with zero end-gap penalties, by pyopal or by Biopython."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec

import numpy as np
from Bio.Align import PairwiseAligner, substitution_matrices
from joblib import Parallel, delayed
lazy import pyopal
lazy from scoring_matrices import ScoringMatrix

from kdaloc.errors import InputError
from kdaloc.proteins.residues import AMINO_ACIDS, check_sequences

ALPHABET = AMINO_ACIDS + "X"
MAX_ALL_PAIRS_SEQUENCES = 30_000  # 7 GB of scores, and a run time of hours for whole proteins
# Both engines use the same integer scores, so their results are identical. At this scale every
# matrix entry is an integer, and pyopal's 32 bits hold the score of ten million residues.
_INTEGER_SCALE = 95.6
_GAP_OPEN = round(2.4 * _INTEGER_SCALE)
_GAP_EXTEND = round(0.15 * _INTEGER_SCALE)

type Indices = range | np.ndarray


@cache
def load_substitution_matrix() -> np.ndarray:
    """Return Gonnet's matrix G as (G + 5.2) / 9.56, in the order of ALPHABET. X has G = -1."""
    gonnet = substitution_matrices.load("GONNET1992")
    G = np.array([[gonnet[a, b] for b in AMINO_ACIDS] for a in AMINO_ACIDS])
    return (np.pad(G, (0, 1), constant_values=-1) + 5.2) / 9.56


class SequenceAligner(ABC):
    """Aligns the members of a fixed list of sequences, which are addressed by index."""

    joblib_backend: str
    min_parallel_residues: int  # below this total, worker start-up exceeds the speed-up

    def __init__(self, sequences: Sequence[str]) -> None:
        self._sequences = sequences
        self._integer_matrix = (load_substitution_matrix() * _INTEGER_SCALE).round()

    @abstractmethod
    def _compute_integer_scores(self, query: str, targets: Indices) -> list[int]: ...

    def compute_scores(self, query_index: int, targets: Indices) -> np.ndarray:
        """Return the scores of one sequence against each of `targets`."""
        if not len(targets):
            return np.empty(0)
        scores = self._compute_integer_scores(self._sequences[query_index], targets)
        return np.array(scores) / _INTEGER_SCALE

    def run_tasks[T](self, task: Callable[[int], T], task_count: int) -> Iterator[tuple[int, T]]:
        """Yield (index, task(index)) for each index below `task_count`, in completion order."""
        batch_count = max(min(task_count, 16), task_count // 200)

        def run_batch(first_index: int) -> list[tuple[int, T]]:
            return [(index, task(index)) for index in range(first_index, task_count, batch_count)]

        is_parallel = sum(map(len, self._sequences)) > self.min_parallel_residues
        parallel = Parallel(
            -1 if is_parallel else 1, self.joblib_backend, return_as="generator_unordered"
        )
        # Later tasks are longer, so they start first.
        for results in parallel(map(delayed(run_batch), reversed(range(batch_count)))):
            yield from results


class OpalAligner(SequenceAligner):
    """The SIMD engine of the extra "align". It releases the GIL, so it runs on threads."""

    joblib_backend = "threading"
    min_parallel_residues = 3000

    def __init__(self, sequences: Sequence[str]) -> None:
        super().__init__(sequences)
        matrix = ScoringMatrix(self._integer_matrix.tolist(), ALPHABET)
        self._aligner = pyopal.Aligner(matrix, gap_open=_GAP_OPEN, gap_extend=_GAP_EXTEND)
        self._database = pyopal.Database(sequences, alphabet=self._aligner.alphabet)

    def _compute_integer_scores(self, query: str, targets: Indices) -> list[int]:
        if isinstance(targets, range):
            database, start, end = self._database, targets.start, targets.stop
        else:
            database, start, end = self._database.extract(targets.tolist()), 0, len(targets)
        results = self._aligner.align(query, database, algorithm="ov", start=start, end=end)
        return [result.score for result in results]


class BiopythonAligner(SequenceAligner):
    """The engine that needs no compiler. It holds the GIL, so it runs in processes."""

    joblib_backend = "loky"
    min_parallel_residues = 30_000

    def _compute_integer_scores(self, query: str, targets: Indices) -> list[int]:
        aligner = PairwiseAligner(
            substitution_matrix=substitution_matrices.Array(ALPHABET, 2, self._integer_matrix),
            open_gap_score=-_GAP_OPEN,
            extend_gap_score=-_GAP_EXTEND,
            end_gap_score=0,
        )
        return [round(aligner.score(self._sequences[index], query)) for index in targets]


def create_aligner(sequences: Sequence[str]) -> SequenceAligner:
    """Return pyopal's aligner if it is installed, and otherwise Biopython's."""
    return OpalAligner(sequences) if find_spec("pyopal") else BiopythonAligner(sequences)


def zega_scores(sequences: Iterable[str]) -> np.ndarray:
    """Score the best global alignment, with free end gaps, of every pair of sequences.

    A gap costs 2.4 for its first position and 0.15 for each further one. Residues score by
    Gonnet's matrix G, rescaled to (G + 5.2) / 9.56. The extra ``align`` makes this faster, and
    does not change the scores.

    Parameters
    ----------
    sequences : iterable of str
        At most 30,000 protein sequences.

    Returns
    -------
    ndarray of shape (n_sequences, n_sequences)
        The symmetric matrix of scores.

    Examples
    --------
    >>> from kdaloc import zega_scores
    >>> zega_scores(["WWWW", "AAWWWWAA"]).round(1)
    array([[ 8.1,  8.1],
           [ 8.1, 11.3]])
    """
    sequences = check_sequences(sequences)
    count = len(sequences)
    if count > MAX_ALL_PAIRS_SEQUENCES:
        raise InputError(
            f"{count:,} sequences exceed the all-pairs limit of {MAX_ALL_PAIRS_SEQUENCES:,}."
        )
    # Targets of similar length keep the SIMD lanes full.
    order = np.argsort([len(sequence) for sequence in sequences], kind="stable")
    aligner = create_aligner([sequences[index] for index in order])

    def score_lower_triangle_row(rank: int) -> np.ndarray:
        return aligner.compute_scores(rank, range(rank + 1))

    scores = np.empty((count, count))
    for rank, row in aligner.run_tasks(score_lower_triangle_row, count):
        query, targets = order[rank], order[: rank + 1]
        scores[query, targets] = scores[targets, query] = row
    return scores
