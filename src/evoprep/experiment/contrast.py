"""One score minus another, over stated units, with a margin: its interval, verdict and words.

The units say what was sampled, and so what an interval speaks of. docs/statistics.md explains them.
"""

import math
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from evoprep.stats.intervals import (
    ALPHA,
    Interval,
    bootstrap_interval,
    crossed_interval,
    t_interval,
)
from evoprep.stats.significance import describe_p, friedman

POINTS = 100  # This many percentage points make one unit of accuracy.

Verdict = Literal["supported", "contradicted", "inconclusive", "negligible", "not run"]
Outcome = Literal["better", "worse", "inconclusive", "negligible"]


@dataclass(frozen=True)
class Splits:
    """Repeated splits of one table. They share rows, and the interval allows for that.

    With ``rows``, the size of the table, no interval is narrower than the "rule of three" allows:
    splits can agree exactly while a rare kind of row is missing from the table. With ``spread``,
    one split's standard deviation is known from theory, and is not estimated from the splits.
    With a number of ``groups``, those count instead of the rows, and no more splits than that
    count: further ones only deal the same few groups again.
    """

    train_fraction: float
    rows: int | None = None
    spread: float | None = None
    groups: int | None = None

    def counted(self, splits: int) -> int:
        return min(splits, self.groups or splits)

    def interval(self, values: np.ndarray, comparisons: int) -> Interval:
        splits = self.counted(len(values))
        interval = t_interval(values, comparisons, self.train_fraction, splits)
        mean = interval.estimate
        if self.spread is not None:
            overlap = (1 - self.train_fraction) / self.train_fraction
            error = self.spread * math.sqrt(1 / max(splits, 1) + overlap)
            half_width = error * float(stats.norm.isf(ALPHA / comparisons / 2))
        elif self.rows is not None and len(values) > 1:
            least = math.log(2 * comparisons / ALPHA) / min(self.rows, self.groups or self.rows)
            half_width = max(least, interval.high - mean) if interval.known else least
        else:
            return interval
        return Interval(mean, mean - half_width, mean + half_width)


# Independent repeats or tables share no rows, so theirs is Student's plain interval.
INDEPENDENT = Splits(train_fraction=1)


@dataclass(frozen=True)
class Bootstrap:
    """Independent units along the first axis, of which ``statistic`` gives the effect."""

    statistic: Callable[[np.ndarray], float]
    seed: int

    def interval(self, values: np.ndarray, comparisons: int) -> Interval:
        return bootstrap_interval(values, self.statistic, comparisons, seed=self.seed)


@dataclass(frozen=True)
class RunsByRows:
    """Runs (the first axis) that were all scored on the same test rows (the second)."""

    seed: int

    def interval(self, values: np.ndarray, comparisons: int) -> Interval:
        return crossed_interval(values, comparisons, seed=self.seed)


