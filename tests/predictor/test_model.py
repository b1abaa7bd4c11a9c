import json
from dataclasses import replace

import numpy as np
import pytest

from kdaloc import InputError, load_model
from kdaloc.predictor.training import TrainingSet


@pytest.fixture
def training_set(blobs):
    return TrainingSet([blobs[0]], blobs[1], np.ones(50), np.arange(50), "fast")


@pytest.fixture
def model_path(training_set, tmp_path):
    training_set.train_model().model.save(tmp_path / "model")
    return tmp_path / "model"


def test_saved_model_equals_the_estimator(training_set, model_path):
    model, queries = load_model(model_path), np.random.default_rng(0).normal(size=(30, 4))
    expected = training_set.train_model().kda.predict_proba((queries - model.centre) / model.scale)
    np.testing.assert_allclose(model.predict_from_features(queries), expected, atol=1e-9)


def test_out_of_fold_predictions_ignore_test_labels(training_set):
    splits = training_set.make_splits(training_set.families)
    _, test = splits[0]
    labels = training_set.labels.copy()
    labels[test] = "a"
    expected = training_set.predict_out_of_fold(splits).iloc[test]
    actual = replace(training_set, labels=labels).predict_out_of_fold(splits).iloc[test]
    np.testing.assert_array_equal(actual, expected)


def test_inconsistent_model_error_names_the_array(model_path):
    model = load_model(model_path)
    replace(model, coefficients=model.coefficients[:, :2]).save(model_path)
    with pytest.raises(InputError, match=r"coefficients has shape \(50, 2\); expected \(50, 3\)"):
        load_model(model_path)


def test_corrupt_file_is_rejected_or_loads_unchanged(model_path):
    content, expected = model_path.read_bytes(), load_model(model_path).coefficients
    for offset in range(0, len(content), 37):
        model_path.write_bytes(
            content[:offset] + bytes([content[offset] ^ 255]) + content[offset + 1 :]
        )
        try:
            np.testing.assert_array_equal(load_model(model_path).coefficients, expected)
        except InputError as error:
            assert "damaged" in str(error)
    model_path.write_bytes(content[:-9])
    with pytest.raises(InputError, match="damaged"):
        load_model(model_path)


@pytest.mark.parametrize(
    ("header", "cause"),
    [(json.dumps({"format": 99}), "newer release"), (np.array([{}]), "damaged")],
)
def test_newer_format_and_pickles_are_rejected(tmp_path, header, cause):
    np.savez(tmp_path / "m.npz", header=header)
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "m.npz")
