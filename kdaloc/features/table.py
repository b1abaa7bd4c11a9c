"""A user's table of numeric features with a column of labels."""

import re
import warnings
from collections.abc import Iterator
from itertools import chain, compress, dropwhile, islice
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
import pandas as pd

from kdaloc.errors import InputError, InputWarning
from kdaloc.io.delimited import (
    ID_COLUMN_NAMES,
    LABEL_COLUMN_NAMES,
    SAMPLE_ROW_COUNT,
    Row,
    detect_delimiter,
    normalize_column_name,
    normalize_labels,
    split_rows,
)
from kdaloc.io.text import read_lines
from kdaloc.learning.duplicates import group_duplicate_rows

_MAX_FILE_SIZE = 500e6
_NUMERIC_PREFIX = re.compile(r"\W?\d")


class FeatureTable(NamedTuple):
    ids: list[str]
    X: np.ndarray
    labels: np.ndarray
    groups: np.ndarray  # from a column named family or group; otherwise identical rows
    duplicate_groups: np.ndarray  # identical rows
    columns: list[str]


def read_feature_table(path: Path, label: str | None = None) -> FeatureTable:
    """Read a CSV or TSV file with a header. Every column but label, id and family is a feature."""
    header, rows, delimiter = _read_header(path)
    role_columns = _find_role_columns(header, label, path)
    role_values: dict[str, list[str]] = {role: [] for role in role_columns}
    parser = _NumberParser(header, delimiter, path)
    line_numbers, vectors = [], []
    for line_number, cells in rows:
        if len(cells) > len(header):
            raise InputError(
                f"{path}, line {line_number}: the row has {len(cells)} columns; the header has "
                f"{len(header)}."
            )
        cells += [""] * (len(header) - len(cells))
        for role, column in role_columns.items():
            role_values[role].append(cells[column])
            cells[column] = "0"  # a placeholder, so that the whole row parses in one call
        if not role_values["label"][-1]:
            raise InputError(f"{path}, line {line_number}: the row has no label.")
        line_numbers.append(line_number)
        vectors.append(parser.parse_row(cells, line_number))

    is_feature = parser.find_numeric_columns()
    is_feature[list(role_columns.values())] = False
    if not is_feature.any():
        raise InputError(f"{path} has no numeric feature column.")
    X = np.array([vector[is_feature] for vector in vectors])
    duplicate_groups = group_duplicate_rows(X)
    # A row with a blank family is grouped only with its duplicates.
    families = role_values.get("family", [""] * len(X))
    group_keys = [name or index for name, index in zip(families, duplicate_groups, strict=True)]
    return FeatureTable(
        ids=role_values.get("id", [f"line {line_number}" for line_number in line_numbers]),
        X=X,
        labels=np.array(normalize_labels(role_values["label"], path)),
        groups=pd.factorize(np.array(group_keys, object))[0],
        duplicate_groups=duplicate_groups,
        columns=list(compress(header, is_feature)),
    )


class _NumberParser:
    """Parses rows, and records which columns are numeric and which cells are invalid."""

    def __init__(self, header: list[str], delimiter: str, path: Path) -> None:
        self._header, self._path = header, path
        self._allows_decimal_comma = delimiter != ","
        self._is_numeric = np.zeros(len(header), bool)
        self._first_invalid_cells: dict[int, tuple[int, str]] = {}  # column: line number, text
        self._decimal_mark_examples: dict[str, str] = {}

    def parse_row(self, cells: list[str], line_number: int) -> np.ndarray:
        """Return the value of each cell, or NaN."""
        # Invalidate underscores, or float() would read the sample code 12_3 as 123.
        text = "\t".join(cells).replace("−", "-").replace("_", "?")
        if self._allows_decimal_comma:
            text = text.replace(",", ".")
        values = np.fromiter(map(_parse_float, text.split("\t")), float)
        is_number = ~np.isnan(values)
        if self._allows_decimal_comma:
            self._check_decimal_marks(list(compress(cells, is_number)), line_number)
        self._is_numeric |= is_number
        for column in np.flatnonzero(~np.isfinite(values)).tolist():
            self._first_invalid_cells.setdefault(column, (line_number, cells[column]))
            self._is_numeric[column] |= bool(_NUMERIC_PREFIX.match(cells[column]))
        return values

    def find_numeric_columns(self) -> np.ndarray:
        """Return a column mask. Warn about text columns, and reject partly numeric ones."""
        if text_columns := list(compress(self._header, ~self._is_numeric)):
            message = f"{self._path}: skipped non-numeric columns: {', '.join(text_columns)}"
            warnings.warn(message, InputWarning, stacklevel=3)
        for column, (line_number, text) in self._first_invalid_cells.items():
            if self._is_numeric[column]:
                raise InputError(
                    f"{self._path}, line {line_number}: {text!r} in the column "
                    f"{self._header[column]!r} is not a number."
                )
        return self._is_numeric

    def _check_decimal_marks(self, numbers: list[str], line_number: int) -> None:
        examples = self._decimal_mark_examples
        for mark in ".,":
            if mark not in examples and mark in "".join(numbers):
                examples[mark] = next(number for number in numbers if mark in number)
        if len(examples) > 1:
            raise InputError(
                f"{self._path}, line {line_number}: the table has both {examples['.']!r} and "
                f"{examples[',']!r}, so one mark may be a thousands separator. Save it with one "
                "decimal mark and no thousands separators."
            )


def _parse_float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan


def _read_header(path: Path) -> tuple[list[str], Iterator[Row], str]:
    """Return the header below any title rows, the data rows and the delimiter."""
    lines = list(read_lines(path, _MAX_FILE_SIZE))
    delimiter = detect_delimiter(lines, path)
    rows = split_rows(lines, delimiter, path)
    sample = list(islice(rows, SAMPLE_ROW_COUNT))
    median_width = median(len(row.cells) for row in sample) if sample else 0
    sample = list(dropwhile(lambda row: len(row.cells) < max(2, median_width - 1), sample))
    if len(sample) < 2:
        raise InputError(
            f"{path} must have a header and data rows, delimited by commas, semicolons or tabs."
        )
    return sample[0].cells, chain(sample[1:], rows), delimiter


def _find_role_columns(header: list[str], label: str | None, path: Path) -> dict[str, int]:
    """Return the index of the label column and, if present, of the id and family columns."""
    names = [normalize_column_name(name) for name in header]
    names_by_role = {
        "label": [normalize_column_name(label)] if label else [*LABEL_COLUMN_NAMES, "y"],
        "id": [*ID_COLUMN_NAMES, "sample", "index", "unnamed0", ""],
        "family": ["family", "group"],
    }
    role_columns: dict[str, int] = {}
    for role, role_names in names_by_role.items():
        columns = [names.index(name) for name in role_names if name in names]
        unassigned = [column for column in columns if column not in role_columns.values()]
        if unassigned:
            role_columns[role] = unassigned[0]
    if "label" not in role_columns:
        raise InputError(
            f"{path} has no column {label or 'label'}. Name the column of labels with --label. Its "
            f"columns are {', '.join(header[:50])}."
        )
    return role_columns
