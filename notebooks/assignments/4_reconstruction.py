# %% [markdown]
# # Assignment 4: Reconstruction error and sigma
#
# You will compute distances to a subspace with a kernel, try a different notion of an edge, and invent a better criterion for the width than the paper's.
#
# **You need** chapters 3, 5 and 6. **Time:** two to three hours. Write each answer with NumPy and SciPy, without calling kdaloc. The check below each answer is an example; marking also tries other inputs. Labels `y` are the numbers 0 to $C - 1$.

# %%
import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist

from kdaloc import PSSMS, KernelDiscriminantAnalysis, jackknife_predict, load_dataset
from kdaloc.exercises import attempt, expect

SEED = 0
rng = np.random.default_rng(SEED)
proteins = load_dataset("gram-negative")
sample = rng.permutation(len(proteins))[:500]
features = PSSMS().transform([proteins.profiles[i] for i in sample])
labels = np.unique(proteins.labels[sample], return_inverse=True)[1]

# %% [markdown]
# ## 1. The distance to a span (2 points)
#
# The columns of `a` are the coefficients of some directions, which need not be orthonormal. `K_new` holds the kernel values of new points against the training points, and `diagonal` holds each new point's $k(x, x)$. Return their squared distances to the span of the directions.

# %% answer="distance_to_span"
def distance_to_span(K_new, diagonal, K, a):
    ### BEGIN SOLUTION
    t = K_new @ a
    return diagonal - (t * np.linalg.solve(a.T @ K @ a, t.T).T).sum(axis=1)
    ### END SOLUTION

# %% check="distance_to_span" points=2
expect(attempt(distance_to_span, np.array([[1.0, 2]]), np.array([14.0]), np.eye(2), np.array([[1.0, 1], [0, 1]])), [9], "The point is (1, 2, 3), and the directions span the first two axes.", {"That is the paper's formula, which needs orthonormal directions.": [4], "Scaling each direction is not enough: they are not at right angles.": [8.5]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 1])
for _ in range(4):
    old, new, a = hidden.normal(size=(7, 9)), hidden.normal(size=(4, 9)), hidden.normal(size=(7, 3))
    expect(attempt(distance_to_span, new @ old.T, (new**2).sum(1), old @ old.T, a), np.linalg.lstsq(old.T @ a, new.T)[1])
### END HIDDEN TESTS

# %% [markdown]
# ## 2. The error of kernel PCA (4 points)
#
# The paper borrowed its error from kernel PCA, where the subspace passes through the *mean* $m$ of the mapped training points, and lies along their $q$ leading principal axes. Return each new point's squared distance to it.
#
# Hint: first turn all three inputs into those of the centred map $\varphi(x) - m$. The leading eigenvectors of the centred `K` are then the coefficients of the axes.

# %% answer="kernel_pca_error"
def kernel_pca_error(K_new, diagonal, K, q):
    ### BEGIN SOLUTION
    row_means, column_means, overall = K_new.mean(axis=1), K.mean(axis=0), K.mean()
    centred = K - column_means - column_means[:, None] + overall
    centred_new = K_new - column_means - row_means[:, None] + overall
    values, vectors = np.linalg.eigh(centred)
    return diagonal - 2 * row_means + overall - ((centred_new @ vectors[:, -q:]) ** 2 / values[-q:]).sum(axis=1)
    ### END SOLUTION

# %% check="kernel_pca_error" points=4
old, new = np.array([[0.0, 1], [2, 1]]), np.array([[5.0, 4]])
expect(attempt(kernel_pca_error, new @ old.T, np.array([41.0]), old @ old.T, 1), [9], "The training points lie on the line y = 1, and the new one is 3 above it.", {"k(x, x) must be centred too.": [25]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 2])
for _ in range(4):
    from sklearn.decomposition import PCA

    old, new, q = hidden.normal(2, 1, (10, 6)), hidden.normal(size=(4, 6)), hidden.integers(1, 4)
    pca = PCA(q).fit(old)
    expect(attempt(kernel_pca_error, new @ old.T, (new**2).sum(1), old @ old.T, q), ((new - pca.inverse_transform(pca.transform(new))) ** 2).sum(1))
### END HIDDEN TESTS

# %% [markdown]
# ## 3. Another kind of edge (2 points)
#
# The paper's fixed radius can leave a set empty. Here is a measure that every point has: the share of its `k` nearest *other* points that belong to another class. Return it for each row of `X`. The rows are distinct.

# %% answer="edge_share"
def edge_share(X, y, k):
    ### BEGIN SOLUTION
    nearest = cdist(X, X).argsort(axis=1)[:, 1 : k + 1]
    return (y[nearest] != y[:, None]).mean(axis=1)
    ### END SOLUTION

# %% check="edge_share" points=2
expect(attempt(edge_share, np.array([[0.0], [2], [3], [7]]), np.array([0, 0, 1, 1]), 1), [0, 1, 1, 0], "The points at 2 and 3 are each other's nearest.", {"A point is not its own neighbour.": [0, 0, 0, 0]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 3])
for _ in range(4):
    from sklearn.neighbors import NearestNeighbors

    X, y, k = hidden.normal(size=(25, 3)), hidden.integers(0, 3, 25), hidden.integers(2, 7)
    expect(attempt(edge_share, X, y, k), [np.mean(y[near] != y[i]) for i, near in enumerate(NearestNeighbors(n_neighbors=k).fit(X).kneighbors()[1])])
