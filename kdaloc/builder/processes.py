"""Termination of child processes."""

from contextlib import suppress

import psutil


def kill_children(pid: int | None = None) -> None:
    """Kill all descendants of a process, by default of the current one.

    The resource trackers of joblib's worker processes are exempt: they free shared memory, and
    exit when their parent does.
    """
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if "resource_tracker" not in " ".join(child.cmdline()):
                    child.kill()
