"""Choosing among classifiers, and choosing a threshold, in inner folds of the training rows."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from evoprep.advise.goal import Answers, Goal, first_best
from evoprep.core.errors import InputError
from evoprep.datasets.dataset import Dataset, Split
from evoprep.experiment.method import Method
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


def pooled(predictions: Sequence[Predictions], goal: Goal) -> tuple[Answers, np.ndarray]:
    """Return what several fits said of their test rows, and those rows' classes."""
    chances = [goal.answers(each["predict_proba"], each["classes"])[0] for each in predictions]
    predicted, y = (np.concatenate([p[key] for p in predictions]) for key in ("predict", "truth"))
    return Answers(np.concatenate(chances), predicted), y


@dataclass(frozen=True)
class Validation:
    """The best of some candidates in the inner folds. Without any folds, it is the first."""

    goal: Goal
    best: int = 0
    cutoffs: list[float] | None = None
    summary: dict[str, float] = field(default_factory=dict)  # Two columns of runs.csv.
    predictions: Sequence[Predictions] = ()  # Those of the best candidate, by fold.
    details: Sequence[dict[str, Any]] = ()

    def scores(self, fitted: Any, X: Any, y: np.ndarray) -> dict[str, float]:
        """Score a classifier on new rows, with the threshold."""
        answers = self.goal.answers(fitted.predict_proba(X), fitted.classes_)
        return self.goal.scores(self.goal.decided(answers, self.cutoffs), y) | self.summary

    def by_fold(self) -> pd.DataFrame:
        goal, folds = self.goal, (pooled([each], self.goal) for each in self.predictions)
        return pd.DataFrame(goal.scores(goal.decided(said, self.cutoffs), y) for said, y in folds)


def inner_folds(dataset: Dataset, seed: int, count: int = INNER_FOLDS) -> Dataset:
    """Keep ``count`` of the inner folds: the last, which in time have the most rows to fit."""
    folds = usable_folds(dataset, INNER_FOLDS, [seed])[0][::-1][:count] if count else []
    return dataset.with_splits(dict(enumerate(folds)))


def validate(
    candidates: Sequence[Any], dataset: Dataset, goal: Goal, seed: int, **options: Any
) -> Validation:
    """Give each candidate its best threshold, and choose one. ``options`` go to ``Method``."""
    if not dataset.splits:
        return Validation(goal)
    options["responses"] = ("predict_proba",)
    methods = [Method(str(at), each, **options) for at, each in enumerate(candidates)]
    trials = []
    for name, fits in run(dataset, methods, lambda *_: seed).groupby("method", sort=False):
        predictions, details = list(fits["predictions"]), list(fits["details"])
        answers, y = pooled(predictions, goal)
        cutoffs = goal.cutoffs(answers, y)
        score = goal.score(goal.chooses_by, goal.decided(answers, cutoffs), y)
        summary = {"validation": score, "validation_rows": len(y)}
        trials.append(Validation(goal, int(str(name)), cutoffs, summary, predictions, details))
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

    def fit(self, X: Any, y: np.ndarray, groups: Any = None, times: Any = None) -> Self:
        seed, folds = self.random_state, INNER_FOLDS if self.goal.needs_threshold else self.folds
        dataset = inner_folds(Dataset("training", X, y, groups=groups, times=times), seed, folds)
        self.validation_ = validate(self.candidates, dataset, self.goal, seed)
        self.estimator_ = Method("", self.candidates[self.validation_.best]).seeded(seed).fit(X, y)
        return self
