"""The first two steps of a KDA fit, shared by the estimator, the jackknife and `select_sigma`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y
from sklearn.utils.multiclass import check_classification_targets

from kdaloc.learning import kernels
from kdaloc.learning.duplicates import group_duplicate_rows
from kdaloc.learning.landmarks import LandmarkRidge, Ridge, sample_landmarks
from kdaloc.learning.ridge import IndicatorRidge
from kdaloc.learning.tuning import TuningData
from kdaloc.learning.validation import (
    POSITIVE_INTEGER,
    POSITIVE_REAL,
    check_sample_weight,
    encode_groups,
    make_string_options,
    validate_attributes,
)

_ESTIMATOR_NAME = "KernelDiscriminantAnalysis"


@dataclass(frozen=True)
class Hyperparameters:
    """The validated constructor arguments of `KernelDiscriminantAnalysis`."""

    sigma: float | str
    alpha: float | str
    n_components: int | None
    n_neighbors: int | None
    kernel: str
    n_landmarks: int | None

    def __post_init__(self) -> None:
        validate_attributes(
            self,
            _ESTIMATOR_NAME,
            sigma=[POSITIVE_REAL, make_string_options("auto")],
            alpha=[POSITIVE_REAL, make_string_options("auto")],
            n_components=[POSITIVE_INTEGER, None],
            n_neighbors=[POSITIVE_INTEGER, None],
            kernel=[make_string_options("gaussian", "linear", "precomputed")],
            n_landmarks=[POSITIVE_INTEGER, None],
        )
        if self.n_landmarks and self.kernel == "precomputed":
            raise ValueError(
                f"n_landmarks={self.n_landmarks} is incompatible with kernel='precomputed'."
            )


class TrainingData(NamedTuple):
    """Validated training rows."""

    X: np.ndarray  # n x p centered features, or an n x n precomputed kernel
    Y: np.ndarray  # n x C class indicators
    w: np.ndarray  # n sample weights
    groups: np.ndarray  # n indices of the groups that tuning and calibration leave out
    classes: np.ndarray  # C labels
    mean: np.ndarray | None  # p feature means; None for a precomputed kernel


class RidgeFit(NamedTuple):
    """The fitted regression, and the basis of its kernel expansion."""

    ridge: Ridge
    sigma: float | None  # None unless the kernel is Gaussian
    support: np.ndarray | slice  # the landmarks' indices, or all rows


def prepare_training_data(
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None,
    groups: ArrayLike | None,
    parameters: Hyperparameters,
) -> TrainingData:
    """Validate and center the input. With groups=None, each set of identical rows is a group."""
    rows, labels = check_X_y(X, y, dtype=np.float64, order="C", estimator=_ESTIMATOR_NAME)
    check_classification_targets(labels)
    w = check_sample_weight(sample_weight, len(rows))
    classes, class_indices = np.unique(labels, return_inverse=True)
    if len(np.unique(class_indices[w > 0])) < 2:
        raise ValueError("y has one class with positive weight; KDA requires at least 2.")
    if (parameters.n_components or 0) >= len(classes):
        raise ValueError(
            f"n_components={parameters.n_components} exceeds n_classes - 1 = {len(classes) - 1}."
        )
    if (parameters.n_neighbors or 0) > w.sum():
        raise ValueError(
            f"n_neighbors={parameters.n_neighbors} exceeds the total sample weight, {w.sum():g}."
        )

    mean = None
    if parameters.kernel != "precomputed":
        mean = rows.mean(axis=0)
        rows = rows - mean
    elif rows.shape != rows.T.shape or not kernels.is_symmetric(rows):
        raise ValueError(
            f"kernel='precomputed' requires a square, symmetric X; X of shape {rows.shape} is not."
        )
    if groups is None:
        group_indices = group_duplicate_rows(rows, exact=False)
    else:
        group_indices = encode_groups(groups, len(rows))
    return TrainingData(rows, np.eye(len(classes))[class_indices], w, group_indices, classes, mean)


def fit_ridge(data: TrainingData, parameters: Hyperparameters) -> RidgeFit:
    """Resolve any "auto" parameter, and regress the class indicators on the kernel."""
    X, Y, w = data.X, data.Y, data.w
    basis_size = min(parameters.n_landmarks or len(X), len(X))
    kernels.require_memory(len(X), basis_size)
    sigma, alpha = _resolve_sigma_and_alpha(data, parameters)
    if basis_size < len(X):
        landmarks = sample_landmarks(Y, w, basis_size)
        K = kernels.compute_kernel_matrix(X, X[landmarks], sigma)
        return RidgeFit(LandmarkRidge(K, landmarks, Y, w, alpha), sigma, landmarks)
    if parameters.kernel == "precomputed":
        K = X.copy()
    else:
        K = kernels.compute_kernel_matrix(X, None, sigma)
    return RidgeFit(IndicatorRidge(K, Y, w, alpha), sigma, slice(None))


def _resolve_sigma_and_alpha(
    data: TrainingData, parameters: Hyperparameters
) -> tuple[float | None, float]:
    """Return the given values, and tune by the jackknife those that are "auto"."""
    is_gaussian = parameters.kernel == "gaussian"
    sigmas = None if parameters.sigma == "auto" else [float(parameters.sigma)]
    alphas = None if parameters.alpha == "auto" else [float(parameters.alpha)]
    if not is_gaussian:
        sigmas = [1.0]  # a placeholder: the other kernels have no width
    if sigmas and alphas:
        sigma, alpha = sigmas[0], alphas[0]
    else:
        tuning_data = TuningData(data.X, data.Y, data.w, data.groups, parameters.kernel)
        grid = tuning_data.make_grid(sigmas, alphas)
        selection = tuning_data.tune_by_jackknife(
            grid, parameters.n_components, parameters.n_neighbors
        )
        sigma, alpha = selection.sigma, selection.alpha
    return (sigma if is_gaussian else None), alpha
