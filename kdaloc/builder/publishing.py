"""What a build adds to the sources: the repository's URL, and a record of the build."""

import os
import platform
from importlib.metadata import version
from importlib.util import find_spec

import pooch
import yaml

from kdaloc.builder.runner import TRACKED_LIBRARIES, ChapterRun
from kdaloc.io.paths import DATA_DIRECTORY


def get_repository_url() -> str | None:
    """Return the URL that GitHub Actions provides, so that a fork's book links to the fork."""
    repository = os.environ.get("GITHUB_REPOSITORY")
    server_url = os.environ.get("GITHUB_SERVER_URL", "https://github.com")
    return f"{server_url}/{repository}" if repository else None


def add_repository_buttons(config_yaml: bytes) -> bytes:
    """Return _config.yml with buttons for the repository and the source, if their URL is known."""
    repository_url = get_repository_url()
    if not repository_url:
        return config_yaml
    config = yaml.safe_load(config_yaml)
    sphinx_config = config.setdefault("sphinx", {}).setdefault("config", {})
    sphinx_config.setdefault("html_theme_options", {}).update(
        repository_url=repository_url,
        repository_branch=os.environ.get("GITHUB_REF_NAME", "main"),
        use_repository_button=True,
        use_source_button=True,
        # Jupyter Book defaults to a Binder button, and Binder does not offer Python 3.15.
        launch_buttons={},
    )
    return yaml.safe_dump(config).encode()


def format_build_record(runs: list[ChapterRun]) -> str:
    """Return Markdown that lists the versions, the parameters and the checksums of the data."""
    distributions = ["kdaloc", *TRACKED_LIBRARIES, "papermill", "jupyter-book"]
    if find_spec("pyopal"):
        distributions.append("pyopal")
    sections = {
        "Versions": [
            f"Python {platform.python_version()}",
            *(f"{name} {version(name)}" for name in distributions),
        ],
        "Parameters and seeds": [
            f"{run.chapter.name}: {run.chapter.defaults | run.parameters}" for run in runs
        ],
        "SHA-256 of the data": [
            f"{pooch.file_hash(path)}  {path.relative_to(DATA_DIRECTORY).as_posix()}"
            for path in sorted(DATA_DIRECTORY.rglob("*"))
            if path.suffix in (".npz", ".tsv", ".fasta", ".gz")
        ],
    }
    lines = []
    for title, entries in sections.items():
        lines += ["", f"## {title}", "", "```text", *entries, "```"]
    return "\n".join(lines) + "\n"
