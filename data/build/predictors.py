"""Chapter 11's measurements of the shipped models, compared with PSORTb and DeepLocPro.

KDALOC_DATA must name a directory with the three FILE_NAMES, which data/README.md describes.
Requires the extra "esm", and Debian's psortb with makeblastdb run on each of its sclblast files.
"""

import io
import os
import random
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pooch
from debian import LOCATION_BY_PSORTB_NAME
from joblib import Memory

from kdaloc import load_model, read_fasta
from kdaloc.io.paths import DATA_DIRECTORY, get_cache_directory
from kdaloc.predictor.choices import SHIPPED_MODELS
from kdaloc.proteins.blast_commands import run_program
from kdaloc.proteins.residues import AMINO_ACIDS
from kdaloc.studies import scoring, stored

FILE_NAMES = (
    "development.tsv",
    "ecoli_k12_UP000000625.fasta.gz",
    "bsubtilis_168_uniprot_2018.tsv.gz",
)
SAMPLE_SIZE = 200
WHOLE_PROTEOME = "fast, all proteins"
LOCATION_BY_UNIPROT_NAME = {
    "Cytoplasm": "cytoplasm",
    "Cell membrane": "cytoplasmic_membrane",
    "Secreted, cell wall": "cell_wall",
    "Secreted": "extracellular",
}


@Memory(get_cache_directory() / "models", verbose=0).cache
def run_psortb(sequences: list[str], group: str) -> list[str]:
    fasta = "".join(f">{index}\n{sequence}\n" for index, sequence in enumerate(sequences))
    with TemporaryDirectory() as directory:
        Path(directory, "input").write_text(fasta)
        output = run_program("psort", f"--{group}", "-o", "terse", "input", cwd=directory)
    table = pd.read_csv(io.StringIO(output), sep="\t", index_col=0)
    return [LOCATION_BY_PSORTB_NAME[name.lower()] for name in table["Localization"].sort_index()]


def predict_probabilities(model_name: str, sequences: pd.Series, groups: pd.Series) -> pd.DataFrame:
    model = load_model(model_name)
    tables = [
        pd.DataFrame(model.predict_proba(subset, group), subset.index, model.classes)
        for group, subset in sequences.groupby(groups)
    ]
    return pd.concat(tables).loc[sequences.index]


def predict_locations(model_name: str, sequences: pd.Series, groups: pd.Series) -> pd.Series:
    return predict_probabilities(model_name, sequences, groups).idxmax(axis=1)


def score_benchmark(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    predictions = {"PSORTb": table["psortb"], "DeepLocPro": table["deeplocpro"]}
    reliability = {}
    for name in SHIPPED_MODELS:
        probabilities = predict_probabilities(name, table["sequence"], table["group"])
        predictions[name] = probabilities.idxmax(axis=1)
        for has_homolog, subset in table.groupby("psortb_homolog"):
            summary = scoring.summarize_predictions(
                subset["location"], probabilities.loc[subset.index], np.ones(len(subset))
            )
            reliability[name, has_homolog] = summary["reliability"]
    strata = {
        "homolog": table["psortb_homolog"],
        "answered": table["psortb"] != "unknown",
        "true": table["location"],
    }
    counts = {
        name: pd.DataFrame(strata | {"called": predicted}).value_counts(sort=False)
        for name, predicted in predictions.items()
    }
    return {
        "confusion": pd.concat(counts, names=["method"]).reset_index(),
        "reliability": pd.concat(reliability, names=["model", "homolog"]).reset_index([0, 1]),
    }


def shift_start(sequence: str, shift: int, rng: random.Random) -> str:
    """Simulate a misannotated start: a late one removes residues, an early one adds random ones."""
    if shift >= 0:
        return "M" + sequence[shift + 1 :]
    return "M" + "".join(rng.choices(AMINO_ACIDS, k=-shift - 1)) + sequence


def score_shifted_starts(table: pd.DataFrame) -> pd.DataFrame:
    rng = random.Random(0)
    tables = []
    for shift in -40, -20, -10, 0, 10, 20, 40:
        shifted = table["sequence"].map(shift_start, shift=shift, rng=rng)
        is_correct = predict_locations("fast", shifted, table["group"]) == table["location"]
        counts = is_correct.groupby(table["location"]).agg(["sum", "size"])
        tables.append(counts.assign(shift=shift))
    return pd.concat(tables).reset_index()


def predict_proteome(sequences: pd.Series, group: str) -> dict[str, pd.Series]:
    """Return each method's predictions for a sample, and the fast model's for all proteins."""
    sample = sequences.sample(SAMPLE_SIZE, random_state=0)
    groups = pd.Series(group, sequences.index)
    predictions = {name: predict_locations(name, sample, groups) for name in SHIPPED_MODELS}
    predictions["PSORTb"] = pd.Series(run_psortb(list(sample), group), sample.index)
    predictions[WHOLE_PROTEOME] = predict_locations("fast", sequences, groups)
    return predictions


def parse_uniprot_locations(annotations: pd.Series) -> pd.Series:
    """Return the location where an annotation gives only one, ignoring evidence and topology."""
    stripped = annotations.str.replace(r"SUBCELLULAR LOCATION: | ?\{.*?\}| Note=.*", "", regex=True)
    return stripped.str.extract(r"^([^.;]+)(?:;[^.]*)?\.+$")[0].map(LOCATION_BY_UNIPROT_NAME)


def score_proteomes(e_coli_path: Path, subtilis: pd.DataFrame) -> dict[str, pd.DataFrame]:
    e_coli_sequences = pd.Series([record.sequence for record in read_fasta(e_coli_path)])
    predictions = {
        "E. coli": predict_proteome(e_coli_sequences, "negative"),
        "B. subtilis": predict_proteome(subtilis["Sequence"], "positive"),
    }
    location_counts = {
        (genome, method): predicted.value_counts()
        for genome, by_method in predictions.items()
        for method, predicted in by_method.items()
    }
    training_records = read_fasta(DATA_DIRECTORY / "training.fasta.gz")
    subtilis_columns = {
        "trained on": subtilis["Sequence"].isin({record.sequence for record in training_records}),
        "true": parse_uniprot_locations(subtilis["Subcellular location [CC]"]),
        "called": predictions["B. subtilis"][WHOLE_PROTEOME],
    }
    return {
        "shares": pd.concat(location_counts, names=["genome", "method", "called"]).reset_index(),
        "subtilis": pd.DataFrame(subtilis_columns).value_counts(sort=False).reset_index(),
    }


def main() -> None:
    warnings.filterwarnings("ignore", ".*repeated id")  # PSORTb uses one id for two sequences
    paths = [Path(os.environ["KDALOC_DATA"], name) for name in FILE_NAMES]
    development_path, e_coli_path, subtilis_path = paths
    development = pd.read_csv(development_path, sep="\t")
    tables = score_benchmark(development)
    tables |= score_proteomes(e_coli_path, pd.read_csv(subtilis_path, sep="\t"))
    tables["starts"] = score_shifted_starts(development)
    model_paths = sorted(DATA_DIRECTORY.glob("models/*.npz"))
    checksums = {path.name: pooch.file_hash(path) for path in paths + model_paths}
    stored.save_tables("predictors", tables, checksums)


if __name__ == "__main__":
    main()
