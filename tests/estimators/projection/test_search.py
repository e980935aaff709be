import pickle

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier
from sklearn.neighbors import KNeighborsClassifier

from evoprep import GPProjection
from evoprep.core.errors import InputError
from evoprep.core.rng import new_rng
from evoprep.estimators.projection.fitting import fit_projection
from evoprep.estimators.projection.scoring import Scorer
from evoprep.estimators.projection.search import breed, create
from evoprep.estimators.projection.settings import Settings
from evoprep.gp.interpreter import evaluate
from evoprep.gp.primitives import VARIABLE
from evoprep.gp.programs import combine, constant, new_trees, to_data, variable
from evoprep.studies.project.generators import draw_ellipse, draw_ripley
from tests.estimators.projection.test_perceptron import plain_perceptron

SMALL = {"population_size": 40, "cycles": 10}


def ripley(n_rows):
    X, y = draw_ripley(n_rows, seed=0)
    return X.to_numpy(copy=True), y


def population_of(*individuals):
    population = new_trees(len(individuals), len(individuals[0]), 20)
    for room, individual in zip(population, individuals, strict=True):
        for row, tree in zip(room, individual, strict=True):
            row[: len(tree)] = tree
    return population


def random_population(settings, n_features):
    population = new_trees(settings.population_size, settings.n_components, settings.max_length)
    create(new_rng(0), settings.grammar(n_features), population, 3, 7)
    return population


def test_losses_are_those_of_numpy_and_a_plain_perceptron():
    X, y = ripley(30)
    settings = Settings(n_components=2, population_size=75, cycles=5)
    population = random_population(settings, 2)
    losses = Scorer(X, y, len(y), settings).losses(population)
    for individual, loss in zip(population, losses, strict=True):
        values = evaluate(list(individual), X)
        varies = values.std(axis=0) > 1e-12 * abs(values).max(axis=0)
        rows = (values - values.mean(axis=0)) / np.where(varies, values.std(axis=0), np.inf)
        _, correct = plain_perceptron(rows.astype(np.float32), y, 2, cycles=5)
        assert loss == (30 - correct) / 30


def test_repeated_individuals_and_repeated_values_train_nothing():
    X, y = ripley(50)
    scorer = Scorer(X, y, len(y), Settings(n_components=2))
    first, second = variable(0), variable(1)
    (loss,) = scorer.losses(population_of([first, second]))
    doubled = combine("mul", constant(2.0), first)
    assert list(scorer.losses(population_of([first, second], [doubled, second]))) == [loss, loss]
    assert scorer.n_trained == 1
    scorer.losses(population_of([second, first], [first, first], [second, second]))
    assert scorer.n_trained == 4


def test_a_value_that_is_not_finite_gives_the_worst_loss():
    X, y = ripley(50)
    X[7, 0] = 1e200
    individuals = [[combine(name, variable(0))] for name in ("square", "asin", "atan")]
    losses = Scorer(X, y, len(y), Settings(n_components=1)).losses(population_of(*individuals))
    assert list(np.isinf(losses)) == [True, True, False]


def test_validation_rows_score_and_do_not_train():
    X, y = ripley(80)
    settings, population = Settings(n_components=1), population_of([variable(1)])
    honest, flipped = (Scorer(X, labels, 50, settings) for labels in (y, np.r_[y[:50], 1 - y[50:]]))
    (model, _), (other, _) = (next(each.models([population[0]])) for each in (honest, flipped))
    np.testing.assert_array_equal(model.weights, other.weights)
    assert honest.losses(population)[0] == np.mean(model.predict(X[50:]) != y[50:])
    assert flipped.losses(population)[0] == np.mean(model.predict(X[50:]) == y[50:])


def test_crossover_is_homologous_and_keeps_the_limits():
    settings = Settings(population_size=60, max_length=40, max_depth=7)
    parents = random_population(settings, 3)
    is_variable = parents["symbol"] == VARIABLE
    parents["feature"] = is_variable * np.arange(3)[:, None]  # tree i uses column i alone
    first = {str(to_data(tree)) for individual in parents for tree in individual}
    rng = new_rng(1)
    for _ in range(30):
        children = np.zeros_like(parents)
        breed(rng, settings.grammar(3), parents, np.zeros(60), 7, 0.9, children)
        parents = children
        assert parents["length"].max() <= 40 and parents["depth"].max() <= 8
    for individual in parents:
        for dimension, tree in enumerate(individual):
            assert {node[1] for node in to_data(tree) if node[0] == "variable"} <= {dimension}
    assert sum(str(to_data(tree)) not in first for row in parents for tree in row) > 90


