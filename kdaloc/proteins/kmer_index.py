"""A prefilter for alignment: pairs of sequences that share spaced k-mers on nearby diagonals."""

from collections.abc import Sequence

import numpy as np

from kdaloc.proteins.residues import AMINO_ACIDS, encode_residues

# K-mers use a reduced alphabet that merges similar residues, at the offsets of a spaced seed.
_REDUCED_ALPHABET = ("AST", "C", "DN", "EQ", "FY", "G", "H", "ILMV", "KR", "P", "W")
_SEED_OFFSETS = ((0, 1, 2, 4, 7, 8), (0, 1, 4, 6, 9, 11), (0, 1, 3, 5, 10, 11))
_BAND_WIDTH = 4  # diagonals
_MIN_CANDIDATES, _MAX_CANDIDATES = 32, 256  # per query; multiples of the aligner's SIMD width
_MIN_BAND_HITS = 7  # each target with this many hits in one band extends the candidate list
_LETTER_TO_GROUP = {
    letter: index for index, group in enumerate(_REDUCED_ALPHABET) for letter in group
}
_CODE_TO_GROUP = np.array([*(_LETTER_TO_GROUP[letter] for letter in AMINO_ACIDS), -1])


class KmerIndex:
    """An inverted index from each k-mer to its first position in each sequence."""

    def __init__(self, sequences: Sequence[str]) -> None:
        extracted = [_extract_kmers(sequence) for sequence in sequences]
        kmer_counts = [len(kmers) for kmers, _ in extracted]
        self._sequence_offsets = np.cumsum([0, *kmer_counts])
        kmers = np.concatenate([kmers for kmers, _ in extracted])
        self._positions = np.concatenate([positions for _, positions in extracted])
        del extracted

        # A posting encodes a sequence index and a position, so postings sort by sequence.
        self._stride = 2 * max(map(len, sequences)) + 2 * _BAND_WIDTH
        dtype = np.int32 if self._stride * len(sequences) < 2**31 else np.int64
        origins = np.arange(len(sequences), dtype=dtype) * self._stride + self._stride // 2
        order = np.argsort(kmers, kind="stable")
        self._postings = (origins.repeat(kmer_counts) + self._positions)[order]
        # For each occurrence: where its k-mer's posting list starts, and its own posting's index.
        list_sizes = np.bincount(kmers)
        self._list_starts = (list_sizes.cumsum() - list_sizes).astype(np.int32)[kmers]
        self._posting_indices = np.empty(len(kmers), np.int32)
        self._posting_indices[order] = np.arange(len(kmers), dtype=np.int32)

    def find_candidates(self, query: int, first_target: int) -> np.ndarray:
        """Return the sorted indices, in range(first_target, query), of the likeliest homologs."""
        occurrences = slice(*self._sequence_offsets[query : query + 2])
        starts = self._list_starts[occurrences]
        hit_counts = self._posting_indices[occurrences] - starts
        # Concatenate range(start, start + hit_count) over the query's k-mers.
        range_offsets = starts - hit_counts.cumsum() + hit_counts
        hit_indices = np.arange(hit_counts.sum()) + range_offsets.repeat(hit_counts)
        diagonals = self._postings[hit_indices] - self._positions[occurrences].repeat(hit_counts)
        diagonals.sort()
        diagonals = diagonals[np.searchsorted(diagonals, first_target * self._stride) :]

        # For each target, count the hits in its densest band of at least two hits.
        band_starts = np.flatnonzero(diagonals[1:] - diagonals[:-1] < _BAND_WIDTH)
        band_diagonals = diagonals[band_starts]
        band_sizes = np.searchsorted(diagonals, band_diagonals + _BAND_WIDTH) - band_starts
        max_band_hits = np.zeros(query, np.intp)
        np.maximum.at(max_band_hits, band_diagonals // self._stride, band_sizes)

        targets = np.flatnonzero(max_band_hits)
        ranked = targets[np.argsort(-max_band_hits[targets], kind="stable")]
        strong_count = np.count_nonzero(max_band_hits >= _MIN_BAND_HITS)
        limit = np.clip(strong_count + _MIN_CANDIDATES // 2, _MIN_CANDIDATES, _MAX_CANDIDATES)
        return np.sort(ranked[:limit])


def _extract_kmers(sequence: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct k-mers and their first positions. Repeats would only add work."""
    seed_count, k = np.shape(_SEED_OFFSETS)
    groups = _CODE_TO_GROUP[encode_residues(sequence + "X" * np.max(_SEED_OFFSETS))]
    digits = groups[np.arange(len(sequence))[:, None, None] + _SEED_OFFSETS]
    values = digits @ len(_REDUCED_ALPHABET) ** np.arange(k)
    kmers = values * seed_count + np.arange(seed_count)
    valid_indices = np.flatnonzero(digits.min(axis=2) >= 0)
    distinct, first_indices = np.unique(kmers.ravel()[valid_indices], return_index=True)
    positions = valid_indices[first_indices] // seed_count
    return distinct.astype(np.int32), positions.astype(np.int32)
