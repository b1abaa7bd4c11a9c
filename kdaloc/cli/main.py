"""The command group, with its handling of errors, warnings and SIGTERM."""

import signal
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from kdaloc import __version__
from kdaloc.cli import book, course, predictor, profiles
from kdaloc.cli.common import log
from kdaloc.errors import InputError
lazy from kdaloc.builder.processes import kill_children


@contextmanager
def handle_sigterm() -> Iterator[None]:
    """Treat SIGTERM like Ctrl-C, so that no child process or temporary file remains."""

    def raise_interrupt(*_: object) -> None:
        kill_children()
        raise KeyboardInterrupt

    previous_handler = signal.signal(signal.SIGTERM, raise_interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous_handler)


class _ErrorReportingGroup(click.Group):
    """Reports input, operating-system and memory errors as messages, without a traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        with warnings.catch_warnings(), handle_sigterm():
            warnings.showwarning = lambda message, *_, **__: log(f"Warning: {message}")
            try:
                return super().invoke(ctx)
            except BrokenPipeError:  # as after `| head`; click exits silently
                raise
            except MemoryError as error:
                raise click.ClickException(f"Out of memory. {error}".strip()) from None
            except (InputError, OSError) as error:
                raise click.ClickException(str(error)) from None


@click.group(
    cls=_ErrorReportingGroup,
    commands=[*book.COMMANDS, *profiles.COMMANDS, *predictor.COMMANDS, *course.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__)
def main() -> None:
    """Protein localization with kernel discriminant analysis: the book and its tools."""
