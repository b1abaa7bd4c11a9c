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
# # 11. Predicting a proteome
#
# The paper stops at a table, but a biologist starts with a file. How do we use KDA on our own proteins, and how far can we trust it? This chapter turns the method into a command that labels a genome in seconds. On recent, difficult proteins it is right far more often than PSORTb, and clearly less often than DeepLocPro, which takes hours.
#
# **You need** [chapter 9](09_sequence_weights.ipynb) for the evaluation, and nothing for the command. **You will be able to** predict locations, read a confidence, and say when not to believe one. **Time:** about 45 minutes.

# %% tags=["parameters"]
model_name = "fast"

# %% tags=["remove-cell"] jupyter={"source_hidden": true}
from importlib.util import find_spec

assert find_spec("kdaloc"), "kdaloc is missing. In a new cell, install it from this book's repository: %pip install git+ADDRESS"

# %% tags=["hide-input"] jupyter={"source_hidden": true}
import numpy as np
import pandas as pd
from matplotlib import pyplot as plt

from kdaloc import load_dataset, plots
from kdaloc.pages import Page, join_names
from kdaloc.studies import stored
from kdaloc.studies.scoring import compute_calibration_error

page = Page(11, model_name=model_name)
ORDER = ["cytoplasm", "cytoplasmic_membrane", "periplasm", "outer_membrane", "cell_wall", "extracellular"]
COLOURS = {"fast": plots.PRIMARY, "esm": plots.ACCENT, "PSORTb": plots.OLIVE, "DeepLocPro": plots.TEAL}


def share_right(table, by, count="count"):
    right = table[count].where(table["true"] == table["called"], 0)
    return right.groupby([table[key] for key in by]).sum() / table.groupby(by)[count].sum()

# %% [markdown]
# ## The command
#
# ```bash
# kdaloc predict genome.faa -g negative -o locations.tsv
# ```
#
# It writes a row for each protein, with a probability for each location; [the guide](../book/predicting.md) has the options. From Python the same model is `load_model`. Here it labels a periplasmic protein, and then the same protein without its first 30 residues.

# %%
from kdaloc import load_model

model = load_model(model_name)
proteins = load_dataset("gram-negative")
sequence = proteins.sequences[np.flatnonzero(proteins.labels == "periplasm")[0]]
probabilities = model.predict_proba([sequence, "M" + sequence[31:]], group="negative")

# %% tags=["remove-input"] jupyter={"source_hidden": true}
calls = pd.DataFrame(probabilities, ["whole", "cut"], model.classes)
page.show_table(calls, digits=2)
page.conclude(calls["periplasm"].diff().iloc[-1] < -0.2, "The model relies on the signal peptide, as the cell does. This protein was in its training set, so that shows how it works and not how well.")

