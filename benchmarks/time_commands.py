"""Start-up, building the book and grading, as whole processes."""

import shutil
import subprocess
import sys
import venv
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import KDALOC_COMMAND, Row, format_usage, measure_process

SUBMISSION_COUNT = 30


def run_benchmarks() -> Iterator[Row]:
    startup_commands = {
        "`import kdaloc`": [sys.executable, "-c", "import kdaloc"],
        "`kdaloc --help`": [*KDALOC_COMMAND, "--help"],
    }
    for job, command in startup_commands.items():
        yield Row(job, format_usage(min(measure_process(*command).seconds for _ in range(5))))
    with TemporaryDirectory() as directory_name:
        directory = Path(directory_name)
        yield time_command("`kdaloc init`", directory, "init", ".")
        yield time_command("A cold `kdaloc book`, with pyopal", directory, "book")
        with (directory / "book" / "intro.md").open("a") as page:
            page.write("\nOne more sentence.\n")
        yield time_command("After an edit to a prose page", directory, "book")
        yield time_book_without_pyopal(directory)
        for name in "train", "evaluate":
            yield time_command(f"`kdaloc {name} gram-negative`", directory, name, "gram-negative")
    with TemporaryDirectory() as directory_name:
        yield from time_course(Path(directory_name))


def time_command(job: str, directory: Path, *arguments: str) -> Row:
    usage = measure_process(*KDALOC_COMMAND, *arguments, cwd=directory)
    return Row(job, format_usage(usage.seconds))


def time_book_without_pyopal(directory: Path) -> Row:
    """Install the copy in `directory` without extras, as on a machine with no compiler."""
    venv.create(directory / ".venv", with_pip=True)
    python = directory / ".venv" / "bin" / "python"
    install_command = [python, "-m", "pip", "install", "--only-binary", ":all:", "--editable", "."]
    subprocess.run(install_command, cwd=directory, check=True, capture_output=True)
    shutil.rmtree(directory / "_build")
    usage = measure_process(python, "-m", "kdaloc", "book", cwd=directory)
    return Row("A cold `kdaloc book`, without pyopal", format_usage(usage.seconds))


def time_course(directory: Path) -> Iterator[Row]:
    yield time_command("`kdaloc assignments`", directory, "assignments", "course")
    (directory / "class").mkdir()
    solution_path = directory / "course" / "solution" / "2_kda.ipynb"
    for index in range(SUBMISSION_COUNT):
        solution_path.copy(directory / "class" / f"{index}.ipynb")
    yield time_command(f"Grading {SUBMISSION_COUNT} submissions", directory, "grade", "class")
