"""Streaming prediction: files of proteins in, one table row per protein out."""

from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import IO, NamedTuple

from tqdm import tqdm

from kdaloc.errors import InputError
from kdaloc.io.delimited import write_rows
from kdaloc.io.output import OutputKind
from kdaloc.io.text import read_lines
from kdaloc.predictor.model import Model
from kdaloc.proteins.fasta import Record, parse_fasta, validate_in_batches
from kdaloc.proteins.locations import PSORTB_NAMES
from kdaloc.proteins.profile_index import ProfileIndex
from kdaloc.proteins.profiles import Profile
lazy from kdaloc.proteins.directory import read_profile_files
lazy from kdaloc.proteins.genbank import parse_genbank
lazy from kdaloc.proteins.psiblast import build_profiles
lazy from kdaloc.proteins.pssm import read_pssm

type ProfileSource = Callable[[list[Record]], list[Profile] | None]

# The first bytes of FASTA, GenBank, gzip, bzip2, xz, zstd and zip (model) files.
_INPUT_SIGNATURES = (b">", b";", b"LOCUS", b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"(\xb5/\xfd", b"PK")
_FORMAT_DETECTION_LINES = 50


def _has_no_input_signature(path: Path) -> bool:
    """Protect sequences and models from a mistyped option such as `-o *.faa`."""
    if not path.is_file():  # a device or a pipe, which must not be read
        return True
    with path.open("rb") as stream:
        prefix = stream.read(100).removeprefix(BOM_UTF8).lstrip()
    return not prefix.startswith(_INPUT_SIGNATURES)


PREDICTION_TABLE = OutputKind("a table of predictions", _has_no_input_signature)


class Prediction(NamedTuple):
    record: Record
    location: str
    confidence: float
    probabilities: list[float]

    def format_row(self, output_format: str) -> list[object]:
        """Return the cells of the "tsv" format, or of PSORTb's terse format."""
        description = self.record.description.replace("\t", " ")
        if output_format == "psortb":
            header = f"{self.record.id} {description}".strip()
            location = PSORTB_NAMES.get(self.location, self.location)
            return [header, location, f"{10 * self.confidence:.2f}"]
        return [self.record.id, self.location, self.confidence, *self.probabilities, description]


def write_predictions(
    paths: Sequence[str],
    stream: IO[str],
    model: Model,
    get_profiles: ProfileSource,
    group: str,
    min_confidence: float,
    output_format: str,
) -> Counter[str]:
    """Write the table to `stream`, and return the number of proteins in each location."""
    has_file_column = output_format == "tsv" and len(paths) > 1
    header = ["id", "location", "confidence", *model.classes, "description"]
    if output_format == "psortb":
        header = ["SeqID", "Localization", "Score"]
    elif has_file_column:
        header.append("file")

    counts = Counter(dict.fromkeys(model.classes, 0))
    with tqdm(unit=" proteins", delay=2, leave=False, mininterval=0.5, disable=None) as progress:
        for path in paths:
            file_cells = [path] if has_file_column else []
            for batch in _read_batches(path):
                profiles = get_profiles(batch)
                predictions = _predict_batch(model, batch, profiles, group, min_confidence)
                if not counts.total():  # only now, so that invalid input produces no output
                    write_rows(stream, [header])
                write_rows(stream, (p.format_row(output_format) + file_cells for p in predictions))
                counts.update(prediction.location for prediction in predictions)
                progress.update(len(batch))
    return counts


def create_profile_source(
    model: Model, directory: Path | None, database: str | None
) -> ProfileSource:
    """Return a function that gets a batch's profiles from .pssm files or a BLAST database."""
    if not model.needs_profiles:
        if directory or database:
            raise InputError("This model takes no profiles, so --profiles and --db do not apply.")
        return lambda batch: None
    if database and not directory:
        return lambda batch: build_profiles([r.sequence for r in batch], database).profiles
    if database or not directory:
        raise InputError("This model needs profiles. Pass either --profiles DIR or --db DB.")

    files = read_profile_files(directory)
    index = ProfileIndex((name, profile.sequence, path) for name, profile, path in files)

    def read_profiles(batch: list[Record]) -> list[Profile]:
        paths = [index.find_profile(record) for record in batch]
        missing_ids = [record.id for record, path in zip(batch, paths, strict=True) if not path]
        if missing_ids:
            ids = ", ".join(missing_ids)
            raise InputError(f"{directory} has no profile for the sequence of {ids}.")
        return [read_pssm(path) for path in paths if path]

    return read_profiles


def _predict_batch(
    model: Model,
    batch: list[Record],
    profiles: list[Profile] | None,
    group: str,
    min_confidence: float,
) -> list[Prediction]:
    probabilities = model.predict_proba([record.sequence for record in batch], group, profiles)
    predictions = []
    for record, row in zip(batch, probabilities.round(4).tolist(), strict=True):
        confidence = max(row)
        location = model.classes[row.index(confidence)]
        if confidence < min_confidence:
            location = "unknown"
        predictions.append(Prediction(record, location, confidence, row))
    return predictions


def _read_batches(path: str) -> Iterator[list[Record]]:
    """Yield batches of the proteins in a FASTA or GenBank file."""
    lines = read_lines(path)
    first_lines = list(islice(lines, _FORMAT_DETECTION_LINES))
    first_header = next((line for line in first_lines if line.startswith((">", "LOCUS "))), "")
    parse = parse_genbank if first_header.startswith("LOCUS") else parse_fasta
    return validate_in_batches(parse(chain(first_lines, lines), path), path)
