import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evoprep.experiment.contrast import (
    AllPairs,
    Bootstrap,
    Contrast,
    RunsByRows,
    Splits,
    all_of,
    gains,
)
from evoprep.experiment.findings import Finding, claims_table, robustness_table

# Student's sleep data: the hours that each of ten patients gained under two drugs.
FIRST = np.array([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0])
SECOND = np.array([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])


def bounds(contrast):
    return contrast.interval.low, contrast.interval.high


def spanning(low, high, margin):
    """Two values have the interval mean ± t × half their distance."""
    middle, step = (low + high) / 2, (high - low) / 2 / stats.t.isf(0.025, 1)
    return Contrast([middle - step, middle + step], margin=margin)


@pytest.mark.parametrize("comparisons", [1, 6])
def test_independent_units_give_the_paired_t_test(comparisons):
    expected = stats.ttest_rel(SECOND, FIRST)
    contrast = Contrast(SECOND, FIRST, comparisons=comparisons)
    assert bounds(contrast) == pytest.approx(expected.confidence_interval(1 - 0.05 / comparisons))
    assert contrast.p == pytest.approx(comparisons * expected.pvalue)
    assert bounds(-contrast) == bounds(Contrast(FIRST, SECOND, comparisons=comparisons))


def test_splits_give_the_corrected_test_in_the_unit_asked_for():
    error = math.sqrt((1 / 10 + 20 / 80) * np.var(SECOND - FIRST, ddof=1))
    contrast = Contrast(SECOND, FIRST, over=Splits(0.8), scale=100)
    assert bounds(contrast) == pytest.approx(stats.t.interval(0.95, 9, 158, 100 * error))
    assert contrast.p == pytest.approx(2 * stats.t.sf(1.58 / error, 9))


def test_splits_that_agree_leave_room_for_rows_that_the_table_lacks():
    perfect = Contrast([1.0] * 3, over=Splits(0.8, rows=100), within=(0, 1))
    exact = stats.binomtest(100, 100).proportion_ci()
    assert bounds(perfect) == pytest.approx(tuple(exact), abs=1e-3)


def test_a_known_spread_gives_the_normal_interval():
    contrast = Contrast([0.6, 0.6], 0.5, over=Splits(2 / 3, spread=0.04))
    assert bounds(contrast) == pytest.approx(stats.norm.interval(0.95, 0.1, 0.04))
    assert contrast.p == pytest.approx(2 * stats.norm.sf(2.5))


def test_the_bootstraps_are_near_students_interval_with_and_without_a_correction():
    values = np.random.default_rng(0).normal(size=200)
    for comparisons in 1, 4:
        expected = bounds(Contrast(values, comparisons=comparisons))
        plain = Contrast(values, over=Bootstrap(np.mean, 0), comparisons=comparisons)
        runs = np.tile(values, (3, 1))
        crossed = Contrast(2 * runs, values, over=RunsByRows(0), comparisons=comparisons)
        for contrast in plain, crossed:
            assert contrast.interval.estimate == pytest.approx(values.mean())
            assert np.ptp(bounds(contrast)) == pytest.approx(np.ptp(expected), rel=0.1)


def test_scores_are_paired_by_label_and_unpaired_ones_have_no_interval():
    ours, theirs = pd.Series([*SECOND, math.nan]), pd.Series(FIRST)
    assert Contrast(ours, theirs[::-1]).interval == Contrast(SECOND, FIRST).interval
    unpaired = Contrast(ours, theirs[1:])
    assert unpaired.interval.estimate == pytest.approx(SECOND.mean() - FIRST[1:].mean())
    assert not unpaired.interval.known


@pytest.mark.parametrize("values", [[], [1.0], [0.5, 0.5], [0.0] * 5])
def test_too_little_data_gives_no_verdict(values):
    contrast = Contrast(values, margin=3)
    assert contrast.superiority == contrast.non_inferiority == "inconclusive"
    assert contrast.words().endswith("(no interval)")
    assert math.isnan(contrast.p)


def test_equal_differences_get_the_sign_tests_p_value():
    assert Contrast([0.25] * 7).p == stats.binomtest(7, 7).pvalue


