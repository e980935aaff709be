from collections import Counter
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evoprep.studies.project.claims import on_ellipses, on_pima, on_ripley

MARGIN = 0.03


def judge_ripley(hits, bayes):
    ours, theirs = (
        pd.DataFrame({"dataset": "ripley", "hits": list(rows), "test_accuracy": rows.mean(axis=1)})
        for rows in (hits, bayes[None])
    )
    return on_ripley({"main": ours, "bayes": theirs}, seed=0, margin=100 * MARGIN)


def judge_pima(ours, logistic, n_components=3):
    runs = {
        name: pd.DataFrame({"test_accuracy": accuracies, "n_components": n_components})
        for name, accuracies in {"main": ours, "logistic": logistic}.items()
    }
    return on_pima(runs, train_fraction=0.75, margin=100 * MARGIN)


def ellipse_runs(**accuracies):
    rows = [(name, train, 0.5) for name, values in accuracies.items() for train in values]
    return pd.DataFrame(rows, columns=["dataset", "train_accuracy", "test_accuracy"])


@pytest.mark.parametrize(
    ("rotated", "verdict"),
    [
        ([0.9, 999 / 1000, 1], "supported"),
        ([0.998, 0.998, 1], "inconclusive"),
        ([0.5, 0.5, 0.5], "inconclusive"),
        ([], "not run"),
    ],
)
def test_p1_asks_for_the_median_run_of_both_ellipses(rotated, verdict):
    assert on_ellipses(ellipse_runs(ellipse=[1, 1, 1], ellipse_rt=rotated)).verdict == verdict


def simulated_ripley(random, shortfall):
    """Five runs that share most of their errors, ``shortfall`` behind a rule that has 92%."""
    bayes = random.random(1000) < 0.92
    luck = np.where(random.random((5, 1000)) < 0.7, random.random(1000), random.random((5, 1000)))
    # They put right a quarter of the rule's errors, and make others of their own.
    shortfalls = random.normal(shortfall, 0.005, (5, 1))
    hits = np.where(bayes, luck > (shortfalls + 0.02) / 0.92, luck < 0.25)
    return judge_ripley(hits, bayes)


def simulated_pima(random, shortfall):
    logistic = random.binomial(192, 0.77, 20) / 192
    ours = logistic + random.normal(-shortfall, 0.02, 20)
    return judge_pima(ours, logistic)


def verdicts(simulate, shortfall, studies):
    random = np.random.default_rng(0)
    return Counter(simulate(random, shortfall).verdict for _ in range(studies))


@pytest.mark.slow
@pytest.mark.parametrize(("simulate", "studies"), [(simulated_ripley, 200), (simulated_pima, 1500)])
def test_at_the_margin_about_one_study_in_twenty_reaches_a_verdict(simulate, studies):
    decided = 1 - verdicts(simulate, MARGIN, studies)["inconclusive"] / studies
    assert decided == pytest.approx(0.05, abs=3 * np.sqrt(0.05 * 0.95 / studies))


@pytest.mark.slow
@pytest.mark.parametrize("simulate", [simulated_ripley, simulated_pima])
def test_a_planted_match_and_a_planted_shortfall_are_found(simulate):
    assert verdicts(simulate, 0.0, 20)["supported"] >= 19
    assert verdicts(simulate, 0.07, 20)["contradicted"] >= 19


def test_p3_gives_the_paired_interval_in_points():
    claim = judge_pima([0.71, 0.82, 0.78], [0.70, 0.80, 0.75])
    reach = 4.30265 / np.sqrt(3)  # Student's t with two degrees of freedom, and an sd of 1
    assert astuple(claim.interval) == pytest.approx((2, 2 - reach, 2 + reach), 1e-4)
    assert claim.verdict == "supported" and "77.0% against 75.0%" in claim.evidence


def test_p2_allows_for_the_spread_between_runs():
    bayes = np.ones(1000, bool)
    hits = np.arange(1000) >= np.array([[0], [10], [20], [60], [110]])
    claim = judge_ripley(hits, bayes)
    runs_alone = stats.ttest_1samp(100 * hits.mean(axis=1), 0).confidence_interval()
    assert claim.interval.high - claim.interval.low == pytest.approx(np.ptp(runs_alone), rel=0.1)


def test_a_single_run_is_too_little():
    hits = np.ones((1, 1000), bool)
    for claim in (judge_ripley(hits, hits[0]), judge_pima([0.9], [0.7])):
        assert claim.verdict == "inconclusive" and "too few" in claim.evidence


def test_p3_is_not_run_with_other_dimensions_than_three():
    claim = judge_pima([0.71, 0.82, 0.78], [0.70, 0.80, 0.75], n_components=2)
    assert claim.verdict == "not run" and "n_components of 3" in claim.evidence
