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
# # 3. Deriving KDA
#
# Among a thousand features, which few directions separate the locations? Fisher answered this for straight lines, and a
# kernel lets his answer bend. This chapter derives kernel discriminant analysis (KDA) step by step. We find that the textbook
# version can separate *any* labels, even random ones, and that one extra term turns it into a good classifier.
#
# **You need** [chapter 2](02_featurization.ipynb), matrix products and eigenvectors. **You will be able to** derive the regularised
# eigenproblem, solve it in ten lines, and say what $\sigma$ and $\alpha$ do. **Time:** about 75 minutes.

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

from kdaloc import PsePSSM, load_dataset, plots
from kdaloc.pages import Page, format_accuracy
from kdaloc.plots import TOY_COLORS

page = Page(3, dataset=dataset, seed=seed)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## Fisher's criterion
#
# Start with two classes and two features. We want to keep one number for each point, its position $z = w^\top x$ along some direction
# $w$. The obvious choice is the line through the two class means. It is a poor one if the classes are themselves stretched along that line.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
labels = np.repeat([0, 1], 150)
points = rng.multivariate_normal([0, 0], [[1, 0.92], [0.92, 1]], 300) + np.outer(labels, [1.5, 0])
class_means = np.array([points[labels == c].mean(axis=0) for c in (0, 1)])
deviations = points - class_means[labels]
gap = class_means[1] - class_means[0]
directions = {"between the means": gap, "Fisher's direction": np.linalg.solve(deviations.T @ deviations, gap)}

figure, axes = plt.subplots(1, 3, figsize=(7.2, 2.6))
axes[0].scatter(*points.T, c=TOY_COLORS[labels], s=6, alpha=0.6, lw=0)
axes[0].set(xlabel="feature 1", ylabel="feature 2", aspect="equal")
for ax, letter, (title, w) in zip(axes[1:], "AB", directions.items(), strict=True):
    unit = w / np.linalg.norm(w)
    axes[0].annotate(letter, points.mean(axis=0), points.mean(axis=0) + 3 * unit, ha="center", va="center", arrowprops={"arrowstyle": "<-", "color": "black", "lw": 1.5})
    for c in (0, 1):
        ax.hist(points[labels == c] @ unit, bins=18, color=TOY_COLORS[c], alpha=0.6, lw=0)
    ax.set(title=f"{letter}: {title}", xlabel="position z", ylabel="points")
page.show_figure(
    figure,
    "Along A the class means are furthest apart, but the classes overlap. Along B the means are closer and the classes are much narrower, so they separate.",
    alt="Two tilted clouds of points with two arrows, and histograms of the points along each arrow. The histograms overlap for the first arrow and barely for the second.",
)

# %% [markdown]
# What counts is the distance between the classes *relative to* the spread within them. Let there be $n$ points in $C$ classes. Class $c$ has
# $n_c$ points and mean $m_c$, and the overall mean is $m$. The *between-class* and *within-class scatter* matrices are
#
# $$
# S_b = \sum_{c} n_c (m_c - m)(m_c - m)^\top, \qquad S_w = \sum_{c} \sum_{i \in c} (x_i - m_c)(x_i - m_c)^\top. \tag{3.1}
# $$
#
# Since $w^\top v v^\top w = (w^\top v)^2$ for any vector $v$, the number $w^\top S_b w$ is the sum of squares between the projected class means,
# and $w^\top S_w w$ is the sum of squares within the projected classes. Fisher's criterion is their ratio:
#
# $$
# J(w) = \frac{w^\top S_b w}{w^\top S_w w}. \tag{3.2}
# $$
#
# Stretching $w$ leaves $J$ as it is, so we may fix the denominator at 1 and maximise the numerator. With a Lagrange multiplier $\lambda$, we set the
# gradient of $w^\top S_b w - \lambda (w^\top S_w w - 1)$ to zero, and get
#
# $$
# S_b w = \lambda S_w w. \tag{3.3}
# $$
#
# This is a generalised eigenproblem. Multiplying it by $w^\top$ shows that $\lambda = J(w)$, so the best direction is the eigenvector with the largest
# eigenvalue, the next best is the second, and so on. The $C$ class means span at most $C - 1$ dimensions around $m$, so at most $C - 1$ eigenvalues are
# above zero. However many features we start with, five locations give four coordinates. This is *linear discriminant analysis* (LDA).
#
# ## When no straight line will do
#
# Three classes arranged in rings have the same mean, so $S_b$ is close to zero and LDA has nothing to work with. Yet one more feature, the squared distance
# from the centre, would separate them. The general idea is to map each point to a richer *feature space*, $x \mapsto \varphi(x)$, and do LDA there.
#
# We will see that LDA needs only inner products of mapped points. A function $k(x, x') = \varphi(x)^\top \varphi(x')$ that gives those
# directly is a *kernel*, and with one we never have to compute $\varphi$. Ours is the Gaussian kernel,
#
# $$
# k(x, x') = \exp\left(-\frac{\lVert x - x' \rVert^2}{\sigma^2}\right). \tag{3.4}
# $$
#
# It is 1 for identical points and falls towards 0 once they are more than the *width* $\sigma$ apart. Its feature space has infinitely many
# dimensions. Many texts put $2\sigma^2$ in the denominator; we follow Wang and colleagues, who do not.

