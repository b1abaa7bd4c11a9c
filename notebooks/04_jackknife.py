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
# # 4. The jackknife
#
# The *jackknife*, or leave-one-out test, is the customary score in this field: predict each protein from all the others. It seems to need one fit for
# each protein, which invites a shortcut. This chapter finds that the shortcut gives a near-perfect score for any labels at all, and
# that it is not needed, because the honest jackknife of KDA costs little more than one fit.
#
# **You need** [chapter 3](03_kda.ipynb), above all equation 3.10. **You will be able to** say what must be refitted in each fold, derive
# the closed form, and catch a leak with shuffled labels. **Time:** about 60 minutes.

# %% tags=["parameters"]
dataset = "gram-negative"
seed = 0

# %% tags=["remove-cell"] jupyter={"source_hidden": true}
from importlib.util import find_spec

assert find_spec("kdaloc"), "kdaloc is missing. In a new cell, install it from this book's repository: %pip install git+ADDRESS"

# %% tags=["hide-input"] jupyter={"source_hidden": true}
import time

import numpy as np
import pandas as pd
from matplotlib import pyplot as plt
from scipy.spatial.distance import pdist
from sklearn.base import clone
from sklearn.neighbors import KNeighborsClassifier

from kdaloc import KernelDiscriminantAnalysis, PsePSSM, load_dataset, plots, quality_report
from kdaloc.learning.leave_out import compute_left_out_scores
from kdaloc.pages import Page, escape_markdown, format_accuracy

