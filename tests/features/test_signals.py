import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from kdaloc.features.signals import compute_sequence_features


@given(st.lists(st.text("ACDGKLPRSTWX", min_size=1, max_size=150), min_size=1, max_size=4))
def test_features_are_finite_and_batch_independent(sequences):
    batched = compute_sequence_features(sequences)
    assert np.isfinite(batched).all()
    np.testing.assert_allclose(
        batched, np.vstack([compute_sequence_features([s]) for s in sequences]), atol=1e-5
    )