# %%
ring = np.repeat([0, 1, 2], 40)
angle = rng.uniform(0, 2 * np.pi, len(ring))
radius = 0.5 + ring + rng.normal(0, 0.25, len(ring))
rings = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])

sigma = 1.5
K = np.exp(-cdist(rings, rings, "sqeuclidean") / sigma**2)

# %% [markdown]
# The $n \times n$ matrix $K$, with $K_{ij} = k(x_i, x_j)$, is all that we shall need.
#
# ## Fisher's criterion in feature space
#
# **Step 1: write the direction in terms of the data.** Any part of $w$ that is perpendicular to all the mapped training points changes none of their positions, so we
# lose nothing by leaving it out. What remains is a combination of those points, with $n$ coefficients $a_j$:
#
# $$
# w = \sum_{j=1}^{n} a_j \varphi(x_j). \tag{3.5}
# $$
#
# **Step 2: project with the kernel.** Collect the kernel values of a point against the training points in a vector $k(x)$. Its position along $w$ is
#
# $$
# w^\top \varphi(x) = \sum_{j} a_j \, k(x_j, x) = a^\top k(x). \tag{3.6}
# $$
#
# **Step 3: notice that this is LDA again.** Equation 3.6 is an ordinary projection, of the vector $k(x)$ on the direction $a$. For training point $i$, that
# vector is $k_i$, the $i$th column of $K$. So we can reuse equation 3.1 with $k_i$ in the place of $x_i$. With $\bar k_c$ the mean column of class $c$ and $\bar k$ the
# mean of all columns,
#
# $$
# M = \sum_{c} n_c (\bar k_c - \bar k)(\bar k_c - \bar k)^\top, \qquad L = \sum_{c} \sum_{i \in c} (k_i - \bar k_c)(k_i - \bar k_c)^\top, \tag{3.7}
# $$
#
# and Fisher's criterion becomes $J(a) = a^\top M a \,/\, a^\top L a$.

# %%
class_mean = np.array([K[ring == c].mean(axis=0) for c in range(3)])[ring]  # one row for each point
between, within = class_mean - K.mean(axis=0), K - class_mean
M, L = between.T @ between, within.T @ within

# %% [markdown]
# ## Why it needs a regulariser
#
# Wang and colleagues now take the leading eigenvectors of $L^{-1} M$. But $L$ has no inverse. It is built from $n$ deviations, and those of each class add up to zero, so
# its rank is at most $n - C$. There are therefore directions with $a^\top L a = 0$, along which *every class collapses to a single point*, and $J$ is infinite.
#
# This has nothing to do with the classes being different. For distinct points the Gaussian kernel matrix is invertible, so we can choose any positions $z$ that we
# like for the training points, and solve $K a = z$. In feature space, every labelling can be separated perfectly.
#
# The price of such a contortion is a very long $w$, which makes the projection swing wildly between the training points. So we charge for length, by adding $\alpha \lVert w \rVert^2$ to the
# denominator. It is as if every class had a little extra scatter in every direction of feature space. From equation 3.5,
# $\lVert w \rVert^2 = \sum_{ij} a_i a_j k(x_i, x_j) = a^\top K a$, and the argument that led to equation 3.3 now gives
#
# $$
# M a = \lambda \, (L + \alpha K) \, a, \qquad a^\top (L + \alpha K) \, a = 1. \tag{3.8}
# $$
#
# This is the *regularised eigenproblem*, and it is what KDA means in this book. SciPy solves it as it stands. We can check the package's
# `KernelDiscriminantAnalysis` against it.

