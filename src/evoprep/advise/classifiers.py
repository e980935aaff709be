"""The classifiers that the advice tries, each with probabilities and a fair chance."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline

from evoprep.advise.boosting import boosted
from evoprep.compare.baselines import BASELINES
from evoprep.estimators.classifier.modern.softmax import (
    fit_softmax,
    labelled,
    softmax,
    standardize,
    with_intercept,
)
from evoprep.estimators.selector.forest import Forest
from evoprep.gp.numerics import matmul

NEIGHBOURS = 5
TREES = 100
USUAL_SCALING = "zscore"
# scikit-learn's C, from its default outwards, so that a tie keeps the default.
PENALTIES = (1.0, 0.1, 0.01, 10.0)


def small_tree() -> Any:
    return make_pipeline(Ranks(), BASELINES["tree"].estimator)


def logistic_regressions() -> list[Any]:
    regression = BASELINES["logistic"].estimator
    return [clone(regression).set_params(logisticregression__C=c) for c in PENALTIES]


class Ranks(TransformerMixin, BaseEstimator):
    """Replace each value by its place among the distinct values of the training rows.

    Trees see only the order of values, but lose it in tiny steps and in huge numbers.
    """

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        self.values_ = [np.unique(column) for column in np.asarray(X).T]
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        pairs = zip(np.asarray(X).T, self.values_, strict=True)
        return np.column_stack([np.interp(x, seen, np.arange(len(seen))) for x, seen in pairs])


class _Lazy(ClassifierMixin, BaseEstimator):
    """A classifier that keeps its training rows, and does its work when it is asked."""

    def fit(self, X: ArrayLike, y: np.ndarray) -> Self:
        self.X_ = np.asarray(X, float)
        self.classes_, self.y_ = np.unique(y, return_inverse=True)
        return self


@dataclass(eq=False, repr=False)
class RandomForest(_Lazy):
    random_state: int | None = None

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        known, new = map(Ranks().fit(self.X_).transform, (self.X_, X))
        forest = Forest(known, self.y_, new, n_trees=TREES, seed=self.random_state or 0)
        return forest.votes(np.arange(known.shape[1]))


class Boosting(_Lazy):
    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        return boosted(self.X_, self.y_, np.asarray(X, float))


class Neighbours(_Lazy):
    """Nearest neighbours, with one more vote shared out by the classes' sizes."""

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        count, sizes = min(NEIGHBOURS, len(self.y_)), np.bincount(self.y_)
        search = NearestNeighbors(n_neighbors=count).fit(self.X_)
        nearest = self.y_[search.kneighbors(np.asarray(X, float), return_distance=False)]
        votes = (nearest[:, :, None] == np.arange(len(sizes))).sum(axis=1)
        return (votes + sizes / sizes.sum()) / (count + 1)


@dataclass(eq=False, repr=False)
class Calibrated(ClassifierMixin, BaseEstimator):
    """Probabilities for a classifier that has only scores, by logistic regression on them."""

    estimator: Any

    def fit(self, X: ArrayLike, y: np.ndarray) -> Self:
        self.estimator_ = clone(self.estimator).fit(X, y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        scores = self._scores(X)
        self.means_, self.scales_ = standardize(scores)
        task = labelled(codes, len(self.classes_), np.ones(len(y)))
        self.coefficients_ = fit_softmax(with_intercept(scores), task).coefficients
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        design = with_intercept(((self._scores(X).T - self.means_) / self.scales_).T)
        chances = softmax(matmul(self.coefficients_, design))[0]
        return (np.vstack([1 - chances, chances]) if len(chances) == 1 else chances).T

    def _scores(self, X: ArrayLike) -> np.ndarray:
        """Return a row for each score."""
        return np.array(self.estimator_.decision_function(X).T, float, order="C", ndmin=2)
