"""The usual ways to choose features. Each ranks the columns of standardized X, best first."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.spatial import KDTree
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, SelectorMixin, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.svm import l1_min_c
from sklearn.utils.validation import validate_data

from evoprep.estimators.selector.pca import standardized

_NEIGHBOURS = 5
_LEAST_REDUNDANCY = 0.001
# These are values of C, as multiples of the least one at which a column enters the model.
_PENALTIES = np.geomspace(1.2, 300, 25)
# Since version 1.8 scikit-learn takes the kind of penalty from l1_ratio.
_L1 = {"penalty": "l1"} if LogisticRegression().l1_ratio is None else {"l1_ratio": 1}


def _by_falling(merits: np.ndarray) -> np.ndarray:
    return np.argsort(-merits, kind="stable")


def mutual_information(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    """Rank by mutual information with the class. A column of two values counts as discrete."""
    binary = np.array([len(np.unique(column)) <= 2 for column in X.T])
    coded = np.where(binary, X.min(axis=0) < X, X)
    return _by_falling(mutual_info_classif(coded, y, discrete_features=binary, random_state=seed))


def f_statistics(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return each column's F statistic, up to a factor. It is finite even for a constant column."""
    classes, codes = np.unique(y, return_inverse=True)
    fitted = np.array([X[y == label].mean(axis=0) for label in classes])[codes]
    return fitted.var(axis=0) / np.maximum((X - fitted).var(axis=0), 1e-12)


def mrmr(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    """Add the column with the highest F statistic ÷ mean absolute correlation with those chosen."""
    relevance = f_statistics(X, y)
    correlations = np.maximum(np.abs(X.T @ X) / len(X), _LEAST_REDUNDANCY)
    order = [int(relevance.argmax())]
    while len(order) < min(needed, X.shape[1]):
        merits = relevance / correlations[order].mean(axis=0)
        merits[order] = -np.inf
        order.append(int(merits.argmax()))
    return np.array(order)


def l1_logistic(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    """Order columns as they enter L1-penalised models of each class against the rest."""
    labels = np.unique(y)
    targets = [y == label for label in (labels[1:] if len(labels) == 2 else labels)]
    least = min(l1_min_c(X, target, loss="log") for target in targets)
    order: dict[int, None] = {}
    for factor in _PENALTIES:
        model = LogisticRegression(C=least * factor, solver="liblinear", random_state=seed, **_L1)
        weights = np.abs([model.fit(X, target).coef_[0] for target in targets]).sum(axis=0)
        order |= dict.fromkeys(_by_falling(weights)[: np.count_nonzero(weights)].tolist())
        if len(order) >= min(needed, X.shape[1]):
            break
    return np.array(list(order | dict.fromkeys(range(X.shape[1]))))


def elimination(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    """Fit logistic regression, drop the column with the smallest weights, and repeat."""
    model = LogisticRegression(max_iter=1000)
    ranks = np.ones(X.shape[1], dtype=int)
    if X.shape[1] > needed:
        # The order of the columns that are not needed does not matter, so they go in batches.
        ranks = RFE(model, n_features_to_select=needed, step=0.05).fit(X, y).ranking_
    kept = np.flatnonzero(ranks == 1)
    if len(kept) == 1:
        return kept
    return kept[np.argsort(RFE(model, n_features_to_select=1).fit(X[:, kept], y).ranking_)]


def forest_importance(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    return _by_falling(RandomForestClassifier(random_state=seed).fit(X, y).feature_importances_)


def forest_elimination(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    """Fit a forest, drop the least important quarter of the columns, and repeat."""
    order, size = np.arange(X.shape[1]), X.shape[1]
    while size > 1:
        order[:size] = order[forest_importance(X[:, order[:size]], y, seed, needed)]
        # Each size that is needed gets a forest of its own.
        size = max(3 * size // 4, min(needed, size - 1))
    return order


def laplacian_scores(X: np.ndarray) -> np.ndarray:
    """Score each column by how much it differs between neighbouring rows; lower is better.

    This is the Laplacian score, on a graph of nearest neighbours with heat-kernel weights.
    """
    _, nearest = KDTree(X).query(X, min(_NEIGHBOURS + 1, len(X)))
    pairs = np.column_stack([np.arange(len(X)).repeat(nearest.shape[1]), nearest.ravel()])
    edges = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)
    gaps = (X[edges[:, 0]] - X[edges[:, 1]]) ** 2
    lengths = gaps.sum(axis=1)
    weights = np.exp(-lengths / (lengths.mean() or 1))
    degrees = np.bincount(edges.ravel(), weights.repeat(2))
    spread = degrees @ (X - np.average(X, axis=0, weights=degrees)) ** 2
    worst = np.full(X.shape[1], np.inf)
    return np.divide(weights @ gaps, spread, out=worst, where=np.ptp(X, axis=0) > 0)


def laplacian(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    return _by_falling(-laplacian_scores(X))


def random(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(X.shape[1])


# Each returns at least the first ``needed`` columns, or all that there are.
RANKERS: dict[str, Callable[[np.ndarray, np.ndarray, int, int], np.ndarray]] = {
    each.__name__: each
    for each in (
        mutual_information,
        mrmr,
        l1_logistic,
        elimination,
        forest_importance,
        forest_elimination,
        laplacian,
        random,
    )
}


class RankingSelector(SelectorMixin, BaseEstimator):
    """Keep the ``max_features`` columns of a numeric table that one of ``RANKERS`` puts first.

    Attributes
    ----------
    order_ : ndarray
        The positions of the kept columns, best first.
    """

    def __init__(self, ranker: str, max_features: int, random_state: Any = None) -> None:
        self.ranker = ranker
        self.max_features = max_features
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        X = standardized(validate_data(self, X, order="C"))
        order = RANKERS[self.ranker](X, y, self.random_state, self.max_features)
        self.order_ = order[: self.max_features]
        return self

    def _get_support_mask(self) -> np.ndarray:
        return np.isin(np.arange(self.n_features_in_), self.order_)
