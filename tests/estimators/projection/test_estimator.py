import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
import sympy
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris, make_circles
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from evoprep import GPProjection
from evoprep.core.errors import InputError
from evoprep.gp.programs import combine, variable
from evoprep.models.formula import FormulaModel
from evoprep.models.links import Planes

GROUPS = ["arithmetic", "quadratic", "trigonometric"]


def small(**changes):
    return GPProjection(**{"population_size": 32, "generations": 3, "cycles": 20, **changes})


def numpy_values(formulas, columns):
    namespace = {**vars(np), "protected_div": lambda a, b: np.where(b == 0, 1, np.divide(a, b))}
    with np.errstate(all="ignore"):
        values = [eval(formula, namespace, dict(columns)) for formula in formulas]
    return np.column_stack([np.broadcast_to(value, len(columns)) for value in values])


@pytest.fixture(scope="module")
def iris():
    X, y = load_iris(return_X_y=True)
    return pd.DataFrame(X, columns=list("abcd")), np.array(["one", "two", "three"])[y]


@pytest.mark.slow
@parametrize_with_checks([GPProjection(), small(), small(fitness="fisher", rescale=False)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("functions", [None, GROUPS])
def test_printed_formulas_are_the_projection(iris, functions, seed):
    X, y = iris
    X = X.round() * [1, 1e-6, 1e9, 1] + [-5, 0, 0, 2000]  # with zeros, to divide by
    fitted = small(functions=functions, max_length=15, random_state=seed).fit(X, y)
    expected = fitted.transform(X)
    np.testing.assert_allclose(numpy_values(fitted.formulas_, X), expected, 1e-7, 1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_sympy_expressions_are_the_projection(iris, seed):
    X, y = iris
    fitted = small(random_state=seed).fit(X * 100, y)
    for expression, column in zip(fitted.to_sympy(), fitted.transform(X).T, strict=True):
        values = sympy.lambdify(sympy.symbols("a:d"), expression)(*X.to_numpy().T)
        np.testing.assert_allclose(values, column, 1e-7, 1e-9)


def test_division_is_protected_and_says_so(iris):
    fitted = small(functions=["div"]).fit(*iris)
    assert "protected_div(" in " ".join(fitted.formulas_)
    assert "/" not in " ".join(fitted.formulas_)


def test_odd_column_names_stay_text(iris):
    X, y = iris
    fitted = small().fit(X[["d"]].rename(columns={"d": "a_b% <b>"}), y)
    assert "`a_b% <b>`" in " ".join(fitted.formulas_)
    assert r"\text{a\_b\%" in " ".join(fitted.to_latex())


@pytest.mark.filterwarnings("error::RuntimeWarning:evoprep")
def test_every_new_row_gets_a_class_and_finite_coordinates(iris):
    X, y = iris
    fitted = small(functions=GROUPS).fit(X.to_numpy(), y)
    rows = np.random.default_rng(0).choice([0, 1e-320, -1e300, 1e300, 1e154, -7], (500, 4))
    assert np.isfinite(fitted.transform(rows)).all()
    assert set(fitted.predict(rows)) <= set(y)


def test_an_undefined_coordinate_becomes_the_training_mean():
    weights = np.array([[0, 0], [1, 0.5]], np.float32)
    model = FormulaModel(
        [combine("asin", variable(0))], weights, Planes(np.array([0.25]), np.ones(1))
    )
    rows = np.array([[2.0], [-1.0]])
    assert model.transform(rows)[:, 0] == pytest.approx([0.25, -np.pi / 2])
    assert list(model.predict(rows)) == [1, 0]


@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-300, 0), (1e300, 0), (1e297, 1e305), (1, 1e9), (1e-3, -50)]
)
def test_units_hardly_matter(scale, shift):
    X, y = make_circles(200, noise=0.02, factor=0.6, random_state=0)
    X = X * [scale, 1] + [shift, 0]
    fitted = GPProjection(2, population_size=300, generations=20, cycles=50).fit(X[:100], y[:100])
    assert fitted.score(X[100:], y[100:]) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize("fitness", ["perceptron", "fisher"])
def test_ten_classes(fitness):
    X, y = load_digits(return_X_y=True)
    fitted = small(n_components=9, fitness=fitness, generations=8).fit(X[:600], y[:600])
    assert fitted.score(X[600:], y[600:]) > 0.35  # guessing gives 0.1


def test_a_long_table_is_sampled_and_keeps_its_rarest_class():
    X = np.random.default_rng(0).normal(size=(100_000, 2))
    y = (X[:, 0] > 0).astype(int)
    y[5] = 2
    fitted = small(max_samples=200).fit(X, y)
    correct = fitted.history_["best_fitness"] * 201  # the sample, and the lone row of class 2
    np.testing.assert_allclose(correct, correct.round())
    assert len(fitted.model_.weights) == 3 and fitted.score(X, y) > 0.95


