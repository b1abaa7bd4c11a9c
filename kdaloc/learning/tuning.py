"""The grid search over sigma and alpha, and the closed-form score that ``"auto"`` uses."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from kdaloc.learning import kernels
from kdaloc.learning.calibration import compute_calibrated_log_likelihood
from kdaloc.learning.density import effective_size
from kdaloc.learning.leave_out import compute_left_out_scores
from kdaloc.learning.ridge import DegenerateError, IndicatorRidge

MAX_TUNING_ROWS = 3000
_MAX_GRID_EXTENSIONS = 8

type Candidate = tuple[float, float]  # sigma and alpha
type Scorer = Callable[[float, float], float]


@dataclass(frozen=True, eq=False)
class Selection:
    """The result of :func:`select_sigma`.

    The best score is a maximum over candidates, so it is optimistically biased. Report the score
    of an outer loop instead.

    Attributes
    ----------
    sigma : float
        The chosen width.
    alpha : float
        The chosen penalty.
    table : DataFrame of shape (n_sigmas, n_alphas)
        The score of each candidate, or NaN where it is undefined.
    undefined : dict
        For each ``(sigma, alpha)`` without a score, the reason.
    scores : Series of shape (n_sigmas,)
        Each sigma's score at its best alpha.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from kdaloc import select_sigma
    >>> selection = select_sigma(*load_iris(return_X_y=True), [1, 2, 4], alphas=[0.1, 1])
    >>> selection.table.shape, selection.scores.index.tolist(), selection.undefined
    ((3, 2), [1, 2, 4], {})
    """

    sigma: float
    alpha: float
    table: pd.DataFrame
    undefined: dict[tuple[float, float], str]

    @property
    def scores(self) -> pd.Series:
        """Each sigma's score at its best alpha."""
        return self.table.max(axis=1).rename("score")


@dataclass
class GridAxis:
    """The candidate values of one parameter. An axis with a `ratio` can be extended."""

    values: list[float]
    ratio: float | None = None

    def extend_at_boundary(self, best: float) -> bool:
        """Add a value beyond `best` if that is an endpoint, and return whether one was added."""
        if self.ratio and best == self.values[0]:
            self.values.insert(0, best / self.ratio)
        elif self.ratio and best == self.values[-1]:
            self.values.append(best * self.ratio)
        else:
            return False
        return True


class Grid(NamedTuple):
    sigmas: GridAxis
    alphas: GridAxis


def search_grid(
    scorer: Scorer,
    grid: Grid,
    choose_best: Callable[[dict[Candidate, float]], Candidate] | None = None,
) -> Selection:
    """Score each candidate, and extend the grid while the best one lies on its boundary.

    By default it selects the highest score, and breaks ties toward the center of the grid.
    """
    log_center = np.array([np.log(axis.values).mean() for axis in grid])
    scores: dict[Candidate, float] = {}
    undefined: dict[Candidate, str] = {}

    def rank_candidate(candidate: Candidate) -> tuple[float, float]:
        return scores[candidate], -np.abs(np.log(candidate) - log_center).sum()

    for _ in range(_MAX_GRID_EXTENSIONS + 1):
        for candidate in product(grid.sigmas.values, grid.alphas.values):
            if candidate not in scores and candidate not in undefined:
                try:
                    scores[candidate] = scorer(*candidate)
                except DegenerateError as error:
                    undefined[candidate] = str(error)
        if not scores:
            _, last_reason = undefined.popitem()
            raise DegenerateError(f"No (sigma, alpha) candidate has a score. {last_reason}")
        sigma, alpha = choose_best(scores) if choose_best else max(scores, key=rank_candidate)
        is_extended = [grid.sigmas.extend_at_boundary(sigma), grid.alphas.extend_at_boundary(alpha)]
        if not any(is_extended):
            break
    table = pd.Series(scores | dict.fromkeys(undefined, np.nan)).unstack()
    table = table.rename_axis(index="sigma", columns="alpha")
    return Selection(float(sigma), float(alpha), table, undefined)


