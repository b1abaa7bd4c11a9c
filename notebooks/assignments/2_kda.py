# %% [markdown]
# # Assignment 2: KDA from scratch
#
# You will build a kernel discriminant of your own. It differs from the book's in two ways: it takes sample weights, and it has the regulariser of Mika and colleagues, which penalises the coefficients and not the direction.
#
# **You need** chapter 3. **Time:** about three hours. Write each answer with NumPy and SciPy, without calling kdaloc. The check below each answer is an example; marking also tries other inputs. Labels `y` are the numbers 0 to $C - 1$.

# %%
import numpy as np
import pandas as pd
from scipy.linalg import eigh
from scipy.spatial.distance import cdist, pdist

from kdaloc import PSSMS, load_dataset
from kdaloc.exercises import attempt, expect

SEED = 0
rng = np.random.default_rng(SEED)
proteins = load_dataset("gram-negative")
sample = rng.permutation(len(proteins))[:600]
features = PSSMS().transform([proteins.profiles[i] for i in sample])
labels = np.unique(proteins.labels[sample], return_inverse=True)[1]

# %% [markdown]
# ## 1. The kernel (2 points)
#
# Return the matrix of $\exp(-\lVert x - z \rVert^2 / \sigma^2)$, with a row for each row of `X` and a column for each row of `Z`.

# %% answer="gaussian_kernel"
def gaussian_kernel(X, Z, sigma):
    ### BEGIN SOLUTION
    return np.exp(-cdist(X, Z, "sqeuclidean") / sigma**2)
    ### END SOLUTION

# %% check="gaussian_kernel" points=2
expect(attempt(gaussian_kernel, np.array([[0.0, 0]]), np.array([[0.0, 0], [3, 4]]), 5), [[1, np.exp(-1)]], "Points that are sigma apart have the kernel value 1/e.", {"The book's kernel has no factor 2.": [[1, np.exp(-0.5)]], "Square the distance.": [[1, np.exp(-0.2)]]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 1])
for _ in range(4):
    X, Z, sigma = hidden.normal(size=(5, 3)), hidden.normal(size=(4, 3)), hidden.uniform(1, 3)
    expect(attempt(gaussian_kernel, X, Z, sigma), [[np.exp(-((x - z) @ (x - z)) / sigma**2) for z in Z] for x in X])
### END HIDDEN TESTS

# %% [markdown]
# ## 2. Weighted scatter (3 points)
#
# Equation 3.7 gives the matrices $M$ and $L$ from the columns of $K$. Generalise them so that a point of weight $w_i$ counts as $w_i$ copies of its column: in the class means, in the overall mean, and in both sums. Return the pair `(M, L)`.

# %% answer="scatter_matrices"
def scatter_matrices(K, y, w):
    ### BEGIN SOLUTION
    means = np.array([np.average(K[y == c], axis=0, weights=w[y == c]) for c in range(y.max() + 1)])[y]
    between, within = means - np.average(K, axis=0, weights=w), K - means
    return (between.T * w) @ between, (within.T * w) @ within
    ### END SOLUTION

# %% check="scatter_matrices" points=3
line = np.array([1.0, 2, 5])
M, L = attempt(scatter_matrices, np.outer(line, line), np.array([0, 0, 1]), np.array([2.0, 1, 1]))
expect(L[0, 0], 2 / 3, "The first feature is 1, 1, 2 in one class, counting the copy, and 5 in the other.", {"The weights are missing.": 0.5})
expect(M[0, 0], 121 / 12, "Each class counts by its total weight, and the overall mean is 9/4.")
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 2])
for _ in range(4):
    y, w = np.arange(9) % 3, hidden.integers(1, 4, 9)
    K = np.cov(hidden.normal(size=(9, 12)))
    copies, classes = K.repeat(w, axis=0), y.repeat(w)
    within = sum(np.cov(copies[classes == c].T, bias=True) * np.sum(classes == c) for c in range(3))
    expect(attempt(scatter_matrices, K, y, w * 1.0), [np.cov(copies.T, bias=True) * w.sum() - within, within])
### END HIDDEN TESTS

# %% [markdown]
# ## 3. Another regulariser (3 points)
#
# Solve $M a = \lambda (L + \mu I) a$. Return the $d$ eigenvectors with the largest eigenvalues as columns, the largest first, each scaled so that $a^\top (L + \mu I) a = 1$. Their signs do not matter.

# %% answer="directions"
def directions(M, L, mu, d):
    ### BEGIN SOLUTION
    return eigh(M, L + mu * np.eye(len(L)))[1][:, ::-1][:, :d]
    ### END SOLUTION

# %% check="directions" points=3
a = attempt(directions, np.diag([8.0, 3]), np.diag([15.0, 3]), 1, 1)
expect(np.abs(a), [[0], [0.5]], "The two ratios are 8/16 and 3/4.", {"That is the smallest eigenvalue. In which order does eigh return them?": [[0.25], [0]], "The direction is right, but not its scale.": [[0], [1]]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 3])
for _ in range(4):
    M, L, mu = np.cov(hidden.normal(size=(6, 9))), np.cov(hidden.normal(size=(6, 4))), hidden.uniform(0.1, 2)
    a, B = attempt(directions, M, L, mu, 3), L + mu * np.eye(6)
    expect(a.T @ B @ a, np.eye(3))
    expect(a.T @ M @ a, np.diag(np.sort(np.linalg.eigvals(np.linalg.solve(B, M)).real)[:-4:-1]))
### END HIDDEN TESTS

