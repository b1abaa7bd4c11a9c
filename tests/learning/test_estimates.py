import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from kdaloc import bootstrap_quality, estimate_quality

WEIGHTS = np.linspace(0.1, 3, 50)
FOLDS = KFold(5, shuffle=True, random_state=0)


@pytest.mark.parametrize("weigh_fit", [False, True])
@pytest.mark.parametrize(
    ("method", "fold_count"), [("cross-validation", 5), ("hold-out", 1), ("empirical", 0)]
)
def test_each_method_matches_explicit_loop(blobs, method, fold_count, weigh_fit):
    X, y = blobs
    model = make_pipeline(StandardScaler(), LogisticRegression())
    test_indices, predicted = [], []
    for train, test in list(FOLDS.split(X))[:fold_count] or [(range(50), range(50))]:
        model.fit(
            X[train],
            y[train],
            logisticregression__sample_weight=WEIGHTS[train] if weigh_fit else None,
        )
        test_indices += list(test)
        predicted += list(model.predict(X[test]))
    estimate = estimate_quality(model, X, y, WEIGHTS, method=method, cv=FOLDS, weigh_fit=weigh_fit)
    assert estimate.report.accuracy == pytest.approx(
        accuracy_score(y[test_indices], predicted, sample_weight=WEIGHTS[test_indices])
    )


def test_families_stay_in_one_fold():
    rng = np.random.default_rng(0)
    families = np.arange(100).repeat(5)
    X, y = rng.normal(size=(100, 5))[families], rng.integers(0, 2, 100)[families]
    assert estimate_quality(KNeighborsClassifier(1), X, y).report.accuracy > 0.95
    grouped = estimate_quality(KNeighborsClassifier(1), X, y, groups=families)
    assert grouped.report.accuracy < 0.65
    assert grouped.effective_size == pytest.approx(100)


def test_interval_width_depends_on_family_count():
    actual = np.arange(400) % 2
    predicted = np.where(np.arange(400) < 320, actual, 1 - actual)
    families = np.arange(400).repeat(10)
    estimate = bootstrap_quality(actual[families], predicted[families], groups=families)
    margin = 1.96 * (0.8 * 0.2 / 400) ** 0.5
    assert estimate.intervals.loc["accuracy"].tolist() == pytest.approx(
        [0.8 - margin, 0.8 + margin], abs=0.006
    )
    low, high = estimate.class_intervals.loc[(1, "sensitivity")]
    assert high - low == pytest.approx(2 * margin * 2**0.5, abs=0.015)
