"""The experiments of Wang et al. (2017), under each interpretation of their protocol.

Fitting the projection once, on all rows, leaks the labels. That protocol is implemented for
study, and is always reported with its shuffled-label control.
"""

import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from kdaloc.learning import kernels
from kdaloc.learning.discriminant import compute_vote_fractions
from kdaloc.learning.estimates import make_splits
from kdaloc.learning.jackknife import jackknife_predict
from kdaloc.learning.kda import KernelDiscriminantAnalysis as KDA
from kdaloc.learning.quality import quality_report
from kdaloc.learning.selection import select_sigma

PAPER_SIGMAS = [0.1, 0.2, 0.3, 0.4, 1, 2, 3, 4]
PAPER_K, PAPER_U = 20, 8
MIN_ALPHA = 1e-6  # the paper has no regularizer, but the problem is singular without one
PROJECTED_ONCE = "projected once"
SHUFFLED_CONTROL = "once, labels shuffled"
FULL_JACKKNIFE = "full jackknife"

type LabelPair = tuple[np.ndarray, np.ndarray]  # true and predicted labels


def predict_by_neighbor_vote(
    Z: np.ndarray, y: np.ndarray, groups: np.ndarray, k: int
) -> np.ndarray:
    """Predict each row by a vote of the k nearest rows outside its group."""
    classes, class_indices = np.unique(y, return_inverse=True)
    Y = np.eye(len(classes))[class_indices]
    squared_distances = kernels.compute_squared_distances(Z - Z.mean(axis=0))
    squared_distances[groups[:, None] == groups] = np.inf
    vote_fractions = compute_vote_fractions(squared_distances, Y, np.ones(len(y)), k)
    return classes[vote_fractions.argmax(axis=1)]


