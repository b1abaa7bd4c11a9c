"""Finding each student's notebooks in a directory or a zip, as course systems export them."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from kdaloc.errors import InputError

_MAX_FILE_SIZE = 50_000_000
_MAX_DEPTH = 10
_IGNORED_PREFIXES = (".", "__MACOSX")
_STUDENT_NAME = re.compile(
    r"(.+?)_\d+_assignsubmission_.*"  # Moodle
    r"|.+_([^_]+)_attempt_\d{4}-.*"  # Blackboard
    r"|([^_]+)(?:_LATE)?_\d+_\d+_.*"  # Canvas
    r"|\d+-\d+ - (.+?) - .*"  # Brightspace
)


class Submission(NamedTuple):
    student: str
    file: str
    content: bytes
    error: str = ""


class _ExportFile(NamedTuple):
    path: PurePosixPath  # relative to the export
    open: Callable[[], IO[Any]]


def find_submissions(export_path: Path) -> Iterator[Submission]:
    """Yield each notebook, and an error for each student who has none. Nothing is extracted."""
    outer_files = _list_directory(export_path) if export_path.is_dir() else _list_zip(export_path)
    files = list(_expand_inner_zips(outer_files))
    if not files:
        raise InputError(f"{export_path} contains no file.")
    wrapper_depth = _count_wrapper_directories([file.path for file in files])

    other_files: dict[str, str] = {}
    students_with_notebook = set()
    for file in files:
        path, parts = file.path, file.path.parts[wrapper_depth:]
        student = _parse_student_name(parts)
        if path.suffix.lower() in (".json", ".zip") or ".ipynb" in path.name.lower():
            students_with_notebook.add(student)
            yield Submission(student, str(path), *_read_file(file))
        elif len(parts) > 1 or _STUDENT_NAME.fullmatch(path.name):
            other_files.setdefault(student, str(path))
    for student, file_name in other_files.items():
        if student not in students_with_notebook:
            yield Submission(student, file_name, b"", "no notebook among this student's files")


def _count_wrapper_directories(paths: list[PurePosixPath]) -> int:
    """Count the leading directories that all of several files share, and that name no student."""
    depth = 0
    while (
        len(paths) > 1
        and all(len(path.parts) > depth + 1 for path in paths)
        and len({path.parts[depth] for path in paths}) == 1
        and not _STUDENT_NAME.fullmatch(paths[0].parts[depth])
    ):
        depth += 1
    return depth


def _list_directory(directory: Path, parents: tuple[str, ...] = ()) -> Iterator[_ExportFile]:
    for entry in sorted(directory.iterdir()):
        if entry.name.startswith(_IGNORED_PREFIXES) or len(parents) > _MAX_DEPTH:
            continue
        if entry.is_dir():
            yield from _list_directory(entry, (*parents, entry.name))
        else:
            yield _ExportFile(PurePosixPath(*parents, entry.name), partial(entry.open, "rb"))


def _list_zip(source: Path | io.BytesIO) -> list[_ExportFile]:
    """List the members by infolist, since zipfile.Path can loop forever on malformed names."""
    try:
        archive = zipfile.ZipFile(source)
    except zipfile.BadZipFile, ValueError, NotImplementedError:
        raise InputError(f"{source} is neither a directory nor a valid zip file.") from None
    files = []
    for member in archive.infolist():
        name = member.filename.replace("\\", "/")  # some Windows tools write backslashes
        path = PurePosixPath(name.lstrip("/"))
        is_ignored = any(part.startswith(_IGNORED_PREFIXES) for part in path.parts)
        if path.parts and not name.endswith("/") and not is_ignored:
            files.append(_ExportFile(path, partial(archive.open, member)))
    return sorted(files, key=lambda file: file.path)


def _expand_inner_zips(files: Iterable[_ExportFile]) -> Iterator[_ExportFile]:
    """Replace each valid, non-empty zip by its members."""
    for file in files:
        members = []
        if file.path.suffix.lower() == ".zip":
            content, _ = _read_file(file)
            with suppress(InputError):
                members = _list_zip(io.BytesIO(content))
        yield from [_ExportFile(file.path / inner.path, inner.open) for inner in members] or [file]


def _read_file(file: _ExportFile) -> tuple[bytes, str]:
    """Return the content, and an error message if it is unreadable or too large."""
    try:
        with file.open() as stream:
            content = stream.read(_MAX_FILE_SIZE + 1)
    except Exception as error:  # a corrupt or encrypted member must not abort the others
        return b"", f"unreadable: {error}"
    return (content, "") if len(content) <= _MAX_FILE_SIZE else (b"", "over the limit of 50 MB")


def _parse_student_name(parts: tuple[str, ...]) -> str:
    for part in parts:
        if match := _STUDENT_NAME.fullmatch(part):
            return next(filter(None, match.groups()))
    return re.sub(r"(?i)\.(ipynb.*|zip|json)$", "", parts[0])
