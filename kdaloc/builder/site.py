"""Rendering and publishing the site. The previous site stays until the new one is complete."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from kdaloc.errors import InputError
from kdaloc.io.output import OutputKind

_MANIFEST_NAME = ".kdaloc-site.json"

BOOK_SITE = OutputKind("a book that kdaloc built", lambda path: (path / _MANIFEST_NAME).exists())


def render_site(sources: dict[str, bytes], work_directory: Path) -> Path:
    """Run Jupyter Book on `sources`, keyed by relative path. Return the directory of HTML."""
    source_directory, success_marker = work_directory / "source", work_directory / "finished"
    # An incremental build would keep a removed page, and omit the warnings of a failed build.
    if not success_marker.exists() or _list_files(source_directory) != set(sources):
        shutil.rmtree(work_directory, ignore_errors=True)
    success_marker.unlink(missing_ok=True)
    for name, content in sources.items():
        path = source_directory / name
        if not path.exists() or path.read_bytes() != content:  # Sphinx compares modification times
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)

    command = [sys.executable, "-X", "utf8", "-c", "from jupyter_book.cli.main import main; main()"]
    command += ["build", str(source_directory), "--path-output", str(work_directory)]
    command += ["--warningiserror", "--nitpick", "--keep-going", "-q"]
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if result.returncode:
        messages = result.stderr.split("Traceback")[0].strip() or result.stderr[-2000:]
        raise InputError(f"Jupyter Book failed:\n{messages.replace(str(source_directory), '.')}")
    success_marker.touch()
    return work_directory / "_build" / "html"


def publish_site(html_directory: Path, output_directory: Path) -> None:
    """Replace the site in `output_directory`, keeping any files that the user added to it."""
    staging = output_directory.with_name(f".{output_directory.name}.kdaloc-new")
    backup = output_directory.with_name(f".{output_directory.name}.kdaloc-old")
    if backup.exists() and not output_directory.exists():  # interrupted between the renames below
        backup.rename(output_directory)
    for directory in staging, backup:
        shutil.rmtree(directory, ignore_errors=True)
    shutil.copytree(html_directory, staging)
    (staging / _MANIFEST_NAME).write_text(json.dumps(sorted(_list_files(html_directory))))
    if output_directory.exists():
        manifest_path = output_directory / _MANIFEST_NAME
        generated_names = json.loads(manifest_path.read_bytes()) if manifest_path.exists() else []
        for name in _list_files(output_directory) - {*generated_names, _MANIFEST_NAME}:
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(output_directory / name, staging / name, follow_symlinks=False)
        output_directory.rename(backup)
    staging.rename(output_directory)
    shutil.rmtree(backup, ignore_errors=True)


def _list_files(directory: Path) -> set[str]:
    paths = (path for path in directory.rglob("*") if path.is_symlink() or not path.is_dir())
    return {path.relative_to(directory).as_posix() for path in paths}
