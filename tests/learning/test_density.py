import numpy as np
import pytest
from sklearn.neighbors import KernelDensity

from kdaloc import effective_size, inverse_density, vc_bound


@pytest.mark.parametrize("kernel", ["epanechnikov", "gaussian"])
@pytest.mark.parametrize("dimension", [1, 3])
def test_weights_are_reciprocal_of_sklearn_kernel_density(kernel, dimension):
    X = np.random.default_rng(0).normal(size=(600, dimension))
    density = np.exp(KernelDensity(bandwidth=0.4, kernel=kernel).fit(X).score_samples(X))
    product = inverse_density(X, 0.4, kernel) * density
    np.testing.assert_allclose(product, product[0])


def test_effective_size_gives_the_variance_of_a_weighted_mean():
    rng = np.random.default_rng(0)
    w = rng.lognormal(size=50)
    means = np.average(rng.normal(size=(20_000, 50)), axis=1, weights=w)
    assert effective_size(w * 1e200) == pytest.approx(1 / means.var(), rel=0.05)


def test_vc_bound_matches_formula():
    expected = (8 / 400 * (10 * np.log(2 * np.e * 40) + np.log(80))) ** 0.5
    assert vc_bound(400, 10, max_weight=9) == pytest.approx(9 * expected)
    assert vc_bound(400, np.inf) == np.inf
