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
# # 1. Proteins and their locations
#
# A bacterium makes every one of its proteins in the same place, and then sends a good part of them
# somewhere else. Can we tell from a protein's sequence where it will end up? This chapter finds that
# the address is written in the sequence plainly enough to see in a plot, and that counting amino
# acids already does far better than guessing. That count is the baseline for the rest of the book.
#
# **You need** a little Python. **You will be able to** name the compartments of a bacterial cell, load
# a data set, and say what a score on it does and does not mean. **Time:** about 30 minutes.

# %% tags=["parameters"]
dataset = "gram-negative"
seed = 0

# %% tags=["remove-cell"] jupyter={"source_hidden": true}
from importlib.util import find_spec

assert find_spec("kdaloc"), "kdaloc is missing. In a new cell, install it from this book's repository: %pip install git+ADDRESS"

# %% tags=["hide-input"] jupyter={"source_hidden": true}
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import pyplot as plt

from kdaloc import find_families, plots
from kdaloc.pages import Page, check_dataset_size, escape_markdown, format_accuracy, join_names

page = Page(1, dataset=dataset, seed=seed)

# %% [markdown]
# ## The compartments
#
# A protein is a chain of amino acids, of which there are twenty kinds. We write it as a string with
# one letter for each *residue*, or link of the chain, starting from the end that is made first, the
# *N terminus*. The chain is assembled in the *cytoplasm*, the watery inside of the cell, which is
# sealed by an oily *cytoplasmic membrane*.
#
# What lies beyond that membrane depends on the kind of bacterium. A Gram-negative one, such as
# *Escherichia coli*, has a second, *outer membrane*, and the space between the two is the *periplasm*.
# A Gram-positive one, such as *Bacillus subtilis*, has a thick *cell wall* instead. Both release some
# proteins altogether, and those are called *extracellular*.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
envelopes = {
    "Gram-negative": {"cytoplasm": 3, "cytoplasmic_membrane": 1, "periplasm": 2, "outer_membrane": 1, "extracellular": 2},
    "Gram-positive": {"cytoplasm": 3, "cytoplasmic_membrane": 1, "cell_wall": 3, "extracellular": 2},
}
figure, axes = plt.subplots(1, 2, figsize=(7.2, 2.6), sharey=True)
for ax, (kind, layers) in zip(axes, envelopes.items(), strict=True):
    bottom = 0
    for location, depth in layers.items():
        ax.axhspan(bottom, bottom + depth, color=plots.LOCATION_COLORS[location], alpha=0.55, lw=0)
        ax.text(0.5, bottom + depth / 2, plots.format_label(location), ha="center", va="center", color="black")
        bottom += depth
    ax.set(title=kind, xticks=[], yticks=[], ylim=(0, 9))
    sns.despine(ax=ax, left=True, bottom=True)
axes[0].set_ylabel("inside  →  outside")
page.show_figure(
    figure,
    "The two kinds of cell envelope, not to scale. Every protein starts in the bottom layer. Each location keeps its colour throughout the book.",
    alt="Two stacks of coloured layers. Gram-negative: cytoplasm, cytoplasmic membrane, periplasm, outer membrane, extracellular. Gram-positive: cytoplasm, cytoplasmic membrane, cell wall, extracellular.",
)

# %% [markdown]
# Location is a strong hint about function. A protein on the surface may be a target for a vaccine, and
# one in a membrane may be a pump. Finding a location in the laboratory is slow, while a genome
# delivers thousands of sequences at once, so we would like to predict the one from the other.
#
# ## The data
#
# `load_dataset` returns proteins whose location is known. Here are the first few.

# %%
from kdaloc import load_dataset

proteins = load_dataset(dataset)
y = proteins.labels

# %% tags=["hide-input"] jupyter={"source_hidden": true}
check_dataset_size(find_families(proteins.sequences))
starts = [sequence[:20] + "…" for sequence in proteins.sequences]
lengths = np.array([len(sequence) for sequence in proteins.sequences])
overview = pd.DataFrame({"location": y, "residues": lengths, "sequence": starts}, index=pd.Index(proteins.ids, name="id"))
page.show_table(overview.head(4))

