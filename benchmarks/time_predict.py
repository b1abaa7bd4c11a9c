"""`kdaloc predict`, as whole processes."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from inputs import get_e_coli_path, write_fasta
from timing import (
    KDALOC_COMMAND,
    Row,
    format_usage,
    make_comparison_row,
    measure_process,
    measure_seconds,
)
from transformers import EsmModel, EsmTokenizer

from kdaloc import read_fasta

PREDICT_COMMAND = [*KDALOC_COMMAND, "predict"]
PEER_ENCODER = "facebook/esm2_t33_650M_UR50D"


def run_benchmarks() -> Iterator[Row]:
    proteome = [record.sequence for record in read_fasta(get_e_coli_path())]
    with TemporaryDirectory() as directory:
        fasta_path = Path(directory, "input.faa")
        yield from time_fast_model(proteome, fasta_path)
        yield time_esm_model(proteome[::11], fasta_path)


def time_fast_model(proteome: list[str], fasta_path: Path) -> Iterator[Row]:
    sample = proteome[::44]
    write_fasta(fasta_path, sample)
    sample_seconds = measure_process("psort", "--negative", "-o", "terse", fasta_path).seconds
    seconds = min(measure_process(*PREDICT_COMMAND, get_e_coli_path()).seconds for _ in range(3))
    yield make_comparison_row(
        f"`fast`, E. coli ({len(proteome):,} proteins)",
        seconds,
        f"PSORTb, from {len(sample)} proteins",
        sample_seconds * len(proteome) / len(sample),
    )
    write_fasta(fasta_path, proteome[:1])
    usage = min(measure_process(*PREDICT_COMMAND, fasta_path) for _ in range(3))
    yield Row("`fast`, one protein", format_usage(*usage))
    for copy_count in 23, 228:
        usage = measure_process(*PREDICT_COMMAND, write_fasta(fasta_path, proteome, copy_count))
        yield Row(f"`fast`, {copy_count * len(proteome):,} proteins", format_usage(*usage))


def time_esm_model(sequences: list[str], fasta_path: Path) -> Row:
    write_fasta(fasta_path, sequences)
    seconds = measure_process(*PREDICT_COMMAND, "--model", "esm", fasta_path).seconds
    tokenizer = EsmTokenizer.from_pretrained(PEER_ENCODER)
    network = EsmModel.from_pretrained(PEER_ENCODER).eval()

    def run_peer(batch: list[str]) -> None:
        with torch.inference_mode():
            for sequence in batch:
                network(**tokenizer(sequence, return_tensors="pt"))

    run_peer(["MKV" * 10])  # warm-up, which loads the weights into memory
    sample = sequences[::50]
    residue_ratio = sum(map(len, sequences)) / sum(map(len, sample))
    return make_comparison_row(
        f"`esm`, {len(sequences)} proteins of E. coli",
        seconds,
        f"ESM-2 650M once loaded, from {len(sample)} proteins",
        measure_seconds(lambda: run_peer(sample), 1) * residue_ratio,
    )
