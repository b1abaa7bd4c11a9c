"""Every public function that takes arrays, on shapes that it was not tuned to."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from timing import KDALOC_COMMAND, Job, measure_by_shape, measure_process

import kdaloc
from kdaloc import KernelDiscriminantAnalysis as KDA

SHAPES = (150, 10, 2), (1500, 10, 2), (1500, 10_000, 50), (15_000, 10, 2)
HEADER = ["Job", *("{:,} x {:,}, {} classes".format(*shape) for shape in SHAPES)]


def make_jobs(
    row_count: int, feature_count: int, class_count: int, directory: Path
) -> dict[str, Job]:
    rng = np.random.default_rng(0)
    y = np.arange(row_count) % class_count
    X = rng.normal(size=(row_count, feature_count))
    X += rng.normal(0, 0.2, (class_count, feature_count))[y]
    table = pd.DataFrame(X).round(4).add_prefix("x").assign(label=y)
    table.to_csv(directory / "table.csv", index=False)
    X_missing = np.where(rng.random(X.shape) < 0.2, np.nan, X)
    predicted = rng.permutation(y)
    sigma = (2 * feature_count) ** 0.5
    kda, voting_kda = KDA(sigma, 0.1), KDA(sigma, 0.1, n_neighbors=20)
    ppca = kdaloc.ProbabilisticPCA(5)
    run_command = partial(measure_process, *KDALOC_COMMAND, cwd=directory)
    return {
        "KDA's `fit`": partial(kda.fit, X, y),
        "`predict_proba`": partial(kda.predict_proba, X),
        "`reconstruction_error`": partial(kda.reconstruction_error, X),
        "`jackknife_predict`, with the vote": partial(kdaloc.jackknife_predict, voting_kda, X, y),
        "`select_sigma`": partial(kdaloc.select_sigma, X, y),
        "`edge_and_internal`": partial(kdaloc.edge_and_internal, X, y),
        "`estimate_quality`": partial(kdaloc.estimate_quality, kda, X, y),
        "`bootstrap_quality`": partial(kdaloc.bootstrap_quality, y, predicted),
        "`quality_report`": partial(kdaloc.quality_report, y, predicted),
        "`inverse_density`": partial(kdaloc.inverse_density, X, 1),
        "`ProbabilisticPCA(5).fit`": partial(ppca.fit, X),
        "`impute`, 20% missing": partial(ppca.impute, X_missing),
        "`kdaloc evaluate`": partial(run_command, "evaluate", "table.csv"),
    }


def run_benchmarks() -> Iterator[list[str]]:
    with TemporaryDirectory() as directory:
        yield from measure_by_shape(make_jobs(*shape, Path(directory)) for shape in SHAPES)
