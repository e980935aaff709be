"""From the jobs' fits to the study's tidy files."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from evoprep.core.files import read_csv
from evoprep.experiment.fits import details, read_fits, scores
from evoprep.stats.intervals import ALPHA, TIE_DECIMALS
from evoprep.studies.paper_gp import area
from evoprep.studies.scale.published import REPEATS, Published
from evoprep.studies.scale.scores import AREA, CELL, HEURISTICLAB, OURS, on_all_tables
from evoprep.studies.tidy import Frames

_KEYS = ["dataset", "method", "scenario"]
_RUN = [*_KEYS, "repeat", "train_accuracy", OURS, HEURISTICLAB, "train_loss", "constant", "length"]
# Each file has its columns even if no source supplied any of the study's data sets.
COLUMNS = {
    "runs": [*_RUN, "formula", "rule", "seed", AREA, f"{AREA}_heuristiclab"],
    "convergence": [*_KEYS, "generation", "relative_loss", OURS],
    "variants": ["variant", "split", *_RUN, "seed"],
    "modern": ["dataset", "method", "repeat", "train_accuracy", OURS, "length", "rule", "seed"],
    "yardsticks": ["dataset", "model", "repeat", OURS],
    "ranges": ["dataset", "method", "column", "range"],
    "datasets": ["dataset", "rows", "features", "majority", "minority"],
    "failures": [*_KEYS, "repeat", "error"],
    "warnings": [*_KEYS, "repeat", "warnings"],
}


def score(files: Mapping[str, Sequence[str]], config: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """Return each tidy file. ``files`` has the jobs' fits by their kind, and the paper's tables.

    Its ``tables`` are the clean data sets.
    """
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in COLUMNS}
    for kind in COLUMNS:
        for path in files.get(kind, ()):
            for name, frame in tidy(kind, read_fits(path)).items():
                parts[name].append(frame)
    frames = {
        name: pd.concat(parts[name] or [pd.DataFrame(columns=columns)], ignore_index=True)
        for name, columns in COLUMNS.items()
    }
    frames["ranges"] = frames["ranges"].drop_duplicates(["dataset", "method", "column"])
    sizes = [(Path(path).stem, *_sizes(read_csv(path))) for path in files.get("tables", ())]
    frames["datasets"] = pd.DataFrame(sizes, columns=COLUMNS["datasets"])
    published = Published.of(*map(read_csv, files["published"]))
    accuracy = accuracy_table(frames["runs"], published)
    return frames | {"accuracy": accuracy, "ranks": ranks_table(accuracy, published)}


def _sizes(table: pd.DataFrame) -> tuple[int, ...]:
    classes = table["class"].value_counts()
    return len(table), table.shape[1] - 1, classes.max(), classes.min()


def addition(frames: Frames, name: str) -> pd.DataFrame:
    """Return a tidy file, or its columns alone if the config switches that addition off."""
    return frames.get(name, pd.DataFrame(columns=COLUMNS[name]))


def tidy(kind: str, fits: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return one job's rows of the files that it adds to."""
    # Only the runs on fixed splits have a repeat that is not the number of their split.
    fits = fits.assign(repeat=fits.get("repeat", fits["split"]).fillna(fits["split"]).astype(int))
    found = {"failures": fits[fits["error"] != ""]}
    # The repeats that did not fail may be the easy ones, so a failure takes its whole cell.
    fits = fits[~fits["method"].isin(found["failures"]["method"])]
    runs = found[kind] = details(fits)
    found["warnings"] = fits.explode("warnings").dropna(subset="warnings")
    if kind == "yardsticks":
        found[kind] = scores(fits, ["accuracy"]).rename(columns={"method": "model", "score": OURS})
    elif kind == "variants":
        runs["position"] = pd.factorize(runs["method"])[0]
        found[kind] = runs.sort_values(["position", "variant", "split", "repeat"])
    elif "curves" in runs:
        found |= _of_papers_gp(runs)
    elif "stages" in runs:
        found["convergence"] = _by_cell(runs, _mean_over_stages)
    tidied = {name: rows.reindex(columns=COLUMNS[name]) for name, rows in found.items()}
    if kind == "runs":
        # An added classifier leaves gaps in these, which would turn the GP's values into floats.
        tidied[kind] = tidied[kind].astype({"length": "Int64", "constant": "boolean"})
    return {name: rows for name, rows in tidied.items() if len(rows)}


