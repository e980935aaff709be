"""Runs arranged for comparison: a column per method, in the order in which they were run."""

from functools import partial

import pandas as pd

from evoprep.estimators.scalings import CONTROL
from evoprep.experiment.contrast import POINTS, Contrast
from evoprep.experiment.contrast import gains as gains_over
from evoprep.stats.intervals import Interval
from evoprep.stats.ranks import rank_rows
from evoprep.studies.scale.plan import Config, added_classifiers
from evoprep.studies.scaling_claims import LABELS
from evoprep.studies.statements import SEVEN

CELL = ["scenario", "dataset", "method"]
OURS, HEURISTICLAB = "test_accuracy", "test_accuracy_heuristiclab"
AREA = "test_area"  # This is the test accuracy, averaged over the generations.
NEGLIGIBLE_POINTS = 0.5  # A smaller difference does not matter.

difference = partial(Contrast, margin=NEGLIGIBLE_POINTS)


def by_scenario(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(name): rows for name, rows in frame.groupby("scenario", sort=False)}


def papers_methods(frame: pd.DataFrame) -> pd.DataFrame:
    return frame if frame.empty else frame[frame["method"].isin(SEVEN)]


def of_papers_gp(frame: pd.DataFrame, config: Config) -> pd.DataFrame:
    return frame[~frame["scenario"].isin(added_classifiers(config))]


def on_all_tables(frame: pd.DataFrame, within: str | None = None) -> pd.DataFrame:
    """Drop the methods that failed on a table. Their means would be over easier or harder ones.

    All tables are those of the frame, or those ``within`` a column's value.
    """
    tables = frame.groupby(frame.filter(["scenario", "method"]).columns.tolist())["dataset"]
    total = (
        frame.groupby(within)["dataset"].transform("nunique")
        if within
        else frame["dataset"].nunique()
    )
    return frame[tables.transform("nunique") == total]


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
    """Return each standardization's gain over none, in points, corrected for their number.

    The paper's methods count only each other, so that an added one changes none of their intervals.
    """
    points = points_by_repeat(runs, values)
    if CONTROL not in points:
        return {}
    found = gains_over(points, CONTROL) | gains_over(points.filter(SEVEN), CONTROL)
    return {method: gain.interval for method, gain in found.items()}


def best(sums: pd.Series) -> str:
    """Name the method with the lowest rank sum, or all that tie for it."""
    return " and ".join(LABELS[method] for method in sums.index[sums == sums.min()])
