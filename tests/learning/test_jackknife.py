import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

from kdaloc import KernelDiscriminantAnalysis as KDA
from kdaloc import jackknife_predict


def predict_by_refitting(model, X, y, groups, weights):
    predicted = np.empty_like(y)
    for group in set(groups):
        is_left_out = groups == group
        predicted[is_left_out] = (
            clone(model)
            .fit(X[~is_left_out], y[~is_left_out], weights[~is_left_out])
            .predict(X[is_left_out])
        )
    return predicted


@given(
    seed=st.integers(0, 999),
    k=st.sampled_from([None, 1, 7]),
    d=st.sampled_from([None, 1]),
    kernel=st.sampled_from(["gaussian", "linear"]),
    alpha=st.sampled_from([1e-4, 0.1, 3]),
    grouped=st.booleans(),
    weighted=st.booleans(),
)
def test_closed_form_equals_refits(seed, k, d, kernel, alpha, grouped, weighted):
    rng = np.random.default_rng(seed)
    y = np.array([*"abc" * 9, "singleton"])
    X = rng.normal(size=(28, 4)) + (y == "a")[:, None]
    groups = rng.integers(0, 12, 28) if grouped else np.arange(28)
    weights = rng.uniform(0.5, 2, 28) if weighted else np.ones(28)
    model = KDA(2, alpha, d, k, kernel)
    np.testing.assert_array_equal(
        jackknife_predict(model, X, y, groups, weights),
        predict_by_refitting(model, X, y, groups, weights),
    )


def test_shuffled_labels_score_at_chance():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(300, 50)), rng.integers(0, 3, 300)
    assert np.mean(jackknife_predict(KDA(8, 1e-6, n_neighbors=20), X, y) == y) < 0.42


def test_other_estimators_are_refitted(blobs):
    expected = KNeighborsClassifier(3).fit(*blobs).predict(None)
    np.testing.assert_array_equal(jackknife_predict(KNeighborsClassifier(3), *blobs), expected)


@pytest.mark.parametrize("groups", [np.zeros(50), np.arange(49)])
def test_invalid_groups_are_rejected(blobs, groups):
    with pytest.raises(ValueError, match="groups"):
        jackknife_predict(KDA(1, 1), *blobs, groups)


@given(
    seed=st.integers(0, 999),
    sigma=st.sampled_from([0.05, 2, 300]),
    alpha=st.sampled_from([1e-7, 0.1, 1e3]),
    group_count=st.sampled_from([6, 40]),
    kernel=st.sampled_from(["gaussian", "linear"]),
    landmark_count=st.sampled_from([None, 15]),
)
def test_woodbury_scores_match_eigenproblem_scores(
    seed, sigma, alpha, group_count, kernel, landmark_count
):
    rng = np.random.default_rng(seed)
    y, groups = np.arange(40) % 5, np.arange(40) % group_count
    X, weights = rng.normal(size=(40, 3)) + y[:, None], rng.lognormal(size=40) * (groups > 0)
    fits = (
        KDA(sigma, alpha, d, kernel=kernel, n_landmarks=landmark_count).fit(X, y, weights, groups)
        for d in (None, 4)  # an explicit n_components solves the eigenproblem
    )
    np.testing.assert_allclose(*(fit.predict_proba(X) for fit in fits), atol=1e-3)
