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
# # 7. Reproducing the paper
#
# Wang and colleagues report 96% to 99% accuracy for KDA on two standard benchmarks. Which of their results hold, and what do they measure? This chapter gets figures of that size, some to the last digit, by fitting the projection once on all rows. It gets the same figures from
# shuffled labels. With the projection inside the loop, a well-tuned KDA scores about three in four.
#
# **You need** [chapter 4](04_jackknife.ipynb) and [chapter 6](06_sigma.ipynb). **You will be able to** reproduce a paper whose protocol is not fully stated, and weigh the evidence fairly. **Time:** about 60 minutes.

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

from kdaloc import PsePSSM, load_dataset, plots
from kdaloc.pages import Page, escape_markdown
from kdaloc.studies import stored
from kdaloc.studies.audit import FULL_JACKKNIFE, PROJECTED_ONCE, SHUFFLED_CONTROL, Audit

page = Page(7, dataset=dataset, seed=seed)
SETS, PROTOCOLS = ["GP-220", "GP-1000", "GN-220", "GN-1000"], [PROJECTED_ONCE, SHUFFLED_CONTROL, FULL_JACKKNIFE]
LOOKS = {
    PROJECTED_ONCE: {"color": plots.ACCENT, "ls": "-", "marker": "o"},
    SHUFFLED_CONTROL: {"color": plots.ACCENT, "ls": "--", "marker": "x"},
    FULL_JACKKNIFE: {"color": plots.PRIMARY, "ls": "-", "marker": "o"},
    "without KDA": {"color": plots.MUTED, "ls": "-"},
    "regularised KDA": {"color": plots.TEAL, "ls": "-"},
}


def panels(table, x, xlabel, curves):
    figure, axes = plt.subplots(1, 4, figsize=(7.2, 2.9), sharey=True)
    for ax, name in zip(axes, SETS, strict=True):
        rows = table[table["set"] == name]
        for curve in curves:
            ax.plot(rows[x], rows[curve], ms=3 if len(rows) < 12 else 0, label=curve, **LOOKS[curve])
        ax.set(title=name, xlabel=xlabel, ylim=(0, 1.05))
        ax.xaxis.get_major_locator().set_params(integer=True, nbins=4)
    axes[0].set_ylabel("accuracy")
    return figure, axes

# %% [markdown]
# ## The method, literally
#
# The paper has two benchmarks: a Gram-positive one (GP) with 523 rows in 4 locations, and a Gram-negative one (GN) with 1,456 rows in 8. PSSM-S and PsePSSM turn each into a *sample set*, named for its number of features. The profiles come from PSI-BLAST on Swiss-Prot, at an E-value of 0.01.
#
# Its *proposed method* picks $\sigma$ from 0.1, 0.2, 0.3, 0.4, 1, 2, 3 and 4 by the criterion of chapter 6, with $u = 8$, all $d = C - 1$ directions and the error formula as printed. Its *grid search* projects the samples at each width, classifies them, and keeps the most accurate. A vote of $k = 20$ neighbours classifies, and a jackknife gives the score.
#
# We follow all of that, and must fill in four things that the paper leaves open.
#
# | Not stated | Our choice |
# |:--|:--|
# | How the singular matrix $L$ is inverted | $\alpha = 10^{-6}$, which is next to no regularisation |
# | How the directions are scaled in the error formula | To length 1 in feature space |
# | The scaling of the profiles, and the release of Swiss-Prot | Logistic; the annotated part of 2014_01 |
# | Whether the projection is refitted in each fold | **Both ways** |
#
# The last is the one that matters. Here is the code for the two readings, with the control that goes with the first. The full jackknife leaves out all the rows of a protein together. It keeps the width that was chosen on all rows, which can only favour it.

# %% tags=["remove-input"] jupyter={"source_hidden": true}
page.show_source(Audit.run_protocols)
page.show_source(Audit.predict_projected_once)

# %% [markdown]
# ## Table 1: overall accuracy

