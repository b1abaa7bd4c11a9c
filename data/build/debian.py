"""The labelled proteins and the database in Debian's packages psortb and metastudent-data."""

import re
from collections import defaultdict
from pathlib import Path

from kdaloc.proteins.fasta import Record
from kdaloc.proteins.locations import PSORTB_NAMES

PSORTB_DIRECTORY = Path("/usr/lib/psort/conf/analysis/sclblast")
SWISS_PROT = Path("/usr/share/metastudent-data/dataset_201401/BPO/goasp.fasta")
LOCATION_BY_PSORTB_NAME = {
    psortb_name.lower(): location for location, psortb_name in PSORTB_NAMES.items()
}
_HEADER = re.compile(r"(\S+?)\s*\[([A-Za-z,]+)\]\s*(.*)")


def read_psortb_proteins(*groups: str) -> list[tuple[Record, list[str]]]:
    """Return each distinct sequence of the groups, with all the locations that it has."""
    records: dict[str, Record] = {}
    locations = defaultdict(set)
    for group in groups:
        # A few records contain the literal text "^M" in place of a line break.
        text = (PSORTB_DIRECTORY / group / "sclblast").read_text("ascii").replace("^M", "\n")
        for entry in ("\n" + text).split("\n>")[1:]:
            title, _, body = entry.partition("\n")
            header = _HEADER.fullmatch(title.strip())
            sequence = "".join(body.split())
            if not (header and sequence.isalpha()):
                raise ValueError(f"The record {title!r} of {group} is malformed.")
            protein_id, location_list, description = header.groups()
            records.setdefault(sequence, Record(protein_id, description, sequence))
            for name in location_list.lower().split(","):
                locations[sequence].add(LOCATION_BY_PSORTB_NAME[name])
    return [(record, sorted(locations[sequence])) for sequence, record in records.items()]
