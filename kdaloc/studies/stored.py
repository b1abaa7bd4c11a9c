"""Stored results: tables that are slow to compute or need a download, with their provenance."""

import json
from importlib.metadata import version
from typing import Any

import pandas as pd

from kdaloc.io.output import write_file_atomically
from kdaloc.io.paths import DATA_DIRECTORY

_RESULTS_DIRECTORY = DATA_DIRECTORY / "results"
_LIBRARIES = ("kdaloc", "numpy", "scipy", "scikit-learn")


def save_tables(study: str, tables: dict[str, pd.DataFrame], checksums: dict[str, str]) -> None:
    """Write a study's tables, with the library versions and the `checksums` of its inputs."""
    provenance = {
        "command": f"python data/build/{study}.py",
        "versions": {name: version(name) for name in _LIBRARIES},
        "inputs": checksums,
    }
    files = {
        f"{name}.tsv": table.to_csv(sep="\t", index=False, float_format="%.6g", lineterminator="\n")
        for name, table in tables.items()
    }
    files["provenance.json"] = json.dumps(provenance, indent=1) + "\n"
    for file_name, text in files.items():
        path = _RESULTS_DIRECTORY / study / file_name
        with write_file_atomically(path, overwrite=True) as temporary_path:
            temporary_path.write_bytes(text.encode())


def load_table(study: str, name: str) -> pd.DataFrame:
    """Return one table of a study."""
    return pd.read_csv(_RESULTS_DIRECTORY / study / f"{name}.tsv", sep="\t")


def load_provenance(study: str) -> dict[str, Any]:
    """Return the command, versions and inputs that produced a study."""
    return json.loads((_RESULTS_DIRECTORY / study / "provenance.json").read_bytes())


def concatenate_runs(
    runs: dict[str, dict[str, pd.DataFrame]], key_column: str
) -> dict[str, pd.DataFrame]:
    """Concatenate the runs' tables by name. The new `key_column` identifies the run."""
    concatenated = {}
    for name in next(iter(runs.values())):
        tables = {key: run[name] for key, run in runs.items()}
        concatenated[name] = pd.concat(tables, names=[key_column]).reset_index(level=0)
    return concatenated
