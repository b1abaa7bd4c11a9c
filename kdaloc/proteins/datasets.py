"""Labelled data sets: embedded, downloaded, or the user's own."""

import warnings
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
lazy import pandas as pd

from kdaloc.errors import InputError, InputWarning
from kdaloc.io.paths import DATA_DIRECTORY, StrPath
from kdaloc.proteins.directory import read_directory
from kdaloc.proteins.fasta import Record, read_fasta
from kdaloc.proteins.profiles import Profile, make_blosum_profile
lazy from kdaloc.proteins.downloads import fetch_file
lazy from kdaloc.proteins.psiblast import build_profiles

EMBEDDED = ("gram-negative", "gram-positive")
# The benchmarks' files have no labels: each class is a block of consecutive records.
BENCHMARKS = {
    "gpos-mploc": (
        "Gram-positive",
        {"cytoplasmic_membrane": 174, "cell_wall": 18, "cytoplasm": 208, "extracellular": 123},
    ),
    "gneg-mploc": (
        "Gram-negative",
        {
            "cytoplasmic_membrane": 557,
            "outer_membrane": 124,
            "cytoplasm": 410,
            "extracellular": 133,
            "fimbrium": 32,
            "flagellum": 12,
            "nucleoid": 8,
            "periplasm": 180,
        },
    ),
}


@dataclass(frozen=True, eq=False)
class Dataset:
    """Labelled proteins, as :func:`load_dataset` returns them.

    There is one row for each protein and label, so a protein with two locations has two rows.

    Attributes
    ----------
    name : str
        The name of the data set or of its directory.
    ids : list of str
        The first word of each FASTA header.
    descriptions : list of str
        The rest of each header.
    sequences : list of str
        The sequences, in upper case.
    labels : ndarray of shape (n_rows,)
        The labels, as strings.
    profiles : list of :class:`Profile`
        The profile of each row.
    has_profiles : bool
        False if `profiles` holds only rows of BLOSUM62.
    groups : ndarray of shape (n_rows,)
        An index for each distinct sequence, so that its rows can be left out together.

    Examples
    --------
    >>> from kdaloc import load_dataset
    >>> proteins = load_dataset("gram-positive")
    >>> proteins.labels.shape, proteins.groups[:3].tolist(), proteins.has_profiles
    ((600,), [0, 1, 2], True)
    """

    name: str
    ids: list[str] = field(repr=False)
    descriptions: list[str] = field(repr=False)
    sequences: list[str] = field(repr=False)
    labels: np.ndarray = field(repr=False)
    profiles: list[Profile] = field(repr=False)
    has_profiles: bool

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def groups(self) -> np.ndarray:
        """An index for each distinct sequence, in order of first occurrence."""
        return pd.factorize(np.array(self.sequences, object))[0]


def load_dataset(name: StrPath, database: StrPath | None = None) -> Dataset:
    """Load a data set by name, or from a directory.

    Parameters
    ----------
    name : str or path
        ``"gram-negative"`` or ``"gram-positive"`` (embedded), ``"gneg-mploc"`` or
        ``"gpos-mploc"`` (downloaded), or a directory that holds a table of labels with a FASTA
        file, ``.pssm`` files or both.
    database : str or path, optional
        A BLAST database for :func:`build_profiles`. Without it, a data set that has no profiles
        gets the rows of BLOSUM62, and an :class:`InputWarning`.

    Returns
    -------
    :class:`Dataset`
        The sequences, labels and profiles.

    Examples
    --------
    >>> from kdaloc import load_dataset
    >>> proteins = load_dataset("gram-positive")
    >>> len(proteins), proteins.profiles[0].scores.shape[1]
    (600, 20)
    """
    dataset = read_dataset(name)
    if database is not None:
        built = build_profiles(dataset.sequences, database)
        return replace(dataset, profiles=built.profiles, has_profiles=True)
    if dataset.has_profiles:
        return dataset
    message = (
        f"{dataset.name} has no profiles, so each residue gets its row of BLOSUM62. "
        "`kdaloc profile` builds PSI-BLAST profiles."
    )
    warnings.warn(message, InputWarning, stacklevel=2)
    return replace(dataset, profiles=list(map(make_blosum_profile, dataset.sequences)))


def read_dataset(name: StrPath) -> Dataset:
    """Read a data set as it is stored. Its `profiles` list is empty if it has none."""
    directory = DATA_DIRECTORY / name if name in EMBEDDED else Path(name).expanduser()
    profiles: list[Profile] = []
    if isinstance(name, str) and name in BENCHMARKS:
        records, labels = _read_benchmark(name)
    elif name and directory.is_dir():
        records, labels, profiles = read_directory(directory)
        name = directory.resolve().name
    else:
        names = ", ".join([*EMBEDDED, *BENCHMARKS])
        raise InputError(f"{str(name)!r} is neither a directory nor one of the data sets {names}.")

    ids, descriptions, sequences = map(list, zip(*records, strict=True))
    return Dataset(name, ids, descriptions, sequences, np.array(labels), profiles, bool(profiles))


def _read_benchmark(name: str) -> tuple[list[Record], list[str]]:
    file_name, class_sizes = BENCHMARKS[name]
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        records = read_fasta(fetch_file(file_name))  # an id repeats once for each location
    return records, [*[label] * size for label, size in class_sizes.items()]
