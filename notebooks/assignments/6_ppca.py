# %% [markdown]
# # Assignment 6: Probabilistic PCA
#
# You will implement PPCA, and then relax its strongest assumption. In *factor analysis*, $x = W z + \varepsilon$ as before, but each column has its own noise variance $\psi_j$. All rows here are already centred.
#
# **You need** chapter 10. **Time:** about three hours. Write each answer with NumPy and SciPy, without calling kdaloc. The check below each answer is an example; marking also tries other inputs.

# %%
import numpy as np
import pandas as pd

from kdaloc import PSSMS, load_dataset
from kdaloc.exercises import attempt, expect

SEED = 0
rng = np.random.default_rng(SEED)
proteins = load_dataset("gram-negative")
features = PSSMS().transform([proteins.profiles[i] for i in rng.permutation(len(proteins))[:600]])
train, test = np.split(features - features[:450].mean(axis=0), [450])

# %% [markdown]
# ## 1. The closed form (2 points)
#
# Return the maximum-likelihood `(W, noise)` of PPCA with `q` components, where `noise` is the variance $s^2$. There may be more columns than rows. Only $W W^\top$ is checked, so signs and order are free.

# %% answer="ppca"
def ppca(X, q):
    ### BEGIN SOLUTION
    _, singular, axes = np.linalg.svd(X, full_matrices=False)
    values = singular**2 / len(X)
    noise = values[q:].sum() / (X.shape[1] - q)
    return axes[:q].T * np.sqrt(values[:q] - noise), noise
    ### END SOLUTION

# %% check="ppca" points=2
W, noise = attempt(ppca, np.array([[4.0, 0, 0, 0, 0], [-4, 0, 0, 0, 0], [0, 2, 0, 0, 0], [0, -2, 0, 0, 0]]), 1)
expect(noise, 0.5, "The eigenvalues are 8, 2, 0, 0 and 0.", {"All d - q other eigenvalues count, even those that an SVD does not return.": 2 / 3})
expect(np.sum(W**2), 7.5, "The noise accounts for part of the leading eigenvalue.")
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 1])
for _ in range(4):
    X, q = hidden.normal(size=(7, 11)), hidden.integers(1, 4)
    X -= X.mean(0)
    values, vectors = np.linalg.eigh(X.T @ X / 7)
    W, noise = attempt(ppca, X, q)
    expect(noise, values[:-q].mean())
    expect(W @ W.T, vectors * (values - values[:-q].mean()) * (np.arange(11) >= 11 - q) @ vectors.T)
### END HIDDEN TESTS

# %% [markdown]
# ## 2. The posterior, with unequal noise (3 points)
#
# Repeat the derivation of equation 10.3 with the noise covariance $\operatorname{diag}(\psi)$. Return the $n \times q$ posterior means, and the $q \times q$ covariance that all rows share. Invert nothing larger than $q \times q$.

# %% answer="posterior"
def posterior(X, W, psi):
    ### BEGIN SOLUTION
    covariance = np.linalg.inv(np.eye(W.shape[1]) + (W.T / psi) @ W)
    return (X / psi) @ W @ covariance, covariance
    ### END SOLUTION

# %% check="posterior" points=3
means, covariance = attempt(posterior, np.array([[2.0, 3]]), np.ones((2, 1)), np.array([1, 0.5]))
expect(covariance, [[0.25]], "Precisions add: 1 from the prior, and 1 and 2 from the columns.", {"The prior's precision is missing.": [[1 / 3]]})
expect(means, [[2]], "The quieter column counts double.")
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 2])
for _ in range(4):
    X, W, psi = hidden.normal(size=(5, 6)), hidden.normal(size=(6, 2)), hidden.uniform(0.2, 2, 6)
    gain = np.linalg.solve(W @ W.T + np.diag(psi), W)
    means, covariance = attempt(posterior, X, W, psi)
    expect(means, X @ gain)
    expect(covariance, np.eye(2) - W.T @ gain)
### END HIDDEN TESTS

# %% [markdown]
# ## 3. One step of EM (4 points)
#
# The M step for $W$ is that of chapter 10: $W_\text{new} \sum_i \langle z_i z_i^\top \rangle = \sum_i x_i \bar z_i^\top$. Each $\psi_j$ is then the mean expected squared residual of its own column, with the new $W$. Return `(W_new, psi_new)`.

# %% answer="em_step"
def em_step(X, W, psi):
    ### BEGIN SOLUTION
    means, covariance = posterior(X, W, psi)
    cross = X.T @ means
    W_new = cross @ np.linalg.inv(len(X) * covariance + means.T @ means)
    return W_new, ((X**2).sum(axis=0) - (W_new * cross).sum(axis=1)) / len(X)
    ### END SOLUTION

# %% check="em_step" points=4
W, psi = attempt(em_step, np.array([[2.0, 3], [-2, -3]]), np.ones((2, 1)), np.array([1, 0.5]))
expect(W, [[16 / 17], [24 / 17]], "Each row has mean 2 or -2, and variance 1/4.", {"The second moment includes the posterior covariance.": [[1], [1.5]]})
expect(psi, [4 / 17, 9 / 17], "Use the new W, and include the uncertainty in z.")
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 3])
for _ in range(4):
    X, W, psi = hidden.normal(size=(9, 5)), hidden.normal(size=(5, 2)), hidden.uniform(0.2, 2, 5)
    U, B = X.T @ X / 9, np.linalg.solve(W @ W.T + np.diag(psi), W).T
    right = U @ B.T @ np.linalg.inv(np.eye(2) - B @ W + B @ U @ B.T)
    W_new, psi_new = attempt(em_step, X, W, psi)
    expect(W_new, right)
    expect(psi_new, np.diag(U - right @ B @ U))
