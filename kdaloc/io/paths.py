"""The locations of kdaloc's own files, and portable file names."""

import hashlib
import os
import re
from collections import Counter
from pathlib import Path
from urllib.parse import quote

lazy from platformdirs import user_cache_path

from kdaloc.errors import InputError

type StrPath = str | os.PathLike[str]

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
# A wheel has the book and its data inside the package; a clone has them beside it.
_WHEEL_COMPENDIUM = PACKAGE_DIRECTORY / "compendium"
COMPENDIUM_DIRECTORY = _WHEEL_COMPENDIUM if _WHEEL_COMPENDIUM.is_dir() else PACKAGE_DIRECTORY.parent
DATA_DIRECTORY = COMPENDIUM_DIRECTORY / "data"

_MAX_STEM_LENGTH = 200
# Hidden files, options, home directories, and Windows device names (prn is also a gene name).
_RESERVED_PREFIX = re.compile(r"[.~-]|(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def get_cache_directory() -> Path:
    """Return the directory for downloads and built profiles."""
    directory = os.environ.get("KDALOC_CACHE") or user_cache_path("kdaloc")
    return Path(directory).expanduser().resolve()


def hash_text(text: str) -> str:
    """Return 32 hexadecimal digits of SHA-256. Paths in the profile cache depend on this value."""
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def make_file_names(ids: list[str], suffix: str) -> list[str]:
    """Percent-encode ids as file names that are valid and distinct in any file system."""
    stem_counts: Counter[str] = Counter()
    file_names = []
    for identifier in ids:
        stem = quote(identifier, safe="", errors="replace")[:_MAX_STEM_LENGTH] or "_"
        if _RESERVED_PREFIX.match(stem):
            stem = f"%{ord(stem[0]):02X}{stem[1:]}"
        stem_counts[stem.lower()] += 1
        occurrence = stem_counts[stem.lower()]
        file_names.append(f"{stem}{suffix}" if occurrence == 1 else f"{stem}+{occurrence}{suffix}")
    return file_names


def resolve_numbered_name(query: str, names: list[str], kind: str) -> str:
    """Return the name, such as 03_kda, that `query` identifies by number, title or file name."""
    for name in names:
        number, _, title = name.partition("_")
        if Path(query).stem in (name, title, number, number.lstrip("0")):
            return name
    raise InputError(f"No {kind} matches {query!r}. The {kind}s are {', '.join(names)}.")
