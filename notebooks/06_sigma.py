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
# # 6. Choosing sigma
#
# The width of the kernel decides whether KDA works at all. Should we choose it by the paper's reconstruction criterion, by a grid search, or by the closed-form jackknife? This chapter finds that the jackknife is as accurate as the grid
# search and several times quicker. The criterion is often fair and sometimes ruinous, and one repeated protein is enough to ruin it.
#
# **You need** [chapter 4](04_jackknife.ipynb) and [chapter 5](05_reconstruction.ipynb). **You will be able to** tune KDA, compare tuning rules without fooling yourself, and diagnose a criterion from its limits. **Time:** about 60 minutes.

# %% tags=["parameters"]
dataset = "gram-negative"
seed = 0

# %% tags=["remove-cell"] jupyter={"source_hidden": true}
from importlib.util import find_spec

assert find_spec("kdaloc"), "kdaloc is missing. In a new cell, install it from this book's repository: %pip install git+ADDRESS"

# %% tags=["hide-input"] jupyter={"source_hidden": true}
import time
import warnings

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import pyplot as plt
from scipy.spatial.distance import pdist
from sklearn.model_selection import StratifiedGroupKFold

from kdaloc import KernelDiscriminantAnalysis, PsePSSM, edge_and_internal, load_dataset, plots
from kdaloc.pages import Page, escape_markdown, format_accuracy
from kdaloc.studies import stored

page = Page(6, dataset=dataset, seed=seed)
warnings.filterwarnings("ignore", "sigma=.* has no score")
rng = np.random.default_rng(seed)
proteins = load_dataset(dataset)
sample = np.sort(rng.permutation(len(proteins))[:600])  # few enough for a grid search to be quick
X, y = PsePSSM().transform([proteins.profiles[i] for i in sample]), proteins.labels[sample]
groups, median = proteins.groups[sample], np.median(pdist(X))
folds = list(StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(X, y, groups))

# %% [markdown]
# ## What the width does
#
# A width has meaning only beside the distances in the data, so we give it as a multiple of the median distance between two proteins. Move the slider to see where a sample of proteins lands.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
train, test = folds[0]
frames = {}
for multiple in 2.0 ** np.arange(-3, 5):
    model = KernelDiscriminantAnalysis(multiple * median, alpha=0.1).fit(X[train], y[train])
    figure, axes = plt.subplots(1, 2, figsize=(7.2, 3.2), sharex=True, sharey=True)
    for ax, name, rows in zip(axes, ["training", "held out"], [train, test], strict=True):
        plots.scatter_classes(ax, model.transform(X[rows]), y[rows], all_labels=y, size=14)
        ax.set(title=f"{name}: {model.score(X[rows], y[rows]):.0%} right", xlabel="direction 1")
    axes[0].set_ylabel("direction 2")
    figure.suptitle(f"σ = {multiple:g} × median")
    plots.add_legend_below(axes[0])
    frames[f"{multiple:g} times the median"] = figure
page.show_slider(
    "σ", frames, start=3,
    caption="At a narrow width the training classes are perfect dots, and the held-out proteins all fall in one heap, since none is near anything. At a wide one the two pictures agree, but the classes blur.",
    alt="Scatter plots of training and held-out proteins in the first two discriminant coordinates.",
)

# %% [markdown]
# ## Three methods
#
# **Grid search** tries each setting in cross-validation, refitting in every fold. **The jackknife** scores each setting by the closed form of chapter 4, for one factorisation. Both measure the thing that we care about, accuracy on unseen proteins, and both choose $\alpha$ too.
#
# **The reconstruction criterion** classifies nothing. It fits KDA once for each width, takes the errors of the edge samples $\Omega_\text{ed}$ and the internal samples $\Omega_\text{in}$, and picks the width that maximises
#
# $$
# f(\sigma) = \frac{\max \operatorname{RE}(\Omega_\text{ed}) - \max \operatorname{RE}(\Omega_\text{in})}{\operatorname{sd} \operatorname{RE}(\Omega_\text{in})}. \tag{6.1}
# $$
#
# This is the paper's equation 12. The numerator wants the edge to stand out, and the denominator wants the interior to be uniform. `select_sigma` offers all three methods. It starts from widths around the median distance, and goes further if the best is at an end.

