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
# # 9. Weighting sequences
#
# Protein collections are crowded with relatives. What is left of a score once each family counts once? This chapter builds a density from alignments, repeats the signal-peptide experiment of Budagyan and Abagyan, and returns to localization. It finds that weights remove part of the flattery,
# and that the rest goes only when relatives are kept out of the training set.
#
# **You need** [chapter 6](06_sigma.ipynb) and [chapter 8](08_weighted_quality.ipynb). **You will be able to** weight sequences, find families, and choose the estimate that answers your question. **Time:** about 75 minutes.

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
from scipy.spatial.distance import pdist

from kdaloc import KernelDiscriminantAnalysis, PsePSSM, effective_size, load_dataset, plots
from kdaloc.pages import Page, check_dataset_size, escape_markdown
from kdaloc.proteins.null_model import NullScoreModel
from kdaloc.studies import signal_peptides, stored

page = Page(9, dataset=dataset, seed=seed)
rng = np.random.default_rng(seed)
proteins = load_dataset(dataset)

# %% [markdown]
# > **Our reconstruction.** Equations 9.1 and 9.2 are rebuilt from the paper's prose. Its scaling of the substitution matrix is unpublished, so we chose one that gives unrelated sequences about the scores that it quotes. Equation 9.3 is our own.
#
# ## From alignments to a density
#
# To *align* two sequences is to write one above the other, with gaps, so that like residues face each other. Each facing pair earns a score from Gonnet's table, and each gap costs 2.4, plus 0.15 for every position after its first. Gaps at the ends are free, which gives the score its name,
# ZEGA: zero end-gap alignment. `zega_scores` finds the best score $A_{ij}$ for every pair. Like the paper, we begin with sequences of about 65 residues.

# %%
from kdaloc import zega_scores

starts = [sequence[:65] for sequence in sorted(proteins.sequences[:600], key=len, reverse=True)[:500]]
A = zega_scores(starts)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
shuffled = zega_scores(["".join(rng.permutation(list(s))) for s in starts])
pairs = np.triu_indices(len(starts), 1)
null_mean, null_sd = (value[0] for value in NullScoreModel(starts).predict_moments(np.array([65]), np.array([65])))
figure, ax = plt.subplots(figsize=(7.2, 2.7))
bins = np.arange(np.floor(A[pairs].min()), A[pairs].max() + 1)
ax.hist(A[pairs], bins, color=plots.PRIMARY, lw=0, label="real pairs")
ax.hist(shuffled[pairs], bins, histtype="step", color=plots.ACCENT, lw=1.5, label="shuffled pairs")
ax.set(xlabel="ZEGA score", ylabel="pairs")
plots.set_log_scale(ax, "y")
ax.legend()
page.show_figure(figure, f"Most pairs score as shuffled ones do. For two sequences of 65 residues, chance gives {null_mean:.1f} with a standard deviation of {null_sd:.1f}. The tail on the right is the relatives.", alt="Histogram of alignment scores on a logarithmic count axis: a tall peak that shuffled pairs share, and a long low tail of real pairs only.")

# %% [markdown]
# **The paper's recipe.** Scores of unrelated pairs follow an *extreme value distribution*. With their mean $m = 32.7$ and standard deviation $s = 1.93$, as the paper gives them, a score is exceeded by chance with probability $1 - \exp(-e^{-z})$, where
#
# $$
# z = \frac{\pi}{\sqrt 6} \, \frac{A - m}{s} + 0.5772. \tag{9.1}
# $$
#
# The kernel is $1.1^z$ times a ramp $r(A)$, which is 0 up to the score that chance exceeds one time in five, and 1 at the highest score. A sequence does not count itself:
#
# $$
# \frac{1}{w_i} = 10^{-6} + \sum_{j \ne i} r(A_{ij}) \, 1.1^{z_{ij}}. \tag{9.2}
# $$
#
# So a sequence with no neighbour weighs a million, and one with a chance neighbour weighs about ten. A single oddity can be the whole estimate.
#
# **The default.** We measure the chance score on shuffled pairs, for each pair of lengths. The *similarity* $S_{ij}$ is the excess over chance, as a share of the excess that the longer sequence has against itself. Pairs with $S > 0.17$ that are also eight standard deviations above chance are *homologs*. Those with $S \ge 0.5$
# are near copies, and are joined into clusters. With $n_i$ the size of the cluster of sequence $i$,
#
# $$
# \frac{1}{w_i} = n_i \left( 1 + \sum_{j} \frac{1}{n_j} \, \frac{S_{ij} - 0.17}{0.5 - 0.17} \right), \tag{9.3}
# $$
#
# where $j$ runs over its homologs in other clusters. A lone sequence weighs 1, a cluster of copies shares the weight of one, and a distant relative or a shared domain counts in part. Let us test both recipes by flooding the set with a hundred mutated copies of one sequence, and then by adding a single unrelated sequence of 40 residues.

