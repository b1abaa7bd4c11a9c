from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, make_moons
from sklearn.model_selection import LeaveOneGroupOut

from kdaloc import KernelDiscriminantAnalysis as KDA
from kdaloc import edge_and_internal, jackknife_predict, select_sigma, separation
from kdaloc.learning import kernels

WEIGHTS = np.linspace(0.2, 2, 50)


@pytest.mark.parametrize("k", [None, 5])
def test_closed_form_equals_a_grid_of_refits(blobs, k):
    options = {
        "groups": np.arange(50) % 9,
        "sample_weight": WEIGHTS,
        "alphas": [0.01, 1],
        "n_neighbors": k,
    }
    refits = select_sigma(*blobs, [1, 3], "grid", cv=LeaveOneGroupOut(), **options)
    pd.testing.assert_frame_equal(select_sigma(*blobs, [1, 3], **options).table, refits.table)


def test_weigh_fit_false_weights_only_the_score(blobs):
    is_correct = jackknife_predict(KDA(2, 0.1), *blobs) == blobs[1]
    selection = select_sigma(*blobs, [2], sample_weight=WEIGHTS, alphas=[0.1], weigh_fit=False)
    assert selection.scores[2] == pytest.approx(np.average(is_correct, weights=WEIGHTS))


def test_auto_is_the_default_method(blobs):
    selection, kda = select_sigma(*blobs, sample_weight=WEIGHTS), KDA().fit(*blobs, WEIGHTS)
    assert (selection.sigma, selection.alpha) == (kda.sigma_, kda.alpha_)


def test_default_grid_extends_past_its_boundary():
    x = np.random.default_rng(0).random((400, 1))
    selection = select_sigma(x, (x[:, 0] * 24).astype(int) % 2)
    assert selection.scores.index[0] < 0.29 / 5  # the median distance is 0.29
    assert selection.scores.index[0] < selection.sigma


def test_reconstruction_method_is_equation_12_at_each_width():
    X, y = make_moons(120, noise=0.3, random_state=0)
    selection = select_sigma(X, y, [0.3, 1, 3], "reconstruction")
    edge, internal = edge_and_internal(X, y)
    for sigma, score in selection.scores.items():
        errors = KDA(sigma, 0.1).fit(X, y).reconstruction_error(X)
        assert score == pytest.approx(separation(errors[edge], errors[internal]))
    assert selection.sigma == selection.scores.idxmax()


def test_reconstruction_method_explains_undefined_score():
    with pytest.raises(ValueError, match="edge samples is empty"):
        select_sigma(*load_iris(return_X_y=True), method="reconstruction")
    moons = make_moons(120, noise=0.3, random_state=0)
    with pytest.warns(UserWarning, match="zero variance"):
        assert select_sigma(*moons, [1e-9, 1], "reconstruction").sigma == 1
    with pytest.raises(ValueError, match="zero variance"):
        select_sigma(*moons, [1e-9], "reconstruction")


@pytest.mark.parametrize("method", ["jackknife", "grid", "reconstruction"])
def test_distances_are_computed_once(monkeypatch, method):
    spy = Mock(wraps=kernels.blas)
    monkeypatch.setattr(kernels, "blas", spy)
    select_sigma(*make_moons(120, noise=0.3, random_state=0), [0.5, 1], method, alphas=[0.1])
    assert spy.dsyrk.call_count + spy.dgemm.call_count == 1


@pytest.mark.parametrize(
    "arguments", [{"candidates": []}, {"candidates": [1, -1]}, {"alphas": 0.1}, {"method": "guess"}]
)
def test_invalid_arguments_are_named_in_error(blobs, arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        select_sigma(*blobs, **arguments)
