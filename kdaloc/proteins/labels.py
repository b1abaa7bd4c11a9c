"""Tables of protein ids and labels."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from kdaloc.errors import InputError
from kdaloc.io.delimited import (
    ID_COLUMN_NAMES,
    LABEL_COLUMN_NAMES,
    Row,
    detect_delimiter,
    normalize_column_name,
    normalize_labels,
    split_rows,
)
from kdaloc.io.text import read_lines

_MAX_FILE_SIZE = 100e6


class _Layout(NamedTuple):
    id_column: int
    label_column: int
    data_rows: list[Row]


def read_labels(path: Path, is_id: Callable[[str], bool]) -> list[tuple[str, str]]:
    """Return the distinct (id, label) pairs of a table, in order.

    `is_id` recognizes the ids that the table should contain. That determines the delimiter and
    the id column, and distinguishes a header from the first data row.
    """
    lines = list(read_lines(path, _MAX_FILE_SIZE))
    rows = list(split_rows(lines, detect_delimiter(lines, path, is_id), path))
    id_column, label_column, data_rows = _detect_layout(rows, is_id, path)
    if not data_rows:
        raise InputError(f"{path} has a header, but no data rows.")

    ids, labels = [], []
    for row in data_rows:
        protein_id, label = row.get_cell(id_column), row.get_cell(label_column)
        if not protein_id or not label:
            raise InputError(f"{path}, line {row.line_number}: expected both an id and a label.")
        ids.append(protein_id.removeprefix(">"))
        labels.append(label)
    return list(dict.fromkeys(zip(ids, normalize_labels(labels, path), strict=True)))


def _detect_layout(rows: list[Row], is_id: Callable[[str], bool], path: Path) -> _Layout:
    """Find the columns from the last header above the first known id, or else from the cells."""
    id_counts = Counter(
        column for row in rows for column, cell in enumerate(row.cells) if is_id(cell)
    )
    id_row_indices = (index for index, row in enumerate(rows) if any(map(is_id, row.cells)))
    first_id_index = next(id_row_indices, len(rows))
    for header_index in reversed(range(first_id_index)):
        names = [normalize_column_name(cell) for cell in rows[header_index].cells]
        if len(names) > 1 and not set(names).isdisjoint(LABEL_COLUMN_NAMES):
            return _detect_layout_from_header(names, rows[header_index + 1 :], id_counts, path)

    preamble, body = rows[:first_id_index], rows[first_id_index:]
    if not body:
        raise InputError(f"{path}: no row contains a known protein id and a label.")
    columns = sorted({column for row in body for column, cell in enumerate(row.cells) if cell})
    if len(columns) != 2:
        raise InputError(
            f"{path} has {len(columns)} columns and no header that identifies the labels. Keep two "
            "columns, or add a header with 'id' and 'label'."
        )
    id_column, label_column = sorted(columns, key=lambda column: -id_counts[column])
    # A preamble row with one of the table's labels is a data row with an unknown id.
    labels = {row.get_cell(label_column) for row in body} - {""}
    unknown_id_rows = [row for row in preamble if row.get_cell(label_column) in labels]
    return _Layout(id_column, label_column, unknown_id_rows + body)


def _detect_layout_from_header(
    names: list[str], data_rows: list[Row], id_counts: Counter[int], path: Path
) -> _Layout:
    for line_number, cells in data_rows:
        if len(cells) > len(names):
            raise InputError(
                f"{path}, line {line_number}: the row has {len(cells)} columns; the header has "
                f"{len(names)}."
            )
    label_column = next(names.index(name) for name in LABEL_COLUMN_NAMES if name in names)
    named_id_columns = [names.index(name) for name in ID_COLUMN_NAMES if name in names]
    candidates = [c for c in [*named_id_columns, *range(len(names))] if c != label_column]
    id_column = max(candidates, key=lambda column: id_counts[column])
    return _Layout(id_column, label_column, data_rows)