# %%
from scipy.linalg import eigh

from kdaloc import KernelDiscriminantAnalysis

alpha = 0.1
jitter = 1e-9 * np.eye(len(K))  # K is invertible in theory, but only just
eigenvalues, vectors = eigh(M, L + alpha * K + jitter)
a = vectors[:, :-3:-1]  # the C - 1 = 2 leading directions
by_hand = (K - K.mean(axis=0)) @ a

kda = KernelDiscriminantAnalysis(sigma=sigma, alpha=alpha).fit(rings, ring)
Z = kda.transform(rings)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
grid = np.linspace(-3.4, 3.4, 140)
mesh = np.stack(np.meshgrid(grid, grid), axis=-1).reshape(-1, 2)


def draw_regions(ax, model):
    regions = model.predict(mesh).reshape(len(grid), len(grid))
    ax.contourf(grid, grid, regions, levels=[-0.5, 0.5, 1.5, 2.5], colors=TOY_COLORS, alpha=0.22)
    ax.scatter(*rings.T, c=TOY_COLORS[ring], s=8, lw=0)
    ax.set(aspect="equal", xlabel="feature 1")


figure, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3.2))
draw_regions(left, kda)
left.set(title="the original plane", ylabel="feature 2")
right.scatter(*Z.T, c=TOY_COLORS[ring], s=10, lw=0)
right.set(title="discriminant coordinates", xlabel="direction 1", ylabel="direction 2")
page.show_figure(
    figure,
    "KDA turns three rings into three groups, side by side. Straight boundaries between the groups are closed curves in the original plane.",
    alt="Left: three concentric rings of points over shaded decision regions. Right: the same points as three groups along an arch.",
)
difference = np.abs(np.abs(Z) - np.abs(by_hand)).max() / np.abs(Z).max()
page.conclude(difference < 1e-4, f"Up to the sign of each axis, which is arbitrary, the two sets of coordinates differ by at most {difference:.0e} of their size.")

# %% [markdown]
# ## From coordinates to a class
#
# KDA gives coordinates, and we still need a rule. Wang and colleagues take a vote among the 20 nearest training points, which is
# `n_neighbors=20` in the package. A class of eight can hardly win a vote of twenty, so the default rule is LDA's own. It treats each class as a Gaussian cloud around
# its centroid $\bar z_c$. Equation 3.8 has scaled the regularised within-class scatter to the identity, so each cloud has variance $1/n$ in every direction, and the log of the
# probability of class $c$ is, up to a constant,
#
# $$
# s_c(z) = -\frac{n}{2} \lVert z - \bar z_c \rVert^2 + \log \frac{n_c}{n}. \tag{3.9}
# $$
#
# The highest score wins: the nearest centroid, with a head start for common classes. The two settings shape the result in different ways.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
settings = [(0.25, 0.1), (1.5, 1e-8), (1.5, 0.1), (30, 0.1)]
figure, axes = plt.subplots(1, 4, figsize=(7.2, 2.3), sharey=True)
for ax, (width, penalty) in zip(axes, settings, strict=True):
    draw_regions(ax, KernelDiscriminantAnalysis(sigma=width, alpha=penalty).fit(rings, ring))
    ax.set_title(f"σ = {width:g}, α = {penalty:g}")
axes[0].set_ylabel("feature 2")
page.show_figure(
    figure,
    "Too narrow a kernel sees only islands around the training points. Too little regularisation chases noise, and is erratic away from the data. The third setting suits the rings. A very wide kernel is nearly linear, and fails as LDA does.",
    alt="Decision regions for the three rings at four settings: patchy, wiggly, smooth rings, and nearly straight.",
)

# %% [markdown]
# ## KDA on proteins
#
# Now for the thousand PsePSSM features. We hold a third of the proteins back, fit on the rest, and look at where both groups land. For the width we take the median distance
# between two training proteins, a rule of thumb that uses no labels.

# %%
from sklearn.model_selection import StratifiedGroupKFold

proteins = load_dataset(dataset)
X, y = PsePSSM().transform(proteins.profiles), proteins.labels
train, test = next(StratifiedGroupKFold(3, shuffle=True, random_state=seed).split(X, y, proteins.groups))

width = np.median(pdist(X[train]))
models = {alpha: KernelDiscriminantAnalysis(width, alpha).fit(X[train], y[train]) for alpha in (1e-6, 0.1)}

