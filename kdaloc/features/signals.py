"""Features of the sequence alone: its termini, hydrophobic segments and sorting signals.

The sequences of a batch are concatenated, so that each feature takes one vectorized pass.
"""

import re
from collections.abc import Sequence
from functools import reduce

import numpy as np
from Bio.SeqUtils.ProtParamData import kd as kyte_doolittle
from numpy.lib.stride_tricks import sliding_window_view

from kdaloc.proteins.residues import UNKNOWN_CODE, encode_residues

_TERMINUS_LENGTH = 70
_SEPARATOR_LENGTH = 20  # X residues between sequences, so that no window spans two
_MAX_SIGNAL_PEPTIDE_LENGTH = 30


def _make_residue_table(**values: float) -> np.ndarray:
    """Return a value per residue code, from groups of letters. Other residues and X get 0."""
    table = np.zeros(UNKNOWN_CODE + 1, np.float32)
    for letters, value in values.items():
        table[encode_residues(letters)] = value
    return table


_HYDROPATHY = _make_residue_table(**kyte_doolittle)
_CHARGE = _make_residue_table(KR=1, DE=-1)
_CLEAVAGE_PREFERENCE = _make_residue_table(A=1, SG=0.6, VTC=0.4)  # signal peptidase, at -3 and -1
_RESIDUE_CLASS = _make_residue_table(ILV=0, FWY=1, AM=2, G=3, ST=4, NQ=5, DE=6, KR=7, PHCX=8)
_RESIDUE_CLASS = _RESIDUE_CLASS.astype(np.uint8)
_CLASS_COUNT, _AROMATIC_CLASS = 9, 1

_N_TERMINUS, _C_TERMINUS = slice(60), slice(-50, None)
# Each motif, and the region in which it is searched.
_MOTIFS = {
    "lipobox": (re.compile(r"^.{0,28}[^DEKR]{6}[LVIFMAT][ASTVIGML][GAS]C"), _N_TERMINUS),
    "twin arginine": (re.compile(r"^.{1,35}RR.[FLVIMGA][LVIMFA]"), _N_TERMINUS),
    "prepilin": (re.compile(r"^.{1,35}[GA][^DEKR]{4}E[^DEKR]{12}"), _N_TERMINUS),
    "sortase": (re.compile(r"[LINV]P.T[GAN].{0,12}[^DEKR]{12}.{0,6}[KR].{0,12}$"), _C_TERMINUS),
}


def compute_sequence_features(sequences: Sequence[str]) -> np.ndarray:
    """Return a row for each upper-case sequence. The values are finite at any length."""
    lengths = np.array([len(sequence) for sequence in sequences])
    width = _TERMINUS_LENGTH
    n_termini = "".join(sequence[:width].ljust(width, "X") for sequence in sequences)
    c_termini = "".join(sequence[-width:].rjust(width, "X") for sequence in sequences)
    blocks = [
        np.log(lengths),
        *_compute_chain_features(sequences, lengths),
        *_compute_n_terminal_features(encode_residues(n_termini).reshape(-1, width)),
        *_compute_c_terminal_features(encode_residues(c_termini).reshape(-1, width)),
        *(find_motif(name, sequences) for name in _MOTIFS),
    ]
    return np.column_stack(blocks).astype(float)


def find_motif(name: str, sequences: Sequence[str]) -> np.ndarray:
    """Return whether each sequence has the motif, such as "lipobox", the lipid anchor's site."""
    pattern, region = _MOTIFS[name]
    return np.array([bool(pattern.search(sequence[region])) for sequence in sequences])


def _compute_composition(
    codes: np.ndarray, sequence_indices: np.ndarray, code_count: int = UNKNOWN_CODE + 1
) -> np.ndarray:
    """Return square roots of frequencies, which stabilizes their variance.

    The last code is unknown or padding, and is not counted.
    """
    cells = (sequence_indices * code_count + codes).ravel()
    cell_counts = np.bincount(cells, minlength=code_count * (sequence_indices.max() + 1))
    counts = cell_counts.reshape(-1, code_count)[:, :-1]
    return np.sqrt(counts / counts.sum(axis=1, keepdims=True).clip(1))


def _compute_window_means(values: np.ndarray, width: int) -> np.ndarray:
    """Return the mean of each zero-padded window along the last axis, at the window's start."""
    length = values.shape[-1]
    padded = np.pad(values, [(0, 0)] * (values.ndim - 1) + [(0, width - 1)])
    return reduce(np.add, (padded[..., start : start + length] for start in range(width))) / width


def _apply_soft_threshold(values: np.ndarray, threshold: float) -> np.ndarray:
    return 1 / (1 + np.exp(-3 * (values - threshold)))


