"""An effect: one number for each table, its mean's interval, and how much of it is noise."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from evoprep.stats.intervals import Interval, paired_interval
from evoprep.stats.verdicts import Comparison, judge
from evoprep.studies.suite.results import MARGIN


@dataclass(frozen=True, eq=False)
class Effect:
    grid: pd.DataFrame  # a row for each table and split
    measure: Callable[[pd.DataFrame], pd.Series]  # from such rows to a number for each table
    comparisons: int = 1

    @cached_property
    def by_table(self) -> pd.Series:
        return self.measure(self.grid).dropna()

    @cached_property
    def interval(self) -> Interval:
        return paired_interval(self.by_table, self.comparisons)

    @property
    def outcome(self) -> Comparison:
        return judge(self.interval, MARGIN)

    def noise_share(self) -> float:
        """Return the share of the variance between tables that the noise of the repeats explains.

        The noise is the jackknife's over repeats: for a mean, their variance ÷ their number.
        """
        splits = self.grid.index.get_level_values("split")
        if splits.nunique() < 2 or not self.by_table.var() > 0:
            return math.nan
        without = pd.DataFrame({n: self.measure(self.grid[splits != n]) for n in splits.unique()})
        repeats = self.grid.groupby("dataset").size()
        noise = without.var(axis="columns", ddof=0) * (repeats - 1) * splits.nunique() / repeats
        return float(np.minimum(noise.mean() / self.by_table.var(), 1))


def lead(grid: pd.DataFrame, method: str, rival: str, comparisons: int = 1) -> Effect:
    return Effect(grid, lambda x: (x[method] - x[rival]).groupby("dataset").mean(), comparisons)


def leads(grid: pd.DataFrame, method: str, rivals: list[str]) -> dict[str, Effect]:
    return {rival: lead(grid, method, rival, len(rivals)) for rival in rivals}
