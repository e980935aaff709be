import numpy as np
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evoprep.datasets.dataset import Dataset, Split
from evoprep.estimators.rankers import RankingSelector
from evoprep.estimators.selector.objectives import SharedObjective
from evoprep.experiment.run import run
from evoprep.studies.suite.selection import filled, methods

X, y = load_wine(return_X_y=True)
CONFIG = {"sizes": [3], "population": 6, "generations": 2, "proxy_subsets": 5, "methods": []}


def test_a_subset_is_scored_on_rows_scaled_like_the_training_rows():
    split = Split.from_mask(np.arange(len(y)) % 2 == 0)
    shifted = X.copy()
    shifted[split.test] += X.std(axis=0)
    wine = Dataset("wine", shifted, y, {0: split})
    mrmr = [method for method in methods(CONFIG) if method.name == "mrmr"]
    model = make_pipeline(RankingSelector("mrmr", 3), StandardScaler(), KNeighborsClassifier())
    expected = model.fit(*wine.rows(split.train)).score(*wine.rows(split.test))
    assert run(wine, mrmr, lambda *_: 0)["details"][0]["neighbours/3"] == expected


def test_a_subset_is_filled_up_with_the_best_additions():
    objective = SharedObjective("pca_loss").on(X, y, seed=0)
    best = min(range(1, 13), key=lambda column: objective.score(np.array([0, column])))
    assert filled((0,), 2, objective) == (0, best)
    assert filled((0,), 20, objective) == tuple(range(13))