# %%
from kdaloc import select_sigma

selection = select_sigma(X, y, method="jackknife", groups=groups)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
figure, ax = plt.subplots(figsize=(7.2, 2.9))
surface = selection.table.rename(index=lambda s: f"{s / median:.2g}", columns=lambda a: f"{a:.2g}").T
sns.heatmap(surface, annot=True, fmt=".2f", cmap="Greys", vmin=0.3, vmax=1, cbar_kws={"label": "jackknife accuracy"}, ax=ax)
ax.set(xlabel="σ, in median distances", ylabel="α")
ax.tick_params(axis="y", rotation=0)
page.show_figure(
    figure,
    f"Every setting that the jackknife tried. It chose σ = {selection.sigma / median:.2g} medians and α = {selection.alpha:.2g}. Good settings form a broad ridge, along which a wider kernel needs a smaller α (exercise 3.3). Only a narrow kernel is a disaster.",
    alt="A heat map of accuracy over sigma and alpha, with a wide plateau.",
)

# %% [markdown]
# Accuracy moves in steps, one protein at a time, so the highest cell is partly luck. Among the cells within one standard error of it, the package takes the one whose left-out *probabilities* fit the labels best, which is a smoother measure.
#
# A number that was picked for being high is not one to report. To compare the methods, each must make its choice inside an outer fold, and be judged on proteins that took no part.

# %%
def outer_loop(method):
    correct, seconds = np.empty(len(y), bool), 0
    for train, test in folds:
        start = time.perf_counter()
        chosen = select_sigma(X[train], y[train], method=method, groups=groups[train])
        seconds += time.perf_counter() - start
        model = KernelDiscriminantAnalysis(chosen.sigma, chosen.alpha).fit(X[train], y[train])
        correct[test] = model.predict(X[test]) == y[test]
    return {"correct": correct, "seconds": seconds / len(folds)}

# %% tags=["hide-input"] jupyter={"source_hidden": true}
runs = {}
for method in ("jackknife", "grid", "reconstruction"):
    try:
        runs[method] = outer_loop(method)
    except ValueError as error:
        page.skip(f"The {method} method has no answer on these data. {escape_markdown(error)}")
page.show_table(pd.DataFrame({m: {"accuracy": format_accuracy(r["correct"]), "seconds for one choice": r["seconds"]} for m, r in runs.items()}).T.rename_axis("method"), digits=2)
page.conclude(
    "grid" in runs and runs["jackknife"]["correct"].mean() > runs["grid"]["correct"].mean() - 0.02,
    f"On these {len(y)} proteins, where guessing scores {pd.Series(y).value_counts(normalize=True).max():.0%}, the jackknife is as accurate as the grid search, with one factorisation for each setting instead of five. "
    "The criterion's time is for one α only. The times are from the machine that built this page; [the speed page](../book/speed.md) has careful ones.",
)

# %% [markdown]
# ## Why the criterion fails
#
# Here the criterion does little harm. On the paper's own benchmarks it picks the narrowest width on offer, which is the worst. To see why, follow equation 6.1 as $\sigma$ shrinks.
#
# By exercise 5.1, every member of the class then has the same error, so the denominator goes to zero. Usually the numerator does too. But suppose that one edge sample has an identical twin in another class. However narrow the kernel, those two still see each other, so that sample's error stays
# apart from the rest. A fixed numerator over a vanishing denominator grows without bound.
#
# The benchmarks have dozens of such twins, because a protein with two locations is entered twice. Let us add just one to our sample, in the second largest class.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
widths = median * 2.0 ** np.arange(-3.5, 3.1, 0.5)
try:
    edge, internal = edge_and_internal(X, y)
    clean = select_sigma(X, y, widths, "reconstruction")
    other = pd.Series(y[y != y[edge[0]]]).mode()[0]
    twinned = select_sigma(np.vstack([X, X[edge[0]]]), np.append(y, other), widths, "reconstruction")
