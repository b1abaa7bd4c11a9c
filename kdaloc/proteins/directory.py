"""Reading a user's directory of labels, sequences and profiles."""

import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from kdaloc.errors import InputError, InputWarning
from kdaloc.proteins.fasta import Record, read_fasta
from kdaloc.proteins.labels import read_labels
from kdaloc.proteins.profile_index import ProfileIndex
from kdaloc.proteins.profiles import Profile, load_profile_archive
from kdaloc.proteins.pssm import read_pssm

_COMPRESSION_SUFFIX = re.compile(r"\.(gz|bz2|xz|zst)$", re.IGNORECASE)
_FASTA_SUFFIXES = (".fasta", ".faa", ".fa", ".fas", ".fsa", ".pep")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_IGNORED_PREFIXES = (".", "~$", "__MACOSX")  # hidden files, Excel's locks, macOS zip metadata


def read_directory(directory: Path) -> tuple[list[Record], list[str], list[Profile]]:
    """Return the records, labels and profiles (if there are any), in the label table's order."""
    paths = _list_visible([directory])
    named_profiles = [(name, profile) for name, profile, _ in read_profile_files(directory)]
    records = [*read_fasta(path) for path in _filter_by_suffix(paths, _FASTA_SUFFIXES)]
    records = records or [Record(name, "", profile.sequence) for name, profile in named_profiles]
    if not records:
        suffixes = ", ".join(_FASTA_SUFFIXES)
        raise InputError(f"{directory} contains no FASTA file ({suffixes}) and no .pssm file.")

    records, labels = _match_labels(records, _find_label_table(directory, paths))
    archive_path = directory / "profiles.npz"
    if not named_profiles and archive_path.is_file():
        named_profiles = [("", profile) for profile in load_profile_archive(archive_path)]
    if not named_profiles:
        return records, labels, []
    index = ProfileIndex((name, profile.sequence, profile) for name, profile in named_profiles)
    return records, labels, _match_profiles(records, index, directory)


def read_profile_files(directory: Path) -> Iterator[tuple[str, Profile, Path]]:
    """Yield the name, content and path of each .pssm file here or in a direct subdirectory."""
    paths = _list_visible([directory])
    paths += _list_visible(path for path in paths if path.is_dir())
    for path in _filter_by_suffix(paths, (".pssm",)):
        yield _decode_stem(path), read_pssm(path), path


def _list_visible(directories: Iterable[Path]) -> list[Path]:
    paths = [*directory.iterdir() for directory in directories]
    return sorted(path for path in paths if not path.name.startswith(_IGNORED_PREFIXES))


def _filter_by_suffix(paths: list[Path], suffixes: tuple[str, ...]) -> list[Path]:
    return [
        path
        for path in paths
        if _COMPRESSION_SUFFIX.sub("", path.name).lower().endswith(suffixes) and path.is_file()
    ]


def _decode_stem(path: Path) -> str:
    return unquote(Path(_COMPRESSION_SUFFIX.sub("", path.name)).stem)


def _find_label_table(directory: Path, paths: list[Path]) -> Path:
    tables = _filter_by_suffix(paths, _TABLE_SUFFIXES)
    text_files = _filter_by_suffix(paths, (".txt",))
    named_labels = [path for path in tables + text_files if _decode_stem(path).lower() == "labels"]
    candidates = named_labels or tables or text_files
    if len(candidates) != 1:
        names = ", ".join(path.name for path in candidates) or "none"
        raise InputError(
            f"{directory} must contain one CSV or TSV table of labels, preferably labels.csv. "
            f"Found: {names}."
        )
    return candidates[0]


def _match_labels(records: list[Record], table_path: Path) -> tuple[list[Record], list[str]]:
    by_id: dict[str, Record] = {}
    for record in records:
        if by_id.setdefault(record.id, record).sequence != record.sequence:
            raise InputError(f"{table_path.parent}: two different sequences have id {record.id}.")
    # A table often lists the accession P12345, where the UniProt header has sp|P12345|NAME.
    uniprot_ids = [key for key in by_id if key.startswith(("sp|", "tr|"))]
    by_name = {key.split("|")[1]: by_id[key] for key in uniprot_ids} | by_id

    pairs = read_labels(table_path, lambda name: name.removeprefix(">") in by_name)
    unknown_ids = list(dict.fromkeys(name for name, _ in pairs if name not in by_name))
    labelled_ids = {by_name[name].id for name, _ in pairs if name in by_name}
    message = _describe_problems(
        {
            "These ids have no sequence or profile": unknown_ids,
            "These proteins have no label": [key for key in by_id if key not in labelled_ids],
        }
    )
    if unknown_ids:
        raise InputError(f"{table_path}: {message}")
    if message:
        warnings.warn(f"{table_path}: {message} They are skipped.", InputWarning, stacklevel=4)
    return [by_name[name] for name, _ in pairs], [label for _, label in pairs]


def _match_profiles(
    records: list[Record], index: ProfileIndex[Profile], directory: Path
) -> list[Profile]:
    profiles, missing_ids, conflicting_ids = [], [], []
    for record in records:
        if index.has_name_conflict(record):
            conflicting_ids.append(record.id)
        elif profile := index.find_profile(record):
            profiles.append(Profile(record.sequence, profile.scores))
        else:
            missing_ids.append(record.id)

    unused_names = [
        name for name in index.find_unused_names(records) if name not in conflicting_ids
    ]
    message = _describe_problems(
        {
            "These proteins have no profile, though others do": missing_ids,
            "The profiles of these proteins have a different sequence": conflicting_ids,
            "These profiles belong to no labelled protein": unused_names,
        }
    )
    if missing_ids or conflicting_ids:
        raise InputError(f"{directory}: {message}")
    if message:
        warnings.warn(f"{directory}: {message}", InputWarning, stacklevel=4)
    return profiles


def _describe_problems(ids_by_problem: dict[str, list[str]]) -> str:
    return " ".join(f"{text}: {', '.join(ids)}." for text, ids in ids_by_problem.items() if ids)
