"""Every public function and command that takes proteins, on shapes that it was not tuned to."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from inputs import write_fasta
from timing import KDALOC_COMMAND, Job, measure_by_shape, measure_process

import kdaloc
from kdaloc.proteins.profiles import make_blosum_profile
from kdaloc.proteins.pssm import format_pssm
from kdaloc.proteins.residues import AMINO_ACIDS

SHAPES = (150, 350), (15_000, 40), (5, 35_000)
HEADER = ["Job", *(f"{protein_count:,} proteins of {length:,}" for protein_count, length in SHAPES)]


def make_jobs(protein_count: int, length: int, parent_directory: Path) -> dict[str, Job]:
    letters = np.random.default_rng(0).choice(list(AMINO_ACIDS), (protein_count, length))
    sequences = list(map("".join, letters))
    directory = parent_directory / str(protein_count)
    directory.mkdir()
    fasta_path = write_fasta(directory / "proteins.fasta", sequences)
    label_rows = (f"p0_{index},{'ab'[index % 2]}\n" for index in range(protein_count))
    (directory / "labels.csv").write_text("".join(label_rows))
    profiles = list(map(make_blosum_profile, sequences))
    profile_paths = [directory / str(index) for index in range(protein_count)]
    for path, profile in zip(profile_paths, profiles, strict=True):
        path.write_text(format_pssm(profile, "title"))
    run_command = partial(measure_process, *KDALOC_COMMAND, cwd=directory)
    load_model, read_pssm = kdaloc.load_model, kdaloc.read_pssm  # import before timing
    return {
        "`read_fasta`": partial(kdaloc.read_fasta, fasta_path),
        "`read_pssm`, on each": lambda: list(map(read_pssm, profile_paths)),
        "`load_dataset`": partial(kdaloc.load_dataset, directory),
        "`PsePSSM`": partial(kdaloc.PsePSSM().transform, profiles),
        "`PSSMS`": partial(kdaloc.PSSMS().transform, profiles),
        "`GappedPairs`": partial(kdaloc.GappedPairs().transform, sequences),
        "`zega_scores`": partial(kdaloc.zega_scores, sequences),
        "`density_weights`": partial(kdaloc.density_weights, sequences),
        "`find_families`, after that": partial(kdaloc.find_families, sequences),
        "`reduce_redundancy`, after that": partial(kdaloc.reduce_redundancy, sequences),
        "`load_model` and `predict_proba`": lambda: load_model().predict_proba(sequences),
        "`kdaloc predict`": partial(run_command, "predict", fasta_path),
        "`kdaloc train`": partial(run_command, "train", "."),
    }


def run_benchmarks() -> Iterator[list[str]]:
    with TemporaryDirectory() as directory:
        yield from measure_by_shape(make_jobs(*shape, Path(directory)) for shape in SHAPES)
