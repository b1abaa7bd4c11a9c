from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from kdaloc import GappedPairs


@given(st.lists(st.text("ACWVX", min_size=1, max_size=40), min_size=1, max_size=3))
def test_counts_equal_their_definition(sequences):
    X, names = GappedPairs().fit_transform(sequences), GappedPairs().get_feature_names_out()
    assert X.shape == (len(sequences), 8400)
    for row, s in zip(X, sequences, strict=True):
        pairs = (f"gap{g}_{s[i]}_{s[i + g + 1]}" for g in range(21) for i in range(len(s) - g - 1))
        expected = Counter(pair for pair in pairs if "X" not in pair)
        assert dict(zip(names[row.indices], row.data, strict=True)) == expected
