"""The options and streams that several commands share."""

from functools import partial
from pathlib import Path
from typing import IO

import click

log = partial(click.echo, err=True)

ANY_PATH = click.Path(path_type=Path)
OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)

scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Build profiles and embeddings on this Dask cluster."
)


def open_output(path: Path | str) -> IO[str]:
    """Open a file, or standard output for "-", as UTF-8 in any locale."""
    return click.open_file(path, "w", encoding="utf-8", errors="replace")
