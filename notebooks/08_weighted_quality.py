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
# # 8. Weighted quality estimates
#
# Cross-validation is honest about the sample that we have. What does it estimate when that sample is lopsided, with most of it drawn from one small corner? This chapter follows Budagyan and Abagyan through a toy problem in which cross-validation
# reports a small error for a rule that is wrong on a third of the space. Weighting each point by one over its density brings the estimate back, at a price in noise.
#
# **You need** [chapter 4](04_jackknife.ipynb), and to know what a probability density is. **You will be able to** say which error an estimate estimates, weight it towards another, and judge how much data is left. **Time:** about 60 minutes.

# %% tags=["parameters"]
runs = 1000
seed = 0

# %% tags=["remove-cell"] jupyter={"source_hidden": true}
from importlib.util import find_spec

assert find_spec("kdaloc"), "kdaloc is missing. In a new cell, install it from this book's repository: %pip install git+ADDRESS"

# %% tags=["hide-input"] jupyter={"source_hidden": true}
import numpy as np
import pandas as pd
from matplotlib import pyplot as plt

from kdaloc import plots
from kdaloc.pages import Page
from kdaloc.studies import toy

page = Page(8, runs=runs, seed=seed)
rng = np.random.default_rng(seed)

# %% [markdown]
# > **Our reconstruction.** The copy of the paper that we worked from has lost its equations and tables. The formulas below are rebuilt from its prose, the bound is a standard form, and the bandwidth is our choice. The design of the toy problem is the paper's.
#
# ## A lopsided sample
#
# Cut the line from 0 to 1 into 40 equal segments, and label them alternately. Draw 400 points, nine in ten of them from the last tenth of the line. The classifier gives a new point the label of its nearest neighbour. Think of the crowded end as the few protein families that everyone studies.

# %%
x = toy.draw(rng, 400)
y = toy.label(x)

line = np.linspace(0, 1, 4000, endpoint=False)
is_wrong = toy.nearest_label(x, line) != toy.label(line)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
figure, (top, bottom) = plt.subplots(2, 1, figsize=(7.2, 2.9), sharex=True, height_ratios=[3, 1])
top.fill_between(line, 0, 1, where=toy.label(line) == 1, color=plots.MUTED, alpha=0.25, lw=0)
top.scatter(x, rng.uniform(0.05, 0.95, len(x)), c=plots.TOY_COLORS[y], s=9, lw=0)
top.set(yticks=[], ylabel="sample")
bottom.fill_between(line, 0, 1, where=is_wrong, color="black", lw=0)
bottom.set(yticks=[], ylabel="mistakes", xlabel="position x", xlim=(0, 1))
page.show_figure(
    figure,
    f"One sample, spread out vertically, and the stretches of the line where its classifier is wrong. They cover {is_wrong.mean():.0%} of the line, but almost none of the crowded end.",
    alt="A striped line with few points over most of its length and a dense crowd at the right end. Black bars below mark mistakes, all over the sparse part.",
)

# %% [markdown]
# ## Two errors
#
# Let $\ell(x)$ be 1 where the classifier is wrong and 0 where it is right, and let $p(x)$ be the density that the sample came from. The *generalization error* is the chance of a mistake on another point from the same source. The *uniform error* is the share of the whole space on which we are wrong:
#
# $$
# \text{er}_P = \int \ell(x) \, p(x) \, dx, \qquad \text{er}_\mu = \int \ell(x) \, dx. \tag{8.1}
# $$
#
# Neither is the true one; they answer different questions. If tomorrow's proteins will be like today's database, we want the first. If they may come from anywhere, we want the second. Cross-validation tests on the sample's own points, so it estimates the first.
#
# To reach the second from the same sample, multiply and divide by the density:
#
# $$
# \text{er}_\mu = \int \frac{\ell(x)}{p(x)} \, p(x) \, dx. \tag{8.2}
# $$
#
# The right side is an average over points drawn from $p$, which is what we have. So we give each point the weight $w_i = 1 / p(x_i)$, and take a weighted mean of its held-out mistakes:
#
# $$
# \widehat{\text{er}}_\mu = \frac{\sum_i w_i \, \ell(x_i)}{\sum_i w_i}. \tag{8.3}
# $$
#
# Dividing by the sum of the weights means that we need $p$ only up to a factor. Sensitivity, specificity and the MCC follow in the same way: in equations 1.1 and 1.2, each count becomes a sum of weights.
#
# ## Estimating the density
#
# Outside a toy, $p$ is unknown. A *kernel density estimate* counts each point's neighbours, giving less to those further away. With the Epanechnikov kernel and a *bandwidth* $h$,
#
# $$
# \hat p(x_i) \propto \sum_j \max\left(0, \; 1 - \frac{\lVert x_i - x_j \rVert^2}{h^2}\right). \tag{8.4}
# $$
#
# A point counts itself, so one with no neighbours weighs 1, and each of $m$ copies weighs $1/m$. `inverse_density` gives these weights, and `estimate_quality` applies them to any scikit-learn classifier.

