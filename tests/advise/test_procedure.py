import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from evoprep.advise.features import Features
from evoprep.advise.goal import Goal
from evoprep.advise.procedure import Procedure, choose_model
from evoprep.advise.validation import best_of
from tests.advise.examples import SETTINGS, planted

GOAL = Goal(2, 1)


def validation(*strengths):
    """Each fold's chances follow a signal of this strength, and the same noise."""
    y, noise = np.arange(2000) % 2, np.random.default_rng(0).normal(size=2000)
    chances = (expit(each * (2 * y - 1) + noise) for each in strengths)
    return best_of([[GOAL.answers(np.c_[1 - p, p], [0, 1], y, None) for p in chances]], GOAL)


@pytest.mark.parametrize(
    ("strengths", "reason"),
    [
        ([0.6, 0.6, 0.6], "logistic ahead"),
        ([0.9, 0.49, 0.9], "logistic not ahead"),  # Its lead is unsteady.
        ([0.501] * 3, "logistic not ahead"),  # Its lead is too small to notice.
    ],
)
def test_logistic_regression_needs_a_steady_and_noticeable_lead(strengths, reason):
    assert choose_model(validation(0.5, 0.5, 0.5), validation(*strengths)) == reason
    assert choose_model(validation(0.5), validation(0.9)) == "too few rows"


def test_screening_keeps_the_features_that_separate_the_classes():
    frame = planted()
    y = pd.factorize(frame["outcome"])[0]
    screened = Features(2).fit_transform(frame.drop(columns=["id", "outcome"]), y)
    assert list(screened) == ["a_b%", "<b>=north"]


def test_many_small_effects_get_a_regression_on_all_rows_and_columns():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(2000, 40))).add_prefix("x")
    y = (X.sum(axis=1) + rng.logistic(size=2000) > 0).to_numpy(int)
    procedure = Procedure(GOAL, SETTINGS | {"max_rows": 120}, random_state=0).fit(X, y)
    assert (procedure.reason_, procedure.model_.approach) == ("logistic ahead", "logistic")
    assert procedure.columns_ == list(X)
    # The 120 rows that made the choice could not give weights this good.
    assert procedure.score(X, y) > 0.89


def test_a_leak_is_judged_on_the_rows_that_the_procedure_gets():
    rng = np.random.default_rng(0)
    X, y = pd.DataFrame(rng.normal(size=(200, 2)), columns=["a", "b"]), np.arange(200) % 2
    X["later"] = np.where(np.append(y[:100], rng.random(100) < 0.5), X["a"], np.nan)
    procedure = Procedure(GOAL, SETTINGS, random_state=0)
    assert procedure.fit(X[:100], y[:100]).usable_ == ["a", "b"]
    assert procedure.fit(X, y).usable_ == ["a", "b", "later"]


def test_few_of_many_idle_columns_are_kept():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(400, 30))).add_prefix("x")
    y = (2 * (X["x0"] - X["x1"] + X["x2"]) + rng.logistic(size=400) > 0).to_numpy(int)
    kept = Procedure(GOAL, SETTINGS, random_state=0).fit(X, y).columns_
    assert kept[:3] == ["x0", "x1", "x2"] and len(kept) <= 6
