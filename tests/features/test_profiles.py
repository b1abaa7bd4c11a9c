import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pssmpro import features as pssmpro
from scipy.special import expit

from kdaloc import PSSMS, InputError, PsePSSM
from kdaloc.proteins.pssm import format_pssm


@pytest.mark.parametrize("lag", [1, 7, 49])
def test_psepssm_equals_pssmpro(proteins, tmp_path, lag):
    profile = proteins.profiles[0]
    (tmp_path / "p.pssm").write_text(format_pssm(profile, "title"))
    expected = np.ravel(pssmpro.pse_pssm(pssmpro.read_pssm_matrix(tmp_path / "p.pssm"), lag))
    blocks = PsePSSM(scaling="standardized").transform([profile]).reshape(50, 20)
    np.testing.assert_allclose(blocks[[0, lag]].ravel(), expected, atol=1e-9)


@given(st.integers(1, 70), st.integers(0, 99))
def test_psepssm_equals_its_definition_at_any_length(length, seed):
    scores = np.random.default_rng(seed).integers(-9, 10, (length, 20))
    P = expit(scores)
    lags = [
        ((P[:-gap] - P[gap:]) ** 2).mean(0) if gap < length else 2 * P.var(0)
        for gap in range(1, 50)
    ]
    expected = np.concatenate([P.mean(axis=0), *lags])
    np.testing.assert_allclose(PsePSSM().transform([scores])[0], expected, atol=1e-12)


@given(st.integers(1, 40), st.integers(1, 3), st.integers(0, 99))
def test_pssms_equals_its_definition(length, lag, seed):
    scores = np.random.default_rng(seed).normal(0, 3, (length, 20))
    features = PSSMS(lag=lag)
    actual = dict(
        zip(features.get_feature_names_out(), features.transform([scores])[0], strict=True)
    )
    column = expit(scores[:, 1])

    def compute_autocovariance(segment):
        products = [
            (a - column.mean()) * (b - column.mean())
            for a, b in zip(segment, segment[lag:], strict=False)
        ]
        return np.mean(products) if products else 0

    expected = {"consensus_R": np.mean(scores.argmax(1) == 1), "sum_R": column.mean()}
    expected["cov_all_R"] = compute_autocovariance(column)
    for end, values in ("top", column), ("bottom", column[::-1]):
        for percent in 25, 50:
            row_count = next(
                k for k in range(1, 99) if values[:k].sum() >= values.sum() * percent / 100
            )
            expected[f"rows_{end}{percent}_R"] = row_count / length
            expected[f"cov_{end}{percent}_R"] = compute_autocovariance(values[:row_count])
    assert len(actual) == 220
    assert {name: actual[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("profiles", [["MKLV"], [np.zeros((5, 19))], [np.full((5, 20), np.nan)]])
def test_invalid_profiles_are_rejected(profiles):
    with pytest.raises(InputError):
        PsePSSM().transform(profiles)
