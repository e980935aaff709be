"""What claims, tables and figures all derive from the tidy files, for each data set."""

import numpy as np
import pandas as pd

from evoprep.experiment.contrast import INDEPENDENT, Splits
from evoprep.experiment.subsets import proxy_correlation
from evoprep.studies.select.plan import JOINED_FILES, LABELS, PAPER, SYNTHETIC, Settings
from evoprep.studies.tidy import Frames, rows_where

RUN = ["objective", "size", "init", "repeat"]
# These yardsticks are one subset each. The others have a subset of each size.
BASELINES = ("majority", "all_features", "informative")


def label(*keys: str) -> str:
    """Put config values in words, such as ``PCA loss, size minimised``. A user's name stays."""
    return ", ".join(LABELS.get(key, key) for key in keys)


def papers_alone(frames: Frames) -> Frames:
    """Leave out the rows of the objectives that a user has added."""
    return {
        name: rows[rows["objective"].isin(PAPER) | rows["objective"].isna()]
        if "objective" in rows
        else rows
        for name, rows in frames.items()
    }


def proxy_correlations(subsets: pd.DataFrame, keys: list[str]) -> pd.Series:
    """Return the ``proxy_correlation`` of each group of rows. One of the keys is ``objective``."""
    groups = subsets.groupby(keys, sort=False)
    correlations = [
        proxy_correlation(rows["objective"].iloc[0], rows["score"], rows["test_accuracy"])
        for _, rows in groups
    ]
    return pd.Series(correlations, groups.size().index, float, "proxy_correlation")


def repeats_of(dataset: str, config: Settings) -> Splits:
    """The benchmark is drawn anew for each repeat, but the splits of a real table share rows."""
    return INDEPENDENT if dataset == SYNTHETIC else Splits(config["train_fraction"])


def main_start(runs: pd.DataFrame) -> str:
    """Return the start that stands for the search where only one is shown."""
    return "fixed" if (runs["init"] == "fixed").any() else runs["init"].iloc[0]


def at_sizes(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Turn a row per run and ``limit`` into a row per run, with columns such as ``at 10``."""
    return rows.pivot(index=keys, columns="limit", values="test_accuracy").add_prefix("at ")


def by_dataset(frames: Frames, config: Settings) -> dict[str, Frames]:
    """Return each data set's rows of the tidy files, with ``curves`` and ``yardstick_curves``.

    Its ``runs`` gain all that the claims ask of them. Their accuracies are test accuracies.
    """
    datasets: dict[str, Frames] = {}
    for name in frames["runs"]["dataset"].unique():
        data = {file: rows_where(frames[file], dataset=name) for file in JOINED_FILES}
        width = max(data["columns"]["feature"].nunique(), *config["compare_sizes"])
        data["curves"] = _curves(data["fronts"], RUN, width)
        rows = data["yardsticks"]
        rows = rows[~rows["method"].isin(BASELINES) & (rows["size"] != "max")]
        rows = rows.assign(size="min", objective=rows["objective"].astype(object).fillna(""))
        data["yardstick_curves"] = _curves(rows, ["method", "objective", "size", "repeat"], width)
        datasets[name] = data | {"runs": _summarised_runs(data, config["compare_sizes"])}
    return datasets


def _curves(fronts: pd.DataFrame, keys: list[str], width: int) -> pd.DataFrame:
    """Return, for each front and ``limit``, the best-scoring subset of at most that size.

    Where the front has none, ``n_features`` is 0 and ``test_accuracy`` is a gap.
    """
    rows, limits = [], np.arange(1, width + 1)
    for run, front in fronts.groupby(keys, sort=False):
        # Along a front the score improves with size, or worsens if size is maximised.
        front = front[:1] if run[keys.index("size")] == "max" else front
        within = front["n_features"].searchsorted(limits, side="right")
        sizes = np.append(0, front["n_features"])[within]
        accuracies = np.append(np.nan, front["test_accuracy"])[within]
        rows += [(*run, *each) for each in zip(limits, sizes, accuracies, strict=True)]
    return pd.DataFrame(rows, columns=[*keys, "limit", "n_features", "test_accuracy"])


def _summarised_runs(data: Frames, limits: list[int]) -> pd.DataFrame:
    curves, fronts = data["curves"], data["fronts"].groupby(RUN)
    best = curves.groupby(RUN)[["n_features", "test_accuracy"]].last()
    summary = best.set_axis(["best_size", "best_accuracy"], axis="columns").assign(
        smallest_size=fronts["n_features"].min(), front_accuracy=fronts["test_accuracy"].mean()
    )
    summary = summary.join(at_sizes(curves[curves["limit"].isin(limits)], RUN))
    keys = ["objective", "repeat"]
    return data["runs"].join(summary, on=RUN).join(proxy_correlations(data["proxy"], keys), on=keys)


def baselines(data: Frames) -> pd.Series:
    """Return the mean test accuracy of each yardstick that is one subset."""
    means = data["yardsticks"].groupby("method")["test_accuracy"].mean()
    return means.reindex(BASELINES).dropna()
