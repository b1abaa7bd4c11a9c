"""Aggregate tables of predicted probabilities: confusion counts and calibration."""

import numpy as np
import pandas as pd

_BIN_COUNT = 20


def summarize_predictions(
    labels: np.ndarray, probabilities: pd.DataFrame, weights: np.ndarray
) -> dict[str, pd.DataFrame]:
    """Return tables with no per-protein data, which can be stored under any licence."""
    predicted, confidence = probabilities.idxmax(axis=1), probabilities.max(axis=1)
    confusion = pd.DataFrame({"true": labels, "called": predicted, "rows": 1, "weight": weights})
    terms = pd.DataFrame({"weight": 1, "confidence": confidence, "correct": predicted == labels})
    weighted_terms = terms.mul(weights, axis=0).assign(rows=1)
    bin_indices = np.minimum(confidence * _BIN_COUNT // 1, _BIN_COUNT - 1)
    bin_starts = (bin_indices / _BIN_COUNT).rename("from")
    return {
        "confusion": confusion.groupby(["true", "called"]).sum().reset_index(),
        "reliability": weighted_terms.groupby(bin_starts).sum().reset_index(),
    }


def compute_calibration_error(reliability: pd.DataFrame) -> float:
    """Return the expected calibration error, over ten confidence bins of equal width."""
    bin_indices = (reliability["from"] * _BIN_COUNT).round() // 2
    totals = reliability.groupby(bin_indices)[["confidence", "correct"]].sum()
    absolute_errors = (totals["confidence"] - totals["correct"]).abs()
    return float(absolute_errors.sum() / reliability["weight"].sum())
