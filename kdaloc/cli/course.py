"""The commands `assignments` and `grade`."""

from pathlib import Path

import click

from kdaloc.cli.common import ANY_PATH, log, open_output
lazy from kdaloc.course.assignments import write_assignments
lazy from kdaloc.course.grading import grade_export


@click.command("assignments")
@click.argument("output_directory", metavar="DIR", type=ANY_PATH)
@click.option("--only", multiple=True, metavar="NAME", help="Only this one, such as 2 or kda.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, help="The seed of the assignments' data."
)
def run_assignments(output_directory: Path, only: tuple[str, ...], seed: int) -> None:
    """Write the student and the solution notebooks. Needs a clone of the repository."""
    names = write_assignments(output_directory, only, seed)
    click.echo(f"Wrote {', '.join(names)}. Hand out only {output_directory / 'student'}.")


@click.command("grade")
@click.argument("export_path", metavar="DIR|ZIP", type=click.Path(exists=True, path_type=Path))
@click.option(
    "-o",
    "--out",
    "output_directory",
    type=ANY_PATH,
    help="A new directory for the feedback.  [default: feedback]",
)
@click.option(
    "--seed", type=click.IntRange(0), help="For the hidden inputs.  [default: each notebook's]"
)
@click.option(
    "--timeout", type=click.IntRange(1), default=30, help="The timeout per cell, in seconds."
)
def run_grade(
    export_path: Path, output_directory: Path | None, seed: int | None, timeout: int
) -> None:
    """Grade submitted notebooks, and write a CSV to standard output.

    This runs the students' code, with your permissions. The teaching guide says how to isolate it.
    """
    with open_output("-") as stream:
        feedback_directory = grade_export(export_path, stream, output_directory, seed, timeout)
    log(f"Feedback and written answers are in {feedback_directory}")


COMMANDS = [run_assignments, run_grade]
