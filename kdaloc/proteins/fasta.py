"""Protein FASTA files."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kdaloc.errors import InputError, InputWarning
from kdaloc.io.paths import StrPath
from kdaloc.io.text import read_lines

MAX_SEQUENCE_LENGTH = 100_000  # twice the length of the longest known protein
_MAX_FILE_SIZE = 1e9
# Whitespace, alignment gaps, and the position numbers at either end of a pasted line.
_FORMATTING = re.compile(r"^\d+\s|\s\d+$|[\s.-]")
_INVALID_CHARACTER = re.compile(r"[^A-Za-z*]")
_MIN_NUCLEOTIDE_FRACTION = 0.9
# A shorter peptide can consist of A, C, G, T and N by chance.
_MIN_DETECTION_LENGTH = 20
_NUCLEOTIDE_MESSAGE = "appears to contain nucleotides (DNA or RNA). Translate it to protein."
_BATCH_CHARACTERS = 500_000
_RECORD_OVERHEAD = 100  # characters that each record adds to the size of a batch
_MAX_TRACKED_IDS = 1_000_000


class Record(NamedTuple):
    """One protein, as :func:`read_fasta` returns it.

    Attributes
    ----------
    id : str
        The first word of the header.
    description : str
        The rest of the header.
    sequence : str
        The residues, in upper case.

    Examples
    --------
    >>> from kdaloc import Record
    >>> Record("P0A910", "Outer membrane protein A", "MKKTAIAIAV").sequence
    'MKKTAIAIAV'
    """

    id: str
    description: str
    sequence: str


def read_fasta(path: StrPath) -> list[Record]:
    """Read the proteins of a FASTA file.

    Parameters
    ----------
    path : str or path
        A UTF-8 file, which may be compressed, or ``"-"`` for standard input.

    Returns
    -------
    list of :class:`Record`
        The proteins in file order, in upper case, without gaps or a final ``*``.

    Raises
    ------
    InputError
        For nucleotides, a malformed line, a protein of over 100,000 residues or a file over 1 GB.

    Warns
    -----
    InputWarning
        When an empty record is skipped, a repeated id is kept, or an internal ``*`` becomes X.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from kdaloc import read_fasta
    >>> with TemporaryDirectory() as directory:
    ...     path = Path(directory, "proteins.fasta")
    ...     _ = path.write_text(">p1 a porin\\nmkkl\\nLVAE*\\n")
    ...     read_fasta(path)
    [Record(id='p1', description='a porin', sequence='MKKLLVAE')]
    """
    records = parse_fasta(read_lines(path, _MAX_FILE_SIZE), path)
    return [*batch for batch in validate_in_batches(records, path)]


def validate_in_batches(records: Iterable[Record], path: StrPath) -> Iterator[list[Record]]:
    """Apply the rules of `read_fasta` to a stream, with a bounded number of records in memory."""
    id_hashes: set[int] = set()
    for batch in _batch_records(records):
        empty_ids = [record.id for record in batch if not record.sequence]
        _warn_about_ids(path, "skipped, with no sequence", empty_ids)
        batch = [record for record in batch if record.sequence]
        if not id_hashes and _are_nucleotides([record.sequence for record in batch]):
            raise InputError(f"{path} {_NUCLEOTIDE_MESSAGE}")

        id_counts = Counter(record.id for record in batch)
        repeated_ids = [key for key in id_counts if id_counts[key] > 1 or hash(key) in id_hashes]
        _warn_about_ids(path, "repeated id, all records kept", repeated_ids)
        if len(id_hashes) < _MAX_TRACKED_IDS:
            id_hashes.update(map(hash, id_counts))

        ids_with_stops = [record.id for record in batch if "*" in record.sequence]
        _warn_about_ids(path, "internal stop (*) read as X", ids_with_stops)
        if ids_with_stops:
            batch = [
                record._replace(sequence=record.sequence.replace("*", "X")) for record in batch
            ]
        if batch:
            yield batch
    if not id_hashes:
        raise InputError(f"{path} contains no sequence.")


def format_fasta(records: Iterable[Record]) -> str:
    """Return the text of a FASTA file with one line for each sequence."""
    lines = []
    for record in records:
        lines += [f">{record.id} {record.description}".rstrip(), record.sequence]
    return "".join(f"{line}\n" for line in lines)


def parse_fasta(lines: Iterable[str], path: StrPath) -> Iterator[Record]:
    """Yield every record, including empty ones. `path` names the source in errors."""
    header: list[str] = []  # the id and, if present, the description
    fragments: list[str] = []
    length = 0
    for line_number, raw_line in enumerate(lines, 1):
        # Concatenated Windows files have byte-order marks in the middle.
        line = raw_line.lstrip("\ufeff").strip()
        if not line or line[0] in ";#":
            continue
        if line[0] == ">":
            if header:
                yield _make_record(header, fragments)
            header = line[1:].split(maxsplit=1)
            fragments, length = [], 0
            if not header:
                raise InputError(f"{path}, line {line_number}: the header has no id.")
            continue
        if not header:
            raise InputError(f"{path}, line {line_number}: expected a FASTA header, with '>'.")
        if not (line.isascii() and line.isalpha()):
            line = _FORMATTING.sub("", line)
            if invalid := _INVALID_CHARACTER.search(line):
                cause = f"{invalid[0]!r} in {header[0]} is not an amino acid."
                raise InputError(f"{path}, line {line_number}: {cause}")
        fragments.append(line)
        length += len(line)
        if length > MAX_SEQUENCE_LENGTH:
            cause = f"is over the limit of {MAX_SEQUENCE_LENGTH:,} residues."
            if _are_nucleotides(["".join(fragments).upper()]):
                cause = _NUCLEOTIDE_MESSAGE
            raise InputError(f"{path}, line {line_number}: {header[0]} {cause}")
    if header:
        yield _make_record(header, fragments)


def _make_record(header: list[str], fragments: list[str]) -> Record:
    return Record(header[0], "".join(header[1:]), "".join(fragments).upper().rstrip("*"))


def _batch_records(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += _RECORD_OVERHEAD + len(record.sequence) + len(record.description)
        if size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    yield batch


def _are_nucleotides(sequences: list[str]) -> bool:
    """Decide by a majority of records, so that one long low-complexity protein cannot."""
    nucleotide_count = 0
    for sequence in sequences:
        other_letters = sequence.encode().translate(None, b"ACGTUN")
        nucleotide_count += len(other_letters) / len(sequence) < 1 - _MIN_NUCLEOTIDE_FRACTION
    total_length = sum(map(len, sequences))
    return nucleotide_count > len(sequences) / 2 and total_length >= _MIN_DETECTION_LENGTH


def _warn_about_ids(path: StrPath, problem: str, ids: list[str]) -> None:
    if ids:
        warnings.warn(f"{path}: {problem}: {', '.join(ids)}", InputWarning, stacklevel=3)
