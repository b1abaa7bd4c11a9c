"""Classification metrics from a weighted confusion matrix."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.multiclass import unique_labels
from sklearn.utils.validation import check_consistent_length, column_or_1d

from kdaloc.learning.validation import check_sample_weight


@dataclass(frozen=True, eq=False)
class QualityReport:
    """The result of :func:`quality_report`.

    Attributes
    ----------
    accuracy : float
        The weighted fraction of correct predictions.
    mcc : float
        Matthews' correlation coefficient over all classes.
    per_class : DataFrame of shape (n_classes, 4)
        The columns ``support``, ``sensitivity``, ``specificity`` and ``mcc``.
    confusion : DataFrame of shape (n_classes, n_classes)
        A row for each true class and a column for each predicted class.

    Examples
    --------
    >>> from kdaloc import quality_report
    >>> report = quality_report(["in", "in", "out"], ["in", "out", "out"])
    >>> report.per_class["sensitivity"].to_dict()
    {'in': 0.5, 'out': 1.0}
    """

    accuracy: float
    mcc: float
    per_class: pd.DataFrame
    confusion: pd.DataFrame


def quality_report(
    y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None = None
) -> QualityReport:
    """Compute accuracy, Matthews' correlation, per-class metrics and the confusion matrix.

    A correlation with a constant is 0, as in scikit-learn. A sensitivity or specificity whose
    denominator is 0 is NaN.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        The true and the predicted labels.
    sample_weight : array-like of shape (n_samples,), optional
        With weights, every count is a sum of weights.

    Returns
    -------
    :class:`QualityReport`
        The metrics.

    Examples
    --------
    >>> from kdaloc import quality_report
    >>> quality_report(["in", "in", "out", "out"], ["in", "out", "out", "out"]).accuracy
    0.75
    """
    classes, cells = encode_confusion_cells(y_true, y_pred)
    weights = None if sample_weight is None else check_sample_weight(sample_weight, len(cells))
    confusion = np.bincount(cells, weights, len(classes) ** 2).reshape(len(classes), -1)
    overall, per_class = compute_metrics(confusion)
    index = pd.Index(classes, name="class")
    return QualityReport(
        accuracy=float(overall["accuracy"]),
        mcc=float(overall["mcc"]),
        per_class=pd.DataFrame({"support": confusion.sum(axis=1)} | per_class, index),
        confusion=pd.DataFrame(confusion, index.rename("true"), index.rename("predicted")),
    )


def encode_confusion_cells(y_true: ArrayLike, y_pred: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes, and each row's index in the flattened confusion matrix."""
    actual, predicted = column_or_1d(y_true), column_or_1d(y_pred)
    check_consistent_length(actual, predicted)
    if not len(actual):
        raise ValueError("y_true and y_pred are empty; expected at least one prediction.")
    classes = unique_labels(actual, predicted)
    index = pd.Index(classes)
    return classes, index.get_indexer(actual) * len(classes) + index.get_indexer(predicted)


def compute_metrics(confusion: np.ndarray) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Return the overall and the per-class metrics of one confusion matrix, or of a stack."""
    total = confusion.sum(axis=(-2, -1))
    joint = _divide_or_fill(confusion.astype(float), total[..., None, None], np.nan)
    true_positives = joint.diagonal(0, -2, -1)
    actual, predicted = joint.sum(axis=-1), joint.sum(axis=-2)
    # Summing the other classes gives an exact 0 where subtracting from 1 would not.
    off_diagonal = 1 - np.eye(confusion.shape[-1])
    not_actual, not_predicted = actual @ off_diagonal, predicted @ off_diagonal
    true_negatives = (off_diagonal @ joint * off_diagonal).sum(axis=-1)
    covariances = true_positives - actual * predicted
    overall_variance = np.vecdot(actual, not_actual) * np.vecdot(predicted, not_predicted)
    class_variances = actual * not_actual * predicted * not_predicted
    overall = {
        "accuracy": _divide_or_fill(confusion.trace(0, -2, -1).astype(float), total, np.nan),
        "mcc": _divide_or_fill(covariances.sum(axis=-1), np.sqrt(overall_variance), 0),
    }
    per_class = {
        "sensitivity": _divide_or_fill(true_positives, actual, np.nan),
        "specificity": _divide_or_fill(true_negatives, not_actual, np.nan),
        "mcc": _divide_or_fill(covariances, np.sqrt(class_variances), 0),
    }
    return overall, per_class


def _divide_or_fill(numerator: np.ndarray, denominator: np.ndarray, fill: float) -> np.ndarray:
    out = np.full_like(numerator, fill)
    return np.divide(numerator, denominator, out=out, where=denominator > 0)
