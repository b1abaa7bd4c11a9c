"""Killed processes, failed writes and concurrent access to the cache."""

import os
import shutil
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
from joblib import cpu_count

from kdaloc import InputError, build_profiles, load_dataset, load_model, read_pssm
from kdaloc.io.paths import DATA_DIRECTORY, get_cache_directory

KDALOC_COMMAND = [sys.executable, "-m", "kdaloc"]


def test_killed_predict_keeps_previous_table(tmp_path, proteins, format_fasta):
    output_path = tmp_path / "predictions.tsv"
    output_path.write_text("id\tlocation\nold\tcytoplasm\n")
    with subprocess.Popen(
        [*KDALOC_COMMAND, "predict", "-o", output_path], stdin=subprocess.PIPE
    ) as process:
        process.stdin.write(format_fasta(proteins.sequences * 5).encode())
        process.stdin.flush()
        while process.poll() is None and not any(
            f.stat().st_size for f in tmp_path.glob(".*.partial")
        ):
            time.sleep(0.05)
        assert process.poll() is None
        process.kill()
    assert output_path.read_text() == "id\tlocation\nold\tcytoplasm\n"


def test_full_disk_keeps_previous_model(user_directory, tmp_path, monkeypatch, run_cli):
    output_path = tmp_path / "model.npz"
    load_model().save(output_path)
    before = output_path.read_bytes()

    def fail_while_writing(stream, **_):
        stream.write(b"half")
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "savez_compressed", fail_while_writing)
    result = run_cli("train", str(user_directory), "-o", str(output_path), "--overwrite")
    assert (result.exit_code, "No space" in result.output) == (1, True)
    assert (output_path.read_bytes(), list(tmp_path.glob(".*"))) == (before, [])


@pytest.mark.slow
def test_concurrent_runs_share_cache(database, queries, tmp_path, format_fasta):
    (tmp_path / "p.faa").write_text(format_fasta(queries))
    runs = [
        subprocess.Popen([*KDALOC_COMMAND, "profile", tmp_path / "p.faa", "--db", database])
        for _ in "ab"
    ]
    assert [run.wait() for run in runs] == [0, 0]
    assert [read_pssm(tmp_path / f"pssm/p{i}.pssm").sequence for i in range(3)] == queries


@pytest.mark.parametrize("to_file", [False, True])
def test_output_is_utf8_in_any_locale(tmp_path, to_file):
    ascii_environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*KDALOC_COMMAND, "predict", *(["-o", tmp_path / "out"] * to_file)]
    stdout = subprocess.check_output(
        command, input=">é β\nMKKLLVVDDE\n".encode(), env=ascii_environment
    )
    assert "β".encode() in ((tmp_path / "out").read_bytes() if to_file else stdout)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no catchable SIGTERM")
def test_terminated_train_leaves_no_temporary_file(tmp_path):
    command = [*KDALOC_COMMAND, "train", "gram-negative", "-o", tmp_path / "model.npz"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline().startswith(b"Training")
        process.terminate()
        assert b"Traceback" not in process.stderr.read()
    assert (process.returncode, list(tmp_path.iterdir())) == (1, [])


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no catchable SIGTERM")
@pytest.mark.skipif(cpu_count() < 2, reason="one core starts no worker process")
def test_terminated_alignment_workers_exit_without_traceback(tmp_path):
    code = "import sys; sys.modules['pyopal'] = None; from kdaloc.cli.main import main; main()"
    command = [sys.executable, "-c", code, "train", "gram-negative"]
    with psutil.Popen(command, stderr=subprocess.PIPE, cwd=tmp_path) as process:
        while not any(child.cpu_times().user > 2 for child in process.children()):
            assert process.poll() is None
            time.sleep(0.1)
        process.terminate()
        stderr = process.stderr.read()  # returns once every child has closed the pipe
    assert b"Traceback" not in stderr
    assert (process.returncode, list(tmp_path.iterdir())) == (1, [])


def test_failed_init_can_be_retried(tmp_path, monkeypatch, run_cli):
    copyfile = shutil.copyfile

    def fail_on_license(source, target):
        if str(source).endswith("LICENSE"):
            raise OSError("No space left on device")
        copyfile(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", fail_on_license)
        assert "No space" in run_cli("init", str(tmp_path / "copy")).output
    assert not list(tmp_path.iterdir())
    (tmp_path / "copy" / ".stale.partial").mkdir(parents=True)
    assert run_cli("init", str(tmp_path / "copy")).exit_code == 0
    assert (tmp_path / "copy" / "LICENSE").is_file()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no POSIX modes")
@pytest.mark.parametrize(("mode", "expected_prefix"), [(0o600, "id\t"), (0o444, "old")])
def test_output_keeps_mode_and_read_only_file_is_not_replaced(
    input_directory, tmp_path, mode, expected_prefix, run_cli
):
    output_path = tmp_path / "predictions.tsv"
    output_path.write_text("old")
    output_path.chmod(mode)
    run_cli("predict", str(input_directory / "clean.faa"), "-o", str(output_path))
    assert (output_path.stat().st_mode & 0o777, output_path.read_text()[:3]) == (
        mode,
        expected_prefix,
    )


@pytest.mark.slow
def test_corrupt_mmseqs_database_is_rebuilt(database, queries):
    build_profiles(queries[:1], database)
    next(get_cache_directory().glob("mmseqs/*/db")).write_bytes(b"damaged")
    assert build_profiles(queries[1:], database).has_hits == [True, False]


def test_corrupt_profile_archive_is_rejected(user_directory):
    content = (DATA_DIRECTORY / "gram-positive" / "profiles.npz").read_bytes()
    (user_directory / "profiles.npz").write_bytes(content[:-100])
    with pytest.raises(InputError, match=r"profiles\.npz is damaged"):
        load_dataset(user_directory)
