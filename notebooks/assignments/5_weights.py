# %% [markdown]
# # Assignment 5: Weighted estimates
#
# You will build weights, weighted measures and family folds, and use them to ask how much of a score is owed to relatives.
#
# **You need** chapters 8 and 9. **Time:** two to three hours. Write each answer with NumPy and SciPy, without calling kdaloc. The check below each answer is an example; marking also tries other inputs.

# %%
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from kdaloc import PSSMS, find_families, load_dataset
from kdaloc.exercises import attempt, expect

SEED = 0
rng = np.random.default_rng(SEED)
proteins = load_dataset("gram-negative")
sample = rng.permutation(len(proteins))[:900]

# %% [markdown]
# ## 1. A triangular kernel (2 points)
#
# Estimate the density at each row of `X` as the sum, over all rows and itself, of $\max(0, 1 - r / h)$, where $r$ is the distance. Return one over the density, scaled so that the weights have mean 1.

# %% answer="triangular_weights"
def triangular_weights(X, h):
    ### BEGIN SOLUTION
    w = 1 / np.maximum(0, 1 - cdist(X, X) / h).sum(axis=1)
    return w / w.mean()
    ### END SOLUTION

# %% check="triangular_weights" points=2
expect(attempt(triangular_weights, np.array([[0.0], [1], [9]]), 2), [6 / 7, 6 / 7, 9 / 7], "The densities are 1.5, 1.5 and 1.", {"Scale the weights to mean 1.": [2 / 3, 2 / 3, 1], "Those are densities, not their inverses.": [9 / 8, 9 / 8, 3 / 4]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 1])
for _ in range(4):
    from sklearn.neighbors import KernelDensity

    X, h = hidden.normal(size=(20, 2)), hidden.uniform(0.7, 2)
    w = np.exp(-KernelDensity(kernel="linear", bandwidth=h).fit(X).score_samples(X))
    expect(attempt(triangular_weights, X, h), 20 * w / w.sum())
### END HIDDEN TESTS

# %% [markdown]
# ## 2. Weights with no bandwidth (3 points)
#
# For aligned sequences, the position-based scheme of Henikoff and Henikoff needs no distance. Each column has one unit of weight. It is split equally among the different letters in the column, and each letter's part equally among the sequences that have it. Return each sequence's mean share over the columns.

# %% answer="position_weights"
def position_weights(family):
    ### BEGIN SOLUTION
    columns = list(zip(*family, strict=True))
    return np.mean([[1 / len(set(c)) / c.count(letter) for letter in c] for c in columns], axis=0)
    ### END SOLUTION

# %% check="position_weights" points=3
expect(attempt(position_weights, ["AK", "AK", "CK"]), [7 / 24, 7 / 24, 10 / 24], "The first column gives 1/4, 1/4 and 1/2, and the second gives a third each.", {"Divide by the number of different letters too.": [5 / 12, 5 / 12, 8 / 12]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 2])
for _ in range(4):
    letters = hidden.choice(list("ACDE"), (6, 9))
    shares = [1 / counts[inverse] / len(counts) for _, inverse, counts in (np.unique(c, return_inverse=True, return_counts=True) for c in letters.T)]
    expect(attempt(position_weights, ["".join(row) for row in letters]), sum(shares) / 9)
### END HIDDEN TESTS

# %% [markdown]
# ## 3. A weighted correlation (3 points)
#
# `truth` and `called` are arrays of True and False. Return Matthews' correlation (equation 1.2) with each count replaced by a sum of weights, or 0 if its denominator is 0.

# %% answer="weighted_mcc"
def weighted_mcc(truth, called, w):
    ### BEGIN SOLUTION
    TP, FN, FP, TN = (w[(truth == a) & (called == b)].sum() for a in (True, False) for b in (True, False))
    bottom = np.sqrt((TP + FP) * (TP + FN) * (TN + FP) * (TN + FN))
    return (TP * TN - FP * FN) / bottom if bottom else 0
    ### END SOLUTION

# %% check="weighted_mcc" points=3
truth = np.array([True, True, False])
expect(attempt(weighted_mcc, truth, np.array([True, False, False]), np.array([1.0, 3, 1])), 0.25, "TP = 1, FN = 3, FP = 0 and TN = 1.", {"The weights are missing.": 0.5})
expect(attempt(weighted_mcc, truth, np.ones(3, bool), np.ones(3)), 0, "A constant call has no correlation.")
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 3])
for _ in range(4):
    from sklearn.metrics import matthews_corrcoef

    truth, called, w = np.arange(30) % 3 == 0, hidden.random(30) < 0.5, hidden.random(30)
    expect(attempt(weighted_mcc, truth, called, w), matthews_corrcoef(truth, called, sample_weight=w))
### END HIDDEN TESTS

# %% [markdown]
# ## 4. An error bar for families (3 points)
#
# Relatives are right or wrong together, so families are the independent units. With $p$ the weighted mean of `correct`, give each family the total $u_f = \sum_{i \in f} w_i (\text{correct}_i - p)$. Return the standard error $\sqrt{\sum_f u_f^2} \,/ \sum_i w_i$. Families are any whole numbers.

