"""The jackknife: every row is predicted by a model that was fitted without it."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from kdaloc.learning.fitting import Hyperparameters, fit_ridge, prepare_training_data
from kdaloc.learning.kda import KernelDiscriminantAnalysis
from kdaloc.learning.leave_out import compute_left_out_scores
from kdaloc.learning.validation import encode_groups


def jackknife_predict(
    estimator: BaseEstimator,
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> np.ndarray:
    """Predict each row with a model fitted without that row, or without its whole group.

    For a :class:`KernelDiscriminantAnalysis` this costs about two fits, and equals refitting the
    projection and the classifier in each fold. Any other estimator or pipeline is refitted.

    KDA's ``"auto"`` values and its landmarks are chosen once, on all rows, which biases the result
    optimistically. Score a tuned model with an outer loop, such as :func:`estimate_quality`.

    Parameters
    ----------
    estimator : estimator
        A scikit-learn classifier. It is not modified.
    X : array-like of shape (n_samples, n_features)
        The features.
    y : array-like of shape (n_samples,)
        The labels.
    groups : array-like of shape (n_samples,), optional
        Labels of groups, such as families, that are left out together. By default, single rows.
    sample_weight : array-like of shape (n_samples,), optional
        The weights for each fit.

    Returns
    -------
    ndarray of shape (n_samples,)
        The predicted labels.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from kdaloc import KernelDiscriminantAnalysis, jackknife_predict
    >>> X, y = load_iris(return_X_y=True)
    >>> predicted = jackknife_predict(KernelDiscriminantAnalysis(sigma=2, alpha=0.1), X, y)
    >>> predicted[[0, 50, 100]].tolist()
    [0, 1, 2]
    """
    fold_indices = encode_groups(groups, len(np.asarray(y)))
    if type(estimator) is not KernelDiscriminantAnalysis:
        fit_params = None if sample_weight is None else {"sample_weight": sample_weight}
        splits = list(LeaveOneGroupOut().split(fold_indices, groups=fold_indices))
        return cross_val_predict(estimator, X, y, cv=splits, params=fit_params)

    parameters = Hyperparameters(**estimator.get_params())
    data = prepare_training_data(X, y, sample_weight, groups, parameters)
    ridge = fit_ridge(data, parameters).ridge
    scores = compute_left_out_scores(
        ridge, fold_indices, parameters.n_components, parameters.n_neighbors
    )
    return data.classes[scores.argmax(axis=1)]