# %% tags=["hide-input"] jupyter={"source_hidden": true}
figure, axes = plt.subplots(2, 2, figsize=(7.2, 5.8), sharex="row", sharey="row")
for row, (penalty, model) in zip(axes, models.items(), strict=True):
    for ax, (name, part) in zip(row, {"training": train, "held-out": test}.items(), strict=True):
        plots.scatter_classes(ax, model.transform(X[part]), y[part], size=14, all_labels=y)
        ax.set(title=f"{name} proteins, α = {penalty:g}", xlabel="direction 1")
    row[0].set_ylabel("direction 2")
plots.add_legend_below(axes[0, 0])
page.show_figure(
    figure,
    "The first two discriminant coordinates. With almost no regularisation (top), each training class is a single dot, but new proteins land far from it. With more (bottom), the training picture is a much better guide to the held-out one.",
    alt="Four scatter plots of proteins coloured by location. At top left each class is one dot; in the other three the classes are overlapping clouds.",
)
hits = pd.DataFrame({f"α = {penalty:g}": {"training": m.predict(X[train]) == y[train], "held-out": m.predict(X[test]) == y[test]} for penalty, m in models.items()})
page.show_table(hits.map(format_accuracy).T)
scores = hits.map(np.mean)
page.conclude(
    scores.iloc[0, 0] > 0.99 and scores.iloc[1, 1] > scores.iloc[1, 0],
    f"The model with the perfect training picture is the worse of the two on new proteins. Both are far above the {pd.Series(y[test]).value_counts(normalize=True).max():.0%} of always guessing one location.",
)

# %% [markdown]
# The dots at top left are worth remembering. A plot of training points in discriminant coordinates is no evidence that the classes can be told apart, and neither is any score computed from
# it. [Chapter 4](04_jackknife.ipynb) shows how easily such a score is produced by accident.
#
# ## How the package solves it
#
# Equation 3.8 needs several products of $n \times n$ matrices and a large eigenproblem. There is a shorter way to the same directions, known as *optimal scoring*. Let $Y$ be the
# $n \times C$ matrix whose entry $Y_{ic}$ is 1 if point $i$ is in class $c$, and 0 otherwise.
#
# **Regress.** Fit each column of $Y$ by *kernel ridge regression*: find the coefficients $A$ and the intercepts $b$ that minimise
# $\lVert Y - F \rVert^2 + \alpha \operatorname{tr}(A^\top K A)$, where $F = K A + \mathbf{1} b^\top$ holds the fitted values. Setting the gradients to zero gives
# $Y - F = \alpha A$ and $\mathbf{1}^\top A = 0$, which are linear equations. With $H = (K + \alpha I)^{-1}$ their solution is
#
# $$
# A = G Y, \qquad G = H - \frac{H \mathbf{1} \mathbf{1}^\top H}{\mathbf{1}^\top H \mathbf{1}}, \qquad F = Y - \alpha A. \tag{3.10}
# $$
#
# **Score.** Give class $c$ the number $t_c$. The regression of these scores, $Yt$, has coefficients $At$ and fitted values $Ft$. We look for the scores, with mean zero, that are fitted best. With
# $c$ the vector of class sizes and $D$ the diagonal matrix of them, these solve an eigenproblem of size only $C \times C$:
#
# $$
# \left(Y^\top F - c c^\top / n\right) t = e \, D t, \qquad t^\top D t = 1. \tag{3.11}
# $$
#
# The eigenvalue $e$, between 0 and 1, is the share of the scores that the regression reproduces.
#
# **Rescale.** Then $a = A t / \sqrt{e (1 - e)}$ solves equation 3.8, with $\lambda = e / (1 - e)$.
#
# <details>
# <summary>Why the two problems are the same</summary>
#
# Take $a = At$ and let $z = Ft$, which is $Ka$ shifted to have mean zero. Equation 3.11 says that $Y^\top z = e D t$, so the class means of $z$ are $e t$.
# From the definitions in equation 3.7, $M a$ is $K$ times the vector that holds each point's class mean of $z$, and $L a$ is $K$ times the deviations from those means:
#
# $$
# M a = K (e \, Y t), \qquad L a = K (z - e \, Y t).
# $$
#
# By equation 3.10, $\alpha a = Y t - z$. Adding $\alpha K a$ to $L a$ therefore gives $(L + \alpha K) a = (1 - e) K Y t$, and so $M a = \frac{e}{1 - e} (L + \alpha K) a$.
# Finally $a^\top (L + \alpha K) a = (1 - e) z^\top Y t = e (1 - e)$, which is the factor that we divide out.
#
# </details>

