"""Alignment, density weights and the toy experiment."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import parasail
from Bio.Align import PairwiseAligner, substitution_matrices
from inputs import get_e_coli_path, write_fasta
from joblib import Parallel, delayed
from timing import Row, format_usage, make_comparison_row, measure_process, measure_seconds

from kdaloc import density_weights, load_dataset, read_fasta, zega_scores
from kdaloc.io.paths import DATA_DIRECTORY
from kdaloc.proteins.alignment import load_substitution_matrix
from kdaloc.proteins.residues import AMINO_ACIDS
from kdaloc.studies import toy

WORKER_COUNT = 2
WEIGHTS_SCRIPT = """import sys, kdaloc
kdaloc.density_weights([record.sequence for record in kdaloc.read_fasta(sys.argv[1])])"""
DISABLE_PYOPAL = "import sys; sys.modules['pyopal'] = None\n"


def run_benchmarks() -> Iterator[Row]:
    sequences = load_dataset("gram-negative").sequences
    yield from time_alignment(sequences)
    yield from time_weights(sequences[:1456])
    yield Row(
        "1,000 toy runs", format_usage(measure_seconds(lambda: toy.experiment(1000, [0.05]), 1))
    )


def align_with_biopython(sequences: list[str], worker_index: int) -> list[float]:
    matrix = (substitution_matrices.load("GONNET1992") + 5.2) / 9.56
    aligner = PairwiseAligner(
        substitution_matrix=matrix, open_gap_score=-2.4, extend_gap_score=-0.15, end_gap_score=0
    )
    return [
        aligner.score(sequences[index], target)
        for index in range(worker_index, len(sequences), WORKER_COUNT)
        for target in sequences[: index + 1]
    ]


def align_with_parasail(sequences: list[str], worker_index: int) -> list[float]:
    matrix = parasail.matrix_create(AMINO_ACIDS, 1, 0)
    for row, column in np.ndindex(20, 20):
        matrix.set_value(row, column, round(95.6 * load_substitution_matrix()[row, column]))
    scores = []
    for index in range(worker_index, len(sequences), WORKER_COUNT):
        profile = parasail.profile_create_16(sequences[index], matrix)
        for target in sequences[: index + 1]:
            scores.append(parasail.sg_scan_profile_16(profile, target, 229, 14).score)
    return scores


def time_alignment(sequences: list[str]) -> Iterator[Row]:
    standard = [sequence for sequence in sequences if set(sequence) <= set(AMINO_ACIDS)]
    prefixes = [sequence[:65] for sequence in standard if len(sequence) >= 65][:1000]
    seconds = measure_seconds(lambda: zega_scores(prefixes))

    def compare_with_peer(
        peer: str, align: Callable[[list[str], int], object], backend: str
    ) -> Row:
        tasks = [delayed(align)(prefixes, index) for index in range(WORKER_COUNT)]
        peer_seconds = measure_seconds(lambda: Parallel(WORKER_COUNT, backend)(tasks), 2)
        return make_comparison_row("`zega_scores` of 1,000 65-mers", seconds, peer, peer_seconds)

    yield compare_with_peer("parasail, 2 threads", align_with_parasail, "threading")
    yield compare_with_peer("parasail, 2 processes", align_with_parasail, "loky")
    yield compare_with_peer("Biopython, 2 processes", align_with_biopython, "loky")


def time_weights(sequences: list[str]) -> Iterator[Row]:
    records = read_fasta(DATA_DIRECTORY / "training.fasta.gz") + read_fasta(get_e_coli_path())
    large_set = [record.sequence for record in records[:15_000]]
    cases = [
        (f"`density_weights` of {len(sequences):,} proteins, whole process", sequences, ""),
        ("The same, without pyopal", sequences, DISABLE_PYOPAL),
        (f"`density_weights` of {len(large_set):,} proteins, whole process", large_set, ""),
    ]
    with TemporaryDirectory() as directory:
        for job, case_sequences, preamble in cases:
            fasta_path = write_fasta(Path(directory, "input.faa"), case_sequences)
            usage = measure_process(sys.executable, "-c", preamble + WEIGHTS_SCRIPT, fasta_path)
            # The peak excludes the worker processes that Biopython's aligner uses.
            yield Row(job, format_usage(usage.seconds, None if preamble else usage.peak_bytes))
    approximate, exact = density_weights(sequences), density_weights(sequences, shortlist=False)
    error = abs(approximate - exact).sum() / exact.sum()
    yield Row("Total weight error of the shortlist", f"{error:.2%}")
