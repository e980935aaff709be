"""Adding, dropping and exchanging terms on a quadratic approximation of the loss.

One pass over the rows gives the approximation. After that, a move costs the same on any table.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from evoprep.estimators.classifier.modern.softmax import Softmax, precisions, weighted_grams
from evoprep.estimators.classifier.modern.terms import Term, design_of, overlaps
from evoprep.gp.numerics import inner, sweep

_LEAST_PROFIT = 0.02  # A move must gain this many nats.


class TermList(NamedTuple):
    terms: list[Term]
    model: Softmax


class Stepwise:
    """A choice from a pool: the intercept at 0, then a model's terms, then the candidates.

    Unless ``overlapping``, no move lets lone ramps overlap.
    """

    def __init__(self, start: TermList, candidates: Iterable[Term], overlapping: bool) -> None:
        self._model = model = start.model
        self.pool: list[Term] = [(), *dict.fromkeys([*start.terms, *candidates])]
        scores, known = model.coefficients.shape
        size = len(self.pool)
        self._design = model.design
        if size > known:
            self._design = np.vstack([model.design, design_of(self.pool[known:])[0]])
        self._clashes = np.zeros((size, size), dtype=int)
        if not overlapping:
            self._clashes[1:, 1:] = overlaps(self.pool[1:])
        # What raises one score lowers the others, which the scores' own curvatures leave out.
        grams = weighted_grams(self._design, model.curvatures * (scores / max(scores - 1, 1)))
        targets = (grams[:, :, :known] * model.coefficients[:, None, :]).sum(axis=2)
        targets += inner(model.residuals, self._design)
        self._swept = np.zeros((scores, size + 1, size + 1))
        self._swept[:, :-1, :-1] = grams + np.diag(precisions(model.precision, size))
        self._swept[:, :-1, -1] = self._swept[:, -1, :-1] = targets
        self.chosen = np.zeros(size, dtype=bool)
        self.toggle(range(known))

    def copy(self) -> Self:
        other = copy(self)
        other._swept, other.chosen = self._swept.copy(), self.chosen.copy()
        return other

    def toggle(self, indices: Iterable[int]) -> None:
        for index in indices:
            sweep(self._swept, int(index))
            self.chosen[index] ^= True

    def total(self, costs: np.ndarray) -> float:
        """Return the loss, but for a constant, plus the chosen terms' costs."""
        return float(self._swept[:, -1, -1].sum() / 2 + costs[self.chosen].sum())

    def _moves(self, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each move's gain and the cost that it saves, and its two positions in the pool.

        A move has a term that leaves and one that joins. Position 0 stands for none.
        """
        leaving, joining = np.flatnonzero(self.chosen), np.append(0, np.flatnonzero(~self.chosen))
        diagonal, right = np.diagonal(self._swept, axis1=1, axis2=2), self._swept[:, -1]
        variances, weights = -diagonal[:, leaving, None], right[:, leaving, None]
        variances[:, 0] = np.inf
        shared = self._swept.take(leaving, axis=1).take(joining, axis=2)
        freed = shared / variances
        slopes = right[:, None, joining] + freed * weights
        gains = (slopes * slopes / (np.abs(diagonal[:, None, joining]) + freed * shared)).sum(
            axis=0
        )
        gains[:, 0] = 0
        gains = (gains - (weights * weights / variances).sum(axis=0)) / 2
        clashes = self._clashes[leaving[:, None], joining]
        gains[clashes.sum(axis=0) > clashes] = -np.inf
        pairs = np.stack(np.broadcast_arrays(leaving[:, None], joining), axis=-1)
        return gains.ravel(), (costs[leaving, None] - costs[joining]).ravel(), pairs.reshape(-1, 2)

    def improve(self, costs: np.ndarray, moves: int, most_terms: int) -> None:
        """Make the moves that lower the loss plus the costs most, one by one."""
        for _ in range(moves):
            gains, savings, pairs = self._moves(costs)
            profits = gains + savings
            if self.chosen.sum() > most_terms:
                profits[pairs[:, 0] == 0] = 0
            if not profits.max() > _LEAST_PROFIT:
                break
            self.toggle(filter(None, pairs[profits.argmax()]))

    def shrink(self, sizes: Sequence[int], limit: int, moves: int = 0, add: bool = False) -> None:
        """Get within a limit by the least loss per size saved, then make the best moves there."""
        costs = np.array([0, *sizes])
        while costs[self.chosen].sum() > limit:
            gains, savings, pairs = self._moves(costs)
            useful = np.minimum(savings, costs[self.chosen].sum() - limit).clip(1)
            self.toggle(
                filter(None, pairs[np.where(savings > 0, gains / useful, -np.inf).argmax()])
            )
        for _ in range(moves):
            gains, savings, pairs = self._moves(costs)
            gains[costs[self.chosen].sum() - savings > limit] = 0
            if not add:
                gains[pairs[:, 0] == 0] = 0
            if not gains.max() > _LEAST_PROFIT:
                break
            self.toggle(filter(None, pairs[gains.argmax()]))

    def refitted(self) -> TermList:
        """Return the chosen terms, fitted to the true loss."""
        before, after = np.zeros_like(self._swept[:, -1, :-1]), self._swept[:, -1, :-1]
        before[:, : len(self._model.design)] = self._model.coefficients
        design, starts = self._design[self.chosen], []
        # Far from where it was made, the approximation overshoots.
        for share in 1, 0.5, 0:
            start = (before + share * (after - before))[:, self.chosen]
            start -= start.mean(axis=0) if len(start) > 1 else 0
            starts.append(replace(self._model, design=design, coefficients=start))
            if starts[-1].loss < self._model.loss:
                break
        terms = [self.pool[index] for index in np.flatnonzero(self.chosen)[1:]]
        chosen = np.flatnonzero(self.chosen)
        covariances = -np.ascontiguousarray(self._swept[:, chosen[:, None], chosen])
        return TermList(terms, min(starts, key=lambda model: model.loss).fitted(covariances))
