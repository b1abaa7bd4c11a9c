"""The table that PSI-BLAST writes with ``-out_ascii_pssm``."""

import re

import numpy as np

from kdaloc.errors import InputError
from kdaloc.io.paths import StrPath
from kdaloc.io.text import read_text
from kdaloc.proteins.profiles import Profile
from kdaloc.proteins.residues import AMINO_ACIDS

MAX_PSSM_SIZE = 30e6  # 100,000 rows take 20 MB
_HEADER = re.compile(r"^[ \t]*((?:[A-Za-z][ \t]+){19,39}[A-Za-z])[ \t]*$", re.MULTILINE)
_SCORE_COUNT = len(AMINO_ACIDS)


def read_pssm(path: StrPath) -> Profile:
    """Read a PSI-BLAST profile, in the layout of any version.

    Parameters
    ----------
    path : str or path
        A file from ``psiblast -out_ascii_pssm``, which may be compressed.

    Returns
    -------
    :class:`Profile`
        The sequence and its scores. The row of a final ``*`` is dropped.

    Raises
    ------
    InputError
        For a truncated or malformed file. The message names the line.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from kdaloc import read_pssm
    >>> lines = [" ".join("ARNDCQEGHILKMFPSTWYV"), "1 M" + " -1" * 20, "2 K" + " 2" * 20]
    >>> with TemporaryDirectory() as directory:
    ...     path = Path(directory, "p1.pssm")
    ...     _ = path.write_text("\\n".join(lines))
    ...     profile = read_pssm(path)
    >>> profile.sequence, profile.scores.shape
    ('MK', (2, 20))
    """
    return parse_pssm(read_text(path, MAX_PSSM_SIZE), path)


def parse_pssm(text: str, path: StrPath) -> Profile:
    """Parse the text of a profile. `path` names the source in errors."""
    header = _HEADER.search(text)
    columns = "".join(header[1].split()).upper() if header else ""
    if header is None or sorted(columns[:_SCORE_COUNT]) != sorted(AMINO_ACIDS):
        if "::=" in text[:200]:
            raise InputError(
                f"{path}, line 1: this is ASN.1, as the BLAST website saves it, not a table "
                "of scores. Write the table with psiblast -out_ascii_pssm."
            )
        raise InputError(f"{path}, line 1: expected a header that lists the 20 amino acids.")

    first_line_number = text.count("\n", 0, header.end()) + 2
    # In narrow layouts, adjacent scores have no separator, as in "-6-10".
    lines = text[header.end() + 1 :].replace("-", " -").splitlines()
    footer_index = _find_footer(lines)
    numbered_lines = enumerate(lines[:footer_index], first_line_number)
    rows = {line_number: line for line_number, line in numbered_lines if line.strip()}
    if not rows:
        raise InputError(f"{path}, line {first_line_number}: the file ends before the first row.")
    table = _parse_rows(rows, len(columns), path)

    # PSI-BLAST, which adds 20 columns of percentages, ends its table with a blank line.
    ends_with_blank_line = not lines[-1].strip() and text.endswith("\n")
    if len(columns) > _SCORE_COUNT and footer_index == len(lines) and not ends_with_blank_line:
        raise InputError(f"{path}, line {max(rows)}: the file is truncated after this row.")
    footer = "\n".join(lines[footer_index:])
    if second_header := _HEADER.search(footer):
        line_number = (
            first_line_number + footer_index + footer.count("\n", 0, second_header.start())
        )
        raise InputError(f"{path}, line {line_number}: a second profile. Keep one in each file.")

    sequence = "".join(table["residue"].tolist()).upper().rstrip("*").replace("*", "X")
    if not sequence:
        raise InputError(f"{path}, line {first_line_number}: the profile has no residue.")
    column_order = [columns.index(residue) for residue in AMINO_ACIDS]
    return Profile(sequence, table["scores"][: len(sequence)].take(column_order, axis=1))


def _find_footer(lines: list[str]) -> int:
    """Return the index of the "K Lambda" line, in any capitalization, or len(lines)."""
    indices = (index for index, line in enumerate(lines) if "mbda" in line or "MBDA" in line)
    return next(indices, len(lines))


def _parse_rows(rows: dict[int, str], column_count: int, path: StrPath) -> np.ndarray:
    """Parse rows, keyed by line number, in one call. Only a failure is located row by row."""
    lines = list(rows.values())
    # Some layouts have information content and weight columns after the percentages.
    unused_count = max(len(lines[0].split()) - 2, column_count) - _SCORE_COUNT
    fields = [("position", "i4"), ("residue", "U2"), ("scores", "i4", (_SCORE_COUNT,))]
    dtype = np.dtype([*fields, ("unused", "S1", (unused_count,))])
    try:
        table = np.loadtxt(lines, dtype=dtype, comments=None, ndmin=1)
    except ValueError:
        for line_number, line in rows.items():
            try:
                np.loadtxt([line], dtype=dtype, comments=None)
            except ValueError:
                raise InputError(
                    f"{path}, line {line_number}: the row is truncated or malformed. Expected a "
                    f"position, a residue, 20 integer scores and {unused_count} more columns."
                ) from None
        raise

    residues = np.strings.upper(table["residue"])
    is_letter = (np.strings.str_len(residues) == 1) & (residues >= "A") & (residues <= "Z")
    is_in_order = table["position"] == np.arange(1, len(table) + 1)
    is_valid = (is_letter | (residues == "*")) & is_in_order
    if not is_valid.all():
        index = int(is_valid.argmin())
        line_number = list(rows)[index]
        raise InputError(
            f"{path}, line {line_number}: expected position {index + 1} and a residue."
        )
    return table


def format_pssm(profile: Profile, title: str) -> str:
    """Format a profile as PSI-BLAST does, with zeros for the statistics of the alignment."""
    lines = ["", title, " " * 9 + "".join(f"{residue:>4}" for residue in AMINO_ACIDS * 2)]
    for position, residue in enumerate(profile.sequence, 1):
        scores = "".join(f"{score:4d}" for score in profile.scores[position - 1])
        lines.append(f"{position:5d} {residue}  {scores} {'   0' * _SCORE_COUNT}  0.00 0.00")
    return "\n".join([*lines, "", " " * 22 + "K         Lambda", ""])
