"""Chapter 10's comparison of PPCA and PCA before an SVM, on ovarian spectra. Requires mat-io."""

import warnings

import numpy as np
import pandas as pd
from matio import load_from_mat
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kdaloc import ProbabilisticPCA
from kdaloc.proteins.downloads import SOURCES, fetch_file
from kdaloc.studies import stored

SPLIT_COUNT, COMPONENT_COUNT = 100, 10
REDUCTIONS = {
    "PCA": PCA(COMPONENT_COUNT, random_state=0),
    "PCA, whitened": PCA(COMPONENT_COUNT, whiten=True, random_state=0),
    "PPCA": ProbabilisticPCA(COMPONENT_COUNT),
    "PPCA, 5 steps of EM": ProbabilisticPCA(COMPONENT_COUNT, solver="em", max_iter=5),
}
CLASSIFIERS = {
    "linear": SVC(kernel="linear"),
    "Gaussian, width from the data": SVC(gamma="scale"),
    "Gaussian, fixed width": SVC(gamma=1 / COMPONENT_COUNT),
    "Gaussian, inputs standardised": make_pipeline(StandardScaler(), SVC()),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)  # one model stops early on purpose
    warnings.filterwarnings("ignore", "Failed to convert MCOS")
    file_name = "ovariancancer.mat"
    mat_table = load_from_mat(fetch_file(file_name))["ovariancancer"]
    *columns, labels = mat_table.properties["data"].ravel()
    X, y = np.hstack(columns).astype(float), np.concatenate(labels.ravel())
    rows = []
    splitter = StratifiedShuffleSplit(SPLIT_COUNT, test_size=0.3, random_state=0)
    for split, (train, test) in enumerate(splitter.split(X, y)):
        for reduction, reducer in REDUCTIONS.items():
            Z = reducer.fit(X[train]).transform(X)
            for classifier_name, classifier in CLASSIFIERS.items():
                accuracy = classifier.fit(Z[train], y[train]).score(Z[test], y[test])
                rows.append((split, reduction, classifier_name, accuracy))
    table = pd.DataFrame(rows, columns=["split", "reduction", "SVM", "accuracy"])
    stored.save_tables("spectra", {"splits": table}, {file_name: SOURCES[file_name].sha256})
