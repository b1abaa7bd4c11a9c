# %% [markdown]
# # Assignment 1: Featurization
#
# You will turn alignments into profiles and profiles into vectors, design three features that the book does not have, and find out which of them help.
#
# **You need** chapters 1 and 2. **Time:** about two hours. Write each answer with NumPy and SciPy, without calling kdaloc. The check below each answer is an example; marking also tries other inputs.

# %%
import numpy as np
import pandas as pd
from Bio.SeqUtils.ProtParamData import kd
from scipy.special import expit
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from kdaloc import load_dataset
from kdaloc.exercises import attempt, expect

SEED = 0
rng = np.random.default_rng(SEED)
AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
proteins = load_dataset("gram-negative")
sample = rng.permutation(len(proteins))[:600]

# %% [markdown]
# ## 1. A profile from an alignment (2 points)
#
# Chapter 2 built a toy profile with a flat background and no gaps. Write the general version. `family` is a list of aligned strings of length $L$, in which `-` is a gap, and `background` holds the 20 frequencies $b_j$. If $c_{ij}$ counts amino acid $j$ at position $i$, and $n_i$ sequences have a residue there, then with $\beta$ pseudocounts
#
# $$
# q_{ij} = \frac{c_{ij} + \beta b_j}{n_i + \beta}, \qquad M_{ij} = 2 \log_2 \frac{q_{ij}}{b_j}.
# $$
#
# Return the $L \times 20$ array $M$.

# %% answer="log_odds"
def log_odds(family, background, pseudocounts):
    ### BEGIN SOLUTION
    counts = np.array([[column.count(a) for a in AMINO_ACIDS] for column in zip(*family, strict=True)])
    q = (counts + pseudocounts * background) / (counts.sum(axis=1, keepdims=True) + pseudocounts)
    return 2 * np.log2(q / background)
    ### END SOLUTION

# %% check="log_odds" points=2
M = attempt(log_odds, ["A", "-"], np.full(20, 0.05), 1)
expect(M[0, 1], -2, "R was never seen. With one residue and one pseudocount, q is half of b.", {"A gap is not a residue, so it does not count towards n.": 2 * np.log2(1 / 3), "Use logarithms to base 2.": 2 * np.log(0.5)})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 1])
for _ in range(4):
    family = ["".join(hidden.choice(list("ARNDV--"), 6)) for _ in range(5)]
    b, beta = hidden.dirichlet(np.ones(20)), hidden.uniform(1, 9)
    columns = ["".join(c).replace("-", "") for c in zip(*family, strict=True)]
    right = [[2 * np.log2((c.count(a) / b[j] + beta) / (len(c) + beta)) for j, a in enumerate(AMINO_ACIDS)] for c in columns]
    expect(attempt(log_odds, family, b, beta), right)
### END HIDDEN TESTS

# %% [markdown]
# ## 2. One lag of PsePSSM (2 points)
#
# For a scaled profile `P` with $L$ rows, return the mean squared difference between rows that are `lag` apart, for each column (equation 2.4). If there is no such pair of rows, return NaN for each column.

# %% answer="lag_differences"
def lag_differences(P, lag):
    ### BEGIN SOLUTION
    if lag >= len(P):
        return np.full(P.shape[1], np.nan)
    return ((P[:-lag] - P[lag:]) ** 2).mean(axis=0)
    ### END SOLUTION

# %% check="lag_differences" points=2
column = np.array([[0.0], [1], [3]])
expect(attempt(lag_differences, column, 1), [2.5], "The differences are 1 and 2.", {"Divide by the number of pairs, which is less than L.": [5 / 3]})
expect(attempt(lag_differences, column, 3), [np.nan], "Three rows have no pair at lag 3.")
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 2])
for _ in range(4):
    P, lag = hidden.random((hidden.integers(8, 30), 20)), hidden.integers(2, 8)
    expect(attempt(lag_differences, P, lag), sum((P[i] - P[i + lag]) ** 2 for i in range(len(P) - lag)) / (len(P) - lag))
### END HIDDEN TESTS

# %% [markdown]
# ## 3. Which amino acid follows which? (3 points)
#
# PsePSSM compares each column only with itself. Return the matrix whose entry $(j, k)$ is the mean, over the pairs of rows, of $(P_{ij} - \bar P_j)(P_{i + \text{lag}, k} - \bar P_k)$. The means $\bar P$ are over all rows, and `lag` is less than $L$.

# %% answer="cross_covariance"
def cross_covariance(P, lag):
    ### BEGIN SOLUTION
    centred = P - P.mean(axis=0)
    return centred[:-lag].T @ centred[lag:] / (len(P) - lag)
    ### END SOLUTION

# %% check="cross_covariance" points=3
expect(attempt(cross_covariance, np.array([[3.0, 0], [0, 3], [0, 0]]), 1), [[-0.5, 2.5], [-0.5, -2]], "Centre the columns first.", {"The row of the result belongs to the earlier position.": [[-0.5, -0.5], [2.5, -2]]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 3])
for _ in range(4):
    P, lag = hidden.random((hidden.integers(8, 30), 20)), hidden.integers(1, 6)
    expect(attempt(cross_covariance, P, lag), np.mean([np.outer(P[i] - P.mean(0), P[i + lag] - P.mean(0)) for i in range(len(P) - lag)], axis=0))
### END HIDDEN TESTS

