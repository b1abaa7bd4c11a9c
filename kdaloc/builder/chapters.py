"""A chapter's source, its parameters, and the page that is built from it."""

import ast
import copy
import re
import warnings
from functools import cached_property
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode

import kdaloc
from kdaloc.errors import InputError, InputWarning

_PUBLIC_NAME = re.compile(rf"(?<![`\[])`({'|'.join(kdaloc.__all__)})`(?!`)")


class Chapter:
    """A jupytext pair, of which the ``.py`` file is the source."""

    def __init__(self, path: Path) -> None:
        self.name = path.stem
        self.notebook = jupytext.read(path)
        paired_path = path.with_suffix(".ipynb")
        is_newer = paired_path.exists() and paired_path.stat().st_mtime > path.stat().st_mtime
        if is_newer and _get_sources(jupytext.read(paired_path)) != _get_sources(self.notebook):
            message = f"{paired_path.name} has changes that its source, {path.name}, lacks."
            warnings.warn(f"{message} Run `jupytext --sync` on it.", InputWarning, stacklevel=2)

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The values that the ``parameters`` cell assigns."""
        sources = [cell.source for cell in self.notebook.cells if has_tag(cell, "parameters")]
        values: dict[str, Any] = {}
        try:
            for statement in ast.parse("\n".join(sources)).body:
                match statement:
                    case ast.Assign([ast.Name(name)], value):
                        values[name] = ast.literal_eval(value)
                    case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                        values[name] = ast.literal_eval(value)
        except SyntaxError, ValueError:
            raise InputError(f"{self.name}: the parameters cell must assign literals.") from None
        return values

    def parse_overrides(self, parameters: dict[str, str]) -> dict[str, Any]:
        """Parse those of `parameters` that this chapter has, and omit any equal to its default."""
        values = {
            name: _parse_value(name, text, self.defaults[name])
            for name, text in parameters.items()
            if name in self.defaults
        }
        return {name: value for name, value in values.items() if value != self.defaults[name]}

    def make_standalone(self, repository_url: str | None = None) -> NotebookNode:
        """Return an unpaired copy, with the URL from which kdaloc can be installed."""
        notebook = copy.deepcopy(self.notebook)
        notebook.metadata.pop("jupytext", None)
        if repository_url:
            for cell in get_code_cells(notebook):
                cell.source = cell.source.replace("git+ADDRESS", f"git+{repository_url}")
        return notebook

    def make_page(self, executed: NotebookNode | None) -> NotebookNode:
        """Combine the current prose with the outputs of an execution of the same code."""
        page = self.make_standalone()
        if executed is None:
            note = "> **Not run.** This build left the chapter out, so it shows no results."
            page.cells.insert(1, NotebookNode(cell_type="markdown", metadata={}, source=note))
        else:
            page.metadata.language_info = executed.metadata.language_info
            _copy_outputs(executed, page)
        for index, cell in enumerate(page.cells):
            cell.id = f"cell-{index}"  # jupytext's random ids would invalidate Sphinx's cache
            if cell.cell_type == "markdown":
                cell.source = _PUBLIC_NAME.sub(r"{py:obj}`~kdaloc.\1`", cell.source)
        return page


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def get_code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the code cells, except the one that papermill injects."""
    cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    return [cell for cell in cells if not has_tag(cell, "injected-parameters")]


def _get_sources(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells]


def _parse_value(name: str, text: str, default: Any) -> Any:
    """Parse a command-line value as the type of `default`."""
    if isinstance(default, str):
        return text
    try:
        value = ast.literal_eval(text)
    except SyntaxError, ValueError:
        value = text
    accepted_types = (float, int) if type(default) is float else (type(default),)
    if default is not None and type(value) not in accepted_types:
        raise InputError(f"The parameter {name} takes a value like {default!r}; got {text!r}.")
    return value


def _copy_outputs(executed: NotebookNode, page: NotebookNode) -> None:
    injected = [cell.source for cell in executed.cells if has_tag(cell, "injected-parameters")]
    for cell, executed_cell in zip(get_code_cells(page), get_code_cells(executed), strict=True):
        cell.outputs, cell.execution_count = executed_cell.outputs, executed_cell.execution_count
        if has_tag(cell, "parameters"):
            cell.source = "\n\n".join([cell.source, *injected]).strip()
        # JupyterLab reads an image's alt text from the output, and MyST-NB from the cell.
        for output in cell.outputs:
            if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                cell.metadata["mystnb"] = {**cell.metadata.get("mystnb", {}), "image": {"alt": alt}}
