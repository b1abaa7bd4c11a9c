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
# # 2. Featurization
#
# A classifier wants the same number of inputs for every protein. How do we get them from a string of
# any length, without losing what matters? This chapter takes two steps. The sequence becomes a *profile*,
# which records what evolution has allowed at each position, and the profile becomes a vector: PsePSSM, of 1,000 numbers,
# or PSSM-S, of 220. We find that the first step is worth more than the length of the vector.
#
# **You need** [chapter 1](01_proteins.ipynb), and to know what a variance is. **You will be able to** read a profile, compute
# both feature sets, and say what each number measures. **Time:** about 45 minutes.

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

from kdaloc import load_dataset, plots
from kdaloc.features.profiles import compute_pse_pssm, scale_scores
from kdaloc.pages import Page, escape_markdown, format_accuracy
from kdaloc.proteins.profiles import make_blosum_profile
from kdaloc.proteins.residues import AMINO_ACIDS

page = Page(2, dataset=dataset, seed=seed)
proteins = load_dataset(dataset)
y = proteins.labels

# %% [markdown]
# ## From a family to a profile
#
# Suppose that we have the same short stretch of a protein from six species, lined up one above the other.

# %%
family = ["GLKD", "GIRA", "GLEK", "GVKS", "GLDT", "GIAE"]

# %% [markdown]
# The first position never changes. The second changes, but only among the oily residues L, I and V. The
# last two accept almost anything that likes water. No single sequence shows this, and it is just what we want to know: a
# position that *must* be oily says more than one that happens to be.
#
# A *position-specific scoring matrix* (PSSM), or profile, puts it in numbers. Let $q_{ij}$ be the frequency of
# amino acid $j$ at position $i$ of the family, and $b_j$ its frequency in proteins at large. The score is the log-odds,
# in half bits:
#
# $$
# M_{ij} = 2 \log_2 \frac{q_{ij}}{b_j}. \tag{2.1}
# $$
#
# Six sequences cannot prove that a residue is impossible, so we add a few imagined observations, or *pseudocounts*,
# spread like the background.

# %%
counts = np.array([[column.count(a) for a in AMINO_ACIDS] for column in zip(*family, strict=True)])
b = np.full(20, 1 / 20)  # a flat background is enough for a toy
pseudocounts = 4
q = (counts + pseudocounts * b) / (len(family) + pseudocounts)
M = 2 * np.log2(q / b)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
figure, ax = plt.subplots(figsize=(7.2, 1.9))
look = {"cmap": "PuOr_r", "vmin": -9, "vmax": 9}
sns.heatmap(M, annot=True, fmt=".0f", xticklabels=list(AMINO_ACIDS), yticklabels=range(1, 5), cbar=False, ax=ax, **look)
ax.set(xlabel="amino acid", ylabel="position")
page.show_figure(
    figure,
    "The profile of the toy family. A conserved position has one high score, and a tolerant one has several modest ones.",
    alt="A grid of scores with four rows and twenty columns. Row 1 is high for G only; row 2 is high for I, L and V.",
)

# %% [markdown]
# For a real protein, the program PSI-BLAST finds the family. It searches a database with the sequence, builds a
# profile from the hits, and searches again with the profile to reach more distant relatives. Its pseudocounts are
# cleverer than ours, and it gives less weight to near copies, but the result has the same form: $L$ rows of 20
# scores for a protein of length $L$.
#
# The book's profiles come from three rounds against Swiss-Prot, keeping hits with an E-value below 0.01 (that is, hits so good
# that chance would give one in a hundred searches). A protein with no hit gets the rows of BLOSUM62, a general table of
# which amino acids replace which. [The guide to your own data](../book/own-data.md) shows how to build profiles.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
from_sequence = [make_blosum_profile(sequence) for sequence in proteins.sequences]
if proteins.has_profiles:
    change = [np.abs(p.scores - b.scores)[:60].sum() for p, b in zip(proteins.profiles, from_sequence, strict=True)]
    example = np.argsort(change)[int(0.9 * len(change))]
    figure, axes = plt.subplots(2, 1, figsize=(7.2, 5.6), sharex=True)
    for ax, title, profile in zip(axes, ["BLOSUM62 rows", "PSI-BLAST profile"], [from_sequence[example], proteins.profiles[example]], strict=True):
        image = ax.imshow(profile.scores[:60].T, aspect="auto", interpolation="nearest", **look)
        ax.set_yticks(range(20), AMINO_ACIDS, fontsize=7)
        ax.set(title=title, ylabel="amino acid")
    residues = proteins.sequences[example][:60]
    axes[1].set_xticks(range(len(residues)), residues, fontsize=7)
    axes[1].set_xlabel("the protein's own residue")
    figure.colorbar(image, ax=axes, label="score", shrink=0.6)
    page.show_figure(
        figure,
        f"The start of protein {escape_markdown(proteins.ids[example])}, with positions running across. Above, a given residue always gets the same scores. Below, they depend on what the family tolerates at that position.",
        alt="Two heat maps of amino acid against position for the same protein. The PSI-BLAST profile has stronger contrasts than the BLOSUM62 rows.",
    )
