# ---
# jupyter:
#   jupytext:
#     formats: py:percent,ipynb
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown]
# # 5. Reconstruction error
#
# KDA keeps a few directions of an enormous space. How much of a protein do they capture, and does a protein that they capture badly stand out as something new?
# Wang and colleagues build their choice of $\sigma$ on that idea. This chapter derives the error, mends the formula that the paper gives for it, and finds that it flags some unseen
# locations well and others no better than a coin.
#
# **You need** [chapter 3](03_kda.ipynb), and least squares. **You will be able to** compute a distance to a subspace with a kernel, pick out edge and internal samples, and test a
# detector of novelty. **Time:** about 45 minutes.

# %% tags=["parameters"]
dataset = "gram-negative"
seed = 0

# %% tags=["remove-cell"] jupyter={"source_hidden": true}
from importlib.util import find_spec

assert find_spec("kdaloc"), "kdaloc is missing. In a new cell, install it from this book's repository: %pip install git+ADDRESS"

# %% tags=["hide-input"] jupyter={"source_hidden": true}
import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from scipy.spatial.distance import cdist, pdist
from sklearn.model_selection import StratifiedGroupKFold

from kdaloc import KernelDiscriminantAnalysis, PsePSSM, load_dataset, plots
from kdaloc.pages import Page, join_names

page = Page(5, dataset=dataset, seed=seed)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## The part that the directions miss
#
# Take three overlapping clouds in the plane, and fit KDA to them. It finds two directions $w_1$ and $w_2$ in feature space, and they span a plane there.

# %%
labels = np.repeat([0, 1, 2], [110, 70, 70])
points = np.array([[0, 0], [2.2, 1], [1.2, -2]])[labels] + rng.normal(0, 0.75, (len(labels), 2))
kda = KernelDiscriminantAnalysis(sigma=1.5, alpha=3).fit(points, labels)

# %% [markdown]
# A mapped point $\varphi(x)$ does not lie in that plane. Its *reconstruction* is the nearest point that does, and the *reconstruction error* is the squared distance between the two. With the directions as the
# columns of a matrix $W$, every point of the plane is $Wu$ for some $u$, so
#
# $$
# \operatorname{RE}(x) = \min_u \lVert \varphi(x) - W u \rVert^2. \tag{5.1}
# $$
#
# This is least squares. Multiplying out gives $k(x, x) - 2 u^\top t + u^\top W^\top W u$, where $t = W^\top \varphi(x)$. The gradient is zero at $u = (W^\top W)^{-1} t$. Both ingredients need only the kernel: with the
# coefficients of the directions as the columns of $a$, equation 3.6 gives $t = a^\top k(x)$, and equation 3.5 gives $W^\top W = a^\top K a$. Putting the best $u$ back,
#
# $$
# \operatorname{RE}(x) = k(x, x) - t^\top (a^\top K a)^{-1} t. \tag{5.2}
# $$
#
# For the Gaussian kernel $k(x, x) = 1$, so the error lies between 0 and 1. Note that $t$ is not quite the output of `transform`, which subtracts the mean of the training points.

# %%
a = kda.dual_coef_
K = np.exp(-cdist(points, points, "sqeuclidean") / 1.5**2)
t = K @ a
by_hand = 1 - (t @ np.linalg.inv(a.T @ K @ a) * t).sum(axis=1)

# %% [markdown]
# The paper's equation 8 is $1 - \lVert t \rVert^2$. That is equation 5.2 when $a^\top K a$ is the identity, which is to say when the directions have length 1 and are at right angles. Principal components are like that, and the formula comes
# from work on kernel PCA. Discriminant directions are not. We can scale each to length 1, and that is how we read the paper, but the angle between them remains.

# %% tags=["remove-input"] jupyter={"source_hidden": true}
from kdaloc.learning.reconstruction import compute_printed_error

gram = a.T @ K @ a
angle = np.degrees(np.arccos(abs(gram[0, 1]) / np.sqrt(gram[0, 0] * gram[1, 1])))
gap = np.abs(compute_printed_error(K, a) - by_hand).max()
page.conclude(
    np.allclose(by_hand, kda.reconstruction_error(points)) and gap > 1e-4,
    f"Our result equals the package's `reconstruction_error`. The two directions meet at {angle:.1f}°, and the printed formula is off by up to {gap:.3f}. "
    f"If they are left at the length that equation 3.8 gives them, its “squared distances” are off by up to {np.abs(1 - (t**2).sum(axis=1) - by_hand).max():.2f}.",
)

