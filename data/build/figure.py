"""The figure on the opening page, from chapter 7's stored results."""

from matplotlib import pyplot as plt

from kdaloc import plots
from kdaloc.io.paths import COMPENDIUM_DIRECTORY
from kdaloc.studies import stored

if __name__ == "__main__":
    rows = stored.load_table("audit", "per_class").query("set == 'GP-220'")
    correct_counts = (rows["support"] * rows["sensitivity"]).groupby(rows["protocol"]).sum()
    accuracy = 100 * correct_counts / rows.groupby("protocol")["support"].sum()
    bars = {
        "projection fitted once on all rows": accuracy["projected once"],
        "the same, with the labels shuffled": accuracy["once, labels shuffled"],
        "the same setting, refitted in each fold": accuracy["full jackknife"],
        "regularised and tuned, in an outer loop": accuracy["default, outer loop"],
    }
    plots.apply_style()
    figure, ax = plt.subplots(figsize=(7.2, 1.9))
    colors = [plots.ACCENT, plots.ACCENT, plots.PRIMARY, plots.PRIMARY]
    container = ax.barh(list(bars), list(bars.values()), color=colors)
    ax.bar_label(container, fmt="%.1f", padding=3)
    ax.set(xlabel="accuracy (%)", xlim=(0, 110), xticks=range(0, 101, 20), ylim=(3.5, -0.5))
    figure.savefig(COMPENDIUM_DIRECTORY / "book" / "_static" / "finding.png", dpi=160)