else:
    page.skip("These data have no PSI-BLAST profiles to set beside the rows of BLOSUM62.")

# %% [markdown]
# Raw scores grow with the depth of the family, which tells us how well studied a protein is and not where it lives. So we
# first squash each score into the range from 0 to 1 with the logistic function:
#
# $$
# P_{ij} = \frac{1}{1 + e^{-M_{ij}}}. \tag{2.2}
# $$
#
# The paper that this book follows, by Wang and colleagues, does not say how it scaled its profiles. The logistic function
# is our default because the kernel widths that they tried suit the distances it gives. Exercise 2.2 tries the alternatives.
#
# ## PsePSSM: averages, and rhythms
#
# The mean of each column of $P$ is a composition again, now of the family:
#
# $$
# \bar P_j = \frac{1}{L} \sum_{i=1}^{L} P_{ij}. \tag{2.3}
# $$
#
# To keep some of the order, the *pseudo-PSSM* of Shen and Chou also asks how different two rows are when they lie
# $\xi$ positions apart. The distance $\xi$ is called the *lag*:
#
# $$
# G_j^{\xi} = \frac{1}{L - \xi} \sum_{i=1}^{L - \xi} \left( P_{ij} - P_{i + \xi, j} \right)^2. \tag{2.4}
# $$
#
# A small $G$ means that the column tends to repeat itself at that lag. Twenty means, and twenty differences for each lag
# from 1 to 49, make 1,000 numbers.
#
# Why should a lag matter? Proteins fold into two regular shapes. Along a *strand*, the residues point up and down in
# turn, and along a *helix* they come round to the same side every 3.6 positions. If one side faces oil and the other water, oily
# residues recur at that rhythm. Here are two idealised chains, with the same composition.

# %%
from kdaloc import PsePSSM

angles = {"strand": 180, "helix": 100}  # degrees from one residue to the next
toys = {
    shape: "".join("L" if (i * angle) % 360 < 180 else "K" for i in range(72))
    for shape, angle in angles.items()
}
toy_features = PsePSSM(max_lag=12).transform([make_blosum_profile(s) for s in toys.values()])

# %% tags=["hide-input"] jupyter={"source_hidden": true}
L_COLUMN = AMINO_ACIDS.index("L")
X = PsePSSM().transform(proteins.profiles)
G = X.reshape(len(X), 50, 20)[:, 1:, L_COLUMN]
relative = pd.DataFrame(G[:, :12] / G.mean(axis=1, keepdims=True).clip(1e-12), columns=range(1, 13)).groupby(y).mean()

figure, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3.3))
for shape, row in zip(toys, toy_features, strict=True):
    left.plot(range(1, 13), row.reshape(13, 20)[1:, L_COLUMN], "o-", label=shape)
left.set(title="toy chains", xlabel="lag", ylabel="G for leucine (L)", xticks=range(2, 13, 2), ylim=(-0.03, 1.0))
left.legend(ncols=2, loc="upper center")
for location, colour in plots.assign_colors(y).items():
    right.plot(relative.loc[location], "o-", ms=3, color=colour, label=plots.format_label(location))
right.set(title="real proteins", xlabel="lag", ylabel="G relative to all 49 lags", xticks=range(2, 13, 2))
plots.add_legend_below(right)
page.show_figure(
    figure,
    "A dip marks a lag at which the leucine column repeats. The toy strand dips at every even lag, and the toy helix near 4, 7 and 11. Real proteins mix the two shapes, so their rhythms are much fainter.",
    alt="Two line plots of the lag feature against lags 1 to 12: a zigzag for the toy strand and a slower wave for the toy helix, and shallower curves for each real location.",
)

