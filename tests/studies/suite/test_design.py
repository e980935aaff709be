from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from evoprep import GPClassifier
from evoprep.config.loading import load_config
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.usual_projection import UsualProjection
from evoprep.experiment.fits import details
from evoprep.experiment.run import run
from evoprep.studies.suite import design
from evoprep.studies.suite.classifiers import UNTUNED, Tuned
from evoprep.studies.suite.design import QUESTIONS, traits
from evoprep.studies.suite.plan import arms, plans

X, y = load_wine(return_X_y=True)


def test_the_design_has_each_method_and_classifier_that_is_planned():
    for question, plan in plans(load_config({})["suite"]).items():
        methods, classifiers = QUESTIONS[question](plan.settings["config"])
        assert (set(methods), set(classifiers)) == (set(plan.methods), set(plan.repeats))


def test_a_run_of_the_papers_gp_is_the_public_estimators():
    budget = {"name": "I", "population": 30, "generations": 20}
    (link,) = QUESTIONS["scaling"]({"scenarios": [budget], "methods": []})[1]["I"]
    wine = Dataset.from_masks("wine", X, y, np.arange(len(y))[None] % 2 == 0)
    public = GPClassifier(30, 20, preset="paper", random_state=3).fit(X[::2], y[::2])
    found = details(run(wine, [link.method], lambda *_: 3))
    assert found["accuracy"].item() == public.score(X[1::2], y[1::2])


def test_a_projection_has_no_more_dimensions_than_there_are():
    widths = [UsualProjection(kind, 3).fit_transform(X, y).shape[1] for kind in ("pca", "lda")]
    assert widths == [3, 2]
    assert UsualProjection("pca", 3).fit_transform(X[:, :2], y).shape[1] == 2


def test_skewness_passes_over_indicators():
    table = np.array([[0, 0, 0, 1], [-30, 0, 0, 30]], float).T
    found = traits(SimpleNamespace(X_train=table, dataset=Dataset("wine", X, y)))
    sizes = {"rows": 178, "columns": 13, "classes": 3, "train_rows": 4}
    assert found == pytest.approx(sizes | {"scale_ratio": np.sqrt(450 / (3 / 16)), "skewness": 0})


def test_a_tuned_arm_has_the_first_splits_of_its_classifier():
    suite = load_config({"suite": {"scaling": {"repeats": {"svm": 0, "logistic": 1}}}})["suite"]
    found = arms(suite, "scaling")
    assert (found["neighbours_tuned"], found["logistic_tuned"]) == (2, 1)
    assert not {"svm", "svm_tuned", "forest_tuned"} & found.keys()


@pytest.mark.parametrize("classifier", ["svm", "logistic"])
def test_tuning_makes_up_for_a_common_unit(classifier):
    """The penalty crushes the large weights that tiny columns need, unless it is chosen anew."""
    Z = StandardScaler().fit_transform(X)
    plain, tiny = (Tuned(classifier, 0).fit(unit * Z[::2], y[::2]) for unit in (1, 1e-4))
    assert (tiny.predict(1e-4 * Z[1::2]) == plain.predict(Z[1::2])).all()
    assert plain.score(Z[1::2], y[1::2]) > 0.9


def test_tuning_is_not_fooled_by_copies():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(150, 1))
    labels, groups = (points[:, 0] + rng.normal(size=150) > 0) * 1, np.arange(150).repeat(3)
    chosen = [
        Tuned("neighbours", 0).fit(points[groups], labels[groups], each).search_.best_params_
        for each in (None, groups)
    ]
    assert chosen[0]["n_neighbors"] == 1 < 5 < chosen[1]["n_neighbors"]


def test_the_untuned_regression_finds_the_optimum_on_unequal_columns():
    exact = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X, y)
    ours = clone(UNTUNED["logistic"]).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(exact.predict_proba(X), abs=0.005)


def test_no_method_sees_a_constant_column_or_a_test_row(tmp_path, monkeypatch):
    rows = np.random.default_rng(0).integers(len(y), size=400)
    table = pd.DataFrame(X[rows]).add_prefix("x").assign(constant=7.0, **{"class": y[rows]})
    table.to_csv(tmp_path / "table.csv", index=False)

    def seen(fit):
        shared = {*map(bytes, fit.X_train)} & {*map(bytes, fit.X_test)}
        return {"columns": fit.X_train.shape[1], "shared": len(shared)}

    monkeypatch.setattr(design, "traits", seen)
    plan = plans(load_config({"suite": {"datasets": ["sonar"]}})["suite"])["tables"]
    job = plan.job(0, plan.tables(lambda _: True), [tmp_path / "table.csv"])
    fits = design.fit(job.settings, job.inputs, 0, None)["fits"]
    assert fits["details"].item() == {"columns": 13, "shared": 0}
