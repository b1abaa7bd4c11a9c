"""Chapter 6's comparison of the rules for sigma, on proteins and on scikit-learn's data."""

import numpy as np
from sample_sets import compute_checksums, load_paper_sets, load_sample_sets
from sklearn import datasets
from sklearn.preprocessing import scale

from kdaloc.studies import stored, widths

if __name__ == "__main__":
    sets = load_paper_sets()
    for name in "gram-positive", "gram-negative":
        sets |= load_sample_sets(name, name)
    for name in "iris", "wine", "breast_cancer", "digits":
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        has_mixed_units = name in ("wine", "breast_cancer")
        X = scale(X) if has_mixed_units else X
        sets[name.replace("_", " ")] = X, y, np.arange(len(y))
    results = {name: {"rules": widths.compare_rules(*data)} for name, data in sets.items()}
    stored.save_tables("widths", stored.concatenate_runs(results, "set"), compute_checksums())