# %% tags=["hide-input"] jupyter={"source_hidden": true}
page.show_provenance("audit", "The benchmarks must be downloaded, and their profiles built.")
published = pd.Series([0.9924, 0.9924, 0.9801, 0.9574], SETS)
overall = stored.load_table("audit", "overall").set_index(["set", "method"])
overall["published"] = published[overall.index.get_level_values("set")].to_numpy()
page.show_table(overall.assign(σ=overall["sigma"].map("{:g}".format))[["σ", "published", *PROTOCOLS]], digits=4)
page.conclude(
    np.allclose(overall.loc[SETS[:2], PROJECTED_ONCE], 0.9924, atol=5e-5) and (overall[SHUFFLED_CONTROL] > overall[PROJECTED_ONCE] - 0.01).all() and overall[FULL_JACKKNIFE].max() < 0.35,
    "With the projection fitted once, both Gram-positive sets give the published figure to four digits, by both methods. Shuffled labels score as well or better on all four sets. "
    f"In the full jackknife the same widths score {overall[FULL_JACKKNIFE].min():.0%} to {overall[FULL_JACKKNIFE].max():.0%}, which is less than always guessing the largest location.",
)

# %% [markdown]
# Why do the two methods agree so exactly? With the projection fitted once, the width hardly matters, because each training class collapses to a point at any width. Every method of choosing it must then reach the same score.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
by_sigma = stored.load_table("audit", "by_sigma")
figure, axes = panels(by_sigma, "sigma", "σ", PROTOCOLS)
for ax in axes:
    plots.set_log_scale(ax)
plots.add_legend_below(axes[0])
page.show_figure(figure, "All eight candidates. The score with the projection fitted once is flat, so it cannot tell a good width from a bad one. The full jackknife can, and the chosen widths are at its low end.", alt="Four panels of accuracy against sigma. Two flat lines lie near 1, and the full jackknife rises from about 0.25 to about 0.65.")
spread = by_sigma.groupby("set")[PROTOCOLS].agg(np.ptp)
page.conclude(spread[PROJECTED_ONCE].max() < 0.01 < 0.3 < spread[FULL_JACKKNIFE].min(), f"Over the candidates, the first score moves by at most {100 * spread[PROJECTED_ONCE].max():.1f} points, and the full jackknife by at least {100 * spread[FULL_JACKKNIFE].min():.0f}.")

# %% [markdown]
# Nothing here is special to those benchmarks. This is the same experiment, run now on the book's own data.

# %%
proteins = load_dataset(dataset)
audit = Audit(PsePSSM().transform(proteins.profiles), proteins.labels, proteins.groups, seed)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
try:
    live = audit.compare_methods().set_index("method")
except ValueError as error:
    page.skip(f"The paper's method has no answer on these data. {escape_markdown(error)}")
else:
    page.show_table(live.assign(σ=live["sigma"].map("{:g}".format))[["σ", *PROTOCOLS]], digits=4)
    page.conclude(live[SHUFFLED_CONTROL].min() > 0.99 and live[FULL_JACKKNIFE].max() < 0.9, "No protein is listed twice in these data, and the projection fitted once is all but perfect, for real and for shuffled labels.")

