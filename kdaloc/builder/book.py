"""`kdaloc book`: execute the chapters, and build the site from them."""

from collections.abc import Callable, Sequence
from pathlib import Path

import nbformat
from filelock import FileLock

from kdaloc.builder import publishing, site
from kdaloc.builder.chapters import Chapter
from kdaloc.builder.runner import ChapterRun, execute_runs
from kdaloc.errors import InputError
from kdaloc.io.output import check_destination
from kdaloc.io.paths import COMPENDIUM_DIRECTORY, resolve_numbered_name


def build_book(
    parameters: dict[str, str],
    only: Sequence[str],
    output_directory: Path | None,
    log: Callable[[str], None],
) -> Path:
    """Build the book in the working directory, or else the installed one. Return its index page."""
    has_local_book = Path("_toc.yml").exists() and Path("notebooks").is_dir()
    root = Path.cwd() if has_local_book else COMPENDIUM_DIRECTORY
    chapters = [Chapter(path) for path in sorted((root / "notebooks").glob("[0-9]*.py"))]
    _check_parameter_names(parameters, chapters)
    names = [chapter.name for chapter in chapters]
    selected_names = [resolve_numbered_name(query, names, "chapter") for query in only] or names

    build_directory = Path("_build").absolute()
    output_directory = (output_directory or build_directory / "html").resolve()
    check_destination(output_directory, site.BOOK_SITE)
    if build_directory.resolve().is_relative_to(output_directory):
        raise InputError(f"{output_directory} contains the build directory. Choose another path.")
    runs = [
        ChapterRun(chapter, chapter.parse_overrides(parameters), build_directory)
        for chapter in chapters
    ]
    build_directory.mkdir(exist_ok=True)
    with FileLock(build_directory / "lock"):
        results = {run: run.load_cached_result() for run in runs}
        stale_runs = [
            run for run in runs if not results[run] and run.chapter.name in selected_names
        ]
        log(f"{len(stale_runs)} of {len(runs)} chapters to run")
        results |= execute_runs(stale_runs, log)

        log("Rendering the pages")
        html_directory = site.render_site(_collect_sources(root, results), build_directory / "site")
        # Make the download button give the notebook itself, instead of Sphinx's input.
        for chapter in chapters:
            notebook = chapter.make_standalone(publishing.get_repository_url())
            download_path = html_directory / "_sources" / "notebooks" / f"{chapter.name}.ipynb"
            download_path.write_bytes(nbformat.writes(notebook).encode())
        site.publish_site(html_directory, output_directory)
    return output_directory / "index.html"


def _check_parameter_names(parameters: dict[str, str], chapters: list[Chapter]) -> None:
    known_names = sorted({*chapter.defaults for chapter in chapters})
    if unknown_names := [name for name in parameters if name not in known_names]:
        raise InputError(
            f"No chapter has a parameter {', '.join(unknown_names)}. "
            f"The parameters are {', '.join(known_names)}."
        )


def _collect_sources(
    root: Path, results: dict[ChapterRun, nbformat.NotebookNode | None]
) -> dict[str, bytes]:
    """Return the content of each input of Jupyter Book, by relative path."""
    paths = [root / "_config.yml", root / "_toc.yml", *sorted((root / "book").rglob("[!.]*.*"))]
    sources = {
        path.relative_to(root).as_posix(): path.read_bytes() for path in paths if path.is_file()
    }
    for run, executed in results.items():
        page = nbformat.from_dict(run.chapter.make_page(executed))
        sources[f"notebooks/{run.chapter.name}.ipynb"] = nbformat.writes(page).encode()
    sources["_config.yml"] = publishing.add_repository_buttons(sources["_config.yml"])
    if "book/record.md" in sources:
        sources["book/record.md"] += publishing.format_build_record(list(results)).encode()
    return sources