except ValueError as error:
    page.skip(f"The criterion has no value on these data. {escape_markdown(error)}")
else:
    accuracy = select_sigma(X, y, widths, groups=groups, alphas=[0.1]).scores
    figure, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3), sharex=True)
    for name, result, colour in [("the sample", clean, plots.PRIMARY), ("with one twin", twinned, plots.ACCENT)]:
        left.plot(widths / median, result.scores, "o-", ms=3, color=colour, label=name)
        right.axvline(result.sigma / median, color=colour, ls="--")
    right.plot(widths / median, accuracy, "o-", ms=3, color=plots.GREY)
    left.set_yscale("symlog")
    left.yaxis.set_major_formatter("{x:g}")
    left.yaxis.get_major_locator().set_params(numticks=6)
    left.set(xlabel="σ, in median distances", ylabel="criterion f")
    right.set(xlabel="σ, in median distances", ylabel="jackknife accuracy")
    plots.set_log_scale(left)
    left.legend()
    page.show_figure(
        figure,
        "With one twin, the criterion keeps rising as the width shrinks (left; the axis is logarithmic). The dashed lines on the right show what each choice is worth.",
        alt="Left: the criterion against width, with a modest peak for the sample and a rise at narrow widths once a twin is added. Right: accuracy against width, which is lowest at narrow widths.",
    )
    page.conclude(
        accuracy[twinned.sigma] < accuracy[clean.sigma] - 0.2,
        f"The choice moves from {clean.sigma / median:.2g} to {twinned.sigma / median:.2g} medians, and the accuracy at that width falls from {accuracy[clean.sigma]:.0%} to {accuracy[twinned.sigma]:.0%}.",
    )

# %% [markdown]
# ## Can it be repaired?
#
# The diagnosis suggests three repairs.
#
# - **Left-out errors.** Compute each sample's error with that sample left out, so that a narrow kernel cannot memorise it.
# - **A bounded denominator.** Add 0.01 to the standard deviation.
# - **All classes.** Pool the edge and internal samples of every class, and not only the largest.
#
# A repair that was designed on some data will tend to work on those data, so it must also be tried on others. We use four of scikit-learn's data sets. A rule *holds* on a data set if, under an outer five-fold loop, it comes within two points of the best fixed width. It should also beat the
# rule that needs no labels and no work: take the median distance.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
page.show_provenance("widths", "This comparison needs the paper's benchmarks, and several minutes.")
rules = stored.load_table("widths", "rules")
table = 100 * rules.pivot(index="rule", columns="set", values="accuracy").loc[:, rules["set"].unique()]
loss = table.loc["best fixed at this alpha"] - table.drop(["best fixed", "best fixed at this alpha", "jackknife"])
loss = loss.loc[["equation 12", *sorted(loss.index.drop(["equation 12", "median distance"]), key=lambda r: (r.count("+"), r)), "median distance"]]
figure, ax = plt.subplots(figsize=(7.2, 4.4))
sns.heatmap(loss.rename(index=lambda r: r.replace(" errors", "").replace("equation 12", "the paper's")), annot=True, fmt=".1f", annot_kws={"size": 7}, cmap="RdPu", vmin=0, vmax=15, cbar=False, ax=ax)
ax.set(xlabel="data set", ylabel="rule for σ")
ax.set_xticks(np.arange(loss.shape[1]) + 0.5, loss.columns, rotation=50, ha="right")
page.show_figure(
    figure,
    "Points of accuracy lost against the best fixed width, at α = 0.1. GP and GN are the paper's benchmarks, and the number is that of the features. A blank means that a set of samples was empty in some fold, so the rule had no answer.",
    alt="A table of losses shaded by size, with a row for each rule and a column for each of twelve data sets. The paper's row has the largest losses and the row of the median distance has small ones.",
)
repairs = loss.drop(["equation 12", "median distance"])
worst = repairs.max(axis=1, skipna=False).dropna()
holding = repairs.index[(repairs.iloc[:, 8:] <= 2).all(axis=1)]
page.conclude(
    loss.loc["equation 12"].max() > 20 and worst.min() > max(2, loss.loc["median distance"].max()),
    f"The paper's rule loses up to {loss.loc['equation 12'].max():.0f} points. Repairs can remove that collapse, and {len(holding)} of the {len(repairs)} hold on all four of the outside data sets. But none holds on all twelve: the best of them loses {worst.min():.1f} points on its worst set, "
    f"where the plain median distance loses at most {loss.loc['median distance'].max():.1f}. So the package keeps no repair.",
)

