"""Temperature scaling: calibrated probabilities from left-out class scores."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax


def fit_temperature(scores: np.ndarray, Y: np.ndarray, w: np.ndarray) -> float:
    """Return the T that maximizes the likelihood of the indicators Y under softmax(scores / T).

    `scores` must come from left-out rows. Dividing by T does not change the predicted class.
    """
    # Column-major order makes the sums over a few classes much faster.
    scores, Y = np.asfortranarray(scores), np.asfortranarray(Y)
    is_finite = np.isfinite(scores)
    # Ignore a row whose class was absent from its training fold.
    w = w * (is_finite * Y).any(axis=1)
    margins = np.where(is_finite, scores - scores.max(axis=1, keepdims=True), 0)
    if not (w[:, None] * margins).any():
        return 1.0
    # Label smoothing: add one uniform pseudo-observation, so that T > 0 even with no errors.
    uniform = is_finite / is_finite.sum(axis=1, keepdims=True)
    targets = (w.sum() * Y + uniform) / (w.sum() + 1)

    def compute_gradient(log_temperature: float) -> float:
        probabilities = softmax(scores / np.exp(log_temperature), axis=1)
        return float(np.einsum("i,ic,ic->", w, probabilities - targets, margins))

    log_mean_range = np.log(np.average(-margins.min(axis=1), weights=w))
    min_log_temperature, max_log_temperature = log_mean_range - 12, log_mean_range + 6
    if compute_gradient(max_log_temperature) >= 0:
        return float(np.exp(max_log_temperature))
    if compute_gradient(min_log_temperature) > 0:
        return float(np.exp(brentq(compute_gradient, min_log_temperature, max_log_temperature)))
    return float(np.exp(min_log_temperature))


def compute_calibrated_log_likelihood(scores: np.ndarray, Y: np.ndarray, w: np.ndarray) -> float:
    """Return the mean log probability of the indicators Y at the fitted temperature."""
    probabilities = softmax(scores / fit_temperature(scores, Y, w), axis=1)
    true_class_probabilities = np.vecdot(probabilities, Y).clip(1e-12)
    return float(np.average(np.log(true_class_probabilities), weights=w))
