import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine, make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from kdaloc import KernelDiscriminantAnalysis as KDA


@parametrize_with_checks(
    [KDA(2.0, 0.1), KDA(2.0, 0.1, n_neighbors=3), KDA(alpha=0.1, kernel="linear")]
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("alpha", [1e-3, 0.3, 10])
def test_directions_solve_the_papers_eigenproblem(blobs, alpha):
    X, y = blobs
    K = np.exp(-cdist(X, X, "sqeuclidean") / 1.5**2)
    M, L = np.zeros_like(K), np.zeros_like(K)
    for label in set(y):
        K_c = K[:, y == label]
        size, mean_difference = K_c.shape[1], K_c.mean(axis=1) - K.mean(axis=1)
        M += size * np.outer(mean_difference, mean_difference)
        L += K_c @ (np.eye(size) - 1 / size) @ K_c.T
    values, vectors = eigh(M, L + alpha * K)
    kda = KDA(1.5, alpha).fit(X, y)
    np.testing.assert_allclose(kda.eigenvalues_, values[:-3:-1], rtol=1e-7)
    np.testing.assert_allclose(abs(kda.dual_coef_), abs(vectors[:, :-3:-1]), rtol=1e-5, atol=1e-8)


def test_linear_kernel_is_lda(blobs):
    X, y = blobs
    queries = np.random.default_rng(1).normal(size=(300, 4))
    kda = KDA(alpha=1e-6, kernel="linear").fit(X, y)
    lda = LinearDiscriminantAnalysis(solver="eigen").fit(X, y)
    np.testing.assert_array_equal(kda.predict(queries), lda.predict(queries))
    correlations = np.corrcoef(kda.transform(queries).T, lda.transform(queries).T)[
        :2, 2:
    ].diagonal()
    np.testing.assert_allclose(abs(correlations), 1)


def test_precomputed_kernel_equals_the_gaussian_one(blobs):
    X, y = blobs
    K = np.exp(-cdist(X, X[::2], "sqeuclidean") / 4)
    precomputed = KDA(alpha=0.1, kernel="precomputed").fit(K[::2], y[::2]).predict_proba(K)
    np.testing.assert_allclose(
        precomputed, KDA(2, 0.1).fit(X[::2], y[::2]).predict_proba(X), atol=1e-7
    )


def test_vote_matches_sklearn(blobs):
    X, y = blobs
    queries = np.random.default_rng(1).normal(size=(100, 4))
    expected = make_pipeline(KDA(2, 0.1), KNeighborsClassifier(20)).fit(X, y).predict_proba(queries)
    np.testing.assert_allclose(
        KDA(2, 0.1, n_neighbors=20).fit(X, y).predict_proba(queries), expected
    )


def test_probabilities_are_calibrated_on_new_rows():
    X, y = make_classification(3000, 30, n_informative=6, n_classes=3, flip_y=0.15, random_state=0)
    kda = KDA(8, 1e-3).fit(X[:500], y[:500])
    assert kda.score(X[:500], y[:500]) == 1
    confidence = kda.predict_proba(X[500:]).max(axis=1).mean()
    assert confidence == pytest.approx(kda.score(X[500:], y[500:]), abs=0.05)


def test_works_in_a_grid_search():
    pipeline = make_pipeline(StandardScaler(), KDA(alpha=0.1))
    search = GridSearchCV(pipeline, {"kerneldiscriminantanalysis__sigma": [0.1, 5]})
    assert search.fit(*load_wine(return_X_y=True)).best_score_ > 0.95


def test_auto_sigma_is_scale_equivariant(blobs):
    X, y = blobs
    assert KDA().fit(X * 1e6 + 1e9, y).sigma_ == pytest.approx(1e6 * KDA().fit(X, y).sigma_)


def test_constant_columns_have_no_effect(blobs):
    X, y = blobs
    with_constant = np.column_stack([X, np.full(50, 1e9)])
    np.testing.assert_allclose(
        KDA().fit(with_constant, y).predict_proba(with_constant),
        KDA().fit(X, y).predict_proba(X),
        atol=1e-6,
    )


@pytest.mark.parametrize("sigma", [1e-200, 1e-3, "auto", 1e4])
@pytest.mark.parametrize("k", [None, 5])
def test_degenerate_inputs_give_valid_probabilities(blobs, sigma, k):
    X, y = np.vstack([blobs[0], blobs[0][:6], [[9] * 4]]), [*blobs[1], *"aaabbb", "singleton"]
    probabilities = KDA(sigma, n_neighbors=k).fit(X, y).predict_proba(np.vstack([X, X + 0.5]))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"sigma": 0}, "sigma"),
        ({"sigma": 1e200, "alpha": 1}, "too large"),
        ({"sigma": 1e3, "alpha": 1e-18}, "too small"),
        ({"n_components": 3}, "n_components"),
        ({"n_neighbors": 51}, "n_neighbors"),
        ({"kernel": "rbf"}, "'kernel' parameter.*gaussian.*Got 'rbf'"),
        ({"alpha": np.nan}, "'alpha' parameter.*Got nan"),
        ({"sigma": np.inf}, "'sigma' parameter.*Got inf"),
        ({"n_landmarks": True}, "'n_landmarks' parameter.*Got True"),
        ({"n_landmarks": 9, "kernel": "precomputed"}, "n_landmarks=9 is incompatible"),
    ],
)
def test_invalid_parameters_are_named_in_error(blobs, parameters, message):
    with pytest.raises(ValueError, match=message):
        KDA(**parameters).fit(*blobs)


def test_oversized_kernel_raises_memory_error():
    with pytest.raises(MemoryError, match="2,000,000 rows"):
        KDA(1, 1).fit(np.zeros((2_000_000, 1)), np.arange(2_000_000) % 2)
