"""The advice's quick classifiers, beside the usual ones that they stand for."""

import numpy as np
import pytest
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evoprep import GPClassifier, Standardizer
from evoprep.advise.boosting import boosted
from evoprep.advise.classifiers import Boosting, Calibrated, Neighbours, RandomForest
from evoprep.advise.parts.scaling import PaperGP, Scaled
from evoprep.advise.parts.subset import _importances
from evoprep.core.seeds import search_seed


def table(rows, classes=2, digits=9, seed=0):
    """Return training rows, their classes, and new rows. The last column is noise."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows + 200, 4)).round(digits)
    y = np.digitize(X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=len(X)), [0, 1][: classes - 1])
    return X[:rows], y[:rows], X[rows:]


@pytest.mark.parametrize(("rows", "classes", "digits"), [(150, 2, 1), (900, 2, 9), (900, 3, 1)])
def test_boosting_gives_scikit_learns_probabilities(rows, classes, digits):
    """Where two cuts gain the same, rounding decides, and so a table in a few may differ."""
    errors = []
    for seed in range(5):
        X, y, new = table(rows, classes, digits, seed)
        oracle = HistGradientBoostingClassifier(max_iter=4).fit(X, y)
        errors.append(np.abs(boosted(X, y, new, rounds=4) - oracle.predict_proba(new)).max())
    assert np.median(errors) < 1e-9 and max(errors) < 0.2


def test_the_forest_votes_as_scikit_learns_does():
    X, y, new = table(300, classes=3)
    oracle = RandomForestClassifier(random_state=0).fit(X, y).predict_proba(new)
    # Two of scikit-learn's own forests differ by 0.04.
    assert np.abs(RandomForest(0).fit(X, y).predict_proba(new) - oracle).mean() < 0.05


@pytest.mark.parametrize("classifier", [Boosting(), RandomForest(0), Neighbours()])
def test_a_missing_class_and_a_tiny_unit_do_no_harm(classifier):
    X, y, new = table(100)
    usual = classifier.fit(X, y).predict_proba(new)
    np.testing.assert_allclose(classifier.fit(X / 2**60, 2 * y).predict_proba(new / 2**60), usual)
    assert classifier.classes_.tolist() == [0, 2]


def test_neighbours_have_one_more_vote():
    X, y, new = table(100, classes=3)
    votes = 5 * KNeighborsClassifier().fit(X, y).predict_proba(new) + np.bincount(y) / 100
    np.testing.assert_allclose(Neighbours().fit(X, y).predict_proba(new), votes / 6)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_scaled_gp_is_the_public_estimators_with_a_logistic_regression(classes):
    X, y, new = table(300, classes)
    public = make_pipeline(Standardizer("minmax"), GPClassifier(30, 10, "paper", random_state=7))
    ours = Scaled("minmax", Calibrated(PaperGP(30, 10, search_seed(7)))).fit(X, y)
    assert ours.classifier_.estimator_.model_.formula() == public.fit(X, y)[-1].formula_
    known, asked = (public.decision_function(rows).reshape(len(rows), -1) for rows in (X, new))
    oracle = make_pipeline(StandardScaler(), LogisticRegression()).fit(known, y)
    np.testing.assert_allclose(ours.predict_proba(new), oracle.predict_proba(asked), atol=0.03)


def test_importances_are_those_of_extra_trees():
    X, y, _ = table(400, classes=3)
    oracle = ExtraTreesClassifier(50, min_samples_leaf=3, random_state=0).fit(X, y)
    ours = _importances(X, y, 0)
    np.testing.assert_allclose(ours / ours.sum(), oracle.feature_importances_, atol=0.05)