@pytest.mark.parametrize(
    ("low", "high", "ahead", "matching", "words"),
    [
        (0.17, 2.15, "supported", "supported", "a clear gain"),
        (-2, -0.1, "contradicted", "inconclusive", "a clear loss"),
        (-2, -0.6, "contradicted", "contradicted", "a clear loss"),
        (0.1, 0.4, "negligible", "supported", "too small to matter (less than 0.5 points)"),
        (-0.8, 0.4, "inconclusive", "inconclusive", "any gain that matters (0.5 points or more)"),
        (-0.03, 1.56, "inconclusive", "supported", "any loss that matters (0.5 points or more)"),
        (-1, 1, "inconclusive", "inconclusive", "no clear gain or loss"),
    ],
)
def test_one_rule_gives_the_verdicts_and_the_words(low, high, ahead, matching, words):
    contrast = spanning(low, high, margin=0.5)
    assert (contrast.superiority, contrast.non_inferiority) == (ahead, matching)
    assert contrast.words().endswith(words)


def test_a_claim_in_parts_needs_them_all():
    assert all_of(["supported", "supported"]) == "supported"
    assert all_of(["supported", "negligible"]) == "inconclusive"
    assert all_of(["supported", "contradicted"]) == "contradicted"


def test_families_of_contrasts_are_corrected_for_their_size():
    scores = pd.DataFrame({"a": FIRST, "b": SECOND, "c": FIRST[::-1] + 0.1})
    assert gains(scores, "a")["b"].interval == Contrast(SECOND, FIRST, comparisons=2).interval
    pairs = AllPairs(scores)
    assert pairs.widest() == ("b", "a")
    assert pairs.widest("worse", "inconclusive") == ("b", "c")
    assert pairs.pairs["b", "a"].interval == Contrast(SECOND, FIRST, comparisons=3).interval
    assert (pairs.verdict(), AllPairs(scores, margin=9).verdict()) == ("supported", "negligible")


def test_a_rank_test_that_disagrees_with_the_interval_is_a_close_call():
    scores = pd.DataFrame({"a": np.zeros(8), "b": [*np.full(7, 0.1), 50]})
    pairs = AllPairs(scores)
    assert (pairs.verdict(), pairs.verdict(by_ranks=True)) == ("inconclusive", "supported")
    assert pairs.friedman_words().endswith("close call")
    assert AllPairs(scores[:7]).friedman_words().endswith("p = 0.016")
    # Four steady differences give a clear interval, but are too few for a rank test.
    steady = AllPairs(pd.DataFrame({"a": np.zeros(4), "b": [1, 1.1, 0.9, 1]}))
    assert steady.friedman_words().endswith("close call")


def test_findings_become_rows():
    contrast = Contrast(SECOND, FIRST)
    findings = {"A/x": Finding("supported", "It helps", contrast), "B": Finding.not_run("a drug")}
    claims = claims_table("sleep", {"A": "More", "B": "Less"}, findings)
    assert claims[["id", "claim", "verdict"]].to_numpy().tolist() == [
        ["A/x", "More", "supported"],
        ["B", "Less", "not run"],
    ]
    assert claims["evidence"][0] == "It helps."
    [row] = robustness_table([("again", findings)]).to_numpy().tolist()
    assert row == ["A/x", "again", "supported", pytest.approx(1.58), *bounds(contrast)]


def test_no_more_splits_count_than_there_are_groups():
    once, often = (Contrast(np.tile(FIRST, n), over=Splits(0.9, groups=10)) for n in (1, 5))
    # Only the estimate of the variance differs, by its degrees of freedom.
    assert np.ptp(bounds(often)) == pytest.approx(np.ptp(bounds(once)) * math.sqrt(45 / 49))
    error = np.tile(FIRST, 5).std(ddof=1) * math.sqrt(1 / 10 + 1 / 9)
    assert often.p == pytest.approx(2 * stats.t.sf(FIRST.mean() / error, 9))
    agreeing = Contrast(np.zeros(5), over=Splits(0.8, rows=1000, groups=20))
    assert agreeing.interval.high == pytest.approx(math.log(40) / 20)


def test_the_standard_error_is_that_of_the_mean():
    assert Contrast(FIRST, comparisons=3).standard_error == pytest.approx(stats.sem(FIRST))


def test_the_errors_of_independent_contrasts_add_in_squares():
    ours, theirs = np.random.default_rng(0).normal([[1], [0]], [[1], [3]], (2, 500))
    gap, welch = Contrast(ours) - Contrast(theirs), stats.ttest_ind(ours, theirs, equal_var=False)
    assert (gap.interval.low, gap.interval.high) == pytest.approx(welch.confidence_interval(), 1e-3)