# %% [markdown]
# The trouble lies deeper than the denominator. The criterion rests on two single samples, the worst of each set, and chapter 5 showed that the error itself says little about what is hard to classify. It is an indirect guess at a quantity that the jackknife gives us directly, for about the same cost.
#
# The same study tests the package's default, which chooses $\alpha$ as well, against the best of forty fixed settings. That baseline is a hard one, since it is picked with hindsight.

# %% tags=["remove-input"] jupyter={"source_hidden": true}
summary = table.loc[["jackknife", "best fixed"]].T.set_axis(["the default (%)", "best fixed setting (%)"], axis=1)
page.show_table(summary.rename_axis("data set"), digits=1)
behind = (summary.iloc[:, 1] - summary.iloc[:, 0]).iloc[:8]
page.conclude(behind.max() < 2.5 and behind.mean() < 1, f"On the eight protein sets, the default is {behind.mean():.1f} points behind on average. Its worst is {behind.max():.1f}, on {behind.idxmax()}, which is about one standard error for a set of that size.")

# %% [markdown]
# ## Takeaways
#
# - Measure $\sigma$ against the distances in the data. The median distance is a good first guess.
# - Tune by the jackknife, and report an outer loop.
# - A ratio whose denominator can vanish will find the way to make it vanish. Check the limits of a criterion before trusting its maximum.
#
# ## Exercises
#
# **6.1** The paper says that the maximum in equation 6.1 beat the 1-norm, the 2-norm and the minimum. Try them all. What is wrong with the 1-norm, whatever the data?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
chosen = {}
for norm in ("max", 1, 2, "min"):
    try:
        chosen[str(norm)] = select_sigma(X, y, widths, "reconstruction", norm=norm).sigma / median
    except ValueError:
        chosen[str(norm)] = np.nan
page.show_table(pd.Series(chosen).rename_axis("norm").to_frame("σ chosen, in medians"), digits=2)
page.show_text("The 1-norm is a sum, and the two sets differ in size. Their difference mostly counts which set is larger, so its sign is fixed, and the denominator alone then decides. The 2-norm has the same fault.")

# %% [markdown]
# **6.2** Multiply all the features by 1,000. Which of the paper's candidates, 0.1 to 4, would suit them? What does the default do?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
rescaled = select_sigma(1000 * X, y, groups=groups)
page.conclude(
    np.isclose(rescaled.sigma, 1000 * selection.sigma),
    f"None would: the median distance is now {1000 * median:,.0f}, so every candidate gives $K = I$. The default follows the scale, and picks {rescaled.sigma:,.0f}, which is 1,000 times its earlier choice.",
)

# %% [markdown]
# ## References
#
# - Wang, S. et al. (2017). *Int. J. Mol. Sci.* 18, 2718. [doi:10.3390/ijms18122718](https://doi.org/10.3390/ijms18122718). Its section 3.4.2 has the criterion, and section 4.4 the grid search.
# - The iris, wine, breast cancer and digits data are those that come with scikit-learn.
