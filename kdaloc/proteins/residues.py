"""The amino-acid alphabet, in PSI-BLAST's column order."""

from collections.abc import Iterable

import numpy as np

from kdaloc.errors import InputError

AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
RARE_RESIDUES = "XUBZJO"
UNKNOWN_CODE = len(AMINO_ACIDS)

_RARE_TO_UNKNOWN = str.maketrans(RARE_RESIDUES, "X" * len(RARE_RESIDUES))
_BYTE_TO_CODE = bytes(
    AMINO_ACIDS.index(letter) if letter in AMINO_ACIDS else UNKNOWN_CODE
    for letter in map(chr, range(256))
)


def mask_rare_residues(sequence: str) -> str:
    """Replace each rare residue by X, the unknown residue.

    >>> mask_rare_residues("MKUBA")
    'MKXXA'
    """
    return sequence.translate(_RARE_TO_UNKNOWN)


def encode_residues(sequence: str) -> np.ndarray:
    """Return each residue's index in AMINO_ACIDS, or UNKNOWN_CODE.

    >>> encode_residues("ARVU").tolist()
    [0, 1, 19, 20]
    """
    return np.frombuffer(sequence.encode().translate(_BYTE_TO_CODE), np.uint8)


def check_sequences(sequences: Iterable[str]) -> list[str]:
    """Return the sequences in upper case, without a final ``*``, and with rare residues as X."""
    if isinstance(sequences, str):
        raise InputError("Expected a list of sequences; got a str. Put one sequence in a list.")
    normalized = []
    for index, sequence in enumerate(sequences):
        letters = sequence.rstrip("*") if isinstance(sequence, str) else ""
        if not (letters.isascii() and letters.isalpha()):
            raise InputError(
                f"sequences[{index}] must be a non-empty string of letters; got {sequence!r:.40}."
            )
        normalized.append(mask_rare_residues(letters.upper()))
    return normalized
