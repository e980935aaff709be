import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_digits, load_wine, make_circles
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

from evoprep import GPProjection, load_model
from evoprep.estimators.classifier.modern.softmax import labelled, standardize
from evoprep.estimators.projection.low_rank import sparse_loadings
from evoprep.gp.primitives import SYMBOLS
from evoprep.gp.programs import arguments
from tests.estimators.projection.test_estimator import numpy_values

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def normal(rows, columns):
    return np.random.default_rng(0).normal(size=(rows, columns))


def summands(tree):
    return 1 + summands(arguments(tree)[0]) if tree[0]["symbol"] == SYMBOLS["add"] else 1


@pytest.mark.parametrize(
    "given",
    [
        {"patience": None},
        {"patience": 50},
        {"fitness": "perceptron"},
        {"max_samples": None},
        {"rescale": True},
        {"preset": "paper"},
    ],
)
def test_a_parameter_of_the_papers_search_selects_it(given):
    X, y = [[-2], [-1], [1], [2]], [0, 0, 1, 1]
    fitted = clone(GPProjection(**GPProjection(1, **given).get_params())).fit(X, y)
    assert fitted.stopped_ == "perfect"
    assert fitted.formulas_ == GPProjection(1, preset="paper").fit(X, y).formulas_
    assert GPProjection(1, max_length=15).fit(X, y).stopped_ == "converged"


@pytest.mark.parametrize(("load", "least"), [(load_breast_cancer, 0.93), (load_wine, 0.92)])
def test_three_short_sums_keep_the_classes_apart(load, least, tmp_path):
    X, new, y, truth = train_test_split(*load(return_X_y=True), random_state=0)
    fitted = GPProjection(3).fit(X, y)
    values = fitted.transform(new)
    assert LogisticRegression().fit(fitted.transform(X), y).score(values, truth) > least
    assert fitted.score(new, truth) > least
    assert max(map(summands, fitted.model_.trees)) <= 11  # One is the constant.
    columns = pd.DataFrame(new).add_prefix("x")
    np.testing.assert_allclose(numpy_values(fitted.formulas_, columns), values, 1e-9, 1e-9)
    fitted.save(tmp_path / "model.json")
    assert list(load_model(tmp_path / "model.json").predict(columns)) == list(fitted.predict(new))


@pytest.mark.parametrize("columns", [1, 2, 8])
@pytest.mark.parametrize("rule", ["step", "noise"])
def test_every_dimension_spreads_the_rows_in_its_own_way(columns, rule):
    X = normal(300, columns)
    y = X[:, 0] > 0.3 if rule == "step" else np.arange(300) % 2
    values = GPProjection(3).fit_transform(X, y)
    assert np.linalg.eigvalsh(np.corrcoef(values.T)).min() > 0.01
    assert min(len(np.unique(column)) for column in values.T) > 150


def test_ties_are_parted_by_the_column_that_matters():
    X = normal(400, 4)
    assert GPProjection(1).fit(X, X[:, 0] > 0).model_.used == [0]


def test_a_table_without_enough_in_it_still_gets_its_dimensions():
    X = pd.DataFrame({"smokes": ["yes", "no"] * 20, "site": 1})
    fitted = GPProjection(3).fit(X, X["smokes"])
    assert fitted.transform(X).shape == (40, 3) and fitted.score(X, X["smokes"]) == 1
    assert GPProjection(2).fit_transform(X[["site"]], X["smokes"]).shape == (40, 2)


@pytest.mark.parametrize("max_length", [1, 3, 8, 15])
def test_no_dimension_is_longer_than_asked(max_length):
    X, y = load_wine(return_X_y=True)
    fitted = GPProjection(2, max_length=max_length).fit(X, y)
    assert max(map(len, fitted.model_.trees)) <= max_length and fitted.score(X, y) > 0.8


@pytest.mark.parametrize(("scale", "shift"), [(1e-300, 0), (1e300, 0), (1, 1e9), (1e-3, -50)])
def test_units_hardly_matter(scale, shift):
    X, y = make_circles(300, noise=0.02, factor=0.6, random_state=0)
    X = X * [scale, 1] + [shift, 0]
    assert GPProjection(2).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.9


def test_pruning_finds_the_sparse_directions_behind_the_classes():
    standardize(design := normal(12, 1500))
    first, second = design[0] + design[1], design[2] - design[3]
    y = np.argmax([first, second, -first - second, 0.8 * (first - second)], axis=0)
    task = labelled(y, 4, np.ones(1500))
    found = sparse_loadings(design, task, 2, np.ones(12), 2, np.arange(12))
    assert sorted(np.flatnonzero(row).tolist() for row in found) == [[0, 1], [2, 3]]


def test_auto_takes_as_many_dimensions_as_the_classes_need():
    X = normal(400, 4)
    assert GPProjection("auto").fit(X, X[:, 0] > 0).n_components_ == 1
    quadrants = (X[:, :2] + 0.3 * np.random.default_rng(1).normal(size=(400, 2)) > 0) @ [1, 2]
    assert GPProjection("auto").fit(X, quadrants).n_components_ == 2


def test_class_weights_move_the_boundary():
    X = normal(600, 3)
    y = X[:, 0] + X[:, 1] > 1.8
    plain, balanced = (GPProjection(2, class_weight=each) for each in (None, "balanced"))
    assert balanced.fit(X[:, 1:], y).predict(X[:, 1:]).mean() > 0.2
    assert plain.fit(X[:, 1:], y).predict(X[:, 1:]).mean() < 0.1


def test_the_few_columns_that_count_are_found_among_thousands():
    X, y = normal(300, 2000), np.arange(300) % 2
    X[:, -3:] += 1.5 * y[:, None]
    assert GPProjection(2).fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0.8


@pytest.mark.slow
def test_ten_classes():
    X, y = load_digits(return_X_y=True)
    assert GPProjection(9).fit(X[:600], y[:600]).score(X[600:], y[600:]) > 0.8


@pytest.mark.slow
def test_the_default_needs_no_compiler():
    code = (
        "import sys; from evoprep import GPProjection; from sklearn.datasets import load_iris;"
        "GPProjection().fit_transform(*load_iris(return_X_y=True));"
        "assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
