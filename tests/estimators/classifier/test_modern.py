"""What the modern preset finds, and what it promises of its formulas."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.datasets import load_breast_cancer, load_wine, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from evoprep import GPClassifier
from evoprep.estimators.classifier.modern import fitting, screen
from evoprep.estimators.classifier.modern.fitting import ModernSettings, fit_modern
from evoprep.gp.primitives import PRIMITIVES
from tests.gp.oracle import ALL_FUNCTIONS, evaluate_text

SMALL = ModernSettings(60, 40)


def crossed_signs(rows, seed=0):
    X = np.random.default_rng(seed).normal(size=(rows, 5))
    return X, (X[:, 0] * X[:, 1] > 0).astype(int)


def drawn(log_odds):
    return np.random.default_rng(1).random(len(log_odds)) < expit(np.asarray(log_odds, float))


def test_it_finds_an_interaction_that_no_line_can():
    new, truth = crossed_signs(1000, seed=1)
    assert np.mean(fit_modern(*crossed_signs(400), SMALL, 0).model.predict(new) == truth) > 0.93


def test_it_finds_a_rule_of_two_thresholds():
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 40, (3000, 4)), columns=list("abcd"))
    model = GPClassifier().fit(X, drawn(4 * X.eval("a < 13 and c > 22") - 2.5))
    assert model.terms_["formula"][0] == "where(a < 12.5, 1.0, 0.0) * where(c > 22.5, 1.0, 0.0)"
    assert model.terms_["importance"][1:].sum() < model.terms_["importance"][0] / 2


def test_it_finds_a_ratio():
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 5, (3000, 4)), columns=list("abcd"))
    model = GPClassifier().fit(X, drawn(4 * X["b"] / X["d"] - 5))
    assert model.terms_["formula"][0].startswith("clip(b / d, ")


def test_evolution_finds_a_sum_inside_a_hinge():
    X = np.random.default_rng(0).normal(size=(8000, 6))
    y = drawn(4 * np.abs(X[:, 0] + X[:, 1] - X[:, 2]) - 5)
    evolved, scanned = (GPClassifier(generations=g).fit(X[:1500], y[:1500]) for g in (500, 0))
    losses = [log_loss(y[1500:], model.predict_proba(X[1500:])) for model in (evolved, scanned)]
    assert losses[0] < losses[1] - 0.02 and len(evolved.terms_) < len(scanned.terms_)


def test_categories_that_act_alike_share_a_term():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"site": rng.choice(list("abcdefghijkl"), 2000), "age": rng.random(2000)})
    model = GPClassifier().fit(X, drawn(3 * X["site"].isin(list("bcfk")) - 2))
    assert set(re.findall(r"site=(\w)", model.terms_["formula"][0])) == set("bcfk")


def test_a_lone_terms_weight_is_the_slope_over_its_stretch():
    X = np.random.default_rng(0).uniform(0, 10, (5000, 1))
    model = GPClassifier(functions=["clip"], generations=0)
    model.fit(X, drawn(np.interp(X[:, 0], [0, 3, 7, 10], [0, -2, 3, 1])))
    assert len(model.terms_) >= 3
    for formula, weight in model.terms_[["formula", "weight"]].to_numpy():
        ends = np.array(re.findall(r", ([\d.]+)", formula), float)
        rise = np.diff(model.decision_function(ends[:, None]))
        assert rise / np.diff(ends) == pytest.approx(weight, rel=0.05)


def test_on_noise_it_is_no_more_confident_than_logistic_regression():
    rng, excesses = np.random.default_rng(0), []
    for seed in range(6):
        X, y = rng.normal(size=(2200, 10)), rng.integers(0, 2, 2200)
        ours = fit_modern(X[:200], y[:200], SMALL, seed).model.probabilities(X[200:])
        theirs = LogisticRegression().fit(X[:200], y[:200]).predict_proba(X[200:])
        excesses.append(log_loss(y[200:], ours) - log_loss(y[200:], theirs))
    assert np.mean(excesses) < 0.01


def test_a_rare_class_gets_its_true_probabilities():
    X = np.random.default_rng(0).normal(size=(12000, 6))
    log_odds = 1.2 * X[:, 0] + np.maximum(X[:, 1], 0) - 4.2
    y = drawn(log_odds)
    ours, truth = GPClassifier().fit(X[:2000], y[:2000]).predict_proba(X)[:, 1], expit(log_odds)
    assert ours[:2000].mean() == pytest.approx(y[:2000].mean(), rel=0.1)
    assert ours[ours > 0.2].mean() == pytest.approx(truth[ours > 0.2].mean(), rel=0.2)


def test_a_wild_cell_does_no_harm_in_training_or_after():
    X, y = load_breast_cancer(return_X_y=True)
    spoiled = X[::2].copy()
    spoiled[7, 20] = 999999
    clean, wild = (GPClassifier().fit(rows, y[::2]) for rows in (X[::2], spoiled))
    assert wild.score(X[1::2], y[1::2]) > clean.score(X[1::2], y[1::2]) - 0.015
    far = np.random.default_rng(0).choice([-1e12, 1e12], (50, 30))
    assert np.abs(wild.decision_function(far)).max() < 200


def test_neither_units_nor_the_order_of_rows_change_a_prediction():
    X, y = crossed_signs(600)
    moved = X * [1e-200, 1e200, 1e6, 1, 7] + [0, 3e200, -5e6, 1e4, 0]
    first = fit_modern(X[:300], y[:300], SMALL, 0).model.scores(X)
    second = fit_modern(moved[299::-1], y[299::-1], SMALL, 0).model.scores(moved)
    np.testing.assert_allclose(expit(first), expit(second), atol=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("max_length", [1, 2, 6, 40, None])
@pytest.mark.parametrize("table", [crossed_signs(200), load_wine(return_X_y=True)])
def test_each_formula_on_the_front_is_its_model(table, max_length):
    X, y = table
    front = fit_modern(X, y, ModernSettings(50, 30, max_length=max_length), 0).front
    for model, loss, _ in front:
        assert max(map(len, model.trees)) <= (max_length or 1000)
        np.testing.assert_array_equal(evaluate_text(model.rule(), X), model.predict(X))
        assert log_loss(y, model.probabilities(X)) == pytest.approx(loss)
    assert np.all(np.diff([entry.model.length for entry in front]) > 0)
    assert np.all(np.diff([entry.loss for entry in front]) < 0)


def test_under_a_tight_limit_each_class_keeps_its_own_terms():
    X = np.random.default_rng(0).normal(size=(900, 6))
    model = GPClassifier(20, 5, max_length=3).fit(X, X.argmax(axis=1))
    assert len(model.terms_) == 6 and model.score(X, X.argmax(axis=1)) > 0.9


def test_the_list_of_terms_is_the_whole_model():
    X, y = load_wine(return_X_y=True)
    model = GPClassifier(50, 30).fit(X, np.array(list("abc"))[y])
    values = np.array([evaluate_text(text, X) for text in model.terms_["formula"]]).T
    weights = model.terms_[["weight_a", "weight_b", "weight_c"]].to_numpy()
    assert values @ weights + model.intercept_ == pytest.approx(model.decision_function(X))
    spreads = np.sqrt((values[:, :, None] * weights).var(axis=0).mean(axis=1))
    assert model.terms_["importance"].to_numpy() == pytest.approx(np.sort(spreads)[::-1])


@pytest.mark.parametrize(
    "functions",
    [
        ["sub"],
        ["mul"],
        ["add", "min", "max"],
        ["add", "mul", "if", "gt"],
        ["sin", "div"],
        ALL_FUNCTIONS,
    ],
)
def test_a_formula_keeps_to_the_given_functions(functions):
    X, y = crossed_signs(300)
    model = GPClassifier(60, 40, functions=functions).fit(X, y | (X[:, 2] > 0.5))
    used = {PRIMITIVES[symbol].name for term in model.model_.terms for symbol in term["symbol"]}
    assert "variable" in used and used <= {*functions, "add", "sub", "mul", "constant", "variable"}


def test_a_long_wide_table_is_searched_in_part_and_fitted_whole(monkeypatch):
    monkeypatch.setattr(fitting, "_SEARCH_ROWS", 500)
    monkeypatch.setattr(screen, "_MOST_FEATURES", 6)
    X, y = make_classification(4000, 30, weights=[0.97], flip_y=0, random_state=0)
    model = GPClassifier(50, 20).fit(X, y)
    assert model.predict_proba(X)[:, 1].mean() == pytest.approx(y.mean(), rel=0.02)
    assert model.train_loss_ < 1.1 * log_loss(y, LogisticRegression().fit(X, y).predict_proba(X))


@pytest.mark.parametrize(
    "X", [np.ones((6, 2)), np.eye(6), [[1e308], [-1e308], [0], [1], [2], [3]], np.eye(6) * 1e-320]
)
def test_a_tiny_odd_table_gives_probabilities(X):
    model = GPClassifier(20, 5, class_weight={0: 1, 1: 2, 2: 0}).fit(X, [0, 1, 2] * 2)
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
