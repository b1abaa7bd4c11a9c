"""Reading, featurizing and building profiles."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from inputs import SWISS_PROT
from pssmpro import features as pssmpro
from timing import Row, format_usage, make_comparison_row, measure_allocation, measure_seconds

from kdaloc import Profile, PsePSSM, build_profiles, load_dataset, read_pssm
from kdaloc.proteins.pssm import format_pssm

PROTEIN_COUNT = 1456


def run_benchmarks() -> Iterator[Row]:
    dataset = load_dataset("gram-negative")
    profiles = dataset.profiles[:PROTEIN_COUNT]
    with TemporaryDirectory() as directory:
        paths = [Path(directory, f"{index}.pssm") for index in range(100)]
        for path, profile in zip(paths, profiles, strict=False):
            path.write_text(format_pssm(profile, "title"))
        yield time_reading(paths)
        yield from time_features(profiles, paths[:12])
    with TemporaryDirectory() as directory, patch.dict(os.environ, KDALOC_CACHE=directory):
        yield from time_building(dataset.sequences[:PROTEIN_COUNT])


def time_reading(paths: list[Path]) -> Row:
    seconds = measure_seconds(lambda: list(map(read_pssm, paths)), 3) / len(paths)
    peer_total = measure_seconds(lambda: list(map(pssmpro.read_pssm_matrix, paths)), 3)
    return make_comparison_row("Reading a PSSM", seconds, "pssmpro", peer_total / len(paths))


def time_features(profiles: list[Profile], sample_paths: list[Path]) -> Iterator[Row]:
    matrices = list(map(pssmpro.read_pssm_matrix, sample_paths))
    residue_ratio = sum(len(profile.scores) for profile in profiles) / sum(map(len, matrices))
    sample_seconds = measure_seconds(
        lambda: [pssmpro.pse_pssm(matrix, lag) for matrix in matrices for lag in range(1, 50)], 1
    )
    transformer = PsePSSM(scaling="standardized")
    yield make_comparison_row(
        f"PsePSSM of {len(profiles):,} proteins",
        measure_seconds(lambda: transformer.transform(profiles)),
        f"pssmpro, from {len(matrices)} proteins",
        sample_seconds * residue_ratio,
    )
    for count in 146, 14_560:
        job = partial(transformer.transform, (profiles * 10)[:count])
        usage = format_usage(measure_seconds(job, 1), measure_allocation(job).peak_bytes)
        yield Row(f"PsePSSM of {count:,}", usage)


def time_building(sequences: list[str]) -> Iterator[Row]:
    sample = sequences[:20]
    build_all = partial(build_profiles, sequences, SWISS_PROT)
    build_plain_sample = partial(build_profiles, sample, SWISS_PROT, shortlist=False)
    residue_ratio = sum(map(len, sequences)) / sum(map(len, sample))
    yield make_comparison_row(
        f"Building {len(sequences):,} profiles, cache empty",
        measure_seconds(build_all, 1),
        f"`psiblast` on both cores, from {len(sample)} proteins",
        measure_seconds(build_plain_sample, 1) * residue_ratio,
    )
    yield Row("The same, from the cache", format_usage(measure_seconds(build_all, 1)))
    pairs = zip(build_all().profiles, build_plain_sample().profiles, strict=False)
    correlations = [np.corrcoef(a.scores.ravel(), b.scores.ravel())[0, 1] for a, b in pairs]
    yield Row(
        f"Correlation of those {len(sample)} with the plain profiles",
        f"median {np.median(correlations):.3f}, minimum {min(correlations):.3f}",
    )
