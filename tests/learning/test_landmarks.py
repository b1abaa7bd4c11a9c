import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import make_classification

from kdaloc import KernelDiscriminantAnalysis as KDA
from kdaloc import jackknife_predict


@pytest.mark.parametrize("k", [None, 5])
def test_landmarks_are_exact_kda_with_the_nystroem_kernel(blobs, k):
    X, y = blobs
    w, groups = np.linspace(0.3, 2, 50), np.arange(50) % 17
    model = KDA(2, 0.1, n_neighbors=k, n_landmarks=12).fit(X, y, w, groups)
    landmarks = model.X_fit_ + model.mean_
    K_cross, K_landmarks = (
        np.exp(-cdist(rows, landmarks, "sqeuclidean") / 4) for rows in (X, landmarks)
    )
    K = K_cross @ np.linalg.solve(K_landmarks, K_cross.T)
    exact = KDA(alpha=0.1, n_neighbors=k, kernel="precomputed").fit(K, y, w, groups)
    assert len(landmarks) == 12
    np.testing.assert_allclose(model.predict_proba(X), exact.predict_proba(K), atol=1e-5)
    np.testing.assert_allclose(
        model.reconstruction_error(X), exact.reconstruction_error(K, 1), atol=1e-5
    )
    np.testing.assert_array_equal(
        jackknife_predict(model, X, y, groups, w), jackknife_predict(exact, K, y, groups, w)
    )


def test_duplicate_rows_and_large_sigma_keep_accuracy():
    X, y = make_classification(900, 6, random_state=0)
    rows = np.arange(400).repeat(3)
    scores = [
        KDA(40, 1e-3, n_landmarks=landmark_count).fit(X[rows], y[rows]).score(X[400:], y[400:])
        for landmark_count in (None, 300)
    ]
    assert scores[1] == pytest.approx(scores[0], abs=0.01)
