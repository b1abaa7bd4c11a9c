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
# # How well can these labels be predicted?
#
# Every score here is for the model that `kdaloc train` makes: Gaussian kernel discriminant analysis, trained with density weights. It was scaled, tuned and fitted afresh in each of five folds, and scored on the rows that it had not seen.

# %% tags=["parameters"]
dataset = "gram-positive"
features = "fast"
label = None
encoder = None
predictions = "predictions.tsv"
seed = 0

# %%
from kdaloc.pages import Page
from kdaloc.predictor.evaluation import evaluate_training, load_evaluation_data

page = Page(None)  # first, so that it shows any warning about the data
data = load_evaluation_data(dataset, features, label, encoder)
evaluation = evaluate_training(data, seed)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
from pathlib import Path

import pandas as pd
from matplotlib import pyplot as plt

from kdaloc import plots
from kdaloc.pages import escape_markdown

evaluation.write_predictions(Path(predictions))
y, families, columns = data.training_set.labels, data.training_set.families, data.feature_columns
if columns:
    column_names = ", ".join(map(escape_markdown, columns[:20])) + (" and more" if len(columns) > 20 else "")
    source = f"The features are the columns {column_names}. A family is a value of the column `family` or `group` or, without one, a set of identical rows."
else:
    source = f"The features are `{features}`. Families and weights come from aligning the sequences."
page.show_text(f"**{escape_markdown(Path(dataset).name)}** has {len(y):,} rows with {len(set(y))} labels, in {len(set(families)):,} families. {source}")


# %% [markdown]
# ## Scores

# %% tags=["hide-input"] jupyter={"source_hidden": true}
def format_interval(value, bounds):
    return "{:.2f} ({:.2f} to {:.2f})".format(value, *bounds)


scores = {
    protocol: {
        "accuracy": format_interval(estimate.report.accuracy, estimate.intervals.loc["accuracy"]),
        "MCC": format_interval(estimate.report.mcc, estimate.intervals.loc["mcc"]),
        "effective size": round(estimate.effective_size),
    }
    for protocol, estimate in evaluation.estimates.items()
}
page.show_table(pd.DataFrame.from_dict(scores, orient="index").rename_axis("estimate"))
page.show_text(
    f"Brackets hold 95% intervals, from resampling whole families. Always answering the most common label scores {evaluation.majority_accuracy:.2f}. "
    "**Report the family folds** for rows unlike those that you have, weighted if each family should count once. Plain folds leave relatives in the training set. The control should have an MCC near 0."
)

# %% [markdown]
# ## Each label, in family folds

# %% tags=["hide-input"] jupyter={"source_hidden": true}
estimate = evaluation.estimates["family folds"]
class_scores = {}
for name in plots.assign_colors(y):
    row = estimate.report.per_class.loc[name]
    class_scores[name] = {"rows": int(row["support"])}
    for metric, heading in {"sensitivity": "sensitivity", "specificity": "specificity", "mcc": "MCC"}.items():
        class_scores[name][heading] = format_interval(row[metric], estimate.class_intervals.loc[(name, metric)])
page.show_table(pd.DataFrame.from_dict(class_scores, orient="index").rename_axis("label"))
height = max(4, 0.35 * len(class_scores))
figure, ax = plt.subplots(figsize=(height + 2.2, height))
plots.plot_confusion_matrix(ax, estimate.report.confusion, noun="label")
page.show_figure(figure, "The confusion matrix. Entries off the diagonal are mistakes.", alt="A confusion matrix of true against predicted label.")

# %% [markdown]
# ## The width of the kernel, and the discriminant coordinates
#
# These two pictures come from the first of the family folds.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
selection = evaluation.selection
figure, ax = plt.subplots(figsize=(7.2, 2.8))
ax.plot(selection.scores, "o-")
ax.axvline(selection.sigma, color=plots.ACCENT, ls="--")
ax.set(xlabel="σ, on the scaled features", ylabel="weighted jackknife accuracy")
plots.set_log_scale(ax)
page.show_figure(figure, f"The score that tuning saw, at the best α for each σ. It chose σ = {selection.sigma:.2g} and α = {selection.alpha:.2g}. The peak was picked for being high, so it is not a score to report.", alt="Accuracy against sigma, with a dashed line at the chosen value.")

# %% tags=["hide-input"] jupyter={"source_hidden": true}
Z = evaluation.coordinates
figure, axes = plt.subplots(1, 2, figsize=(7.2, 3.6), sharex=True, sharey=True)
for ax, title, rows in zip(axes, ["training rows", "held-out families"], evaluation.first_split, strict=True):
    plots.scatter_classes(ax, Z[rows], y[rows], all_labels=y, size=14)
    ax.set(title=title, xlabel="direction 1")
axes[0].set_ylabel("direction 2" if Z.shape[1] > 1 else "random spread")
plots.add_legend_below(axes[0])
page.show_figure(figure, "Training rows separate whatever their labels are. Only the right panel shows what the model knows.", alt="Two scatter plots of rows in discriminant coordinates, coloured by label.")
