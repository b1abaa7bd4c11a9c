import shutil

import numpy as np
import pandas as pd
import pytest

from kdaloc import density_weights, find_families, reduce_redundancy, zega_scores
from kdaloc.proteins.blast_commands import run_program

LETTERS = list("ARNDCQEGHILKMFPSTWYV")


def mutate_sequence(rng, sequence, mutation_rate):
    is_mutated = rng.random(len(sequence)) < mutation_rate
    return "".join(np.where(is_mutated, rng.choice(LETTERS, len(sequence)), list(sequence)))


def draw_sequences(rng, lengths):
    return ["".join(rng.choice(LETTERS, length)) for length in lengths]


@pytest.mark.parametrize("mutation_rate", [0, 0.1])
@pytest.mark.parametrize("length", [30, 65, 900])
def test_near_duplicates_divide_one_weight(mutation_rate, length):
    rng = np.random.default_rng(0)
    sequences = draw_sequences(rng, [length] * 10)
    sequences[1] = mutate_sequence(rng, sequences[0], 0.65)  # its weight must not shrink
    before = density_weights(sequences)
    after = density_weights(
        sequences + [mutate_sequence(rng, sequences[0], mutation_rate) for _ in range(100)]
    )
    assert after[0] + after[10:].sum() == pytest.approx(before[0], rel=0.2)
    np.testing.assert_allclose(after[1:10], before[1:], rtol=0.2)


def test_unrelated_proteins_have_unit_weight_at_any_length():
    lengths = np.geomspace(12, 4000, 60).astype(int)
    assert set(density_weights(draw_sequences(np.random.default_rng(0), lengths))) == {1}


@pytest.mark.parametrize(
    ("domain_length", "low", "high"), [(40, 1, 1), (130, 0.55, 0.9), (260, 0.5, 0.5)]
)
def test_shared_domain_counts_by_coverage(domain_length, low, high):
    domain, *remainders = draw_sequences(
        np.random.default_rng(0), [domain_length, 400 - domain_length, 400 - domain_length]
    )
    assert low <= density_weights([domain + remainder for remainder in remainders])[0] <= high


def test_weights_are_order_invariant(proteins):
    sequences = proteins.sequences[:100]
    np.testing.assert_allclose(density_weights(sequences), density_weights(sequences[::-1])[::-1])


def test_shortlist_weight_error_is_under_two_percent(proteins):
    sequences = [sequence for sequence in proteins.sequences if len(sequence) < 450]
    exact = density_weights(sequences, shortlist=False)
    assert exact.sum() < 0.9 * len(sequences)
    assert np.abs(density_weights(sequences) - exact).sum() < 0.02 * exact.sum()


def test_paper_method_matches_formula():
    rng = np.random.default_rng(0)
    sequences = draw_sequences(rng, [65] * 6)
    sequences.append(mutate_sequence(rng, sequences[0], 0.3))
    A, is_off_diagonal = zega_scores(sequences), ~np.eye(7, dtype=bool)
    z = np.pi / 6**0.5 * (A - 32.719) / 1.934 + 0.57722
    threshold = 32.719 + 1.934 * 6**0.5 / np.pi * (1.49994 - 0.57722)
    kernel = 1.1**z * (A - threshold).clip(0) / (A[is_off_diagonal].max() - threshold)
    expected = 1 / (1e-6 + (kernel * is_off_diagonal).sum(axis=1))
    np.testing.assert_allclose(density_weights(sequences, "paper"), expected, rtol=1e-3)


def test_paper_method_does_not_overflow_on_long_duplicates():
    weights = density_weights(["W" * 7000] * 2 + ["MKV"], "paper")
    assert 0 < weights[0] < weights[2] == pytest.approx(1e6)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("mmseqs"), reason="requires MMseqs2")
def test_families_agree_with_mmseqs(proteins, tmp_path):
    (tmp_path / "q").write_text("".join(f">{i}\n{s}\n" for i, s in enumerate(proteins.sequences)))
    options = ["--min-seq-id", 0.3, "-c", 0.5, "--threads", 1, "--format-output", "query,target"]
    run_program("mmseqs", "easy-search", "q", "q", "hits", "tmp", *options, cwd=tmp_path)
    first, second = pd.read_csv(tmp_path / "hits", sep="\t", header=None).to_numpy().T
    families = find_families(proteins.sequences)
    assert np.mean((families[first] == families[second])[first != second]) > 0.93
    has_homolog = np.bincount(families)[families] > 1
    assert np.isin(np.flatnonzero(has_homolog), first[first != second]).mean() > 0.9


def test_reduction_removes_hub_and_duplicates():
    a, b, c, d, singleton = draw_sequences(np.random.default_rng(0), [100] * 5)
    sequences = [a + b, a + c, d + b, singleton, singleton]
    assert find_families(sequences).tolist() == [0, 0, 0, 1, 1]
    assert reduce_redundancy(sequences).tolist() == [1, 2, 3]
