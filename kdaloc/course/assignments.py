"""`kdaloc assignments`: nbgrader generates the student and solution notebooks from one source."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import jupytext
import nbformat
lazy from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions, LockCells

from kdaloc.errors import InputError, require_extra
from kdaloc.io.output import write_directory_atomically
from kdaloc.io.paths import COMPENDIUM_DIRECTORY, resolve_numbered_name

SEED_LINE = re.compile(r"^SEED = (\d+)$", re.MULTILINE)
_KERNEL_SPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
# The book's pages that students receive, and the name of each copy.
_HANDOUTS = {
    "students.md": "README.md",
    "installing.md": "installing.md",
    "capstone.md": "capstone.md",
}


def find_sources() -> dict[str, Path]:
    """Return the instructor's files by name, or raise an InputError if they cannot be used."""
    require_extra("course", "Making and grading assignments", "nbgrader")
    paths = sorted((COMPENDIUM_DIRECTORY / "notebooks" / "assignments").glob("*.py"))
    if not paths:
        raise InputError(
            "The assignments contain their solutions, so only a clone of the repository has them. "
            'Install kdaloc from a clone, with: pip install --editable ".[course]"'
        )
    return {path.stem: path for path in paths}


def make_solution_notebook(name: str, seed: int) -> nbformat.NotebookNode:
    """Convert the cells' `answer`, `check` and `written` keys to nbgrader's metadata."""
    notebook = jupytext.read(find_sources()[name])
    notebook.metadata = nbformat.from_dict({"kernelspec": _KERNEL_SPEC})
    for index, cell in enumerate(notebook.cells):
        source_metadata = cell.metadata
        role = next(
            (role for role in ("answer", "check", "written") if role in source_metadata), "given"
        )
        is_solution = role in ("answer", "written")
        metadata = {
            "grade": "points" in source_metadata,
            "solution": is_solution,
            "locked": not is_solution,
            "grade_id": f"{role}-{source_metadata.get(role, index)}",
            "schema_version": 3,
            "task": False,
        }
        if "points" in source_metadata:
            metadata["points"] = source_metadata["points"]
        cell.id = f"cell-{index}"
        cell.metadata = nbformat.from_dict({"nbgrader": metadata})
        cell.source = SEED_LINE.sub(f"SEED = {seed}", cell.source)
    return notebook


def make_student_notebook(name: str, seed: int) -> nbformat.NotebookNode:
    """Return the solution notebook without the solutions and the hidden checks."""
    notebook = make_solution_notebook(name, seed)
    for preprocessor in LockCells(), ClearSolutions(), ClearHiddenTests():
        notebook, _ = preprocessor.preprocess(notebook, {})
    return notebook


def write_assignments(output_directory: Path, only: Sequence[str], seed: int) -> list[str]:
    """Write `student` and `solution` into a new or empty directory. Return the names."""
    all_names = list(find_sources())
    names = [resolve_numbered_name(query, all_names, "assignment") for query in only] or all_names
    factories = {"student": make_student_notebook, "solution": make_solution_notebook}
    with write_directory_atomically(output_directory) as temporary_directory:
        for variant, make_notebook in factories.items():
            directory = temporary_directory / variant
            directory.mkdir()
            for name in names:
                nbformat.write(make_notebook(name, seed), directory / f"{name}.ipynb")
        for page_name, copy_name in _HANDOUTS.items():
            page_path = COMPENDIUM_DIRECTORY / "book" / page_name
            shutil.copyfile(page_path, temporary_directory / "student" / copy_name)
    return names
