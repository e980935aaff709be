from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import load_wine

from evoprep import GPClassifier
from evoprep.config.loading import load_config
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.linear_projection import LinearProjection
from evoprep.experiment.fits import details
from evoprep.experiment.run import run
from evoprep.studies.suite.design import QUESTIONS, traits
from evoprep.studies.suite.plan import plans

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
    widths = [LinearProjection(kind, 3).fit_transform(X, y).shape[1] for kind in ("pca", "lda")]
    assert widths == [3, 2]
    assert LinearProjection("pca", 3).fit_transform(X[:, :2], y).shape[1] == 2


def test_traits_pass_over_constant_columns_and_skewness_over_indicators():
    table = np.array([[0, 0, 0, 1], [-30, 0, 0, 30], [0, 0, 0, 0], [7, 7, 7, 7]], float).T
    found = traits(SimpleNamespace(X_train=table, dataset=Dataset("wine", X, y)))
    sizes = {"rows": 178, "columns": 13, "classes": 3, "train_rows": 4}
    assert found == pytest.approx(sizes | {"scale_ratio": np.sqrt(450 / (3 / 16)), "skewness": 0})
