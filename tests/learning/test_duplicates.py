import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kdaloc.learning.duplicates import group_duplicate_rows


@pytest.mark.parametrize("exact", [True, False])
@given(seed=st.integers(0, 999), column_count=st.integers(1, 5))
def test_rows_share_a_group_exactly_when_equal(exact, seed, column_count):
    X = np.random.default_rng(seed).choice([-0.0, 0.0, 1.0], (30, column_count))
    groups = group_duplicate_rows(X, exact=exact)
    np.testing.assert_array_equal(groups[:, None] == groups, (X[:, None] == X).all(axis=2))


def test_exact_grouping_is_independent_of_column_scale():
    assert group_duplicate_rows(np.array([[1e20, 0], [1e20, 1]])).tolist() == [0, 1]
