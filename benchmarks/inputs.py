"""The inputs that several benchmarks share."""

import os
from functools import cache
from pathlib import Path

import numpy as np

from kdaloc import PsePSSM, load_dataset

SWISS_PROT = "/usr/share/metastudent-data/dataset_201401/BPO/goasp.fasta"


@cache
def load_gn_1000() -> tuple[np.ndarray, np.ndarray]:
    """Return the paper's largest sample set: 1,456 rows, 1,000 features and 8 classes."""
    dataset = load_dataset("gneg-mploc", SWISS_PROT)
    return PsePSSM().transform(dataset.profiles), dataset.labels


def get_e_coli_path() -> Path:
    return Path(os.environ["KDALOC_DATA"], "ecoli_k12_UP000000625.fasta.gz")


def write_fasta(path: Path, sequences: list[str], copy_count: int = 1) -> Path:
    with path.open("w") as stream:
        for copy_index in range(copy_count):
            for index, sequence in enumerate(sequences):
                stream.write(f">p{copy_index}_{index}\n{sequence}\n")
    return path
