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
# # 10. Probabilistic PCA
#
# Principal component analysis (PCA) is the usual way to reduce a table without looking at its labels. What do we gain by turning it into a probability model? A study of cancer spectra reports seven points of accuracy. This chapter finds such a gain, and traces it to the scale of the
# coordinates. The real gains are a likelihood, and a principled way to fill in missing values.
#
# **You need** [chapter 3](03_kda.ipynb), and the multivariate normal distribution. **You will be able to** derive the model and its EM algorithm, choose the number of components, and impute with error bars. **Time:** about 90 minutes.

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
from sklearn.decomposition import PCA
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from kdaloc import KernelDiscriminantAnalysis, PsePSSM, load_dataset, plots
from kdaloc.pages import Page, format_accuracy
from kdaloc.studies import stored

page = Page(10, dataset=dataset, seed=seed)
rng = np.random.default_rng(seed)

# %% [markdown]
# ## The model
#
# Suppose that each row $x$, of $d$ numbers, is made from a few hidden ones. Draw $q$ *latent variables* $z$, map them into the data space with a $d \times q$ matrix $W$, and add noise of the same size in every direction:
#
# $$
# x = W z + \mu + \varepsilon, \qquad z \sim N(0, I), \qquad \varepsilon \sim N(0, s^2 I). \tag{10.1}
# $$
#
# This is *probabilistic PCA* (PPCA), due to Tipping and Bishop. Most texts call the noise variance $\sigma^2$; we write $s^2$, as $\sigma$ is our kernel width. Here are points from such a model, with $d = 2$ and $q = 1$.

# %%
points = rng.normal(size=(150, 1)) @ [[2, 1]] + rng.normal(0, 0.5, (150, 2))
points -= points.mean(axis=0)

# %% [markdown]
# A sum of independent Gaussians is Gaussian, and their covariances add. So $x \sim N(\mu, \Sigma)$ with $\Sigma = W W^\top + s^2 I$: a pancake that is wide along the columns of $W$, and has thickness $s$ in all other directions. The best $\mu$ is the sample mean. With $U$ the sample covariance, the log-likelihood of $n$ rows is
#
# $$
# \mathcal{L} = -\frac{n}{2} \left( d \ln 2\pi + \ln \lvert \Sigma \rvert + \operatorname{tr}(\Sigma^{-1} U) \right). \tag{10.2}
# $$
#
# **The posterior.** Given a row, where was its $z$? By Bayes' rule, the log of the posterior is, up to a constant, $-\lVert x - \mu - W z \rVert^2 / 2 s^2 - \lVert z \rVert^2 / 2$. Collecting the terms in $z$ gives
# $-\left(z^\top M z - 2 z^\top W^\top (x - \mu)\right) / 2 s^2$, with the small $q \times q$ matrix $M = W^\top W + s^2 I$. That is the log of a Gaussian:
#
# $$
# z \mid x \sim N\left(M^{-1} W^\top (x - \mu), \; s^2 M^{-1}\right). \tag{10.3}
# $$
#
# Its mean is the reduced form of the row. Without the $s^2$ in $M$ it would be a least-squares projection. With it, the estimate shrinks towards zero, since some of what we see is noise.
#
# ## Fitting by EM
#
# If we knew each $z_i$, finding $W$ would be a regression. The *expectation-maximisation* (EM) algorithm alternates between guessing and regressing.
#
# **E step.** From equation 10.3, take each row's mean $\bar z_i$, and its second moment $\langle z_i z_i^\top \rangle = s^2 M^{-1} + \bar z_i \bar z_i^\top$.
#
# **M step.** Maximise the expected log-likelihood of $x$ and $z$ together. With the rows centred, the part that depends on the parameters is
#
# $$
# -\frac{nd}{2} \ln s^2 - \frac{1}{2 s^2} \sum_i \left( \lVert x_i \rVert^2 - 2 \, x_i^\top W \bar z_i + \operatorname{tr}\left(W^\top W \langle z_i z_i^\top \rangle\right) \right). \tag{10.4}
# $$
#
# Its gradient in $W$ is zero when $W \sum_i \langle z_i z_i^\top \rangle = \sum_i x_i \bar z_i^\top$. Substituting the E step, the right side is $n U W M^{-1}$ and the sum on the left is $n (s^2 I + M^{-1} W^\top U W) M^{-1}$, so
#
# $$
# W_\text{new} = U W \left( s^2 I + M^{-1} W^\top U W \right)^{-1}. \tag{10.5}
# $$
#
# The derivative in $s^2$ is zero when $s^2$ is the sum in equation 10.4 divided by $nd$. At $W_\text{new}$ its last term cancels half of the middle one, which leaves
#
# $$
# s^2_\text{new} = \frac{1}{d} \operatorname{tr}\left( U - U W M^{-1} W_\text{new}^\top \right). \tag{10.6}
# $$
#
# No step can lower the likelihood. Our copy of the spectra study has lost these equations, so we have derived them afresh.

