"""Choosing among classifiers, and choosing a threshold, in inner folds of the training rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import has_fit_parameter

from evoprep.advise.goal import Answers, Goal, first_best, pooled
from evoprep.core.errors import InputError
from evoprep.datasets.dataset import Dataset, Split
from evoprep.experiment.method import Fit, Method
from evoprep.experiment.predictions import Predictions
from evoprep.experiment.run import run

INNER_FOLDS = 3


def usable_folds(dataset: Dataset, count: int, seeds: Sequence[int]) -> list[list[Split]]:
    """Return each repeat's folds that can be fitted and scored; with too few rows, none."""
    try:
        # scikit-learn warns when a small class is missing from some fold.
        with warnings.catch_warnings(action="ignore"):
            repeats = dataset.repeated_folds(count, seeds)
    except InputError:
        return [[]]
    # Uneven groups or times can leave a fold empty, or its training rows with one class.
    classes = min(len(np.unique(dataset.y)), 2)
    return [
        [each for each in folds if len(each.test) and len(set(dataset.y[each.train])) >= classes]
        for folds in repeats
    ]


def inner_folds(dataset: Dataset, seed: int, count: int = INNER_FOLDS) -> Dataset:
    """Keep ``count`` of the inner folds: the last, which in time have the most rows to fit."""
    folds = usable_folds(dataset, INNER_FOLDS, [seed])[0][::-1][:count] if count else []
    return dataset.with_splits(dict(enumerate(folds)))


def answers_of(
    chances: np.ndarray, classes: Any, dataset: Dataset, split: Any, goal: Goal
) -> Answers:
    """Put a classifier's chances beside the classes and weights of a split's test rows."""
    test, weights = dataset.splits[split].test, dataset.weights
    return goal.answers(
        chances, classes, dataset.y[test], weights if weights is None else weights[test]
    )


def recorded(said: Predictions, dataset: Dataset, split: Any, goal: Goal) -> Answers:
    answers = answers_of(said["predict_proba"], said["classes"], dataset, split, goal)
    return answers._replace(predicted=said["predict"])


def held_out(
    candidates: Sequence[Any], dataset: Dataset, goal: Goal, seed: int, steps: Any = ()
) -> list[list[Answers]]:
    """Return what each candidate says of each split's test rows."""
    if not dataset.splits:
        return [[] for _ in candidates]
    methods = [
        Method(str(at), each, None, steps, ("predict_proba",)) for at, each in enumerate(candidates)
    ]
    answers: dict[str, list[Answers]] = {method.name: [] for method in methods}
    for fit in run(dataset, methods, lambda *_: seed).itertuples():
        answers[fit.method].append(recorded(fit.predictions, dataset, fit.split, goal))
    return list(answers.values())


@dataclass(frozen=True)
class Validation:
    """The best of some candidates in the inner folds. Without any folds, it is the first."""

    goal: Goal
    best: int = 0
    cutoffs: list[float] | None = None
    summary: dict[str, float] = field(default_factory=dict)  # Two columns of runs.csv.
    folds: Sequence[Answers] = ()  # What the best candidate said.

    def scores(self, fit: Fit, chances: np.ndarray, classes: Any) -> dict[str, float]:
        """Score the chances that a classifier gives a split's test rows, with the threshold."""
        answers = answers_of(chances, classes, fit.dataset, fit.split, self.goal)
        return self.goal.scores(self.goal.decided(answers, self.cutoffs)) | self.summary

    def by_fold(self, metric: str) -> np.ndarray:
        decided = (self.goal.decided(answers, self.cutoffs) for answers in self.folds)
        return np.array([self.goal.score(metric, answers) for answers in decided])


def best_of(by_candidate: Sequence[Sequence[Answers]], goal: Goal) -> Validation:
    """Give each candidate its best threshold, and choose one."""
    if not by_candidate[0]:
        return Validation(goal)
    trials = []
    for at, folds in enumerate(by_candidate):
        cutoffs = goal.cutoffs(answers := pooled(folds))
        score = goal.score(goal.chooses_by, goal.decided(answers, cutoffs))
        summary = {"validation": score, "validation_rows": len(answers.y)}
        trials.append(Validation(goal, at, cutoffs, summary, folds))
    return trials[first_best([each.summary["validation"] for each in trials])]


@dataclass(eq=False, repr=False)
class Tuned(BaseEstimator):
    """The best of some classifiers, with the threshold that the goal needs.

    It validates in ``folds`` of the inner folds, or in all of them if it must tune a threshold.
    """

    candidates: Sequence[Any]
    goal: Goal
    folds: int = 0
    random_state: Any = None

    def fit(
        self, X: Any, y: Any, groups: Any = None, times: Any = None, sample_weight: Any = None
    ) -> Self:
        seed, folds = self.random_state, INNER_FOLDS if self.goal.needs_threshold else self.folds
        inner = inner_folds(
            Dataset("training", X, y, {}, groups, times, sample_weight), seed, folds
        )
        self.validation_ = best_of(held_out(self.candidates, inner, self.goal, seed), self.goal)
        best = Method("", self.candidates[self.validation_.best]).seeded(seed)
        self.estimator_ = fitted(best, X, y, groups=groups, sample_weight=sample_weight)
        return self


def fitted(estimator: Any, X: Any, y: np.ndarray, **keys: Any) -> Any:
    """Fit an estimator with those of the ``keys``, such as groups, that it takes."""
    return estimator.fit(X, y, **{k: keys[k] for k in keys if has_fit_parameter(estimator, k)})
