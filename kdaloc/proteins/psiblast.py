"""PSI-BLAST profiles for many proteins: parallel, cached and resumable."""

import gzip
import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import batched
from pathlib import Path
from typing import NamedTuple

from joblib import Parallel, cpu_count, delayed, effective_n_jobs
from tqdm import tqdm

from kdaloc.errors import InputError
from kdaloc.io.output import write_file_atomically
from kdaloc.io.paths import StrPath, get_cache_directory, hash_text
from kdaloc.io.text import read_text
from kdaloc.proteins import blast_commands
from kdaloc.proteins.blast_commands import SHORTLIST_OPTIONS, BlastDatabase, find_shortlists
from kdaloc.proteins.profiles import Profile, make_blosum_profile
from kdaloc.proteins.pssm import MAX_PSSM_SIZE, format_pssm, parse_pssm
from kdaloc.proteins.residues import check_sequences

CACHE_VERSION = 1
NO_HITS_TITLE = "No hits in the database: these are the rows of BLOSUM62"  # stored in the cache
# Each MMseqs2 search rebuilds the database index, and its hits stay in memory.
_SHORTLIST_BATCH_SIZE = 2000


@dataclass(frozen=True)
class BuiltProfiles:
    """The result of :func:`build_profiles`.

    Each list follows the order of the sequences.

    Attributes
    ----------
    profiles : list of :class:`Profile`
        The profiles.
    has_hits : list of bool
        False where the search found nothing, so that the profile holds rows of BLOSUM62.
    was_cached : list of bool
        Whether each profile was already in the cache.
    files : list of Path
        PSI-BLAST's own output, compressed, in the cache.

    Examples
    --------
    >>> from pathlib import Path
    >>> from kdaloc import BuiltProfiles, load_dataset
    >>> profiles = load_dataset("gram-positive").profiles[:2]
    >>> built = BuiltProfiles(profiles, [True, False], [False, False], [Path("a"), Path("b")])
    >>> built.has_hits.count(False)  # proteins that fell back to BLOSUM62
    1
    """

    profiles: list[Profile]
    has_hits: list[bool]
    was_cached: list[bool]
    files: list[Path]


class _CacheEntry(NamedTuple):
    profile: Profile
    has_hits: bool


