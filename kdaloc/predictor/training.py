"""The one training procedure behind the shipped models, `kdaloc train` and `kdaloc evaluate`."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from kdaloc.errors import InputError
from kdaloc.features.embeddings import DEFAULT_ENCODER
from kdaloc.features.table import FeatureTable
from kdaloc.learning.discriminant import compute_gaussian_scores
from kdaloc.learning.estimates import Split, make_splits
from kdaloc.learning.kda import KernelDiscriminantAnalysis
from kdaloc.learning.selection import select_sigma
from kdaloc.learning.tuning import Selection
from kdaloc.predictor.choices import PROFILE_FEATURE_SETS
from kdaloc.predictor.feature_sets import compute_feature_blocks
from kdaloc.predictor.model import Model
from kdaloc.proteins.datasets import Dataset, load_dataset, read_dataset
from kdaloc.proteins.families import density_weights, find_families
from kdaloc.proteins.locations import PSORTB_NAMES

_LANDMARK_COUNT = 2500
_FOLD_COUNT = 5
_MIN_FAMILY_COUNT = 10
_MAX_FLOAT16 = 6e4
# 0 keeps the class priors and 1 equalizes them. This raises the recall of rare classes at little
# cost in precision.
_CLASS_BALANCE_EXPONENT = 0.25


def load_training_proteins(name: str, feature_set: str) -> Dataset:
    """Load a data set. BLOSUM62 replaces absent profiles only if `feature_set` uses profiles."""
    return load_dataset(name) if feature_set in PROFILE_FEATURE_SETS else read_dataset(name)


class TrainingResult(NamedTuple):
    model: Model
    kda: KernelDiscriminantAnalysis  # fitted on the model's scaled features
    selection: Selection


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Labelled rows, with the features, weights and families, none of which use the labels."""

    feature_blocks: list[np.ndarray]
    labels: np.ndarray
    weights: np.ndarray
    families: np.ndarray
    feature_set: str
    needs_profiles: bool = False
    encoder: str | None = None

    @classmethod
    def from_dataset(
        cls,
        dataset: Dataset,
        feature_set: str,
        encoder: str | None = None,
        compute_blocks: Callable[..., list[np.ndarray]] = compute_feature_blocks,
    ) -> Self:
        """Align and featurize proteins. `compute_blocks` lets a caller cache the features."""
        # Align first, so that too many sequences are rejected before any slow work.
        weights, families = density_weights(dataset.sequences), find_families(dataset.sequences)
        return cls(
            compute_blocks(feature_set, dataset.sequences, dataset.profiles, encoder),
            dataset.labels,
            weights,
            families,
            feature_set,
            needs_profiles=dataset.has_profiles and feature_set in PROFILE_FEATURE_SETS,
            encoder=(encoder or DEFAULT_ENCODER) if feature_set == "esm" else None,
        )

    @classmethod
    def from_table(cls, table: FeatureTable) -> Self:
        """Use a table's own features, and give each of its groups a total weight of 1."""
        weights = 1 / np.bincount(table.groups)[table.groups]
        return cls([table.X], table.labels, weights, table.groups, "table")

    @property
    def X(self) -> np.ndarray:
        """The unscaled feature matrix."""
        return np.hstack(self.feature_blocks)

    def select_rows(self, indices: np.ndarray) -> Self:
        """Return the training set of the rows at `indices`."""
        return replace(
            self,
            feature_blocks=[block[indices] for block in self.feature_blocks],
            labels=self.labels[indices],
            weights=self.weights[indices],
            families=self.families[indices],
        )

    def train_model(self) -> TrainingResult:
        """Scale the features, tune by leaving out families, and fit KDA with density weights."""
        label_count, family_count = len(set(self.labels)), len(set(self.families))
        if min(label_count, family_count) < 2:
            raise InputError(
                "Training requires at least 2 labels and 2 unrelated families; "
                f"got {label_count} and {family_count}."
            )
        center, scale = self._fit_scaling()
        # Round now, so that a model file stores the landmarks losslessly as float16.
        X = ((self.X - center) / scale).clip(-_MAX_FLOAT16, _MAX_FLOAT16).astype(np.float16)
        class_totals = pd.Series(self.weights).groupby(self.labels).transform("sum").to_numpy()
        w = self.weights / class_totals**_CLASS_BALANCE_EXPONENT
        w *= self.weights.sum() / w.sum()

        selection = select_sigma(X, self.labels, groups=self.families, sample_weight=w)
        kda = KernelDiscriminantAnalysis(
            selection.sigma, selection.alpha, n_landmarks=_LANDMARK_COUNT
        )
        kda.fit(X, self.labels, w, self.families)
        coefficients, offsets = _compute_affine_scores(kda)
        # List the known locations first, from the inside of the cell out.
        ordered_labels = [*PSORTB_NAMES, *kda.classes_]
        class_order = np.argsort([ordered_labels.index(label) for label in kda.classes_])
        model = Model(
            classes=kda.classes_[class_order].tolist(),
            features=self.feature_set,
            needs_profiles=self.needs_profiles,
            encoder=self.encoder,
            sigma=selection.sigma,
            centre=center,
            scale=scale,
            landmarks=(kda.X_fit_ + kda.mean_).astype(np.float16).astype(float),
            coefficients=coefficients[:, class_order],
            offsets=offsets[class_order],
        )
        return TrainingResult(model, kda, selection)

    def make_splits(self, groups: np.ndarray, seed: int = 0) -> list[Split]:
        """Return five stratified folds that keep each of `groups` whole."""
        family_count = len(set(self.families))
        max_class_size = pd.Series(self.labels).value_counts().max()
        if family_count < _MIN_FAMILY_COUNT or max_class_size < _FOLD_COUNT:
            raise InputError(
                f"Cross-validation requires {_MIN_FAMILY_COUNT} unrelated families and a class of "
                f"{_FOLD_COUNT} rows; got {family_count} families, and at most {max_class_size} "
                "rows per class."
            )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The least populated class")
            return make_splits(_FOLD_COUNT, self.labels, groups, seed)

    def predict_out_of_fold(self, splits: list[Split]) -> pd.DataFrame:
        """Return each row's probabilities from a model scaled, tuned and fitted without it."""
        X, fold_tables = self.X, []
        for train, test in splits:
            model = self.select_rows(train).train_model().model
            probabilities = model.predict_from_features(X[test])
            fold_tables.append(pd.DataFrame(probabilities, index=test, columns=model.classes))
        return pd.concat(fold_tables).fillna(0).sort_index()

    def _fit_scaling(self) -> tuple[np.ndarray, np.ndarray]:
        """Give each block total variance 1, and equalize its columns unless they share a unit."""
        centers, scales = [], []
        for block in self.feature_blocks:
            center = np.average(block, axis=0, weights=self.weights)
            variances = np.average((block - center) ** 2, axis=0, weights=self.weights)
            if self.feature_set in PROFILE_FEATURE_SETS:
                variances[:] = variances.mean()
            is_constant = np.ptp(block, axis=0) == 0
            centers.append(center)
            scales.append(np.sqrt(np.where(is_constant, 1, variances) * len(variances)))
        return np.concatenate(centers), np.concatenate(scales)


def _compute_affine_scores(kda: KernelDiscriminantAnalysis) -> tuple[np.ndarray, np.ndarray]:
    """Return the coefficients and offsets that map kernel values to calibrated class scores."""
    # The scores are affine in the coordinates, which are affine in the kernel values.
    points = np.vstack([np.zeros_like(kda.intercept_), kda.intercept_, kda.dual_coef_])
    scores = compute_gaussian_scores(points, kda.discriminant_) / kda.temperature_
    origin_scores, offsets, landmark_scores = scores[0], scores[1], scores[2:]
    return landmark_scores - origin_scores, offsets
