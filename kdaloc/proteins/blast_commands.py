"""Calls to the external search programs, BLAST+ and MMseqs2."""

import os
import re
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from filelock import FileLock
from joblib import cpu_count

from kdaloc.errors import InputError
from kdaloc.io.paths import StrPath, get_cache_directory, hash_text

# Masking is off because PSI-BLAST does not mask either, and it doubles the start-up time.
SHORTLIST_OPTIONS = ("-s", "5.7", "-e", "10", "--max-seqs", "500", "--mask", "0")


def run_program(program: str, *arguments: object, cwd: StrPath | None = None) -> str:
    """Run a program in the directory `cwd`, and return its standard output."""
    if shutil.which(program) is None:
        is_mmseqs = program == "mmseqs"
        raise InputError(
            f"Building profiles requires the program {program}. Install it with "
            f"`apt install {'mmseqs2' if is_mmseqs else 'ncbi-blast+'}` or "
            f"`conda install -c bioconda {'mmseqs2' if is_mmseqs else 'blast'}`."
        )
    result = subprocess.run(
        [program, *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, "BLAST_USAGE_REPORT": "false"},  # disable telemetry to NCBI
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        raise InputError(f"{program} failed: {(result.stderr or result.stdout).strip()[-1000:]}")
    return result.stdout


@dataclass(frozen=True)
class BlastDatabase:
    """A protein BLAST database."""

    argument: str  # the value of -db
    residue_count: int
    fingerprint: str  # changes when the database is rebuilt; part of the cache format

    @classmethod
    def open(cls, name: StrPath) -> Self:
        """Find a database by its path without extension, or by its name in ``$BLASTDB``."""
        path = Path(name).expanduser()
        siblings = list(path.parent.iterdir()) if path.parent.is_dir() else []
        if any(sibling.name.startswith(path.name) for sibling in siblings):
            path = path.resolve()
        argument = f'"{path}"'  # BLAST splits an unquoted name at its spaces
        try:
            info = run_program("blastdbcmd", "-db", argument, "-dbtype", "prot", "-info")
        except InputError as error:
            if shutil.which("blastdbcmd") is None:
                raise
            raise InputError(
                f"{name} is not a protein BLAST database. Make one from a FASTA file with "
                f"`makeblastdb -dbtype prot -in FILE`. ({error})"
            ) from None
        volumes = [Path(f"{line.strip()}.psq") for line in info.split("Volumes:")[1].splitlines()]
        residue_count = int(re.findall(r"([\d,]+) total residues", info)[0].replace(",", ""))
        # The date in `info` has a resolution of minutes and depends on the time zone.
        fingerprint = hash_text(repr((residue_count, _stat_files(volumes))))
        return cls(argument, residue_count, fingerprint)


def find_shortlists(
    queries: Sequence[str], database: BlastDatabase, jobs: int | None
) -> list[list[str]]:
    """Return the sequences of each query's likely homologs, from one MMseqs2 search."""
    mmseqs_directory = _convert_for_mmseqs(database)
    threads = ("--threads", jobs or cpu_count())
    hits = defaultdict(list)
    with TemporaryDirectory() as work_directory:
        run_mmseqs = partial(run_program, "mmseqs", cwd=work_directory)
        _write_indexed_fasta(Path(work_directory, "queries.fasta"), queries)
        # MMseqs2's scripts do not quote every path, so pass it only plain relative names.
        for path in mmseqs_directory.glob("db*"):
            Path(work_directory, path.name).symlink_to(path)
        run_mmseqs("createdb", "queries.fasta", "queries", "--dbtype", 1)
        run_mmseqs("search", "queries", "db", "hits", "tmp", *SHORTLIST_OPTIONS, *threads, "-v", 1)
        columns = ("--format-output", "query,target,tseq")
        run_mmseqs("convertalis", "queries", "db", "hits", "out", *columns, *threads)
        with Path(work_directory, "out").open(encoding="ascii") as table:
            for query_index, target_index, sequence in map(str.split, table):
                hits[int(query_index)].append((int(target_index), sequence))
    # PSI-BLAST breaks ties by position in the database, so keep that order.
    return [[sequence for _, sequence in sorted(hits[index])] for index in range(len(queries))]


def run_psiblast(
    query: str, shortlist: list[str] | None, database: BlastDatabase, rounds: int, evalue: float
) -> str | None:
    """Return the text of one query's profile, or None if there are no hits.

    Given a `shortlist`, only its sequences are searched, with the E-values of the whole database.
    """
    if shortlist == [] or set(query) == {"X"}:  # PSI-BLAST fails on either
        return None
    with TemporaryDirectory() as work_directory:
        run_in_directory = partial(run_program, cwd=work_directory)
        _write_indexed_fasta(Path(work_directory, "query.fasta"), [query])
        options: list[object] = ["-query", "query.fasta", "-out_ascii_pssm", "pssm", "-outfmt", 6]
        options += ["-evalue", evalue, "-inclusion_ethresh", evalue]
        # PSI-BLAST saves the profile that its last round searched with; round 1 has none.
        options += ["-num_iterations", rounds] if rounds > 1 else ["-save_pssm_after_last_round"]
        if shortlist is None:
            options += ["-db", database.argument]
        else:
            _write_indexed_fasta(Path(work_directory, "hits"), shortlist)
            run_in_directory("makeblastdb", "-in", "hits", "-dbtype", "prot", "-blastdb_version", 4)
            options += ["-db", "hits", "-dbsize", database.residue_count]
        has_hits = bool(run_in_directory("psiblast", *options).strip())
        pssm_path = Path(work_directory, "pssm")
        return pssm_path.read_text(encoding="ascii") if has_hits and pssm_path.exists() else None


def _convert_for_mmseqs(database: BlastDatabase) -> Path:
    """Return the cache directory of the database in MMseqs2's format, converting it if needed."""
    directory = get_cache_directory() / "mmseqs" / database.fingerprint
    run_in_directory = partial(run_program, cwd=directory)

    def get_marker_path() -> Path:
        """Return a path that exists only while the conversion is complete and unmodified."""
        return directory / f"sealed-{hash_text(repr(_stat_files(sorted(directory.glob('db*')))))}"

    directory.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(directory.with_suffix(".lock")):
        if not get_marker_path().exists():
            shutil.rmtree(directory, ignore_errors=True)
            directory.mkdir()
            dump_options = ("-entry", "all", "-outfmt", "%s", "-out", "sequences")
            run_in_directory(
                "blastdbcmd", "-db", database.argument, "-dbtype", "prot", *dump_options
            )
            with (directory / "sequences").open(encoding="ascii") as sequences:
                _write_indexed_fasta(directory / "all.fasta", map(str.strip, sequences))
            run_in_directory("mmseqs", "createdb", "all.fasta", "db", "--dbtype", 1)
            for name in ("sequences", "all.fasta"):
                (directory / name).unlink()
            get_marker_path().touch()
    return directory


def _stat_files(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    """Return the name, size and modification time of each existing file."""
    stats = ((path.name, path.stat()) for path in paths if path.is_file())
    return [(name, stat.st_size, stat.st_mtime_ns) for name, stat in stats]


def _write_indexed_fasta(path: Path, sequences: Iterable[str]) -> None:
    """Use indices as ids, so that no external program parses a user's header."""
    with path.open("w", encoding="ascii") as stream:
        stream.writelines(f">{index}\n{sequence}\n" for index, sequence in enumerate(sequences))