# %%
U = np.cov(points.T, bias=True)
W, s2 = np.array([[-0.5], [1.0]]), 2.0  # a bad start
path = [(W, s2)]
for _ in range(40):
    M_inverse = np.linalg.inv(W.T @ W + s2 * np.eye(1))
    W_new = U @ W @ np.linalg.inv(s2 * np.eye(1) + M_inverse @ W.T @ U @ W)
    W, s2 = W_new, np.trace(U - U @ W @ M_inverse @ W_new.T) / 2
    path.append((W, s2))

# %% [markdown]
# For complete data there is also a closed form. The best $W$ points along the $q$ leading eigenvectors of $U$, with lengths $\sqrt{\lambda_k - s^2}$, and $s^2$ is the mean of the other eigenvalues. So **PPCA finds the same plane as PCA**. `ProbabilisticPCA` uses the closed form when it can, and EM when it must.

# %%
from kdaloc import ProbabilisticPCA

optimum = ProbabilisticPCA(n_components=1).fit(points)

# %% tags=["hide-input"] jupyter={"source_hidden": true}
from scipy.stats import multivariate_normal

likelihoods = [multivariate_normal(cov=W @ W.T + s2 * np.eye(2)).logpdf(points).mean() for W, s2 in path]
circle = np.array([np.cos(np.linspace(0, 2 * np.pi)), np.sin(np.linspace(0, 2 * np.pi))])
figure, (left, right) = plt.subplots(1, 2, figsize=(7.2, 3))
left.scatter(*points.T, s=6, color=plots.MUTED, lw=0)
for step, colour, style in [(0, plots.OLIVE, ":"), (12, plots.TEAL, "--"), (40, plots.PRIMARY, "-")]:
    W, s2 = path[step]
    left.plot(*(2 * np.linalg.cholesky(W @ W.T + s2 * np.eye(2)) @ circle), color=colour, ls=style, label=f"step {step}")
left.set(xlabel="feature 1", ylabel="feature 2", aspect="equal")
right.plot(likelihoods, "o-", ms=3)
right.axhline(optimum.score(points), color=plots.ACCENT, ls="--")
right.set(xlabel="EM step", ylabel="log-likelihood of a row")
plots.add_legend_below(left)
page.show_figure(figure, "From a start that points the wrong way, EM shrinks W, turns it, and lets it grow again. The likelihood climbs to the closed-form optimum, which is dashed. Note the plateau: a small step does not prove convergence.", alt="Left: a tilted cloud of points with three ellipses that fit it better and better. Right: a rising curve that levels off at a dashed line.")
page.conclude(np.all(np.diff(likelihoods) > -1e-12) and abs(s2 - optimum.noise_variance_) < 1e-3, f"After 40 steps our noise variance is {s2:.4f}, and the closed form's is {optimum.noise_variance_:.4f}.")