# %%
n, Y = len(K), np.eye(3)[ring]
H = np.linalg.inv(K + alpha * np.eye(n))
G = H - np.outer(H.sum(axis=1), H.sum(axis=0)) / H.sum()
F = Y - alpha * G @ Y
c = Y.sum(axis=0)
e = eigh(Y.T @ F - np.outer(c, c) / n, np.diag(c), eigvals_only=True)[:0:-1]

# %% tags=["remove-input"] jupyter={"source_hidden": true}
ratios = pd.DataFrame({"equation 3.8": eigenvalues[:-3:-1], "equation 3.11": e / (1 - e), "the package": kda.eigenvalues_}, index=["λ of direction 1", "λ of direction 2"])
page.show_table(ratios, digits=4)
page.conclude(np.allclose(ratios, ratios.iloc[:, :1], rtol=1e-4), "All three agree. The only large computation left is one factorisation of $K + \\alpha I$, and the matrix $G$ will be the key to the next chapter.")

# %% [markdown]
# ## Takeaways
#
# - Fisher's directions maximise between-class over within-class scatter, and there are at most $C - 1$ of them.
# - KDA is LDA on the columns of the kernel matrix. Without a regulariser it separates any labels perfectly.
# - The width $\sigma$ sets how far a point's influence reaches, and $\alpha$ sets how closely the fit follows the training labels.
# - The regularised problem is a kernel ridge regression followed by a $C \times C$ eigenproblem.
#
# ## Exercises
#
# **3.1** Shuffle the training labels and fit again with $\alpha = 10^{-6}$. Predict the training and the held-out accuracy before you look.

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
shuffled = rng.permutation(y[train])
nonsense = KernelDiscriminantAnalysis(width, 1e-6).fit(X[train], shuffled)
on_training, on_test = nonsense.predict(X[train]) == shuffled, nonsense.predict(X[test]) == y[test]
page.conclude(
    on_training.mean() > 0.99 and on_test.mean() < 0.4,
    f"It gets {on_training.mean():.1%} of its meaningless training labels right, because $Ka = z$ can always be solved. On held-out proteins it scores {format_accuracy(on_test)}, which is guessing.",
)

# %% [markdown]
# **3.2** With the linear kernel, $k(x, x') = x^\top x'$, and a tiny $\alpha$, KDA should be LDA. Check this on the two clouds of figure 3.1.

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

ours = KernelDiscriminantAnalysis(alpha=1e-6, kernel="linear").fit_transform(points, labels)
theirs = LinearDiscriminantAnalysis().fit_transform(points, labels)
correlation = abs(np.corrcoef(ours[:, 0], theirs[:, 0])[0, 1])
page.conclude(correlation > 0.999999, f"The two coordinates have a correlation of {correlation:.6f}. They differ in scale only: scikit-learn sets the within-class *variance* to 1, and equation 3.8 the *scatter*.")

# %% [markdown]
# **3.3** Show that a very wide Gaussian kernel acts like the linear one. What must happen to $\alpha$ as $\sigma$ grows?
#
# <details>
# <summary>Solution</summary>
#
# For large $\sigma$, $k(x, x') \approx 1 - \lVert x \rVert^2 / \sigma^2 - \lVert x' \rVert^2 / \sigma^2 + 2 x^\top x' / \sigma^2$. The coefficients sum to zero, so the terms
# without the training point $x'$ drop out of equation 3.6, and the term with $x'$ alone joins the intercept. What is left is the linear kernel times $2 / \sigma^2$. Scaling $K$ by some factor and
# $\alpha$ by the same factor leaves $F$ in equation 3.10 unchanged, so the fit stays the same if $\alpha$ shrinks as $1 / \sigma^2$. This is why the two settings must be tuned together.
#
# </details>
#
# ## References
#
# - Wang, S. et al. (2017). *Int. J. Mol. Sci.* 18, 2718. [doi:10.3390/ijms18122718](https://doi.org/10.3390/ijms18122718). Its section 3.3 has equations 3.1 to 3.7, and credits KDA to Mika et al. (1999).
# - Optimal scoring is due to Hastie, T., Tibshirani, R. and Buja, A. (1994), *J. Am. Stat. Assoc.* 89, 1255–1270.
