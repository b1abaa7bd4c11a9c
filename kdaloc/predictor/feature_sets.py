"""The named feature sets on which a model can be trained."""

from collections.abc import Sequence
from itertools import batched

import numpy as np

from kdaloc.features.embeddings import DEFAULT_ENCODER, compute_embeddings
from kdaloc.features.signals import compute_sequence_features
from kdaloc.predictor.choices import PROFILE_FEATURE_SETS
from kdaloc.proteins.profiles import Profile, make_blosum_profile
lazy from kdaloc.features.profiles import PSSMS, PsePSSM

_BATCH_SIZE = 2000


def compute_feature_blocks(
    feature_set: str,
    sequences: Sequence[str],
    profiles: Sequence[Profile] | None,
    encoder: str | None,
) -> list[np.ndarray]:
    """Return the column blocks of a feature set. Stored models depend on these values."""
    if feature_set in PROFILE_FEATURE_SETS:
        transformer = PsePSSM() if feature_set == "psepssm" else PSSMS()
        return [transformer.transform(profiles or map(make_blosum_profile, sequences))]
    batches = batched(sequences, _BATCH_SIZE, strict=False)
    sequence_features = np.vstack([compute_sequence_features(batch) for batch in batches])
    if feature_set == "fast":
        return [sequence_features]
    # The network reads only the termini, so the whole-chain features complement it.
    return [sequence_features, compute_embeddings(sequences, encoder or DEFAULT_ENCODER)]
