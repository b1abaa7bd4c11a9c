"""Probabilistic PCA as a scikit-learn transformer."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array, check_random_state
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted, validate_data

from kdaloc.learning import ppca_em
from kdaloc.learning.validation import POSITIVE_INTEGER, make_string_options, validate_attributes


class ProbabilisticPCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The model x = W z + mean + noise, fitted by maximum likelihood. NaN means missing.

    Parameters
    ----------
    n_components : int, default=2
        The number of latent variables.
    solver : {"auto", "em"}, default="auto"
        ``"auto"`` takes the closed-form optimum or, with missing values, runs EM from near it.
        ``"em"`` runs EM from a random start.
    tol : float, default=1e-9
        EM stops when an iteration adds less than this to the log-likelihood per observed entry.
    max_iter : int, default=1000
        Reaching this many iterations gives a ``ConvergenceWarning``.
    random_state : int or None, default=0
        The seed of the random start.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        W transposed, rotated so that its rows are orthogonal and the longest is first.
    mean_ : ndarray of shape (n_features,)
        The mean of x.
    noise_variance_ : float
        The variance of the noise in each column.
    log_likelihoods_ : ndarray of shape (n_iterations + 1,)
        The mean log-likelihood of a row, at the start and after each iteration of EM.
    converged_ : bool
        Whether the fit stopped before `max_iter`.

    Examples
    --------
    >>> import numpy as np
    >>> from kdaloc import ProbabilisticPCA
    >>> X = np.outer(np.arange(6.0), [1, 2, 3])
    >>> X[4, 2] = np.nan
    >>> ProbabilisticPCA(1).fit(X).impute(X)[4].round(2).tolist()
    [4.0, 8.0, 12.0]
    """

    def __init__(
        self,
        n_components: int = 2,
        solver: str = "auto",
        tol: float = 1e-9,
        max_iter: int = 1000,
        random_state: int | None = 0,
    ) -> None:
        self.n_components = n_components
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Maximize the likelihood of the observed entries.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with NaN for missing values. A row that is all NaN has no effect.
        y : None
            Ignored.

        Returns
        -------
        :class:`ProbabilisticPCA`
            This estimator, fitted.
        """
        data = self._validate_training_data(X)
        is_closed_form = self.solver == "auto" and data.mask is None
        if is_closed_form:
            parameters = ppca_em.solve_closed_form(data, self.n_components)
        elif self.solver == "auto":
            parameters = ppca_em.initialize_from_subspace(data, self.n_components)
        else:
            rng = check_random_state(self.random_state)
            parameters = ppca_em.initialize_randomly(data, self.n_components, rng)

        z = ppca_em.compute_posterior(data, parameters)
        history = [z.log_likelihoods.mean()]
        min_improvement = self.tol * data.observed_counts.mean()
        self.converged_ = is_closed_form
        while not self.converged_ and len(history) <= self.max_iter:
            parameters = ppca_em.update_parameters(data, z)
            z = ppca_em.compute_posterior(data, parameters)
            history.append(z.log_likelihoods.mean())
            self.converged_ = bool(history[-1] - history[-2] < min_improvement)
        if not self.converged_:
            message = f"EM did not converge in max_iter={self.max_iter}. Increase max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)

        axes, singular_values, rotation = np.linalg.svd(parameters.W, full_matrices=False)
        axes, _ = svd_flip(axes, rotation)
        self.components_ = (axes * singular_values).T
        self.mean_ = data.center + parameters.mean
        self.noise_variance_ = float(parameters.noise_variance)
        self.log_likelihoods_ = np.array(history)
        self.n_iter_ = max(len(history) - 1, 1)
        self._n_features_out = self.n_components
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Compute the posterior mean of z.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with NaN for missing values.

        Returns
        -------
        ndarray of shape (n_samples, n_components)
            The means. A row that is all NaN gets the prior mean, 0.
        """
        return self._compute_posterior(self._validate_queries(X)).means

    def posterior(self, X: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Compute the Gaussian posterior of z.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with NaN for missing values.

        Returns
        -------
        means : ndarray of shape (n_samples, n_components)
            The posterior means.
        covariances : ndarray of shape (n_samples, n_components, n_components)
            The posterior covariances, as a read-only array.
        """
        means, covariances, *_ = self._compute_posterior(self._validate_queries(X))
        return means, np.broadcast_to(covariances, (len(means), *covariances.shape[1:]))

    def inverse_transform(self, Z: ArrayLike) -> np.ndarray:
        """Map latent values back to the data space.

        Parameters
        ----------
        Z : array-like of shape (n_samples, n_components)
            The latent values.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            The expected rows, W z + mean.
        """
        check_is_fitted(self, "components_")
        return check_array(Z) @ self.components_ + self.mean_

    def reconstruction_error(self, X: ArrayLike) -> np.ndarray:
        """Compute each row's squared distance to the principal subspace.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with NaN for missing values.

        Returns
        -------
        ndarray of shape (n_samples,)
            The squared distances, over each row's observed entries.
        """
        # As the noise variance tends to 0, the posterior mean tends to the orthogonal projection.
        z = self._compute_posterior(self._validate_queries(X), noise_scale=1e-9)
        return z.residuals.clip(0)

    def impute(self, X: ArrayLike, return_std: bool = False) -> Any:
        """Replace each NaN by its expected value, given the rest of its row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with NaN for missing values. They are not modified.
        return_std : bool, default=False
            Whether to return the standard deviations too.

        Returns
        -------
        imputed : ndarray of shape (n_samples, n_features)
            A copy of X without NaN.
        std : ndarray of shape (n_samples, n_features)
            Each entry's standard deviation, which is 0 where observed. Only with `return_std`.
        """
        rows = self._validate_queries(X)
        z = self._compute_posterior(rows)
        is_missing, W = np.isnan(rows), self.components_
        imputed = np.where(is_missing, z.means @ W + self.mean_, rows)
        if not return_std:
            return imputed
        variances = np.array([(covariance @ W * W).sum(axis=0) for covariance in z.covariances])
        return imputed, is_missing * np.sqrt(variances + self.noise_variance_)

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Compute the log-likelihood of each row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with NaN for missing values.

        Returns
        -------
        ndarray of shape (n_samples,)
            The log-likelihood of each row's observed entries.
        """
        return self._compute_posterior(self._validate_queries(X)).log_likelihoods

    def score(self, X: ArrayLike, y: Any = None) -> float:
        """Compute the mean log-likelihood of a row.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows, with NaN for missing values.
        y : None
            Ignored.

        Returns
        -------
        float
            The mean of :meth:`score_samples`.
        """
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1, random_state: int | None = None) -> np.ndarray:
        """Draw new rows from the model.

        Parameters
        ----------
        n_samples : int, default=1
            The number of rows.
        random_state : int, optional
            The seed.

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            The rows, noise included.
        """
        rng = check_random_state(random_state)
        rows = self.inverse_transform(rng.normal(size=(n_samples, self.n_components)))
        return rows + rng.normal(0, np.sqrt(self.noise_variance_), rows.shape)

    def _validate_training_data(self, X: ArrayLike) -> ppca_em.ObservedData:
        validate_attributes(
            self,
            type(self).__name__,
            n_components=[POSITIVE_INTEGER],
            solver=[make_string_options("auto", "em")],
            max_iter=[POSITIVE_INTEGER],
        )
        # The variance check below detects infinities, which saves two passes over X.
        rows = validate_data(self, X, dtype=np.float64, ensure_all_finite=False)
        is_missing = np.isnan(rows)
        empty_columns = np.flatnonzero(is_missing.all(axis=0))
        if len(empty_columns):
            raise ValueError(f"These columns have no observed value: {empty_columns}. Drop them.")
        n_samples, n_features = int(np.count_nonzero(~is_missing.all(axis=1))), rows.shape[1]
        if self.n_components > min(n_samples - 2, n_features):
            raise ValueError(
                f"n_components={self.n_components} exceeds min(n_samples - 2, n_features), with "
                f"{n_samples=} and {n_features=}."
            )
        with np.errstate(invalid="ignore", over="ignore"):
            data = ppca_em.ObservedData(rows)
        if not 0 < data.min_noise_variance < np.inf:
            raise ValueError(
                f"The sum of squares of the centered X is {data.sum_of_squares}; expected a finite "
                "positive value. The rows are identical, contain inf, or overflow float64."
            )
        return data

    def _validate_queries(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self, "components_")
        return validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)

    def _compute_posterior(self, rows: np.ndarray, noise_scale: float = 1) -> ppca_em.Posterior:
        parameters = ppca_em.Parameters(
            self.components_.T, np.zeros_like(self.mean_), noise_scale * self.noise_variance_
        )
        return ppca_em.compute_posterior(ppca_em.ObservedData(rows, self.mean_), parameters)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
