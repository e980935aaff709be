import numpy as np
import pytest
from scipy import stats

from evoprep.advise.goal import Goal
from evoprep.advise.performance import Performance

GOAL = Goal(2, 1)


def answered(rows, seed=0):
    rng = np.random.default_rng(seed)
    chances = rng.random(rows)
    y = (rng.random(rows) < chances).astype(int)
    return GOAL.answers(np.c_[1 - chances, chances], [0, 1], y, None), y


def width(performance, metric="accuracy"):
    interval = performance.level(metric).interval
    return (interval.high - interval.low) / 100


def test_an_accuracy_has_about_the_binomial_interval():
    answers, y = answered(2000)
    exact = stats.binomtest(np.sum(answers.predicted == y), len(y))
    performance = Performance(answers, [0, 1], GOAL)
    assert performance.level("accuracy").interval.estimate == pytest.approx(100 * exact.statistic)
    assert width(performance) == pytest.approx(np.ptp(exact.proportion_ci()), rel=0.25)


def test_intervals_cover_the_true_auc():
    # With uniform chances that are true, the AUC is 5/6.
    levels = [
        Performance(answered(150, seed)[0], [0, 1], GOAL).level("roc_auc") for seed in range(40)
    ]
    assert sum(each.interval.low < 500 / 6 < each.interval.high for each in levels) >= 35


def test_repeated_rows_of_a_subject_do_not_narrow_the_interval():
    (answers, _), who = answered(100), np.arange(900) // 9
    grouped = Performance(answers.at(who), [0, 1], GOAL, groups=who)
    assert width(grouped) == pytest.approx(width(Performance(answers, [0, 1], GOAL)), rel=0.35)


def test_a_samples_tables_are_those_of_the_rows_that_it_stands_for():
    answers, y = answered(300)
    rows = np.repeat(np.arange(300), np.where(y, 1, 9))
    whole = Performance(answers.at(rows), [0, 1], GOAL)
    goal = GOAL.on_sample(y[rows], y)
    sample = Performance(goal.answers(answers.probabilities, [0, 1], y, None), [0, 1], goal)
    for table in Performance.confusion_table, lambda each: each.thresholds_table(0.5):
        np.testing.assert_allclose(*(table(p).frame.to_numpy(float) for p in (sample, whole)))
    assert sample.found_in_top(0.1) == pytest.approx(whole.found_in_top(0.1), abs=0.01)
