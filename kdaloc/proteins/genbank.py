"""The proteins of a GenBank file, as annotation programs such as Prokka and Bakta write it."""

import warnings
from collections.abc import Iterable, Iterator

from Bio.GenBank.Scanner import GenBankScanner

from kdaloc.errors import InputError, InputWarning
from kdaloc.io.paths import StrPath
from kdaloc.proteins.fasta import Record, parse_fasta


class _LineReader:
    """The file interface that Biopython's scanner needs, with the position for error messages."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._lines = iter(lines)
        self.line_number = 0
        self.last_nonblank_line = ""

    def readline(self) -> str:
        line = next(self._lines, None)
        if line is None:
            return ""
        self.line_number += 1
        self.last_nonblank_line = line.strip() or self.last_nonblank_line
        return line + "\n"


def parse_genbank(lines: Iterable[str], path: StrPath) -> Iterator[Record]:
    """Yield each translated CDS under its locus tag. Pseudogenes are skipped."""
    reader = _LineReader(lines)
    # Unlike SeqIO, the scanner does not parse the LOCUS line, which Prokka often writes malformed.
    features = GenBankScanner().parse_cds_features(
        reader, tags2id=("locus_tag", "protein_id", "product")
    )
    untranslated_ids = []
    try:
        for cds_number, cds in enumerate(features, 1):
            qualifiers = cds.annotations
            tag = qualifiers.get("locus_tag") or qualifiers.get("protein_id") or f"cds{cds_number}"
            protein_id = "_".join(str(tag).split())
            if cds.seq is not None:
                header = f">{protein_id} {qualifiers.get('product', '')}"
                yield from parse_fasta([header, str(cds.seq)], f"{path}, {protein_id}")
            elif "pseudo" not in qualifiers and "pseudogene" not in qualifiers:
                untranslated_ids.append(protein_id)
        if reader.last_nonblank_line != "//":
            raise ValueError("The last record has no terminating //.")
    except InputError:
        raise
    except (ValueError, AssertionError, AttributeError, IndexError, TypeError) as error:
        raise InputError(
            f"{path}, line {reader.line_number}: truncated or malformed GenBank. {error}"
        ) from None
    if untranslated_ids:
        message = f"{path}: skipped, with no /translation: {', '.join(untranslated_ids)}"
        warnings.warn(message, InputWarning, stacklevel=2)
