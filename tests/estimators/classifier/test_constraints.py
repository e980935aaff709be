"""Directions, additivity and the limit on columns hold for every model of a fit."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from evoprep import GPClassifier
from evoprep.core.errors import InputError
from evoprep.estimators.classifier.linear import fit_linear
from evoprep.estimators.classifier.modern import fitting
from evoprep.models.features import Feature
from evoprep.models.formula import positions_read

NUMBERS = ["income", "debt", "age", "calls"]


def loans(rows, seed=0):
    """No direction suits the truth, which has a U, a ratio, and products that change sign."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.uniform(1, 5, (rows, 4)), columns=NUMBERS)
    X["site"] = rng.choice(list("abcd"), rows)
    X["opened"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1500, rows), "D")
    risk = X.eval("debt / income + (age - 3) ** 2 / 2 + (calls - 3) * (income - 2.5) / 2")
    risk += np.where(X["site"] == "a", X["debt"], 3 - X["debt"] / 2) + (X["opened"].dt.month < 4)
    X.loc[(risk > 5) & (rng.random(rows) < 0.2), "income"] = np.nan
    return X, risk + rng.logistic(size=rows) / 2 > 4


def columns_of(model, terms):
    return {model.encoder_.features_[at].column for at in positions_read(terms)}


def every_size(model):
    return [model.shortened(length) for length in model.front_["length"]]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "settings"),
    [
        *((seed, {}) for seed in range(4)),
        (4, {"max_length": 25}),
        (5, {"max_features": 3}),
        (6, {"functions": ["add", "mul", "div", "if", "gt"]}),
        (7, {"functions": ["mul", "min", "max", "square"]}),
    ],
)
def test_a_direction_holds_for_any_row_and_any_value(seed, settings, monkeypatch):
    monkeypatch.setattr(fitting, "_SEARCH_ROWS", 400 if seed == 3 else 20_000)
    rng = np.random.default_rng(seed)
    signs = {"income": -1, "debt": 1} | {n: rng.integers(-1, 2) for n in ["age", "calls", "opened"]}
    model = GPClassifier(40, 20, monotonic_cst=signs, **settings).fit(*loans(700, seed))
    assert {"income", "debt"} & columns_of(model, model.model_.terms)
    rows = loans(40, 99)[0]
    rows[NUMBERS] *= rng.choice([1, 1, -1, 1e6, -1e6], (40, 4))
    numbers = np.r_[-1e12, -50, np.linspace(0, 6, 40), 50, 1e12]
    dates = pd.date_range("2019-01-01", periods=len(numbers), freq="50D")
    for name, sign in signs.items():
        swept = rows.loc[rows.index.repeat(len(numbers))]
        swept = swept.assign(**{name: np.tile(dates if name == "opened" else numbers, len(rows))})
        encoded = model.encoder_.transform(swept)
        for each in model._formulas():
            scores = each.decisions(encoded, 2).reshape(len(rows), -1)
            assert (sign * np.diff(scores) >= 0).all()


def test_a_true_direction_costs_nothing_and_may_stand_in_a_product():
    X = np.random.default_rng(0).uniform(0, 1, (4000, 3))
    chances = expit(8 * X[:, 0] * (1 - X[:, 1]) - 2)
    y = np.random.default_rng(1).random(4000) < chances
    model = GPClassifier(monotonic_cst=[1, -1, 0]).fit(X[:1500], y[:1500])
    assert positions_read(model.model_.terms[:1]) == [0, 1]
    assert np.abs(model.predict_proba(X)[:, 1] - chances).mean() < 0.03


def test_each_additive_term_reads_one_column():
    model = GPClassifier(additive=True).fit(*loans(1000))
    assert len(model.terms_) > 3
    for each in every_size(model):
        assert all(len(columns_of(model, [term])) == 1 for term in each.model_.terms)


@pytest.mark.parametrize("table", [loans(800), load_wine(return_X_y=True, as_frame=True)])
def test_the_limit_counts_the_tables_own_columns(table):
    model = pickle.loads(pickle.dumps(GPClassifier(40, 20, max_features=3).fit(*table)))
    assert len(columns_of(model, model.model_.terms)) == 3
    losses = []
    for most in range(4):
        narrow = model.narrowed(most)
        assert max(len(columns_of(model, m.model_.terms)) for m in every_size(narrow)) == most
        losses.append(narrow.train_loss_)
    assert losses == sorted(losses, reverse=True) and losses[-1] == model.train_loss_


def test_one_column_of_a_product_is_kept_if_only_one_may_be():
    X = np.random.default_rng(0).random((600, 3))
    assert GPClassifier(max_features=1).fit(X, (X[:, 0] > 0.6) & (X[:, 1] > 0.2)).model_.used == [0]


@pytest.mark.parametrize(
    ("settings", "classes", "message"),
    [
        ({"monotonic_cst": {"site": 1}}, 2, "'site' holds categories"),
        ({"monotonic_cst": {"incme": 1}}, 2, "did you mean 'income'"),
        ({"monotonic_cst": {"income": 2}}, 2, "of -1, 0 and 1"),
        ({"monotonic_cst": "income"}, 2, "of -1, 0 and 1"),
        ({"monotonic_cst": [1, 0]}, 2, "all 6 columns"),
        ({"monotonic_cst": {"income": 1}}, 3, "needs two classes"),
        ({"monotonic_cst": {"income": 1}, "preset": "paper"}, 2, 'need preset="modern"'),
        ({"additive": True, "preset": "paper"}, 2, 'need preset="modern"'),
        ({"max_features": 0}, 2, "max_features must be"),
    ],
)
def test_a_senseless_constraint_is_refused(settings, classes, message):
    with pytest.raises(InputError, match=message):
        GPClassifier(**settings).fit(loans(60)[0], np.arange(60) % classes)


def test_the_linear_model_is_scikit_learns_and_drops_its_weakest_columns():
    X, y = load_wine(return_X_y=True)
    features = [Feature(f"x{at // 2}") for at in range(13)]
    whole, small = fit_linear(X, y, features, [None, 2], C=0.1)
    theirs = LogisticRegression(C=0.1).fit(scale(X), y).predict_proba(scale(X))
    assert whole.probabilities(X) == pytest.approx(theirs, abs=0.04)
    assert len({at // 2 for at in small.used}) == 2 and np.mean(small.predict(X) == y) > 0.88


def test_the_linear_model_is_the_best_that_keeps_its_directions():
    rng = np.random.default_rng(0)
    X = scale(rng.normal(size=(500, 4)) + rng.normal(size=(500, 1)))
    y = 1 * (rng.logistic(size=500) < X @ [2, -1, 1, -0.5])

    def loss(w):
        scores = X @ w[:-1] + w[-1]
        return np.sum(np.logaddexp(0, scores) - y * scores) + w[:-1] @ w[:-1] / 2

    best = minimize(loss, np.zeros(5), bounds=[(0, None)] * 2 + [(None, 0)] + [(None, None)] * 2).x
    signs = {"a": 1, "b": 1, "c": -1}
    (model,) = fit_linear(X, y, [*map(Feature, "abcd")], monotonic_cst=signs)
    assert model.weights[0] == pytest.approx(best, abs=0.02)
    assert (model.weights[0, :3] * [1, 1, -1] >= 0).all()
