"""Classifiers that the saved model is compared with. Each takes weights, and states chances."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from evoprep.advise.candidates import Regression
from evoprep.advise.validation import fitted
from evoprep.estimators.selector.forest import Forest
from evoprep.estimators.weights import resampled

NEIGHBOURS, TREES = 5, 100


@dataclass(eq=False, repr=False)
class RandomForest(ClassifierMixin, BaseEstimator):
    """The selector's forest, which follows scikit-learn's in a fortieth of its time."""

    random_state: Any = None

    def fit(self, X: Any, y: np.ndarray, sample_weight: Any = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.rows_, self.size_ = resampled(np.asarray(X), codes, sample_weight), len(y)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Grow the trees, which are not kept, and count their votes."""
        seed, new = self.random_state, np.asarray(X)
        forest = Forest(*self.rows_, new, n_trees=TREES, seed=seed, n_drawn=self.size_)
        votes = forest.votes(np.arange(new.shape[1]))
        return votes / votes.sum(axis=1, keepdims=True)


class Neighbours(ClassifierMixin, BaseEstimator):
    """Nearest neighbours with one more vote, shared by the classes, so that no chance is zero."""

    def fit(self, X: Any, y: np.ndarray, sample_weight: Any = None) -> Self:
        self.rows_ = np.asarray(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        weights = 1 if sample_weight is None else sample_weight[:, None]
        self.votes_ = np.eye(len(self.classes_))[codes] * weights
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        # scikit-learn's search would spend most of its time on checks.
        centre = self.rows_.mean(axis=0)
        rows, count = self.rows_ - centre, min(NEIGHBOURS, len(self.rows_))
        lengths, nearest = (rows**2).sum(axis=1), []
        for part in np.array_split(np.asarray(X) - centre, 1 + len(X) * len(rows) // 10**6):
            nearest += [np.argpartition(lengths - 2 * part @ rows.T, count - 1)[:, :count]]
        votes = self.votes_[np.vstack(nearest)].sum(axis=1) + self.votes_.mean(axis=0)
        return votes / votes.sum(axis=1, keepdims=True)


@dataclass(eq=False, repr=False)
class Calibrated(ClassifierMixin, BaseEstimator):
    """Give probabilities to a classifier that has only scores, by logistic regression on them."""

    classifier: Any
    teacher: Any = None  # A projection starts from this formula's terms.

    def fit(self, X: Any, y: np.ndarray, groups: Any = None, sample_weight: Any = None) -> Self:
        keys = {"groups": groups, "sample_weight": sample_weight, "_teacher": self.teacher}
        self.classifier_ = fitted(clone(self.classifier), X, y, **keys)
        self.regression_ = Regression().fit(self._scores(X), y, sample_weight)
        self.classes_ = self.regression_.classes_
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.regression_.predict_proba(self._scores(X))

    def _scores(self, X: Any) -> np.ndarray:
        return self.classifier_.decision_function(X).reshape(len(X), -1)