# %%
from sklearn.neighbors import KNeighborsClassifier

from kdaloc import estimate_quality, inverse_density

w = inverse_density(x, bandwidth=0.05)
estimates = {
    (method, name): estimate_quality(KNeighborsClassifier(1), x[:, None], y, weights, method=method)
    for method in ("empirical", "hold-out", "cross-validation")
    for name, weights in {"none": None, "inverse density": w}.items()
}

# %% tags=["remove-input"] jupyter={"source_hidden": true}
rows = {}
for key, estimate in estimates.items():
    low, high = 1 - estimate.intervals.loc["accuracy", ["high", "low"]]
    rows[key] = {"error": 1 - estimate.report.accuracy, "95% interval": f"{low:.2f} to {high:.2f}", "effective size": round(estimate.effective_size)}
page.show_table(pd.DataFrame.from_dict(rows, orient="index").rename_axis(["estimate", "weights"]), digits=2)
weighted = estimates["cross-validation", "inverse density"]
page.conclude(
    weighted.effective_size < 100 and 1 - weighted.report.accuracy > 0.2,
    f"The *empirical* error tests on the training points, each of which is its own nearest neighbour, so no weights can save it. The *hold-out* error tests on one fifth of the points. Weighted cross-validation comes near the uniform error of {is_wrong.mean():.2f}, but its interval is wide. "
    f"The *effective sample size*, $(\\sum w_i)^2 / \\sum w_i^2$, says why: the 400 weighted points are worth {weighted.effective_size:.0f} equal ones.",
)

# %% [markdown]
# ## A thousand samples
#
# One sample could be luck, so we repeat it all. In each run the two true errors are measured on 40,000 evenly spaced points.

# %%
results = toy.experiment(runs, bandwidths=[0.05], seed=seed)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
grouped = results.groupby(level="measured as", sort=False)
means, spreads = grouped.mean(), grouped.std()
page.show_table(means.map("{:.3f}".format) + " (" + spreads.map("{:.3f}".format) + ")")
error = means["error"]
page.conclude(
    abs(error["5-fold"] - error["true, as sampled"]) < 0.01 and abs(error["5-fold, bandwidth 0.05"] - error["true, uniform"]) < 0.06,
    f"Each entry is a mean over {runs:,} runs, with the standard deviation in brackets. Plain cross-validation gives {error['5-fold']:.3f}, a good estimate of the generalization error and {error['true, uniform'] / error['5-fold']:.0f} times too small for the uniform one. "
    f"Estimated weights do as well as exact ones. Both overshoot by about {error['5-fold, exact weights'] - error['true, uniform']:.2f}, because each fold trains on four fifths of a region that was already short of points.",
)
figure, ax = plt.subplots(figsize=(7.2, 2.7))
for name, truth, colour in [("5-fold", "true, as sampled", plots.PRIMARY), ("5-fold, bandwidth 0.05", "true, uniform", plots.ACCENT)]:
    ax.hist(results["error"].xs(name, level=1), np.arange(0, 0.7, 0.01), color=colour, alpha=0.55, lw=0, label=name)
    ax.axvline(error[truth], color=colour, ls="--", label=truth)
ax.set(xlabel="error", ylabel="runs")
ax.legend()
page.show_figure(figure, "The plain estimate is precise, about the wrong thing if we want the uniform error. The weighted one is near its target on average, and varies much more from run to run.", alt="Two histograms of estimated error: a narrow one near 0.04 and a wide one near 0.37, each with a dashed line at the true value.")