# %% tags=["hide-input"] jupyter={"source_hidden": true}
palette = plots.assign_colors(y)
counts = pd.Series(y).value_counts()[list(palette)]
figure, (left, right) = plt.subplots(1, 2, figsize=(7.2, 2.6), sharey=True)
left.bar_label(left.barh([plots.format_label(c) for c in palette], counts, color=list(palette.values())), padding=3)
left.set(xlabel="proteins", xlim=(0, 1.15 * counts.max()))
boxes = right.boxplot([lengths[y == c] for c in palette], positions=range(len(palette)), orientation="horizontal", widths=0.6, manage_ticks=False, patch_artist=True, medianprops={"color": "black"}, flierprops={"markersize": 2})
for box, colour in zip(boxes["boxes"], palette.values(), strict=True):
    box.set_facecolor(colour)
right.set_xlabel("length (residues)")
plots.set_log_scale(right)
left.invert_yaxis()
page.show_figure(
    figure,
    f"The {len(y):,} rows of {escape_markdown(proteins.name)}, by location. Lengths run from {lengths.min()} to {lengths.max():,} residues, so no classifier can take the sequences as they are.",
    alt="A bar chart of the number of proteins in each location, and box plots of their lengths on a logarithmic axis.",
)

# %% [markdown]
# The two data sets that come with the book, `gram-negative` and `gram-positive`, are random samples of
# the proteins that the authors of the predictor PSORTb collected and labelled. Three things about them
# bear on every score that follows.
#
# 1. **The names stand for sets of locations, not for organisms.** PSORTb uses nearly the same
#    cytoplasmic and membrane proteins for both kinds of bacteria. `gram-positive` means "the four
#    locations that a Gram-positive cell has", and many of its proteins come from Gram-negative species.
# 2. **The proportions are not those of a cell.** About seven in ten of PSORTb's proteins are cytoplasmic.
#    We drew a quota from each location so that the rare ones can be measured. Accuracy here is
#    therefore not the accuracy on a genome.
# 3. **Relatives are left in.** Exact copies and proteins with two locations were removed, but the same
#    enzyme from several species was not. Real collections look like this, and it makes prediction
#    look easier than it is for a protein with no known relative.
#
# ## The address is in the sequence
#
# The inside of a membrane is oily, and so are some amino acids. The *hydropathy* scale of Kyte and
# Doolittle gives each one a number, from $-4.5$ for the most water-loving to $4.5$ for the oiliest.
# Let us average it, position by position, over the start of the proteins in each location.

# %%
from Bio.SeqUtils.ProtParamData import kd as hydropathy

values = pd.DataFrame([[hydropathy.get(r) for r in s[:80].ljust(80)] for s in proteins.sequences], dtype=float)
by_location = values.groupby(y).mean()
smoothed = by_location.T.rolling(5, center=True).mean()

# %% tags=["hide-input"] jupyter={"source_hidden": true}
figure, ax = plt.subplots()
for location, colour in palette.items():
    ax.plot(smoothed.index + 1, smoothed[location], color=colour, lw=2, label=plots.format_label(location))
ax.axhline(0, color=plots.MUTED, lw=0.8)
ax.set(xlabel="position from the N terminus", ylabel="mean hydropathy")
plots.add_legend_below(ax)
page.show_figure(
    figure,
    "Hydropathy near the start of the chain, averaged over each location and over five positions. Look for an oily peak within the first twenty residues, and for a curve that stays high after it.",
    alt="Line plot of mean hydropathy against position for the first 80 residues, with one line for each location.",
)

# %% tags=["remove-input"] jupyter={"source_hidden": true}
if {"cytoplasm", "cytoplasmic_membrane", "periplasm"} <= set(y):
    early, late = by_location.loc[:, 7:17].mean(axis=1), by_location.loc[:, 39:].mean(axis=1)
    page.conclude(
        early["periplasm"] > early["cytoplasm"] + 1 and late.idxmax() == "cytoplasmic_membrane",
        f"Over residues 8 to 18, periplasmic proteins average {early['periplasm']:.1f} and cytoplasmic ones {early['cytoplasm']:.1f}. "
        "That peak is the *signal peptide*, a short oily tag that sends a protein through the cytoplasmic membrane and is then cut off. "
        f"From residue 40 on, proteins of the cytoplasmic membrane are the oiliest ({late['cytoplasmic_membrane']:.1f}), because they cross it again and again in helices of about twenty residues.",
    )
