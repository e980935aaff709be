"""Distillation: the formula, as the student, also learns from rows that a teacher has labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

from evoprep.estimators.classifier.modern.features import Feature, column_features
from evoprep.estimators.classifier.modern.scan import highest
from evoprep.estimators.classifier.modern.softmax import (
    Softmax,
    Task,
    labelled,
    log_loss,
    softmax,
    standardize,
)
from evoprep.estimators.classifier.modern.teacher import synthetic_rows, teacher_scores
from evoprep.estimators.groups import discounted
from evoprep.gp.numerics import inner, log

_SYNTHETIC_ROWS = 2000
_MOST_DISTILLED_ROWS = 8000  # A longer table holds too little noise to need a teacher.
_SEARCH_COLUMNS = 300
_LEAST_PRICE = 0.27
_PRICE_PER_ROW = 1e-4  # The price grows with the rows, so that a long table keeps a short formula.


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """The real rows with their labels, then any synthetic ones with the teacher's probabilities."""

    columns: dict[int, Feature]  # The key is the column's position in the table.
    task: Task
    real_rows: int
    evidence: float  # It is the number of independent rows that the real ones are worth.
    teacher_loss: float = 0.0  # It is measured on the real rows, with each held out in turn.

    @property
    def has_teacher(self) -> bool:
        return bool(self.task.weights[self.real_rows :].any())

    @property
    def price(self) -> float:
        """The loss that a term must save for each nat of its cost.

        Only real rows hold noise, so the price falls with their share of the weight.
        """
        real = self.evidence / (self.evidence + self.task.weights[self.real_rows :].sum())
        return float(
            max(_LEAST_PRICE + (1 - _LEAST_PRICE) * real * real, _PRICE_PER_ROW * self.evidence)
        )

    def student_beats_teacher(self, student: Softmax, margin: float) -> bool:
        """Tell whether the student's loss on the real rows is lower by more than the margin."""
        real = Task(self.task.targets[:, : self.real_rows], self.task.weights[: self.real_rows])
        return log_loss(student.scores[:, : self.real_rows], real) + margin < self.teacher_loss

    def without_teacher(self) -> Self:
        """Return a copy in which the synthetic rows have no weight."""
        real = np.arange(len(self.task.weights)) < self.real_rows
        return replace(self, task=self.task._replace(weights=self.task.weights * real))


def _clipped(columns: dict[int, Feature]) -> np.ndarray:
    return np.array([feature.clipped for feature in columns.values()])


def training_set(
    X: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    classes: int,
    categories: Sequence[Sequence[int]],
    rng: np.random.Generator,
    groups: np.ndarray | None = None,
) -> TrainingSet:
    """Choose the columns to search, and add synthetic rows unless the table is long."""
    evidence: float = len(y)
    if groups is not None:
        weights = discounted(X, y, weights, groups)
        evidence = weights.sum()
    task, indicators = labelled(y, classes, weights), set(chain(*categories))
    cost = float(log(np.array(float(X.shape[1]))))
    columns = column_features(X, range(X.shape[1]), len(y), cost, indicators)
    if len(columns) > _SEARCH_COLUMNS:
        relevance = np.array([_relevance(feature, task) for feature in columns.values()])
        kept = np.array(list(columns))[np.sort(highest(relevance, _SEARCH_COLUMNS))]
        columns = {column: columns[column] for column in kept.tolist()}
    if not columns or len(y) > _MOST_DISTILLED_ROWS:
        return TrainingSet(columns, task, len(y), evidence)
    X, places = X[:, list(columns)], {column: place for place, column in enumerate(columns)}
    sources = np.arange(len(columns))
    for category in categories:
        together = [places[column] for column in category if column in places]
        sources[together] = min(together, default=0)
    synthetic = synthetic_rows(X, _clipped(columns), weights, sources, _SYNTHETIC_ROWS, rng)
    columns = column_features(np.vstack([X, synthetic]), list(columns), len(y), cost, indicators)
    scores = teacher_scores(_clipped(columns), y, weights, classes, rng, groups)
    targets = np.hstack([task.targets, softmax(scores[:, len(y) :])[0]])
    extended = Task(targets, np.append(weights, np.ones(_SYNTHETIC_ROWS)))
    return TrainingSet(columns, extended, len(y), evidence, log_loss(scores[:, : len(y)], task))


def _relevance(feature: Feature, task: Task) -> float:
    """Return how much the classes differ in a column's mean or in its spread."""
    views = np.array([feature.clipped, np.abs(feature.clipped - feature.clipped.mean())])
    standardize(views)
    targets = task.targets.copy()
    standardize(targets)
    return float((inner(views, targets * task.weights) ** 2).sum(axis=1).max())
