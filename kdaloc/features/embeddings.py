"""ESM-2 embeddings of the two termini of a protein, which carry most sorting signals."""

from collections.abc import Sequence
from functools import cache
from itertools import batched
from threading import Lock
from typing import Any

import numpy as np
lazy import torch
lazy import transformers
lazy from joblib import Parallel, delayed

from kdaloc.errors import InputError, require_extra
from kdaloc.proteins.residues import mask_rare_residues

DEFAULT_ENCODER = "facebook/esm2_t12_35M_UR50D"
_N_TERMINAL_LENGTH, _C_TERMINAL_LENGTH = 86, 40  # residues that the network reads
_POOLING_LENGTH = 30  # residues in each of the two terminal means
_BATCH_SIZE = 16  # proteins per task and per forward pass
_LOAD_LOCK = Lock()  # the threads of a Dask worker must not import and load concurrently


def compute_embeddings(sequences: Sequence[str], encoder: str = DEFAULT_ENCODER) -> np.ndarray:
    """Return the last layer's means over each cropped protein, its first 30 and last 30 residues.

    `encoder` is a name on Hugging Face, or a directory. The tasks run through joblib.
    """
    batches = batched(map(_crop_sequence, sequences), _BATCH_SIZE, strict=False)
    tasks = (delayed(_embed_batch)(list(batch), encoder) for batch in batches)
    return np.vstack(Parallel(batch_size=1)(tasks)).astype(float)


def _crop_sequence(sequence: str) -> str:
    if len(sequence) > _N_TERMINAL_LENGTH + _C_TERMINAL_LENGTH:
        sequence = sequence[:_N_TERMINAL_LENGTH] + sequence[-_C_TERMINAL_LENGTH:]
    return mask_rare_residues(sequence)


def _embed_batch(sequences: list[str], encoder: str) -> np.ndarray:
    with _LOAD_LOCK:
        tokenizer, network = _load_encoder(encoder)
    tokens = tokenizer(sequences, return_tensors="pt", padding=True).to(network.device)
    batch_states = network(**tokens).last_hidden_state.cpu().numpy()
    embeddings = []
    for sequence, token_states in zip(sequences, batch_states, strict=True):
        states = token_states[1 : len(sequence) + 1]  # without start, end and padding tokens
        regions = states, states[:_POOLING_LENGTH], states[-_POOLING_LENGTH:]
        embeddings.append(np.hstack([region.mean(axis=0) for region in regions]))
    return np.array(embeddings)


@cache
def _load_encoder(encoder: str) -> tuple[Any, Any]:
    require_extra("esm", "ESM-2", "torch", "transformers")
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.EsmTokenizer.from_pretrained(encoder)
        network = transformers.EsmModel.from_pretrained(encoder, add_pooling_layer=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"Could not load the encoder {encoder}. Offline, pass a directory that contains it as "
            f"--encoder. ({error})"
        ) from None
    # Always float32: most CPUs emulate bfloat16, very slowly.
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return tokenizer, network.float().to(device).eval().requires_grad_(False)
