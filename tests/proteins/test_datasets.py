import hashlib
import threading
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from kdaloc import InputError, InputWarning, load_dataset
from kdaloc.proteins import downloads
from kdaloc.proteins.profiles import make_blosum_profile
from kdaloc.proteins.pssm import format_pssm

SEQUENCES = {"a": "MKLVVWHHE", "b": "MRRDEEPQS", "007": "MFFLLIIYW"}
LABELS = ["in", "cell wall", "in"]


def write_dataset(directory, table, fasta=True, pssm=False):
    (directory / "labels.csv").write_bytes(table.encode())
    if fasta:
        (directory / "p.fasta").write_text("".join(f">{k} x\n{s}\n" for k, s in SEQUENCES.items()))
    for name, sequence in SEQUENCES.items() if pssm else ():
        (directory / f"{name}.pssm").write_text(format_pssm(make_blosum_profile(sequence), "title"))
    return directory


@pytest.mark.parametrize(
    ("name", "row_count", "class_count"), [("gram-negative", 1500, 5), ("gram-positive", 600, 4)]
)
def test_embedded_sets_have_real_profiles_of_their_sequences(name, row_count, class_count):
    data = load_dataset(name)
    assert (len(data), len(set(data.sequences)), len(set(data.labels))) == (
        row_count,
        row_count,
        class_count,
    )
    assert [len(p.scores) for p in data.profiles] == [len(s) for s in data.sequences]
    is_blosum = [
        np.array_equal(p.scores, make_blosum_profile(p.sequence).scores) for p in data.profiles
    ]
    assert np.mean(is_blosum) < 0.15


@pytest.mark.parametrize(
    "table",
    [
        "id,label\na,in\nb,cell wall\n007,in\n",
        "a\tin\nb\tcell wall\n007\tin",
        "\ufeffID;Location\r\na;in\r\nb;cell wall\r\n007;in\r\n;\r\n",
        'a in\nb "cell wall"\n007 in\n',
        "id,label,homologs\na,in,b;007\nb,cell wall,a;007\n007,in,a;b\n",
        pytest.param("# some text\n" * 60 + "id,label\na,in\nb,cell wall\n007,in", id="preamble"),
        'My table\n\nLabel, Notes, Accession\n in ,"x, y",a\n"cell wall",,b\nin,é,007\n',
    ],
)
@pytest.mark.parametrize("fasta", [True, False])
def test_table_variants_give_same_result(tmp_path, table, fasta):
    data = load_dataset(write_dataset(tmp_path, table, fasta, pssm=True))
    assert (data.ids, data.sequences, list(data.labels)) == (
        [*SEQUENCES],
        [*SEQUENCES.values()],
        LABELS,
    )


def test_directory_without_profiles_warns_and_uses_blosum(tmp_path):
    with pytest.warns(InputWarning, match="BLOSUM62"):
        data = load_dataset(write_dataset(tmp_path, "a,in\nb,out\n007,in\n"))
    assert not data.has_profiles
    assert data.profiles[0].scores[0, 12] == 5  # M against M


def test_error_lists_all_unmatched_ids(tmp_path):
    with pytest.raises(InputError, match=r"x1, x2.*no label: b, 007"):
        load_dataset(write_dataset(tmp_path, "id,label\nx1,in\na,out\nx2,in\n"))


def test_missing_profile_is_named(tmp_path):
    write_dataset(tmp_path, "a,in\nb,out\n007,in\n", pssm=True)
    (tmp_path / "b.pssm").unlink()
    with pytest.raises(InputError, match=r"no profile.*: b\."):
        load_dataset(tmp_path)


def test_profile_with_a_different_sequence_is_rejected(tmp_path):
    write_dataset(tmp_path, "a,in\nb,out\n007,in\n", pssm=True)
    (tmp_path / "a.pssm").replace(tmp_path / "b.pssm")
    with pytest.raises(InputError, match=r"different sequence: b\.$"):
        load_dataset(tmp_path)


def test_unused_profile_is_named_in_warning(tmp_path):
    write_dataset(tmp_path, "a,in\nb,out\n007,in\n", pssm=True)
    (tmp_path / "extra.pssm").write_text(format_pssm(make_blosum_profile("MKV"), "title"))
    with pytest.warns(InputWarning, match="no labelled protein: extra"):
        assert len(load_dataset(tmp_path)) == 3


def test_two_locations_give_two_rows_of_one_group(tmp_path):
    data = load_dataset(write_dataset(tmp_path, "a,in\nb,out\n007,in\na,out\n", pssm=True))
    assert list(data.groups) == [0, 1, 2, 0]


def test_unknown_dataset_error_lists_valid_names():
    with pytest.raises(InputError, match="gram-negative"):
        load_dataset("gram-neutral")


@pytest.fixture
def served_file(tmp_path, monkeypatch):
    """A synthetic benchmark file on a local server."""
    path = tmp_path / "Gram-positive"
    path.write_text("".join(f">p{i}\nMKLVVWHHE\n" for i in range(523)))
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{path.name}"
        source = downloads.Source(url, hashlib.sha256(path.read_bytes()).hexdigest())
        monkeypatch.setitem(downloads.SOURCES, path.name, source)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield path
        server.shutdown()


def test_benchmark_is_downloaded_once_and_labelled_by_block(served_file):
    with pytest.warns(InputWarning, match="BLOSUM62"):
        labels = load_dataset("gpos-mploc").labels
    assert list(Counter(labels).values()) == [174, 18, 208, 123]
    served_file.unlink()
    assert downloads.fetch_file(served_file.name).is_file()


def test_corrupt_download_is_fetched_again(served_file):
    downloads.fetch_file(served_file.name).write_text("damaged")
    assert downloads.fetch_file(served_file.name).read_bytes() == served_file.read_bytes()


def test_data_directory_is_used_and_checksummed(served_file, monkeypatch):
    monkeypatch.setenv("KDALOC_DATA", str(served_file.parent))
    assert downloads.fetch_file(served_file.name) == served_file
    served_file.write_text("other")
    with pytest.raises(InputError, match="checksum"):
        downloads.fetch_file(served_file.name)


def test_download_with_wrong_checksum_is_rejected(served_file):
    served_file.write_text("other")
    with pytest.raises(InputError, match="KDALOC_DATA"):
        downloads.fetch_file(served_file.name)
