"""Consistency of the project's configuration and notebooks. import-linter checks the layers."""

import subprocess
import sys
import tomllib

import jupytext
import pytest
import yaml

from kdaloc.builder.chapters import Chapter
from kdaloc.io.paths import COMPENDIUM_DIRECTORY
from kdaloc.pages import REFERENCE_PARAMETERS

NOTEBOOK_PATHS = sorted((COMPENDIUM_DIRECTORY / "notebooks").glob("*.py"))
PYPROJECT = tomllib.loads((COMPENDIUM_DIRECTORY / "pyproject.toml").read_text("utf-8"))
PROJECT = PYPROJECT["project"]
EXTRAS = PROJECT["optional-dependencies"]


@pytest.mark.parametrize(
    ("code", "forbidden"),
    [
        ("import kdaloc.cli.main", {"numpy"}),
        ("import kdaloc; kdaloc.load_model().predict_proba(['MKV'])", {"pandas", "joblib"}),
    ],
)
def test_heavy_libraries_are_imported_lazily(code, forbidden):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    modules = subprocess.check_output(command, text=True).split()
    assert "kdaloc" in modules
    assert not (forbidden | {"sklearn", "matplotlib", "IPython", "torch"}) & set(modules)


def test_conda_environment_matches_pyproject():
    environment = yaml.safe_load((COMPENDIUM_DIRECTORY / "environment.yml").read_bytes())
    *conda, pip = environment["dependencies"]
    python_version = (COMPENDIUM_DIRECTORY / ".python-version").read_text().strip()
    assert PROJECT["requires-python"] == f">={python_version}"
    assert f"python={python_version}" in conda
    requirements = {requirement.partition(";")[0] for requirement in pip["pip"]}
    assert requirements == {"--editable .[lab]", *EXTRAS["align"]}


def test_dev_extra_matches_dependency_groups():
    groups = PYPROJECT["dependency-groups"]
    assert set(EXTRAS["dev"]) == {"kdaloc[cluster,course,pdf]", *groups["test"], *groups["lint"]}


@pytest.mark.parametrize("path", NOTEBOOK_PATHS, ids=lambda path: path.stem)
def test_pair_is_synchronized_and_has_no_output(path):
    script, notebook = (
        jupytext.read(path.with_suffix(suffix)).cells for suffix in (".py", ".ipynb")
    )

    def get_content(cells):
        return [(cell.cell_type, cell.source, cell.metadata.get("tags")) for cell in cells]

    assert get_content(script) == get_content(notebook), "run `make sync`"
    assert not any(cell.get("outputs") for cell in notebook), "run `make sync`"
    assert sum("parameters" in cell.metadata.get("tags", []) for cell in notebook) == 1


@pytest.mark.parametrize(
    "path", [p for p in NOTEBOOK_PATHS if p.stem != "evaluate"], ids=lambda p: p.stem
)
def test_default_build_checks_every_conclusion(path):
    """Otherwise the chapter would not be a reference run, and a false conclusion would pass."""
    defaults = Chapter(path).defaults
    assert defaults.items() <= REFERENCE_PARAMETERS.items()
    arguments = ", ".join(f"{name}={name}" for name in defaults)
    assert f"Page({int(path.stem[:2])}, {arguments})" in path.read_text("utf-8")