def _by_cell(runs: pd.DataFrame, columns: Callable[[pd.DataFrame], Any]) -> pd.DataFrame:
    cells = runs.groupby(_KEYS, sort=False)
    return pd.concat(
        pd.DataFrame(columns(cell)).assign(**dict(zip(_KEYS, keys, strict=True)))
        for keys, cell in cells
    )


def _of_papers_gp(runs: pd.DataFrame) -> dict[str, pd.DataFrame]:
    generations = runs["generations"].iloc[0]
    areas = [[area(curve, generations) for curve in np.array(two)] for two in runs["curves"]]

    def curves(cell: pd.DataFrame) -> dict[str, Any]:
        losses = np.median(list(cell["relative_losses"]), axis=0)
        accuracies = np.mean([ours for ours, _ in cell["curves"]], axis=0)
        return {"generation": generations, "relative_loss": losses, OURS: accuracies}

    ranges = _by_cell(runs, lambda cell: {"range": cell["ranges"].iloc[0]})
    return {
        "runs": runs.join(pd.DataFrame(areas, runs.index, [AREA, f"{AREA}_heuristiclab"])),
        "convergence": _by_cell(runs, curves),
        "ranges": ranges.reset_index(names="column"),
    }


def _mean_over_stages(cell: pd.DataFrame) -> dict[str, Any]:
    """A run that stops early keeps its last accuracy."""
    stages = pd.DataFrame(list(cell["stages"])).ffill(axis="columns")
    return {"generation": stages.columns.astype(int), OURS: stages.mean()}


def accuracy_table(runs: pd.DataFrame, published: Published) -> pd.DataFrame:
    """Return each cell's mean and sd, and whether Welch's test tells it from the paper's."""
    ours = runs.groupby(CELL, sort=False, as_index=False).agg(
        repeats=(OURS, "size"),
        mean=(OURS, "mean"),
        sd=(OURS, "std"),
        mean_heuristiclab=(HEURISTICLAB, "mean"),
        sd_heuristiclab=(HEURISTICLAB, "std"),
    )
    theirs = published.accuracy.set_index(CELL)[["mean", "sd"]].add_prefix("published_")
    cells = ours.join(theirs, on=CELL)
    for suffix in "", "_heuristiclab":
        columns = [f"mean{suffix}", f"sd{suffix}", "repeats", "published_mean", "published_sd"]
        samples = cells[columns].to_numpy(float).T
        with np.errstate(all="ignore"):  # A single repeat has no sd.
            p = stats.ttest_ind_from_stats(*samples, REPEATS, equal_var=False).pvalue
        p = np.where(np.isnan(samples).any(axis=0), np.nan, p)
        cells[f"difference{suffix}"] = cells[f"mean{suffix}"] - cells["published_mean"]
        cells[f"within_noise{suffix}"] = pd.Series(p >= ALPHA, dtype="boolean").mask(np.isnan(p))
    return cells


def ranks_table(accuracy: pd.DataFrame, published: Published) -> pd.DataFrame:
    """Return each cell's rank among the methods that have all tables, and the printed rank."""
    means = on_all_tables(accuracy, within="scenario")["mean"].astype(float).round(TIE_DECIMALS)
    ranks = means.groupby([accuracy["scenario"], accuracy["dataset"]]).rank(ascending=False)
    printed = published.ranks.set_index(CELL)["rank"].rename("published_rank")
    return accuracy[CELL].assign(rank=ranks).join(printed, on=CELL)
