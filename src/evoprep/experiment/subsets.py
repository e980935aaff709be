"""What the studies of feature selection share: random subsets, and testing a subset."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.neighbors import KNeighborsClassifier

from evoprep.core.correlation import rank_correlation
from evoprep.core.seeds import derive_seed
from evoprep.estimators.selector.forest import Forest
from evoprep.estimators.selector.objectives import is_loss
from evoprep.estimators.selector.pca import standardized

# The positions of some columns, in ascending order.
Subset = tuple[int, ...]
Rows = tuple[np.ndarray, np.ndarray]


def as_subset(positions: Iterable[int]) -> Subset:
    return tuple(sorted(map(int, positions)))


def best_at(front: pd.DataFrame, limit: int) -> Subset:
    """Return the best subset of at most ``limit`` features on a ``front_`` with size minimised.

    It is empty if the front has no subset that small.
    """
    return max(front["features"][front["size"] <= limit], key=len, default=())


class RandomSubsets(BaseEstimator):
    """Draw ``subsets_``, one of each of the ``sizes``, without looking at the rows."""

    def __init__(self, sizes: Sequence[int], random_state: int | None = None) -> None:
        self.sizes = sizes
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        rng = np.random.default_rng(self.random_state)
        self.subsets_ = [as_subset(rng.permutation(X.shape[1])[:size]) for size in self.sizes]
        return self


class SubsetTester:
    """Gives the test accuracy of a classifier that learns from a subset of the columns.

    The columns are standardized on the training rows, and no subset is tested twice.
    """

    def __init__(self, train: Rows, test: Rows, n_trees: int, seed: int) -> None:
        (X_train, self._y_train), (X_test, self._y_test) = train, test
        self._X_train, self._X_test = standardized(X_train), standardized(X_test, like=X_train)
        seed = derive_seed(seed, "test")
        self._trees = Forest(self._X_train, self._y_train, self._X_test, n_trees=n_trees, seed=seed)
        self.forest, self.neighbours = cache(self._forest), cache(self._neighbours)

    def _forest(self, subset: Subset) -> float:
        """With no features, predict the majority class of the training rows."""
        majority = np.bincount(self._y_train).argmax()
        predicted = self._trees.predict(np.array(subset)) if subset else majority
        return float(np.mean(predicted == self._y_test))

    def _neighbours(self, subset: Subset) -> float:
        classifier = KNeighborsClassifier().fit(self._X_train[:, subset], self._y_train)
        return float(classifier.score(self._X_test[:, subset], self._y_test))


def proxy_correlation(
    objective: str, scores: Iterable[float], accuracies: Iterable[float]
) -> float:
    """Return the rank correlation of a better score with test accuracy, or NaN if undefined."""
    merits = pd.Series(list(scores)) * (-1 if is_loss(objective) else 1)
    return rank_correlation(merits, pd.Series(list(accuracies)))
