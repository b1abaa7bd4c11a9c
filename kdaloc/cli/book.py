"""The commands `book` and `init`."""

from pathlib import Path

import click

from kdaloc.cli.common import ANY_PATH, log
from kdaloc.errors import require_extra
lazy from kdaloc.builder.book import build_book
lazy from kdaloc.builder.compendium import copy_compendium
lazy from kdaloc.builder.pdf import write_pdf


@click.command("book")
@click.option(
    "-p",
    "--parameter",
    "parameters",
    nargs=2,
    multiple=True,
    metavar="NAME VALUE",
    help="Set a parameter in each chapter that has it, such as: -p dataset ./my-proteins",
)
@click.option("--only", multiple=True, metavar="CHAPTER", help="Run only this chapter, such as 3.")
@click.option(
    "--out",
    "output_directory",
    type=ANY_PATH,
    metavar="DIR",
    help="The output directory.  [default: _build/html]",
)
@click.option("--pdf", is_flag=True, help="Also write kdaloc.pdf, beside the pages.")
def run_book(
    parameters: tuple[tuple[str, str], ...],
    only: tuple[str, ...],
    output_directory: Path | None,
    pdf: bool,
) -> None:
    """Run the chapters with papermill, and build the book."""
    if pdf:
        require_extra("pdf", "--pdf", "playwright", "pypdf")
    index_path = build_book(dict(parameters), only, output_directory, log)
    click.echo(f"The book is at {index_path}")
    if pdf:
        pdf_path = index_path.with_name("kdaloc.pdf")
        write_pdf(index_path, pdf_path)
        click.echo(f"The PDF is at {pdf_path}")


@click.command("init")
@click.argument("output_directory", metavar="DIR", type=ANY_PATH)
def run_init(output_directory: Path) -> None:
    """Write an editable copy of the book, its data and the package."""
    copy_compendium(output_directory)
    click.echo(f"Wrote {output_directory}. Run `kdaloc book` there to build it.")


COMMANDS = [run_book, run_init]
