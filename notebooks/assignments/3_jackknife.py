# %% [markdown]
# # Assignment 3: The jackknife and leakage
#
# You will derive a closed-form jackknife for a model that the book does not cover, build a leak on purpose, and then catch it.
#
# **You need** chapters 3 and 4. **Time:** two to three hours. Write each answer with NumPy and SciPy, without calling kdaloc. The check below each answer is an example; marking also tries other inputs. Labels `y` are the numbers 0 to $C - 1$.

# %%
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from kdaloc import PsePSSM, load_dataset
from kdaloc.exercises import attempt, expect

SEED = 0
rng = np.random.default_rng(SEED)
proteins = load_dataset("gram-negative")
sample = np.concatenate([rng.permutation(np.flatnonzero(proteins.labels == name))[:20] for name in ("outer_membrane", "extracellular")])
features, labels = PsePSSM().transform([proteins.profiles[i] for i in sample]), np.repeat([0, 1], 20)

# %% [markdown]
# ## 1. Leave one out (2 points)
#
# Kernel ridge regression *without* an intercept has coefficients $a = (K + \alpha I)^{-1} t$ for a vector of targets $t$, and predicts $k(x)^\top a$. Follow the steps of chapter 4 to get each row's prediction from a fit without it. Invert one matrix, once.

# %% answer="left_out"
def left_out(K, t, alpha):
    ### BEGIN SOLUTION
    H = np.linalg.inv(K + alpha * np.eye(len(K)))
    return t - H @ t / H.diagonal()
    ### END SOLUTION

# %% check="left_out" points=2
expect(attempt(left_out, np.array([[1, 0.5], [0.5, 1]]), np.array([4.0, 8]), 1), [2, 1], "Fitted to the second row alone, a = 8 / 2, and the first row's prediction is half of that.", {"Those are the errors, not the predictions.": [2, 7], "Those are the fitted values: no row was left out.": [44 / 15, 64 / 15]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 1])
for _ in range(4):
    K, t, alpha = np.cov(hidden.normal(size=(8, 12))), hidden.normal(size=8), hidden.uniform(0.1, 2)
    expect(attempt(left_out, K, t, alpha), [K[i, r] @ np.linalg.solve(K[np.ix_(r, r)] + alpha * np.eye(7), t[r]) for i, r in enumerate(~np.eye(8, dtype=bool))])
### END HIDDEN TESTS

# %% [markdown]
# ## 2. Leave a family out (3 points)
#
# Do the same when all the rows with one value of `groups` leave together. The groups are any whole numbers, in any order. You may solve one small system for each group.

# %% answer="groups_left_out"
def groups_left_out(K, t, alpha, groups):
    ### BEGIN SOLUTION
    H, predicted = np.linalg.inv(K + alpha * np.eye(len(K))), np.empty(len(t))
    for group in np.unique(groups):
        S = groups == group
        predicted[S] = t[S] - np.linalg.solve(H[np.ix_(S, S)], H[S] @ t)
    return predicted
    ### END SOLUTION

# %% check="groups_left_out" points=3
twins = np.array([[1.0, 1, 0], [1, 1, 0], [0, 0, 1]])
expect(attempt(groups_left_out, twins, np.array([6.0, 6, 2]), 1, np.array([7, 7, 3])), [0, 0, 0], "Once a group has left, nothing like it remains.", {"Each twin is still being predicted from the other.": [3, 3, 0]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 2])
for _ in range(4):
    K, t, alpha, g = np.cov(hidden.normal(size=(9, 12))), hidden.normal(size=9), hidden.uniform(0.1, 2), hidden.permutation([2, 2, 2, 2, 5, 5, 9, 9, 40])
    expect(attempt(groups_left_out, K, t, alpha, g), [K[i, r] @ np.linalg.solve(K[np.ix_(r, r)] + alpha * np.eye(r.sum()), t[r]) for i, r in enumerate(g[:, None] != g)])
### END HIDDEN TESTS

# %% [markdown]
# ## 3. Everything inside the loop (4 points)
#
# This classifier has two classes and two stages. It *projects* onto the `keep` columns in which the two class means are furthest apart, and then takes the nearer class mean. Return the label that each row gets in an honest jackknife. Refitting in a loop is fine.

# %% answer="honest_jackknife"
def honest_jackknife(X, y, keep):
    ### BEGIN SOLUTION
    predicted = []
    for i in range(len(y)):
        rest = np.arange(len(y)) != i
        means = np.array([X[rest & (y == c)].mean(axis=0) for c in (0, 1)])
        columns = np.argsort(-np.abs(means[0] - means[1]))[:keep]
        predicted.append(cdist(X[[i]][:, columns], means[:, columns]).argmin())
    return np.array(predicted)
    ### END SOLUTION