class Audit:
    """The experiments on one of the paper's sample sets. `groups` marks the rows of one protein.

    As in the paper, d is the number of directions, k the number of voting neighbours, and u the
    neighbourhood size of the edge samples.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray, seed: int = 0) -> None:
        self.X, self.y, self.groups, self.seed = X, y, groups, seed
        self.shuffled_y = np.random.default_rng(seed).permutation(y)
        self.squared_distances = kernels.compute_squared_distances(X - X.mean(axis=0))

    def predict_projected_once(
        self, y: np.ndarray, sigma: float, d: int | None = None, k: int = PAPER_K
    ) -> np.ndarray:
        """Project all rows with all their labels, then leave each row out of the vote only."""
        model = KDA(alpha=MIN_ALPHA, n_components=d, n_neighbors=k, kernel="precomputed")
        K = kernels.apply_gaussian_kernel(self.squared_distances, sigma)
        Z = model.fit_transform(K, y)
        return predict_by_neighbor_vote(Z, y, np.arange(len(y)), k)

    def select_proposed_sigma(
        self, d: int | None = None, u: int = PAPER_U, rows: np.ndarray | slice = slice(None)
    ) -> float:
        """Apply the paper's Table 5, with equation 8 as printed."""
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "sigma=.* has no score")
            return select_sigma(
                self.X[rows],
                self.y[rows],
                PAPER_SIGMAS,
                "reconstruction",
                alphas=[MIN_ALPHA],
                n_components=d,
                n_neighbors=PAPER_K,
                u=u,
                printed=True,
            ).sigma

    def select_grid_sigma(self, d: int | None = None) -> float:
        """Apply the paper's grid search, with the projection fitted once."""

        def compute_accuracy(sigma: float) -> float:
            return np.mean(self.predict_projected_once(self.y, sigma, d) == self.y)

        return max(PAPER_SIGMAS, key=compute_accuracy)

    def run_protocols(
        self, sigma: float, d: int | None = None, k: int = PAPER_K
    ) -> dict[str, LabelPair]:
        """Return the true and the predicted labels under each protocol."""
        X, y, shuffled_y = self.X, self.y, self.shuffled_y
        model = KDA(sigma, MIN_ALPHA, n_components=d, n_neighbors=k)
        return {
            PROJECTED_ONCE: (y, self.predict_projected_once(y, sigma, d, k)),
            SHUFFLED_CONTROL: (shuffled_y, self.predict_projected_once(shuffled_y, sigma, d, k)),
            FULL_JACKKNIFE: (y, jackknife_predict(model, X, y, self.groups)),
        }

    def score_protocols(
        self, sigma: float, d: int | None = None, k: int = PAPER_K
    ) -> dict[str, float]:
        """Return sigma, and the accuracy under each protocol."""
        row = {"sigma": sigma}
        for protocol, (actual, predicted) in self.run_protocols(sigma, d, k).items():
            row[protocol] = np.mean(actual == predicted)
        return row

    def compare_methods(self, repeat_count: int = 1) -> pd.DataFrame:
        """Reproduce Table 1 and Figure 2. Both methods' times include computing the distances."""
        selectors: dict[str, Callable[[], float]] = {
            "proposed": self.select_proposed_sigma,
            "grid": lambda: Audit(self.X, self.y, self.groups).select_grid_sigma(),
        }
        rows = []
        for method, select in selectors.items():
            durations = []
            for _ in range(repeat_count):
                start_time = time.perf_counter()
                sigma = select()
                durations.append(time.perf_counter() - start_time)
            rows.append({"method": method, "seconds": min(durations)} | self.score_protocols(sigma))
        return pd.DataFrame(rows)

    def compute_tables(self) -> dict[str, pd.DataFrame]:
        """Return every result that the paper reports, with its controls."""
        sigma = self.select_proposed_sigma()
        label_pairs = self.run_protocols(sigma) | self._run_nested_protocols()
        per_class = {name: quality_report(*pair).per_class for name, pair in label_pairs.items()}
        selectors = {"proposed": self.select_proposed_sigma, "grid": self.select_grid_sigma}
        by_d = [
            {"d": d, "method": method} | self.score_protocols(select(d), d)
            for d in range(1, len(set(self.y)))
            for method, select in selectors.items()
        ]
        by_u = [
            {"u": u} | self.score_protocols(self.select_proposed_sigma(u=u)) for u in range(6, 11)
        ]
        return {
            "overall": self.compare_methods(repeat_count=3),
            "per_class": pd.concat(per_class, names=["protocol"]).reset_index(),
            "by_sigma": pd.DataFrame(map(self.score_protocols, PAPER_SIGMAS)),
            "by_d": pd.DataFrame(by_d),
            "by_k": pd.DataFrame([self._score_neighbor_count(sigma, k) for k in range(1, 31)]),
            "by_u": pd.DataFrame(by_u),
            "twins": self._score_perturbed_duplicates(sigma),
            "shared": self._count_location_sets(),
        }

    def _run_nested_protocols(self) -> dict[str, LabelPair]:
        X, y = self.X, self.y
        splits = make_splits(5, y, self.groups, self.seed)
        proposed = np.empty_like(y)
        for train, test in splits:
            model = KDA(self.select_proposed_sigma(rows=train), MIN_ALPHA, n_neighbors=PAPER_K)
            proposed[test] = model.fit(X[train], y[train]).predict(X[test])
        default = cross_val_predict(KDA(), X, y, cv=splits)
        return {"proposed, outer loop": (y, proposed), "default, outer loop": (y, default)}

    def _score_neighbor_count(self, sigma: float, k: int) -> dict[str, float]:
        X, y, groups = self.X, self.y, self.groups
        median_distance = kernels.estimate_median_distance(self.squared_distances)
        regularized = KDA(median_distance, 0.1, n_neighbors=k)
        return self.score_protocols(sigma, k=k) | {
            "k": k,
            "without KDA": np.mean(predict_by_neighbor_vote(X, y, groups, k) == y),
            "regularised KDA": np.mean(jackknife_predict(regularized, X, y, groups) == y),
        }

    def _score_perturbed_duplicates(self, sigma: float) -> pd.DataFrame:
        """Score the leaking protocol after adding noise that separates the rows of one protein."""
        rows = []
        for noise in 0, 1e-8, 1e-6, 1e-4:
            X = self.X + np.random.default_rng(self.seed).normal(0, noise, self.X.shape)
            row = {"noise": noise}
            for protocol, y in (PROJECTED_ONCE, self.y), (SHUFFLED_CONTROL, self.shuffled_y):
                Z = KDA(sigma, MIN_ALPHA, n_neighbors=PAPER_K).fit_transform(X, y)
                classifier = KNeighborsClassifier(PAPER_K, algorithm="kd_tree").fit(Z, y)
                row[protocol] = np.mean(classifier.predict(None) == y)
            rows.append(row)
        return pd.DataFrame(rows)

    def _count_location_sets(self) -> pd.DataFrame:
        """Count the proteins that are listed under each set of locations."""
        labels_by_protein = pd.Series(self.y).groupby(self.groups)
        location_sets = labels_by_protein.agg(lambda labels: " ".join(sorted(labels)))
        return location_sets.value_counts().rename_axis("locations").reset_index(name="proteins")
