"""Executing a student's cells and the checks, with recovery from crashes and timeouts."""

import subprocess
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_notebook
lazy from nbgrader.preprocessors import Execute

_MAX_RESTARTS = 12


class _CurrentInterpreterKernelManager(AsyncKernelManager):
    """Starts a silent kernel on this interpreter, ignoring the installed kernel specs."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options, kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))

    async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
        await super().start_kernel(**options, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def execute_cells(
    student_cells: list[NotebookNode], check_cells: list[NotebookNode], timeout: int
) -> int:
    """Execute all cells in place, and return the number that crashed or timed out.

    After such a failure, a new kernel reruns the other student cells and the remaining checks.
    """
    failure_count = 0
    while check_cells and failure_count <= _MAX_RESTARTS:
        cells = student_cells + check_cells
        failed_index = _execute_until_failure(cells, timeout)
        if failed_index is None:
            return failure_count
        failure_count += 1
        check_cells = check_cells[max(0, failed_index + 1 - len(student_cells)) :]
        student_cells = [cell for cell in student_cells if cell is not cells[failed_index]]
    for cell in check_cells:
        _set_error(cell, f"The cell was skipped after {failure_count} crashes or timeouts.")
    return failure_count


def _execute_until_failure(cells: list[NotebookNode], timeout: int) -> int | None:
    """Return the index of the cell that killed the kernel or timed out, if any did."""
    started_indices: list[int] = []
    executor = Execute(
        kernel_name="python3",
        kernel_manager_class=_CurrentInterpreterKernelManager,
        timeout=timeout,
        interrupt_on_timeout=False,
        error_on_timeout={},
        shutdown_kernel="immediate",
        on_cell_start=lambda cell, cell_index: started_indices.append(cell_index),
    )
    executor.log.setLevel("CRITICAL")
    notebook = new_notebook()
    notebook.cells = cells
    try:
        with TemporaryDirectory(ignore_cleanup_errors=True) as work_directory:
            executor.preprocess(notebook, {"metadata": {"path": work_directory}})
    except CellTimeoutError:
        reason = f"The cell exceeded the timeout of {timeout} s."
    except DeadKernelError:
        reason = "The cell crashed Python."
    else:
        return None
    _set_error(cells[started_indices[-1]], reason)
    return started_indices[-1]


def _set_error(cell: NotebookNode, reason: str) -> None:
    cell.outputs = [NotebookNode(output_type="error", ename="Stopped", evalue=reason, traceback=[])]
