import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from kdaloc import KernelDiscriminantAnalysis as KDA
from kdaloc import edge_and_internal, separation


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("kernel", ["gaussian", "linear", "precomputed"])
def test_error_is_the_distance_to_the_span_under_an_explicit_feature_map(blobs, kernel, d):
    X, y = blobs[0] + 3, blobs[1]
    train, weights, diagonal = slice(0, 50, 2), np.linspace(0.5, 2, 25), None
    if kernel == "gaussian":
        mapped = np.linalg.cholesky(np.exp(-cdist(X, X, "sqeuclidean") / 4))
    elif kernel == "linear":
        mapped = X
    else:
        mapped = np.einsum("ni,nj->nij", X, X).reshape(50, -1)
        X, diagonal = mapped @ mapped[train].T, (mapped**2).sum(axis=1)
    kda = KDA(2, 0.1, d, kernel=kernel).fit(X[train], y[train], weights)
    _, expected, *_ = np.linalg.lstsq(mapped[train].T @ kda.dual_coef_, mapped.T)
    np.testing.assert_allclose(kda.reconstruction_error(X, diagonal), expected, rtol=1e-6)


@given(st.integers(0, 999), st.integers(1, 8))
def test_sets_follow_table_4_step_by_step(seed, u):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(41, 2)), np.repeat([1, 0, 2], [10, 21, 10])
    X[y != 0] += 1.5
    members = range(10, 31)
    radius = np.mean(
        [sorted(np.linalg.norm(X[i] - X[j]) for j in range(41) if j != i)[u - 1] for i in members]
    )
    centroid_distances = {i: np.linalg.norm(X[i] - X[members].mean(axis=0)) for i in members}
    median = sorted(centroid_distances.values())[10]
    has_other_class = {i: any(y[np.linalg.norm(X - X[i], axis=1) <= radius]) for i in members}
    edge, internal = edge_and_internal(X, y, u)
    assert list(edge) == [
        i for i in members if centroid_distances[i] > median and has_other_class[i]
    ]
    assert list(internal) == [
        i for i in members if centroid_distances[i] < median and not has_other_class[i]
    ]


@pytest.mark.parametrize(
    ("norm", "difference"), [("max", 12 - 5), (1, 17 - 9), (2, 13 - 35**0.5), ("min", 5 - 1)]
)
def test_separation_matches_each_norm(norm, difference):
    assert separation([5, 12], [1, 3, 5], norm) == pytest.approx(difference / 2)


@pytest.mark.parametrize(
    ("edge", "internal", "cause"),
    [
        ([], [1, 2], "edge samples is empty"),
        ([1], [], "internal samples is empty"),
        ([1], [0.3] * 9, "zero variance"),
    ],
)
def test_undefined_criterion_names_its_cause(edge, internal, cause):
    with pytest.raises(ValueError, match=cause):
        separation(edge, internal)
