"""An IPython extension that records the files a notebook reads, for cache invalidation."""

import json
import os
import site
import sys
import sysconfig
from pathlib import Path
from typing import Any

from kdaloc.io.paths import PACKAGE_DIRECTORY

OUTPUT_PATH_VARIABLE = "KDALOC_TRACE"
_READ_EVENTS = ("open", "os.listdir", "os.scandir")


def load_ipython_extension(shell: Any) -> None:
    read_paths: set[str] = set()
    ignored_prefixes = (
        *map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")),
        *site.getsitepackages(),
        site.getusersitepackages(),
        *("/proc/", "/sys/", "/dev/"),
    )

    def record_read(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _READ_EVENTS or not isinstance(arguments[0], str | Path):
            return
        is_write = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
        # Ignore the import system's directory scans. Imported modules are added below.
        caller = sys._getframe(1)  # noqa: SLF001 (documented API)
        if not is_write and "importlib" not in caller.f_code.co_filename:
            read_paths.add(str(Path(arguments[0]).absolute()))

    def write_input_paths(_: Any) -> None:
        # Read __dict__, because attribute access can trigger a module's own lazy loading.
        namespaces = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
        module_paths = {path for namespace in namespaces if (path := namespace.get("__file__"))}
        input_paths = [
            path
            for path in sorted(read_paths | module_paths)
            if path.startswith(str(PACKAGE_DIRECTORY)) or not path.startswith(ignored_prefixes)
        ]
        Path(os.environ[OUTPUT_PATH_VARIABLE]).write_text(json.dumps(input_paths))

    sys.addaudithook(record_read)
    shell.events.register("post_run_cell", write_input_paths)
