"""Families, density weights and redundancy reduction, all from one homology graph."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from scipy.special import logsumexp

from kdaloc.errors import InputError
from kdaloc.proteins.alignment import zega_scores
from kdaloc.proteins.homology import MIN_SIMILARITY, NEAR_DUPLICATE_SIMILARITY, build_homology_graph


def find_families(sequences: Iterable[str], shortlist: bool = True) -> np.ndarray:
    """Group sequences into families: the connected components of clearly homologous pairs.

    Parameters
    ----------
    sequences : iterable of str
        At most 100,000 distinct protein sequences.
    shortlist : bool, default=True
        Whether a large set aligns only the pairs that share k-mers, instead of all pairs.

    Returns
    -------
    ndarray of shape (n_sequences,)
        Family indices, in order of first occurrence. Pass them as ``groups`` to
        :func:`estimate_quality` or to scikit-learn's ``StratifiedGroupKFold``.

    Examples
    --------
    >>> from kdaloc import find_families
    >>> find_families(["MKWVTFISLLFLFSSAYS", "DEPRGHNQCDEKRGPNQD", "MKWVTFISLLFLFSSAYA"]).tolist()
    [0, 1, 0]
    """
    node_indices, similarities = build_homology_graph(sequences, shortlist)
    _, components = connected_components(similarities)
    family_indices, _ = pd.factorize(components[node_indices])
    return family_indices


def density_weights(
    sequences: Iterable[str], method: str = "stable", shortlist: bool = True
) -> np.ndarray:
    """Weight each sequence by the reciprocal of the density of its homologs.

    By default a sequence with no homolog has weight 1, and near duplicates divide the weight of
    one sequence. More distant homologs count in part. So does a shared domain, by the fraction
    of the longer protein that it covers: not at all below about a sixth, and fully above a half.
    A domain at opposite ends of two proteins is usually missed, since the alignment is global.

    Parameters
    ----------
    sequences : iterable of str
        At most 100,000 distinct protein sequences, or 30,000 for ``method="paper"``.
    method : {"stable", "paper"}, default="stable"
        ``"paper"`` is the formula of Budagyan and Abagyan for sequences of about 65 residues. Its
        weights span many orders of magnitude, so one sequence can dominate an estimate.
    shortlist : bool, default=True
        As in :func:`find_families`. ``"paper"`` always aligns all pairs.

    Returns
    -------
    ndarray of shape (n_sequences,)
        The positive weights.

    Examples
    --------
    >>> from kdaloc import density_weights
    >>> density_weights(["MKWVTFISLLFLFSSAYS"] * 2 + ["DEPRGHNQCDEKRGPNQD"]).tolist()
    [0.5, 0.5, 1.0]
    """
    if method == "paper":
        return np.exp(-_compute_paper_log_density(zega_scores(sequences))).clip(1e-300)
    if method != "stable":
        raise InputError(f"method must be 'stable' or 'paper'; got {method!r}.")
    node_indices, similarities = build_homology_graph(sequences, shortlist)
    # Each cluster of near duplicates has total mass 1, however many sequences it contains.
    _, clusters = connected_components(similarities >= NEAR_DUPLICATE_SIMILARITY)
    sequence_mass = 1 / np.bincount(clusters[node_indices])[clusters]
    node_mass = sequence_mass * np.bincount(node_indices)
    edges = similarities.tocoo()
    kernel = (edges.data - MIN_SIMILARITY) / (NEAR_DUPLICATE_SIMILARITY - MIN_SIMILARITY)
    kernel *= clusters[edges.row] != clusters[edges.col]
    density = 1 + np.bincount(edges.row, kernel * node_mass[edges.col], len(clusters))
    return (sequence_mass / density)[node_indices]


def _compute_paper_log_density(scores: np.ndarray) -> np.ndarray:
    """Return the log of the paper's density, since its term 1.1^z can overflow."""
    null_mean, null_deviation = 2.819 + 0.46 * 65, 1.57 + 0.0056 * 65
    z = np.pi / np.sqrt(6) * (scores - null_mean) / null_deviation + np.euler_gamma
    threshold = -np.log(-np.log(0.8))  # the 80th percentile of the Gumbel distribution
    np.fill_diagonal(z, threshold)  # exclude each sequence from its own sum
    ramp = (z - threshold).clip(0) / max(z.max() - threshold, 1e-300)
    return np.logaddexp(np.log(1e-6), logsumexp(z * np.log(1.1), b=ramp, axis=1))


def reduce_redundancy(sequences: Iterable[str], shortlist: bool = True) -> np.ndarray:
    """Select a subset with no homologous pair, by Hobohm's second algorithm.

    It removes the sequence with the most homologs until none has any, and then restores each
    sequence whose homologs were all removed.

    Parameters
    ----------
    sequences : iterable of str
        At most 100,000 distinct protein sequences.
    shortlist : bool, default=True
        As in :func:`find_families`.

    Returns
    -------
    ndarray of shape (n_selected,)
        The sorted indices of the selected sequences.

    Examples
    --------
    >>> from kdaloc import reduce_redundancy
    >>> reduce_redundancy(["MKWVTFISLLFLFSSAYS"] * 2 + ["DEPRGHNQCDEKRGPNQD"]).tolist()
    [0, 2]
    """
    node_indices, similarities = build_homology_graph(sequences, shortlist)
    neighbors = np.split(similarities.indices, similarities.indptr[1:-1])
    degrees = np.diff(similarities.indptr)
    removed_nodes = []
    while degrees.max() > 0:
        node = degrees.argmax()
        removed_nodes.append(node)
        degrees[neighbors[node]] -= 1
        degrees[node] = -1
    is_selected = degrees == 0
    for node in reversed(removed_nodes):
        is_selected[node] = not is_selected[neighbors[node]].any()
    _, first_occurrences = np.unique(node_indices, return_index=True)
    return np.sort(first_occurrences[is_selected])
