import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import minmax_scale

from evoprep import GPClassifier
from evoprep.core.errors import InputError
from evoprep.core.seeds import STORED
from evoprep.datasets.catalogue import read_catalogue
from evoprep.datasets.clean import parse_source
from evoprep.gp.primitives import VARIABLE
from tests.gp.oracle import evaluate_text, seeds


def table(rows, seed=0):
    X = np.random.default_rng(seed).normal(size=(rows, 3))
    return X, (X[:, 0] * X[:, 1] + X[:, 2] > 0).astype(int)


def fitted(X, y, population, generations, seed, **breeding):
    gp = GPClassifier(population, generations, "paper", random_state=STORED + seed)
    return gp.set_params(breeding=breeding).fit(X, y)


@given(seeds, st.sampled_from([9, 100, 600]), st.integers(0, 3))
def test_the_printed_formula_gives_the_loss_and_the_predictions(seed, rows, elites):
    X, y = table(rows)
    fit = fitted(X, y, 300, 5, seed, elites=elites)
    outputs = np.clip(evaluate_text(fit.formula_, X), y.mean() - 10, y.mean() + 10)
    errors = np.nan_to_num(outputs, nan=y.mean()) - y
    assert np.mean(errors**2) == pytest.approx(fit.train_loss_)
    new, _ = table(200, seed=1)
    np.testing.assert_array_equal(evaluate_text(fit.rule_, new), fit.predict(new))
    assert len(fit.history_) == 6 and np.all(np.diff(fit.history_) <= 0)


def test_constant_features_are_left_out():
    X, y = table(100)
    X = np.insert(X, [0, 2], 7.0, axis=1)
    trees = [fitted(X, y, 30, 10, seed).model_.terms[0] for seed in range(30)]
    nodes = np.concatenate(trees)
    assert set(nodes["feature"][nodes["symbol"] == VARIABLE]) == {1, 2, 4}


def test_a_population_of_elites_is_refused():
    with pytest.raises(InputError, match="elites"):
        fitted(*table(10), 3, 1, 0, elites=3)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["original", "minmax"])
@pytest.mark.parametrize("dataset", ["breast_cancer", "haberman", "sonar"])
def test_the_median_loss_lies_within_heuristiclabs(shared, dataset, method):
    runs = pd.read_csv(shared / "published/heuristiclab_runs.csv")
    theirs = runs.query("dataset == @dataset and method == @method")["train_mse"]
    entry = read_catalogue()[dataset]
    text = (shared / "datasets" / entry.upstream.file).read_text()
    X, y = parse_source(text, entry.layout("data_dir"))
    train = np.arange(len(y)) % 20 < 13
    X = minmax_scale(X[train]) if method == "minmax" else X[train]
    ours = [fitted(X, y[train], 50, 100, seed).train_loss_ for seed in range(100)]
    assert theirs.quantile(0.2) <= np.median(ours) <= theirs.quantile(0.8)