# %% tags=["remove-input"] jupyter={"source_hidden": true}
if "outer_membrane" in relative.index:
    zigzag = relative[[1, 3]].mean(axis=1) - relative[2]
    page.conclude(
        zigzag.idxmax() == "outer_membrane",
        "Outer-membrane proteins have the deepest dip at lag 2. Most of them are barrels of strands, with every other residue facing the membrane, and composition cannot see that.",
    )
else:
    page.skip("The strand rhythm is clearest in outer-membrane proteins, and these data have no label outer\\_membrane.")

# %% [markdown]
# Equation 2.4 is two lines of NumPy. Writing it out for one protein also lets us check the package.

# %%
P = 1 / (1 + np.exp(-max(proteins.profiles, key=lambda p: len(p.scores)).scores))
lags = range(1, min(50, len(P)))
by_hand = np.concatenate([P.mean(axis=0), *(((P[:-lag] - P[lag:]) ** 2).mean(axis=0) for lag in lags)])

# %% tags=["remove-input"] jupyter={"source_hidden": true}
error = np.abs(by_hand - compute_pse_pssm(P, 49)[: len(by_hand)]).max()
page.conclude(error < 1e-10, f"The largest difference from the package's result is {error:.0e}, which is rounding. The package gets there by a quicker road, with all the lags at once:")
page.show_source(compute_pse_pssm)
page.show_text(
    f"Its last lines deal with a gap in the definition: a protein has no pair of rows at a lag as long as itself, and {sum(len(s) < 50 for s in proteins.sequences)} of ours are that short. "
    "Writing 0 would claim a perfect repeat. We write twice the column's variance, which is what equation 2.4 gives for two rows drawn independently."
)

# %% [markdown]
# ## PSSM-S: where along the chain?
#
# PsePSSM treats both ends of a protein alike, yet the signal peptide is at the start. PSSM-S, by Dehzangi and colleagues, keeps
# some sense of place. It has four blocks:
#
# | Block | Numbers | What it holds, for each amino acid |
# |:--|--:|:--|
# | AAO | 20 | How often it has the highest score of its row |
# | PSSM-AAO | 20 | The sum $T_j$ of its column |
# | PSSM-SD | 80 | The rows needed to reach 25% and 50% of $T_j$, from the top and from the bottom |
# | PSSM-SAC | 100 | The autocovariance of its column over each of those four segments, and over all rows |
#
# The *autocovariance* of a segment is the mean of $(P_{ij} - \bar P_j)(P_{i + \xi, j} - \bar P_j)$ over the pairs of rows in
# it, at one lag $\xi$. It is positive when high scores come in runs. The third block is easier to see than to say.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
from kdaloc import PSSMS

S = pd.DataFrame(PSSMS().transform(proteins.profiles), columns=PSSMS().get_feature_names_out())
chosen = S["rows_top25_L"].where([len(s) >= np.median([len(s) for s in proteins.sequences]) / 2 for s in proteins.sequences]).idxmin()
column = scale_scores(proteins.profiles[chosen].scores.astype(float), "logistic")[:, L_COLUMN]
figure, ax = plt.subplots(figsize=(7.2, 2.8))
ax.plot(np.arange(1, len(column) + 1) / len(column), column.cumsum() / column.sum(), label="this protein")
ax.plot([0, 1], [0, 1], ":", color=plots.MUTED, label="an even spread")
for share in (0.25, 0.5):
    reached = S.loc[chosen, f"rows_top{100 * share:.0f}_L"]
    ax.plot([0, reached, reached], [share, share, 0], color=plots.ACCENT, lw=1)
ax.set(xlabel="share of the rows, from the top", ylabel="share of the column's sum", xlim=(0, 1), ylim=(0, 1))
ax.legend()
page.show_figure(
    figure,
    f"The leucine column of protein {escape_markdown(proteins.ids[chosen])}, picked because it is front-loaded. It reaches a quarter of its sum in the first {S.loc[chosen, 'rows_top25_L']:.0%} of the rows, and half in {S.loc[chosen, 'rows_top50_L']:.0%}. Those are two of its PSSM-SD features.",
    alt="A cumulative curve that rises above the diagonal, with lines marking where it reaches one quarter and one half.",
)