else:
    page.skip("The reading of this figure compares cytoplasm, cytoplasmic membrane and periplasm, and these data do not have all three labels.")

# %% [markdown]
# The signal peptide says that a protein leaves the cytoplasm, but not where it stops. For that we can
# look at the whole chain, which has to suit its surroundings. The simplest summary is the *composition*:
# the share of each of the twenty amino acids. It also solves the problem of length, since every
# protein becomes twenty numbers.

# %%
AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"
composition = np.array([[s.count(a) / len(s) for a in AMINO_ACIDS] for s in proteins.sequences])

# %% tags=["hide-input"] jupyter={"source_hidden": true}
shares = pd.DataFrame(composition, columns=list(AMINO_ACIDS))
excess = 100 * (shares.groupby(y).mean() - shares.mean()).loc[list(palette), sorted(AMINO_ACIDS, key=hydropathy.get)]
limit = np.abs(excess.to_numpy()).max()
figure, ax = plt.subplots(figsize=(7.2, 2.5))
sns.heatmap(excess.rename(index=plots.format_label), cmap="PuOr_r", vmin=-limit, vmax=limit, cbar_kws={"label": "points above average"}, ax=ax)
ax.set(xlabel="amino acid, from water-loving to oily", ylabel="")
ax.tick_params(axis="y", rotation=0)
row, column = excess.stack().idxmax()
page.show_figure(
    figure,
    f"How each location's composition differs from the average protein's. The largest excess is of {column} in {escape_markdown(row)} proteins, by {excess.loc[row, column]:.1f} percentage points.",
    alt="Heat map with a row for each location and a column for each amino acid, coloured by the difference from the average composition.",
)

# %% [markdown]
# ## A first predictor, and how to score it
#
# With proteins as points in twenty dimensions, we can give a new one the location that is most common
# among its ten nearest neighbours. To score this fairly we must test it on proteins that it has not
# seen. In *five-fold cross-validation* the data are cut into five parts, and each part is predicted
# from the other four.

# %%
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

from kdaloc import quality_report

splitter = StratifiedGroupKFold(5, shuffle=True, random_state=seed)
folds = list(splitter.split(composition, y, proteins.groups))  # copies of a sequence stay together
predicted = cross_val_predict(KNeighborsClassifier(10), composition, y, cv=folds)
report = quality_report(y, predicted)

# %% tags=["remove-input"] jupyter={"source_hidden": true}
majority = counts.max() / len(y)
page.show_text(
    f"The vote is right for {format_accuracy(predicted == y)} of the proteins. Always answering “{escape_markdown(counts.idxmax())}” would be right for {majority:.1%}. "
    "Here and throughout, the number after ± is a standard error in percentage points: $\\sqrt{p(1-p)/n}$ for an accuracy $p$ on $n$ proteins."
)
page.conclude(report.accuracy > majority + 0.25, "Composition alone, with no idea of order, takes us most of the way from guessing to a useful predictor.")

# %% [markdown]
# One number hides which locations are hard. For a single location, count its true positives $TP$ (proteins that
# are there and are called there), false positives $FP$, false negatives $FN$ and true negatives $TN$. Then
#
# $$
# \text{sensitivity} = \frac{TP}{TP + FN}, \qquad \text{specificity} = \frac{TN}{TN + FP}, \tag{1.1}
# $$
#
# $$
# \text{MCC} = \frac{TP \cdot TN - FP \cdot FN}{\sqrt{(TP + FP)(TP + FN)(TN + FP)(TN + FN)}}. \tag{1.2}
# $$
#
# Sensitivity is the share of a location's proteins that we find, and specificity is the share of the
# others that we correctly keep out. Matthews' correlation coefficient (MCC) is the correlation between
# truth and call: 1 when perfect and 0 for guessing, however rare the location is. `quality_report`
# gives all three.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
page.show_table(report.per_class.loc[list(palette)].rename_axis("location").rename(columns={"support": "proteins", "mcc": "MCC"}), digits=2)
weakest = report.per_class["sensitivity"].nsmallest(2)
page.show_text(f"The locations that are missed most often are {join_names(weakest.index)}, of whose proteins the vote finds {weakest.iloc[0]:.0%} and {weakest.iloc[1]:.0%}.")
page.conclude(report.per_class["specificity"].min() > weakest.iloc[0], "Specificity looks good everywhere, since most proteins are *not* in any given location. It says little on its own.")

