"""Links: how the terms and weights of a formula model become classes.

``weights`` has a row for each score, with a column for each term and then the intercept. A link's
``defined`` replaces the formulas' values that are not numbers, or too large. Its ``scores`` have a
column for each class: the highest wins, and of equals the first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce

import numpy as np

from evoprep.gp.primitives import VARIABLE
from evoprep.gp.programs import Tree, combine, constant, variable

LARGEST_SCORE = 1e300
# No score of a row within this many standard deviations can overflow float32.
FARTHEST = 1e15


@dataclass(frozen=True)
class Logistic:
    """One weighted sum is the log-odds of class 1; several are the classes' softmax scores."""

    def defined(self, values: np.ndarray) -> np.ndarray:
        return np.clip(np.nan_to_num(values), -LARGEST_SCORE, LARGEST_SCORE)

    def scores(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.hstack([np.zeros_like(values), values]) if len(weights) == 1 else values


def weighted_sum(terms: Sequence[Tree], weights: list[float]) -> Tree:
    *factors, intercept = weights
    parts = [_times(factor, term) for factor, term in zip(factors, terms, strict=True) if factor]
    if intercept or not parts:
        parts.append(constant(intercept))
    return reduce(partial(combine, "add"), parts)


def _times(factor: float, term: Tree) -> Tree:
    if term[0]["symbol"] == VARIABLE:
        return variable(term[0]["feature"], factor * term[0]["value"])
    return term if factor == 1 else combine("mul", constant(factor), term)


@dataclass(frozen=True)
class Thresholds:
    """One term takes ``classes[i]``, where i counts the cuts that it lies strictly above."""

    cuts: tuple[float, ...]
    classes: tuple[int, ...]
    # It holds the lowest and the highest value, and what stands in for NaN.
    clipping: tuple[float, float, float] = (-LARGEST_SCORE, LARGEST_SCORE, 0.0)

    def classify(self, outputs: np.ndarray) -> np.ndarray:
        return np.array(self.classes)[np.searchsorted(self.cuts, outputs)]

    def defined(self, values: np.ndarray) -> np.ndarray:
        low, high, undefined = self.clipping
        return np.where(np.isnan(values), undefined, np.clip(values, low, high))

    def scores(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Return how far inside each class's stretch a value lies; outside, that is negative."""
        starts, ends = [-np.inf, *np.nextafter(self.cuts, np.inf)], [*self.cuts, np.inf]
        scores = np.full((len(values), max(self.classes) + 1), -1.0)
        scores[:, self.classes] = np.minimum(values - starts, ends - values) if self.cuts else 1
        return scores


@dataclass(frozen=True, eq=False)
class Planes:
    """A linear classifier on the standardized terms, in the float32 of their fitness."""

    centres: np.ndarray  # They are the terms' training means.
    gains: np.ndarray  # A gain is one over a term's standard deviation, or zero if it is constant.

    def defined(self, values: np.ndarray) -> np.ndarray:
        return np.where(np.isfinite(values), values, self.centres)

    def standardized(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            coordinates = (values - self.centres) * self.gains
        return coordinates.clip(-FARTHEST, FARTHEST).astype(np.float32)

    def scores(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        scores = weights[:, -1]
        for coordinate, column in zip(self.standardized(values).T, weights.T[:-1], strict=True):
            scores = scores + coordinate[:, None] * column
        return scores.astype(float)


Link = Logistic | Thresholds | Planes
