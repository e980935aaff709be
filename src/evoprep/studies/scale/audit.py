"""The published tables, checked against themselves. No run of ours enters here."""

import numpy as np
import pandas as pd

from evoprep.estimators.scalings import CONTROL
from evoprep.report.tables import titled
from evoprep.stats.intervals import ALPHA
from evoprep.stats.significance import friedman, wilcoxon_against
from evoprep.studies.scale.published import TRAIN_FRACTION, Published, dataset_name
from evoprep.studies.scale.scores import CELL, best, by_scenario, mean_by, rank_sums
from evoprep.studies.scaling_claims import LABELS


def misprinted_ranks(published: Published) -> pd.DataFrame:
    """Return the cells whose printed rank no way of breaking ties gives from the printed means."""
    cells = published.accuracy.merge(published.ranks, on=CELL)
    means = cells.groupby(["scenario", "dataset"])["mean"]
    lowest, highest, average = (
        means.rank(tie, ascending=False) for tie in ("min", "max", "average")
    )
    cells = cells.assign(
        dataset=cells["dataset"].map(dataset_name), method=cells["method"].map(LABELS), due=average
    )
    titles = {"scenario": "Scenario", "dataset": "Data set", "method": "Method", "mean": "Mean"}
    titles |= {"rank": "Printed rank", "due": "Rank of the mean"}
    return titled(cells[~cells["rank"].between(lowest, highest)], titles)


def redrawing_sd(accuracy: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the sd of one fixed model's accuracy when its test rows are redrawn from a table."""
    return np.sqrt(accuracy * (1 - accuracy) / (rows * (1 - TRAIN_FRACTION)) * TRAIN_FRACTION)


def audit_table(published: Published) -> pd.DataFrame:
    misprinted = misprinted_ranks(published)["Scenario"].value_counts()
    rows = []
    for scenario, cells in by_scenario(published.accuracy).items():
        means = mean_by(cells, "dataset", "mean")
        floor = redrawing_sd(cells["mean"], cells["dataset"].map(published.datasets["rows"]))
        majority = cells["dataset"].map(published.majority_rates)
        p_values = wilcoxon_against(means, CONTROL)["p_holm"]
        best_of_six = means.drop(columns=CONTROL).max(axis="columns")
        rows.append(
            {
                "Scenario": scenario,
                "Best rank sum": best(rank_sums(cells, "mean")),
                "Friedman's p": friedman(means),
                "Methods unlike Original": (p_values < ALPHA).sum(),
                "Best of six ahead on": (best_of_six > means[CONTROL]).sum(),
                "Ranks against means": misprinted.get(scenario, 0),
                "Means below majority": (cells["mean"] < majority).sum(),
                "Very small sd": (cells["sd"] < floor / 2).sum(),
            }
        )
    return pd.DataFrame(rows)
