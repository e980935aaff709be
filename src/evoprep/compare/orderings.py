"""Today's usual ways to choose features. Each orders the columns of standardized X, best first."""

from collections.abc import Callable

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.svm import l1_min_c

from evoprep.compare.laplacian import laplacian_scores

_LEAST_REDUNDANCY = 0.001
_PENALTIES = np.geomspace(1.2, 300, 25)  # C, as a multiple of the least at which a column enters
# Since version 1.8 scikit-learn takes the kind of penalty from l1_ratio.
_L1 = {"penalty": "l1"} if LogisticRegression().l1_ratio is None else {"l1_ratio": 1}


def _by_falling(merits: np.ndarray) -> np.ndarray:
    return np.argsort(-merits, kind="stable")


def _information(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Each column's mutual information with the class: counted if it has two values."""
    binary = np.array([len(np.unique(column)) <= 2 for column in X.T])
    coded = np.where(binary, X.min(axis=0) < X, X)
    return mutual_info_classif(coded, y, discrete_features=binary, random_state=seed)


def mutual_information(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    return _by_falling(_information(X, y, seed))


def mrmr(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    """Add the column with the highest F statistic ÷ mean absolute correlation with those chosen."""
    means = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])
    fitted = means[np.unique(y, return_inverse=True)[1]]
    # The F statistic but for a factor that all columns share, and finite for a constant column.
    relevance = fitted.var(axis=0) / np.maximum((X - fitted).var(axis=0), 1e-12)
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
    if X.shape[1] > needed:  # far from the sizes asked for, a twentieth goes at a time
        ranks = RFE(model, n_features_to_select=needed, step=0.05).fit(X, y).ranking_
    kept = np.flatnonzero(ranks == 1)
    if len(kept) == 1:
        return kept
    return kept[np.argsort(RFE(model, n_features_to_select=1).fit(X[:, kept], y).ranking_)]


def forest_importance(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    return _by_falling(RandomForestClassifier(random_state=seed).fit(X, y).feature_importances_)


def laplacian(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    return _by_falling(-laplacian_scores(X))


def random(X: np.ndarray, y: np.ndarray, seed: int, needed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(X.shape[1])


# Each returns at least the first ``needed`` columns, or all that there are.
ORDERINGS: dict[str, Callable[[np.ndarray, np.ndarray, int, int], np.ndarray]] = {
    each.__name__: each
    for each in (
        mutual_information,
        mrmr,
        l1_logistic,
        elimination,
        forest_importance,
        laplacian,
        random,
    )
}
