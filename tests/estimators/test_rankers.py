import numpy as np
import pytest
from scipy.sparse.csgraph import laplacian
from scipy.spatial.distance import cdist
from sklearn.datasets import load_wine
from sklearn.feature_selection import f_classif
from sklearn.neighbors import kneighbors_graph

from evoprep.estimators.rankers import RANKERS, RankingSelector, laplacian_scores


@pytest.mark.parametrize("name", sorted(RANKERS.keys() - {"laplacian", "random"}))
def test_a_supervised_ranker_finds_the_planted_columns(name):
    noise = np.random.default_rng(0).normal(size=(150, 8))
    X, labels = np.column_stack([noise, np.zeros(150)]), (noise[:, 2] + noise[:, 6] > 0).astype(int)
    selector = RankingSelector(name, 4, random_state=0).fit(X, labels)
    assert set(selector.order_[:2]) == {2, 6}
    assert np.array_equal(selector.transform(X), X[:, np.sort(selector.order_)])
    assert selector.get_support().sum() == 4


def test_mrmr_follows_its_definition():
    X, y = load_wine(return_X_y=True)
    f, r, order = f_classif(X, y)[0], np.abs(np.corrcoef(X.T)), []
    for _ in range(5):
        rest = [column for column in range(13) if column not in order]
        order.append(max(rest, key=lambda c: f[c] / (r[c, order].mean() if order else 1)))
    assert RankingSelector("mrmr", 5).fit(X, y).order_.tolist() == order


def test_laplacian_scores_follow_their_matrix_form():
    X = np.random.default_rng(0).normal(size=(60, 4))
    near, squares = kneighbors_graph(X, 5).toarray() > 0, cdist(X, X, "sqeuclidean")
    weights = (near | near.T) * np.exp(-squares / squares[near | near.T].mean())
    centred = X - np.average(X, axis=0, weights=weights.sum(axis=0))
    expected = np.diag(centred.T @ laplacian(weights) @ centred) / (
        weights.sum(axis=0) @ centred**2
    )
    scores = laplacian_scores(np.column_stack([X, np.zeros(60)]))
    np.testing.assert_allclose(scores, [*expected, np.inf])
