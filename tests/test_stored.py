"""Files that an earlier release wrote must stay readable. Never regenerate them: add new ones."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from kdaloc import build_profiles, load_model, read_fasta, read_pssm
from kdaloc.proteins.blast_commands import BlastDatabase

STORED_DIRECTORY = Path(__file__).parent / "stored"


@pytest.mark.parametrize("features", ["fast", "psepssm", "pssms"])
def test_format_1_model_gives_recorded_probabilities(features, input_directory):
    sequences = [record.sequence for record in read_fasta(input_directory / "clean.faa")]
    expected = json.loads((STORED_DIRECTORY / "model-1-answers.json").read_bytes())[features]
    model = load_model(STORED_DIRECTORY / f"model-1-{features}.npz")
    np.testing.assert_allclose(model.predict_proba(sequences), expected, atol=1e-5)


def test_profile_cache_of_format_1_is_found_and_read(tmp_path, monkeypatch):
    shutil.copytree(STORED_DIRECTORY / "cache", tmp_path / "cache")
    monkeypatch.setenv("KDALOC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(BlastDatabase, "open", lambda _: BlastDatabase("db", 1, "fingerprint"))
    expected = read_pssm(next(STORED_DIRECTORY.rglob("*.pssm.gz")))
    built = build_profiles([expected.sequence], "db")
    assert built.was_cached == built.has_hits == [True]
    np.testing.assert_array_equal(built.profiles[0].scores, expected.scores)
