"""Atomic output, and the one policy on what it may overwrite."""

import shutil
import stat
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from kdaloc.errors import InputError

_TEMPORARY_SUFFIX = ".partial"


class DestinationExistsError(InputError):
    """The destination holds content that the command may not replace."""


class OutputKind(NamedTuple):
    """A command's own kind of output, which it may replace without being asked to."""

    description: str
    matches: Callable[[Path], bool]


def check_destination(
    path: Path, kind: OutputKind | None = None, overwrite: bool | None = None
) -> None:
    """Raise an InputError unless output may be written to `path`.

    A new path and an empty directory are always accepted. Anything else is replaced only if it
    matches `kind` or if `overwrite` is true; overwrite=None means that the command has no such
    option. A read-only file is never replaced.
    """
    if path.is_dir():
        is_occupied = any(entry.suffix != _TEMPORARY_SUFFIX for entry in path.iterdir())
    else:
        is_occupied = path.exists()
    is_own_kind = is_occupied and kind is not None and kind.matches(path)
    if is_occupied and not overwrite and not is_own_kind:
        state = "is not empty" if path.is_dir() else "exists"
        mismatch = f", and is not {kind.description}" if kind else ""
        option = "" if overwrite is None else ", or add --overwrite"
        raise DestinationExistsError(f"{path} {state}{mismatch}. Choose another path{option}.")
    if path.is_file() and not path.stat().st_mode & stat.S_IWUSR:
        raise InputError(f"{path} is read-only. Choose another path.")


@contextmanager
def write_file_atomically(
    path: Path, kind: OutputKind | None = None, overwrite: bool | None = None
) -> Iterator[Path]:
    """Apply `check_destination`, then yield a temporary path that replaces `path` on success."""
    check_destination(path, kind, overwrite)
    if path.exists() and not path.is_file():  # write to a device or a pipe in place
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{uuid.uuid4().hex}{_TEMPORARY_SUFFIX}")
    try:
        temporary_path.touch()  # an unwritable directory fails here, before the caller's work
        if path.exists():
            shutil.copymode(path, temporary_path)
        yield temporary_path
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


@contextmanager
def write_directory_atomically(directory: Path) -> Iterator[Path]:
    """Yield a temporary directory whose entries move into a new or empty one on success."""
    check_destination(directory)
    is_new = not directory.exists()
    directory.mkdir(parents=True, exist_ok=True)
    try:
        with TemporaryDirectory(_TEMPORARY_SUFFIX, ".", directory) as temporary_directory:
            yield Path(temporary_directory)
            for path in list(Path(temporary_directory).iterdir()):
                path.move_into(directory)
    finally:
        if is_new and not any(directory.iterdir()):
            directory.rmdir()
