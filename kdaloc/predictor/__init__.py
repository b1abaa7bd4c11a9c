"""The predictor: its model file, training, prediction and evaluation."""
