"""Weighted estimates of a classifier's quality, with cluster bootstrap intervals."""

import warnings
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import StratifiedGroupKFold, check_cv, cross_val_predict
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, get_tags

from kdaloc.learning.density import effective_size
from kdaloc.learning.quality import (
    QualityReport,
    compute_metrics,
    encode_confusion_cells,
    quality_report,
)
from kdaloc.learning.validation import (
    check_sample_weight,
    encode_groups,
    make_string_options,
    validate_arguments,
)

_RESAMPLE_COUNT = 1000

type Split = tuple[np.ndarray, np.ndarray]  # training indices and test indices


@dataclass(frozen=True, eq=False)
class Estimate:
    """The result of :func:`estimate_quality` and :func:`bootstrap_quality`.

    Attributes
    ----------
    report : :class:`QualityReport`
        The point estimates.
    intervals : DataFrame of shape (2, 2)
        95% intervals, with rows ``accuracy`` and ``mcc`` and columns ``low`` and ``high``.
    class_intervals : DataFrame of shape (3 * n_classes, 2)
        The same columns, indexed by class and by ``sensitivity``, ``specificity`` or ``mcc``.
    effective_size : float
        Kish's effective sample size of the groups' total weights.
    predictions : ndarray of shape (n_tested,)
        The predicted label of each tested row.

    Examples
    --------
    >>> from kdaloc import bootstrap_quality
    >>> estimate = bootstrap_quality([0, 0, 1, 1], [0, 1, 1, 1], groups=["a", "a", "b", "b"])
    >>> estimate.report.accuracy, estimate.effective_size
    (0.75, 2.0)
    """

    report: QualityReport
    intervals: pd.DataFrame
    class_intervals: pd.DataFrame
    effective_size: float
    predictions: np.ndarray


def bootstrap_quality(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    seed: int = 0,
) -> Estimate:
    """Score predictions, with percentile intervals from 1,000 bootstrap resamples.

    The intervals reflect the sampling of the test rows, but not of the training rows.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n_samples,)
        The true and the predicted labels.
    sample_weight : array-like of shape (n_samples,), optional
        Each row's weight in the metrics.
    groups : array-like of shape (n_samples,), optional
        Labels of groups, such as families, that are resampled whole. By default, single rows.
    seed : int, default=0
        The seed of the resampling.

    Returns
    -------
    :class:`Estimate`
        The metrics of :func:`quality_report` and their intervals.

    Examples
    --------
    >>> from kdaloc import bootstrap_quality
    >>> estimate = bootstrap_quality([0, 1] * 50, [0, 1] * 40 + [1, 0] * 10)
    >>> estimate.report.accuracy, estimate.intervals.loc["accuracy"].round(1).tolist()
    (0.8, [0.7, 0.9])
    """
    classes, cells = encode_confusion_cells(y_true, y_pred)
    w = check_sample_weight(sample_weight, len(cells))
    group_indices = encode_groups(groups, len(cells))
    class_count, group_count = len(classes), group_indices.max() + 1
    group_confusion = sparse.csr_array((w, (cells, group_indices)), (class_count**2, group_count))

    rng = np.random.default_rng(seed)
    confusions = np.empty((_RESAMPLE_COUNT, class_count**2))
    for confusion in confusions:
        drawn_groups = rng.integers(0, group_count, group_count)
        confusion[:] = group_confusion @ np.bincount(drawn_groups, minlength=group_count)
    overall, per_class = compute_metrics(confusions.reshape(-1, class_count, class_count))
    class_samples = {
        (label, metric): samples[:, index]
        for index, label in enumerate(classes)
        for metric, samples in per_class.items()
    }
    return Estimate(
        report=quality_report(y_true, y_pred, sample_weight),
        intervals=_compute_percentile_intervals(overall),
        class_intervals=_compute_percentile_intervals(class_samples),
        effective_size=effective_size(np.bincount(group_indices, w)),
        predictions=np.asarray(y_pred),
    )


def _compute_percentile_intervals(samples: dict[Any, np.ndarray]) -> pd.DataFrame:
    # The sensitivity of a class that occurs only in y_pred is NaN in every resample.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        quantiles = pd.DataFrame(samples).quantile([0.025, 0.975])
    return quantiles.set_axis(["low", "high"]).T


@validate_arguments(method=[make_string_options("cross-validation", "hold-out", "empirical")])
def estimate_quality(
    estimator: BaseEstimator,
    X: Any,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    *,
    method: str = "cross-validation",
    cv: Any = 5,
    weigh_fit: bool = False,
    seed: int = 0,
) -> Estimate:
    """Fit any scikit-learn classifier, and score it with weights.

    Parameters
    ----------
    estimator : estimator
        A classifier or a pipeline. It is cloned for each fit.
    X : array-like of shape (n_samples, n_features)
        The features, or any other input that `estimator` accepts.
    y : array-like of shape (n_samples,)
        The labels.
    sample_weight : array-like of shape (n_samples,), optional
        Each row's weight in the metrics, as from :func:`density_weights`.
    groups : array-like of shape (n_samples,), optional
        Family labels. A family is resampled whole and, if `cv` is an integer, kept in one fold.
    method : {"cross-validation", "hold-out", "empirical"}, default="cross-validation"
        ``"hold-out"`` tests on the first fold only. ``"empirical"`` tests on the training rows,
        so it is optimistically biased.
    cv : int, splitter or list of splits, default=5
        An integer is a number of stratified folds.
    weigh_fit : bool, default=False
        Whether `sample_weight` is also passed to ``fit``.
    seed : int, default=0
        The seed of the folds and of the bootstrap.

    Returns
    -------
    :class:`Estimate`
        The metrics, their intervals and the predictions.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from kdaloc import KernelDiscriminantAnalysis, estimate_quality
    >>> X, y = load_iris(return_X_y=True)
    >>> estimate = estimate_quality(KernelDiscriminantAnalysis(sigma=2, alpha=0.1), X, y)
    >>> estimate.report.accuracy > 0.9
    True
    """
    labels = np.asarray(y)
    indices = np.arange(len(labels))
    w = check_sample_weight(sample_weight, len(labels))
    group_indices = encode_groups(groups, len(labels))
    if method == "empirical":
        splits = [(indices, indices)]
    else:
        splits = make_splits(cv, labels, group_indices, seed)

    prefix = f"{estimator.steps[-1][0]}__" if isinstance(estimator, Pipeline) else ""
    fit_params = {f"{prefix}sample_weight": w} if weigh_fit else {}
    if method == "cross-validation":
        test = indices
        predicted = cross_val_predict(estimator, X, y, cv=splits, params=fit_params)
    else:
        train, test = splits[0]
        if get_tags(estimator).input_tags.pairwise:
            X = _safe_indexing(X, train, axis=1)
        model = clone(estimator)
        model.fit(_safe_indexing(X, train), labels[train], **dict.fromkeys(fit_params, w[train]))
        predicted = model.predict(_safe_indexing(X, test))
    return bootstrap_quality(labels[test], predicted, w[test], group_indices[test], seed)


def make_splits(cv: Any, labels: np.ndarray, groups: np.ndarray, seed: int = 0) -> list[Split]:
    """Return the splits of `cv`. An integer gives shuffled, stratified folds of whole groups."""
    if isinstance(cv, Integral):
        cv = StratifiedGroupKFold(cv, shuffle=True, random_state=seed)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")
        return list(check_cv(cv).split(labels, labels, groups))