# %% [markdown]
# ## How redundant are the data?
#
# The same protein occurs, with small changes, in many species. Such relatives are called *homologs*, and a group of them is a *family*. If one member is in the training set, the others are easy. `find_families` groups the proteins by aligning
# their sequences; [chapter 9](09_sequence_weights.ipynb) explains how. We can then repeat the vote with each family kept within one fold.

# %%
from kdaloc import find_families

families = find_families(proteins.sequences)
family_folds = list(splitter.split(composition, y, families))
on_new_families = cross_val_predict(KNeighborsClassifier(10), composition, y, cv=family_folds)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
family_size = np.bincount(families)[families]
bands = pd.cut(family_size, [0, 1, 4, 9, np.inf], labels=["1", "2 to 4", "5 to 9", "10 or more"])
by_size = pd.crosstab(bands, y)[list(palette)]
figure, ax = plt.subplots(figsize=(7.2, 2.9))
by_size.rename(columns=plots.format_label).plot.bar(stacked=True, rot=0, color=list(palette.values()), lw=0, legend=False, ax=ax)
ax.set(xlabel="size of the protein's family", ylabel="proteins")
plots.add_legend_below(ax)
page.show_figure(
    figure,
    f"The {len(y):,} proteins fall into {families.max() + 1:,} families, and {np.mean(family_size > 1):.0%} of them have a relative in the data. The largest family has {family_size.max()} members.",
    alt="Stacked bars of the number of proteins in families of each size, coloured by location.",
)
page.conclude(
    np.mean(on_new_families == y) < report.accuracy - 0.02,
    f"With no relatives to lean on, the vote falls from {report.accuracy:.1%} to {format_accuracy(on_new_families == y)}. Up to chapter 7 we score as the field usually does, with relatives left in. Chapters 8 and 9 are about the difference.",
)

# %% [markdown]
# ## Takeaways
#
# - The task is to map a string of any length to one of a few locations.
# - Signal peptides, membrane helices and overall composition all carry the address.
# - A score needs a baseline and a spread, and it describes proteins like those it was measured on.
#
# Composition throws away the order of the residues, and all that evolution knows about the protein.
# [Chapter 2](02_featurization.ipynb) recovers some of both.
#
# ## Exercises
#
# **1.1** Repeat the vote with the composition of the first 30 residues added to that of the whole protein.
# Before you run it, say which locations should gain.

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
first_30 = np.array([[s[:30].count(a) / len(s[:30]) for a in AMINO_ACIDS] for s in proteins.sequences])
both = cross_val_predict(KNeighborsClassifier(10), np.hstack([composition, first_30 / 2]), y, cv=folds)
gain = quality_report(y, both).per_class["sensitivity"] - report.per_class["sensitivity"]
page.show_text(
    f"Accuracy is {format_accuracy(both == y)}, and sensitivity changes most favourably for {escape_markdown(gain.idxmax())} ({100 * gain.max():+.0f} points). "
    "A signal peptide is a small part of a whole chain, so locations that need one have the most to gain. "
    "We halved the new columns because shares of 30 residues are noisy, and would otherwise dominate the distances."
)

# %% [markdown]
# **1.2** Score the predictor that always answers with the most common location. What are its specificities and its MCC?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
lazy = quality_report(y, np.full(len(y), counts.idxmax()))
page.show_text(
    f"Its specificity is 1 for the {(lazy.per_class['specificity'] == 1).sum()} locations that it never calls, and 0 for the other. "
    f"Its accuracy is {lazy.accuracy:.1%}, but its MCC is {lazy.mcc:.0f}: a constant is not correlated with anything."
)

# %% [markdown]
# ## References
#
# - The labelled proteins are those of the Debian package of PSORTb 3.0, by N. Y. Yu, J. R. Wagner, M. R. Laird, G. Melli and colleagues. Its manual cites
#   Gardy, J. L. et al. (2003), *Nucleic Acids Res.* 31, 3613–3617.
# - The hydropathy scale is that of Kyte and Doolittle, as Biopython provides it.
