"""A chapter's computed prose: sentences, tables, captions and checked conclusions.

All of it is plain Markdown output, which renders the same in the book and in JupyterLab.
"""

import base64
import html
import inspect
import io
import re
import textwrap
import warnings
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from IPython.display import Image, Markdown, display
from matplotlib import pyplot as plt
from matplotlib.figure import Figure
from tabulate import tabulate

from kdaloc import plots
from kdaloc.errors import InputError
from kdaloc.studies import stored

# The values for which the chapters' conclusions were written. They are kept apart from the
# parameter cells, so that a reader who edits a cell gets notes instead of failed checks.
REFERENCE_PARAMETERS = {"dataset": "gram-negative", "seed": 0, "runs": 1000, "model_name": "fast"}

_MIN_PROTEIN_COUNT, _MIN_FAMILY_COUNT = 20, 10
_ASCII_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
_SLIDER_HANDLER = (
    "this.closest('div').querySelectorAll('img').forEach((image, i) =>"
    " image.style.display = i == this.value ? 'block' : 'none')"
)


def escape_markdown(text: object) -> str:
    """Return Markdown that renders a label or a name literally, on one line."""
    single_line = " ".join(plots.format_label(str(text)).split())
    return _ASCII_PUNCTUATION.sub(r"\\\g<0>", single_line)


def join_names(names: Iterable[object]) -> str:
    """Escape names, and join them as in a sentence.

    >>> join_names("abc"), join_names("a"), join_names([])
    ('a, b and c', 'a', 'none')
    """
    *leading, last = [*map(escape_markdown, names)] or ["none"]
    return f"{', '.join(leading)} and {last}" if leading else last


def format_accuracy(is_correct: np.ndarray) -> str:
    """Format the fraction of true values, with its binomial standard error.

    >>> format_accuracy(np.arange(100) < 80)
    '80.0% ± 4.0'
    """
    accuracy = np.mean(is_correct)
    standard_error = np.sqrt(accuracy * (1 - accuracy) / len(is_correct))
    return f"{accuracy:.1%} ± {100 * standard_error:.1f}"


def check_dataset_size(families: np.ndarray) -> None:
    """Raise an InputError if there are too few proteins or families to split into folds."""
    protein_count, family_count = len(families), len(set(families))
    if protein_count < _MIN_PROTEIN_COUNT or family_count < _MIN_FAMILY_COUNT:
        raise InputError(
            f"The book needs {_MIN_PROTEIN_COUNT} proteins in {_MIN_FAMILY_COUNT} unrelated "
            f"families; the data set has {protein_count} in {family_count}."
        )


class Page:
    """The output of one chapter, given the current value of each of its `parameters`."""

    def __init__(self, chapter_number: int | None, **parameters: object) -> None:
        if unknown := sorted(parameters.keys() - REFERENCE_PARAMETERS.keys()):
            raise InputError(f"kdaloc.pages.REFERENCE_PARAMETERS has no value for {unknown}.")
        self.is_reference_run = parameters.items() <= REFERENCE_PARAMETERS.items()
        self._figure_prefix = f"{chapter_number}." if chapter_number else ""
        self._figure_numbers: dict[str, int] = {}
        plots.apply_style()
        warnings.showwarning = lambda message, *_, **__: self.show_note(escape_markdown(message))
        warnings.filterwarnings("ignore", "The least populated class")
        if not self.is_reference_run:
            self.show_note(
                "This page was run with other data or parameters. Its numbers and figures are "
                "computed from them, but its conclusions were written for the default data."
            )

    def show_text(self, text: str) -> None:
        """Show Markdown."""
        display(Markdown(text))

    def show_note(self, text: str) -> None:
        """Show a remark as a block quotation."""
        self.show_text(f"> **Note.** {text}")

    def skip(self, reason: str) -> None:
        """State why a section does not apply to these data."""
        self.show_text(f"> **Skipped.** {reason}")

    def conclude(self, holds: object, text: str) -> None:
        """State a conclusion. If it is false, fail in a reference run, and otherwise mark it."""
        if holds:
            self.show_text(text)
        elif self.is_reference_run:
            raise AssertionError(f"The results no longer support this conclusion: {text}")
        else:
            self.show_text(f"> **True of the default data, but not of this run:** {text}")

    def show_table(self, table: pd.DataFrame, digits: int = 3) -> None:
        """Show a table, with its index as the first columns."""
        level_count = table.index.nlevels
        headers = [*(name or "" for name in table.index.names), *table.columns]
        rows = []
        for index, *values in table.itertuples():
            index_cells = map(escape_markdown, index if level_count > 1 else [index])
            rows.append([*index_cells, *(_format_cell(value, digits) for value in values)])
        markdown = tabulate(
            rows,
            headers=list(map(escape_markdown, headers)),
            tablefmt="pipe",
            colalign=["left"] * level_count + ["right"] * table.shape[1],
            disable_numparse=True,
        )
        self.show_text(markdown)

    def show_figure(self, figure: Figure, caption: str, alt: str) -> None:
        """Show a numbered figure. `caption` interprets it, and `alt` describes what is drawn."""
        display(Image(_render_png(figure), alt=alt, width=round(100 * figure.get_figwidth())))
        self._show_caption(caption, alt)

    def show_slider(
        self, name: str, frames: dict[str, Figure], start: int, caption: str, alt: str
    ) -> None:
        """Show the figure at index `start`, with a slider that needs no kernel and no network."""
        pngs = [base64.b64encode(_render_png(frame, dpi=110)).decode() for frame in frames.values()]
        elements = [
            f'<label>{html.escape(name)} <input type="range" min="0" max="{len(frames) - 1}"'
            f' value="{start}" autocomplete="off" style="width: 60%" oninput="{_SLIDER_HANDLER}">'
            "</label>"
        ]
        for index, (value, png) in enumerate(zip(frames, pngs, strict=True)):
            frame_alt = html.escape(f"{alt} {name} = {value}.")
            style = f"max-width: 100%; display: {'block' if index == start else 'none'}"
            source = f"data:image/png;base64,{png}"
            elements.append(f'<img src="{source}" alt="{frame_alt}" style="{style}">')
        slider = f'<div class="slider">{"".join(elements)}</div>'
        display({"text/html": slider, "image/png": pngs[start]}, raw=True)
        self._show_caption(caption, alt)

    def show_provenance(self, study: str, reason: str) -> None:
        """State that what follows is a stored result, and the command that recomputes it."""
        provenance = stored.load_provenance(study)
        versions = ", ".join(f"{name} {value}" for name, value in provenance["versions"].items())
        command = provenance["command"]
        self.show_text(f"> **Stored result.** {reason} `{command}` made it, with {versions}.")

    def show_source(self, function: Any) -> None:
        """Show a function's source code, so that the page always matches the package."""
        self.show_text(f"```python\n{textwrap.dedent(inspect.getsource(function))}```")

    def _show_caption(self, caption: str, figure_key: str) -> None:
        """Number a figure. Rerunning its cell, with the same `figure_key`, keeps the number."""
        number = self._figure_numbers.setdefault(figure_key, len(self._figure_numbers) + 1)
        self.show_text(f"**Figure {self._figure_prefix}{number}.** {caption}")


def _format_cell(value: object, digits: int) -> str:
    if isinstance(value, Real) and not isinstance(value, Integral):
        return "–" if np.isnan(float(value)) else f"{value:.{digits}f}"
    return escape_markdown(value)


def _render_png(figure: Figure, dpi: int = 160) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    plt.close(figure)
    return buffer.getvalue()
