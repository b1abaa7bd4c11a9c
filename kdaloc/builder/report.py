"""`kdaloc evaluate`: execute the report's notebook, and render it as one self-contained page."""

import html
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from markdown_it import MarkdownIt
from nbformat import NotebookNode

from kdaloc.builder.chapters import Chapter
from kdaloc.builder.runner import ChapterRun, execute_runs
from kdaloc.io.output import OutputKind, write_file_atomically
from kdaloc.io.paths import COMPENDIUM_DIRECTORY

# A later run recognizes a report by this prefix.
_SIGNATURE = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><meta name="generator" content="kdaloc">
"""
_HEAD = """\
<meta name="viewport" content="width=device-width, initial-scale=1"><title>kdaloc evaluation</title>
<style>
body { font: 16px/1.55 system-ui, sans-serif; max-width: 48em; margin: 2em auto; padding: 0 1em; }
img { max-width: 100%; } table { border-collapse: collapse; display: block; overflow-x: auto; }
td, th { padding: 0.25em 0.7em; border-bottom: 1px solid #ccc; }
blockquote { margin-left: 0; padding-left: 1em; border-left: 3px solid #aa3377; }
</style>
"""


def write_report(parameters: dict[str, str], html_path: Path, log: Callable[[str], None]) -> Path:
    """Write the page, and the out-of-fold predictions beside it. Return the path of those."""
    table_path = html_path.with_name(f"{html_path.stem}-predictions.tsv")
    is_report = html_path.is_file() and html_path.read_bytes().startswith(
        _SIGNATURE.strip().encode()
    )
    report_kind = OutputKind("from an earlier report", lambda _: is_report)
    with (
        write_file_atomically(html_path, report_kind) as temporary_html_path,
        write_file_atomically(table_path, report_kind) as temporary_table_path,
        TemporaryDirectory() as build_directory,
    ):
        chapter = Chapter(COMPENDIUM_DIRECTORY / "notebooks" / "evaluate.py")
        parameters = parameters | {"predictions": str(temporary_table_path)}
        run = ChapterRun(chapter, parameters, Path(build_directory))
        executed = execute_runs([run], log)[run]
        temporary_html_path.write_bytes(_render_html(chapter.make_page(executed)).encode())
    return table_path


def _render_html(notebook: NotebookNode) -> str:
    """Render the prose and the outputs. Raw HTML is disabled, so a user's text is escaped."""
    markdown = MarkdownIt("js-default")
    fragments = [_SIGNATURE, _HEAD]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            fragments.append(markdown.render(cell.source))
        for output in cell.get("outputs", []):
            data = output.get("data", {})
            if png := data.get("image/png"):
                alt = html.escape(output.metadata["image/png"]["alt"])
                fragments.append(f'<img alt="{alt}" src="data:image/png;base64,{png}">')
            fragments.append(markdown.render(data.get("text/markdown", "")))
    return "".join(fragments)
