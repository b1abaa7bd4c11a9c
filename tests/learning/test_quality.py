import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from kdaloc import quality_report


@given(st.integers(0, 999), st.integers(2, 6), st.booleans())
def test_metrics_match_sklearn(seed, n_classes, weighted):
    rng = np.random.default_rng(seed)
    actual, predicted = np.arange(30) % n_classes, rng.integers(0, n_classes, 30)
    options = {"sample_weight": rng.random(30) if weighted else None}
    report = quality_report(actual, predicted, **options)
    assert report.accuracy == pytest.approx(metrics.accuracy_score(actual, predicted, **options))
    assert report.mcc == pytest.approx(metrics.matthews_corrcoef(actual, predicted, **options))
    np.testing.assert_allclose(
        report.confusion, metrics.confusion_matrix(actual, predicted, **options)
    )
    for label, row in report.per_class.iterrows():
        pair = actual == label, predicted == label
        assert row.sensitivity == pytest.approx(metrics.recall_score(*pair, **options))
        assert row.specificity == pytest.approx(
            metrics.recall_score(*pair, pos_label=False, **options)
        )
        assert row.mcc == pytest.approx(metrics.matthews_corrcoef(*pair, **options))


def test_never_predicted_class_has_zero_mcc():
    report = quality_report([*"aab"], [*"aaa"])
    assert report.per_class.loc["b"].tolist() == [1, 0, 1, 0]
