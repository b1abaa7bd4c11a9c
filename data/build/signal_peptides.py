"""Chapter 9's signal-peptide experiment, on a substitute for the paper's unavailable set."""

import numpy as np
import pandas as pd
from Bio import SwissProt
from Bio.SeqFeature import ExactPosition

from kdaloc import load_dataset
from kdaloc.proteins.downloads import SOURCES, fetch_file
from kdaloc.studies import signal_peptides, stored

NEGATIVE_COUNT, NEGATIVE_LENGTH = 200, 65


def read_swiss_prot_positives() -> dict[str, str]:
    """Return each Gram-positive entry's signal peptide, with the 30 residues after it."""
    prefixes = {}
    with fetch_file("prok.txt").open(encoding="utf-8") as stream:
        for entry in SwissProt.parse(stream):
            ends = [feature.location.end for feature in entry.features if feature.type == "SIGNAL"]
            is_gram_positive = {"Firmicutes", "Actinobacteria"} & set(entry.organism_classification)
            if is_gram_positive and ends and type(ends[0]) is ExactPosition:
                prefixes[entry.entry_name] = entry.sequence[: ends[0] + 30]
    return prefixes


def read_nielsen_positives() -> dict[str, str]:
    lines = fetch_file("GRAM+SIG_13.red.txt").read_text("ascii").strip().splitlines()
    return {header.split()[1]: line for header, line in zip(lines[::3], lines[1::3], strict=True)}


def run_with_negatives(positives: dict[str, str], run_count: int) -> dict[str, pd.DataFrame]:
    proteins = load_dataset("gram-positive")
    indices = np.flatnonzero(proteins.labels == "cytoplasm")[:NEGATIVE_COUNT]
    prefixes = positives | {
        proteins.ids[i]: proteins.sequences[i][:NEGATIVE_LENGTH] for i in indices
    }
    is_signal = np.arange(len(prefixes)) < len(positives)
    return signal_peptides.run_experiment(
        list(prefixes), list(prefixes.values()), is_signal, run_count
    )


if __name__ == "__main__":
    results = {
        "stand-in": run_with_negatives(read_swiss_prot_positives(), 1000),
        "Nielsen": run_with_negatives(read_nielsen_positives(), 100),
    }
    checksums = {name: SOURCES[name].sha256 for name in ("prok.txt", "GRAM+SIG_13.red.txt")}
    stored.save_tables("signal_peptides", stored.concatenate_runs(results, "positives"), checksums)