# %% [markdown]
# ## Seven points on ovarian spectra
#
# Wu and colleagues classified 216 mass spectra of blood serum as cancer or normal. Over ten splits they report 90.8% for PPCA followed by a support vector machine (SVM), and 83.3% for PCA followed by an SVM. How can the same plane give different answers?
#
# The two use different *units* on it. PCA's coordinates keep the data's scale, so the first is much wider than the last. PPCA's have a variance close to 1, like PCA's after *whitening*, which divides each by its standard deviation. We compare them under four SVMs, on 100 random splits with 30% held out, and with 10 components fitted on the training part alone.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
page.show_provenance("spectra", "The spectra must be downloaded.")
spectra = stored.load_table("spectra", "splits")
mean = 100 * spectra.pivot_table("accuracy", "SVM", "reduction", sort=False)
tens = 100 * spectra.assign(ten=spectra["split"] // 10).pivot_table("accuracy", ["SVM", "ten"], "reduction", sort=False)
page.show_table(mean.map("{:.1f}".format) + tens.groupby("SVM").std().map(" ({:.1f})".format).loc[mean.index])
gain = mean["PPCA"] - mean["PCA"]
page.conclude(
    gain.min() < 0.5 and gain.max() > 7 and (mean["PPCA"] - mean["PCA, whitened"]).abs().max() < 0.5,
    f"Entries are accuracies in percent, with the standard deviation of a mean of ten splits. Guessing scores {121 / 216:.0%}. The gain of PPCA runs from {gain.min():.1f} to {gain.max():.1f} points, depending only on how the SVM treats scale. "
    f"Whitened PCA matches PPCA under every SVM. So a gain of seven can be found, and unscaled coordinates would explain it. Luck in ten splits is too small to explain it. Stopping EM early leaves the scale half adjusted, and can give a gain in between.",
)

# %% [markdown]
# We cannot say that this is what happened in that study. We have only an excerpt of it, and our copy of the spectra holds 4,000 features that someone else selected, by a rule that is not recorded. That may flatter every entry alike.
#
# ## PPCA on proteins
#
# A likelihood lets the data choose $q$: too few components miss real structure, and too many describe noise that new rows do not share.

# %%
from sklearn.model_selection import GridSearchCV

proteins = load_dataset(dataset)
X, y = PsePSSM().transform(proteins.profiles), proteins.labels
folds = list(StratifiedGroupKFold(3, shuffle=True, random_state=seed).split(X, y, proteins.groups))

sizes = [q for q in (5, 20, 80, 200, 400, 700) if q < 0.5 * len(X)]
search = GridSearchCV(ProbabilisticPCA(), {"n_components": sizes}, cv=folds[:1], refit=False).fit(X)

# %% tags=["remove-input"] jupyter={"source_hidden": true}
page.show_table(pd.DataFrame([search.cv_results_["mean_test_score"]], ["held-out log-likelihood"], [f"q = {q}" for q in sizes]), digits=0)
page.conclude(sizes[0] < search.best_params_["n_components"] < sizes[-1], f"The best description of the features takes about {search.best_params_['n_components']} components. Describing is not classifying, though. Let us put each reduction before the same vote of neighbours.")

# %%
q, n_classes = min(40, len(X) // 4), len(set(y))
median = np.median(pdist(X[:500]))
reductions = {
    "none": [],
    f"PCA, {n_classes - 1} components": [PCA(n_classes - 1, random_state=seed)],
    f"PCA, {q} components": [PCA(q, random_state=seed)],
    f"PPCA, {q} components": [ProbabilisticPCA(q)],
    "KDA": [KernelDiscriminantAnalysis(median, alpha=0.1)],
    # Whitened rows lie about sqrt(2 q) apart.
    "PPCA, then KDA": [ProbabilisticPCA(q), KernelDiscriminantAnalysis(np.sqrt(2 * q), alpha=0.1)],
}
correct = {
    name: cross_val_predict(make_pipeline(*steps, KNeighborsClassifier(min(20, len(y) // 3))), X, y, cv=folds) == y
    for name, steps in reductions.items()
}

# %% tags=["remove-input"] jupyter={"source_hidden": true}
page.show_table(pd.Series(correct).map(format_accuracy).rename_axis("reduction").to_frame("accuracy"))
accuracy = pd.Series(correct).map(np.mean)
page.conclude(
    accuracy["KDA"] > accuracy.iloc[:4].max() + 0.02 and accuracy.iloc[-1] < accuracy["KDA"] + 0.015,
    f"With its {n_classes - 1} coordinates, KDA beats both unsupervised reductions, because it has used the labels, inside each fold. Putting PPCA before it changes the accuracy by {100 * (accuracy.iloc[-1] - accuracy['KDA']):+.1f} points: "
    "the regulariser already ignores directions of small variance.",
)

# %% [markdown]
# PPCA has a reconstruction error too, the squared distance to its plane. Its directions do describe the data, so it might notice an unseen location better than KDA's error did in [chapter 5](05_reconstruction.ipynb). This is the same test, on one fold.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
from sklearn.metrics import roc_auc_score

train, test = folds[0]
testable = [c for c in plots.assign_colors(y) if np.sum(y == c) >= 6][:8]
if len(testable) >= 3:
    auc = {}
    for location in testable:
        known = train[y[train] != location]
        models = {"PPCA": ProbabilisticPCA(min(q, len(known) // 2)), "KDA, σ = median": KernelDiscriminantAnalysis(median, 0.1), "KDA, σ = median / 2": KernelDiscriminantAnalysis(median / 2, 0.1)}
        auc[location] = {name: roc_auc_score(y[test] == location, m.fit(X[known], y[known]).reconstruction_error(X[test])) for name, m in models.items()}
    auc = pd.DataFrame(auc).T
    page.show_table(pd.concat([auc, auc.mean().to_frame("mean").T]).rename_axis("AUC, location left out"), digits=2)
    sizes_and_errors = {"length": [len(proteins.sequences[i]) for i in test], "error": models["PPCA"].reconstruction_error(X[test])}
    correlation = pd.DataFrame(sizes_and_errors).corr("spearman").iloc[0, 1]
    page.conclude(auc["PPCA"].mean() < 0.75 and correlation < -0.7, f"It is no reliable detector either. What lies off the plane is mostly the noise of the lag features, which is larger in a short protein wherever it lives: the error's rank correlation with length is {correlation:.2f}.")
else:
    page.skip("Leaving a location out needs at least three locations with six proteins each.")

# %% [markdown]
# ## Missing values
#
# If a row lacks some entries, we delete those rows of $W$ and $\mu$, and equation 10.3 holds for what is left. Each row then has its own $M$. In the M step, each column is regressed on just the rows that have it. Nothing is filled in while fitting; afterwards `impute` gives a missing entry its expected value, $w_j^\top \bar z + \mu_j$, with variance $w_j^\top s^2 M^{-1} w_j + s^2$.
#
# Such gaps really arise in PsePSSM: a protein of 30 residues has no lags from 30 to 49, and `PsePSSM(missing=True)` marks them as NaN. To know the right answers, we hide entries of longer proteins, both at random and in that pattern. We compare with the column's mean, and with the mean of the ten nearest rows.

# %%
from sklearn.impute import KNNImputer, SimpleImputer

lengths = np.array([len(sequence) for sequence in proteins.sequences])
truth = X[lengths >= 50][:500]
lag = np.arange(X.shape[1]) // 20
patterns = {
    "20% at random": rng.random(truth.shape) < 0.2,
    "lags from 30, in one row of five": np.outer(np.arange(len(truth)) % 5 == 0, lag >= 30),
}

def impute_three_ways(damaged):
    model = ProbabilisticPCA(min(20, len(damaged) // 4), tol=1e-6).fit(damaged)
    filled, std = model.impute(damaged, return_std=True)
    others = {"column mean": SimpleImputer(), "neighbours": KNNImputer(n_neighbors=10)}
    return {name: imputer.fit_transform(damaged) for name, imputer in others.items()} | {"PPCA": filled}, std

# %% tags=["hide-input"] jupyter={"source_hidden": true}
if len(truth) >= 30:
    errors = {}
    for pattern, hidden in patterns.items():
        filled, std = impute_three_ways(np.where(hidden, np.nan, truth))
        errors[pattern] = {name: np.sqrt(np.mean((guess - truth)[hidden] ** 2)) for name, guess in filled.items()}
        errors[pattern]["PPCA's 95% intervals cover"] = np.mean(np.abs(filled["PPCA"] - truth)[hidden] < 1.96 * std[hidden])
    errors = pd.DataFrame(errors).T.rename_axis("root mean square error")
    page.show_table(errors)
    page.conclude(
        (errors["PPCA"] < errors[["column mean", "neighbours"]].min(axis=1)).all(),
        f"PPCA has the smallest error under both patterns, and its intervals cover {errors.iloc[:, -1].min():.0%} to {errors.iloc[:, -1].max():.0%} of the hidden values.",
    )
    columns = np.arange(10, 1000, 20)[1:]
    figure, ax = plt.subplots(figsize=(7.2, 2.7))
    ax.fill_between(range(1, 50), (filled["PPCA"] - 1.96 * std)[0, columns], (filled["PPCA"] + 1.96 * std)[0, columns], where=hidden[0, columns], color=plots.ACCENT, alpha=0.2, lw=0)
    ax.plot(range(30, 50), filled["PPCA"][0, columns[29:]], color=plots.ACCENT, label="PPCA, with its 95% interval")
    ax.plot(range(30, 50), filled["column mean"][0, columns[29:]], color=plots.GREY, ls="--", label="column mean")
    ax.plot(range(1, 50), truth[0, columns], "o", ms=3, color=plots.PRIMARY, label="true value")
    ax.set(xlabel="lag", ylabel="G for leucine")
    plots.add_legend_below(ax)
    page.show_figure(figure, "The first protein's leucine features, with the lags from 30 hidden. PPCA reads the protein's own level from the lags that it can see.", alt="Points for 49 lags. From lag 30 a line with a shaded band follows the points, and a dashed line shows the column mean.")
else:
    page.skip("Hiding entries needs at least 30 proteins of 50 residues or more.")

# %% [markdown]
# That test is kind to every method, since a long protein's lags are averages over many pairs. A really short protein has noisy features, and they are missing *because* it is short, which the model does not know. For a harder test we cut one protein in five down to its first 30 residues, and let the real gaps arise. The true values are those of its first 50 residues, which is the least that has every lag.

# %% tags=["hide-input"] jupyter={"source_hidden": true}
if len(truth) >= 30:
    profiles = [p.scores for p in proteins.profiles if len(p.scores) >= 50][:500]
    cut = {n: [s[:n] if i % 5 == 0 else s for i, s in enumerate(profiles)] for n in (30, 50)}
    damaged, longer = PsePSSM(missing=True).transform(cut[30]), PsePSSM().transform(cut[50])
    filled, std = impute_three_ways(damaged)
    filled["twice the variance"], hidden = PsePSSM().transform(cut[30]), np.isnan(damaged)
    harder = pd.Series({name: np.sqrt(np.mean((guess - longer)[hidden] ** 2)) for name, guess in filled.items()})
    covered = np.mean(np.abs(filled["PPCA"] - longer)[hidden] < 1.96 * std[hidden])
    page.show_table(harder.to_frame("root mean square error").T)
    page.conclude(
        harder.idxmax() == "PPCA" and harder.iloc[-1] < 1.1 * harder.min() and covered < 0.8,
        f"Now PPCA is the worst, and its intervals cover only {covered:.0%}. It assumes the same noise in every row, so it takes a short protein's noise for signal. Chapter 2's simple rule, in the last column, is about as good as any. Only {np.sum(lengths < 50)} of the book's proteins are this short.",
    )

# %% [markdown]
# ## Takeaways
#
# - PPCA finds PCA's plane, in whitened units. Any difference in a classifier after it is a difference of scale.
# - Its likelihood can choose the number of components, and handles missing entries without guessing them first.
# - Its error bars are as good as its assumption that all rows have the same noise.
#
# ## Exercises
#
# **10.1** Show from equation 10.3 and the closed form that PPCA's $k$th coordinate is PCA's times $\sqrt{\lambda_k - s^2} / \lambda_k$. Check it on the toy points.

# %% tags=["hide-cell"] jupyter={"source_hidden": true} mystnb={"code_prompt_show": "Show solution", "code_prompt_hide": "Hide solution"}
eigenvalue = np.linalg.eigvalsh(U)[-1]
factor = np.sqrt(eigenvalue - optimum.noise_variance_) / eigenvalue
page.conclude(
    np.allclose(abs(optimum.transform(points)), factor * abs(PCA(1).fit_transform(points))),
    f"The columns of $W$ are orthogonal, so $M$ is diagonal with entries $\\lambda_k$, and row $k$ of $M^{{-1}} W^\\top$ is the $k$th eigenvector times that factor. Here it is {factor:.3f}. Whitening would use $1 / \\sqrt{{\\lambda_k}} = {eigenvalue**-0.5:.3f}$, which is the same when the noise is small.",
)

# %% [markdown]
# **10.2** Equations 10.5 and 10.6 contain the $d \times d$ matrix $U$, which for a raw spectrum of 15,000 values takes 1.8 GB. How can they be computed without it?
#
# <details>
# <summary>Solution</summary>
#
# $U$ appears only in $UW$ and in $\operatorname{tr} U$. With the centred rows in a matrix $X$, the first is $X^\top (X W) / n$, which never needs anything larger than $X$, and the second is the sum of the squares of $X$ over $n$.
#
# </details>
#
# ## References
#
# - The excerpt that we follow is very likely from Wu et al. (2016), *Comput. Math. Methods Med.* 2016, 6169249. It credits PPCA to Tipping and Bishop (1999).
# - The spectra are those of Conrads et al. (2004).