# %%
from kdaloc import density_weights


def mutate(sequence):
    letters = rng.choice(list("ARNDCQEGHILKMFPSTWYV"), len(sequence))
    return "".join(np.where(rng.random(len(sequence)) < 0.1, letters, list(sequence)))

flooded = starts + [mutate(starts[0]) for _ in range(100)]
with_short = [*starts, starts[1][::-1][:40]]
weights = {m: [density_weights(s, m) for s in (starts, flooded, with_short)] for m in ("paper", "stable")}

# %% tags=["remove-input"] jupyter={"source_hidden": true}
flood = pd.DataFrame({
    method: {"weight of the one": before[0], "of all 101": after[0] + after[-100:].sum(), "effective size": effective_size(before), "with the short one": effective_size(short)}
    for method, (before, after, short) in weights.items()
}).T.rename_axis("recipe")
page.show_table(flood.map(lambda value: f"{value:,.0f}" if value > 99 else f"{value:.2g}"))
page.conclude(
    np.isclose(*flood.loc["stable"].iloc[:2], rtol=0.2) and flood.loc["paper", "with the short one"] < 2,
    f"With the default, the family weighs what its founder did, and the short sequence changes nothing. With the paper's recipe it cannot reach the threshold, which was set for 65 residues. So it weighs a million, and the effective size falls from {flood.loc['paper', 'effective size']:.0f} to {flood.loc['paper', 'with the short one']:.0f}.",
)

# %% [markdown]
# ## Signal peptides
#
# The usual cure for redundancy is to throw sequences away. *Hobohm's algorithm*, which is `reduce_redundancy`, drops the sequence with the most homologs until no two are homologous. The paper argues that it is better to keep them all, and weight the score.
#
# Its task is to tell signal peptides from the starts of cytoplasmic proteins. The features, `GappedPairs`, count each pair of amino acids at each spacing up to 20, which gives 8,400 columns. The classifier is a linear support vector machine (SVM), which separates the classes by the plane with the widest margin.
#
# The paper's own set is lost. We stand in for it with the Gram-positive signal peptides of a Swiss-Prot extract, each with 30 more residues, and the starts of 200 of the book's cytoplasmic proteins. Each of 1,000 runs draws new folds.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
page.show_provenance("signal_peptides", "The signal peptides must be downloaded.")
summary, each = stored.load_table("signal_peptides", "summary"), stored.load_table("signal_peptides", "sequences").query("positives == 'stand-in'")


def show(summary):
    summary = summary.set_index(["trained on", "tested on", "weights"])
    names = {"accuracy": "accuracy", "sensitivity": "sens.", "specificity": "spec.", "mcc": "MCC"}
    page.show_table(pd.DataFrame({short: summary[f"{m} mean"].map("{:.3f}".format) + summary[f"{m} std"].map(" ({:.2f})".format) for m, short in names.items()}))
    return summary["mcc mean"]


