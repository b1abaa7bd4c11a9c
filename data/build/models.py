"""Train the two shipped models, and score them in family folds. Requires the extra "esm".

The embeddings take about half an hour on two cores, and are cached in chunks.
"""

import gzip
from collections.abc import Sequence
from itertools import batched

import numpy as np
import pandas as pd
import pooch
from debian import read_psortb_proteins
from joblib import Memory

from kdaloc import Dataset, Profile, Record
from kdaloc.io.paths import DATA_DIRECTORY, get_cache_directory
from kdaloc.predictor.choices import SHIPPED_MODELS
from kdaloc.predictor.feature_sets import compute_feature_blocks
from kdaloc.predictor.training import TrainingSet
from kdaloc.proteins.fasta import format_fasta
from kdaloc.studies import scoring, stored

CHUNK_SIZE = 256
FASTA_PATH = DATA_DIRECTORY / "training.fasta.gz"


def write_training_fasta(proteins: list[tuple[Record, list[str]]]) -> None:
    records = (
        record._replace(description=f"[{','.join(locations)}] {record.description}")
        for record, locations in proteins
    )
    FASTA_PATH.write_bytes(gzip.compress(format_fasta(records).encode(), 9, mtime=0))


def make_dataset(proteins: list[tuple[Record, list[str]]]) -> Dataset:
    """A protein with two locations has two rows, which divide its weight."""
    rows = [(*record, location) for record, locations in proteins for location in locations]
    ids, descriptions, sequences, labels = map(list, zip(*rows, strict=True))
    return Dataset("PSORTb", ids, descriptions, sequences, np.array(labels), [], False)


def compute_cached_blocks(
    feature_set: str, sequences: Sequence[str], profiles: Sequence[Profile], encoder: str | None
) -> list[np.ndarray]:
    """As `compute_feature_blocks` for the feature sets without profiles, but resumable."""
    compute = Memory(get_cache_directory() / "models", verbose=0).cache(compute_feature_blocks)
    chunks = batched(sequences, CHUNK_SIZE, strict=False)
    chunk_blocks = [compute(feature_set, chunk, None, encoder) for chunk in chunks]
    return [np.vstack(blocks) for blocks in zip(*chunk_blocks, strict=True)]


def main() -> None:
    proteins = read_psortb_proteins("gramneg", "grampos", "archaea")
    write_training_fasta(proteins)
    dataset = make_dataset(proteins)
    results = {}
    for name in SHIPPED_MODELS:
        training_set = TrainingSet.from_dataset(dataset, name, compute_blocks=compute_cached_blocks)
        training_set.train_model().model.save(DATA_DIRECTORY / "models" / f"{name}.npz")
        families = training_set.families
        probabilities = training_set.predict_out_of_fold(training_set.make_splits(families))
        tables = scoring.summarize_predictions(dataset.labels, probabilities, training_set.weights)
        tables["size"] = pd.DataFrame({"proteins": [len(proteins)], "families": families.max() + 1})
        results[name] = tables
    checksums = {FASTA_PATH.name: pooch.file_hash(FASTA_PATH)}
    stored.save_tables("models", stored.concatenate_runs(results, "model"), checksums)


if __name__ == "__main__":
    main()
