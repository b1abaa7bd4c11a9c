"""Probabilistic PCA compared with pyppca."""

import warnings
from collections.abc import Iterator

import numpy as np
import pyppca
from inputs import load_gn_1000
from matio import load_from_mat
from timing import Job, Row, format_usage, make_comparison_row, measure_seconds

from kdaloc import ProbabilisticPCA
from kdaloc.learning import ppca_em
from kdaloc.proteins.downloads import fetch_file

COMPONENT_COUNT = 10
REPEAT_COUNT = 5


def run_benchmarks() -> Iterator[Row]:
    warnings.simplefilter("ignore")
    table = load_from_mat(fetch_file("ovariancancer.mat"))["ovariancancer"]
    *spectrum_columns, _ = table.properties["data"].ravel()
    gn_1000, _ = load_gn_1000()
    for X_complete in np.hstack(spectrum_columns).astype(float), gn_1000:
        for missing_fraction in 0.2, 0:
            yield from time_fit(X_complete, missing_fraction)


def time_fit(X_complete: np.ndarray, missing_fraction: float) -> Iterator[Row]:
    np.random.seed(0)  # pyppca uses the global generator
    X = np.where(np.random.random(X_complete.shape) < missing_fraction, np.nan, X_complete)
    peer_likelihood = np.median([compute_peer_likelihood(X) for _ in range(REPEAT_COUNT)])
    peer_seconds = measure_median_seconds(lambda: pyppca.ppca(X, COMPONENT_COUNT, False))
    model = ProbabilisticPCA(COMPONENT_COUNT)
    reaches_peer = model.fit(X).log_likelihoods_ >= peer_likelihood - 1e-9
    iteration_count = max(1, int(np.flatnonzero(reaches_peer)[0]))
    truncated_model = ProbabilisticPCA(COMPONENT_COUNT, max_iter=iteration_count)
    seconds = measure_median_seconds(lambda: truncated_model.fit(X))
    job = f"{len(X):,} x {X.shape[1]:,}, {missing_fraction:.0%} missing"
    yield make_comparison_row(f"{job}: to the peer's likelihood", seconds, "pyppca", peer_seconds)
    if missing_fraction:
        yield Row(f"{job}: to the optimum", format_usage(measure_seconds(lambda: model.fit(X))))


def measure_median_seconds(job: Job) -> float:
    return float(np.median([measure_seconds(job, 1) for _ in range(REPEAT_COUNT)]))


def compute_peer_likelihood(X: np.ndarray) -> float:
    """pyppca returns orthonormal axes, so their lengths are recovered from its scores."""
    axes, noise_variance, mean, scores, _ = pyppca.ppca(X, COMPONENT_COUNT, False)
    W = axes * np.sqrt(scores.var(axis=0) - noise_variance)
    parameters = ppca_em.Parameters(W, np.zeros_like(mean), noise_variance)
    posterior = ppca_em.compute_posterior(ppca_em.ObservedData(X, mean), parameters)
    return posterior.log_likelihoods.mean()
