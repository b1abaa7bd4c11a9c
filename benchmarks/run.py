"""Run the named benchmarks, or all of them, and write their tables into book/speed.md."""

import re
import sys
import warnings
from importlib import import_module

from kdaloc import InputWarning
from kdaloc.io.paths import COMPENDIUM_DIRECTORY

NAMES = ("kda", "profiles", "weights", "ppca", "predict", "commands", "sequences", "arrays")
DEFAULT_HEADER = ["Job", "kdaloc", "Peer", "Ratio"]
PAGE_PATH = COMPENDIUM_DIRECTORY / "book" / "speed.md"


def update_table(name: str) -> None:
    module = import_module(f"time_{name}")
    header = getattr(module, "HEADER", DEFAULT_HEADER)
    rows = [header, [":--" if column in ("Job", "Peer") else "--:" for column in header]]
    for row in module.run_benchmarks():
        print(*row, sep=" | ", flush=True)
        rows.append(row)
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    table_pattern = f"(?s)(?<=<!-- {name} -->\n\n).*?(?=\n<!-- end -->)"
    page = re.sub(table_pattern, table, PAGE_PATH.read_text("utf-8"), count=1)
    PAGE_PATH.write_text(page, "utf-8")


if __name__ == "__main__":
    warnings.simplefilter("ignore", InputWarning)
    for name in sys.argv[1:] or NAMES:
        update_table(name)
