"""Configuration that applies to both the tests and the package's doctests."""

import shutil

import pytest


@pytest.fixture(autouse=True)
def isolated_environment(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("KDALOC_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.delenv("KDALOC_DATA", raising=False)


def pytest_runtest_setup(item):
    if item.name == "kdaloc.proteins.psiblast.build_profiles" and not shutil.which("psiblast"):
        pytest.skip("requires BLAST+")
