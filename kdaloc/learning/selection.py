"""Three methods of choosing the kernel width."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import cross_val_predict

from kdaloc.learning.estimates import make_splits
from kdaloc.learning.fitting import Hyperparameters, prepare_training_data
from kdaloc.learning.kda import KernelDiscriminantAnalysis
from kdaloc.learning.reconstruction import compute_printed_error, edge_and_internal, separation
from kdaloc.learning.tuning import Scorer, Selection, TuningData, search_grid
from kdaloc.learning.validation import POSITIVE_REAL, make_string_options, validate_arguments


@validate_arguments(method=[make_string_options("jackknife", "grid", "reconstruction")])
def select_sigma(
    X: ArrayLike,
    y: ArrayLike,
    candidates: Sequence[float] | None = None,
    method: str = "jackknife",
    groups: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    alphas: Sequence[float] | None = None,
    n_components: int | None = None,
    n_neighbors: int | None = None,
    weigh_fit: bool = True,
    cv: Any = 5,
    u: int = 8,
    norm: str | int = "max",
    printed: bool = False,
) -> Selection:
    """Choose sigma and alpha for :class:`KernelDiscriminantAnalysis`.

    Above 3,000 rows, a seeded sample of that many is used. A default range of values is extended
    while the best value lies at one of its ends.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The features.
    y : array-like of shape (n_samples,)
        The labels.
    candidates : sequence of float, optional
        The values of sigma. By default, from a quarter of the median distance to eight times it.
    method : {"jackknife", "grid", "reconstruction"}, default="jackknife"
        ``"jackknife"`` scores the leave-one-out accuracy in closed form. Among the candidates
        within one standard error of the best, it takes the highest left-out likelihood.
        ``"grid"`` scores the accuracy of explicit refits in cross-validation.
        ``"reconstruction"`` is the criterion of Wang et al. It is for study, since it can select
        a sigma with low accuracy.
    groups : array-like of shape (n_samples,), optional
        Labels of groups, such as families, that are left out together. By default, each set of
        identical rows is a group.
    sample_weight : array-like of shape (n_samples,), optional
        Each row's weight in the accuracy.
    alphas : sequence of float, optional
        The values of alpha. By default, from 0.01 to 1 times the mean weight.
        ``"reconstruction"`` takes a single value, by default 0.1 times the mean weight.
    n_components, n_neighbors : int, optional
        As in :class:`KernelDiscriminantAnalysis`.
    weigh_fit : bool, default=True
        Whether `sample_weight` also weights the fits.
    cv : int or splitter, default=5
        For ``"grid"``. An integer is a number of stratified folds.
    u : int, default=8
        For ``"reconstruction"``. See :func:`edge_and_internal`.
    norm : {"max", 1, 2, "min"}, default="max"
        For ``"reconstruction"``. See :func:`separation`.
    printed : bool, default=False
        For ``"reconstruction"``. Use the paper's equation 8 instead of the true distance.

    Returns
    -------
    :class:`Selection`
        The chosen values, and the score of every candidate.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from kdaloc import select_sigma
    >>> selection = select_sigma(*load_iris(return_X_y=True), candidates=[0.01, 3])
    >>> selection.sigma, len(selection.scores)
    (3.0, 2)
    """
    _check_positive_values("candidates", candidates)
    _check_positive_values("alphas", alphas)
    model = KernelDiscriminantAnalysis(n_components=n_components, n_neighbors=n_neighbors)
    parameters = Hyperparameters(**model.get_params())
    training = prepare_training_data(X, y, sample_weight, groups, parameters)
    data = TuningData(training.X, training.Y, training.w, training.groups, "gaussian", weigh_fit)
    model.set_params(kernel="precomputed")

    if method == "reconstruction":
        alphas = [0.1 * data.fit_weights.mean()] if alphas is None else alphas
        if len(alphas) > 1:
            raise ValueError(f"method='reconstruction' takes exactly one alpha; got {alphas=}.")
    grid = data.make_grid(candidates, alphas)
    if method == "jackknife":
        selection = data.tune_by_jackknife(grid, n_components, n_neighbors)
    elif method == "grid":
        selection = search_grid(_make_refit_scorer(data, model, cv), grid)
    else:
        selection = search_grid(_make_reconstruction_scorer(data, model, u, norm, printed), grid)

    for (sigma, _), reason in selection.undefined.items():
        if candidates is not None and np.isnan(selection.scores[sigma]):
            warnings.warn(f"sigma={sigma:g} has no score. {reason}", stacklevel=3)
    return selection


def _check_positive_values(name: str, values: Sequence[float] | None) -> None:
    if values is None:
        return
    if not (np.ndim(values) and len(values) and all(map(POSITIVE_REAL.is_satisfied_by, values))):
        raise ValueError(f"{name} must be a non-empty list of positive numbers; got {values!r}.")


def _make_refit_scorer(data: TuningData, model: KernelDiscriminantAnalysis, cv: Any) -> Scorer:
    splits = make_splits(cv, data.class_indices, data.groups)
    fit_params = {"sample_weight": data.fit_weights}

    def score_candidate(sigma: float, alpha: float) -> float:
        model.set_params(alpha=alpha)
        K = data.get_kernel_matrix(sigma)
        predicted = cross_val_predict(model, K, data.class_indices, cv=splits, params=fit_params)
        return data.compute_accuracy(predicted)

    return score_candidate


def _make_reconstruction_scorer(
    data: TuningData, model: KernelDiscriminantAnalysis, u: int, norm: str | int, printed: bool
) -> Scorer:
    """Return the criterion of the paper's Table 5."""
    labels = data.class_indices
    edge, internal = edge_and_internal(data.X, labels, u, squared=data.squared_distances)

    def score_candidate(sigma: float, alpha: float) -> float:
        K = data.get_kernel_matrix(sigma)
        model.set_params(alpha=alpha).fit(K, labels, data.fit_weights)
        if printed:
            errors = compute_printed_error(K, model.dual_coef_)
        else:
            errors = model.reconstruction_error(K, diagonal=1)
        return separation(errors[edge], errors[internal], norm)

    return score_candidate
