"""The paper's four sample sets, with profiles built as it built them: Swiss-Prot, E = 0.01."""

import numpy as np
import pooch
from debian import SWISS_PROT

from kdaloc import PSSMS, PsePSSM, load_dataset
from kdaloc.proteins.downloads import SOURCES

type SampleSet = tuple[np.ndarray, np.ndarray, np.ndarray]  # features, labels, groups


def load_sample_sets(prefix: str, name: str) -> dict[str, SampleSet]:
    proteins = load_dataset(name, SWISS_PROT if name.endswith("mploc") else None)
    matrices = (transformer.transform(proteins.profiles) for transformer in (PSSMS(), PsePSSM()))
    return {f"{prefix}-{X.shape[1]}": (X, proteins.labels, proteins.groups) for X in matrices}


def load_paper_sets() -> dict[str, SampleSet]:
    return load_sample_sets("GP", "gpos-mploc") | load_sample_sets("GN", "gneg-mploc")


def compute_checksums() -> dict[str, str]:
    benchmarks = {name: SOURCES[name].sha256 for name in ("Gram-positive", "Gram-negative")}
    return benchmarks | {"BPO/goasp.fasta.psq": pooch.file_hash(f"{SWISS_PROT}.psq")}