# %% [markdown]
# ## Edge and internal samples
#
# A detector of novelty should give typical points a small error and strange points a large one. We have no strange points to tune on, so the paper lets the outskirts of a class stand in for them. It takes the largest class, and asks two questions of each member.
#
# 1. **Is it far from the centre?** Far means further from the class's mean than the median member is.
# 2. **Is another class nearby?** Nearby means within a radius $\varepsilon$, which is the members' mean distance to their $u$th nearest neighbour. The paper takes $u = 8$.
#
# An *edge sample* answers yes to both, and an *internal sample* answers no to both. The paper's prose says that every sample is one or the other, but its Table 4, which we follow, leaves the mixed answers out. It does not say whether the $u$th neighbour
# must be of the same class. We let it be of any, since the other reading leaves too few internal samples to go on with on one of the paper's own data sets.

# %%
from kdaloc import edge_and_internal

edge, internal = edge_and_internal(points, labels, u=8)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
xs, ys = np.linspace(-3, 5, 120), np.linspace(-4.5, 3.5, 120)
mesh = np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)
figure, axes = plt.subplots(1, 3, figsize=(7.2, 3.1), sharey=True)
gaps = {}
for ax, width in zip(axes, [0.4, 1.5, 5], strict=True):
    model = KernelDiscriminantAnalysis(width, alpha=3).fit(points, labels)
    shades = ax.contourf(xs, ys, model.reconstruction_error(mesh).reshape(120, 120), np.linspace(0.5, 1, 11), cmap="Oranges_r", alpha=0.7, extend="min")
    ax.scatter(*points.T, c=plots.TOY_COLORS[labels], s=5, lw=0)
    ax.scatter(*points[internal].T, s=20, facecolor="white", edgecolor="black", lw=0.6, label="internal sample")
    ax.scatter(*points[edge].T, s=30, marker="^", facecolor=plots.YELLOW, edgecolor="black", lw=0.6, label="edge sample")
    ax.set(title=f"σ = {width:g}", xlabel="feature 1", aspect="equal")
    errors = model.reconstruction_error(points)
    gaps[width] = errors[edge].mean() - errors[internal].mean()
axes[0].set_ylabel("feature 2")
figure.colorbar(shades, ax=axes, label="reconstruction error", ticks=[0.5, 0.75, 1], shrink=0.75)
plots.add_legend_below(axes[0])
page.show_figure(
    figure,
    "The error over the plane, with the edge and internal samples of the largest class. Dark is low. At the middle width it is low in the heart of each class, and high both far from the data and between the classes. A narrow kernel makes it high everywhere, and a wide one pushes the lows out beyond the data.",
    alt="Three shaded maps of reconstruction error at increasing kernel widths, with three clouds of points. Internal samples lie at the centre of the largest cloud and edge samples where it meets the others.",
)
page.conclude(
    gaps[1.5] > max(gaps[0.4], gaps[5]),
    f"Of the class's {np.sum(labels == 0)} members, {len(edge)} are edge samples and {len(internal)} internal. The edge samples' mean error is higher by {gaps[0.4]:.2f}, {gaps[1.5]:.2f} and {gaps[5]:.2f} at the three widths. "
    "The gap is largest at the width that suits the clouds, and that is the observation behind the paper's method.",
)

# %% [markdown]
# ## Does it notice a new location?
#
# On proteins we can put the idea to a real test, because we can make something new: leave a whole location out of the training set. If the error measures novelty, test proteins from that location should have higher errors than the other test proteins.
#
# We score this by the *area under the ROC curve* (AUC), which is the chance that a random new protein has a higher error than a random familiar one. A coin scores 0.5. Two simple detectors serve as baselines: the
# distance to the nearest training protein, and the classifier's own doubt, which is one minus its highest probability.

# %%
from sklearn.metrics import pairwise_distances_argmin_min, roc_auc_score

proteins = load_dataset(dataset)
X, y = PsePSSM().transform(proteins.profiles), proteins.labels
median = np.median(pdist(X[:500]))

