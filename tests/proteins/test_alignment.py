import json
import subprocess
import sys

import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices
from hypothesis import given
from hypothesis import strategies as st

from kdaloc import InputError, density_weights, zega_scores
from kdaloc.proteins import alignment
from kdaloc.proteins.null_model import NullScoreModel

LETTERS = "ARNDCQEGHILKMFPSTWYV"
MATRIX = (substitution_matrices.load("GONNET1992") + 5.2) / 9.56
REFERENCE = PairwiseAligner(
    substitution_matrix=MATRIX, open_gap_score=-2.4, extend_gap_score=-0.15, end_gap_score=0
)


@pytest.fixture(scope="module", params=["OpalAligner", "BiopythonAligner"])
def engine(request):
    if request.param == "OpalAligner":
        pytest.importorskip("pyopal")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(alignment, "create_aligner", getattr(alignment, request.param))
        yield


def draw_protein(rng, length):
    return "".join(rng.choice(list(LETTERS), length))


@given(st.lists(st.text(LETTERS, min_size=1, max_size=70), min_size=1, max_size=20))
def test_scores_match_floating_point_reference(engine, sequences):
    expected = [[REFERENCE.score(a, b) for b in sequences] for a in sequences]
    np.testing.assert_allclose(zega_scores(sequences), expected, atol=0.2)


def test_long_sequences_do_not_overflow(engine):
    lengths = np.array([*range(160, 180), 330, 340, 700, 5000])
    scores = zega_scores(["W" * length for length in lengths])
    np.testing.assert_allclose(scores, MATRIX["W", "W"] * np.minimum.outer(lengths, lengths))


def test_long_unrelated_proteins_match_reference(engine):
    rng = np.random.default_rng(0)
    sequences = [draw_protein(rng, length) for length in (300, 600, 660, 700, 1500)]
    expected = [[REFERENCE.score(a, b) for b in sequences] for a in sequences]
    np.testing.assert_allclose(zega_scores(sequences), expected, rtol=2e-3)


@pytest.mark.parametrize(("short", "long"), [(65, 65), (50, 400), (300, 420)])
def test_null_model_predicts_unrelated_scores(short, long):
    rng = np.random.default_rng(1)
    sequences = [draw_protein(rng, length) for length in [short] * 20 + [long] * 20]
    scores = zega_scores(sequences)[:20, 20:]
    mean, deviation = NullScoreModel(sequences).predict_moments(np.array([short]), np.array([long]))
    assert abs(scores.mean() - mean[0]) < scores.std()
    assert 0.6 < deviation[0] / scores.std() < 1.6


def test_case_final_stop_and_rare_residues_are_normalized(engine):
    np.testing.assert_array_equal(zega_scores(["mkul*", "MKVL"]), zega_scores(["MKXL", "MKVL"]))


@pytest.mark.parametrize("sequences", ["MKVL", ["MK VL"], [""], [None], ["A"] * 30_001])
def test_invalid_sequences_are_rejected(sequences):
    with pytest.raises(InputError):
        zega_scores(sequences)


@given(st.lists(st.text(LETTERS + "X", min_size=1, max_size=200), min_size=2, max_size=12))
def test_engines_give_identical_scores(sequences):
    pytest.importorskip("pyopal")
    opal, biopython = alignment.OpalAligner(sequences), alignment.BiopythonAligner(sequences)
    for targets in range(1, len(sequences)), np.arange(0, len(sequences), 2):
        expected = opal.compute_scores(0, targets)
        np.testing.assert_array_equal(biopython.compute_scores(0, targets), expected)


@pytest.mark.slow
def test_weights_are_identical_without_pyopal(proteins):
    """The set is large enough for both the k-mer shortlist and worker processes."""
    pytest.importorskip("pyopal")
    code = (
        "import sys, kdaloc; sys.modules['pyopal'] = sys.modules['scoring_matrices'] = None\n"
        "sequences = kdaloc.load_dataset('gram-positive').sequences[:250]\n"
        "print(kdaloc.density_weights(sequences).tolist())"
    )
    weights = json.loads(subprocess.check_output([sys.executable, "-c", code]))
    assert min(weights) < 1
    assert weights == density_weights(proteins.sequences[:250]).tolist()
