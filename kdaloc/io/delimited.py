"""Delimited tables, as spreadsheets and people write them."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple
from unicodedata import normalize

from kdaloc.errors import InputError, InputWarning

# Normalized column names, in order of preference.
ID_COLUMN_NAMES = ("id", "proteinid", "seqid", "sequenceid", "accession", "entry", "identifier",
                   "locustag", "protein", "name")  # fmt: skip
LABEL_COLUMN_NAMES = ("label", "location", "localization", "localisation", "subcellularlocation",
                      "subcellularlocalization", "subcellularlocalisation", "class", "compartment",
                      "category", "target")  # fmt: skip
SAMPLE_ROW_COUNT = 50  # rows that are inspected to detect the layout
_FORMULA_PREFIXES = ("=", "+", "-", "@")


class Row(NamedTuple):
    line_number: int
    cells: list[str]

    def get_cell(self, column: int) -> str:
        """Return the cell at index `column`, or "" beyond the end of the row."""
        return self.cells[column] if column < len(self.cells) else ""


def detect_delimiter(
    lines: list[str], path: Path, is_id: Callable[[str], bool] | None = None
) -> str:
    """Return the delimiter that isolates the most known ids or, failing that, splits most lines.

    `is_id` recognizes the ids of a label table, which may also be delimited by spaces. Without
    it, the table is numeric, so the comma, a possible decimal mark, has the lowest priority.
    """
    sample = list(islice((line for line in lines if line.strip(" \t,;")), SAMPLE_ROW_COUNT))
    majority_count = len(sample) // 2 + 1

    def score_delimiter(delimiter: str) -> tuple[int, int]:
        if is_id:
            rows = [cells for _, cells in split_rows(lines, delimiter, path) if len(cells) > 1]
            if id_count := sum(any(map(is_id, cells)) for cells in rows):
                return id_count, 0
        return 0, min(sum(delimiter in line for line in sample), majority_count)

    return max("\t,; " if is_id else "\t;,", key=score_delimiter)


def split_rows(lines: Iterable[str], delimiter: str, path: Path) -> Iterator[Row]:
    """Yield the non-empty rows, with whitespace normalized and trailing empty cells removed."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            text = "".join(cells)
            if text.split() != [text]:  # skip the per-cell pass for a row without whitespace
                cells = [" ".join(cell.split()) for cell in cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from None


def normalize_column_name(name: str) -> str:
    """Remove case, whitespace and punctuation from a column name."""
    return re.sub(r"[\W_]", "", name.casefold())


def normalize_labels(labels: list[str], path: Path) -> list[str]:
    """Merge labels that differ only in case, width or a final period into the most frequent."""
    spelling_by_key: dict[str, str] = {}
    replacements = {}
    for label, _ in Counter(labels).most_common():
        key = normalize("NFKC", label).casefold().rstrip(".")
        replacements[label] = spelling_by_key.setdefault(key, label)
    changes = [f"{old!r} as {new!r}" for old, new in replacements.items() if old != new]
    if changes:
        warnings.warn(f"{path}: read {', '.join(changes)}.", InputWarning, stacklevel=2)
    return [replacements[label] for label in labels]


def write_rows(stream: IO[str], rows: Iterable[Iterable[object]], delimiter: str = "\t") -> None:
    """Write rows. Text that a spreadsheet would evaluate as a formula gets a leading apostrophe."""
    writer = csv.writer(stream, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_escape_formula, row) for row in rows)


def _escape_formula(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_PREFIXES)
    return f"'{cell}" if is_formula else cell
