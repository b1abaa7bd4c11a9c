"""Kernel discriminant analysis as a scikit-learn estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from kdaloc.learning.calibration import fit_temperature
from kdaloc.learning.discriminant import (
    compute_gaussian_scores,
    compute_vote_fractions,
    solve_discriminant,
)
from kdaloc.learning.fitting import Hyperparameters, fit_ridge, prepare_training_data
from kdaloc.learning.kernels import apply_kernel_expansion
from kdaloc.learning.leave_out import compute_left_out_scores
from kdaloc.learning.ridge import DegenerateError

_VOTE_BATCH_SIZE = 1024  # query rows whose distances are in memory at a time


class KernelDiscriminantAnalysis(
    ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator
):
    """Fisher's discriminant in the feature space of a kernel: a classifier and a transformer.

    Parameters
    ----------
    sigma : float or "auto", default="auto"
        The width in the Gaussian kernel ``exp(-|x - y|^2 / sigma^2)``.
    alpha : float or "auto", default="auto"
        The ridge penalty, added to the within-class scatter in every direction of feature space.
        ``"auto"``, here and for `sigma`, takes what :func:`select_sigma` would choose.
    n_components : int, optional
        How many of the ``n_classes - 1`` directions to keep. By default, all.
    n_neighbors : int, optional
        Classify by a vote of this many neighbours in the discriminant coordinates; 20 is the
        vote of Wang et al. By default the classes are Gaussians with one shared covariance.
    kernel : {"gaussian", "linear", "precomputed"}, default="gaussian"
        With ``"precomputed"``, X holds kernel values against the training rows.
    n_landmarks : int, optional
        Build the directions from a seeded sample of this many rows. All rows are still fitted,
        in memory proportional to ``n_samples * n_landmarks`` instead of ``n_samples ** 2``.

    Attributes
    ----------
    sigma_ : float or None
        The width in use. It is None unless the kernel is Gaussian.
    alpha_ : float
        The penalty in use.
    classes_ : ndarray of shape (n_classes,)
        The sorted labels.
    dual_coef_ : ndarray of shape (n_samples, n_directions) or (n_landmarks, n_directions)
        The directions, as coefficients of the training rows or the landmarks. A kernel of low
        rank gives fewer directions than were requested.
    eigenvalues_ : ndarray of shape (n_directions,)
        Fisher's ratio for each direction.
    embedding_ : ndarray of shape (n_samples, n_directions)
        The discriminant coordinates of the training rows.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from kdaloc import KernelDiscriminantAnalysis
    >>> X, y = load_iris(return_X_y=True)
    >>> kda = KernelDiscriminantAnalysis().fit(X, y)
    >>> kda.transform(X).shape
    (150, 2)
    >>> kda.predict([[5.0, 3.4, 1.5, 0.2]]).tolist()
    [0]
    """

    def __init__(
        self,
        sigma: float | str = "auto",
        alpha: float | str = "auto",
        n_components: int | None = None,
        n_neighbors: int | None = None,
        kernel: str = "gaussian",
        n_landmarks: int | None = None,
    ) -> None:
        self.sigma = sigma
        self.alpha = alpha
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.kernel = kernel
        self.n_landmarks = n_landmarks

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Find the discriminant directions, and calibrate the probabilities.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The features, or a precomputed kernel of shape (n_samples, n_samples).
        y : array-like of shape (n_samples,)
            The labels.
        sample_weight : array-like of shape (n_samples,), optional
            A row of weight w counts as w copies of it.
        groups : array-like of shape (n_samples,), optional
            Labels of groups, such as families, that tuning and calibration leave out together.
            By default, each set of identical rows is a group.

        Returns
        -------
        :class:`KernelDiscriminantAnalysis`
            This estimator, fitted.
        """
        parameters = Hyperparameters(
            self.sigma,
            self.alpha,
            self.n_components,
            self.n_neighbors,
            self.kernel,
            self.n_landmarks,
        )
        data = prepare_training_data(X, y, sample_weight, groups, parameters)
        validate_data(self, X, skip_check_array=True)  # records the feature count and names
        ridge, self.sigma_, self._support = fit_ridge(data, parameters)
        self.alpha_, self.classes_ = ridge.alpha, data.classes
        if data.mean is not None:
            self.mean_, self.X_fit_ = data.mean, data.X[self._support]

        discriminant = solve_discriminant(
            ridge.residual_scatter, ridge.class_weights, self.n_components, ridge.tolerance
        )
        rank = np.count_nonzero(discriminant.eigenvalues)
        if rank == 0:
            raise DegenerateError(
                "No direction separates the classes: either they contain the same rows, or "
                f"sigma={self.sigma_} or alpha={self.alpha_} is too large for the scale of X."
            )
        scalings = discriminant.scalings[:, :rank]
        self.discriminant_ = discriminant._replace(centroids=discriminant.centroids[:, :rank])
        self.eigenvalues_ = discriminant.eigenvalues[:rank]
        self.dual_coef_ = ridge.coefficients @ scalings
        self.intercept_ = ridge.intercept @ scalings
        self.embedding_ = ridge.F @ scalings
        self._Y, self._w, self._n_features_out = data.Y, data.w, rank
        if self.n_neighbors is None:
            # Calibrate on left-out scores, since the training scores are overconfident.
            scores = compute_left_out_scores(ridge, data.groups, self.n_components, None)
            self.temperature_ = fit_temperature(scores, data.Y, data.w)
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Project rows onto the discriminant directions.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features)
            The features, or precomputed kernel values of shape (n_queries, n_samples).

        Returns
        -------
        ndarray of shape (n_queries, n_directions)
            The discriminant coordinates, centered on the training rows.
        """
        return self._project_rows(self._validate_queries(X)) + self.intercept_

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Estimate the probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features)
            The features, or precomputed kernel values of shape (n_queries, n_samples).

        Returns
        -------
        ndarray of shape (n_queries, n_classes)
            Probabilities calibrated on left-out rows or, with `n_neighbors`, vote fractions.
        """
        # Not self.transform, which set_output can make return a DataFrame.
        Z = self._project_rows(self._validate_queries(X)) + self.intercept_
        if self.n_neighbors is None:
            scores = compute_gaussian_scores(Z, self.discriminant_)
            return softmax(scores / self.temperature_, axis=1)
        fractions = []
        for batch in gen_batches(len(Z), _VOTE_BATCH_SIZE):
            distances = cdist(Z[batch], self.embedding_, "sqeuclidean")
            fractions.append(compute_vote_fractions(distances, self._Y, self._w, self.n_neighbors))
        return np.vstack(fractions)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the most probable class.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features)
            The features, or precomputed kernel values of shape (n_queries, n_samples).

        Returns
        -------
        ndarray of shape (n_queries,)
            The predicted labels.
        """
        class_indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[class_indices]

    def reconstruction_error(self, X: ArrayLike, diagonal: ArrayLike | None = None) -> np.ndarray:
        """Compute each row's squared distance, in feature space, to the span of the directions.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features)
            The features, or precomputed kernel values of shape (n_queries, n_samples).
        diagonal : float or array-like of shape (n_queries,), optional
            The kernel value of each row with itself. Only a precomputed kernel requires it.

        Returns
        -------
        ndarray of shape (n_queries,)
            The errors, which lie in [0, 1] for the Gaussian kernel.
        """
        rows = self._validate_queries(X)
        projections = self._project_rows(rows)
        if self.kernel == "gaussian":
            diagonal = 1
        elif self.kernel == "linear":
            diagonal = np.einsum("ij,ij->i", rows, rows)
            projections += self.mean_ @ self.X_fit_.T @ self.dual_coef_  # undo the centering
        elif diagonal is None:
            raise ValueError("kernel='precomputed' requires diagonal, k(x, x) for each row of X.")
        # The directions are not orthonormal. Their Gram matrix is a'Ka.
        gram = self.dual_coef_.T @ (self.embedding_[self._support] - self.intercept_)
        projected_norms = np.einsum("id,di->i", projections, np.linalg.solve(gram, projections.T))
        return (np.asarray(diagonal) - projected_norms).clip(0)

    def _validate_queries(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "dual_coef_")
        return validate_data(self, X, dtype=np.float64, order="C", reset=False)

    def _project_rows(self, X: np.ndarray) -> np.ndarray:
        """Return the product of each row's kernel values with `dual_coef_`."""
        if self.kernel == "precomputed":
            return X @ self.dual_coef_
        return apply_kernel_expansion(X - self.mean_, self.X_fit_, self.sigma_, self.dual_coef_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
