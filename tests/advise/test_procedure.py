import numpy as np
import pandas as pd
import pytest

from evoprep.advise.features import Features
from evoprep.advise.goal import Goal
from evoprep.advise.procedure import Procedure, choose_model, chosen_by_most, without_idle_terms
from tests.advise.examples import SETTINGS, planted

GOAL = Goal(2, 1)


def by_fold(losses, areas):
    return pd.DataFrame({"neg_log_loss": np.negative(losses), "roc_auc": areas})


@pytest.mark.parametrize(
    ("losses", "areas", "reason"),
    [
        ([0.40, 0.42, 0.41], [0.82] * 3, "logistic ahead"),
        ([0.30, 0.60, 0.45], [0.82] * 3, "logistic not ahead"),  # Its lead is unsteady.
        ([0.40, 0.42, 0.41], [0.801] * 3, "logistic not ahead"),  # Its lead is too small to notice.
    ],
)
def test_logistic_regression_needs_a_steady_and_noticeable_lead(losses, areas, reason):
    formula, logistic = by_fold([0.5] * 3, [0.8] * 3), by_fold(losses, areas)
    assert choose_model(formula, logistic, GOAL) == reason
    assert choose_model(formula[:1], logistic[:1], GOAL) == "too few rows"


def test_last_terms_that_gain_nothing_lose_their_columns():
    fold = [
        {"terms": len(columns), "columns": list(columns), "neg_log_loss": -loss, "roc_auc": area}
        for columns, loss, area in [("a", 0.6, 0.7), ("ab", 0.4, 0.9), ("abc", 0.41, 0.9)]
    ]
    assert without_idle_terms([fold] * 3, GOAL) == [["a", "b"]] * 3


def test_stand_ins_share_their_votes():
    alike = pd.DataFrame(np.eye(4), list("abcd"), list("abcd"))
    choices = ["ac", "ac", "bcd", "b", "d"]
    assert chosen_by_most(choices, alike) == ["c"]
    alike.loc["a", "b"] = alike.loc["b", "a"] = 0.9
    assert chosen_by_most(choices, alike) == ["c", "a"]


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