def build_profiles(
    sequences: Sequence[str],
    database: StrPath,
    *,
    rounds: int = 3,
    evalue: float = 0.01,
    shortlist: bool = True,
    jobs: int | None = None,
    progress: bool = True,
) -> BuiltProfiles:
    """Build a PSI-BLAST profile for each sequence, or read it from the cache.

    Parameters
    ----------
    sequences : sequence of str
        Protein sequences.
    database : str or path
        A protein BLAST database, named as for ``psiblast -db``.
    rounds : int, default=3
        The number of PSI-BLAST iterations.
    evalue : float, default=0.01
        The E-value below which a hit is included in the profile.
    shortlist : bool, default=True
        Whether MMseqs2 first selects each protein's likely homologs, so that PSI-BLAST searches
        only those.
    jobs : int, optional
        The number of concurrent processes. By default, one per core. They run through joblib, so
        its ``parallel_config(backend="dask")`` distributes them over a cluster.
    progress : bool, default=True
        Whether to show a progress bar on standard error.

    Returns
    -------
    :class:`BuiltProfiles`
        The profiles, and the origin of each.

    Examples
    --------
    This needs BLAST+. It searches a database of one protein.

    >>> import subprocess
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from kdaloc import build_profiles
    >>> sequence = "MKKTAIAIAVALAGFATVAQAAPKDNTWYTGAKLGWSQYHDTGF"
    >>> with TemporaryDirectory() as directory:
    ...     database = Path(directory, "db")
    ...     _ = database.write_text(f">ompA\\n{sequence}\\n")
    ...     command = ["makeblastdb", "-dbtype", "prot", "-in", "db"]
    ...     _ = subprocess.check_output(command, cwd=directory)
    ...     built = build_profiles([sequence], database, shortlist=False, progress=False)
    >>> built.has_hits, built.profiles[0].scores.shape
    ([True], (44, 20))
    """
    # psiblast would interpret rounds=0 as "until convergence".
    if not (rounds >= 1 and 0 < evalue < math.inf):
        raise InputError(
            f"Expected at least 1 round and a finite evalue above 0; got {rounds=} and {evalue=}."
        )
    queries = check_sequences(sequences)
    blast_database = BlastDatabase.open(database)
    # The hash of this tuple's repr is part of the cache format.
    settings = (blast_database.fingerprint, rounds, float(evalue), shortlist and SHORTLIST_OPTIONS)
    directory = get_cache_directory() / f"profiles-v{CACHE_VERSION}" / hash_text(repr(settings))
    paths = {query: directory / f"{hash_text(query)}.pssm.gz" for query in queries}
    entries = {query: _read_cache_entry(path, query) for query, path in paths.items()}
    was_cached = [entries[query] is not None for query in queries]
    uncached = [query for query, entry in entries.items() if entry is None]

    with tqdm(
        total=len(uncached),
        unit="protein",
        mininterval=0.1 if sys.stderr.isatty() else 10,  # a log file keeps every redraw
        disable=not (progress and uncached),
    ) as progress_bar:
        for query, text in _run_searches(uncached, blast_database, rounds, evalue, shortlist, jobs):
            with write_file_atomically(paths[query], overwrite=True) as temporary_path:
                temporary_path.write_bytes(gzip.compress(text.encode(), compresslevel=4))
            progress_bar.update()

    profiles, has_hits = [], []
    for sequence, query in zip(sequences, queries, strict=True):
        entry = entries[query] or _read_cache_entry(paths[query], query)
        if entry is None:
            raise InputError(f"psiblast wrote an invalid profile to {paths[query]}.")
        profiles.append(Profile(sequence.rstrip("*"), entry.profile.scores))
        has_hits.append(entry.has_hits)
    return BuiltProfiles(profiles, has_hits, was_cached, [paths[query] for query in queries])


def _run_searches(
    queries: list[str],
    database: BlastDatabase,
    rounds: int,
    evalue: float,
    use_shortlist: bool,
    jobs: int | None,
) -> Iterator[tuple[str, str]]:
    """Yield each query with the text of its profile, in completion order."""
    create_parallel = partial(Parallel, jobs or -1, prefer="threads", batch_size=1)
    # MMseqs2 uses all the cores of a machine, so each machine gets one batch at a time.
    machine_count = max(1, effective_n_jobs(jobs or -1) // cpu_count())
    for chunk in batched(queries, _SHORTLIST_BATCH_SIZE * machine_count, strict=False):
        shortlists: list[list[str] | None] = [None] * len(chunk)
        if use_shortlist:
            batches = batched(chunk, _SHORTLIST_BATCH_SIZE, strict=False)
            tasks = (delayed(find_shortlists)(batch, database, jobs) for batch in batches)
            shortlists = [*result for result in create_parallel()(tasks)]
        yield from create_parallel(return_as="generator_unordered")(
            delayed(_build_profile_text)(query, shortlist, database, rounds, evalue)
            for query, shortlist in zip(chunk, shortlists, strict=True)
        )


def _build_profile_text(
    query: str, shortlist: list[str] | None, database: BlastDatabase, rounds: int, evalue: float
) -> tuple[str, str]:
    text = blast_commands.run_psiblast(query, shortlist, database, rounds, evalue)
    return query, text or format_pssm(make_blosum_profile(query), NO_HITS_TITLE)


def _read_cache_entry(path: Path, query: str) -> _CacheEntry | None:
    """Return the entry, or None if it is absent or corrupt."""
    try:
        text = read_text(path, MAX_PSSM_SIZE)
        profile = parse_pssm(text, path)
    except FileNotFoundError, InputError:
        return None
    return _CacheEntry(profile, NO_HITS_TITLE not in text) if profile.sequence == query else None