mcc = show(summary.query("positives == 'stand-in'"))
nielsen = summary.query("positives == 'Nielsen'").set_index(["trained on", "tested on", "weights"])["mcc mean"]
page.conclude(
    mcc["full", "full", "none"] > mcc["full", "full", "stable"] > mcc["reduced", "full", "stable"] and mcc["full", "full", "paper"] < mcc["reduced", "reduced", "paper"],
    f"The full set has {each['signal'].sum()} signal peptides, and reduction keeps {(each['signal'] & each['kept']).sum()}. Entries are means, with the standard deviation over runs. As the paper says, weights lower the score: the MCC falls from {mcc['full', 'full', 'none']:.2f} to {mcc['full', 'full', 'stable']:.2f} with the default ones. "
    f"On the same test rows the full model is also slightly better than the reduced one ({mcc['reduced', 'full', 'stable']:.2f}), as its text claims. With its own weights the order is the reverse, {mcc['full', 'full', 'paper']:.2f} against {mcc['reduced', 'reduced', 'paper']:.2f}, "
    f"as it is in the only figures of the paper that survive (.85 against .91). But those weights leave an effective size of {effective_size(each['paper weight']):.0f}, so that comparison rests on a handful of sequences. "
    f"As a cross-check, Nielsen's published reduced set of 140 signal peptides gives {nielsen['reduced', 'reduced', 'none']:.2f}, against our {mcc['reduced', 'reduced', 'none']:.2f}.",
)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
figure, axes = plt.subplots(1, 2, figsize=(7.2, 2.8), sharey=True)
for ax, (method, title) in zip(axes, {"paper": "the paper's recipe", "stable": "the default"}.items(), strict=True):
    density = 1 / each[f"{method} weight"]
    bins = np.geomspace(density.min() * 0.99, density.max() * 1.01, 24)
    ax.hist([density[each["kept"]], density[~each["kept"]]], bins, stacked=True, lw=0, label=["kept", "dropped"])
    ax.set(title=title, xlabel="density")
    plots.set_log_scale(ax)
axes[0].set_ylabel("sequences")
plots.add_legend_below(axes[0])
page.show_figure(figure, "The paper's Figure 1, redrawn. The sequences that reduction drops are those of high density, so weighting is a soft form of the same idea.", alt="Two stacked histograms of density. Kept sequences lie mostly at low density and dropped ones at high density.")
missed = each[each[["missed by full", "missed by reduced"]].max(axis=1) > 0.7].sort_values("paper weight", ascending=False)
page.show_text("These are the sequences that either model gets wrong in more than 70% of the runs, with the share of runs. It is our version of the paper's Table 3.")
page.show_table(pd.DataFrame({
    "class": np.where(missed["signal"], "signal", "cytoplasm"),
    "paper's density": (1 / missed["paper weight"]).map("{:.2g}".format),
    "default weight": missed["stable weight"],
    "full": missed["missed by full"],
    "reduced": missed["missed by reduced"],
}).set_axis(missed["name"]), digits=2)

# %% [markdown]
# Here is the same experiment run now, on the first 65 residues of the book's exported and cytoplasmic proteins. It is a harder task, because some proteins are exported with no signal peptide at all.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
is_exported = np.isin(proteins.labels, ["periplasm", "outer_membrane", "cell_wall", "extracellular"])
rows = np.flatnonzero(is_exported | (proteins.labels == "cytoplasm"))[:500]
if 10 <= is_exported[rows].sum() <= len(rows) - 10:
    live = signal_peptides.run_experiment([proteins.ids[i] for i in rows], [proteins.sequences[i][:65] for i in rows], is_exported[rows], run_count=30, seed=seed)
    mcc = show(live["summary"])
    page.conclude(mcc["full", "full", "none"] > mcc["full", "full", "stable"], f"Over 30 runs on {len(rows)} proteins, the default weights again lower the MCC, from {mcc['full', 'full', 'none']:.2f} to {mcc['full', 'full', 'stable']:.2f}.")
else:
    page.skip("This needs ten proteins labelled cytoplasm, and ten labelled periplasm, outer\\_membrane, cell\\_wall or extracellular.")

# %% [markdown]
# ## Four estimates for localization
#
# Now for whole proteins and KDA. `find_families` joins homologs into families, from the same alignments as the weights. There are four ways to score the same model:
#
# - the **plain** jackknife of chapter 4;
# - the same predictions, **weighted** by density;
# - the jackknife of the **reduced** set;
# - **family folds**, which leave out a whole family at a time. We use five folds here; `jackknife_predict` with `groups` leaves out each family in turn.
#
# The last can be weighted too. We hold $\sigma$ at the median distance and $\alpha$ at 0.1, so that nothing is tuned.

# %%
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

from kdaloc import bootstrap_quality, find_families, jackknife_predict, reduce_redundancy

X, y = PsePSSM().transform(proteins.profiles), proteins.labels
w, families = density_weights(proteins.sequences), find_families(proteins.sequences)
is_kept = np.isin(np.arange(len(y)), reduce_redundancy(proteins.sequences))
median = np.median(pdist(X[:500]))
kda = KernelDiscriminantAnalysis(median, alpha=0.1)

