"""What an approach must choose, chosen in inner folds of its training rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from evoprep.advise.goal import Answers, Goal, first_best, joined
from evoprep.datasets.dataset import Split

_BATCHES = 5


@dataclass(eq=False, repr=False)
class Tuned(ClassifierMixin, BaseEstimator):
    """The best of some classifiers, with the threshold that the goal needs.

    ``validation_`` holds both of the goal's scores on a few batches of the inner held-out rows.
    """

    candidates: list[Any]
    goal: Goal
    inner: Sequence[Split] = ()

    def fit(self, X: Any, y: np.ndarray) -> Self:
        self.best_ = 0
        self.cutoffs_: list[float] | None = None
        self.validation_: list[list[float]] = []
        if self.inner:
            self._validate(X, y)
        self.estimator_ = _fitted(self.candidates[self.best_], X, y)
        self._asked: Any = None
        return self

    def _validate(self, X: Any, y: np.ndarray) -> None:
        goal, truth = self.goal, np.concatenate([y[held] for _, held in self.inner])
        trials, table = [], getattr(X, "iloc", X)
        for candidate in self.candidates:
            fits = [(_fitted(candidate, table[rows], y[rows]), held) for rows, held in self.inner]
            answers = joined([answers_of(fit, table[held], goal) for fit, held in fits])
            cutoffs = goal.cutoffs(answers, truth)
            trials.append((answers.cut(cutoffs), cutoffs))
        scores = [goal.score(goal.chooses_by, answers, truth) for answers, _ in trials]
        self.best_ = first_best(scores)
        (answers, self.cutoffs_), self.score_ = trials[self.best_], scores[self.best_]
        by_class, batches = np.argsort(truth, kind="stable"), min(_BATCHES, len(truth))
        for rows in (by_class[start::batches] for start in range(batches)):
            self.validation_.append(
                [goal.score(m, answers.at(rows), truth[rows]) for m in goal.both]
            )

    def answers(self, X: Any) -> Answers:
        # Each metric asks about the same rows.
        if X is not self._asked:
            self._asked = X
            self._answers = answers_of(self.estimator_, X, self.goal).cut(self.cutoffs_)
        return self._answers


def _fitted(estimator: Any, X: Any, y: np.ndarray) -> Any:
    # Such as that a solver has not converged, which its score shows.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return clone(estimator).fit(X, y)


def answers_of(fitted: Any, X: Any, goal: Goal) -> Answers:
    return goal.answers(fitted.predict_proba(X), fitted.classes_)
