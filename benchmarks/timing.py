"""Measurement of time and memory, and the table rows that report it."""

import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import psutil

KDALOC_COMMAND = [sys.executable, "-m", "kdaloc"]

type Job = Callable[[], object]


class Row(NamedTuple):
    job: str
    result: str
    peer_result: str = ""
    ratio: str = ""


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int


def measure_seconds(job: Job, repeat_count: int = 5) -> float:
    """Return the shortest duration of several runs."""
    time.sleep(0.3)  # until the BLAS threads of the previous job stop spinning
    durations = []
    for _ in range(repeat_count):
        start_time = time.perf_counter()
        job()
        durations.append(time.perf_counter() - start_time)
    return min(durations)


def measure_allocation(job: Job) -> Usage:
    """Run a job once under tracemalloc."""
    tracemalloc.start()
    seconds = measure_seconds(job, 1)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return Usage(seconds, peak_bytes)


def measure_process(*command: str | Path, cwd: Path | None = None) -> Usage:
    """Return the duration and the sampled peak resident memory of a process."""
    start_time, peak_bytes = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=cwd)
    while process.poll() is None:
        peak_bytes = max(peak_bytes, process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Usage(time.perf_counter() - start_time, peak_bytes)


def format_usage(seconds: float, peak_bytes: int | None = None) -> str:
    if seconds < 0.9995:
        text = f"{seconds * 1000:.3g} ms"
    else:
        text = f"{seconds:,.{1 if seconds < 100 else 0}f} s"
    return text if peak_bytes is None else f"{text}, {peak_bytes / 1e6:,.0f} MB"


def make_comparison_row(job: str, seconds: float, peer: str, peer_seconds: float) -> Row:
    ratio = peer_seconds / seconds
    ratio_text = f"{ratio:,.{1 if ratio < 20 else 0}f}x"
    return Row(job, format_usage(seconds), f"{format_usage(peer_seconds)}: {peer}", ratio_text)


def measure_by_shape(jobs_by_shape: Iterable[dict[str, Job]]) -> Iterator[list[str]]:
    """Yield a row per job and a column per input shape. A shape's jobs run once, in order."""
    columns = [
        {name: format_usage(measure_seconds(job, 1)) for name, job in jobs.items()}
        for jobs in jobs_by_shape
    ]
    for name in columns[0]:
        yield [name, *(column[name] for column in columns)]
