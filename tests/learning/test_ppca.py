import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.stats import multivariate_normal
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

from kdaloc import ProbabilisticPCA as PPCA


def simulate_data(n=80, d=8, q=3, missing_fraction=0.0, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, q)) @ rng.normal(size=(q, d)) + rng.normal(0, 0.7, (n, d)) + 5
    return X, np.where(rng.random((n, d)) < missing_fraction, np.nan, X)


def compute_scipy_likelihood(X, W, mean, noise_variance):
    C = W @ W.T + noise_variance * np.eye(len(W))
    rows = [(row, ~np.isnan(row)) for row in X]
    return np.mean(
        [multivariate_normal(mean[mask], C[np.ix_(mask, mask)]).logpdf(x[mask]) for x, mask in rows]
    )


@parametrize_with_checks([PPCA()])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize(("n", "d"), [(80, 8), (12, 40), (60, 200), (200, 60)])
@pytest.mark.parametrize(("max_dense_size", "max_gram_size"), [(500, 500), (0, 500), (0, 0)])
def test_closed_form_is_the_eigendecomposition(n, d, max_dense_size, max_gram_size, monkeypatch):
    monkeypatch.setattr("kdaloc.learning.ppca_em._MAX_DENSE_SIZE", max_dense_size)
    monkeypatch.setattr("kdaloc.learning.ppca_em._MAX_GRAM_SIZE", max_gram_size)
    X, _ = simulate_data(n, d)
    values, vectors = np.linalg.eigh(np.cov(X.T, bias=True))
    model = PPCA(3).fit(X)
    assert model.noise_variance_ == pytest.approx(values[:-3].mean())
    W = vectors[:, -3:] * np.sqrt(values[-3:] - values[:-3].mean())
    np.testing.assert_allclose(model.components_.T @ model.components_, W @ W.T, atol=1e-8)
    residuals = (X - X.mean(axis=0)) @ vectors[:, :-3]
    np.testing.assert_allclose(model.reconstruction_error(X), (residuals**2).sum(axis=1), rtol=1e-6)


def test_em_reaches_the_closed_form():
    X, _ = simulate_data()
    em, exact = PPCA(3, "em", tol=1e-13, max_iter=5000).fit(X), PPCA(3).fit(X)
    np.testing.assert_allclose(em.components_, exact.components_, atol=1e-3)
    assert em.log_likelihoods_[-1] == pytest.approx(exact.score(X))


@given(st.integers(0, 999), st.sampled_from([0, 0.1, 0.4]), st.sampled_from(["auto", "em"]))
def test_likelihood_is_non_decreasing(seed, missing_fraction, solver):
    _, X = simulate_data(missing_fraction=missing_fraction, seed=seed)
    model = PPCA(2, solver, tol=1e-6).fit(X)
    assert (np.diff(model.log_likelihoods_) > -1e-10).all()
    assert model.score(X) == pytest.approx(model.log_likelihoods_[-1])


@pytest.mark.parametrize("missing_fraction", [0, 0.3])
def test_likelihood_matches_scipy(missing_fraction):
    _, X = simulate_data(missing_fraction=missing_fraction)
    model = PPCA(3).fit(X[:50])
    expected = compute_scipy_likelihood(
        X[50:], model.components_.T, model.mean_, model.noise_variance_
    )
    assert model.score(X[50:]) == pytest.approx(expected)


def test_no_optimiser_improves_on_em_with_missing_values():
    _, X = simulate_data(20, 4, 1, missing_fraction=0.15, seed=1)
    model = PPCA(1).fit(X)
    start = [*model.components_[0], *model.mean_, np.log(model.noise_variance_)]
    best = minimize(
        lambda p: -compute_scipy_likelihood(X, p[:4, None], p[4:8], np.exp(p[8])), start, tol=1e-4
    )
    assert -best.fun == pytest.approx(model.score(X), abs=1e-6)


def test_imputation_intervals_cover_and_input_is_unmodified():
    complete, X = simulate_data(1000, 20, missing_fraction=0.3)
    is_missing = np.isnan(X)
    imputed, std = PPCA(3).fit(X).impute(X, return_std=True)
    assert np.mean(abs(imputed - complete)[is_missing] < 1.96 * std[is_missing]) == pytest.approx(
        0.95, abs=0.012
    )
    np.testing.assert_array_equal(np.isnan(X), is_missing)
    np.testing.assert_array_equal(imputed[~is_missing], complete[~is_missing])
    assert not std[~is_missing].any()


def test_posterior_is_the_gaussian_conditional():
    _, X = simulate_data(missing_fraction=0.3)
    model = PPCA(3).fit(X)
    is_observed = ~np.isnan(X[0])
    W = model.components_.T[is_observed]
    gain = W.T @ np.linalg.inv(W @ W.T + model.noise_variance_ * np.eye(len(W)))
    means, covariances = model.posterior(X)
    np.testing.assert_allclose(means[0], gain @ (X[0] - model.mean_)[is_observed])
    np.testing.assert_allclose(covariances[0], np.eye(3) - gain @ W)


def test_refit_on_samples_recovers_parameters():
    model = PPCA(3).fit(simulate_data()[0])
    refitted = PPCA(3).fit(model.sample(50_000, random_state=0))
    assert refitted.noise_variance_ == pytest.approx(model.noise_variance_, rel=0.02)
    np.testing.assert_allclose(refitted.components_, model.components_, atol=0.1)


def test_grid_search_finds_the_number_of_components():
    search = GridSearchCV(PPCA(), {"n_components": [1, 2, 3, 6]}).fit(
        simulate_data(200, 15, missing_fraction=0.1)[1]
    )
    assert search.best_params_ == {"n_components": 3}


def test_all_missing_row_is_ignored_and_imputed_with_mean():
    _, X = simulate_data(missing_fraction=0.1)
    with_empty = np.vstack([X, np.full(8, np.nan)])
    model = PPCA(3).fit(with_empty)
    np.testing.assert_allclose(model.components_, PPCA(3).fit(X).components_, atol=1e-3)
    np.testing.assert_allclose(model.impute(with_empty)[-1], model.mean_)


def test_errors_name_their_cause():
    _, X = simulate_data(missing_fraction=0.1)
    with pytest.warns(ConvergenceWarning):
        assert not PPCA(3, max_iter=1).fit(X).converged_
    with pytest.raises(ValueError, match="n_components=9 exceeds"):
        PPCA(9).fit(X)
    X[:, 5] = np.nan
    with pytest.raises(ValueError, match=r"no observed value: \[5\]"):
        PPCA(3).fit(X)


@pytest.mark.parametrize("missing_fraction", [0, 0.2])
def test_wide_data_peak_memory_is_bounded(missing_fraction):
    _, X = simulate_data(216, 15_000, 10, missing_fraction)
    tracemalloc.start()
    PPCA(10, tol=1e-4).fit(X).impute(X, return_std=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e8
