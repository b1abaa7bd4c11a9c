"""The signal-peptide experiment of Budagyan and Abagyan: a full set against a reduced one."""

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from kdaloc.features.pairs import GappedPairs
from kdaloc.learning.quality import compute_metrics
from kdaloc.proteins.families import density_weights, reduce_redundancy

_TRAIN_TEST_PAIRS = ("full", "full"), ("reduced", "reduced"), ("reduced", "full")


def run_experiment(
    names: list[str], sequences: list[str], is_signal: np.ndarray, run_count: int, seed: int = 0
) -> dict[str, pd.DataFrame]:
    """Cross-validate a linear SVM on gapped pairs, with new random folds in each run.

    The reduced model is tested on the reduced set, as in the paper, and also on the full set:
    there it has the same folds as the full model, and lacks only the removed training rows.
    """
    X, y = GappedPairs().transform(sequences), is_signal.astype(int)
    gram = (X @ X.T).toarray()
    subsets = {"full": np.arange(len(y)), "reduced": reduce_redundancy(sequences)}
    weights = {
        subset: _compute_weightings([sequences[index] for index in indices])
        for subset, indices in subsets.items()
    }

    confusions = {}
    error_rates = {subset: np.zeros(len(y)) for subset in subsets}
    for run in range(run_count):
        splits = list(StratifiedKFold(5, shuffle=True, random_state=seed + run).split(y, y))
        predicted = {subset: np.empty_like(y) for subset in subsets}
        for subset, indices in subsets.items():
            for train, test in splits:
                train = train[np.isin(train, indices)]
                svm = SVC(kernel="precomputed").fit(gram[np.ix_(train, train)], y[train])
                predicted[subset][test] = svm.predict(gram[np.ix_(test, train)])
            error_rates[subset] += (predicted[subset] != y) / run_count
        for trained_on, tested_on in _TRAIN_TEST_PAIRS:
            cells = (2 * y + predicted[trained_on])[subsets[tested_on]]
            for weighting, w in weights[tested_on].items():
                confusion = np.bincount(cells, w, minlength=4).reshape(2, 2)
                confusions[run, trained_on, tested_on, weighting] = confusion

    is_kept = np.isin(subsets["full"], subsets["reduced"])
    columns = {"name": names, "signal": is_signal, "kept": is_kept}
    columns |= {f"{method} weight": weights["full"][method] for method in ("paper", "stable")}
    columns |= {f"missed by {subset}": rates for subset, rates in error_rates.items()}
    return {"summary": _summarize_runs(confusions), "sequences": pd.DataFrame(columns)}


def _compute_weightings(sequences: list[str]) -> dict[str, np.ndarray]:
    weights = {method: density_weights(sequences, method) for method in ("paper", "stable")}
    return {"none": np.ones(len(sequences))} | weights


def _summarize_runs(confusions: dict[tuple[int, str, str, str], np.ndarray]) -> pd.DataFrame:
    """Return the mean and standard deviation of each metric over the runs."""
    overall, per_class = compute_metrics(np.array(list(confusions.values())))
    positive_class = {metric: per_class[metric][:, 1] for metric in ("sensitivity", "specificity")}
    conditions = ["trained on", "tested on", "weights"]
    index = pd.MultiIndex.from_tuples(confusions, names=["run", *conditions])
    scores = pd.DataFrame(overall | positive_class, index)
    summary = scores.groupby(level=conditions, sort=False).agg(["mean", "std"])
    summary.columns = [f"{metric} {statistic}" for metric, statistic in summary.columns]
    return summary.reset_index()
