"""What a search learns from: the columns that passed the screen, on real and synthetic rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from evoprep.estimators.classifier.constraints import Constraints
from evoprep.estimators.classifier.modern.features import Feature, column_feature
from evoprep.estimators.classifier.modern.softmax import Task, labelled, log_loss, softmax
from evoprep.estimators.classifier.modern.teacher import synthetic_rows, teacher_scores
from evoprep.estimators.groups import discounted, group_codes

_SYNTHETIC_ROWS = 2000
_MOST_DISTILLED_ROWS = 8000  # A longer table holds too little noise to need a teacher.
_LEAST_PRICE = 0.27
_USUAL_PRICE = 0.7  # It is below 1 since the screen has already charged for the choice of columns.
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
        price = min(_LEAST_PRICE + (1 - _LEAST_PRICE) * real**2, _USUAL_PRICE)
        return float(max(price, _PRICE_PER_ROW * evidence))


@dataclass(frozen=True, eq=False)
class Sample:
    """The real rows, and what the user demands of their model."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    classes: int
    groups: np.ndarray | None
    constraints: Constraints

    @property
    def task(self) -> Task:
        return labelled(self.y, self.classes, self.weights)

    def drawn(self, most: int, rng: np.random.Generator) -> Self:
        """Draw the rows to search on. Of a long table, rare classes stay whole.

        Their weights add up to the number of independent rows that they are worth.
        """
        X, y, weights, rows = self.X, self.y, self.weights, np.flatnonzero(self.weights)
        if len(rows) > most:
            counts = np.bincount(y[rows])
            fair = np.minimum(counts, most // (4 * len(counts)))
            kept = fair + (counts - fair) * (most - fair.sum()) // (counts - fair).sum()
            drawn = (rng.permutation(rows[y[rows] == label])[:n] for label, n in enumerate(kept))
            # The extreme rows are kept, so that the formula's bounds allow for outliers.
            extremes = [(column.argmin(), column.argmax()) for column in X.T]
            rows = np.intersect1d(rows, np.concatenate([*drawn, *extremes]))
            weights = weights * (counts / kept.clip(1)).take(y, mode="clip")
        if len(rows) < len(y):
            X, y, weights = X[rows], y[rows], weights[rows]
        # Unequal weights hold less evidence than equal ones, by Kish's formula.
        weights = weights * (weights.sum() / (weights @ weights))
        groups = None if self.groups is None else group_codes(self.groups[rows], len(rows))
        if groups is not None:
            weights = discounted(X, y, weights, groups)
        return replace(self, X=X, y=y, weights=weights, groups=groups)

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