def _subsample_rows(w: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return at most MAX_TUNING_ROWS indices and their adjusted weights, by priority sampling."""
    if len(w) <= MAX_TUNING_ROWS:
        return np.arange(len(w)), w
    priorities = w / np.random.default_rng(0).random(len(w))
    order = np.argsort(-priorities, kind="stable")
    indices = np.sort(order[:MAX_TUNING_ROWS])
    threshold = priorities[order[MAX_TUNING_ROWS]]
    weights = np.maximum(w[indices], threshold)
    return indices, weights * w.max() / weights.max()


class TuningData:
    """The rows on which candidates are scored, with their distances computed once."""

    def __init__(
        self,
        X: np.ndarray,
        Y: np.ndarray,
        w: np.ndarray,
        groups: np.ndarray,
        kernel: str,
        weigh_fit: bool = True,
    ) -> None:
        indices, self.score_weights = _subsample_rows(w)
        self.fit_weights = self.score_weights if weigh_fit else np.ones(len(indices))
        self.Y, self.groups = Y[indices], groups[indices]
        self.class_indices = self.Y.argmax(axis=1)
        self.squared_distances: np.ndarray | None = None
        self._cached_sigma: float | None = None
        self._sigma_scale = self._kernel_variance = 1.0
        if kernel == "gaussian":
            self.X = X[indices]
            self.squared_distances = kernels.compute_squared_distances(self.X)
            self._sigma_scale = kernels.estimate_median_distance(self.squared_distances)
            return
        if kernel == "linear":
            self._K = kernels.compute_inner_products(X[indices])
        else:
            self._K = X[np.ix_(indices, indices)]
        self._kernel_variance = abs(self._K.diagonal().mean() - self._K.mean()) or 1.0

    def get_kernel_matrix(self, sigma: float) -> np.ndarray:
        """Return a copy of the kernel matrix. The last sigma's is cached for the next alpha."""
        if self.squared_distances is not None and sigma != self._cached_sigma:
            self._K = kernels.apply_gaussian_kernel(self.squared_distances, sigma)
            self._cached_sigma = sigma
        return self._K.copy()

    def make_grid(self, sigmas: Sequence[float] | None, alphas: Sequence[float] | None) -> Grid:
        """Return the given values, or extensible defaults scaled to the data and the weights."""
        alpha_scale = self._kernel_variance * self.fit_weights.mean()
        default_sigmas = [self._sigma_scale * 2.0**exponent for exponent in range(-2, 4)]
        default_alphas = [alpha_scale * 10 ** (exponent / 2) for exponent in range(-4, 1)]
        return Grid(
            GridAxis(default_sigmas, ratio=2) if sigmas is None else GridAxis(list(sigmas)),
            GridAxis(default_alphas, ratio=10**0.5) if alphas is None else GridAxis(list(alphas)),
        )

    def compute_accuracy(self, predicted_indices: np.ndarray) -> float:
        """Return the weighted accuracy of predicted class indices."""
        is_correct = predicted_indices == self.class_indices
        return float(np.average(is_correct, weights=self.score_weights))

    def tune_by_jackknife(
        self, grid: Grid, n_components: int | None, n_neighbors: int | None
    ) -> Selection:
        """Score each candidate by its leave-one-group-out accuracy.

        Accuracy is discrete, so its maximum is noisy. Among the candidates within one standard
        error of the maximum, choose the one with the highest calibrated likelihood.
        """
        left_out_scores = {}

        def score_candidate(sigma: float, alpha: float) -> float:
            ridge = IndicatorRidge(self.get_kernel_matrix(sigma), self.Y, self.fit_weights, alpha)
            scores = compute_left_out_scores(ridge, self.groups, n_components, n_neighbors)
            left_out_scores[sigma, alpha] = scores
            return self.compute_accuracy(scores.argmax(axis=1))

        @cache
        def compute_likelihood(candidate: Candidate) -> float:
            scores = left_out_scores[candidate]
            return compute_calibrated_log_likelihood(scores, self.Y, self.score_weights)

        def choose_by_likelihood(accuracies: dict[Candidate, float]) -> Candidate:
            best = max(accuracies.values())
            standard_error = np.sqrt(best * (1 - best) / effective_size(self.score_weights))
            eligible = [key for key, value in accuracies.items() if value >= best - standard_error]
            return max(eligible, key=compute_likelihood)

        # Vote fractions have no likelihood.
        return search_grid(score_candidate, grid, None if n_neighbors else choose_by_likelihood)