# %% [markdown]
# ## 4. The ends of the chain (3 points)
#
# Signals lie at fixed distances from the ends. `segments` is a list of `(start, stop)` pairs, read as Python reads a slice, so `(-20, None)` is the last 20 rows. Return the column means of each segment, joined into one vector. A protein may be too short to have any row in a segment: use the means of the whole protein there.

# %% answer="segment_means"
def segment_means(P, segments):
    ### BEGIN SOLUTION
    parts = [P[start:stop] for start, stop in segments]
    return np.concatenate([(part if len(part) else P).mean(axis=0) for part in parts])
    ### END SOLUTION

# %% check="segment_means" points=3
expect(attempt(segment_means, np.array([[0.0], [2], [7]]), [(0, 2), (-1, None), (5, 9)]), [1, 7, 3], "The last segment is empty, so it gets the overall mean.", {"Zero would claim that the segment has none of any amino acid.": [1, 7, 0]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 4])
for _ in range(4):
    P, stop = hidden.random((hidden.integers(12, 24), 20)), hidden.integers(2, 10)
    expect(attempt(segment_means, P, [(0, stop), (10, 30), (25, 60), (-stop, None)]), np.hstack([P[:stop].mean(0), P[10:].mean(0), P.mean(0), P[::-1][:stop].mean(0)]))
### END HIDDEN TESTS

# %% [markdown]
# ## 5. The hydrophobic moment (3 points)
#
# A helix with one oily face has a large *hydrophobic moment*. For a window of $w$ values $h_0, \dots, h_{w-1}$, and an angle $\theta$ between neighbours, it is $\lvert \sum_k h_k e^{i k \theta} \rvert / w$. Return the largest moment over all the windows of `values`. The angle is in degrees, and there are at least $w$ values.

# %% answer="largest_moment"
def largest_moment(values, angle, window):
    ### BEGIN SOLUTION
    turns = np.exp(1j * np.radians(angle) * np.arange(window))
    return np.abs(np.convolve(values, turns[::-1], "valid")).max() / window
    ### END SOLUTION

# %% check="largest_moment" points=3
expect(attempt(largest_moment, np.array([1.0, 1, 1, -3]), 180, 2), 2, "At 180 degrees, the moment of two values is half their difference. Is your angle in radians?", {"The last window counts too.": 0, "Divide by the length of the window.": 4})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 5])
for _ in range(4):
    h, angle, w = hidden.normal(size=25), hidden.uniform(80, 170), hidden.integers(5, 12)
    k = np.arange(w) * angle * np.pi / 180
    expect(attempt(largest_moment, h, angle, w), max(np.hypot(h[i : i + w] @ np.cos(k), h[i : i + w] @ np.sin(k)) for i in range(26 - w)) / w)
### END HIDDEN TESTS

# %% [markdown]
# ## 6. What does a lag measure? (4 points, written)
#
# Show that, for a long protein, the result of question 2 is about $2 (v_j - c_{jj})$, where $v_j$ is the column's variance and $c$ is the result of question 3. What does it tend to at long lags, and what does that say about PsePSSM's 980 lag features?
#
# *Marks: 2 for the derivation, with its approximation named; 1 for the limit; 1 for the consequence.*

# %% [markdown] written="lags" points=4
# === BEGIN SOLUTION ===
#
# Subtract the column's mean from both rows and expand the square. The two squared terms each average to about $v_j$, since they leave out only `lag` of the rows, and the cross term is $-2 c_{jj}$. Distant rows are nearly independent, so $c_{jj} \to 0$ and the feature tends to $2 v_j$. Most of the 980 are therefore noisy copies of the same 20 variances.
#
# === END SOLUTION ===

# %% [markdown]
# ## An experiment
#
# Run this once your functions pass. It scores each feature set with the same classifier, on your class's sample of proteins.

# %%
profiles = [expit(proteins.profiles[i].scores) for i in sample]
hydropathy = [np.array([kd.get(a, 0) for a in proteins.sequences[i]]) for i in sample]
feature_sets = {
    "means": [P.mean(axis=0) for P in profiles],
    "lags 1 to 4": [np.hstack([lag_differences(P, lag) for lag in range(1, 5)]) for P in profiles],
    "cross covariance": [cross_covariance(P, 1).ravel() for P in profiles],
    "segments": [segment_means(P, [(0, None), (0, 15), (10, 30), (25, 60), (-20, None)]) for P in profiles],
    "two moments": [[largest_moment(h, angle, min(11, len(h))) for angle in (100, 180)] for h in hydropathy],
}
svm = make_pipeline(StandardScaler(), SVC())
scores = {name: cross_val_score(svm, np.nan_to_num(X), proteins.labels[sample]) for name, X in feature_sets.items()}
pd.DataFrame(scores).agg(["mean", "sem"]).T.round(3)

# %% [markdown]
# ## 7. Which features help, and why? (4 points, written)
#
# Which differences in the table are larger than the noise? Explain the best feature set in terms of how proteins are sorted, and give one reason why all these scores may be too high for a protein from a new genome.
#
# *Marks: 1 for using the standard errors; 2 for the biology; 1 for the caveat.*

# %% [markdown] written="ranking" points=4
# === BEGIN SOLUTION ===
#
# Gaps of less than about two standard errors, some four points, mean little. The segments should be at or near the top: a signal peptide occupies the first 15 to 30 residues and is diluted in any average over the whole chain. The two moments alone are far behind. The folds ignore families, so many test proteins have a close relative in training.
#
# === END SOLUTION ===