# %% check="honest_jackknife" points=4
small = np.array([[0, 9.0], [0, 1], [0, 1], [2, 0], [2, 0], [2, 0]])
expect(attempt(honest_jackknife, small, np.repeat([0, 1], 3), 1), [0, 1, 1, 1, 1, 1], "Work through the fold without the first row: which column does it keep?")
small[0, 0] = 3
expect(attempt(honest_jackknife, small, np.repeat([0, 1], 3), 1)[0], 1, "The second column stands out only because of the first row. Did that row help to choose it?")
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 3])
for _ in range(4):
    from sklearn.neighbors import NearestCentroid

    X, y, keep = hidden.normal(size=(16, 60)), hidden.permutation(np.arange(16) % 2), hidden.integers(2, 8)
    right = []
    for i, r in enumerate(~np.eye(16, dtype=bool)):
        best = np.ptp(NearestCentroid().fit(X[r], y[r]).centroids_, axis=0).argsort()[-keep:]
        right.append(NearestCentroid().fit(X[r][:, best], y[r]).predict(X[[i]][:, best])[0])
    expect(attempt(honest_jackknife, X, y, keep), right)
### END HIDDEN TESTS

# %% [markdown]
# ## 4. How surprising is a score? (2 points)
#
# Given the score with the real labels, and the scores from $m$ shuffles, return the *permutation p-value*: the share of all $m + 1$ scores, the real one included, that are at least as high as the real one.

# %% answer="p_value"
def p_value(real, shuffled):
    ### BEGIN SOLUTION
    return (1 + np.sum(shuffled >= real)) / (1 + len(shuffled))
    ### END SOLUTION

# %% check="p_value" points=2
expect(attempt(p_value, 0.9, np.array([0.5, 0.9, 0.4])), 0.5, "Count the real score among the scores.", {"A tie is at least as high.": 0.25})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 4])
for _ in range(4):
    scores = hidden.integers(0, 10, hidden.integers(30, 60)) / 10
    expect(attempt(p_value, scores[0], scores[1:]), np.mean(scores >= scores[0]))
### END HIDDEN TESTS

# %% [markdown]
# ## 5. The ceiling (2 points)
#
# Rows with the same value of `groups` have identical features, but may have different labels. Return the highest accuracy that any one classifier could reach.

# %% answer="ceiling"
def ceiling(y, groups):
    ### BEGIN SOLUTION
    return sum(np.bincount(y[groups == group]).max() for group in np.unique(groups)) / len(y)
    ### END SOLUTION

# %% check="ceiling" points=2
expect(attempt(ceiling, np.array([0, 1, 1, 2]), np.array([5, 5, 5, 8])), 0.75, "Each group gets one answer. Which is best?", {"One answer can be right for several rows of a group.": 0.5})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 5])
for _ in range(4):
    y, g = hidden.integers(0, 3, 40), 3 * hidden.integers(0, 12, 40)
    expect(attempt(ceiling, y, g), pd.crosstab(g, y).max(axis=1).sum() / 40)
### END HIDDEN TESTS

# %% [markdown]
# ## 6. Why is the closed form exact? (4 points, written)
#
# Derive your formula for question 1. It contains $t_i$, the very target that was left out. Why is that no leak?
#
# *Marks: 3 for the derivation; 1 for showing that the target cancels.*

# %% [markdown] written="derivation" points=4
# === BEGIN SOLUTION ===
#
# Let $H = (K + \alpha I)^{-1}$, and replace $t_i$ by the left-out prediction $f_i$. The fit without row $i$ has no error on that target, so it is also the fit to the changed data, and its coefficient for row $i$ is zero. Coefficients are linear in the targets, so $a_i - H_{ii}(t_i - f_i) = 0$, and $f_i = t_i - a_i / H_{ii}$. Since $a_i = H_{ii} t_i + \sum_{j \ne i} H_{ij} t_j$, the two terms in $t_i$ cancel.
#
# === END SOLUTION ===

# %% [markdown]
# ## An experiment
#
# Run this once your functions pass. The leaky procedure chooses its 20 columns once, on all 40 proteins.

# %%
def leaky_jackknife(X, y, keep):
    columns = np.argsort(-np.abs(X[y == 0].mean(axis=0) - X[y == 1].mean(axis=0)))[:keep]
    return honest_jackknife(X[:, columns], y, keep)


shuffles = [rng.permutation(labels) for _ in range(99)]
rows = {}
for data, X in {"proteins": features / features.std(axis=0), "pure noise": rng.normal(size=features.shape)}.items():
    for procedure in (leaky_jackknife, honest_jackknife):
        real, *others = [np.mean(procedure(X, y, 20) == y) for y in [labels, *shuffles]]
        rows[data, procedure.__name__] = [real, np.mean(others), p_value(real, np.array(others))]
pd.DataFrame(rows, index=["real labels", "mean of shuffles", "p-value"]).T.round(2)

# %% [markdown]
# ## 7. Read the table (4 points, written)
#
# Which entries reveal the leak? Why is it larger on noise than on proteins? Name a leak that shuffling the labels would not reveal.
#
# *Marks: 1 for the entries; 2 for the explanation; 1 for the other leak.*

# %% [markdown] written="leak" points=4
# === BEGIN SOLUTION ===
#
# With shuffled labels the honest score is about one half, and the leaky one is well above it. On noise the leaky score is close to 1. Noise offers 1,000 independent columns, and so 1,000 chances of a lucky match with the labels, while the lag features are strongly correlated and offer far fewer. Shuffling would not reveal twins or close relatives on both sides of a split, because it gives them different labels.
#
# === END SOLUTION ===
