"""`kdaloc init`: an editable copy of the book, its data and the package."""

import shutil
import tomllib
from pathlib import Path

from kdaloc.errors import InputError
from kdaloc.io.output import write_directory_atomically
from kdaloc.io.paths import COMPENDIUM_DIRECTORY, PACKAGE_DIRECTORY


def copy_compendium(output_directory: Path) -> None:
    """Copy the files that pyproject.toml lists for the wheel into a new or empty directory."""
    pyproject = tomllib.loads((COMPENDIUM_DIRECTORY / "pyproject.toml").read_text("utf-8"))
    wheel = pyproject["tool"]["hatch"]["build"]["targets"]["wheel"]
    directories = [
        PACKAGE_DIRECTORY if name == PACKAGE_DIRECTORY.name else COMPENDIUM_DIRECTORY / name
        for name in wheel["only-include"]
    ]
    for directory in directories:
        if output_directory.resolve().is_relative_to(directory):
            raise InputError(f"{output_directory} is inside {directory}. Choose another path.")
    excluded_paths = {COMPENDIUM_DIRECTORY / name for name in wheel["exclude"]}
    excluded_paths.add(COMPENDIUM_DIRECTORY)  # in a wheel, it is inside the package

    def find_ignored(parent: str, names: list[str]) -> list[str]:
        return [
            name
            for name in names
            if name.startswith((".", "__pycache__")) or Path(parent, name) in excluded_paths
        ]

    # copyfile does not copy permissions, which may be read-only in an installation.
    with write_directory_atomically(output_directory) as temporary_directory:
        for directory in directories:
            target = temporary_directory / directory.name
            shutil.copytree(directory, target, ignore=find_ignored, copy_function=shutil.copyfile)
        for name in wheel["force-include"]:
            shutil.copyfile(COMPENDIUM_DIRECTORY / name, temporary_directory / name)
