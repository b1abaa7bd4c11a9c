"""The commands `predict`, `train` and `evaluate`."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from kdaloc.cli.cluster import use_cluster
from kdaloc.cli.common import OUTPUT_FILE, log, open_output, scheduler_option
from kdaloc.predictor.choices import ENVELOPE_GROUPS, FEATURE_SETS
lazy from kdaloc.builder.report import write_report
lazy from kdaloc.io.output import write_file_atomically
lazy from kdaloc.predictor.model import load_model
lazy from kdaloc.predictor.prediction import (
    PREDICTION_TABLE,
    create_profile_source,
    write_predictions,
)
lazy from kdaloc.predictor.training import TrainingSet, load_training_proteins

_FEATURE_SET = click.Choice(FEATURE_SETS, case_sensitive=False)
_encoder_option = click.option(
    "--encoder",
    metavar="NAME|DIR",
    help="Load ESM-2 under this Hugging Face name, or from this directory.",
)


@click.command("predict")
@click.argument("files", nargs=-1, type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@click.option(
    "-g",
    "--group",
    type=click.Choice(ENVELOPE_GROUPS, case_sensitive=False),
    default="any",
    help="The kind of cell envelope; see above.",
)
@click.option(
    "--model", "model_name", default="fast", metavar="fast|esm|FILE", help="The predictor."
)
@click.option(
    "-o", "--out", "output_path", type=OUTPUT_FILE, help="Write here instead of to standard output."
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    default=0,
    help="Predict unknown below this probability.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["tsv", "psortb"]),
    default="tsv",
    help="psortb is the terse format of PSORTb.",
)
@click.option(
    "--profiles",
    "profile_directory",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A directory of .pssm files, for a model that needs them.",
)
@click.option("--db", "database", help="Or a BLAST database to build them against.")
@_encoder_option
@scheduler_option
def run_predict(
    files: tuple[str, ...],
    model_name: str,
    output_path: Path | None,
    profile_directory: Path | None,
    database: str | None,
    encoder: str | None,
    scheduler: str | None,
    **prediction_options: Any,
) -> None:
    """Predict the location of each protein in FASTA or GenBank FILES, or in standard input.

    Use -g positive for cells with one membrane: Bacillota (Firmicutes), most Actinomycetota,
    mycoplasmas and archaea. It rules out the periplasm and the outer membrane.

    Use -g negative for cells with two: Pseudomonadota (Proteobacteria), Bacteroidota,
    cyanobacteria, spirochaetes and most other phyla. That includes mycobacteria, corynebacteria,
    Deinococcus and the Negativicutes, which have an outer membrane whatever their stain or phylum.
    Like any, it rules nothing out.
    """
    if not files and sys.stdin.isatty():
        raise click.UsageError("Pass a FASTA or GenBank file, or pipe one to standard input.")
    model = load_model(model_name)
    model = replace(model, encoder=encoder or model.encoder)
    get_profiles = create_profile_source(model, profile_directory, database)
    output = (
        write_file_atomically(output_path, PREDICTION_TABLE) if output_path else nullcontext("-")
    )
    with output as destination, use_cluster(scheduler), open_output(destination) as stream:
        paths = files or ["-"]
        counts = write_predictions(paths, stream, model, get_profiles, **prediction_options)
        stream.flush()
    summary = ", ".join(f"{count:,} {location}" for location, count in counts.items())
    log(f"{counts.total():,} proteins: {summary}")


@click.command("train")
@click.argument("data")
@click.option("-o", "--out", "output_path", type=OUTPUT_FILE, default="model.npz")
@click.option(
    "--features", type=_FEATURE_SET, default="fast", help="psepssm and pssms use profiles."
)
@click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")
@_encoder_option
@scheduler_option
def run_train(
    data: str,
    output_path: Path,
    features: str,
    overwrite: bool,
    encoder: str | None,
    scheduler: str | None,
) -> None:
    """Train a model for predict on DATA: a directory of labelled proteins, or a data set's name."""
    with write_file_atomically(output_path, overwrite=overwrite) as temporary_path:
        dataset = load_training_proteins(data, features)
        log(f"Training on {len(dataset):,} rows")
        with use_cluster(scheduler):
            training_set = TrainingSet.from_dataset(dataset, features, encoder)
        training_set.train_model().model.save(temporary_path)
    click.echo(f"Wrote {output_path}. `kdaloc evaluate` estimates the accuracy of such a model.")


@click.command("evaluate")
@click.argument("data")
@click.option("-o", "--out", "output_path", type=OUTPUT_FILE, default="evaluation.html")
@click.option("--features", type=_FEATURE_SET, default="fast", help="For a directory of proteins.")
@click.option("--label", metavar="COLUMN", help="For a table: the name of its label column.")
@_encoder_option
def run_evaluate(data: str, output_path: Path, **options: str | None) -> None:
    """Score the model that train would make, and write a one-page report.

    DATA is a directory of labelled proteins, a data set's name, or a CSV or TSV table of numeric
    features with a column of labels.
    """
    parameters = {"dataset": data} | {name: value for name, value in options.items() if value}
    table_path = write_report(parameters, output_path, log)
    click.echo(f"Wrote {output_path} and {table_path}")


COMMANDS = [run_predict, run_train, run_evaluate]