# %% [markdown]
# ## What is inside
#
# Profiles take too long to build for a quick answer, so the two shipped models do without.
#
# - **`fast`** has 220 features of the sequence alone: the composition of the chain and of its ends, its oily stretches, its rhythms, and the shape of a signal peptide.
# - **`esm`** adds the output of ESM-2, a neural network that was trained to guess hidden residues in millions of proteins. To be quick it uses a small version, on the first 86 and the last 40 residues.
#
# Both are the book's KDA, trained on all of PSORTb's labelled proteins. The weights are those of chapter 9, moved a quarter of the way, on a logarithmic scale, towards giving each location the same total. The settings $\sigma$ and $\alpha$ are tuned by leaving out families.
#
# Exact KDA would have to keep every training protein, and an $n \times n$ matrix. Instead we pick $m = 2{,}500$ *landmarks*, and let only those appear in the sum of equation 3.5. All $n$ proteins still take part in the fit, which now needs an $n \times m$ matrix. This is Nyström's method, and it is the argument `n_landmarks`.
#
# ## On new families from the same collection
#
# First we score the whole recipe, tuning included, in five family folds of the training proteins. We also check its *calibration*: of the calls made with 80% confidence, about 80% should be right. The *expected calibration error* is the mean gap between confidence and accuracy, over ten bands of confidence.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
page.show_provenance("models", "Training takes too long for a page.")
confusion, reliability, size = (stored.load_table("models", name) for name in ("confusion", "reliability", "size"))
folds = share_right(confusion, ["true", "model"], "weight").unstack().loc[ORDER]
folds.loc["all"] = share_right(confusion, ["model"], "weight")
folds.loc["calibration error"] = {name: compute_calibration_error(bins) for name, bins in reliability.groupby("model")}
page.show_table(folds[["fast", "esm"]].rename_axis("weighted share found"))
page.conclude(
    folds.loc["calibration error"].max() < 0.05 and folds.loc["all", "esm"] > folds.loc["all", "fast"],
    f"There are {size['proteins'][0]:,} proteins in {size['families'][0]:,} families. Both models are well calibrated here, and the network adds {100 * (folds.loc['all', 'esm'] - folds.loc['all', 'fast']):.1f} points. Always answering “cytoplasm” would score {confusion.query('true == @ORDER[0]')['weight'].sum() / confusion['weight'].sum():.0%}.",
)

# %% [markdown]
# ## On proteins that were located later
#
# A harder test comes from Moreno and colleagues, who collected proteins whose location was published after PSORTb was trained. We use part of their benchmark, with the group given, and keep to the proteins that have no homolog among ours. None was trained on, but we did look at this score while designing the models, so it may be a point or two high.
#
# There are two peers. PSORTb combines SVMs, motifs and a BLAST search, and may decline to answer, which we count as wrong. DeepLocPro runs a large ESM-2 network over the whole protein; its answers are its authors' own held-out ones.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
page.show_provenance("predictors", "The benchmark and the genomes are not ours to distribute.")
everything = stored.load_table("predictors", "confusion")
novel = everything[~everything["homolog"]]
table = share_right(novel, ["true", "method"]).unstack().loc[ORDER, list(COLOURS)]
parts = {"all": novel, "those PSORTb answers": novel[novel["answered"]], "proteins with a homolog": everything[everything["homolog"]]}
for name, part in parts.items():
    table.loc[name] = share_right(part, ["method"])
