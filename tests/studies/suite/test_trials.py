import numpy as np
import pytest
from sklearn.datasets import load_wine

from evoprep import GPClassifier
from evoprep.compare.projections import LinearProjection
from evoprep.studies.suite.paper_gp import PaperRun
from evoprep.studies.suite.traits import Traits

X, y = load_wine(return_X_y=True)
TRAIN, TEST = (X[::2], y[::2]), (X[1::2], y[1::2])


def test_a_run_of_the_papers_gp_is_the_public_estimators():
    public = GPClassifier(30, 20, preset="paper", random_state=3).fit(*TRAIN)
    assert PaperRun(30, 20, 3).fit(*TRAIN).measure(*TEST)["accuracy"] == public.score(*TEST)


def test_a_projection_has_no_more_dimensions_than_there_are():
    widths = [LinearProjection(kind, 3).fit_transform(*TRAIN).shape[1] for kind in ("pca", "lda")]
    assert widths == [3, 2]
    assert LinearProjection("pca", 3).fit_transform(X[:, :2], y).shape[1] == 2


def test_traits_pass_over_constant_columns_and_skewness_over_indicators():
    table = np.array([[0, 0, 0, 1], [-30, 0, 0, 30], [0, 0, 0, 0], [7, 7, 7, 7]], float).T
    traits = Traits().fit(table, y[:4]).measure(table, y[:4])
    ratio = np.sqrt(450 / (3 / 16))
    assert traits == pytest.approx({"scale_ratio": ratio, "skewness": 0, "train_rows": 4})
