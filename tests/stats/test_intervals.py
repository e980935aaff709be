import math

import numpy as np
import pytest
from scipy import stats

from evoprep.stats.intervals import (
    Interval,
    bootstrap_interval,
    crossed_interval,
    t_interval,
)

# Student's sleep data: the second drug's gain over the first. R's t.test gives 0.7001 to 2.4599.
SLEEP = [1.2, 2.4, 1.3, 1.3, 0.0, 1.0, 1.8, 0.8, 4.6, 1.4]


def bounds(interval):
    return interval.low, interval.high


def test_the_paired_interval_matches_students_example():
    interval = t_interval(SLEEP)
    assert (interval.estimate, *bounds(interval)) == pytest.approx((1.58, 0.7001, 2.4599), abs=1e-4)


def test_bonferroni_divides_the_level():
    expected = stats.ttest_1samp(SLEEP, 0).confidence_interval(1 - 0.05 / 6)
    assert bounds(t_interval(SLEEP, comparisons=6)) == pytest.approx(tuple(expected))


def test_the_corrected_test_adds_the_ratio_of_test_to_training_rows():
    error = math.sqrt((1 / 10 + 20 / 80) * np.var(SLEEP, ddof=1))
    expected = stats.t.interval(0.95, 9, loc=1.58, scale=error)
    assert bounds(t_interval(SLEEP, train_fraction=0.8)) == pytest.approx(expected)


def test_the_bootstrap_agrees_with_scipys_on_a_large_sample():
    sample = np.random.default_rng(0).exponential(size=400)
    expected = stats.bootstrap((sample,), np.std, method="percentile", rng=1).confidence_interval
    ours = bootstrap_interval(sample, np.std, seed=2)
    assert bounds(ours) == pytest.approx(tuple(expected), rel=0.02)
    assert ours == bootstrap_interval(sample, np.std, seed=2)


@pytest.mark.parametrize("values", [[], [1.0], [0.5, 0.5], [0.1 + 0.2, 0.3, 0.3], [0.0] * 5])
def test_too_little_data_gives_no_bounds(values):
    for interval in t_interval(values), t_interval(values, train_fraction=0.65):
        assert not interval.known
    assert not bootstrap_interval(values[:4], seed=0).known


def test_enough_equal_values_give_a_point():
    assert t_interval([0.25] * 6) == Interval(0.25, 0.25, 0.25)
    assert t_interval([0.1 + 0.2 - 0.3] * 30) == Interval(0, 0, 0)


def test_an_interval_as_text():
    flipped = Interval(0.01, -0.005, 0.025).scaled(-100)
    assert flipped.describe(unit="points") == "−1.00 points (−2.50 to +0.50)"
    assert Interval(2.0).describe(".1f") == "2.0 (no interval)"


def test_the_crossed_interval_is_students_where_only_the_runs_or_only_the_rows_differ():
    by_run = np.tile(np.array(SLEEP)[:, None], 50)
    by_row = np.tile(np.random.default_rng(0).normal(size=300), (5, 1))
    for table, values in (by_run, SLEEP), (by_row, by_row[0]):
        ours, expected = crossed_interval(table, seed=0), t_interval(values)
        assert ours.high - ours.low == pytest.approx(expected.high - expected.low, rel=0.05)
    assert not crossed_interval(by_row[:1], seed=0).known
