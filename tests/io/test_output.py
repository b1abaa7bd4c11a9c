import os

import pytest

from kdaloc import InputError
from kdaloc.builder.site import BOOK_SITE
from kdaloc.io.output import (
    OutputKind,
    check_destination,
    write_directory_atomically,
    write_file_atomically,
)
from kdaloc.predictor.prediction import PREDICTION_TABLE

TABLE = OutputKind("a table", lambda path: path.read_text().startswith("id"))


@pytest.mark.parametrize(
    ("content", "mode", "options", "message"),
    [
        ("notes", 0o644, {}, r"exists\. Choose another path\.$"),
        ("notes", 0o644, {"overwrite": False}, "add --overwrite"),
        ("notes", 0o644, {"kind": TABLE}, "exists, and is not a table"),
        ("id", 0o444, {"kind": TABLE}, "read-only"),
        ("id", 0o444, {"overwrite": True}, "read-only"),
    ],
)
def test_protected_file_is_not_replaced(tmp_path, content, mode, options, message):
    path = tmp_path / "output"
    path.write_text(content)
    path.chmod(mode)
    with pytest.raises(InputError, match=message), write_file_atomically(path, **options):
        pytest.fail("the block must not run")
    assert (path.read_text(), list(tmp_path.iterdir())) == (content, [path])


@pytest.mark.parametrize("options", [{"kind": TABLE}, {"overwrite": True}])
def test_replaceable_file_changes_only_on_success(tmp_path, options):
    path = tmp_path / "output"
    path.write_text("id old")
    with write_file_atomically(path, **options) as temporary_path:
        temporary_path.write_text("id new")
        assert path.read_text() == "id old"
    assert (path.read_text(), list(tmp_path.iterdir())) == ("id new", [path])


@pytest.mark.skipif(os.name == "nt", reason="Windows has no named pipes in its file system")
def test_pipe_is_written_in_place_and_never_replaced(tmp_path):
    pipe_path = tmp_path / "pipe"
    os.mkfifo(pipe_path)
    with write_file_atomically(pipe_path, PREDICTION_TABLE) as path:
        assert path == pipe_path
    with pytest.raises(InputError, match="exists"):
        check_destination(pipe_path, BOOK_SITE)
    assert pipe_path.is_fifo()


def test_directory_must_be_new_or_empty(tmp_path):
    with write_directory_atomically(tmp_path) as temporary_directory:
        (temporary_directory / "result").touch()
    assert [path.name for path in tmp_path.iterdir()] == ["result"]
    for path, message in (tmp_path, "not empty"), (tmp_path / "result", "exists"):
        with pytest.raises(InputError, match=message), write_directory_atomically(path):
            pytest.fail("the block must not run")
