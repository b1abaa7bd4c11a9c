"""The cross-validated scores behind `kdaloc evaluate`."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from kdaloc.features.table import read_feature_table
from kdaloc.io.delimited import write_rows
from kdaloc.learning.estimates import Estimate, Split, bootstrap_quality
from kdaloc.learning.tuning import Selection
from kdaloc.predictor.training import TrainingSet, load_training_proteins


@dataclass(frozen=True, eq=False)
class EvaluationData:
    """A training set, with what a report needs to know about its source."""

    training_set: TrainingSet
    ids: list[str]
    duplicate_groups: np.ndarray  # identical rows, which even the plain folds keep together
    feature_columns: list[str] | None  # None unless the source is a feature table


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The scores of the training procedure, and one fold's model for the figures."""

    estimates: dict[str, Estimate]  # by protocol
    majority_accuracy: float
    predictions: pd.DataFrame  # a row per input row, with its out-of-fold probabilities
    first_split: Split  # of the family folds
    selection: Selection  # tuned on the training rows of `first_split`
    coordinates: np.ndarray  # of all rows, under the KDA fitted on those training rows

    def write_predictions(self, path: Path) -> None:
        """Write `predictions` as a TSV file."""
        table = self.predictions.round(4)
        with path.open("w", encoding="utf-8", newline="") as stream:
            write_rows(stream, [table.columns, *table.itertuples(index=False)])


def load_evaluation_data(
    source: str, feature_set: str, label: str | None = None, encoder: str | None = None
) -> EvaluationData:
    """Load a feature table, a directory of proteins or a named data set."""
    if Path(source).is_file():
        table = read_feature_table(Path(source), label)
        training_set = TrainingSet.from_table(table)
        return EvaluationData(training_set, table.ids, table.duplicate_groups, table.columns)
    dataset = load_training_proteins(source, feature_set)
    training_set = TrainingSet.from_dataset(dataset, feature_set, encoder)
    return EvaluationData(training_set, dataset.ids, dataset.groups, None)


def evaluate_training(data: EvaluationData, seed: int = 0) -> Evaluation:
    """Cross-validate in family folds, in plain folds, and with permuted labels as a control."""
    training_set = data.training_set
    y, w, families = training_set.labels, training_set.weights, training_set.families
    family_splits = training_set.make_splits(families, seed)
    probabilities = training_set.predict_out_of_fold(family_splits)
    family_predicted = plain_predicted = _choose_labels(probabilities)
    if len(set(families)) != len(set(data.duplicate_groups)):
        plain_predicted = _predict_labels(training_set, data.duplicate_groups, seed)
    permuted_y = np.random.default_rng(seed).permutation(y)
    control_predicted = _predict_labels(replace(training_set, labels=permuted_y), families, seed)

    estimates = {
        "plain folds": bootstrap_quality(y, plain_predicted, None, families),
        "plain folds, weighted": bootstrap_quality(y, plain_predicted, w, families),
        "family folds": bootstrap_quality(y, family_predicted, None, families),
        "family folds, weighted": bootstrap_quality(y, family_predicted, w, families),
        "control: shuffled labels": bootstrap_quality(
            permuted_y, control_predicted, None, families
        ),
    }
    columns = {
        "id": data.ids,
        "label": y,
        "predicted": family_predicted,
        "predicted_in_plain_folds": plain_predicted,
        "family": families,
        "weight": w,
    }
    train, _ = family_splits[0]
    model, kda, selection = training_set.select_rows(train).train_model()
    return Evaluation(
        estimates=estimates,
        majority_accuracy=float(pd.Series(y).value_counts(normalize=True).max()),
        predictions=pd.concat([pd.DataFrame(columns), probabilities], axis=1),
        first_split=family_splits[0],
        selection=selection,
        coordinates=kda.transform(model.scale_features(training_set.X)),
    )


def _predict_labels(training_set: TrainingSet, groups: np.ndarray, seed: int) -> np.ndarray:
    splits = training_set.make_splits(groups, seed)
    return _choose_labels(training_set.predict_out_of_fold(splits))


def _choose_labels(probabilities: pd.DataFrame) -> np.ndarray:
    return probabilities.idxmax(axis=1).to_numpy(str)
