"""`kdaloc grade`: a CSV of scores, feedback for each student, and the written answers."""

from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path
from textwrap import indent
from typing import IO

from joblib import Parallel, delayed
from tqdm import tqdm

from kdaloc.course.assignments import find_sources, make_solution_notebook
from kdaloc.course.autograder import GradeResult, get_grade_id, grade_submission
from kdaloc.course.submissions import find_submissions
from kdaloc.errors import InputError
from kdaloc.io.delimited import write_rows
from kdaloc.io.output import write_directory_atomically
from kdaloc.io.paths import make_file_names


def grade_export(
    export_path: Path,
    stream: IO[str],
    output_directory: Path | None,
    seed: int | None,
    timeout: int,
) -> Path:
    """Write the CSV to `stream`, and the feedback into a new directory, which is returned."""
    find_sources()  # fail before any work if the assignments are unavailable
    default_paths = (Path("feedback" if n == 1 else f"feedback-{n}") for n in count(1))
    output_directory = output_directory or next(path for path in default_paths if not path.exists())
    with write_directory_atomically(output_directory) as temporary_directory:
        submissions = find_submissions(export_path)
        tasks = (delayed(grade_submission)(submission, seed, timeout) for submission in submissions)
        pending_results = Parallel(n_jobs=-1, return_as="generator")(tasks)
        results = list(tqdm(pending_results, unit=" notebooks", disable=None))
        if not results:
            raise InputError(f"{export_path} contains no notebook.")
        write_rows(stream, _make_score_rows(results), delimiter=",")

        file_names = make_file_names([f"{r.student}-{r.assignment}" for r in results], ".txt")
        feedback = dict(zip(file_names, map(_format_feedback, results), strict=True))
        _write_text_files(temporary_directory / "students", feedback)
        _write_text_files(temporary_directory / "written", _collect_written_answers(results))
    return output_directory


def _write_text_files(directory: Path, texts: dict[str, str]) -> None:
    directory.mkdir()
    for file_name, text in texts.items():
        (directory / file_name).write_text(text, encoding="utf-8", errors="replace")


def _make_score_rows(results: list[GradeResult]) -> Iterator[list[object]]:
    questions = list(dict.fromkeys(question for result in results for question in result.scores))
    yield ["student", "file", "assignment", "score", "max_score", *questions, "note"]
    for result in results:
        scores = result.scores
        earned = round(sum(score.earned for score in scores.values()))
        possible = round(sum(score.possible for score in scores.values()))
        question_scores = [
            round(scores[name].earned) if name in scores else "" for name in questions
        ]
        yield [
            result.student,
            result.file,
            result.assignment,
            earned,
            possible,
            *question_scores,
            result.note,
        ]


def _format_feedback(result: GradeResult) -> str:
    lines = [f"{result.student}: {result.file}", result.note]
    for question, (earned, possible, comment) in result.scores.items():
        lines += [f"{question}: {earned:g} of {possible:g}", indent(comment, "    ")]
    return "\n".join([*filter(None, lines), "Written answers are marked separately.\n"])


def _collect_written_answers(results: list[GradeResult]) -> dict[str, str]:
    """Return a file per written question: its rubric, the model answer and all the answers."""
    texts = {}
    for assignment in {result.assignment for result in results} - {""}:
        for question, model_answer in pairwise(make_solution_notebook(assignment, seed=0).cells):
            grade_id = get_grade_id(model_answer)
            if not grade_id.startswith("written-"):
                continue
            sections = [question.source, model_answer.source]
            for result in results:
                if result.assignment == assignment:
                    answer = indent(result.written_answers[grade_id] or "(no answer)", "    ")
                    sections.append(f"----- {result.student} ({result.file})\n{answer}")
            texts[f"{assignment}-{grade_id}.txt"] = "\n\n".join(sections) + "\n"
    return texts
