import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evoprep import GPClassifier
from evoprep.advise.candidates import Regression
from evoprep.advise.features import Features
from evoprep.advise.rivals import Calibrated, Neighbours, RandomForest


def table(rows, classes=2):
    """Return training rows, their classes, and new rows. The last column is noise."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows + 200, 4))
    y = np.digitize(X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=len(X)), [0, 1][: classes - 1])
    return X[:rows], y[:rows], X[rows:]


def regression(**options):
    return make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10, **options))


def test_neighbours_have_one_more_vote():
    X, y, new = table(100, classes=3)
    votes = 5 * KNeighborsClassifier().fit(X, y).predict_proba(new) + np.bincount(y) / 100
    np.testing.assert_allclose(Neighbours().fit(X, y).predict_proba(new), votes / 6)


@pytest.mark.parametrize("classes", [2, 3])
def test_a_calibrated_classifier_is_a_logistic_regression_on_its_scores(classes):
    X, y, new = table(300, classes)
    gp = GPClassifier(30, 10, "paper").fit(X, y)
    known, asked = (gp.decision_function(rows).reshape(len(rows), -1) for rows in (X, new))
    expected = regression().fit(known, y).predict_proba(asked)
    np.testing.assert_allclose(Calibrated(gp).fit(X, y).predict_proba(new), expected, atol=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_saved_regression_is_scikit_learns(classes):
    X, y, new = table(300, classes)
    X, new = (pd.DataFrame(rows * [1e-9, 1, 1, 1e6] + 5, columns=list("abcd")) for rows in (X, new))
    expected = regression(C=0.1).fit(X, y).predict_proba(new)
    features = Features(50, labelled=True)
    saved = Regression(0.1).fit(features.fit_transform(X, y), y).saved(features)
    # With more classes, our solver stops sooner than scikit-learn's.
    np.testing.assert_allclose(
        saved.predict_proba(new), expected, atol=1e-3 if classes == 2 else 0.02
    )


def test_the_forest_is_as_close_to_scikit_learns_as_another_seed_is():
    X, y, new = table(400, classes=3)
    theirs, again = (
        RandomForestClassifier(random_state=n).fit(X, y).predict_proba(new) for n in (0, 1)
    )
    ours = RandomForest(0).fit(X, y).predict_proba(new)
    assert np.abs(ours - theirs).mean() < 1.3 * np.abs(again - theirs).mean()


@pytest.mark.parametrize("rival", [RandomForest(0), Neighbours(), Regression()], ids=repr)
def test_a_rival_follows_the_weights(rival):
    X, _, new = table(600)
    y = np.arange(600) % 2
    assert rival.fit(X, y).predict_proba(new)[:, 1].mean() == pytest.approx(0.5, abs=0.05)
    assert rival.fit(X, y, 0.2 + 1.6 * y).predict_proba(new)[:, 1].mean() > 0.75