@pytest.mark.slow
def test_auto_takes_as_many_dimensions_as_the_classes_need():
    X = np.random.default_rng(0).choice([-1.0, 1.0], size=(200, 2))
    # Trees of one node cannot combine columns, so four quadrants need two of them.
    search = small(n_components="auto", max_length=1)
    assert search.fit(X, X[:, 0] > 0).n_components_ == 1
    assert search.fit(X, (X > 0) @ [1, 2]).n_components_ == 2


def test_a_validation_fitness_counts_the_held_out_rows():
    X, y = np.random.default_rng(0).normal(size=(100, 3)), np.arange(100) % 2
    fitnesses = small(validation_fraction=0.14).fit(X, y).history_["best_fitness"]
    np.testing.assert_allclose(fitnesses * 14, np.round(fitnesses * 14))


def test_a_seed_fixes_the_model_in_any_thread(iris):
    def fit(seed):
        return small(random_state=seed).fit(*iris).model_.to_dict()

    with ThreadPoolExecutor(2) as pool:
        first, second, other = pool.map(fit, [1, 1, 2])
    assert first == second == fit(1) != other


def test_json_and_pickle_keep_the_model(iris):
    X, y = iris
    fitted = small().fit(X * 1000, y)
    saved = json.loads(json.dumps(fitted.model_.to_dict(), allow_nan=False))
    for model in (FormulaModel.from_dict(saved), pickle.loads(pickle.dumps(fitted)).model_):
        np.testing.assert_array_equal(model.transform(X * 900), fitted.transform(X * 900))
        np.testing.assert_array_equal(fitted.classes_[model.predict(X)], fitted.predict(X))


@pytest.mark.parametrize(
    "damage", [{"format": 0}, {"gains": [1.0]}, {"trees": [[["add"]]]}, {"weights": []}]
)
def test_a_damaged_model_is_refused(iris, damage):
    with pytest.raises(InputError, match="The saved formula"):
        FormulaModel.from_dict(small().fit(*iris).model_.to_dict() | damage)


def test_a_stronger_classifier_follows_in_a_grid_search(iris):
    projection = small().set_output(transform="pandas")
    assert list(clone(projection).fit_transform(*iris))[-1] == "gpprojection2"
    pipeline = make_pipeline(projection, RandomForestClassifier(10, random_state=0))
    search = GridSearchCV(pipeline, {"gpprojection__n_components": [1, 2]}, cv=2).fit(*iris)
    assert search.best_score_ > 0.85


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"n_components": 0}, "n_components must be 'auto' or"),
        ({"n_components": 2.0}, "n_components must be 'auto' or"),
        ({"population_size": 1}, "population_size must be a whole number of at least 2"),
        ({"population_size": 10**8}, "would take 1920 GB"),
        ({"generations": -1}, "generations must be"),
        ({"patience": 0}, "patience must be"),
        ({"max_length": 5000}, "max_length must be between 1 and 1000"),
        ({"fitness": "Fisher"}, "fitness must be 'perceptron' or 'fisher'"),
        ({"fitness": RandomForestClassifier}, "or a classifier, such as"),
        ({"preset": "modern"}, 'Only preset="paper" takes population_size and generations'),
        ({"validation_fraction": 30}, "validation_fraction must be"),
        ({"functions": "add"}, "functions must be a list"),
        ({"functions": []}, "functions must be a list"),
        ({"functions": ["sine"]}, "Did you mean 'sin'"),
        ({"functions": ["acos"], "rescale": False}, "None of the first projections is finite"),
    ],
)
def test_bad_parameters_are_named(iris, changes, message):
    with pytest.raises(InputError, match=message):
        small(**changes).fit(*iris)


def test_tables_that_cannot_be_used_are_named():
    with pytest.raises(InputError, match="only one class"):
        small().fit([[0], [1]], [1, 1])
    with pytest.raises(InputError, match="No row can be held out"):
        small(n_components="auto").fit([[0], [1]], [0, 1])


def test_threads_change_no_result_and_only_verbose_prints(capsys):
    X, y = np.random.default_rng(0).normal(size=(60, 4)), np.arange(60) % 2
    budget = {"population_size": 700, "generations": 2, "cycles": 5}
    one = GPProjection(**budget).fit(X, y)
    assert capsys.readouterr().out == ""
    three = GPProjection(**budget, n_jobs=3, verbose=2).fit(X, y)
    assert three.formulas_ == one.formulas_
    assert three.history_.equals(one.history_)
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 5
    assert f"generation 2 of 2: fitness {one.score(X, y):.4g}" in lines[3]
    with pytest.raises(ValueError, match="n_jobs must be"):
        GPProjection(n_jobs=0).fit(X, y)