### END HIDDEN TESTS

# %% [markdown]
# ## 4. The likelihood of a row with gaps (2 points)
#
# Return the log-likelihood of the observed entries of one row `x`, in which NaN means missing. A Gaussian's marginal just drops the missing rows and columns of its covariance.

# %% answer="log_likelihood"
def log_likelihood(x, W, psi):
    ### BEGIN SOLUTION
    seen = ~np.isnan(x)
    covariance = W[seen] @ W[seen].T + np.diag(psi[seen])
    return -(np.linalg.slogdet(2 * np.pi * covariance)[1] + x[seen] @ np.linalg.solve(covariance, x[seen])) / 2
    ### END SOLUTION

# %% check="log_likelihood" points=2
expect(attempt(log_likelihood, np.array([2, np.nan]), np.ones((2, 1)), np.array([3.0, 1])), -(np.log(8 * np.pi) + 1) / 2, "One entry is left, with variance 1 + 3. Leave the other out; do not set it to zero.")
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 4])
for _ in range(4):
    from scipy.stats import multivariate_normal

    x, W, psi, seen = hidden.normal(size=7), hidden.normal(size=(7, 2)), hidden.uniform(0.2, 2, 7), hidden.permutation(7) < 5
    expect(attempt(log_likelihood, np.where(seen, x, np.nan), W, psi), multivariate_normal(cov=(W @ W.T + np.diag(psi))[seen][:, seen]).logpdf(x[seen]))
### END HIDDEN TESTS

# %% [markdown]
# ## 5. Filling the gaps (3 points)
#
# Return the expected values and the variances of the missing entries of `x`, in order, as two arrays. Use the posterior from the observed entries alone.

# %% answer="fill"
def fill(x, W, psi):
    ### BEGIN SOLUTION
    seen = ~np.isnan(x)
    means, covariance = posterior(x[None, seen], W[seen], psi[seen])
    return W[~seen] @ means[0], (W[~seen] @ covariance * W[~seen]).sum(axis=1) + psi[~seen]
    ### END SOLUTION

# %% check="fill" points=3
value, variance = attempt(fill, np.array([2, np.nan]), np.array([[1.0], [3]]), np.array([1.0, 2]))
expect(value, [3], "The posterior of z has mean 1 and variance 1/2.")
expect(variance, [6.5], "Two things are uncertain.", {"The missing entry has noise of its own.": [4.5], "z is uncertain too.": [2]})
### BEGIN HIDDEN TESTS
hidden = np.random.default_rng([SEED, 5])
for _ in range(4):
    x, W, psi, seen = hidden.normal(size=7), hidden.normal(size=(7, 2)), hidden.uniform(0.2, 2, 7), hidden.permutation(7) < 4
    precision = np.linalg.inv(W @ W.T + np.diag(psi))[~seen]
    left = np.linalg.inv(precision[:, ~seen])
    expect(attempt(fill, np.where(seen, x, np.nan), W, psi), [-left @ precision[:, seen] @ x[seen], left.diagonal()])
### END HIDDEN TESTS

# %% [markdown]
# ## 6. A change of units (4 points, written)
#
# Multiply one column of the data by 1,000. What happens to the best factor-analysis model, and what to the best PPCA model? Prove the first.
#
# *Marks: 2 for the proof; 1 for PPCA; 1 for the practical consequence.*

# %% [markdown] written="units" points=4
# === BEGIN SOLUTION ===
#
# Let $D$ be the diagonal matrix of the scalings. If $x$ has covariance $W W^\top + \Psi$, then $Dx$ has $(DW)(DW)^\top + D \Psi D$, and $D \Psi D$ is still diagonal. The likelihood changes by a constant, so the best model is the old one in new units, with the same $z$. In PPCA, $s^2 D^2$ is not a multiple of the identity, so the model must change: its first component turns to follow the enlarged column. PPCA therefore needs columns in comparable units.
#
# === END SOLUTION ===

# %% [markdown]
# ## An experiment
#
# Run this once your functions pass. It fits both models to PSSM-S, whose four blocks have different scales, and hides a fifth of each test row.

# %%
W, noise = ppca(train, 10)
models = {"PPCA": (W, np.full(len(W), noise))}
W, psi = models["PPCA"]
for _ in range(50):
    W, psi = em_step(train, W, psi)
models["factor analysis"] = W, psi

is_hidden = rng.random(test.shape) < 0.2
damaged, columns = np.where(is_hidden, np.nan, test), np.nonzero(is_hidden)[1]
rows = {}
for name, model in models.items():
    values, variances = np.hstack([fill(x, *model) for x in damaged])
    covered = np.abs(values - test[is_hidden]) < 1.96 * np.sqrt(variances)
    rows[name] = {"log-likelihood": np.mean([log_likelihood(x, *model) for x in damaged]), "error": np.sqrt(np.mean((values - test[is_hidden]) ** 2))}
    rows[name] |= {"95% covers: counts and sums": covered[columns < 120].mean(), "95% covers: autocovariances": covered[columns >= 120].mean()}
pd.DataFrame(rows).round(3)

# %% [markdown]
# ## 7. Which model is better? (4 points, written)
#
# Compare the two on likelihood, on error and on coverage. Why can the likelihoods differ so much when the errors hardly do?
#
# *Marks: 1 for each comparison; 1 for the explanation.*

# %% [markdown] written="noise" points=4
# === BEGIN SOLUTION ===
#
# Factor analysis has the higher held-out likelihood, and about the same error. Its coverage is closer to 95% in both blocks, where PPCA's single noise level makes the intervals too narrow in the noisier block and too wide in the other. The error is dominated by the large columns and judges only the mean. The likelihood judges the spread too, in every column alike.
#
# === END SOLUTION ===