def four_estimates(rows):
    kept = rows[is_kept[rows]]
    left_out = jackknife_predict(kda, X[rows], y[rows], proteins.groups[rows])
    folds = StratifiedGroupKFold(min(5, len(set(families[rows]))), shuffle=True, random_state=seed)
    by_family = cross_val_predict(kda, X[rows], y[rows], groups=families[rows], cv=folds)
    return {
        "plain": bootstrap_quality(y[rows], left_out, None, families[rows]),
        "weighted": bootstrap_quality(y[rows], left_out, w[rows], families[rows]),
        "reduced": bootstrap_quality(y[kept], jackknife_predict(kda, X[kept], y[kept]), None, families[kept]),
        "family folds": bootstrap_quality(y[rows], by_family, None, families[rows]),
        "family folds, weighted": bootstrap_quality(y[rows], by_family, w[rows], families[rows]),
    }

# %% tags=["remove-input"] jupyter={"source_hidden": true}
check_dataset_size(families)
whole = four_estimates(np.arange(len(y)))
page.show_table(pd.DataFrame.from_dict({
    name: {"accuracy": e.report.accuracy, "95% interval": "{:.3f} to {:.3f}".format(*e.intervals.loc["accuracy"]), "MCC": e.report.mcc, "effective size": round(e.effective_size)}
    for name, e in whole.items()
}, orient="index").rename_axis("estimate"))
page.conclude(
    whole["plain"].report.accuracy > max(e.report.accuracy for e in list(whole.values())[1:]) + 0.02,
    f"The {len(y):,} proteins fall into {families.max() + 1:,} families. Every correction takes points off the plain score. The intervals resample whole families, since relatives are right or wrong together.",
)

# %% [markdown]
# Which of them is right? We can find out. Put a third of the families aside, make the four estimates from the rest, and compare them with the accuracy on the families that were really held out. That accuracy can count each protein once, or weight them so that each family counts about once.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
splits = [split for k in range(3) for split in StratifiedGroupKFold(3, shuffle=True, random_state=seed + k).split(X, y, families)]
records = []
for train, test in splits:
    correct = kda.fit(X[train], y[train]).predict(X[test]) == y[test]
    records.append({name: e.report.accuracy for name, e in four_estimates(train).items()} | {"each protein": correct.mean(), "weighted truth": np.average(correct, weights=w[test])})
records = 100 * pd.DataFrame(records)
figure, ax = plt.subplots(figsize=(7.2, 2.8))
for i, name in enumerate(whole):
    ax.scatter(records[name], i + rng.uniform(-0.15, 0.15, len(records)), s=12, color=plots.MUTED, lw=0)
    ax.scatter(records[name].mean(), i, marker="D", color=plots.PRIMARY)
ax.axvline(records["each protein"].mean(), color=plots.TEAL, ls="--", label="held-out families, each protein")
ax.axvline(records["weighted truth"].mean(), color=plots.ACCENT, label="held-out families, weighted")
ax.set_yticks(range(5), list(whole))
ax.set(xlabel="accuracy (%)", ylabel="estimate", ylim=(4.5, -0.5))
plots.add_legend_below(ax)
page.show_figure(figure, f"The estimates in {len(splits)} splits, with their means as diamonds. The lines are the mean accuracy on families that were held out.", alt="Dot plot of the estimates beside two vertical lines. The plain estimate lies well to the right of both.")
bias = pd.DataFrame({truth: records[list(whole)].mean() - records[truth].mean() for truth in ("each protein", "weighted truth")})
page.show_table(bias.set_axis(["points above the held-out accuracy", "above its weighted form"], axis=1).rename_axis("estimate"), digits=1)
closest = bias.abs().idxmin()
page.conclude(
    bias.loc["plain"].min() > 2 and bias.loc["weighted", "weighted truth"] > 1 and max(abs(bias.loc["family folds", "each protein"]), abs(bias.loc["family folds, weighted", "weighted truth"])) < 2.5,
    f"The plain jackknife flatters by {bias.loc['plain'].min():.1f} to {bias.loc['plain'].max():.1f} points. The closest estimate is “{closest.iloc[0]}” when each protein counts once, and “{closest.iloc[1]}” when each family does. "
    f"Weighting aims at the second and still flatters by {bias.loc['weighted', 'weighted truth']:.1f} points: it makes a family count once, but leaves each test protein's relatives in the training set. That it lands near the first is two errors cancelling. "
    "Family folds, with the weights that match the question, come within about two points of both. They err low, since each fold trains on less.",
)

