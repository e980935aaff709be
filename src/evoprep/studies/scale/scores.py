"""Runs arranged for comparison: a column per method, in the order in which they were run."""

from collections.abc import Callable
from itertools import combinations

import pandas as pd

from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.experiment.contrast import POINTS
from evoprep.stats.intervals import Interval, paired_interval
from evoprep.stats.ranks import rank_rows
from evoprep.studies.scale.columns import OURS

NEGLIGIBLE_POINTS = 0.5  # A smaller difference does not matter.
LABELS = {key: method.label for key, method in METHODS.items()}


def by_scenario(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(name): rows for name, rows in frame.groupby("scenario", sort=False)}


def mean_by(runs: pd.DataFrame, rows: str, values: str = OURS) -> pd.DataFrame:
    """Average ``values`` for each method (columns) and each value of ``rows``."""
    means = runs.groupby([rows, "method"], sort=False)[values].mean().dropna().unstack()
    order = [key for key in runs[rows].unique() if key in means.index]
    return means.reindex(index=order, columns=runs["method"].unique())


def points_by_repeat(runs: pd.DataFrame, values: str = OURS) -> pd.DataFrame:
    """Average over the tables. Given the tables, the rows of the result are independent."""
    return POINTS * mean_by(runs, "repeat", values)


def rank_sums(runs: pd.DataFrame, values: str = OURS) -> pd.Series:
    """Rank the methods' means on each table, and add up, as the paper does."""
    return rank_rows(mean_by(runs, "dataset", values)).sum()


def gains(runs: pd.DataFrame, values: str = OURS) -> dict[str, Interval]:
    """Return each standardization's gain over none, in points, corrected for their number."""
    points = points_by_repeat(runs, values)
    if CONTROL not in points:
        return {}
    others = points.columns.drop(CONTROL)
    return {m: paired_interval(points[m] - points[CONTROL], len(others)) for m in others}


def pairwise_leads(
    points: pd.DataFrame, interval: Callable[..., Interval] = paired_interval
) -> dict[tuple[str, str], Interval]:
    """Return the lead of the better method in every pair, corrected for their number."""
    pairs = list(combinations(points.mean().sort_values(ascending=False, kind="stable").index, 2))
    return {(a, b): interval(points[a] - points[b], comparisons=len(pairs)) for a, b in pairs}


def best(sums: pd.Series) -> str:
    """Name the method with the lowest rank sum, or all that tie for it."""
    return " and ".join(LABELS[method] for method in sums.index[sums == sums.min()])
