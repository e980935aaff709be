"""Seeded simulations: false alarms stay near 5%, and a planted difference is found."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evoprep.stats.intervals import (
    bootstrap_interval,
    crossed_interval,
    t_interval,
)
from evoprep.stats.significance import friedman, wilcoxon_against


def allowed_alarms(studies):
    """A test at 5% exceeds this count in one simulation of a hundred."""
    return stats.binom.ppf(0.99, studies, 0.05)


def decided(interval):
    return interval.low > 0 or interval.high < 0


TESTS = {
    "friedman": lambda scores: friedman(scores) < 0.05,
    "friedman, two methods": lambda scores: friedman(scores[[0, 1]]) < 0.05,
    "wilcoxon and holm": lambda scores: wilcoxon_against(scores, 0)["p_holm"].min() < 0.05,
    "paired": lambda scores: any(
        decided(t_interval(scores[m] - scores[0], comparisons=3)) for m in (1, 2, 3)
    ),
    "bootstrap": lambda scores: decided(
        bootstrap_interval(scores[1] - scores[0], seed=0, resamples=300)
    ),
}


def count_declared(name, studies, blocks, effect):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(studies, blocks, 4)) + 5 * rng.normal(size=(studies, blocks, 1))
    return sum(TESTS[name](pd.DataFrame(scores)) for scores in noise + np.array([0, effect, 0, 0]))


@pytest.mark.slow
@pytest.mark.parametrize("name", TESTS)
def test_equal_methods_are_seldom_declared_different(name):
    assert count_declared(name, studies=300, blocks=10, effect=0) <= allowed_alarms(300)


@pytest.mark.parametrize("name", TESTS)
def test_a_planted_difference_is_found(name):
    assert count_declared(name, studies=30, blocks=30, effect=1.5) >= 27


def test_the_corrected_test_is_calibrated_where_the_plain_one_is_not():
    # Two equally good classifiers, scored on 30 random test sets from one table of 200 rows.
    rng = np.random.default_rng(0)
    corrected = plain = 0
    for _ in range(300):
        first, second = rng.random((2, 200)) < 0.8
        tests = [rng.permutation(200)[:70] for _ in range(30)]
        differences = [first[rows].mean() - second[rows].mean() for rows in tests]
        corrected += decided(t_interval(differences, train_fraction=0.65))
        plain += decided(t_interval(differences))
    assert corrected <= allowed_alarms(300) < plain / 4


def test_the_crossed_interval_is_calibrated_where_resampling_rows_alone_is_not():
    rng = np.random.default_rng(0)
    crossed = rows_alone = 0
    for _ in range(200):
        table = rng.normal(size=(5, 1)) / 4 + rng.normal(size=100) + rng.normal(size=(5, 100))
        crossed += decided(crossed_interval(table, seed=0, resamples=300))
        rows_alone += decided(t_interval(table.mean(axis=0)))
    assert crossed <= allowed_alarms(200) < rows_alone
