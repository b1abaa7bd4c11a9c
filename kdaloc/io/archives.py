"""NumPy .npz archives without pickles: the container of model files and profile archives."""

import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from kdaloc.errors import InputError
from kdaloc.io.output import write_file_atomically

_MAX_UNCOMPRESSED_BYTES = 1e9


def write_arrays(path: Path, **arrays: Any) -> None:
    """Write a compressed archive, replacing any writable file at `path`."""
    with (
        write_file_atomically(path, overwrite=True) as temporary_path,
        temporary_path.open("wb") as stream,
    ):
        np.savez_compressed(stream, **arrays)


@contextmanager
def open_arrays(path: Path, format_name: str) -> Iterator[Mapping[str, Any]]:
    """Yield the arrays. Any exception in the block is reported as an invalid file."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_UNCOMPRESSED_BYTES:
                raise ValueError("its uncompressed size exceeds the limit of 1 GB.")
        with np.load(path, allow_pickle=False) as arrays:
            yield arrays
    except InputError:
        raise
    except Exception as error:  # zipfile, zlib, NumPy and json raise unrelated exception types
        raise InputError(f"{path} is damaged, or is not a kdaloc {format_name}: {error}") from None


def check_format_version(path: Path, version: int, max_version: int) -> None:
    """Raise an InputError if the file's format `version` is newer than `max_version`."""
    if version > max_version:
        raise InputError(
            f"{path} has format {version}, from a newer release of kdaloc; this release reads up "
            f"to format {max_version}. Upgrade kdaloc."
        )
