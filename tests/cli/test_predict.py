import gzip
import io
from compression import zstd

import numpy as np
import pandas as pd
import pytest

from kdaloc import load_model, read_fasta
from kdaloc.proteins.profiles import make_blosum_profile
from kdaloc.proteins.pssm import format_pssm

LOCATIONS = [
    "cytoplasm",
    "cytoplasmic_membrane",
    "periplasm",
    "outer_membrane",
    "cell_wall",
    "extracellular",
]


@pytest.fixture
def run_predict(run_cli):
    def invoke_predict(*arguments, **options):
        result = run_cli("predict", *arguments, **options)
        assert result.exit_code == 0, result.output
        return pd.read_csv(io.StringIO(result.stdout), sep="\t", keep_default_na=False)

    return invoke_predict


def test_predictions_match_psortb_on_reference_proteins(input_directory, run_cli, run_predict):
    predictions = run_predict(input_directory / "clean.faa")
    assert list(predictions) == ["id", "location", "confidence", *LOCATIONS, "description"]
    assert list(predictions["location"]) == ["cytoplasm", "cytoplasmic_membrane", "outer_membrane"]
    np.testing.assert_allclose(predictions[LOCATIONS].sum(axis=1), 1, atol=1e-3)
    assert "3 proteins: 1 cytoplasm" in run_cli("predict", input_directory / "clean.faa").stderr


@pytest.mark.parametrize("name", ["final-stop.faa", "windows.faa", "compressed.faa.gz"])
def test_standard_input_equals_a_file(input_directory, name, run_predict):
    piped = run_predict(input=(input_directory / name).read_bytes())
    pd.testing.assert_frame_equal(
        piped.iloc[:, :-1], run_predict(input_directory / "clean.faa").iloc[:, :-1]
    )


def test_multiple_inputs_add_file_column(input_directory, run_predict):
    predictions = run_predict(input_directory / "short.faa", input_directory / "prokka.gbk")
    assert list(predictions["id"][3:]) == ["ABC_00001", "gnl|Bakta|ABC_00004"]
    assert predictions["description"][3].endswith("is long enough to wrap")
    assert predictions["file"][3].endswith("prokka.gbk")


@pytest.mark.parametrize("length", [200, 480, 700, -20])
def test_truncated_genbank_is_rejected(input_directory, length, run_cli):
    result = run_cli("predict", input=(input_directory / "prokka.gbk").read_bytes()[:length])
    assert (result.exit_code, "truncated" in result.stderr) == (1, True)


def test_positive_group_excludes_periplasm_and_outer_membrane(input_directory, run_predict):
    gram_positive = run_predict(input_directory / "clean.faa", "-g", "positive")
    assert not gram_positive[["periplasm", "outer_membrane"]].any(axis=None)


def test_min_confidence_predicts_unknown(input_directory, run_predict):
    predictions = run_predict(input_directory / "short.faa", "--min-confidence", 0.9)
    assert list(predictions["location"] == "unknown") == list(predictions["confidence"] < 0.9)


def test_psortb_format_uses_psortb_names(input_directory, run_predict):
    terse = run_predict(input_directory / "clean.faa", "--format", "psortb")
    assert list(terse) == ["SeqID", "Localization", "Score"]
    assert list(terse["Localization"]) == ["Cytoplasmic", "CytoplasmicMembrane", "OuterMembrane"]


def test_formulas_quotes_and_tabs_are_escaped(run_predict):
    predictions = run_predict(input='>=1+1 @x\t"é\nMKKLLVVDDE\n')
    assert list(predictions.iloc[0, [0, -1]]) == ["'=1+1", "'@x \"é"]


def test_predictions_are_batch_independent(proteins, run_predict, format_fasta):
    text = format_fasta(proteins.sequences * 3)
    predictions = run_predict(input=text)[LOCATIONS].to_numpy()
    np.testing.assert_allclose(predictions[:600], predictions[1200:], atol=2e-4)
    np.testing.assert_allclose(
        predictions[7], load_model().predict_proba(proteins.sequences[7:8])[0], atol=1e-4
    )


def test_output_is_atomic(input_directory, tmp_path, run_cli):
    output_path = tmp_path / "predictions.tsv"
    run_cli("predict", input_directory / "clean.faa", "-o", output_path)
    before = output_path.read_bytes()
    paths = input_directory / "short.faa", input_directory / "dna.fna"
    assert "nucleotides" in run_cli("predict", *paths, "-o", output_path).stderr
    assert (output_path.read_bytes(), list(tmp_path.iterdir())) == (before, [output_path])
    output_path.write_text(">mine\nMKV\n")
    assert "not a table of predictions" in run_cli("predict", output_path, "-o", output_path).stderr


@pytest.mark.parametrize(
    ("filler", "cause"),
    [
        (b"\n", "compression ratio"),
        (b"M", "compression ratio"),
        (b">p\nMKV\n", "compression ratio"),
        (b"\0", "UTF-8"),
    ],
)
def test_decompression_bomb_is_rejected(tmp_path, filler, cause, run_cli):
    member = gzip.compress(filler * 2**22)
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(b">p\n") + member * 1000)
    assert cause in run_cli("predict", tmp_path / "bomb.gz").stderr


def test_trained_model_records_that_it_needs_profiles(
    user_directory, tmp_path, run_cli, run_predict
):
    fasta, model = user_directory / "proteins.fasta", tmp_path / "m.npz"
    for record in read_fasta(fasta):
        (user_directory / f"{record.id}.pssm").write_text(
            format_pssm(make_blosum_profile(record.sequence), "")
        )
    run_cli("train", user_directory, "--features", "pssms", "-o", model)
    assert "exists" in run_cli("train", user_directory, "-o", model).stderr
    assert "needs profiles" in run_cli("predict", fasta, "--model", model).stderr
    predictions = run_predict(fasta, "--model", model, "--profiles", user_directory)[
        "location"
    ].str.lstrip("'")
    assert np.mean(predictions == pd.read_csv(user_directory / "labels.csv")["label"]) > 0.8
    (user_directory / "p7.pssm").unlink()
    assert "p7" in run_cli("predict", fasta, "--model", model, "--profiles", user_directory).stderr


def test_genbank_translation_without_value_is_rejected(input_directory, run_cli):
    text = (
        (input_directory / "prokka.gbk")
        .read_text()
        .replace('/translation="', '/translation\n    ="')
    )
    assert "malformed GenBank" in run_cli("predict", input=text).output


@pytest.mark.parametrize("compress", [gzip.compress, zstd.compress])
def test_compressed_input_is_read_and_not_overwritten(compress, tmp_path, run_cli, run_predict):
    path = tmp_path / "proteins.faa.compressed"
    path.write_bytes(compress(b">p\nMKKLLVVDDE\n"))
    assert "not a table of predictions" in run_cli("predict", path, "-o", path).stderr
    assert list(run_predict(path)["id"]) == ["p"]


def test_truncated_archive_gives_no_rows(tmp_path, proteins, run_cli, format_fasta):
    text = format_fasta(proteins.sequences * 5)
    (tmp_path / "truncated.gz").write_bytes(gzip.compress(text.encode(), 1)[:-100])
    result = run_cli("predict", tmp_path / "truncated.gz")
    assert (result.stdout, "truncated" in result.stderr) == ("", True)