class Contrast:
    """The scores ``ours`` minus ``theirs``, unit by unit. Alone, ``ours`` is set against zero.

    ``comparisons`` widens the interval by Bonferroni's correction, and ``within`` cuts it to the
    values that are possible. ``scale`` then changes its unit, as `POINTS` does. A difference of
    less than ``margin``, in that last unit, does not matter.

    A unit without scores is left out. If a unit has only one of its two scores, then the scores
    are not paired, and there is a difference of means but no interval.
    """

    def __init__(
        self,
        ours: ArrayLike,
        theirs: ArrayLike = 0.0,
        *,
        over: Splits | Bootstrap | RunsByRows = INDEPENDENT,
        margin: float = 0.0,
        comparisons: int = 1,
        within: tuple[float, float] = (-math.inf, math.inf),
        scale: float = 1,
    ) -> None:
        if isinstance(ours, pd.Series) and isinstance(theirs, pd.Series):
            ours, theirs = ours.align(theirs)
        first, second = np.asarray(ours, dtype=float), np.asarray(theirs, dtype=float)
        differences = first - second
        if differences.ndim == 1:
            differences = differences[~np.isnan(differences)]
        if second.shape == first.shape and (np.isnan(first) != np.isnan(second)).any():
            raw = Interval(pd.Series(first).mean() - pd.Series(second).mean())
        else:
            raw = over.interval(differences, comparisons)
        self.interval = raw.clipped(*within).scaled(scale)
        self.n_units, self.margin = len(differences), margin
        self._raw, self._over, self._comparisons = raw, over, comparisons

    def __neg__(self) -> Self:
        """Return ``theirs`` minus ``ours``."""
        reverse = copy(self)
        reverse.interval = self.interval.scaled(-1)
        return reverse

    def __sub__(self, other: "Contrast") -> Self:
        """Subtract a contrast over other units. Their errors add in squares (Zou and Donner)."""
        ours, theirs = self.interval, other.interval
        gap = ours.estimate - theirs.estimate
        below = math.hypot(ours.estimate - ours.low, theirs.high - theirs.estimate)
        above = math.hypot(ours.high - ours.estimate, theirs.estimate - theirs.low)
        difference = copy(self)
        difference.interval = Interval(gap, gap - below, gap + above)
        difference._raw = Interval(gap)
        return difference

    @property
    def is_clear(self) -> bool:
        """Whether the outcome names a winner."""
        return self.outcome in ("better", "worse")

    @property
    def summaries(self) -> dict[str, float]:
        """What the result files give beside the interval. A study's subclass may have some."""
        return {}

    @property
    def standard_error(self) -> float:
        """The error behind an interval over `Splits`, before any ``scale``. Else it is NaN."""
        if not isinstance(self._over, Splits):
            return math.nan
        quantile = stats.t.isf(ALPHA / self._comparisons / 2, self._freedom)
        return (self._raw.high - self._raw.estimate) / quantile

    @property
    def _freedom(self) -> float:
        assert isinstance(self._over, Splits)
        return self._over.counted(self.n_units) - 1 if self._over.spread is None else math.inf

    @property
    def p(self) -> float:
        """The corrected p-value, which is below 0.05 just if the interval leaves out zero.

        It is NaN without an interval, and for the two kinds of bootstrap.
        """
        raw, comparisons = self._raw, self._comparisons
        if not (raw.known and isinstance(self._over, Splits)):
            return math.nan
        units = self._over.counted(self.n_units)
        if raw.low == raw.high:  # All differences agree, so the sign test decides.
            return 1.0 if raw.estimate == 0 else comparisons * 2.0 ** (1 - units)
        tail = float(stats.t.sf(abs(raw.estimate) / self.standard_error, self._freedom))
        return min(1.0, comparisons * 2 * tail)

    @property
    def outcome(self) -> Outcome:
        """Where the interval lies. With no margin, nothing is negligible."""
        low, high = self.interval.low, self.interval.high
        if -self.margin < low and high < self.margin:
            return "negligible"
        if low > 0:
            return "better"
        return "worse" if high < 0 else "inconclusive"

    @property
    def superiority(self) -> Verdict:
        """The verdict on the claim that ours is ahead."""
        outcome = self.outcome
        if outcome == "better":
            return "supported"
        return "contradicted" if outcome == "worse" else outcome

    @property
    def non_inferiority(self) -> Verdict:
        """The verdict on the claim that ours is less than the margin behind."""
        if self.interval.low > -self.margin:
            return "supported"
        return "contradicted" if self.interval.high < -self.margin else "inconclusive"

    def words(
        self, unit: str = "points", spec: str = "+.2f", nouns: tuple[str, str] = ("gain", "loss")
    ) -> str:
        """Return text such as ``+1.20 points (+0.40 to +2.00), a clear gain``."""
        numbers = self.interval.describe(spec, unit)
        if not self.interval.known:
            return numbers
        (up, down), size = nouns, f"{self.margin:g} {unit}".strip()
        if self.margin == 1:
            size = size.replace("points", "point")
        if self.interval.high < self.margin:
            undecided = f"which rules out any {up} that matters ({size} or more)"
        elif self.interval.low > -self.margin:
            undecided = f"which rules out any {down} that matters ({size} or more)"
        else:
            undecided = f"which shows no clear {up} or {down}"
        meanings = {
            "better": f"a clear {up}",
            "worse": f"a clear {down}",
            "negligible": f"too small to matter (less than {size})",
            "inconclusive": undecided,
        }
        return f"{numbers}, {meanings[self.outcome]}"

    def matching_words(self, unit: str = "points", spec: str = "+.2f") -> str:
        """Return the words that go with `non_inferiority`."""
        return f"{self.words(unit, spec)}, where up to {self.margin:g} behind counts as matching"


def gains(scores: pd.DataFrame, control: str, **options: Any) -> dict[str, Contrast]:
    """Contrast each other column with ``control``, corrected for the number of them."""
    others = scores.columns.drop(control)
    return {
        name: Contrast(scores[name], scores[control], comparisons=len(others), **options)
        for name in others
    }


def all_of(verdicts: Iterable[Verdict]) -> Verdict:
    """Judge a claim that needs each of its parts to hold, so that any one can contradict it."""
    found = set(verdicts)
    if "contradicted" in found:
        return "contradicted"
    return found.pop() if len(found) == 1 else "inconclusive"


class AllPairs:
    """Every pair of the columns of ``scores`` (units × methods), corrected for their number.

    In ``pairs`` the column with the higher mean comes first, so no estimate is negative.
    """

    def __init__(self, scores: pd.DataFrame, **options: Any) -> None:
        self.scores = scores
        order = scores.mean().sort_values(ascending=False, kind="stable").index
        pairs = list(combinations(order, 2))
        self.pairs: dict[tuple[str, str], Contrast] = {
            (a, b): Contrast(scores[a], scores[b], comparisons=len(pairs), **options)
            for a, b in pairs
        }

    def widest(self, *outcomes: Outcome) -> tuple[str, str]:
        """Return the pair with the widest gap, among those with the first outcome that any has."""
        candidates = next(filter(None, map(self.having, outcomes)), list(self.pairs))
        return max(candidates, key=lambda pair: self.pairs[pair].interval.estimate)

    def having(self, outcome: Outcome) -> list[tuple[str, str]]:
        return [pair for pair, gap in self.pairs.items() if gap.outcome == outcome]

    def verdict(self, by_ranks: bool = False) -> Verdict:
        """Judge the claim that the columns differ, by the intervals or by Friedman's test."""
        if len(self.having("negligible")) == len(self.pairs):
            return "negligible"
        differ = friedman(self.scores) < ALPHA if by_ranks else self.having("better")
        return "supported" if differ else "inconclusive"

    def friedman_words(self) -> str:
        """Report Friedman's test, and say so if the widest gap's interval disagrees with it."""
        p, gap = friedman(self.scores), self.pairs[self.widest()].interval
        text = f"Friedman's test, which decides, gives {describe_p(p)}"
        if not gap.known or (p < ALPHA) == (gap.low > 0):
            return text
        return f"{text}, so the two disagree and the verdict is a close call"
