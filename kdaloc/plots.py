"""The book's plot style, and the figures that several chapters share."""

from collections.abc import Iterable
from itertools import cycle

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import pyplot as plt
from matplotlib.axes import Axes
from matplotlib.ticker import NullFormatter

# The Okabe-Ito palette, which stays distinct under the common color vision deficiencies.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PINK, SKY, YELLOW, GREY, BLACK = "#CC79A7", "#56B4E9", "#F0E442", "#808080", "#000000"
LOCATION_COLORS = {
    "cytoplasm": BLUE,
    "cytoplasmic_membrane": ORANGE,
    "periplasm": GREEN,
    "outer_membrane": PINK,
    "cell_wall": SKY,
    "extracellular": RED,
    "fimbrium": YELLOW,
    "flagellum": GREY,
    "nucleoid": BLACK,
}
# A separate palette for methods and toy classes, so that they are not mistaken for locations.
PRIMARY, ACCENT, MUTED = "#1B2A49", "#AA3377", "#A6A6A6"
TEAL, OLIVE = "#44AA99", "#999933"
TOY_COLORS = np.array([PRIMARY, ACCENT, TEAL])

_MAX_LEGEND_ROW_CHARACTERS = 72


def apply_style() -> None:
    """Set matplotlib's defaults for the book."""
    sns.set_theme(style="ticks", palette=[PRIMARY, ACCENT, MUTED, TEAL, OLIVE], font_scale=0.9)
    plt.rcParams.update(
        {
            "figure.figsize": (7.2, 3.4),
            "figure.constrained_layout.use": True,
            "font.family": "DejaVu Sans",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "text.parse_math": False,  # a user's label may contain dollar signs
        }
    )


def assign_colors(labels: Iterable[str]) -> dict[str, str]:
    """Return a color per label. Known locations come first, from the inside of the cell out."""
    distinct_labels = set(map(str, labels))
    assigned = {name: color for name, color in LOCATION_COLORS.items() if name in distinct_labels}
    unused_colors = [color for color in LOCATION_COLORS.values() if color not in assigned.values()]
    unused_colors += sns.color_palette("husl", len(distinct_labels)).as_hex()
    other_labels = sorted(distinct_labels - set(assigned))
    return assigned | dict(zip(other_labels, unused_colors, strict=False))


def format_label(label: str) -> str:
    """Return a label for display: a known location gets spaces for its underscores."""
    return label.replace("_", " ") if label in LOCATION_COLORS else str(label)


def set_log_scale(ax: Axes, axis_name: str = "x") -> None:
    """Make an axis logarithmic, with tick labels in decimal notation."""
    ax.set(**{f"{axis_name}scale": "log"})
    axis = ax.xaxis if axis_name == "x" else ax.yaxis
    axis.set_major_formatter("{x:g}")
    axis.set_minor_formatter(NullFormatter())


def scatter_classes(
    ax: Axes, Z: np.ndarray, labels: np.ndarray, all_labels: Iterable[str], size: float = 9
) -> None:
    """Plot the first two columns of Z by class. A single column gets vertical jitter."""
    heights = Z[:, 1] if Z.shape[1] > 1 else np.random.default_rng(0).uniform(size=len(Z))
    colors = assign_colors(all_labels)
    for (label, color), marker in zip(colors.items(), cycle("o^sDvP"), strict=False):
        is_member = labels.astype(str) == label
        ax.scatter(
            Z[is_member, 0],
            heights[is_member],
            s=size,
            color=color,
            marker=marker,
            alpha=0.75,
            linewidths=0,
            label=format_label(label),
        )


def add_legend_below(ax: Axes) -> None:
    """Place the legend of one panel under the whole figure."""
    handles, labels = ax.get_legend_handles_labels()
    column_count = len(labels) if sum(map(len, labels)) < _MAX_LEGEND_ROW_CHARACTERS else 3
    spacing = {"columnspacing": 1, "handletextpad": 0.4, "handlelength": 1.6}
    ax.figure.legend(handles, labels, loc="outside lower center", ncols=column_count, **spacing)


def plot_confusion_matrix(ax: Axes, confusion: pd.DataFrame, noun: str = "location") -> None:
    """Draw a confusion matrix, annotated with counts and shaded by row fractions."""
    order = list(assign_colors(confusion.index))
    counts = confusion.loc[order, order].rename(index=format_label, columns=format_label)
    fractions = counts.div(counts.sum(axis=1), axis=0)
    colorbar = {"label": f"share of the true {noun}"}
    sns.heatmap(
        fractions, annot=counts, fmt=".0f", cmap="Greys", vmin=0, vmax=1, cbar_kws=colorbar, ax=ax
    )
    ax.set(xlabel=f"predicted {noun}", ylabel=f"true {noun}")
    tick_positions = np.arange(len(order)) + 0.5
    ax.set_xticks(tick_positions, counts.columns, rotation=25, ha="right")
    ax.set_yticks(tick_positions, counts.index, rotation=0)
