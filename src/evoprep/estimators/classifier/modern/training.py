"""What a search learns from: the columns that passed the screen, on real and synthetic rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evoprep.estimators.classifier.constraints import Constraints
from evoprep.estimators.classifier.modern.features import Feature, column_feature
from evoprep.estimators.classifier.modern.softmax import Task, labelled, log_loss, softmax
from evoprep.estimators.classifier.modern.teacher import synthetic_rows, teacher_scores

_SYNTHETIC_ROWS = 2000
_MOST_DISTILLED_ROWS = 8000  # A longer table holds too little noise to need a teacher.
_LEAST_PRICE = 0.27
_PRICE_PER_ROW = 1e-4  # The price grows with the rows, so that a long table keeps a short formula.


class TrainingSet(NamedTuple):
    """The real rows with their labels, then any synthetic ones with the teacher's probabilities."""

    columns: list[Feature]
    task: Task
    real_rows: int
    teacher_loss: float = np.inf  # It is measured on the real rows, with each held out in turn.

    @property
    def has_teacher(self) -> bool:
        return len(self.task.weights) > self.real_rows

    @property
    def price(self) -> float:
        """The loss that a term must save for each nat of its cost.

        Only real rows hold noise, so the price falls with their share of the weight.
        """
        evidence = self.task.weights[: self.real_rows].sum()
        real = evidence / self.task.weights.sum()
        return float(max(_LEAST_PRICE + (1 - _LEAST_PRICE) * real**2, _PRICE_PER_ROW * evidence))


@dataclass(frozen=True, eq=False)
class Sample:
    """The real rows to search on. Their weights add up to the independent rows they are worth."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    classes: int
    groups: np.ndarray | None
    constraints: Constraints

    @property
    def task(self) -> Task:
        return labelled(self.y, self.classes, self.weights)

    def _features(self, positions: Sequence[int], X: np.ndarray) -> list[Feature]:
        """Return the features of the columns that vary. ``X`` holds just the given ones."""
        found = (
            column_feature(position, values, len(self.y), self.constraints)
            for position, values in zip(positions, X.T, strict=True)
        )
        return [feature for feature in found if feature]

    def alone(self, positions: Sequence[int]) -> TrainingSet:
        return TrainingSet(self._features(positions, self.X[:, positions]), self.task, len(self.y))

    def distilled(self, positions: Sequence[int], rng: np.random.Generator) -> TrainingSet:
        """Add synthetic rows, unless the table is long."""
        columns, task, rows, _ = real = self.alone(positions)
        if not columns or rows > _MOST_DISTILLED_ROWS:
            return real
        positions = [feature.positions[0] for feature in columns]
        owners = [feature.family or feature for feature in columns]
        sources, X = np.array([*map(owners.index, owners)]), self.X[:, positions]
        synthetic = synthetic_rows(
            X, _clipped(columns), self.weights, sources, _SYNTHETIC_ROWS, rng
        )
        columns = self._features(positions, np.vstack([X, synthetic]))
        clipped = _clipped(columns)
        scores = teacher_scores(clipped, self.y, self.weights, self.classes, rng, self.groups)
        targets = np.hstack([task.targets, softmax(scores[:, rows:])[0]])
        extended = Task(
            targets,
            np.append(self.weights, np.ones(_SYNTHETIC_ROWS)),
        )
        return TrainingSet(columns, extended, rows, log_loss(scores[:, :rows], task))


def _clipped(columns: list[Feature]) -> np.ndarray:
    return np.array([feature.clipped for feature in columns])
