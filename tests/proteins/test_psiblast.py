import gzip
import subprocess

import numpy as np
import pytest

from kdaloc import InputError, build_profiles, read_pssm
from kdaloc.proteins import blast_commands
from kdaloc.proteins.profiles import make_blosum_profile


@pytest.mark.parametrize("shortlist", [True, False])
def test_profile_equals_plain_psiblast(database, queries, tmp_path, shortlist):
    (tmp_path / "q").write_text(f">q\n{queries[0]}\n")
    options = ["-num_iterations", "3", "-evalue", "0.01", "-inclusion_ethresh", "0.01"]
    files = ["-query", tmp_path / "q", "-db", "db", "-out_ascii_pssm", tmp_path / "q.pssm"]
    blast_commands.run_program("psiblast", *options, *files, cwd=database.parent)
    built = build_profiles([queries[0], queries[2], queries[0]], database, shortlist=shortlist)
    assert built.has_hits == [True, False, True]
    np.testing.assert_array_equal(built.profiles[0].scores, read_pssm(tmp_path / "q.pssm").scores)
    np.testing.assert_array_equal(built.profiles[1].scores, make_blosum_profile(queries[2]).scores)


def test_cache_is_keyed_by_settings_and_rebuilds_corrupt_entry(database, queries):
    def build_two_profiles(**settings):
        return build_profiles(queries[:2], database, shortlist=False, **settings)

    first = build_two_profiles()
    first.files[1].write_bytes(gzip.compress(b"junk")[:-3])
    assert build_two_profiles().was_cached == [True, False]
    assert build_two_profiles(rounds=1).was_cached == [False, False]
    assert build_two_profiles(rounds=1).has_hits == [True, True]


def test_interrupted_run_keeps_completed_profiles(database, queries, monkeypatch):
    run_psiblast = blast_commands.run_psiblast

    def interrupt_second_query(query, *arguments):
        if query == queries[1]:
            raise subprocess.SubprocessError
        return run_psiblast(query, *arguments)

    with monkeypatch.context() as patch, pytest.raises(subprocess.SubprocessError):
        patch.setattr(blast_commands, "run_psiblast", interrupt_second_query)
        build_profiles(queries[:2], database, shortlist=False, jobs=1)
    assert build_profiles(queries[:2], database, shortlist=False).was_cached == [True, False]


def test_command_escapes_ids_and_requires_overwrite(database, queries, tmp_path, run_cli):
    (tmp_path / "p.faa").write_text(f">../up\n{queries[0]}*\n>-x|y\n{queries[2]}\n")
    command = ["profile", str(tmp_path / "p.faa"), "--db", str(database), "--no-shortlist"]
    assert "1 with no hits" in run_cli(*command).output
    sequences = {read_pssm(path).sequence for path in (tmp_path / "pssm").iterdir()}
    assert sequences == {queries[0], queries[2]}
    assert "2 from the cache" in run_cli(*command).output
    command += ["--rounds", "1", "--evalue", "1e-99"]
    assert "--overwrite" in run_cli(*command).output
    assert "2 with no hits" in run_cli(*command, "--overwrite").output


def test_missing_program_error_names_package(database, queries, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="apt install ncbi-blast"):
        build_profiles([queries[0]], database)


@pytest.mark.parametrize("settings", [{"rounds": 0}, {"evalue": 0}, {"evalue": float("nan")}])
def test_invalid_rounds_and_evalue_are_rejected(queries, settings):
    with pytest.raises(InputError, match="at least 1 round"):
        build_profiles(queries, "any", **settings)
