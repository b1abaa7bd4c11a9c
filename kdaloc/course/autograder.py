"""Grading one submission against the instructor's checks."""

import json
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
lazy from nbgrader.utils import determine_grade

from kdaloc.course.assignments import (
    SEED_LINE,
    find_sources,
    make_solution_notebook,
    make_student_notebook,
)
from kdaloc.course.execution import execute_cells
from kdaloc.course.submissions import Submission

_INSTALL_COMMAND = re.compile(
    r"^([ \t]*)[%!]?(?:python3? -m )?(?:pip3?|conda|mamba|uv pip) install\b.*$", re.MULTILINE
)
_SUPPRESS_OUTPUT = """import os, sys
sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")
exit = quit = sys.exit"""
_HIDDEN_FAILURE_COMMENT = "It passes the check that you can see, but not those on other inputs."


class QuestionScore(NamedTuple):
    earned: float
    possible: float
    comment: str


@dataclass
class GradeResult:
    student: str
    file: str
    assignment: str = ""
    note: str = ""
    scores: dict[str, QuestionScore] = field(default_factory=dict)
    written_answers: dict[str, str] = field(default_factory=dict)


class _SubmittedCell(NamedTuple):
    cell_type: str
    grade_id: str
    source: str


def grade_submission(submission: Submission, seed: int | None, timeout: int) -> GradeResult:
    """Execute the student's own cells, and then the instructor's copy of every check."""
    student, file = submission.student, submission.file
    if submission.error:
        return GradeResult(student, file, note=submission.error)
    try:
        cells = [
            _SubmittedCell(cell["cell_type"], get_grade_id(cell), "".join(cell["source"]))
            for cell in json.loads(submission.content)["cells"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        return GradeResult(student, file, note=f"corrupt notebook: {error}")
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    assignment = _detect_assignment(code)
    if not assignment:
        return GradeResult(student, file, note="not one of the assignments")

    if seed is None:
        seed_match = SEED_LINE.search(code)
        seed = int(seed_match[1]) if seed_match else 0
    solution_cells = make_solution_notebook(assignment, seed).cells
    template_cells = make_student_notebook(assignment, seed).cells
    template_sources = {cell.source.strip() for cell in template_cells}
    # Each check runs twice: the visible part gives feedback, and the full one gives the score.
    check_pairs = [
        (visible, full)
        for visible, full in zip(template_cells, solution_cells, strict=True)
        if get_grade_id(full).startswith("check-")
    ]
    student_cells = _prepare_student_cells(cells, solution_cells, template_sources)
    failure_count = execute_cells(student_cells, [*pair for pair in check_pairs], timeout)

    result = GradeResult(student, file, assignment)
    if failure_count:
        result.note = f"{failure_count} cells crashed or timed out"
    for visible, full in check_pairs:
        result.scores[get_grade_id(full).removeprefix("check-")] = _score_check(visible, full)
    for grade_id in map(get_grade_id, solution_cells):
        if grade_id.startswith("written-"):
            result.written_answers[grade_id] = _extract_answer(grade_id, cells, template_sources)
    return result


def get_grade_id(cell: Any) -> str:
    """Return a cell's nbgrader id, or "" if it has none."""
    return str(cell.get("metadata", {}).get("nbgrader", {}).get("grade_id", ""))


def _detect_assignment(code: str) -> str:
    """Return the assignment with the most of its functions defined in `code`, or ""."""
    defined_names = set(re.findall(r"def (\w+)", code))
    match_counts = {}
    for assignment, path in find_sources().items():
        required_names = re.findall(r'answer="(\w+)"', path.read_text("utf-8"))
        match_counts[assignment] = len(defined_names.intersection(required_names))
    best = max(match_counts, key=match_counts.__getitem__)
    return best if match_counts[best] else ""


def _prepare_student_cells(
    cells: list[_SubmittedCell], solution_cells: list[NotebookNode], template_sources: set[str]
) -> list[NotebookNode]:
    """Return the instructor's setup, the student's code without installs, and the imports again."""
    setup = next(cell.source for cell in solution_cells if cell.cell_type == "code")
    # Skip unmodified template cells, so that a pasted stub cannot redefine an answer.
    student_sources = [
        _INSTALL_COMMAND.sub(r"\1pass", cell.source)
        for cell in cells
        if cell.cell_type == "code" and cell.source.strip() not in template_sources
    ]
    # Restore the names that the checks use, in case the student's cells have rebound them.
    bindings = [line for line in setup.splitlines() if line.startswith(("import", "from", "SEED"))]
    sources = [f"{_SUPPRESS_OUTPUT}\n{setup}", *student_sources, "\n".join(bindings)]
    return [new_code_cell(source) for source in sources]


def _score_check(visible: NotebookNode, full: NotebookNode) -> QuestionScore:
    earned, possible = determine_grade(full)
    if earned == possible:
        return QuestionScore(earned, possible, "")
    error = next((output for output in visible.outputs if output.output_type == "error"), None)
    comment = f"{error.ename}: {error.evalue[:1000]}" if error else _HIDDEN_FAILURE_COMMENT
    return QuestionScore(earned or 0, possible, comment)


def _extract_answer(grade_id: str, cells: list[_SubmittedCell], template_sources: set[str]) -> str:
    """Return a written answer's cell, with any text cells that the student added after it."""
    paragraphs = []
    current_id = ""
    for cell in cells:
        current_id = cell.grade_id or current_id
        is_student_text = cell.cell_type != "code" and cell.source.strip() not in template_sources
        if current_id == grade_id and is_student_text:
            paragraphs.append(cell.source)
    return "\n\n".join(dict.fromkeys(paragraphs))
