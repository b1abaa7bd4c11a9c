"""Fitting, the jackknife, choosing sigma, and landmarks."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from inputs import load_gn_1000
from sklearn.datasets import make_classification
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from timing import Row, format_usage, make_comparison_row, measure_allocation, measure_seconds

from kdaloc import KernelDiscriminantAnalysis as KDA
from kdaloc import jackknife_predict, select_sigma
from kdaloc.learning import kernels
from kdaloc.studies.audit import PAPER_SIGMAS

ALPHAS = [0.01, 0.03, 0.1, 0.3, 1]
SAMPLED_FOLD_COUNT = 3


def run_benchmarks() -> Iterator[Row]:
    X, y = load_gn_1000()
    yield from time_fit(X, y)
    yield time_sigma_search(X, y)
    yield from time_grid_search(X, y)
    yield from time_landmarks()


def time_fit(X: np.ndarray, y: np.ndarray) -> Iterator[Row]:
    kda = KDA(2, 0.1)
    peer = make_pipeline(KernelPCA(kernel="rbf", gamma=1 / 4), LinearDiscriminantAnalysis())
    peer_seconds = measure_seconds(lambda: peer.fit(X, y), 3)
    seconds = measure_seconds(lambda: kda.fit(X, y), 9)
    yield make_comparison_row("A fit", seconds, "`KernelPCA` + LDA", peer_seconds)
    seconds = measure_seconds(lambda: jackknife_predict(KDA(2, 0.1, n_neighbors=20), X, y))
    job = "The whole jackknife, with the vote"
    yield make_comparison_row(job, seconds, "that one fit", peer_seconds)
    matrix_count = measure_allocation(lambda: kda.fit(X, y)).peak_bytes / 8 / len(X) ** 2
    yield Row("Peak memory of a fit", f"{matrix_count:.2f} n x n")
    for row_count, repeat_count in (len(X) // 10, 3), (len(X) * 10, 1):
        indices = np.random.default_rng(0).integers(0, len(X), row_count)
        noise = np.random.default_rng(0).normal(0, 0.01, (row_count, X.shape[1]))
        fit = partial(kda.fit, X[indices] + noise, y[indices])
        usage = format_usage(measure_seconds(fit, repeat_count), measure_allocation(fit).peak_bytes)
        yield Row(f"A fit of {row_count:,} rows", usage)


def time_sigma_search(X: np.ndarray, y: np.ndarray) -> Row:
    squared_distances = kernels.compute_squared_distances(X - X.mean(axis=0))
    matrices = [kernels.apply_gaussian_kernel(squared_distances, sigma) for sigma in PAPER_SIGMAS]

    def refit_sampled_folds() -> None:
        for K in matrices:
            for index in range(SAMPLED_FOLD_COUNT):
                is_train = np.arange(len(X)) != index
                model = KDA(alpha=0.1, kernel="precomputed")
                model.fit(K[is_train][:, is_train], y[is_train]).predict(K[[index]][:, is_train])

    seconds = measure_seconds(lambda: select_sigma(X, y, PAPER_SIGMAS, alphas=[0.1]))
    peer = f"refits in each jackknife fold, from {SAMPLED_FOLD_COUNT} folds"
    peer_seconds = measure_seconds(refit_sampled_folds, 1) / SAMPLED_FOLD_COUNT * len(X)
    return make_comparison_row("`select_sigma`, 8 sigmas", seconds, peer, peer_seconds)


def time_grid_search(X: np.ndarray, y: np.ndarray) -> Iterator[Row]:
    grid = {"gamma": [sigma**-2 for sigma in PAPER_SIGMAS], "C": [0.3, 1, 3, 10, 30]}
    search = GridSearchCV(SVC(), grid, cv=5, n_jobs=2, refit=False)
    peer_seconds = measure_seconds(lambda: search.fit(X, y), 1)
    select = partial(select_sigma, X, y, PAPER_SIGMAS, alphas=ALPHAS)
    job, peer = "`select_sigma`, 8 sigmas x 5 alphas", "`GridSearchCV(SVC, n_jobs=2)`"
    yield make_comparison_row(job, measure_seconds(select, 3), peer, peer_seconds)

    best = select()
    splitter = StratifiedKFold(5, shuffle=True, random_state=1)
    accuracy = cross_val_score(KDA(best.sigma, best.alpha), X, y, cv=splitter).mean()
    peer_accuracy = cross_val_score(SVC(**search.best_params_), X, y, cv=splitter).mean()
    job = "Accuracy of those two choices, on new folds of the same rows"
    yield Row(job, f"{accuracy:.3f}", f"{peer_accuracy:.3f}")


def time_landmarks() -> Iterator[Row]:
    X, y = make_classification(110_000, 200, n_informative=20, n_classes=6, random_state=0)
    approximate, exact = KDA(40, 0.1, n_landmarks=2500), KDA(40, 0.1)
    usage = measure_allocation(lambda: approximate.fit(X[:100_000], y[:100_000]))
    yield Row("100,000 x 200 with 2,500 landmarks", format_usage(*usage))
    train, test = slice(10_000), slice(100_000, None)
    accuracy = approximate.fit(X[train], y[train]).score(X[test], y[test])
    exact_accuracy = exact.fit(X[train], y[train]).score(X[test], y[test])
    job = "Accuracy with landmarks, on 10,000 of those rows"
    yield Row(job, f"{accuracy:.3f}", f"{exact_accuracy:.3f}: exact")