page = Page(4, dataset=dataset, seed=seed)
rng = np.random.default_rng(seed)
proteins = load_dataset(dataset)
X, y = PsePSSM().transform(proteins.profiles), proteins.labels
sigma = np.median(pdist(X))
k = min(20, len(y) // 3)
majority = pd.Series(y).value_counts(normalize=True).max()


# %% [markdown]
# ## A score that is too good
#
# Our predictor has two stages: KDA projects the proteins, and their 20 nearest neighbours vote. It is tempting to treat the first stage as preparation,
# like computing the features. We would project all the proteins once, and then leave each one out of the *vote*.
#
# Let us try it, with almost no regularisation, as in the textbook formula. And let us add a control that every striking score deserves: the same procedure with the labels
# shuffled, so that there is nothing to learn.

# %%
def projected_once(labels, alpha):
    Z = KernelDiscriminantAnalysis(sigma, alpha).fit_transform(X, labels)
    return KNeighborsClassifier(k).fit(Z, labels).predict(None)  # None: each row without itself

shuffled = rng.permutation(y)
flattering = projected_once(y, alpha=1e-6) == y
control = projected_once(shuffled, alpha=1e-6) == shuffled

# %% tags=["remove-input"] jupyter={"source_hidden": true}
page.show_text(f"The real labels score {flattering.mean():.1%}. The shuffled labels score {control.mean():.1%}, where always guessing the most common one would score {majority:.1%}.")
page.conclude(control.mean() > 0.98, "A test that random labels pass does not measure prediction.")

# %% [markdown]
# The protein was left out of the vote, but not out of the projection. KDA had already seen its label, and had used that label to place it on top of its class. The neighbours merely read the
# label back. This is called *leakage*, and we can watch it happen to a single point.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
toy, toy_labels = rng.normal(size=(45, 30)), np.repeat([0, 1, 2], 15)
figure, axes = plt.subplots(1, 2, figsize=(7.2, 3))
for ax, title, first in zip(axes, ["fitted with the starred point", "fitted without it"], [0, 1], strict=True):
    Z = KernelDiscriminantAnalysis(sigma=6, alpha=0.05).fit(toy[first:], toy_labels[first:]).transform(toy)
    ax.scatter(*Z[1:].T, c=plots.TOY_COLORS[toy_labels[1:]], s=16, lw=0)
    ax.scatter(*Z[0], c=plots.PRIMARY, marker="*", s=260, edgecolor="white")
    ax.set(title=title, xlabel="direction 1", ylabel="direction 2")
page.show_figure(
    figure,
    "Pure noise in 30 dimensions, with three arbitrary classes. While the starred point takes part in the fit, it sits with its class. Once it is really left out, nothing holds it there.",
    alt="Two scatter plots with three tight clusters. A star lies inside one cluster on the left, and away from all three on the right.",
)

# %% [markdown]
# ## What each fold refits
#
# The rule is that whatever learns from the labels must learn without the protein that is being tested. For our pipeline:
#
# | Step | Uses labels? | In each fold |
# |:--|:--|:--|
# | Profile and features | No; each protein is on its own | Computed once |
# | Kernel values between pairs | No | Computed once; the left-out row and column are dropped |
# | Class sizes, regression and eigenproblem | Yes | **Refitted** |
# | Coordinates of the training proteins | Yes | **Recomputed**, since the directions have moved |
# | The vote, or the centroids and priors | Yes | **Refitted** |
# | $\sigma$ and $\alpha$, if chosen by a score | Yes | **Held fixed**, so choosing them needs an outer loop |
#
# Done naively, that is $n$ factorisations of a matrix with $n - 1$ rows, and the work grows as $n^4$.
#
# ## n refits for the price of one
#
# Recall from equation 3.10 that the regression behind KDA has coefficients $A = GY$ and residuals $Y - F = \alpha A$. The matrix $G$ depends on the kernel but not on the labels. Write $A_i$ for
# row $i$ of $A$, and $G_{:i}$ for column $i$ of $G$.
#
# **Step 1: replace the row, do not remove it.** Let $f_i$ be what the regression would predict for protein $i$ if it were fitted without it. Suppose that we keep the protein, but change its target from $Y_i$ to $f_i$.
# The fit without it has no error on this target, and is already the best on all the others. So it is also the best fit to the changed data.
#
# **Step 2: the change is linear.** We have subtracted $B = Y_i - f_i$ from one row of $Y$, and $A = GY$, so the new coefficients are
#
# $$
# A' = A - G_{:i} B. \tag{4.1}
# $$
#
# **Step 3: solve for the error.** The new residual of row $i$ is zero, and residuals are $\alpha$ times coefficients, so $A'_i = 0$. Row $i$ of equation 4.1 then reads $A_i - G_{ii} B = 0$:
#
# $$
# B = \frac{A_i}{G_{ii}}, \qquad f_i = Y_i - \frac{A_i}{G_{ii}}. \tag{4.2}
# $$
#
# The label $Y_i$ appears in this formula, but only in order to cancel its own influence on $A_i$. Cawley and Talbot used this shortcut for the kernel discriminant with two classes.
#
# **Step 4: finish the fold.** With more classes and a vote, we also need the fold's own directions. The other proteins' fitted values become $F' = Y - \alpha A'$, and one class has one member fewer. Those are all the inputs of the
# $C \times C$ eigenproblem 3.11, which we solve afresh. It projects $f_i$ and every row of $F'$, and the neighbours vote. Nothing is approximated.
#
# To leave out a *set* $S$ of rows, the same argument gives $B = G_{SS}^{-1} A_S$, where $G_{SS}$ is their block of $G$. Here is the package's code, which handles many folds of one size at a time.
# The default classifier keeps every direction and has no vote, so it can skip even the eigenproblem.

# %% tags=["remove-input"] jupyter={"source_hidden": true}
page.show_source(compute_left_out_scores)

# %% [markdown]
# ## Does it agree with refitting?
#
# `jackknife_predict` wraps that function. We test it on a sample that is small enough to refit the slow way, with scikit-learn's own loop and its own neighbour vote.

# %%
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline

from kdaloc import jackknife_predict

few = rng.permutation(len(y))[:200]
pipeline = make_pipeline(KernelDiscriminantAnalysis(sigma, alpha=0.1), KNeighborsClassifier(k))
refitted = cross_val_predict(pipeline, X[few], y[few], cv=LeaveOneOut())

voter = KernelDiscriminantAnalysis(sigma, alpha=0.1, n_neighbors=k)
closed_form = jackknife_predict(voter, X[few], y[few])


# %% tags=["hide-input"] jupyter={"source_hidden": true}
def seconds(job):
    times = []
    for _ in range(3):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


page.conclude(
    (refitted == closed_form).all(),
    f"The two give the same label to {(refitted == closed_form).sum()} of the {len(few)} proteins, including the {(closed_form != y[few]).sum()} that they get wrong.",
)
one_fit, whole = seconds(lambda: clone(voter).fit(X, y)), seconds(lambda: jackknife_predict(voter, X, y))
page.show_text(f"On all {len(y):,} proteins, one fit took {one_fit:.2f} s while this page was built, so refitting for each would take about {len(y) * one_fit:.0f} s. The closed form took {whole:.2f} s.")


# %% [markdown]
# ## The honest score
#
# Now we can afford both protocols at many values of $\alpha$, with real and with shuffled labels. We pass `groups` so that identical sequences, if there are any, leave together.

# %%
def jackknifed(labels, alpha):
    model = KernelDiscriminantAnalysis(sigma, alpha, n_neighbors=k)
    return jackknife_predict(model, X, labels, groups=proteins.groups)

alphas = [1e-6, 1e-4, 1e-3, 0.01, 0.1, 1, 10]
curves = pd.DataFrame({
    (protocol.__name__, kind): [np.mean(protocol(labels, alpha) == labels) for alpha in alphas]
    for protocol in (projected_once, jackknifed)
    for kind, labels in {"real": y, "shuffled": shuffled}.items()
}, index=alphas)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
figure, ax = plt.subplots()
names = {"projected_once": ("projected once", plots.ACCENT), "jackknifed": ("full jackknife", plots.PRIMARY)}
for (protocol, kind), curve in curves.items():
    name, colour = names[protocol]
    ax.plot(curve, "o-" if kind == "real" else "s--", ms=4, color=colour, label=f"{name}, {kind} labels")
ax.axhline(majority, color=plots.MUTED, lw=1, zorder=0, label="most common location")
ax.set(xlabel="regularisation α", ylabel="accuracy", ylim=(0, 1.04))
plots.set_log_scale(ax)
plots.add_legend_below(ax)
page.show_figure(
    figure,
    "Only the full jackknife puts shuffled labels at the level of guessing for every α. Projecting once rewards overfitting: it looks best where the regularisation is weakest.",
    alt="Accuracy against alpha for two protocols, with real and shuffled labels. Both curves for projecting once start near 1; the full jackknife is lower for real labels and near chance for shuffled ones.",
)
honest = jackknifed(y, 0.1) == y
without_kda = KNeighborsClassifier(k).fit(X, y).predict(None) == y
page.conclude(
    honest.mean() > without_kda.mean() + 0.02 and curves["jackknifed", "shuffled"].max() < majority + 0.02,
    f"At $\\alpha = 0.1$ the full jackknife gives {format_accuracy(honest)}, and the same vote without KDA gives {format_accuracy(without_kda)}. So KDA does help, by much less than the first score suggested.",
)

# %% [markdown]
# ## Tuning is learning too
#
# Left to itself, `KernelDiscriminantAnalysis` chooses $\sigma$ and $\alpha$ by the jackknife, which is cheap enough to run for a few dozen settings. But the best of a few dozen noisy scores owes something
# to luck, and every protein's label had a say in which one won. To score the *tuned* model we need an outer loop, in which the whole search is repeated without the test proteins.

# %%
from sklearn.model_selection import StratifiedGroupKFold

outer = list(StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(X, y, proteins.groups))
nested = cross_val_predict(KernelDiscriminantAnalysis(), X, y, cv=outer)
report = quality_report(y, nested)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
figure, ax = plt.subplots(figsize=(6, 3.8))
plots.plot_confusion_matrix(ax, report.confusion)
mistakes = report.confusion.where(~np.eye(len(report.confusion), dtype=bool)).stack()
truth, call = mistakes.idxmax()
page.show_figure(
    figure,
    f"The tuned model under an outer five-fold loop. Its most frequent mistake, made {mistakes.max():.0f} times, is to answer “{escape_markdown(call)}” when the truth is “{escape_markdown(truth)}”.",
    alt="A confusion matrix of true against predicted location, with counts in the cells.",
)
page.conclude(
    report.accuracy > without_kda.mean(),
    f"The tuned model scores {format_accuracy(nested == y)}, with an MCC of {report.mcc:.2f}. This is the figure to report for it. It errs a little on the low side, as each outer fold trains on four fifths of the data.",
)

# %% [markdown]
# The package uses left-out rows for one more thing. Training points cluster more tightly than new ones do (figure 3.4), so the scores of equation 3.9 are overconfident. `predict_proba` divides them by a single
# *temperature*, which is fitted to the jackknife's scores. That changes the probabilities and never the winning class.
#
# ## Takeaways
#
# - Everything that sees labels belongs inside the loop, and a supervised projection sees them.
# - Shuffle the labels and run the whole procedure again. A score above guessing reveals a leak.
# - For KDA, leaving rows out is an exact update of one factorisation.
# - A setting chosen by the jackknife must be scored by an outer loop.
#
# ## Exercises
#
# **4.1** Enter every protein of the small sample twice, and run the jackknife by row. What happens, and how does `groups` repair it? Would shuffling the labels of the rows have caught this?

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
twice = np.tile(few, 2)
model = KernelDiscriminantAnalysis(sigma, alpha=1e-3)
by_row = jackknife_predict(model, X[twice], y[twice]) == y[twice]
by_protein = jackknife_predict(model, X[twice], y[twice], groups=twice) == y[twice]
page.conclude(
    by_row.mean() > by_protein.mean() + 0.1,
    f"By row the score is {by_row.mean():.1%}, because each protein's twin stays in the training set. With `groups` the twins leave together, and it is {by_protein.mean():.1%}. "
    "Shuffling the rows' labels would give the twins different ones, so that control would pass. It catches leaks in the procedure, and not those in the data. Close relatives are a milder form of the same leak.",
)

# %% [markdown]
# **4.2** Check equation 4.2 with a model that you know. If all kernel values are zero, the regression can only fit the intercept. Show that $f_i$ is then the mean of the other rows of $Y$.
#
# <details>
# <summary>Solution</summary>
#
# With $K = 0$, equation 3.10 gives $H = I / \alpha$ and $G = (I - \mathbf{1}\mathbf{1}^\top / n) / \alpha$. So $A_i = (Y_i - \bar Y) / \alpha$ and $G_{ii} = (n - 1) / (n \alpha)$, and
#
# $$
# f_i = Y_i - \frac{n}{n - 1} (Y_i - \bar Y) = \frac{n \bar Y - Y_i}{n - 1}.
# $$
#
# Leaving a protein out makes its own class a little rarer. With classes of equal size and nothing to learn, the jackknife can therefore score *below* chance.
#
# </details>
#
# ## References
#
# - Cawley, G. C. and Talbot, N. L. C. (2003). Efficient leave-one-out cross-validation of kernel Fisher discriminant classifiers. *Pattern Recognition* 36, 2585–2592.
#   [doi:10.1016/S0031-3203(03)00136-5](https://doi.org/10.1016/S0031-3203%2803%2900136-5).
# - Wang, S. et al. (2017). *Int. J. Mol. Sci.* 18, 2718. [doi:10.3390/ijms18122718](https://doi.org/10.3390/ijms18122718). Its section 4.3 defines the jackknife test.
