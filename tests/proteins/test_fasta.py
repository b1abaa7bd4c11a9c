import gzip

import numpy as np
import pytest
from Bio import SeqIO
from hypothesis import given
from hypothesis import strategies as st

from kdaloc import PSSMS, InputError, InputWarning, PsePSSM, read_fasta
from kdaloc.proteins.profiles import make_blosum_profile


def read_pairs(path):
    return [(record.id, record.sequence) for record in read_fasta(path)]


def test_clean_file_reads_as_in_biopython(input_directory):
    with (input_directory / "clean.faa").open() as stream:
        expected = [(r.id, str(r.seq)) for r in SeqIO.parse(stream, "fasta")]
    assert read_pairs(input_directory / "clean.faa") == expected


@pytest.mark.parametrize(
    "name",
    ["final-stop.faa", "lower-case.faa", "windows.faa", "blank-lines.faa", "compressed.faa.gz"],
)
def test_ordinary_variants_equal_the_clean_file(input_directory, name):
    assert read_pairs(input_directory / name) == read_pairs(input_directory / "clean.faa")


def test_repeated_id_keeps_every_record_and_is_named(input_directory):
    with pytest.warns(InputWarning, match="repeated id.*p1"):
        assert len(read_fasta(input_directory / "repeated-id.faa")) == 3


def test_empty_record_is_skipped_with_warning(input_directory):
    with pytest.warns(InputWarning, match="p0"):
        assert read_pairs(input_directory / "empty-record.faa") == read_pairs(
            input_directory / "clean.faa"
        )


@pytest.mark.parametrize("name", ["rare-residues.faa", "short.faa"])
@pytest.mark.parametrize("features", [PsePSSM(), PSSMS()])
def test_short_and_rare_residue_proteins_have_finite_features(input_directory, name, features):
    X = features.transform(
        [make_blosum_profile(r.sequence) for r in read_fasta(input_directory / name)]
    )
    assert len(X) == 3
    assert np.isfinite(X).all()


def test_nucleotides_are_rejected(input_directory):
    with pytest.raises(InputError, match="nucleotides"):
        read_fasta(input_directory / "dna.fna")


def test_one_low_complexity_protein_is_not_detected_as_nucleotides(input_directory, tmp_path):
    path = tmp_path / "low-complexity.faa"
    path.write_text(f">repeat\n{'GATTACA' * 900}\n" + (input_directory / "clean.faa").read_text())
    assert len(read_fasta(path)) == 4


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("MKLV\n", "line 1"),
        (">a\nMKLV\n>\nMK\n", "line 3"),
        (">a\nMKLV\nMK?V\n", "line 3"),
        ("", "no seq"),
    ],
)
def test_malformed_file_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "bad.faa").write_text(text)
    with pytest.raises(InputError, match=f"bad.faa.*{message}"):
        read_fasta(tmp_path / "bad.faa")


def test_truncated_archive_is_rejected(input_directory, tmp_path):
    (tmp_path / "truncated.gz").write_bytes(
        gzip.compress((input_directory / "clean.faa").read_bytes())[:-30]
    )
    with pytest.raises(InputError, match="truncated"):
        read_fasta(tmp_path / "truncated.gz")


@given(
    st.lists(st.text("DEFHIKLMPQRSVWY", min_size=1, max_size=90), min_size=1, max_size=5),
    st.integers(1, 80),
    st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    st.sampled_from(["", "\ufeff"]),
)
def test_layout_never_changes_the_sequences(
    tmp_path_factory, sequences, width, newline, byte_order_mark
):
    lines = []
    for i, sequence in enumerate(sequences):
        lines += [f">p{i} é", *(sequence[k : k + width] for k in range(0, len(sequence), width))]
    path = tmp_path_factory.mktemp("fasta") / "any.faa"
    path.write_bytes((byte_order_mark + newline.join(lines)).encode())
    assert [(r.description, r.sequence) for r in read_fasta(path)] == [("é", s) for s in sequences]


def test_protein_over_length_limit_is_rejected(tmp_path):
    (tmp_path / "long.faa").write_text(">titin\n" + "MKVLW\n" * 20_001)
    with pytest.raises(InputError, match="titin is over the limit of 100,000"):
        read_fasta(tmp_path / "long.faa")