# %% [markdown]
# ## Tables 2 and 3: each location
#
# These are the sensitivity, specificity and MCC of the proposed method. We add a fifth column, with the package's default under an outer five-fold loop, as the figure that a user could expect. The paper's formula for specificity has a misprint, so we use equation 1.1. Where the MCC is undefined the paper prints a dash, and we print 0.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
GP = ["cytoplasmic_membrane", "cell_wall", "cytoplasm", "extracellular"]
GN = ["cytoplasm", "extracellular", "fimbrium", "flagellum", "cytoplasmic_membrane", "nucleoid", "outer_membrane", "periplasm"]
TABLES_2_AND_3 = {  # as published: sensitivity, specificity and MCC
    "GP-220": [[1, 0.9444, 0.9904, 0.9919], [0.9943, 1, 1, 0.9950], [0.9914, 0.9709, 0.9920, 0.9841]],
    "GP-1000": [[0.9943, 0.9444, 1, 0.9837], [0.9971, 1, 0.9937, 0.9925], [0.9914, 0.9709, 0.9921, 0.9840]],
    "GN-220": [[1, 0.9699, 1, 0, 0.9982, 0, 0.9677, 1], [0.9924, 0.9902, 1, 1, 0.9978, 1, 1, 0.9953], [0.9866, 0.9324, 1, 0, 0.9956, 0, 0.9823, 0.9814]],
    "GN-1000": [[1, 0.9323, 1, 0, 0.9659, 0, 0.9516, 0.9556], [0.9608, 0.9872, 1, 1, 0.9967, 1, 1, 0.9992], [0.9346, 0.8957, 1, 0, 0.9681, 0, 0.9733, 0.9712]],
}
MEASURES, DEFAULT = ["sensitivity", "specificity", "mcc"], "default, outer loop"
theirs = {name: pd.DataFrame(rows, MEASURES, GP if "GP" in name else GN).T for name, rows in TABLES_2_AND_3.items()}
per_class = stored.load_table("audit", "per_class").set_index(["set", "protocol", "class"]).sort_index()
for name in SETS:
    columns = {"published": theirs[name]} | {p: per_class.loc[name, p].loc[theirs[name].index, MEASURES] for p in [*PROTOCOLS, DEFAULT]}
    cells = {p: frame.apply(lambda row: " ".join(f"{v:z.2f}".replace("0.", ".") for v in row), axis=1) for p, frame in columns.items()}
    page.show_table(pd.DataFrame(cells).rename_axis(name))

hits = (per_class["sensitivity"] * per_class["support"]).groupby(["set", "protocol"]).sum()
accuracy = (hits / per_class["support"].groupby(["set", "protocol"]).sum()).unstack().loc[SETS]
rare = per_class.loc[(SETS[2:], PROJECTED_ONCE, ["flagellum", "nucleoid"]), "sensitivity"]
page.conclude(
    rare.max() == 0,
    "The projection fitted once also gives the oddest feature of the published tables: almost every location is nearly perfect, and yet not one flagellum or nucleoid protein is found. "
    f"Under the outer loop, the proposed method scores {accuracy['proposed, outer loop'].min():.0%} to {accuracy['proposed, outer loop'].max():.0%} overall, and the default scores "
    + ", ".join(f"{value:.1%} on {name}" for name, value in accuracy[DEFAULT].items()) + ", with standard errors of one to two points.",
)

# %% [markdown]
# ## A score above the ceiling
#
# The two missing locations have a simple cause. The benchmarks list a protein once for each location that it has, so some rows come in pairs with the same features and different labels. Any one classifier gives both rows the same answer, and must get one of them wrong.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
shared = stored.load_table("audit", "shared")
shared["rows"] = shared["proteins"] * (shared["locations"].str.count(" ") + 1)
totals = shared.groupby("set")[["proteins", "rows"]].sum().loc[SETS]
ceiling = totals["proteins"] / totals["rows"]
pairs = shared[shared["set"] == "GN-220"].set_index("locations")["proteins"]
page.show_table(totals.assign(ceiling=ceiling, published=published), digits=4)
page.conclude(
    np.isclose(ceiling["GP-220"], 0.9924, atol=5e-5) and (published > ceiling + 1e-3)[SETS[2:]].all(),
    f"The published Gram-positive figure is exactly the ceiling: every protein right, with one error for each of the {totals['rows'].iloc[0] - totals['proteins'].iloc[0]} pairs. "
    f"All {pairs['extracellular flagellum']} flagellum proteins are also extracellular, and {pairs['cytoplasm nucleoid']} of the nucleoid ones are also cytoplasmic. "
    f"But both Gram-negative figures are *above* the ceiling. For GN-220, the paper's Table 3 has one error in all among the cytoplasm and the cytoplasmic membrane, which share {pairs['cytoplasm cytoplasmic_membrane']} proteins.",
)