# %% answer="family_error"
def family_error(correct, w, families):
    ### BEGIN SOLUTION
    residuals = w * (correct - np.average(correct, weights=w))
    return np.sqrt(sum(residuals[families == f].sum() ** 2 for f in np.unique(families))) / w.sum()
    ### END SOLUTION

# %% check="family_error" points=3
expect(attempt(family_error, np.array([1, 1, 0, 0]), np.ones(4), np.array([4, 4, 9, 9])), 8**-0.5, "The two totals are 1 and -1.", {"That treats the four rows as independent. Add within each family before squaring.": 0.25})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 4])
for _ in range(4):
    correct, w, f = hidden.integers(0, 2, 30), hidden.random(30), 5 * hidden.integers(0, 8, 30)
    r = w / w.sum() * (correct - w @ correct / w.sum())
    expect(attempt(family_error, correct, w, f), np.sqrt(r @ (f[:, None] == f) @ r))
### END HIDDEN TESTS

# %% [markdown]
# ## 5. Family folds (2 points)
#
# Deal whole families into `k` folds: take them from the largest down, and give each to the fold that has the fewest rows so far. Break ties by the lower family number, and by the lower fold number. Return each row's fold.

# %% answer="family_folds"
def family_folds(families, k):
    ### BEGIN SOLUTION
    _, inverse, sizes = np.unique(families, return_inverse=True, return_counts=True)
    loads, folds = np.zeros(k), np.zeros(len(sizes), int)
    for family in np.argsort(-sizes, kind="stable"):
        folds[family] = loads.argmin()
        loads[folds[family]] += sizes[family]
    return folds[inverse]
    ### END SOLUTION

# %% check="family_folds" points=2
expect(attempt(family_folds, np.array([3, 8, 8, 8, 5]), 2), [1, 0, 0, 0, 1], "Family 8 goes first, and fills fold 0.", {"Choose the emptiest fold; do not take them in turn.": [1, 0, 0, 0, 0]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 5])
for _ in range(4):
    f, k = list(2 * hidden.integers(0, 15, 50)), hidden.integers(3, 6)
    dealt = [[] for _ in range(k)]
    for family in sorted(set(f), key=lambda name: (-f.count(name), name)):
        min(dealt, key=len).extend([family] * f.count(family))
    expect(attempt(family_folds, np.array(f), k), [[name in fold for fold in dealt].index(True) for name in f])
### END HIDDEN TESTS

# %% [markdown]
# ## 6. What are weighted rows worth? (4 points, written)
#
# Take $n$ independent outcomes with the same variance $v$. Derive the variance of their weighted mean, and from it the effective sample size. What is that size when one weight is a million and 999 weights are 1?
#
# *Marks: 2 for the variance; 1 for the size; 1 for the example and its meaning.*

# %% [markdown] written="size" points=4
# === BEGIN SOLUTION ===
#
# The weighted mean is $\sum_i w_i x_i / \sum_i w_i$. Variances of independent terms add, so its variance is $v \sum_i w_i^2 / (\sum_i w_i)^2$. A plain mean of $m$ outcomes has $v / m$, so $m = (\sum_i w_i)^2 / \sum_i w_i^2$. In the example that is 1.002: the estimate is the outcome of a single row.
#
# === END SOLUTION ===

# %% [markdown]
# ## An experiment
#
# Run this once your functions pass. The classifier is the nearest neighbour, which leans on relatives as hard as any can.

# %%
X, y = PSSMS().transform([proteins.profiles[i] for i in sample]), proteins.labels[sample]
families = find_families([proteins.sequences[i] for i in sample])
weights = {"none": np.ones(len(y)), "1 / family size": 1 / np.bincount(families)[families], "triangular": triangular_weights(X, np.median(pdist(X)) / 2)}
rows = {}
for split, folds in {"plain": np.arange(len(y)) % 5, "family": family_folds(families, 5)}.items():
    called = cross_val_predict(KNeighborsClassifier(1), X, y, cv=PredefinedSplit(folds))
    for name, w in weights.items():
        rows[split, name] = [np.average(called == y, weights=w), family_error(called == y, w, families), weighted_mcc(y == "periplasm", called == "periplasm", w)]
pd.DataFrame(rows, index=["accuracy", "standard error", "MCC of periplasm"]).T.rename_axis(["folds", "weights"]).round(3)

# %% [markdown]
# ## 7. Which number would you report? (4 points, written)
#
# A colleague will run the classifier on proteins from families that nobody has studied. Which row should they be given, and why? Explain separately what changing the folds does, and what changing the weights does.
#
# *Marks: 1 for the row, with its error; 1 for the folds; 1 for the weights; 1 for a remaining doubt.*

# %% [markdown] written="report" points=4
# === BEGIN SOLUTION ===
#
# Family folds with one over the family size, quoted with its standard error. The folds change the predictions, by taking each test protein's relatives out of the training set. The weights leave the predictions alone, and change how much each counts, so that a large family is one case. The estimate still assumes that unstudied families resemble the studied ones, and that the locations have these proportions.
#
# === END SOLUTION ===