def _compute_chain_features(sequences: Sequence[str], lengths: np.ndarray) -> list[np.ndarray]:
    """Return composition, adjacent pairs, membrane helices and the periodicity of hydropathy."""
    codes = encode_residues("".join(sequence + "X" * _SEPARATOR_LENGTH for sequence in sequences))
    padded_lengths = lengths + _SEPARATOR_LENGTH
    starts = np.cumsum(padded_lengths) - padded_lengths
    sequence_indices = np.arange(len(lengths)).repeat(padded_lengths)
    is_mature = np.arange(len(codes)) - starts[sequence_indices] >= _MAX_SIGNAL_PEPTIDE_LENGTH
    is_known = codes != UNKNOWN_CODE

    def sum_by_sequence(values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, starts, dtype=float)

    def max_by_sequence(values: np.ndarray) -> np.ndarray:
        return np.maximum.reduceat(values, starts)

    classes = _RESIDUE_CLASS[codes]
    pair_codes = classes * _CLASS_COUNT + np.roll(classes, -1)
    pair_codes = np.where(is_known & np.roll(is_known, -1), pair_codes, _CLASS_COUNT**2)
    features = [
        _compute_composition(codes, sequence_indices),
        _compute_composition(pair_codes, sequence_indices, _CLASS_COUNT**2 + 1),
    ]

    hydropathy = _HYDROPATHY[codes]
    mean_hydropathy = sum_by_sequence(hydropathy) / lengths
    helix_hydropathy = _compute_window_means(hydropathy, 19) * is_known
    features += [max_by_sequence(helix_hydropathy), max_by_sequence(helix_hydropathy * is_mature)]
    features.append(mean_hydropathy)
    for threshold in 1.0, 1.5, 2.0:
        sqrt_window_count = np.sqrt(sum_by_sequence((helix_hydropathy > threshold) & is_mature))
        features += [np.log1p(sqrt_window_count), sqrt_window_count / np.sqrt(lengths)]
    features.append(sum_by_sequence(_CHARGE[codes]) / lengths.clip(50))

    centered = (hydropathy - mean_hydropathy[sequence_indices].astype(np.float32)) * is_known
    shifted = [np.roll(centered, -offset) for offset in range(11)]
    for lag in 1, 2, 3, 4, 7:
        features.append(sum_by_sequence(centered * shifted[lag]) / lengths.clip(100))
    # The hydrophobic moment, at the angle between adjacent residues of a strand and of a helix.
    for angle in np.pi, np.radians(100):
        phases = angle * np.arange(len(shifted), dtype=np.float32)
        x = reduce(np.add, map(np.multiply, np.cos(phases), shifted, strict=True))
        y = reduce(np.add, map(np.multiply, np.sin(phases), shifted, strict=True))
        moment = np.sqrt(x * x + y * y) * is_known
        features += [max_by_sequence(moment), np.sqrt(sum_by_sequence(moment > 20) / lengths)]
    return features


def _compute_n_terminal_features(codes: np.ndarray) -> list[np.ndarray]:
    """Describe a signal peptide: a charged n-region, a hydrophobic core and a cleavage site."""
    rows = np.arange(len(codes))[:, None]
    hydropathy, charge = _HYDROPATHY[codes], _CHARGE[codes]
    features = [
        _compute_composition(codes[:, 1:25], rows),
        _compute_composition(codes[:, 25:], rows),
        _compute_window_means(hydropathy, 10)[:, 0:60:5],
    ]
    cumulative_charge = charge.cumsum(axis=1)
    # Penalize charged residues, which interrupt a hydrophobic core.
    penalized_hydropathy = hydropathy - 3 * np.abs(charge)
    for width in 8, 12, 19:
        window_means = _compute_window_means(penalized_hydropathy, width)[:, :40]
        core_start, core_score = window_means.argmax(axis=1), window_means.max(axis=1)
        core_end = core_start + width
        core_weight = _apply_soft_threshold(core_score, 3.1 - 0.085 * width)
        positions = np.column_stack([core_start, core_end, core_end + 10])
        charge_at_start, charge_at_end, charge_after_end = cumulative_charge[rows, positions].T
        features += [core_score, core_weight, core_weight * core_start]
        features += [
            core_weight * charge_at_start.clip(-3, 5),
            core_weight * (charge_after_end - charge_at_end),
        ]

    # Score each position from 15 to 50 as the last residue of the peptide.
    windows = sliding_window_view(codes[:, :50], 15, axis=1)
    site_count = windows.shape[1]
    site_scores = (
        _CLEAVAGE_PREFERENCE[windows[..., -1]] * 1.5 + _CLEAVAGE_PREFERENCE[windows[..., -3]]
    )
    core_hydropathy = _compute_window_means(penalized_hydropathy, 9)[:, :site_count].clip(None, 2.6)
    polarity = -_compute_window_means(hydropathy, 6)[:, 10 : 10 + site_count].clip(0.3)
    cleavage_scores = site_scores + core_hydropathy + 0.6 * polarity
    best_site, best_score = cleavage_scores.argmax(axis=1), cleavage_scores.max(axis=1)
    cleavage_weight = _apply_soft_threshold(best_score, 3.7)
    return [*features, best_score, cleavage_weight, cleavage_weight * best_site]


def _compute_c_terminal_features(codes: np.ndarray) -> list[np.ndarray]:
    """Describe a tail anchor, or the aromatic last strand of a beta barrel."""
    hydropathy = _HYDROPATHY[codes]
    return [
        _compute_composition(codes[:, -30:], np.arange(len(codes))[:, None]),
        _compute_window_means(hydropathy, 15)[:, -45:-14].max(axis=1),
        _CHARGE[codes[:, -8:]].sum(axis=1),
        hydropathy[:, -9::2].mean(axis=1) - hydropathy[:, -8::2].mean(axis=1),
        _RESIDUE_CLASS[codes[:, [-1, -3]]] == _AROMATIC_CLASS,
    ]