# %% [markdown]
# So in the paper's computation, the two rows of a protein must have received different answers, each tending to its own label. The features cannot have told them apart, so the labels must have. That is possible if the projection saw the labels, and something too small to matter separated the
# rows: an unregularised KDA magnifies any difference at all. We can imitate this by adding a trace of noise to the features. Here the vote is scikit-learn's, which breaks ties by position where ours shares them.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
twins = stored.load_table("audit", "twins").query("set in ['GN-220', 'GN-1000']")
page.show_table(twins.assign(noise=twins["noise"].map("{:g}".format)).set_index(["set", "noise"]), digits=4)
traces = twins[twins["noise"] > 0]
page.conclude(
    (traces[[PROJECTED_ONCE, SHUFFLED_CONTROL]] > ceiling["GN-220"]).all(axis=None) and twins[PROJECTED_ONCE].min() < 0.9801 < twins[PROJECTED_ONCE].max(),
    f"Noise in the eighth decimal place lifts the score over the ceiling, and the scores run from {twins[PROJECTED_ONCE].min():.3f} to {twins[PROJECTED_ONCE].max():.3f}. Rounding in the inverse of a singular matrix could do the same. "
    "Both published figures lie in that range, and we read nothing into their exact digits.",
)

# %% [markdown]
# ## The four figures
#
# Our copy of the paper has lost its figures, so we redraw them and compare them with what its text says.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
by_d = stored.load_table("audit", "by_d")
figure, axes = panels(by_d.query("method == 'proposed'"), "d", "directions d", PROTOCOLS)
for ax, name in zip(axes, SETS, strict=True):
    grid = by_d[(by_d["method"] == "grid") & (by_d["set"] == name)]
    ax.plot(grid["d"], grid[PROJECTED_ONCE], "s", ms=7, mfc="none", color=plots.GREY, label="once, grid search")
plots.add_legend_below(axes[0])
page.show_figure(figure, "The paper's Figure 1. Its text says that accuracy grows with d, and that the two methods always agree. Lines are for the proposed method.", alt="Four panels of accuracy against the number of directions. Projecting once is near 1 throughout, and the full jackknife is near 0.25.")
paired = by_d.pivot(index=["set", "d"], columns="method", values=PROJECTED_ONCE)
page.conclude(
    (paired["grid"] - paired["proposed"]).max() < 0.02 and paired.min(axis=None) > 0.9,
    f"The methods do agree, to within {100 * (paired['grid'] - paired['proposed']).max():.1f} points. We see hardly any growth: even one direction scores over {np.floor(100 * paired.min(axis=None)):.0f}%, because the classes are distinct points on a line. "
    "How tightly they collapse depends on how $L$ is inverted, which may explain the difference.",
)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
seconds = overall["seconds"].unstack().loc[SETS]
ratio = seconds["proposed"] / seconds["grid"]
figure, ax = plt.subplots(figsize=(7.2, 2.6))
pd.DataFrame({"published": [0.7087, 0.7362, 0.7416, 0.7687], "ours": ratio}, SETS).plot.bar(ax=ax, rot=0, color=[plots.MUTED, plots.PRIMARY], legend=False)
ax.axhline(1, color="black", lw=0.8)
ax.set(xlabel="sample set", ylabel="time: proposed / grid")
plots.add_legend_below(ax)
page.show_figure(figure, "The paper's Figure 2. The criterion saves a part of the time of a grid search that fits the projection once for each width.", alt="Paired bars of the published and the measured ratio of run times for the four sets. All are somewhat below 1.")
page.conclude(
    ratio.between(0.5, 1.1).all(),
    f"Our ratios are {ratio.min():.2f} to {ratio.max():.2f}. Their size is itself evidence. The proposed method fits KDA once for each width, so a grid search that refitted in each of 523 or 1,456 folds would be hundreds of times slower, and not a third slower.",
)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
by_k = stored.load_table("audit", "by_k")
figure, axes = panels(by_k, "k", "neighbours k", [*PROTOCOLS, "without KDA", "regularised KDA"])
plots.add_legend_below(axes[0])
page.show_figure(figure, "The paper's Figure 3. Its text says that KDA is better than no KDA at every k. The two added curves are full jackknifes; the regularised one has σ at the median distance and α = 0.1, with no tuning.", alt="Four panels of accuracy against k. Projecting once is near 1, regularised KDA is a little above the vote without KDA at about 0.7, and the paper's setting in the full jackknife is far below.")
gain = 100 * (by_k["regularised KDA"] - by_k["without KDA"]).groupby(by_k["set"]).mean()
page.conclude(
    (by_k[PROJECTED_ONCE] > by_k["without KDA"]).all() and (by_k[FULL_JACKKNIFE] < by_k["without KDA"]).all() and gain.min() > 0,
    f"That is so with the projection fitted once, and reversed in the full jackknife. A regularised KDA at a sensible width does beat the plain vote, by {gain.min():.1f} to {gain.max():.1f} points on average over k.",
)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
by_u = stored.load_table("audit", "by_u")
figure, axes = panels(by_u, "u", "u", PROTOCOLS)
plots.add_legend_below(axes[0])
page.show_figure(figure, "The paper's Figure 4. Its text says that accuracy does not change with u.", alt="Four panels of accuracy against u from 6 to 10. Every line is flat.")
page.conclude((by_u.groupby("set")["sigma"].nunique() == 1).all(), "It does not. The criterion picks the same narrow width for each $u$, and the score with the projection fitted once would hardly move if it did not.")