sizes = [*novel.groupby("true")["count"].sum()[ORDER], *(part["count"].sum() for part in parts.values())]
page.show_table(table.assign(proteins=np.array(sizes) // len(COLOURS)).rename_axis("share found"), digits=2)
overall, n = table.loc["all"], novel["count"].sum() // len(COLOURS)
behind = (table["DeepLocPro"] - table["fast"])[ORDER]
page.conclude(
    overall["PSORTb"] < overall["fast"] < overall["DeepLocPro"] - 0.05 and table.loc["those PSORTb answers", "fast"] > table.loc["those PSORTb answers", "PSORTb"] and abs(overall["esm"] - overall["fast"]) < 0.04,
    f"The standard error of the overall figures is {100 * np.sqrt(overall['fast'] * (1 - overall['fast']) / n):.0f} points. `fast` beats PSORTb even on the proteins that PSORTb chooses to answer. It loses to DeepLocPro by {100 * (overall['DeepLocPro'] - overall['fast']):.0f} points, most of all for {join_names(behind.nlargest(2).index)}. "
    "The small network does not close that gap: here the two models cannot be told apart. DeepLocPro has a network twenty times the size, and was trained on newer proteins, which are more like these. Where a homolog exists, PSORTb's BLAST search makes it a match for ours.",
)

# %% [markdown]
# We need not answer every time either. `--min-confidence` turns doubtful calls into `unknown`, which trades *coverage*, the share of proteins that get an answer, for accuracy.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
later = stored.load_table("predictors", "reliability")
figure, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3.3))
for name in ("fast", "esm"):
    bins = later[(later["model"] == name) & ~later["homolog"]].sort_values("from", ascending=False)
    left.plot(bins["rows"].cumsum() / n, bins["correct"].cumsum() / bins["rows"].cumsum(), color=COLOURS[name], label=name)
    for source, style in [(reliability, "o-"), (later, "s--")]:
        bands = source[source["model"] == name].groupby(lambda i, s=source: s["from"][i] // 0.2)[["confidence", "correct", "weight"]].sum().query("weight > 10")
        right.plot(bands["confidence"] / bands["weight"], bands["correct"] / bands["weight"], style, ms=4, color=COLOURS[name])
left.plot(parts["those PSORTb answers"]["count"].sum() / novel["count"].sum(), table.loc["those PSORTb answers", "PSORTb"], "D", color=COLOURS["PSORTb"], label="PSORTb")
left.plot(1, overall["DeepLocPro"], "^", color=COLOURS["DeepLocPro"], label="DeepLocPro")
left.set(xlabel="coverage", ylabel="accuracy of the answers", ylim=(0.4, 1))
right.plot([0.2, 1], [0.2, 1], color=plots.MUTED, lw=1, zorder=0)
right.set(xlabel="confidence", ylabel="accuracy")
plots.add_legend_below(left)
page.show_figure(figure, "Left: answering only the surer calls raises the accuracy on the later proteins. Right: in family folds (solid) confidence is close to accuracy, but on the later proteins (dashed) it is too high.", alt="Left: accuracy falling as coverage grows, above PSORTb's point and below DeepLocPro's. Right: calibration curves, with the dashed ones below the diagonal.")
errors = {name: compute_calibration_error(bins) for name, bins in later.groupby("model")}
page.conclude(min(errors.values()) > 0.05, f"On all the later proteins the calibration error is {errors['fast']:.2f} for `fast` and {errors['esm']:.2f} for `esm`. A probability is calibrated for a population, and these proteins were studied because they were unusual.")

# %% [markdown]
# ## On whole genomes
#
# A benchmark has many proteins from each location, while a cell is mostly cytoplasm. A model could look good on the first by overcalling the rare locations, so we count its calls on two genomes.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
shares = stored.load_table("predictors", "shares").pivot_table("count", ["genome", "method"], "called", fill_value=0).reindex(columns=[*ORDER, "unknown"], fill_value=0)
shares = 100 * shares.div(shares.sum(axis=1), axis=0)
figure, axes = plt.subplots(1, 2, figsize=(7.2, 2.9), sharey=True)
for ax, genome in zip(axes, ["E. coli", "B. subtilis"], strict=True):
    rows = shares.loc[genome].loc[["PSORTb", "esm", "fast", "fast, all proteins"][::-1]].rename(columns=plots.format_label)
    rows.plot.barh(stacked=True, color=[*plots.assign_colors(ORDER).values(), "#DDDDDD"], lw=0, width=0.7, legend=False, ax=ax)
    ax.set(title=genome, xlabel="share of proteins (%)", ylabel="", xlim=(0, 100))
plots.add_legend_below(axes[0])
page.show_figure(figure, "The calls on the same 200 proteins of each genome, and on the whole of it. Ours follow PSORTb's for the common locations, and divide its unknowns mostly between the cytoplasm and the outside.", alt="Stacked bars of the share of each location for PSORTb and the two models, in two genomes.")
outside = shares["extracellular"]
page.conclude(
    (outside.xs("fast", level=1) > outside.xs("PSORTb", level=1)).all(),
    f"One location stands out. On the samples `fast` calls {outside['E. coli', 'fast']:.1f}% of E. coli and {outside['B. subtilis', 'fast']:.1f}% of B. subtilis extracellular, where PSORTb, which leaves its doubts unknown, calls {outside['E. coli', 'PSORTb']:.1f}% and {outside['B. subtilis', 'PSORTb']:.1f}%. "
    "Treat that call with the most suspicion, above all for a very short protein, since many of the short training proteins are secreted peptides.",
)
notes = stored.load_table("predictors", "subtilis")
notes = notes[~notes["trained on"]]
counts = notes.pivot_table("count", "true", "called", fill_value=0).astype(int)
page.show_text(f"For B. subtilis we can also compare with UniProt's notes, many of which are themselves inferred. These are the {notes['count'].sum():,} proteins that have one location there and are not in our training set. `fast` agrees on {notes['count'][notes['true'] == notes['called']].sum() / notes['count'].sum():.0%}.")
page.show_table(counts.rename_axis("UniProt (rows) and our call"))

# %% [markdown]
# ## A wrong start codon
#
# A gene finder can pick the wrong start, which cuts residues from the front of a protein or adds some to it. That is just where the address is.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
starts = stored.load_table("predictors", "starts")
found = (starts["sum"] / starts["size"]).groupby([starts["shift"], starts["location"]]).sum().unstack()
figure, ax = plt.subplots(figsize=(7.2, 3.1))
for location, colour in plots.assign_colors(ORDER).items():
    ax.plot(found[location], "o-", ms=3, color=colour, label=plots.format_label(location))
ax.set(xlabel="residues added (negative) or lost (positive) at the start", ylabel="share found by fast")
plots.add_legend_below(ax)
page.show_figure(figure, "The later proteins with their starts moved. Added residues are random. Locations that depend on a signal peptide suffer most.", alt="Lines of sensitivity against the shift of the start, peaking at zero for periplasm and outer membrane and flat for cytoplasm.")
page.conclude(found.loc[20, "periplasm"] < found.loc[0, "periplasm"] - 0.3, f"Losing twenty residues takes the periplasm from {found.loc[0, 'periplasm']:.0%} found to {found.loc[20, 'periplasm']:.0%}. Fragments at the ends of contigs have the same problem.")

# %% [markdown]
# ## What it cannot predict
#
# - **Eukaryotes and viruses.** It will give a human protein a bacterial location, with confidence, because it knows no others.
# - **Two locations at once.** The probabilities add up to 1. A split between two of them shows doubt, and is no evidence for both.
# - **The cell wall, reliably.** Few training proteins are from there, and it finds hardly any of the later ones.
# - **Archaea, with a known accuracy.** Some are among the training proteins, but we have not scored them on their own.
#
# ## Takeaways
#
# - The same model scores very differently on its own collection and on later discoveries. Quote the test that is most like your use.
# - Set `-g`, and use the confidence to rank calls for checking.
# - When accuracy matters more than hours, use a larger model such as DeepLocPro.
#
# ## Exercises
#
# **11.1** Give the model a protein's residues in random order. How confident is it, and what does that tell you about using confidence to detect nonsense?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
rng = np.random.default_rng(0)
scrambled = ["M" + "".join(rng.permutation(list(s))) for s in proteins.sequences[:100]]
confidence = model.predict_proba(scrambled).max(axis=1)
page.conclude(confidence.mean() > 0.5, f"Its mean confidence on 100 scrambled proteins is {confidence.mean():.2f}. The probabilities choose among locations, on the assumption that the input is a bacterial protein. They do not test that assumption.")

# %% [markdown]
# **11.2** Suppose that 2% of a genome is extracellular, and that a predictor finds 60% of those while wrongly calling 4% of the rest. What share of its extracellular calls are right?
#
# <details>
# <summary>Solution</summary>
#
# The true calls are $0.02 \times 0.6 = 0.012$ of the genome, and the false ones are $0.98 \times 0.04 = 0.039$. So fewer than one in four are right, although the specificity is 96%. The rarer the location, the more its calls need checking.
#
# </details>
#
# ## References
#
# - The later proteins and DeepLocPro's answers are from Moreno et al. (2024), *Bioinformatics*, btae677. The two proteomes and their notes are from UniProt.
# - The network is `facebook/esm2_t12_35M_UR50D`.
