import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, matthews_corrcoef

from kdaloc.predictor.evaluation import evaluate_training, load_evaluation_data


@pytest.fixture(scope="module")
def evaluation(tmp_path_factory):
    """Tight families of unequal size, whose labels depend only weakly on the features."""
    rng = np.random.default_rng(0)
    families = np.arange(40).repeat(np.arange(40) % 3 + 3)
    centers = rng.normal(size=(40, 8))
    X = centers[families] + rng.normal(0, 0.05, (len(families), 8))
    labels = np.where(centers[:, 0] + rng.normal(size=40) > 0, "a", "b")[families]
    path = tmp_path_factory.mktemp("table") / "table.csv"
    pd.DataFrame(X).add_prefix("x").assign(label=labels, family=families).to_csv(path, index=False)
    return evaluate_training(load_evaluation_data(str(path), "fast"))


def test_only_plain_folds_are_optimistically_biased(evaluation):
    accuracies = {name: value.report.accuracy for name, value in evaluation.estimates.items()}
    assert accuracies["plain folds"] > accuracies["family folds"] + 0.1
    assert accuracies["control: shuffled labels"] < 0.7


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    ("protocol", "column"),
    [("family folds", "predicted"), ("plain folds", "predicted_in_plain_folds")],
)
def test_scores_match_sklearn_on_the_predictions(evaluation, protocol, column, is_weighted):
    table = evaluation.predictions
    weights = 1 / table.groupby("family")["label"].transform("size") if is_weighted else None
    report = evaluation.estimates[f"{protocol}, weighted" if is_weighted else protocol].report
    for actual, metric in (report.accuracy, accuracy_score), (report.mcc, matthews_corrcoef):
        assert actual == pytest.approx(metric(table["label"], table[column], sample_weight=weights))


def test_figures_use_a_split_with_disjoint_families(evaluation):
    train, test = evaluation.first_split
    families = evaluation.predictions["family"]
    assert set(families[train]).isdisjoint(families[test])
    assert evaluation.coordinates.shape == (len(train) + len(test), 1)
