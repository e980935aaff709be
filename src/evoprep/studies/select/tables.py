"""The study's tables. Accuracies are in per cent, and each cell is a mean over repeats."""

from collections.abc import Mapping, Sequence

import pandas as pd

from evoprep.experiment.contrast import POINTS, Contrast
from evoprep.report.tables import Table, best_cells, interval_columns
from evoprep.studies.select.plan import Settings
from evoprep.studies.select.scores import label, repeats_of
from evoprep.studies.tidy import Frames, rows_where

_FORMULATION = ["objective", "size"]


def _in_words(frame: pd.DataFrame, *columns: str) -> pd.DataFrame:
    frame = frame.reset_index().rename(columns={"init": "start"})
    return frame.assign(**{column: frame[column].map(label) for column in columns})


def _reach(accuracies: pd.Series) -> str:
    return f"{accuracies.count()} of {len(accuracies)}"


def formulations(data: Frames, limits: Sequence[int]) -> Table:
    """Return what each formulation finds from each start."""
    runs = data["runs"].groupby([*_FORMULATION, "init"], sort=False)
    columns = {
        "smallest size": runs["smallest_size"].mean(),
        "best-scoring size": runs["best_size"].mean(),
        "its accuracy": POINTS * runs["best_accuracy"].mean(),
        "mean on the front": POINTS * runs["front_accuracy"].mean(),
    }
    for limit in limits:
        columns[f"at {limit}"] = POINTS * runs[f"at {limit}"].mean()
        columns[f"reach {limit}"] = runs[f"at {limit}"].agg(_reach)
    table = _in_words(pd.DataFrame(columns), "objective")
    accuracies = ["its accuracy", "mean on the front", *(f"at {limit}" for limit in limits)]
    return Table(table, floats=".1f", bold=best_cells(table[accuracies]))


def hypervolumes(data: Frames) -> Table:
    """Return the mean and standard deviation for each start, beside the yardsticks' means."""
    table = pd.DataFrame(index=pd.MultiIndex.from_frame(data["runs"][_FORMULATION]).unique())
    for init, each in data["runs"].groupby("init", sort=False):
        volumes = each.groupby(_FORMULATION)["hypervolume"]
        table[f"{init} start"], table[f"{init} sd"] = volumes.mean(), volumes.std()
    for method, each in _yardstick_fronts(data).groupby("method", sort=False):
        table[label(method)] = each.groupby(_FORMULATION)["hypervolume"].mean()
    means, table = (
        [name for name in table if not name.endswith(" sd")],
        _in_words(table, "objective"),
    )
    return Table(table, floats=".3f", bold=best_cells(table[means], "row"))


def _yardstick_fronts(data: Frames) -> pd.DataFrame:
    rows = data["yardsticks"].dropna(subset="hypervolume")
    return rows.drop_duplicates(["method", *_FORMULATION, "repeat"])


def greedy_wins(data: Frames) -> dict[str, str]:
    """Count, by objective, the repeats in which greedy selection beats the best search."""
    greedy = rows_where(_yardstick_fronts(data), method="greedy", size="min")
    if greedy.empty:
        return {}
    keys = ["objective", "repeat"]
    searches = rows_where(data["runs"], size="min").groupby(keys)["hypervolume"].max()
    wins = greedy.set_index(keys)["hypervolume"].sub(searches).round(9) > 0
    return {name: f"{won.sum()} of {len(won)}" for name, won in wins.groupby("objective")}


def yardsticks(data: Frames, limits: Sequence[int]) -> Table:
    """Return test accuracy at these sizes, for the searches that minimise size and the rest."""
    searches = rows_where(data["curves"], size="min")
    searches = searches.assign(method="search from the " + searches["init"] + " start")
    curves = pd.concat([searches, data["yardstick_curves"]])
    curves = curves[curves["limit"].isin(limits)]
    cells = curves.groupby(["method", "objective", "limit"], sort=False)["test_accuracy"]
    table = POINTS * cells.mean().where(cells.count() == cells.size()).unstack(sort=False)
    table = table.rename(columns="at {}".format).rename_axis(columns=None)
    sizes, table = table.columns, _in_words(table, "method", "objective")
    return Table(table, floats=".1f", bold=best_cells(table[sizes]))


def accuracy_gaps(datasets: Mapping[str, Frames], config: Settings) -> pd.DataFrame:
    """Return each objective's test accuracy minus that of the search by accuracy, in points."""
    rows = []
    for name, data in datasets.items():
        for init, runs in rows_where(data["runs"], size="min").groupby("init", sort=False):
            for limit in config["compare_sizes"]:
                at = POINTS * runs.pivot(index="repeat", columns="objective", values=f"at {limit}")
                if "accuracy" not in at or at.isna().any(axis=None):
                    continue
                for objective in at.columns.drop("accuracy"):
                    gap = Contrast(at[objective], at["accuracy"], over=repeats_of(name, config))
                    keys = {"data set": name, "objective": label(objective), "start": init}
                    numbers = interval_columns(gap.interval, ["gap", "low", "high"])
                    rows.append(keys | {"size": limit} | numbers)
    return pd.DataFrame(rows)


def sweep(outcomes: pd.DataFrame, limit: int) -> Table:
    """Return one sweep at one size. ``change`` is from the first point, with its interval."""
    rows, outcomes = [], rows_where(outcomes, limit=limit).set_index("repeat")
    for (objective, init), runs in outcomes.groupby(["objective", "init"], sort=False):
        first = rows_where(runs, point=runs["point"].iloc[0])["test_accuracy"]
        for name, point in runs.groupby("point", sort=False):
            change = Contrast(POINTS * (point["test_accuracy"] - first))
            noise, chosen = point["n_structured_noise"].sum(), point["n_features"].sum()
            rows.append(
                {
                    "objective": label(objective),
                    "start": init,
                    "point": name,
                    "accuracy": POINTS * point["test_accuracy"].mean(),
                    "reach": _reach(point["test_accuracy"]),
                    **interval_columns(change.interval, ["change", "low", "high"]),
                    "structured noise": noise / chosen if chosen else None,
                    "hypervolume": point["hypervolume"].mean(),
                    "sd": point["hypervolume"].std(),
                }
            )
    formats = {"hypervolume": ".3f", "sd": ".3f", "structured noise": ".0%", "change": "+.1f"}
    table = pd.DataFrame(rows)
    return Table(table, formats, floats=".1f", bold=best_cells(table[["accuracy"]]))


def failing_points(points: pd.DataFrame, majority: float) -> list[str]:
    """Name the rows of a ``sweep`` that lose half of the best one's lead over the majority class.

    The drop must be significant too, or noise would halve a lead that was never there.
    """
    best = points["accuracy"].max()
    halved = (best > majority) & (points["accuracy"] < (best + majority) / 2)
    return list(points["point"][halved & (points["high"] < 0)])
