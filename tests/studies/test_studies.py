import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from kdaloc import KernelDiscriminantAnalysis as KDA
from kdaloc.studies import audit, scoring, toy, widths


def test_left_out_errors_equal_refits(blobs):
    X, y = blobs
    expected = [
        KDA(2, 0.1).fit(np.delete(X, i, 0), np.delete(y, i)).reconstruction_error(X[[i]])[0]
        for i in range(50)
    ]
    K, Y = np.exp(-cdist(X, X, "sqeuclidean") / 4), (y[:, None] == np.unique(y)) * 1.0
    np.testing.assert_allclose(widths.compute_left_out_errors(K, Y, 0.1), expected)


def test_neighbor_vote_matches_sklearn(blobs):
    expected = KNeighborsClassifier(7).fit(*blobs).predict(None)
    np.testing.assert_array_equal(
        audit.predict_by_neighbor_vote(*blobs, np.arange(50), 7), expected
    )


def test_only_full_jackknife_scores_at_chance_on_noise():
    rng = np.random.default_rng(0)
    X, y, groups = rng.normal(size=(150, 30)), np.arange(150) % 3, np.arange(150)
    scores = audit.Audit(X, y, groups).score_protocols(sigma=6)
    assert scores[audit.PROJECTED_ONCE] == scores[audit.SHUFFLED_CONTROL] == 1
    assert scores[audit.FULL_JACKKNIFE] < 0.45


def test_toy_sampler_and_classifier_match_references():
    rng = np.random.default_rng(0)
    x, queries = toy.draw(rng, 4000), rng.random(500)
    assert np.mean(x > 0.9) == pytest.approx(0.9, abs=0.02)
    expected = (
        KNeighborsClassifier(1).fit(x[:400, None], toy.label(x[:400])).predict(queries[:, None])
    )
    np.testing.assert_array_equal(toy.nearest_label(x[:400], queries), expected)


def test_calibration_error_matches_manual_calculation():
    P = pd.DataFrame({"a": [0.92, 0.98, 0.35, 1], "b": [0.08, 0.02, 0.65, 0]})
    tables = scoring.summarize_predictions(np.array([*"abba"]), P, np.array([1, 1, 2, 1]))
    assert scoring.compute_calibration_error(tables["reliability"]) == pytest.approx(
        (0.9 + 2 * 0.35) / 5
    )