@pytest.mark.parametrize("fitness", ["perceptron", "fisher"])
@pytest.mark.parametrize("rescale", [False, True])
def test_each_generations_fitness_is_the_accuracy_of_its_model(fitness, rescale):
    X, y = ripley(120)
    X, y = X * [1e5, 1] + [0, 1e4], y + (X[:, 0] > 0.4)
    projection = GPProjection(generations=15, fitness=fitness, rescale=rescale, **SMALL).fit(X, y)
    fitnesses = list(projection.history_["best_fitness"])
    accuracies = [np.mean(stage.predict(X) == y) for stage in projection.staged()]
    assert fitnesses == pytest.approx(accuracies) and fitnesses == sorted(fitnesses)


def test_a_stage_is_what_a_shorter_search_returns():
    X, y = ripley(120)
    stages = GPProjection(generations=8, **SMALL).fit(X, y).staged()
    shorter = [GPProjection(generations=count, **SMALL).fit(X, y) for count in range(9)]
    assert [stage.formulas_ for stage in stages] == [each.formulas_ for each in shorter]
    assert len(set(stages)) == len({tuple(each.formulas_) for each in shorter}) > 1


def test_the_three_ways_to_stop():
    X, y = ripley(100)
    limited = fit_projection(X, y, Settings(generations=12, patience=None, **SMALL), seed=0)
    assert (limited.stopped, len(limited.history)) == ("limit", 13)

    impatient = fit_projection(X, y, Settings(patience=3, **SMALL), seed=0)
    fitnesses = [entry["best_fitness"] for entry in impatient.history]
    assert (impatient.stopped, fitnesses.count(fitnesses[-1])) == ("patience", 4)

    perfect = fit_projection(X, (X[:, 0] > 0).astype(int), Settings(**SMALL), seed=0)
    assert perfect.stopped == "perfect"
    assert [entry["best_fitness"] == 1 for entry in perfect.history].count(True) == 1


@pytest.mark.parametrize(("name", "n_components"), [("ellipse", 2), ("ellipse_rt", 3)])
def test_an_ellipse_becomes_separable(name, n_components):
    X, y = draw_ellipse(name, 200, 1.5, seed=0)
    settings = Settings(n_components=n_components, population_size=1000, generations=30)
    model = fit_projection(X.to_numpy(), y, settings, seed=0).model
    assert np.mean(model.predict(X.to_numpy()) == y) >= 0.995


def test_kept_values_change_no_loss(monkeypatch):
    X, y = ripley(60)
    roomy = GPProjection(generations=6, **SMALL).fit(X, y)
    monkeypatch.setattr("evoprep.estimators.projection.scoring._KEPT_BYTES", 0)
    assert GPProjection(generations=6, **SMALL).fit(X, y).history_.equals(roomy.history_)


def test_a_classifiers_loss_is_its_error_on_rows_that_it_was_not_fitted_on():
    X, y = ripley(80)
    settings = Settings(n_components=2, fitness=KNeighborsClassifier(1))
    population = population_of([variable(0), variable(1)], [variable(1), variable(1)])
    losses = Scorer(X, y, 50, settings).losses(population)
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    for columns, loss in zip(([0, 1], [1, 1]), losses, strict=True):
        neighbour = KNeighborsClassifier(1).fit(Z[:50, columns], y[:50])
        assert 0 < loss == pytest.approx(1 - neighbour.score(Z[50:, columns], y[50:]))


def test_one_neighbour_is_not_perfect_on_noise_and_makes_the_predictions():
    X, y = np.random.default_rng(0).normal(size=(150, 3)), np.array(["a", "b"] * 75)
    projection = GPProjection(2, fitness=KNeighborsClassifier(1), population_size=10, generations=2)
    fitted = pickle.loads(pickle.dumps(projection.fit(X[:100], y[:100])))
    assert fitted.stopped_ == "limit" and fitted.history_["best_fitness"].max() < 0.9
    for stage in fitted.staged():
        Z = stage.transform(X) / stage.transform(X[:100]).std(axis=0)
        expected = KNeighborsClassifier(1).fit(Z[:100], y[:100]).predict(Z[100:])
        assert list(stage.predict(X[100:])) == list(expected)
    assert not hasattr(fitted, "decision_function") and not hasattr(projection.fitness, "classes_")
    with pytest.raises(InputError, match="is no formula"):
        fitted.export("sql")


def test_a_random_classifier_follows_the_seed():
    X, y = ripley(60)
    projection = GPProjection(fitness=SGDClassifier(), population_size=10, generations=2)
    first = projection.fit(X, y).history_
    assert projection.set_params(n_jobs=2).fit(X, y).history_.equals(first)
    assert projection.fitness.random_state is None


def test_a_classifier_that_refuses_every_projection_is_quoted():
    with pytest.raises(InputError, match=r"refused all of the first projections.*n_neighbors"):
        GPProjection(fitness=KNeighborsClassifier(500), population_size=5).fit(*ripley(30))
