import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import settings

from kdaloc import load_dataset
from kdaloc.cli.main import main
from kdaloc.proteins.blast_commands import run_program

LETTERS = list("ARNDCQEGHILKMFPSTWYV")

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def run_cli():
    """A function that invokes the kdaloc command in this process."""

    def invoke_cli(*arguments, **options):
        return CliRunner().invoke(
            main, list(map(str, arguments)), catch_exceptions=False, **options
        )

    return invoke_cli


@pytest.fixture(scope="session")
def format_fasta():
    """A function that formats sequences as FASTA text, with the ids p0, p1 and so on."""
    return lambda sequences: "".join(f">p{i}\n{sequence}\n" for i, sequence in enumerate(sequences))


@pytest.fixture(scope="session")
def input_directory():
    return Path(__file__).parent / "inputs"


@pytest.fixture(scope="session")
def proteins():
    return load_dataset("gram-positive")


@pytest.fixture
def blobs():
    """Three overlapping classes of unequal size."""
    rng = np.random.default_rng(0)
    y = np.repeat(["a", "b", "c"], [25, 15, 10])
    centers = rng.normal(size=(3, 4))[np.unique(y, return_inverse=True)[1]]
    return centers + rng.normal(size=(50, 4)), y


@pytest.fixture
def user_directory(tmp_path, proteins, format_fasta):
    """Sixty proteins with three labels that need escaping. One class has only two rows."""
    directory = tmp_path / "my proteins"
    directory.mkdir()
    labels = ["in $ide*" if label == "cytoplasm" else "<b>out</b>" for label in proteins.labels]
    labels[:2] = ["=rare"] * 2
    rows = "".join(f"p{i},{labels[i]}\n" for i in range(60))
    (directory / "proteins.fasta").write_text(format_fasta(proteins.sequences[:60]))
    (directory / "labels.csv").write_text(f"id,label\n{rows}")
    return directory


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The directory of an ESM network with random weights."""
    pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    directory = tmp_path_factory.mktemp("encoder")
    tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *"LAGVSERTIDPKQNFYMHWCX", "<mask>"]
    (directory / "vocab.txt").write_text("\n".join(tokens))
    transformers.EsmTokenizer(str(directory / "vocab.txt")).save_pretrained(directory)
    config = transformers.EsmConfig(
        vocab_size=len(tokens),
        pad_token_id=1,
        position_embedding_type="rotary",
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
    )
    transformers.EsmModel(config).save_pretrained(directory)
    return str(directory)


@pytest.fixture(scope="session")
def queries():
    """Three random proteins: two have ten homologs each in `database`, and the last has none."""
    rng = np.random.default_rng(0)
    return ["".join(rng.choice(LETTERS, 120)) for _ in range(3)]


@pytest.fixture(scope="session")
def database(queries, tmp_path_factory, format_fasta):
    if not (shutil.which("psiblast") and shutil.which("mmseqs")):
        pytest.skip("requires BLAST+ and MMseqs2")
    rng = np.random.default_rng(1)
    directory = tmp_path_factory.mktemp("a database")
    homologs = [
        "".join(np.where(rng.random(120) < 0.3, rng.choice(LETTERS, 120), list(parent)))
        for parent in queries[:2] * 10
    ]
    (directory / "db").write_text(format_fasta(homologs))
    run_program("makeblastdb", "-in", "db", "-dbtype", "prot", cwd=directory)
    return directory / "db"
