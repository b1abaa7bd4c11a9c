"""Writing built profiles as a directory of .pssm files."""

import gzip
from pathlib import Path

from kdaloc.errors import InputError
from kdaloc.io.output import DestinationExistsError, write_file_atomically
from kdaloc.io.paths import make_file_names
from kdaloc.proteins.psiblast import BuiltProfiles


def export_profiles(
    ids: list[str], built: BuiltProfiles, output_directory: Path, overwrite: bool
) -> None:
    """Write one file per id. Files that differ are replaced only with `overwrite`."""
    conflicting_names = []
    for name, cache_path in zip(make_file_names(ids, ".pssm"), built.files, strict=True):
        path = output_directory / name
        content = gzip.decompress(cache_path.read_bytes())
        if path.exists() and path.read_bytes() == content:
            continue
        try:
            with write_file_atomically(path, overwrite=overwrite) as temporary_path:
                temporary_path.write_bytes(content)
        except DestinationExistsError:
            conflicting_names.append(name)
    if conflicting_names:
        raise InputError(
            f"{output_directory} already contains different profiles with these names, which were "
            f"not replaced: {', '.join(conflicting_names)}. The new profiles are cached: run again "
            "with --overwrite, or with another --out."
        )
