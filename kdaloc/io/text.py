"""Reading UTF-8 text, compressed or not, within size limits."""

import math
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from xopen import xopen

from kdaloc.errors import InputError
from kdaloc.io.paths import StrPath

_BLOCK_SIZE = 2**16
_MAX_LINE_LENGTH = 20_000_000
_MAX_COMPRESSION_RATIO = 300
_RATIO_EXEMPT_SIZE = 20e6  # characters that are accepted at any compression ratio
_DECOMPRESSOR_READ_AHEAD = 1e6  # bytes


def read_lines(path: StrPath, max_size: float = math.inf) -> Iterator[str]:
    """Yield the lines without their terminators. The path "-" is standard input."""
    if path != "-" and Path(path).is_file():
        # Validate the whole file first, so that a corrupt or oversized one fails before slow work.
        for _ in _read_blocks(path, max_size):
            pass
    partial_line = ""
    for block in _read_blocks(path, max_size):
        *lines, partial_line = (partial_line + block).split("\n")
        yield from lines
        if len(partial_line) > _MAX_LINE_LENGTH:
            raise InputError(
                f"{path} has a line of over {_MAX_LINE_LENGTH:,} characters: {partial_line[:30]!r}"
            )
    if partial_line:
        yield partial_line


def read_text(path: StrPath, max_size: float) -> str:
    """Return the whole text, which may have at most `max_size` characters."""
    return "".join(_read_blocks(path, max_size))


def _read_blocks(path: StrPath, max_size: float) -> Iterator[str]:
    size = 0
    with (
        nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as raw,
        xopen(raw, "rt", encoding="utf-8-sig", threads=0) as stream,
    ):
        try:
            while block := stream.read(_BLOCK_SIZE):
                size += len(block)
                if "\0" in block:
                    raise UnicodeError
                if size > max_size:
                    raise InputError(f"{path} exceeds the limit of {max_size / 1e6:,.0f} MB.")
                if raw.seekable():
                    _check_compression_ratio(path, size, compressed_size=raw.tell())
                yield block
        except UnicodeError:
            raise InputError(f"{path} is not UTF-8 text. Save it as plain UTF-8.") from None
        except InputError:
            raise
        except Exception as error:  # each decompressor raises its own exception types
            raise InputError(f"{path} is truncated or damaged: {error}") from None


def _check_compression_ratio(path: StrPath, size: int, compressed_size: int) -> None:
    consumed_size = max(compressed_size - _DECOMPRESSOR_READ_AHEAD, 0)
    if size > _RATIO_EXEMPT_SIZE + _MAX_COMPRESSION_RATIO * consumed_size:
        raise InputError(
            f"{path} exceeds the maximum compression ratio of {_MAX_COMPRESSION_RATIO}. If the "
            "file is valid, decompress it first."
        )