# %% [markdown]
# ## Verdict
#
# | The paper's claim | What we find |
# |:--|:--|
# | KDA predicts location with 96% to 99% accuracy | **Not as a measure of prediction.** Such figures appear when the projection is fitted once, for shuffled labels too. Two of them exceed what any one classifier can score |
# | KDA is much better than no KDA | **Better, by a few points**, if it is regularised |
# | The criterion chooses as well as a grid search | **Only by a score that ignores the width.** In the full jackknife its choice is among the worst |
# | It takes 70% to 80% of the time of a grid search | **Holds roughly**, against a grid search that fits the projection once |
# | Accuracy grows with $d$ | **Not seen** with our way of inverting $L$ |
# | The method is robust to $u$ | **Holds**, but says nothing about the quality of the choice |
#
# The paper describes a jackknife in which "the predictor" is trained without the test protein. It does not say whether the predictor includes the projection, and we have not seen its code. Its account of the steps and of the grid search both put the reduction before the classification; the digits, the two missing locations, the ceiling
# and the run times all fit that reading. This is evidence about a protocol, and no more. Treating a projection as preprocessing is an easy step to take, and with PCA, which sees no labels, it does little harm.
#
# Our profiles are not the authors'. As a check we repeated Table 1 and the comparison with no KDA on the profiles that others have published for these benchmarks, built against the larger nr database. The honest scores were a few points higher, and those verdicts were the same.
#
# ## Takeaways
#
# - When a protocol is unclear, run each reading, and see which one gives the published numbers.
# - Work out the best possible score before admiring a high one.
# - Two methods that tie exactly may be telling you that the measure cannot separate them.
#
# ## Exercises
#
# **7.1** Shuffled labels score a little *higher* than real ones on the benchmarks. Why?
#
# <details>
# <summary>Solution</summary>
#
# The only errors are on the pairs of identical rows. With the real labels, the two rows of a pair always differ. After shuffling, they sometimes get the same label by chance, and then both can be right.
#
# </details>
#
# **7.2** Replace KDA by PCA with ten components, fitted once on all rows. Does the shuffled-label control still pass the vote?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
from sklearn.decomposition import PCA

from kdaloc.studies.audit import predict_by_neighbor_vote

Z = PCA(10, random_state=seed).fit_transform(audit.X)
scores = [np.mean(predict_by_neighbor_vote(Z, labels, proteins.groups, 20) == labels) for labels in (audit.y, audit.shuffled_y)]
page.conclude(scores[1] < 0.4 < scores[0], f"Real labels score {scores[0]:.1%} and shuffled ones {scores[1]:.1%}, which is guessing. PCA never saw the labels, so it had none to leak.")

# %% [markdown]
# ## References
#
# - Wang, S. et al. (2017). *Int. J. Mol. Sci.* 18, 2718. [doi:10.3390/ijms18122718](https://doi.org/10.3390/ijms18122718). The published values are from its Tables 1 to 3.
# - The benchmarks are Gpos-mPLoc and Gneg-mPLoc, by H.-B. Shen and K.-C. Chou (2009 and 2010).
