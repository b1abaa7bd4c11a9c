"""The exceptions and warnings for invalid input, as opposed to bugs in kdaloc."""

lazy from importlib.util import find_spec


class InputError(ValueError):
    """A file, name or parameter is invalid. The message names it, and the cause.

    Examples
    --------
    >>> from kdaloc import InputError, load_dataset
    >>> try:
    ...     load_dataset("no-such-directory")
    ... except InputError as error:
    ...     print(str(error).partition(" nor")[0])
    'no-such-directory' is neither a directory
    """


class InputWarning(UserWarning):
    """The input was read, but part of it was skipped or reinterpreted.

    Examples
    --------
    To treat these warnings as errors:

    >>> import warnings
    >>> from kdaloc import InputWarning, load_dataset
    >>> with warnings.catch_warnings(action="error", category=InputWarning):
    ...     len(load_dataset("gram-positive"))
    600
    """


def require_extra(extra: str, purpose: str, *module_names: str) -> None:
    """Raise an InputError that names `extra` unless all of `module_names` are installed."""
    if not all(map(find_spec, module_names)):
        raise InputError(
            f'{purpose} requires the extra "{extra}". In a clone of kdaloc, or a copy from '
            f'`kdaloc init`, run: pip install ".[{extra}]"'
        )
