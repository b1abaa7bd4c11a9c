"""Profiles: twenty log-odds scores for each residue of a protein."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
lazy from Bio.Align import substitution_matrices

from kdaloc.io.archives import check_format_version, open_arrays, write_arrays
from kdaloc.proteins.residues import AMINO_ACIDS, encode_residues

ARCHIVE_VERSION = 1


@dataclass(frozen=True, eq=False)
class Profile:
    """A position-specific scoring matrix, as :func:`read_pssm` returns it.

    Attributes
    ----------
    sequence : str
        The protein's residues.
    scores : ndarray of shape (length, 20)
        Integer log-odds scores, with columns in the order ``ARNDCQEGHILKMFPSTWYV``.

    Examples
    --------
    >>> from kdaloc import load_dataset
    >>> profile = load_dataset("gram-positive").profiles[0]
    >>> profile.scores.shape == (len(profile.sequence), 20)
    True
    """

    sequence: str
    scores: np.ndarray


def make_blosum_profile(sequence: str) -> Profile:
    """Return the profile of a protein with no known homologs: each residue's row of BLOSUM62.

    A rare residue (X, U, B, Z, J or O) scores -1 in every column.

    >>> make_blosum_profile("WX").scores[:, :4].tolist()
    [[-3, -3, -4, -4], [-1, -1, -1, -1]]
    """
    return Profile(sequence, _load_blosum_rows()[encode_residues(sequence.upper())])


@cache
def _load_blosum_rows() -> np.ndarray:
    blosum = substitution_matrices.load("BLOSUM62")
    rows = [[blosum[residue, other] for other in AMINO_ACIDS] for residue in AMINO_ACIDS]
    return np.array([*rows, [-1] * len(AMINO_ACIDS)], dtype=np.int32)


def save_profile_archive(path: Path, profiles: Sequence[Profile]) -> None:
    """Store many profiles in one compressed file, as the embedded data sets do."""
    scores = np.concatenate([profile.scores for profile in profiles])
    write_arrays(
        path,
        version=ARCHIVE_VERSION,
        sequences=np.bytes_(" ".join(profile.sequence for profile in profiles)),
        scores=scores.astype(np.int8, casting="same_kind"),
    )


def load_profile_archive(path: Path) -> list[Profile]:
    """Read a file that `save_profile_archive` wrote."""
    with open_arrays(path, "profile archive") as archive:
        check_format_version(path, int(archive["version"]), ARCHIVE_VERSION)
        sequences = archive["sequences"].item().decode().split()
        end_offsets = np.cumsum([len(sequence) for sequence in sequences])
        scores = archive["scores"].astype(np.int32).reshape(end_offsets[-1], len(AMINO_ACIDS))
    return list(map(Profile, sequences, np.split(scores, end_offsets[:-1]), strict=True))
