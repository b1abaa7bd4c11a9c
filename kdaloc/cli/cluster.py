"""`--scheduler`: running joblib's tasks on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager

lazy from distributed import Client
lazy from joblib import parallel_config

from kdaloc.errors import require_extra


@contextmanager
def use_cluster(address: str | None) -> Iterator[None]:
    """Send joblib's tasks to the scheduler at `address`, if any. Dask retries lost tasks."""
    if address is None:
        yield
        return
    require_extra("cluster", "--scheduler", "distributed")
    with Client(address), parallel_config(backend="dask", n_jobs=-1):
        yield
