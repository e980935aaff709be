"""The modern preset's parts, each against a slower way to the same answer."""

from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import load_wine, make_classification, make_moons
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from evoprep.estimators.classifier.constraints import Constraints
from evoprep.estimators.classifier.modern.features import column_feature, inlier_range
from evoprep.estimators.classifier.modern.scan import ScoreTest, scan
from evoprep.estimators.classifier.modern.softmax import (
    fit_softmax,
    labelled,
    softmax,
    with_intercept,
)
from evoprep.estimators.classifier.modern.stepwise import Stepwise, TermList
from evoprep.estimators.classifier.modern.teacher import blend, forest_votes
from evoprep.estimators.classifier.modern.terms import (
    Factor,
    design_of,
    overlaps,
    values_of,
    without_overlaps,
)
from evoprep.estimators.classifier.modern.writing import shortest
from evoprep.models.features import Feature


def task_of(y):
    return labelled(y, y.max() + 1, np.ones(len(y)))


def features_of(X):
    constraints = Constraints([Feature(f"x{at}") for at in range(X.shape[1])])
    return [column_feature(at, values, len(X), constraints) for at, values in enumerate(X.T)]


def fitted(terms, y):
    return TermList(terms, fit_softmax(with_intercept(design_of(terms, len(y))[0]), task_of(y)))


@pytest.mark.parametrize("table", [make_classification(200, 6, random_state=0), load_wine()])
def test_ridge_probabilities_equal_scikit_learns(table):
    X, y = table if isinstance(table, tuple) else (table.data, table.target)
    X, weights = scale(X), np.random.default_rng(0).uniform(0.5, 2, len(y))
    ours = fit_softmax(with_intercept(X.T), labelled(y, y.max() + 1, weights), 4.0)
    theirs = LogisticRegression(C=0.25, tol=1e-8).fit(X, y, weights).predict_proba(X)
    assert softmax(ours.scores)[0][-1] == pytest.approx(theirs[:, -1], abs=0.04)


def test_the_evidence_finds_the_spread_of_the_true_weights():
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(2000, 80)), rng.normal(size=80) / 10
    model = fit_softmax(with_intercept(X.T), task_of(1 * (X @ truth > rng.logistic(size=2000))))
    for _ in range(5):
        model = model.with_evident_precision()
    assert model.precision == pytest.approx(1 / np.mean(truth**2), rel=0.3)


def test_held_out_scores_are_near_those_of_leaving_each_row_out():
    X, y = make_classification(80, 8, class_sep=0.4, random_state=0)
    model = fit_softmax(with_intercept(X.T), task_of(y))
    fits = [model.on(np.delete(np.arange(80), row), np.ones(79)) for row in range(80)]
    exact = np.array([fit.coefficients[0] @ model.design[:, row] for row, fit in enumerate(fits)])
    error = np.abs(model.held_out_scores()[0] - exact).mean()
    assert error < np.abs(model.scores[0] - exact).mean() / 3


def test_estimated_gains_are_near_the_real_ones():
    x, other, noise = np.random.default_rng(0).normal(size=(3, 2000))
    y = 1 * (x + 0.3 * other + 2 * noise > 0)
    terms = [(Factor(feature),) for feature in features_of(np.column_stack([x, x + other]))]
    first, second, both = (fitted(some, y) for some in (terms[:1], terms[1:], terms))
    gain = ScoreTest(first.model).gains(values_of(terms[1])[None])[0]
    assert gain == pytest.approx(first.model.loss - both.model.loss, rel=0.1)
    choice, free = Stepwise(first, terms[1:]), np.zeros(3)
    before = choice.total(free)
    choice.chosen = np.array([True, False, True])
    assert choice.total(free) - before == pytest.approx(
        second.model.loss - first.model.loss, rel=0.25
    )


def test_the_scan_finds_the_ramp_that_trying_each_one_does():
    rng = np.random.default_rng(0)
    X = rng.integers(0, 9, (3000, 3)).astype(float)
    y = 1 * (X[:, 0] * (6 - X[:, 1].clip(2, 6)) / 8 - 2 > rng.logistic(size=3000))
    features = features_of(X)
    parent = (Factor(features[0]),)
    score_test = ScoreTest(fitted([parent], y).model)
    options = [
        (*parent, Factor(feature, low, high, rising))
        for feature in features
        for low, high in combinations(feature.knots, 2)
        for rising in (True, False)
    ]
    best = score_test.gains(np.array([values_of(option) for option in options])).max()
    found = scan(score_test, [parent], features, price=0.0)[0]
    assert score_test.gains(values_of(found)[None])[0] == pytest.approx(best)


def test_the_forest_votes_like_scikit_learns():
    X, y = make_moons(600, noise=0.3, random_state=0)
    votes = forest_votes(X.T.copy(), y[:300], np.ones(300), 2, np.random.default_rng(0))[1]
    theirs = ExtraTreesClassifier(max_features=2, random_state=0).fit(X[:300], y[:300])
    assert np.abs(votes[300:] - theirs.predict_proba(X[300:])[:, 1]).mean() < 0.05
    # A row's own label has no vote.
    assert np.mean((votes[:300] > 0.5) == y[:300]) < 0.96


def test_blending_finds_the_true_weights_but_none_below_zero():
    rng = np.random.default_rng(0)
    members = rng.normal(size=(3, 1, 5000))
    y = 1 * (
        rng.random(5000) < expit(1.5 * members[0, 0] + 0.4 * members[1, 0] - members[2, 0] / 4)
    )
    assert blend(members, np.zeros((1, 1)), task_of(y)) == pytest.approx([1.5, 0.4, 0], abs=0.1)


def test_ramps_cut_at_each_others_knots_lose_nothing():
    (feature,) = features_of(np.linspace(0, 1, 50)[:, None])
    terms = [(Factor(feature, *span),) for span in [(0, 1), (0.2, 0.6), (0.5, 1)]]
    pieces = without_overlaps(terms)
    assert overlaps(terms).any() and not overlaps(pieces).any()
    assert np.linalg.matrix_rank([*map(values_of, terms + pieces)]) == len(pieces) == 4


def test_only_wild_values_lie_outside_the_tame_range():
    assert inlier_range(np.array([*range(100), 999999.0, -999])) == (0, 99)
    assert inlier_range(np.array([0.0] * 500 + [1])) == (0, 1)


def test_numbers_get_the_fewest_digits():
    assert [shortest(1234.567, t) for t in (2000, 300, 1, 0.04, 0)] == [
        0,
        1e3,
        1235,
        1234.6,
        1234.567,
    ]