def detect(location, train, test):
    known = train[y[train] != location]
    scores = {}
    for name, sigma in {"σ = median / 2": median / 2, "σ = median": median}.items():
        model = KernelDiscriminantAnalysis(sigma, alpha=0.1).fit(X[known], y[known])
        scores[f"error, {name}"] = model.reconstruction_error(X[test])
    scores["nearest protein"] = pairwise_distances_argmin_min(X[test], X[known])[1]
    scores["doubt"] = 1 - model.predict_proba(X[test]).max(axis=1)
    return {name: roc_auc_score(y[test] == location, score) for name, score in scores.items()}

# %% tags=["hide-input"] jupyter={"source_hidden": true}
folds = list(StratifiedGroupKFold(3, shuffle=True, random_state=seed).split(X, y, proteins.groups))
testable = [c for c in plots.assign_colors(y) if np.sum(y == c) >= 6][:8]
if len(testable) >= 3:
    results = pd.DataFrame({(c, i): detect(c, *fold) for c in testable for i, fold in enumerate(folds)}).T.groupby(level=0, sort=False)
    auc = results.mean()
    cells = auc.map("{:.2f}".format) + " ± " + results.sem().map("{:.2f}".format)
    page.show_table(pd.concat([cells, auc.mean().map("{:.2f}".format).to_frame("mean").T]).rename_axis("location left out"))
    narrow = auc.iloc[:, 0]
    page.conclude(
        narrow.max() > 0.75 and narrow.min() < 0.6 and auc.mean().iloc[:2].max() < auc.mean().iloc[2:].min(),
        f"Each entry is an AUC, with its standard error over three folds. At the narrower width the error does notice {join_names(narrow.index[narrow > 0.7])}, but it is close to a coin for {join_names(narrow.index[narrow < 0.6])}. "
        f"Its mean AUC is {narrow.mean():.2f}, and {auc.iloc[:, 1].mean():.2f} at the usual width. Both baselines do better, at {auc.iloc[:, 2].mean():.2f} and {auc.iloc[:, 3].mean():.2f}.",
    )
else:
    page.skip("Leaving a location out needs at least three locations with six proteins each.")

# %% [markdown]
# The reason is in how the directions were chosen. Kernel PCA picks directions that describe the data, so its error means "unlike the data". KDA picks directions that tell classes *apart*, and ignores whatever they have in common. Its error is small for a point that
# looks strongly like one class and unlike the rest. An unseen outer-membrane protein looks very much like an extracellular one, and so is reconstructed as well as any.
#
# ## Takeaways
#
# - The reconstruction error is a least-squares residual in feature space. With directions that are not orthonormal, it needs the factor $(a^\top K a)^{-1}$.
# - Edge and internal samples are defined by distances alone, so they do not depend on $\sigma$.
# - KDA's error is a weak detector of novelty, because its directions were never meant to describe the data.
#
# [Chapter 6](06_sigma.ipynb) asks whether it can still choose a width.
#
# ## Exercises
#
# **5.1** What is the error of a point that is very far from all the training points? And that of a training point from class $c$, when $\sigma$ is so small that $K = I$?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
tiny = KernelDiscriminantAnalysis(sigma=1e-4, alpha=3).fit(points, labels)
expected = 1 - 1 / np.bincount(labels)[labels] + 1 / len(labels)
page.conclude(
    np.allclose(tiny.reconstruction_error(points), expected) and kda.reconstruction_error([[50, 50]])[0] == 1,
    "Far away, $k(x) = 0$, so $t = 0$ and the error is 1. With $K = I$ the training points are orthonormal, and the directions span the class indicators less their mean. A point's projection on that span has squared length $1/n_c - 1/n$. "
    "So its error is $1 - 1/n_c + 1/n$, the same for the whole class: edge and internal samples cannot be told apart.",
)

# %% [markdown]
# **5.2** Count the edge and internal proteins for several values of $u$. Why does one set shrink as the other grows?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
largest = pd.Series(y).value_counts().max()
sizes = {u: [len(rows) for rows in edge_and_internal(X, y, u)] for u in (2, 8, 20) if u < largest}
page.show_table(pd.DataFrame(sizes, index=["edge", "internal"]).T.rename_axis("u"))
page.show_text(f"The class has {largest} members. A larger $u$ widens every neighbourhood, so more of them hold another class. Either set can be empty, and then the paper's method has no answer.")

# %% [markdown]
# ## References
#
# - Wang, S. et al. (2017). *Int. J. Mol. Sci.* 18, 2718. [doi:10.3390/ijms18122718](https://doi.org/10.3390/ijms18122718). Its sections 3.2 to 3.4.1 define the error and the two sets, and credit the kernel PCA version to Xiao et al.