# %% [markdown]
# ## Does tuning on the weighted estimate give a better model?
#
# The paper's conclusions say so, and this is where its idea meets that of Wang and colleagues. `select_sigma` can maximise any of these estimates, and KDA can train on the weights too. We judge each choice on the held-out families.

# %%
from kdaloc import select_sigma


def tuned(train, groups=None, weights=None, weigh_fit=False):
    grid = {"candidates": median * np.array([0.5, 1, 2]), "alphas": [0.01, 0.1, 1]}
    best = select_sigma(X[train], y[train], groups=groups, sample_weight=weights, weigh_fit=weigh_fit, **grid)
    return KernelDiscriminantAnalysis(best.sigma, best.alpha).fit(X[train], y[train], weights if weigh_fit else None)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
correct = {}
for train, test in splits[:3]:
    models = {
        "plain jackknife": tuned(train),
        "weighted jackknife": tuned(train, weights=w[train]),
        "families left out": tuned(train, families[train]),
        "families, weighted, and trained on the weights": tuned(train, families[train], w[train], weigh_fit=True),
    }
    for name, model in models.items():
        correct.setdefault(name, np.zeros(len(y)))[test] = model.predict(X[test]) == y[test]
rows = {}
for name, hits in correct.items():
    change = hits - correct["plain jackknife"]
    gain = np.average(change, weights=w)
    rows[name] = 100 * np.array([np.average(hits, weights=w), gain, np.linalg.norm(np.bincount(families, w * (change - gain))) / w.sum()])
tuning = pd.DataFrame(rows, index=["weighted accuracy (%)", "gain", "its standard error"]).T.rename_axis("tuned on")
page.show_table(tuning, digits=1)
page.conclude(
    tuning["gain"].max() < 2,
    f"Tuning on the weighted estimate changes the accuracy by {tuning['gain'].iloc[1]:+.1f} points, and the best of the three, “{escape_markdown(tuning['gain'].iloc[1:].idxmax())}”, by {tuning['gain'].iloc[1:].max():+.1f}. "
    "Good settings form a broad ridge (figure 6.2), and every estimate lands on it. For KDA, weights make the report much more honest, and the model hardly better.",
)

# %% [markdown]
# ## Takeaways
#
# - Relatives flatter a score twice: they are counted many times, and they help one another. Weights cure the first, and family folds the second.
# - To predict the accuracy on new families, use family folds, and weight them if each family should count once.
# - Check the effective sample size of any weights before using them.
#
# ## Exercises
#
# **9.1** Split the plain jackknife's accuracy by whether a protein has a relative in the data. Which figure applies to a protein from a new family?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
hits = jackknife_predict(kda, X, y, proteins.groups) == y
has_relative = pd.Series(np.bincount(families)[families] > 1, name="has a relative")
split = pd.Series(hits).groupby(has_relative).agg(proteins="size", accuracy="mean")
page.show_table(split)
page.conclude(split["accuracy"].diff().iloc[-1] > 0.05, "The lower one is the better guide. The plain score is a blend of the two, in a proportion that depends on how the collection happened to be made.")

# %% [markdown]
# **9.2** Two proteins of 400 residues share a domain at their starts. How does the weight of each depend on the domain's length?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
first, second = ("".join(rng.choice(list("ARNDCQEGHILKMFPSTWYV"), 400)) for _ in range(2))
shared = pd.Series({n: density_weights([first, first[:n] + second[n:]])[0] for n in (40, 80, 120, 160, 240)}, name="weight")
page.show_table(shared.rename_axis("residues shared").to_frame(), digits=2)
page.conclude(shared.iloc[0] == 1 and shared.iloc[-1] == 0.5, "A small domain is ignored, and one that covers over half the length makes the two count as one. Because the alignment is global, a domain at the start of one protein and the end of the other is usually missed.")

# %% [markdown]
# ## References
#
# - Budagyan, L. and Abagyan, R. (2006). *Bioinformatics* 22, 2597–2603. [doi:10.1093/bioinformatics/btl458](https://doi.org/10.1093/bioinformatics/btl458). Its section 3.2 is the source, and credits the signal peptides to Nielsen et al. (1997), the reduction to Hobohm et al. (1992) and the matrix to Gonnet et al. (1992).
