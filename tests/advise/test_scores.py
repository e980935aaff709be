import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evoprep.advise.goal import Goal
from evoprep.advise.scores import Scores, runs_table
from evoprep.estimators.scalings import METHODS
from evoprep.experiment.contrast import Splits


def scores_of(rows, **accuracies):
    frame = pd.DataFrame(accuracies).rename_axis("split").reset_index()
    return Scores(
        frame.melt("split", var_name="approach", value_name="accuracy"),
        Splits(0.8, rows=rows),
        Goal(2, 1, "accuracy"),
    )


def test_a_lead_has_nadeau_and_bengios_interval():
    formula, forest = np.random.default_rng(0).uniform(0.7, 0.9, (2, 10))
    lead, differences = scores_of(1000, formula=formula, forest=forest), 100 * (formula - forest)
    error = np.sqrt((1 / 10 + 1 / 4) * differences.var(ddof=1))
    interval = lead.lead("formula", "forest").interval
    assert (interval.low, interval.high) == pytest.approx(
        stats.t.interval(0.95, 9, differences.mean(), error)
    )


def test_splits_that_agree_exactly_still_give_an_interval():
    scores = scores_of(100, formula=[1.0] * 5, majority=[0.5] * 5)
    exact = stats.binomtest(100, 100).proportion_ci()
    assert scores.level("formula").interval.low == pytest.approx(100 * exact.low, abs=0.1)
    assert scores.level("formula").interval.high == 100
    assert 45 < scores.lead("formula", "majority").interval.low < 50


def test_no_lead_is_wider_than_the_scale():
    lead = scores_of(10, formula=[1.0, 0.0, 1.0], forest=[0.0, 0.5, 0.0]).lead("formula", "forest")
    assert (lead.interval.low, lead.interval.high) == (-100, 100)


def test_a_scaling_is_chosen_by_validation_rows_and_scored_by_test_rows():
    def fits(split, minmax):
        scores = {method: {"validation": 0.8, "accuracy": 0.3} for method in METHODS}
        scores["minmax"] = minmax
        details = {f"gp/{method}": {"scores": own} for method, own in scores.items()}
        details["subset"] = {"scores": {}, "columns": ["a"]}
        return [(split, method, each, "") for method, each in details.items()]

    rows = fits("1/1", {"validation": 0.8, "accuracy": 0.9})
    rows += fits("1/2", {"validation": 0.9, "accuracy": 0.1})
    table = pd.DataFrame(rows, columns=["split", "method", "details", "error"])
    chosen = runs_table(table, {"1/1": 10, "1/2": 10}).query("approach == 'gp'")
    assert chosen["choice"].tolist() == ['"original"', '"minmax"']
    assert chosen["accuracy"].tolist() == [0.3, 0.1]


def test_a_model_of_noise_is_rarely_above_guessing():
    rng, y, alarms = np.random.default_rng(0), np.arange(200) % 8 // 7, 0
    goal, folds = Goal(2, 1), np.arange(200) % 5

    def outcome(frame):
        scores = Scores(frame, Splits(0.8, rows=200), goal)
        return scores.above_guessing("formula", np.bincount(y) / 5, 1).outcome

    for X in rng.normal(size=(200, 200, 5)):
        areas = []
        for held in folds == np.arange(5)[:, None]:
            scores = X[held] @ (X[~held & (y == 1)].mean(axis=0) - X[~held].mean(axis=0))
            areas.append(
                goal.score("roc_auc", goal.answers(np.c_[-scores, scores], [0, 1], y[held], None))
            )
        frame = pd.DataFrame({"split": range(5), "approach": "formula", "roc_auc": areas})
        alarms += outcome(frame) == "better"
    assert alarms <= 0.025 * 200
    assert outcome(frame.assign(roc_auc=0.75)) == "better"
