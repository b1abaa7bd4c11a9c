"""The command `profile`."""

from pathlib import Path
from typing import Any

import click

from kdaloc.cli.cluster import use_cluster
from kdaloc.cli.common import scheduler_option
lazy from kdaloc.proteins.fasta import read_fasta
lazy from kdaloc.proteins.profile_export import export_profiles
lazy from kdaloc.proteins.psiblast import build_profiles


@click.command("profile")
@click.argument("fasta", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--db", "database", required=True, help="A protein BLAST database, named as for psiblast -db."
)
@click.option(
    "-o",
    "--out",
    "output_directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="The output directory.  [default: pssm, beside FASTA]",
)
@click.option("--rounds", type=click.IntRange(1), default=3, help="Iterations of PSI-BLAST.")
@click.option(
    "--evalue",
    type=click.FloatRange(0, min_open=True),
    default=0.01,
    help="Include hits below this E-value in the profile.",
)
@click.option(
    "--shortlist/--no-shortlist",
    default=True,
    help="Search only the likely homologs that MMseqs2 finds, which is much faster.",
)
@click.option(
    "-j", "--jobs", type=click.IntRange(1), help="Concurrent processes.  [default: one per core]"
)
@click.option("--overwrite", is_flag=True, help="Replace .pssm files that differ.")
@scheduler_option
def run_profile(
    fasta: Path,
    output_directory: Path | None,
    overwrite: bool,
    scheduler: str | None,
    **search_options: Any,
) -> None:
    """Write a PSI-BLAST profile for each protein of FASTA.

    Finished profiles are cached, so an interrupted run resumes where it stopped.
    """
    records = read_fasta(fasta)
    output_directory = output_directory or fasta.parent / "pssm"
    output_directory.mkdir(parents=True, exist_ok=True)  # fail before the searches, not after
    with use_cluster(scheduler):
        built = build_profiles([record.sequence for record in records], **search_options)
    export_profiles([record.id for record in records], built, output_directory, overwrite)
    cached_count = sum(built.was_cached)
    click.echo(
        f"{len(records)} profiles in {output_directory}: {len(records) - cached_count} built, "
        f"{cached_count} from the cache. {built.has_hits.count(False)} with no hits got a "
        "BLOSUM62 profile."
    )


COMMANDS = [run_profile]
