"""The modern preset finds nothing in noise, and still finds what is there."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from evoprep import GPClassifier
from evoprep.estimators.classifier.estimator import NothingFoundWarning
from evoprep.estimators.classifier.modern.scan import ScoreTest
from evoprep.estimators.classifier.modern.screen import Screen, discoveries, log_p_values
from evoprep.estimators.classifier.modern.softmax import fit_softmax, labelled


def passed(X, y, weights=None):
    task = labelled(y, y.max() + 1, np.ones(len(y)) if weights is None else weights)
    return Screen(X, task, np.arange(X.shape[1])).passed


@pytest.mark.parametrize(("columns", "shares"), [(2000, [0.5, 0.5]), (10, [0.6, 0.3, 0.1])])
def test_on_noise_the_model_is_the_shares_and_says_so(columns, shares):
    X = np.random.default_rng(0).normal(size=(100, columns))
    y = np.repeat(range(len(shares)), np.multiply(shares, 100).astype(int))
    with pytest.warns(NothingFoundWarning, match="found nothing"):
        model = GPClassifier().fit(X, y)
    assert model.terms_.empty
    assert model.predict_proba(X[:1])[0] == pytest.approx(shares, abs=0.002)
    assert model.transform(X).shape == (100, len(model.get_feature_names_out())) == (100, 1)


@pytest.mark.parametrize("kind", ["plain", "rare", "skewed", "classes", "weights", "alike"])
def test_noise_of_any_kind_seldom_passes_the_screen(kind):
    rng, alarms = np.random.default_rng(0), 0
    for _ in range(60):
        X, y, weights = rng.normal(size=(150, 20)), np.arange(150) % 2, None
        match kind:
            case "rare":
                X, y = 1.0 * (X > 1.8), 1 * (np.arange(150) < 8)
            case "skewed":
                X = np.exp(3 * X)
            case "classes":
                y = np.minimum(np.arange(150) % 10, 5)
            case "weights":
                weights = rng.exponential(size=150) ** 2
                weights *= weights.sum() / (weights @ weights)
            case "alike":
                X += rng.normal(size=(150, 1))
        alarms += bool(passed(X, y, weights))
    assert alarms <= 7


def test_a_trends_p_value_is_the_t_tests():
    X, y = np.random.default_rng(0).normal(size=(30, 60)), np.arange(60) % 2
    X += np.linspace(0, 2, 30)[:, None] * y
    model = fit_softmax(np.ones((1, 60)), labelled(y, 2, np.ones(60)))
    theirs = np.log(stats.ttest_ind(X[:, y == 0], X[:, y == 1], axis=1).pvalue)
    assert log_p_values(ScoreTest(model), model, X) == pytest.approx(theirs, rel=0.05, abs=0.02)


def test_discoveries_are_benjamini_and_hochbergs_unless_chance_explains_them():
    noise = np.linspace(0.001, 1, 1000)
    p_values = np.append(np.geomspace(1e-8, 0.01, 30), noise)
    assert (discoveries(p_values) == (stats.false_discovery_control(p_values) <= 0.2)).all()
    assert not discoveries(np.append(1e-4, noise)).any()


def test_a_column_that_only_corrects_another_passes():
    signal, error = np.random.default_rng(0).normal(size=(2, 500))
    assert passed(np.column_stack([signal + 2 * error, error]), 1 * (signal > 0)) == [0, 1]


@pytest.mark.parametrize(("rows", "columns"), [(800, 40), (600, 2000)])
def test_it_finds_a_product_among_many_columns(rows, columns):
    X = np.random.default_rng(0).normal(size=(rows + 500, columns))
    y = X[:, 7] * X[:, 21] > 0
    assert GPClassifier().fit(X[:rows], y[:rows]).score(X[rows:], y[rows:]) > 0.95


def test_it_finds_the_parity_of_three_columns():
    X = np.random.default_rng(0).integers(0, 2, (400, 8))
    y = X[:, :3].sum(axis=1) % 2
    assert GPClassifier().fit(X, y).score(X, y) == 1


def test_a_wide_tables_formula_reads_mostly_true_columns():
    X, y = np.random.default_rng(0).normal(size=(100, 3000)), np.arange(100) % 2
    X[:, :10] += y[:, None]
    used = np.array(GPClassifier().fit(X, y).model_.used)
    assert (used < 10).sum() >= 6 and (used >= 10).sum() <= 3


@pytest.mark.parametrize("seed", range(4))
def test_an_effect_turns_only_where_the_truth_does(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1000, 4))
    log_odds = X[:, 0] + 2 * np.tanh(X[:, 1]) - np.maximum(X[:, 2], 0) + 0.7 * (X[:, 3] ** 2 - 1)
    model = GPClassifier(additive=seed % 2).fit(X, rng.random(1000) < expit(log_odds))
    for column, turns in enumerate([0, 0, 0, 1]):
        swept = np.tile(X[:100], (50, 1, 1))
        swept[:, :, column] = np.linspace(-3, 3, 50)[:, None]
        steps = np.diff(model.decision_function(swept.reshape(-1, 4)).reshape(50, -1).mean(axis=1))
        assert np.count_nonzero(np.diff(np.sign(steps[np.abs(steps) > 1e-3]))) == turns
