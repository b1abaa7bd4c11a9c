"""The real book, built from a wheel outside the checkout, on a user's small data set."""

import os
import subprocess
import sys
import zipfile

import pytest

from kdaloc.io.paths import COMPENDIUM_DIRECTORY, PACKAGE_DIRECTORY

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        PACKAGE_DIRECTORY.parent != COMPENDIUM_DIRECTORY, reason="requires the source tree"
    ),
]


@pytest.fixture
def run_installed(tmp_path):
    build_command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build_command, cwd=COMPENDIUM_DIRECTORY, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")

    def run_command(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        environment.pop("GITHUB_REPOSITORY", None)
        command = [sys.executable, "-m", "kdaloc", *arguments]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)

    return run_command


def test_book_builds_on_sixty_proteins_with_custom_labels(
    run_installed, user_directory, tmp_path, check_site
):
    run_installed("book", "-p", "dataset", f"./{user_directory.name}")
    pages = sorted((tmp_path / "_build/html/notebooks").glob("*.html"))
    assert len(pages) == len(list((COMPENDIUM_DIRECTORY / "notebooks").glob("[0-9]*.py")))
    first_page = pages[0].read_text("utf-8")
    assert "written for the default data" in first_page
    assert "Skipped." in first_page
    assert "&lt;b&gt;out&lt;/b&gt;" in first_page
    assert not any("<b>out</b>" in page.read_text("utf-8") for page in pages)
    assert "mybinder" not in first_page
    download = (tmp_path / "_build/html/_sources/notebooks/03_kda.ipynb").read_text("utf-8")
    assert "{py:obj}" not in download
    assert "kdaloc is missing" in download
    check_site(tmp_path / "_build/html")


def test_book_builds_on_the_other_embedded_data_set(run_installed, tmp_path):
    run_installed("book", "-p", "dataset", "gram-positive")
    page = (tmp_path / "_build/html/notebooks/05_reconstruction.html").read_text("utf-8")
    assert "True of the default data, but not of this run" in page


def test_book_names_too_few_families_as_the_cause(run_installed, user_directory, proteins, capfd):
    fasta = "".join(f">p{i}\n{proteins.sequences[i % 4]}{'A' * i}\n" for i in range(60))
    (user_directory / "proteins.fasta").write_text(fasta)
    with pytest.raises(subprocess.CalledProcessError):
        run_installed("book", "--only", "1", "-p", "dataset", f"./{user_directory.name}")
    assert "needs 20 proteins in 10 unrelated families" in capfd.readouterr().err


def test_init_writes_the_whole_compendium(run_installed, tmp_path):
    run_installed("init", "copy")
    expected = {"book", "notebooks", "kdaloc", "data", "tests", "_config.yml", "_toc.yml"}
    assert {path.name for path in (tmp_path / "copy").iterdir()} >= expected | {"environment.yml"}
    for root in tmp_path / "site/kdaloc/compendium", tmp_path / "copy":
        for name in "notebooks/assignments", "tests/course", "data/build":
            assert not (root / name).exists()
    assert not (tmp_path / "copy/kdaloc/compendium").exists()
    for root in tmp_path / "site", tmp_path / "copy":
        assert (root / "kdaloc/py.typed").is_file()
        assert (root / "kdaloc/course/autograder.py").is_file()
    assert (tmp_path / "copy/data/gram-negative/profiles.npz").is_file()