# %% [markdown]
# ## A wrong bandwidth
#
# The bandwidth says how close two points must be to count as the same case. It is an assumption, and nothing in the labels checks it.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
bandwidths = [1e-5, 1e-4, 1e-3, 0.01, 0.05, 0.2, 0.5, 1, 3]
sweep = toy.experiment(max(runs // 5, 2), bandwidths, seed)["error"].unstack()[[f"5-fold, bandwidth {h:g}" for h in bandwidths]]
figure, ax = plt.subplots(figsize=(7.2, 2.9))
ax.fill_between(bandwidths, sweep.quantile(0.16), sweep.quantile(0.84), color=plots.ACCENT, alpha=0.2, lw=0)
ax.plot(bandwidths, sweep.mean(), "o-", color=plots.ACCENT, label="weighted 5-fold estimate")
ax.axhline(error["true, uniform"], color=plots.GREY, ls="--", label="uniform error")
ax.axhline(error["true, as sampled"], color=plots.PRIMARY, ls=":", label="generalization error")
ax.set(xlabel="bandwidth h", ylabel="error")
plots.set_log_scale(ax)
plots.add_legend_below(ax)
page.show_figure(figure, "The estimate against the bandwidth, with a band that holds two runs in three. At both ends the weights become equal, and the estimate falls back to the plain one.", alt="A hump-shaped curve that reaches the uniform error at middle bandwidths and falls to the generalization error at both ends.")
page.conclude(
    sweep.mean().iloc[[0, -1]].max() < 0.08,
    "With too small a bandwidth every point is alone, and with too large a one every point is in the same crowd. Either way the estimate errs on the flattering side, and gives no sign of it.",
)

# %% [markdown]
# ## What the VC bound promises
#
# The paper backs its weights with a theorem. The *VC dimension* $V$ of a family of rules is the largest number of points that it can label in every possible way. For $n$ points, with probability at least $1 - \delta$, every rule of the family has a training error within
#
# $$
# B \sqrt{\frac{8}{n} \left( V \ln \frac{2 e n}{V} + \ln \frac{4}{\delta} \right)} \tag{8.5}
# $$
#
# of its true error. Without weights $B = 1$. With exact weights that never exceed $B$, the same bound ties the weighted training error to the *uniform* error. In the toy, $B = 9$.
#
# It cannot speak for the nearest-neighbour rule, which fits any labels and so has infinite $V$. That is as it should be, since we have just seen a training error of 0 beside a uniform error of a third. So take the rules that answer 1 on a union of $k$ intervals, for which $V = 2k$. Our labels need $k = 20$.

# %%
from kdaloc import vc_bound

sizes = np.geomspace(100, 1e9, 60)
bounds = {B: np.array([vc_bound(n, dimension=40, max_weight=B) for n in sizes]) for B in (1, 9)}

# %% tags=["hide-input"] jupyter={"source_hidden": true}
figure, ax = plt.subplots(figsize=(7.2, 2.8))
for B, bound in bounds.items():
    ax.plot(sizes, bound, label=f"B = {B}")
ax.axhspan(1, 100, color=plots.MUTED, alpha=0.25, lw=0, label="promises nothing")
ax.set(xlabel="sample size n", ylabel="bound on the gap", ylim=(0.003, 60))
plots.set_log_scale(ax)
plots.set_log_scale(ax, "y")
plots.add_legend_below(ax)
page.show_figure(figure, "The bound for twenty intervals, at 95% confidence. An error lies between 0 and 1, so a bound above 1 is empty.", alt="Two falling lines of bound against sample size on logarithmic axes, the weighted one nine times higher.")
page.conclude(
    vc_bound(400, 40, max_weight=9) > 1,
    f"At $n = 400$ the weighted bound is {vc_bound(400, 40, max_weight=9):.0f}. To bring it to 0.1 takes about {sizes[bounds[9] < 0.1][0] / 1e6:.0f} million points. It promises that weighting is right in the limit, and shows that uneven weights cost data. "
    "It does not cover estimated weights, or cross-validation. For an error bar, use the bootstrap interval.",
)

# %% [markdown]
# ## Takeaways
#
# - Cross-validation estimates the error on more data of the same kind, with the same bias.
# - Inverse-density weights aim it at the whole space. They need a notion of distance, which is an assumption.
# - Weights cannot make up for missing data. Report the effective sample size.
#
# [Chapter 9](09_sequence_weights.ipynb) finds a density for protein sequences.
#
# ## Exercises
#
# **8.1** Work out the effective sample size with exact weights, for 40 sparse points and 360 crowded ones. What would 3,600 crowded ones give?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
from kdaloc import effective_size

worth = [effective_size(np.repeat([0.9 / 40, 0.1 / crowd], [40, crowd])) for crowd in (360, 3600)]
page.conclude(worth[1] - worth[0] < 1, f"The sparse points share a weight of 0.9 and the crowded ones 0.1. That gives {worth[0]:.1f}, and ten times the crowd gives {worth[1]:.1f}. More of the same tells us almost nothing about the rest of the line.")

# %% [markdown]
# **8.2** Suppose that the sample had no points at all below 0.5. What would the weighted estimate measure?
#
# <details>
# <summary>Solution</summary>
#
# Equation 8.2 divides by $p(x)$, so it holds only where $p(x) > 0$. The estimate would be the uniform error over the upper half, and nothing would warn us about the lower. In the same way, weights can correct for families that are over-represented, but not for those that are absent.
#
# </details>
#
# ## References
#
# - Budagyan, L. and Abagyan, R. (2006). Weighted quality estimates in machine learning. *Bioinformatics* 22, 2597–2603. [doi:10.1093/bioinformatics/btl458](https://doi.org/10.1093/bioinformatics/btl458). Its sections 2 and 3.1 are this chapter's source.
