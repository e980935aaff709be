"""Adding, dropping and exchanging terms on a quadratic approximation of the loss.

One pass over the rows gives the approximation. After that, a move costs the same on any table.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from evoprep.estimators.classifier.modern.softmax import Softmax, precisions, weighted_grams
from evoprep.estimators.classifier.modern.terms import Term, design_of, overlaps, sign_of

_LEAST_PROFIT = 0.02  # A move must gain this many nats.


class TermList(NamedTuple):
    terms: list[Term]
    model: Softmax

    def without(self, places: Sequence[int] | np.ndarray) -> Self:
        kept = np.delete(np.arange(len(self.terms)), places)
        return type(self)([self.terms[place] for place in kept], self.model.keeping(kept))

    def pruned(self) -> Self:
        """Drop the terms whose weights a direction holds at zero."""
        idle = np.flatnonzero(np.abs(self.model.coefficients[:, 1:]).max(axis=0) < 1e-9)
        return self.without(idle) if len(idle) else self


class Stepwise:
    """A choice from a pool: the intercept at 0, then a model's terms, then the candidates.

    ``chosen`` marks it. No move lets lone ramps overlap.
    """

    def __init__(self, start: TermList, candidates: Iterable[Term]) -> None:
        self._model = model = start.model
        self.pool: list[Term] = [(), *dict.fromkeys([*start.terms, *candidates])]
        (scores, known), size = model.coefficients.shape, len(self.pool)
        self._design = np.vstack(
            [model.design, design_of(self.pool[known:], len(model.design[0]))[0]]
        )
        self._signs = np.array([sign_of(term) for term in self.pool])
        self._clashes = np.pad(overlaps(self.pool[1:]), (1, 0))
        # What raises one score lowers the others, which the scores' own curvatures leave out.
        grams = weighted_grams(self._design, model.curvatures * (scores / max(scores - 1, 1)))
        self._targets = (grams[:, :, :known] @ model.coefficients[:, :, None])[:, :, 0]
        self._targets += model.residuals @ self._design.T
        self._hessians = grams + np.diag(precisions(model.precision, size))
        self.chosen = np.arange(size) < known
        self._solutions: dict[bytes, tuple[np.ndarray, np.ndarray]] = {}

    def _solved(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the chosen terms' weights for each score, and their covariances."""
        if (key := self.chosen.tobytes()) not in self._solutions:
            at = np.flatnonzero(self.chosen)
            covariances = np.linalg.inv(self._hessians[:, at[:, None], at])
            self._solutions[key] = (covariances @ self._targets[:, at, None])[:, :, 0], covariances
        return self._solutions[key]

    def total(self, costs: np.ndarray) -> float:
        """Return the loss, but for a constant, plus the chosen terms' costs."""
        gain = np.vdot(self._solved()[0], self._targets[:, self.chosen]) / 2
        return float(costs[self.chosen].sum() - gain)

    def _moves(self, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return each move's gain, and the cost that it saves.

        A move has a row for the chosen term that leaves, and a column for the term that joins.
        The first of each, the intercept's, stands for none.
        """
        weights, covariances = self._solved()
        overlap = self._hessians[:, self.chosen]
        shared = covariances @ overlap
        slopes = self._targets - (weights[:, None] @ overlap)[:, 0]
        novel = np.diagonal(self._hessians, axis1=1, axis2=2) - (shared * overlap).sum(axis=1)
        inverses = 1 / np.diagonal(covariances, axis1=1, axis2=2)
        inverses[:, 0] = 0
        freed = shared * inverses[:, :, None]
        slopes = slopes[:, None] + freed * weights[:, :, None]
        joining = slopes / (np.abs(novel)[:, None] + freed * shared + 1e-9)
        gains = (slopes * joining).sum(axis=0)
        gains[(joining[0] * self._signs < 0) | self.chosen] = -np.inf
        gains[:, 0] = 0
        clashes = self._clashes[self.chosen]
        gains[clashes.sum(axis=0) > clashes] = -np.inf
        # A term whose weight has come to go against a direction adds nothing.
        obeying = weights * self._signs[self.chosen] >= 0
        gains -= (obeying * weights * weights * inverses).sum(axis=0)[:, None]
        return gains / 2, costs[self.chosen, None] - costs

    def _make_best(self, profits: np.ndarray, least: float = _LEAST_PROFIT) -> bool:
        """Make the best move if it is worth more than ``least``, and tell whether it was."""
        leaving, joining = divmod(profits.astype(np.float32).argmax(), len(self.pool))
        if not profits[leaving, joining] > least:
            return False
        self.chosen = self.chosen.copy()
        self.chosen[np.flatnonzero(self.chosen)[leaving]] = False
        self.chosen[[0, joining]] = True
        return True

    def improve(self, costs: np.ndarray, moves: int, most_terms: int) -> None:
        """Make the moves that lower the loss plus the costs most, one by one."""
        for _ in range(moves):
            profits = np.add(*self._moves(costs))
            if self.chosen.sum() > most_terms:
                profits[0] = 0
            if not self._make_best(profits):
                break

    def try_out(self, terms: Sequence[Term], costs: np.ndarray, most_terms: int) -> None:
        """Try terms that may pay only once they have replaced others, as a ratio its columns."""
        before, total = self.chosen, self.total(costs)
        is_new = np.isin(np.arange(len(costs)), [self.pool.index(term) for term in terms])
        self.chosen = before & ~self._clashes[is_new].any(axis=0) | is_new
        while True:
            (weights, covariances), at = self._solved(), np.flatnonzero(self.chosen)
            worths = (weights**2 / np.diagonal(covariances, axis1=1, axis2=2)).sum(axis=0) / 2
            obeying = weights[0] * self._signs[at] >= 0
            profits = np.where(obeying, (costs[at] - worths) * ~is_new[at], np.inf)
            if not profits.max() > _LEAST_PROFIT:
                break
            self.chosen[at[profits.argmax()]] = False
        if len(at) > most_terms + 1 or not self.total(costs) < total - _LEAST_PROFIT:
            self.chosen = before

    def shrink(self, sizes: Sequence[int], limit: int, moves: int = 0, add: bool = False) -> None:
        """Get within a limit by the least loss per size saved, then make the best moves there."""
        costs = np.array([0, *sizes])
        while (excess := costs[self.chosen].sum() - limit) > 0:
            gains, savings = self._moves(costs)
            useful = np.minimum(savings, excess).clip(1)
            self._make_best(np.where(savings > 0, gains / useful, -np.inf), -np.inf)
        for _ in range(moves):
            gains, savings = self._moves(costs)
            gains[costs[self.chosen].sum() - savings > limit] = 0
            if not add:
                gains[0] = 0
            if not self._make_best(gains):
                break

    def refitted(self) -> TermList:
        """Return the chosen terms, fitted to the true loss."""
        before = np.zeros_like(self._targets)
        before[:, : len(self._model.design)] = self._model.coefficients
        before, (after, covariances), starts = before[:, self.chosen], self._solved(), []
        model = replace(
            self._model, design=self._design[self.chosen], signs=self._signs[self.chosen]
        )
        # Far from where it was made, the approximation overshoots.
        for share in 1, 0.5, 0:
            start = before + share * (after - before)
            start -= start.mean(axis=0) if len(start) > 1 else 0
            starts.append(replace(model, coefficients=start))
            if starts[-1].loss < self._model.loss:
                break
        terms = [self.pool[index] for index in np.flatnonzero(self.chosen)[1:]]
        fitted = min(starts, key=lambda model: model.loss).fitted(covariances)
        return TermList(terms, fitted).pruned()