# %% [markdown]
# ## 4. Distances in feature space (2 points)
#
# Some classifiers skip the eigenproblem, and take the class whose mean is nearest in feature space. Expand $\lVert \varphi(x) - m_c \rVert^2$ in terms of the kernel, and return it for each new point and class. `K_new` holds the kernel values of the new points against the training points, and $k(x, x) = 1$.

# %% answer="distances_to_means"
def distances_to_means(K_new, K, y):
    ### BEGIN SOLUTION
    shares = np.eye(y.max() + 1)[y] / np.bincount(y)
    return 1 - 2 * K_new @ shares + np.diag(shares.T @ K @ shares)
    ### END SOLUTION

# %% check="distances_to_means" points=2
expect(attempt(distances_to_means, np.array([[1.0, 0, 0]]), np.eye(3), np.array([0, 0, 1])), [[0.5, 2]], "The three points are orthonormal, and the new one is the first of them.", {"The mean has a length of its own.": [[0, 1]]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 4])
for _ in range(4):
    mapped, y = hidden.normal(size=(12, 5)), hidden.permutation([0, 0, 0, 0, 1, 1, 1, 2])
    mapped /= np.linalg.norm(mapped, axis=1, keepdims=True)
    old, new = mapped[:8], mapped[8:]
    expect(attempt(distances_to_means, new @ old.T, old @ old.T, y), cdist(new, [old[y == c].mean(0) for c in range(3)]) ** 2)
### END HIDDEN TESTS

# %% [markdown]
# ## 5. From coordinates to a class (3 points)
#
# Equation 3.9 takes the priors from the training set. In a genome they are different. Return the class with the highest $-\frac{n}{2} \lVert z - \bar z_c \rVert^2 + \ln \pi_c$ for each row of `Z_new`, where $n$ and the centroids come from the training coordinates `Z`, and $\pi$ is `priors`.

# %% answer="classify"
def classify(Z_new, Z, y, priors):
    ### BEGIN SOLUTION
    centroids = [Z[y == c].mean(axis=0) for c in range(len(priors))]
    return (np.log(priors) - len(Z) / 2 * cdist(Z_new, centroids, "sqeuclidean")).argmax(axis=1)
    ### END SOLUTION

# %% check="classify" points=3
expect(attempt(classify, np.array([[0.3], [0.8], [1.5]]), np.array([[0.0], [0], [1], [1]]), np.array([0, 0, 1, 1]), np.array([0.9, 0.1])), [0, 0, 1], "The boundary should be at 0.5 + ln(9) / 4.", {"The priors should move the boundary.": [0, 1, 1], "Remember the factor n.": [0, 0, 0]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 5])
for _ in range(4):
    Z, new, y, priors = hidden.normal(0, 0.5, (12, 2)), hidden.normal(0, 0.5, (80, 2)), np.arange(12) % 3, hidden.dirichlet([4, 4, 4])
    expect(attempt(classify, new, Z, y, priors), [np.argmax([priors[c] * np.exp(-6 * np.sum((z - Z[y == c].mean(0)) ** 2)) for c in range(3)]) for z in new])
### END HIDDEN TESTS

# %% [markdown]
# ## 6. Why is L singular? (4 points, written)
#
# Prove that $L$ has rank at most $n - C$. Then say what each of the two regularisers, $\mu I$ and the book's $\alpha K$, keeps small.
#
# *Marks: 2 for the proof; 1 for each regulariser.*

# %% [markdown] written="rank" points=4
# === BEGIN SOLUTION ===
#
# $L$ is a sum of outer products of $n$ deviations, so its rank is the dimension of their span. Within each class the weighted deviations add up to zero, which is one linear relation for each class, and leaves at most $n - C$. Adding $\mu I$ charges for $\lVert a \rVert^2$, the size of the coefficients. Adding $\alpha K$ charges for $a^\top K a = \lVert w \rVert^2$, the length of the direction in feature space, which does not depend on how $w$ is written.
#
# === END SOLUTION ===

# %% [markdown]
# ## An experiment
#
# Run this once your functions pass. It fits your KDA to 400 proteins, and tests it on 200 others.

# %%
train, test, y = features[:400], features[400:], labels[:400]
sigma, priors = np.median(pdist(train)), np.bincount(y) / len(y)
K, K_new = gaussian_kernel(train, train, sigma), gaussian_kernel(test, train, sigma)
M, L = scatter_matrices(K, y, np.ones(len(y)))
rows = {"nearest mean": [np.mean(distances_to_means(k, K, y).argmin(axis=1) == t) for k, t in [(K, y), (K_new, labels[400:])]]}
for mu in (1e-8, 1e-4, 1e-2, 1, 100):
    a = directions(M, L, mu, len(priors) - 1)
    rows[f"mu = {mu:g}"] = [np.mean(classify(k @ a, K @ a, y, priors) == t) for k, t in [(K, y), (K_new, labels[400:])]]
pd.DataFrame(rows, index=["training", "test"]).T.round(3)

# %% [markdown]
# ## 7. What does the regulariser trade? (4 points, written)
#
# Describe how the two columns change with $\mu$, and explain both ends. If you now picked the best $\mu$, could you report its test score?
#
# *Marks: 1 for the description, with a standard error; 1 for each end; 1 for the last question.*

# %% [markdown] written="regulariser" points=4
# === BEGIN SOLUTION ===
#
# Training accuracy starts at 1 and falls as $\mu$ grows. Test accuracy is highest at small or middle values; with 200 proteins its standard error is about three points. At a tiny $\mu$ each class collapses to a point, whatever the labels. At a huge one $L$ no longer matters, so the directions just follow the class means and ignore the spread. The best of five test scores is biased upwards, so it needs a further test set or an outer loop.
#
# === END SOLUTION ===
