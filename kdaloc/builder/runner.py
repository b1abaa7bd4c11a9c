"""Parallel execution of chapters with papermill, cached by their code and inputs."""

import asyncio
import json
import math
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import nbformat
import pooch
import yaml
from joblib import cpu_count
from nbformat import NotebookNode

from kdaloc.builder import tracing
from kdaloc.builder.chapters import Chapter, get_code_cells, has_tag
from kdaloc.builder.processes import kill_children
from kdaloc.errors import InputError
from kdaloc.io.output import write_file_atomically
from kdaloc.io.paths import hash_text

# A new version of any of these invalidates the cached results.
TRACKED_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pandas", "matplotlib", "seaborn",
                     "biopython")  # fmt: skip
_INPUT_ERROR_NAMES = ("InputError", "DegenerateError")


class ChapterRun:
    """One chapter with one set of parameters, and its cache entry in the build directory."""

    def __init__(self, chapter: Chapter, parameters: dict[str, Any], build_directory: Path) -> None:
        self.chapter, self.parameters = chapter, parameters
        # Truncated, since Windows limits the length of a path.
        parameter_hash = hash_text(repr(sorted(parameters.items())))[:12]
        self._directory = build_directory / "runs" / f"{chapter.name}-{parameter_hash}"
        self._result_path = self._directory / "result.json"
        cells = get_code_cells(chapter.notebook)
        code = [(cell.source, has_tag(cell, "parameters")) for cell in cells]
        context = [sys.executable, Path.cwd(), os.environ.get("KDALOC_DATA")]
        self._cache_key = hash_text(repr([code, context, *map(version, TRACKED_LIBRARIES)]))

    def load_cached_result(self) -> NotebookNode | None:
        """Return the executed notebook, unless the cache key or an input file has changed."""
        try:
            cached = json.loads(self._result_path.read_bytes())
        except FileNotFoundError, ValueError:
            return None
        if cached["key"] != self._cache_key:
            return None
        if any(_hash_path(Path(path)) != digest for path, digest in cached["inputs"].items()):
            return None
        return nbformat.reads(cached["notebook"], as_version=4)

    async def execute(self, thread_count: int) -> NotebookNode:
        """Run papermill and cache its result, or raise an InputError that names the failed cell."""
        work_directory = self._prepare_work_directory()
        start_time = time.time()
        if await self._run_papermill(work_directory, thread_count):
            raise InputError(self._describe_failure(work_directory))
        input_paths = map(Path, json.loads((work_directory / "inputs.json").read_bytes()))
        digests = {str(path): _hash_path(path, start_time) for path in input_paths if path.exists()}
        notebook_json = (work_directory / "output.ipynb").read_text(encoding="utf-8")
        result = {"key": self._cache_key, "inputs": digests, "notebook": notebook_json}
        with write_file_atomically(self._result_path, overwrite=True) as temporary_path:
            temporary_path.write_text(json.dumps(result))
        return nbformat.reads(notebook_json, as_version=4)

    def _prepare_work_directory(self) -> Path:
        # Each attempt gets a new directory: a killed build's kernel may still write to the last.
        for previous_directory in self._directory.glob("attempt-*"):
            shutil.rmtree(previous_directory, ignore_errors=True)
        self._directory.mkdir(parents=True, exist_ok=True)
        work_directory = Path(mkdtemp(prefix="attempt-", dir=self._directory))
        # A private kernel spec, since the user's "python3" kernel may be another interpreter.
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        command += [f"--ext={tracing.__name__}", "--HistoryManager.enabled=False"]
        spec = {"argv": command, "display_name": "kdaloc", "language": "python"}
        spec_path = work_directory / "kernels" / "kdaloc" / "kernel.json"
        spec_path.parent.mkdir(parents=True)
        spec_path.write_text(json.dumps(spec))
        nbformat.write(self.chapter.notebook, work_directory / "input.ipynb")
        return work_directory

    async def _run_papermill(self, work_directory: Path, thread_count: int) -> int:
        """Return papermill's exit status. Cancellation kills papermill and its kernel."""
        environment = os.environ | {
            "JUPYTER_PATH": str(work_directory),
            "MPLBACKEND": "module://matplotlib_inline.backend_inline",
            tracing.OUTPUT_PATH_VARIABLE: str(work_directory / "inputs.json"),
        }
        for library in "OMP", "OPENBLAS", "MKL":
            environment[f"{library}_NUM_THREADS"] = str(thread_count)
        # Relative names, because papermill interprets a path as a URL and as a format string.
        command = [sys.executable, "-m", "papermill", "input.ipynb", "output.ipynb"]
        command += ["--cwd", str(Path.cwd()), "-k", "kdaloc", "-y", yaml.safe_dump(self.parameters)]
        command += ["--no-progress-bar", "--no-request-save-on-cell-execute"]
        with (work_directory / "log.txt").open("wb") as log_file:
            process = await asyncio.create_subprocess_exec(
                *command,
                cwd=work_directory,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log_file,
                stderr=log_file,
            )
        try:
            return await process.wait()
        finally:
            if process.returncode is None:
                kill_children(process.pid)
                process.kill()
                await process.wait()

    def _describe_failure(self, work_directory: Path) -> str:
        source_name = f"notebooks/{self.chapter.name}.py"
        output_path, log_path = work_directory / "output.ipynb", work_directory / "log.txt"
        log_tail = log_path.read_text(encoding="utf-8", errors="replace")[-2000:]
        executed = get_code_cells(nbformat.read(output_path, 4)) if output_path.exists() else []
        for original, cell in zip(get_code_cells(self.chapter.notebook), executed, strict=False):
            error = next((output for output in cell.outputs if output.output_type == "error"), None)
            if error and error.ename in _INPUT_ERROR_NAMES:
                return f"{error.evalue} (in {source_name})"
            if error or cell.metadata.papermill.status != "completed":
                cell_number = 1 + self.chapter.notebook.cells.index(original)
                cause = f"The kernel stopped:\n{log_tail}"
                if error:
                    cause = f"{error.ename}: {error.evalue}"
                return f"{source_name} failed in cell {cell_number}:\n\n{cell.source}\n\n{cause}"
        return f"{source_name} could not be run:\n{log_tail}"


def execute_runs(
    runs: list[ChapterRun], log: Callable[[str], None]
) -> dict[ChapterRun, NotebookNode]:
    """Execute one chapter per core at a time. The first failure cancels the others."""
    pending_runs = iter(runs)
    results = {}

    async def run_worker() -> None:
        for run in pending_runs:
            log(f"Running {run.chapter.name}")
            start_time = time.monotonic()
            results[run] = await run.execute(thread_count=max(1, cpu_count() // len(runs)))
            duration = time.monotonic() - start_time
            log(f"[{len(results)}/{len(runs)}] {run.chapter.name} took {duration:.0f} s")

    async def run_workers() -> None:
        await asyncio.gather(*(run_worker() for _ in range(cpu_count())))

    asyncio.run(run_workers())
    return results


def _hash_path(path: Path, start_time: float = math.inf) -> str | None:
    """Hash a file's content, or a directory's entry names.

    A file modified after `start_time` gets a value that no hash equals, since the chapter may have
    read its earlier content.
    """
    if path.is_dir():
        names = sorted(entry.name for entry in path.iterdir() if entry.name != "_build")
        return hash_text(repr(names))
    if not path.is_file():
        return None
    if start_time < path.stat().st_mtime <= time.time():
        return "modified during execution"
    return pooch.file_hash(path)
