"""The graph of homologous pairs of sequences."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from kdaloc.errors import InputError
from kdaloc.proteins.alignment import create_aligner, load_substitution_matrix
from kdaloc.proteins.kmer_index import KmerIndex
from kdaloc.proteins.null_model import NullScoreModel
from kdaloc.proteins.residues import check_sequences, encode_residues

# Similarity is a score's excess over the null mean, as a fraction of the larger excess of the two
# self-alignments. These thresholds correspond to about 25% and 55% identity over the full length.
MIN_SIMILARITY, NEAR_DUPLICATE_SIMILARITY = 0.17, 0.5
MAX_SEQUENCES = 100_000
_MIN_Z_SCORE = 8  # the binding condition for short sequences
_Z_EXEMPT_SIMILARITY = 0.75  # very short sequences cannot reach _MIN_Z_SCORE
_MAX_EXHAUSTIVE_CELLS = 3e9  # about a second of all-pairs alignment with pyopal


class HomologyGraph(NamedTuple):
    """A graph with one node per distinct sequence."""

    node_indices: np.ndarray  # the node of each input sequence
    similarities: sparse.csr_array  # symmetric, with an entry for each homologous pair


def build_homology_graph(sequences: Iterable[str], shortlist: bool) -> HomologyGraph:
    """Align the sequences. With `shortlist`, large sets align only pairs that share k-mers."""
    return _build_cached_graph(tuple(check_sequences(sequences)), shortlist)


@lru_cache(maxsize=1)  # weights and families are usually requested for the same sequences
def _build_cached_graph(sequences: tuple[str, ...], shortlist: bool) -> HomologyGraph:
    nodes = sorted(set(sequences), key=lambda sequence: (len(sequence), sequence))
    if not 0 < len(nodes) <= MAX_SEQUENCES:
        raise InputError(f"Expected 1 to {MAX_SEQUENCES:,} distinct sequences; got {len(nodes):,}.")
    lengths = np.array([len(sequence) for sequence in nodes])
    null_model = NullScoreModel(nodes)
    diagonal = load_substitution_matrix().diagonal()
    self_scores = np.array([diagonal[encode_residues(sequence)].sum() for sequence in nodes])
    self_null_means, _ = null_model.predict_moments(lengths, lengths)
    self_excess = (self_scores - self_null_means).clip(lengths / 20)

    rows, columns, scores = _align_candidate_pairs(nodes, lengths, shortlist)
    null_means, null_deviations = null_model.predict_moments(lengths[rows], lengths[columns])
    excess = scores - null_means
    similarity = excess / np.maximum(self_excess[rows], self_excess[columns])
    is_significant = (excess > _MIN_Z_SCORE * null_deviations) | (similarity > _Z_EXEMPT_SIMILARITY)
    is_edge = (similarity > MIN_SIMILARITY) & is_significant
    lower_triangle = sparse.csr_array(
        (similarity[is_edge], (rows[is_edge], columns[is_edge])), shape=(len(nodes), len(nodes))
    )
    return HomologyGraph(pd.Index(nodes).get_indexer(sequences), lower_triangle + lower_triangle.T)


def _align_candidate_pairs(
    sequences: list[str], lengths: np.ndarray, shortlist: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return query indices, smaller target indices and scores, for sequences sorted by length."""
    aligner = create_aligner(sequences)
    is_large = float(lengths.sum()) ** 2 / 2 > _MAX_EXHAUSTIVE_CELLS
    kmer_index = KmerIndex(sequences) if shortlist and is_large else None
    # A target that is shorter than this cannot reach MIN_SIMILARITY.
    first_targets = np.searchsorted(lengths, MIN_SIMILARITY / 2 * lengths).tolist()

    def align_query(query: int) -> tuple[np.ndarray, np.ndarray]:
        first_target = first_targets[query]
        targets = (
            kmer_index.find_candidates(query, first_target)
            if kmer_index
            else range(first_target, query)
        )
        return np.asarray(targets, int), aligner.compute_scores(query, targets)

    results = dict(aligner.run_tasks(align_query, len(sequences)))
    targets, scores = zip(*(results[query] for query in range(len(sequences))), strict=True)
    queries = np.arange(len(sequences)).repeat([len(row) for row in targets])
    return queries, np.concatenate(targets), np.concatenate(scores)