### END HIDDEN TESTS

# %% [markdown]
# ## 4. A criterion that cannot blow up (2 points)
#
# Replace equation 6.1 by a bounded one: the chance that a random edge error is higher than a random internal error, with a tie counting one half.

# %% answer="rank_criterion"
def rank_criterion(edge, internal):
    ### BEGIN SOLUTION
    return np.mean(np.sign(edge[:, None] - internal) + 1) / 2
    ### END SOLUTION

# %% check="rank_criterion" points=2
expect(attempt(rank_criterion, np.array([2.0, 5]), np.array([1.0, 2])), 0.875, "Of the four pairs, three are wins and one is a tie.", {"A tie counts one half.": 0.75})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 4])
for _ in range(4):
    from sklearn.metrics import roc_auc_score

    errors = hidden.integers(0, 6, 25) / 5
    expect(attempt(rank_criterion, errors[:9], errors[9:]), roc_auc_score(np.arange(25) < 9, errors))
### END HIDDEN TESTS

# %% [markdown]
# ## 5. Kernel alignment (3 points)
#
# A good kernel looks like the ideal one, $T$, which is 1 for two points of the same class and 0 otherwise. Centre both matrices, by subtracting the row means and the column means and adding back the overall mean. Return the cosine between them: the sum of the products of their entries, over the product of their Frobenius norms.

# %% answer="alignment"
def alignment(K, y):
    ### BEGIN SOLUTION
    H = np.eye(len(y)) - 1 / len(y)
    A, B = H @ K @ H, H @ (y[:, None] == y) @ H
    return np.sum(A * B) / np.linalg.norm(A) / np.linalg.norm(B)
    ### END SOLUTION

# %% check="alignment" points=3
expect(attempt(alignment, np.eye(4), np.array([0, 0, 1, 1])), 3**-0.5, "The centred identity has norm sqrt(3).", {"Centre both matrices first.": 2**-0.5})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 5])
for _ in range(4):
    X, y = hidden.normal(1, 1, (12, 4)), hidden.permutation([0] * 6 + [1] * 4 + [2] * 2)
    A, B = X - X.mean(0), np.eye(3)[y] - np.eye(3)[y].mean(0)
    expect(attempt(alignment, X @ X.T, y), np.sum((A.T @ B) ** 2) / np.linalg.norm(A.T @ A) / np.linalg.norm(B.T @ B))
### END HIDDEN TESTS

# %% [markdown]
# ## 6. The narrow limit (4 points, written)
#
# As $\sigma \to 0$, what happens to the numerator and the denominator of equation 6.1, with and without an edge sample that has a twin in another class? Why is the criterion of question 4 safe from this, and what could still mislead it?
#
# *Marks: 2 for the two cases; 1 for why ranks are safe; 1 for a remaining weakness.*

# %% [markdown] written="limit" points=4
# === BEGIN SOLUTION ===
#
# With $K = I$ every member of a class has the same error, so both go to zero. A twin keeps its own error apart, so the numerator stays fixed and the ratio grows without bound. Ranks lie between 0 and 1, and one sample moves them by at most one over the size of its set. But they ignore the size of the gap, so a difference in the tenth decimal place can look like a perfect separation.
#
# === END SOLUTION ===

# %% [markdown]
# ## An experiment
#
# Run this once your functions pass.

# %%
share, largest = edge_share(features, labels, 8), labels == np.bincount(labels).argmax()
rows = {}
for multiple in 2.0 ** np.arange(-3, 4):
    sigma = multiple * np.median(pdist(features))
    K = np.exp(-cdist(features, features, "sqeuclidean") / sigma**2)
    kda = KernelDiscriminantAnalysis(sigma, alpha=0.1).fit(features, labels)
    errors = {"ranks, KDA": distance_to_span(K, np.ones(len(K)), K, kda.dual_coef_), "ranks, kernel PCA": kernel_pca_error(K, np.ones(len(K)), K, 10)}
    rows[multiple] = {name: rank_criterion(e[largest & (share > 0)], e[largest & (share == 0)]) for name, e in errors.items()}
    rows[multiple] |= {"alignment": alignment(K, labels), "jackknife accuracy": np.mean(jackknife_predict(kda, features, labels) == labels)}
pd.DataFrame(rows).T.rename_axis("sigma, in medians").round(3)

# %% [markdown]
# ## 7. Which criterion would you use? (4 points, written)
#
# For each of the three criteria, how much accuracy does its choice give up? What further evidence would you want before recommending one?
#
# *Marks: 2 for the three losses, read against a standard error; 2 for the further evidence.*

# %% [markdown] written="choice" points=4
# === BEGIN SOLUTION ===
#
# Take the row in which each criterion is highest, and subtract its accuracy from the best. With 500 proteins the standard error is about two points, so only a choice of a narrow width is clearly worse; alignment usually lands on the plateau. To recommend one I would want an outer loop, data sets that it was not designed on, a test with twins, and a comparison with simply taking the median distance.
#
# === END SOLUTION ===
