import itertools
import math
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from evoprep.core.correlation import rank_correlation
from evoprep.stats.ranks import critical_difference, rank_rows, rank_summary
from evoprep.stats.significance import (
    describe_p,
    friedman,
    holm,
    wilcoxon,
    wilcoxon_against,
    wilcoxon_can_reject,
)


def test_ties_share_a_rank_even_if_the_last_bit_differs():
    scores = pd.DataFrame([[0.1 + 0.2, 0.3, 0.9], [0.5, 0.4, 0.1]], columns=list("abc"))
    assert rank_rows(scores).to_numpy().tolist() == [[2.5, 2.5, 1], [1, 2, 3]]
    summary = rank_summary(scores)
    assert summary["rank_sum"].tolist() == [3.5, 4.5, 4]
    assert summary["mean_rank"].tolist() == [1.75, 2.25, 2]
    assert (summary["low"].min(), summary["high"].max()) == (1, 3)


@pytest.mark.parametrize(("methods", "q"), [(2, 1.960), (4, 2.569), (7, 2.949), (10, 3.164)])
def test_the_critical_difference_uses_nemenyis_tabulated_values(methods, q):
    expected = q * math.sqrt(methods * (methods + 1) / (6 * 14))
    assert critical_difference(methods, 14) == pytest.approx(expected, rel=1e-3)


@given(st.integers(0, 1000), st.integers(3, 7))
def test_friedman_matches_the_textbook_formula_with_ties(seed, k):
    scores = pd.DataFrame(np.random.default_rng(seed).integers(4, size=(24, k)))
    centred = stats.rankdata(scores, axis=1) - (k + 1) / 2
    statistic = (k - 1) * (centred.sum(axis=0) ** 2).sum() / (centred**2).sum()
    assert friedman(scores) == pytest.approx(stats.chi2.sf(statistic, k - 1))


@pytest.mark.parametrize(("blocks", "tolerance"), [(2, 1e-12), (4, 1e-12), (7, 0.01)])
def test_friedman_on_a_small_sample_matches_an_enumeration_of_orders(blocks, tolerance):
    scores = np.random.default_rng(blocks).integers(5, size=(blocks, 3)) + np.arange(3)
    ranks = stats.rankdata(scores, axis=1)
    orders = np.array(list(permutations(range(3))))
    chosen = np.indices([6] * blocks).reshape(blocks, -1)
    sums = sum(row[orders[which]] for row, which in zip(ranks, chosen, strict=True))
    expected = np.mean(sums.var(axis=1) >= ranks.sum(axis=0).var() - 1e-9)
    assert friedman(pd.DataFrame(scores)) == pytest.approx(expected, abs=tolerance)
    assert friedman(pd.DataFrame(scores[::-1, ::-1])) == friedman(pd.DataFrame(scores))


def test_friedman_keeps_its_level_with_three_methods_and_four_blocks():
    rest = product(permutations(range(3)), repeat=3)
    rejected = [friedman(pd.DataFrame([(0, 1, 2), *rows])) < 0.05 for rows in rest]
    assert np.mean(rejected) == 9 / 216  # the chi-squared form rejects 15 of them


def test_friedman_with_two_methods_is_the_exact_sign_test():
    assert friedman(pd.DataFrame({"a": [1, 1, 1, 1, 0], "b": [0] * 5})) == 2 / 2**4


@given(st.lists(st.integers(-4, 4), min_size=2, max_size=8))
def test_wilcoxon_matches_an_enumeration_of_signs(values):
    nonzero = np.array([value for value in values if value])
    ranks = stats.rankdata(abs(nonzero))
    sums = [abs(ranks @ signs) for signs in product([-1, 1], repeat=len(nonzero))]
    assert wilcoxon(values) == pytest.approx(np.mean(sums >= abs(ranks @ np.sign(nonzero))))


def test_holm_steps_down_and_never_decreases():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([0.6, 0.9]).tolist() == [1, 1]


@pytest.mark.parametrize("tables", range(2, 11))
def test_too_few_tables_means_that_even_a_clean_sweep_is_not_significant(tables):
    sweep = np.outer(np.arange(1, tables + 1), np.arange(7))
    tests = wilcoxon_against(pd.DataFrame(sweep, columns=list("abcdefg")), "a")
    assert tests["wins"].tolist() == [tables] * 6
    assert (tests["p_holm"].min() <= 0.05) == wilcoxon_can_reject(tables, 6) == (tables >= 8)


def test_degenerate_scores():
    assert friedman(pd.DataFrame(np.ones((5, 3)))) == wilcoxon([0, 0, 0]) == 1
    for p in friedman(pd.DataFrame([[1, 2, 3]])), friedman(pd.DataFrame([1, 2])), wilcoxon([1]):
        assert describe_p(p) == "no p-value"
    assert math.isnan(rank_correlation(pd.Series([1, 1]), pd.Series([1, 2])))


@pytest.mark.parametrize("size", [2, 5, 8, 13, 14])
def test_wilcoxon_agrees_with_scipy_with_and_without_ties(size):
    values = np.random.default_rng(size).normal(0.5, 1, size)
    for each in [values, np.round(values) + 0.5][: 1 + (size < 9)]:
        assert wilcoxon(each) == pytest.approx(stats.wilcoxon(each).pvalue)


def test_wilcoxons_test_is_exact_with_ties_beyond_thirteen_tables():
    assert wilcoxon([0.01] * 11 + [-0.01] * 3) == pytest.approx(stats.binomtest(11, 14).pvalue)
    assert wilcoxon([1] * 70 + [-1] * 50 + [0] * 9) == pytest.approx(
        stats.binomtest(70, 120).pvalue
    )


@pytest.mark.parametrize("seed", range(5))
def test_wilcoxons_test_counts_every_pattern_of_signs(seed):
    differences = np.random.default_rng(seed).integers(-2, 5, 16)
    values = differences[differences != 0]
    ranks = stats.rankdata(np.abs(values))
    sums = np.array(list(itertools.product([-1, 1], repeat=len(values)))) @ ranks
    assert wilcoxon(differences) == np.mean(np.abs(sums) >= abs(np.sign(values) @ ranks))