# %% [markdown]
# We could not confirm which scaling and lag the authors of PSSM-S used, so `PSSMS` takes both as parameters. By default it uses the
# logistic function and lag 1, and divides the counts and sums by $L$, so that length does not swamp everything else.
#
# ## Which features help?
#
# We can now compare them with the vote from chapter 1, on the same folds. Computing each feature set from BLOSUM62
# rows as well separates what the *family* contributes from what the *formula* does. Neither transformer learns anything from the
# data, so it is safe to compute the features once, before the folds.

# %%
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier

folds = list(StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(X, y, proteins.groups))

def correct(transformer, profiles):
    return cross_val_predict(KNeighborsClassifier(10), transformer.transform(profiles), y, cv=folds) == y

sets = {"column means (20)": PsePSSM(max_lag=0), "PSSM-S (220)": PSSMS(), "PsePSSM (1,000)": PsePSSM()}
sources = {"BLOSUM62 rows": from_sequence}
if proteins.has_profiles:
    sources["PSI-BLAST profiles"] = proteins.profiles
results = pd.DataFrame({source: {name: correct(t, p) for name, t in sets.items()} for source, p in sources.items()})

# %% tags=["remove-input"] jupyter={"source_hidden": true}
page.show_table(results.map(format_accuracy).rename_axis("features"))
accuracy = results.map(np.mean)
page.show_text(f"Always guessing the most common location scores {pd.Series(y).value_counts(normalize=True).max():.1%}.")
if proteins.has_profiles:
    from_family = 100 * (accuracy["PSI-BLAST profiles"] - accuracy["BLOSUM62 rows"])
    from_lags = 100 * (accuracy.iloc[2, 1] - accuracy.iloc[0, 1])
    page.conclude(
        from_family.min() > max(from_lags, 0),
        f"Real profiles help every feature set, by {from_family.min():.1f} to {from_family.max():.1f} points. Adding 980 lag features to the means is worth less: {from_lags:+.1f}. "
        "A plain distance gives every column the same say, so a faint rhythm is lost among columns that mostly repeat each other or hold noise.",
    )
else:
    page.skip("Measuring what the family contributes needs PSI-BLAST profiles.")

# %% [markdown]
# What we need is a method that *learns* which directions in this space separate the locations. That is the subject of
# [chapter 3](03_kda.ipynb).
#
# ## Takeaways
#
# - A profile replaces each residue by twenty log-odds scores, learned from the protein's relatives.
# - PsePSSM summarises a profile by column means and by differences at each lag. PSSM-S adds where along the chain the scores lie.
# - The scaling, and the value at a lag that a protein does not have, are choices. State them.
#
# ## Exercises
#
# **2.1** Reverse a protein, so that its signal peptide comes last. Which features change?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
scores = proteins.profiles[chosen].scores
changed = {type(t).__name__: (~np.isclose(*t.transform([scores, scores[::-1]]))).sum() for t in (PsePSSM(), PSSMS())}
page.conclude(
    changed["PsePSSM"] == 0 < changed["PSSMS"],
    f"None of PsePSSM's do, because equations 2.3 and 2.4 sum over the same rows and pairs in another order. In PSSM-S, {changed['PSSMS']} change, as the segments from the top and from the bottom swap places.",
)

# %% [markdown]
# **2.2** Shen and Chou gave each row of the profile mean 0 and standard deviation 1. Compare that scaling, and none at all, with
# the logistic function. What happens to the typical distance between two proteins?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
from scipy.spatial.distance import pdist

rows = {}
for scaling in ("logistic", "standardized", "raw"):
    transformer = PsePSSM(scaling=scaling)
    distance = np.median(pdist(transformer.transform(proteins.profiles[:300])))
    rows[scaling] = {"accuracy": format_accuracy(correct(transformer, proteins.profiles)), "median distance": distance}
page.show_table(pd.DataFrame(rows).T.rename_axis("scaling"), digits=1)
page.show_text("The distances are on quite different scales, so a kernel width quoted without its scaling cannot be reproduced.")

# %% [markdown]
# ## References
#
# - Wang, S. et al. (2017). Protein subcellular localization with Gaussian kernel discriminant analysis and its kernel parameter selection.
#   *Int. J. Mol. Sci.* 18, 2718. [doi:10.3390/ijms18122718](https://doi.org/10.3390/ijms18122718). Its section 4.2 gives PsePSSM (Shen and Chou) and PSSM-S (Dehzangi et al.) as they are used here.
# - PSI-BLAST is by Altschul, S. F. et al. (1997), *Nucleic Acids Res.* 25, 3389–3402.
