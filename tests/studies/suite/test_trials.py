import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.feature_selection import f_classif
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from evoprep import GPClassifier
from evoprep.compare.orderings import ORDERINGS, mrmr
from evoprep.compare.projections import LinearProjection
from evoprep.studies.suite import plan
from evoprep.studies.suite.paper_gp import PaperRun
from evoprep.studies.suite.subsets import Evolved, Ordered
from evoprep.studies.suite.traits import Traits

X, y = load_wine(return_X_y=True)
TRAIN, TEST = (X[::2], y[::2]), (X[1::2], y[1::2])


def test_a_run_of_the_papers_gp_is_the_public_estimators():
    public = GPClassifier(30, 20, preset="paper", random_state=3).fit(*TRAIN)
    assert PaperRun(30, 20, 3).fit(*TRAIN).measure(*TEST)["accuracy"] == public.score(*TEST)


@pytest.mark.parametrize("name", plan.ORDERINGS[:-2])
def test_a_supervised_ordering_finds_the_planted_columns(name):
    noise = np.random.default_rng(0).normal(size=(150, 8))
    labels = (noise[:, 2] + noise[:, 6] > 0).astype(int)
    order = ORDERINGS[name](np.column_stack([noise, np.zeros(150)]), labels, 0, 4)
    assert set(order[:2]) == {2, 6}
    assert len(set(order)) == len(order) >= 4


def test_mrmr_follows_its_definition():
    Z = StandardScaler().fit_transform(X)
    f, r, order = f_classif(Z, y)[0], np.abs(np.corrcoef(Z.T)), []
    for _ in range(5):
        rest = [column for column in range(13) if column not in order]
        order.append(max(rest, key=lambda c: f[c] / (r[c, order].mean() if order else 1)))
    assert mrmr(Z, y, 0, 5).tolist() == order


def test_a_subset_is_scored_on_rows_scaled_like_the_training_rows():
    trial = Ordered("mrmr", [3]).fit(*TRAIN)
    columns, scaler = list(trial.subsets_["3"]), StandardScaler().fit(TRAIN[0])
    shifted = TEST[0] + X.std(axis=0)
    model = KNeighborsClassifier().fit(scaler.transform(TRAIN[0])[:, columns], TRAIN[1])
    expected = model.score(scaler.transform(shifted)[:, columns], TEST[1])
    assert trial.measure(shifted, TEST[1])["neighbours/3"] == expected


def test_an_evolved_subset_is_filled_up_to_each_size():
    subsets = Evolved("silhouette", [4, 20], 6, 2).fit(*TRAIN).subsets_
    assert set(subsets["at_most_4"]) < set(subsets["4"])
    assert (len(subsets["4"]), len(subsets["20"])) == (4, 13)


def test_a_projection_has_no_more_dimensions_than_there_are():
    widths = [LinearProjection(kind, 3).fit_transform(*TRAIN).shape[1] for kind in ("pca", "lda")]
    assert widths == [3, 2]
    assert LinearProjection("pca", 3).fit_transform(X[:, :2], y).shape[1] == 2


def test_traits_pass_over_constant_columns_and_skewness_over_indicators():
    table = np.array([[0, 0, 0, 1], [-30, 0, 0, 30], [0, 0, 0, 0], [7, 7, 7, 7]], float).T
    traits = Traits().fit(table, y[:4]).measure(table, y[:4])
    ratio = np.sqrt(450 / (3 / 16))
    assert traits == pytest.approx({"scale_ratio": ratio, "skewness": 0, "train_rows": 4})
