"""From the jobs' fits to the study's tidy files."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from evoprep.core.files import read_csv
from evoprep.experiment.fits import details, read_fits, scores
from evoprep.stats.intervals import ALPHA, TIE_DECIMALS
from evoprep.studies.paper_gp import area
from evoprep.studies.scale.published import REPEATS, Published
from evoprep.studies.scale.scores import AREA, CELL, HEURISTICLAB, OURS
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
}


def score(files: Mapping[str, Sequence[str]], config: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """Return each tidy file. ``files`` has the jobs' fits by their kind, and the paper's tables."""
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in COLUMNS}
    for kind in COLUMNS:
        for path in files.get(kind, ()):
            for name, frame in tidy(kind, read_fits(path)).items():
                parts[name].append(frame)
    frames = {
        name: pd.concat(parts[name] or [pd.DataFrame(columns=columns)], ignore_index=True)[columns]
        for name, columns in COLUMNS.items()
    }
    published = Published.of(*map(read_csv, files["published"]))
    accuracy = accuracy_table(frames["runs"], published)
    return frames | {"accuracy": accuracy, "ranks": ranks_table(accuracy, published)}


def addition(frames: Frames, name: str) -> pd.DataFrame:
    """Return a tidy file, or its columns alone if the config switches that addition off."""
    return frames.get(name, pd.DataFrame(columns=COLUMNS[name]))


def tidy(kind: str, fits: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Return one job's rows of the files that it adds to."""
    if kind == "yardsticks":
        names = {"method": "model", "split": "repeat", "score": OURS}
        return {kind: scores(fits, ["accuracy"]).rename(columns=names)}
    runs = details(fits)
    # Only the runs on fixed splits have a repeat that is not the number of their split.
    runs["repeat"] = runs.get("repeat", runs["split"]).fillna(runs["split"]).astype(int)
    if kind == "variants":
        runs["position"] = pd.factorize(runs["method"])[0]
        return {kind: runs.sort_values(["position", "variant", "split", "repeat"])}
    if kind == "modern":
        return {kind: runs}
    generations, curves = runs["generations"][0], np.array(list(runs["curves"]))
    runs[[AREA, f"{AREA}_heuristiclab"]] = [[area(c, generations) for c in two] for two in curves]
    cells = [
        pd.DataFrame(dict(zip(_KEYS, keys, strict=True)) | {"generation": generations}).assign(
            relative_loss=np.median(list(cell["relative_losses"]), axis=0),
            test_accuracy=curves[cell.index, 0].mean(axis=0),
        )
        for keys, cell in runs.groupby(_KEYS, sort=False)
    ]
    return {kind: runs, "convergence": pd.concat(cells)}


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
    """Return each cell's rank among the methods, and the rank that the paper prints."""
    means = accuracy["mean"].astype(float).round(TIE_DECIMALS)
    ranks = means.groupby([accuracy["scenario"], accuracy["dataset"]]).rank(ascending=False)
    printed = published.ranks.set_index(CELL)["rank"].rename("published_rank")
    return accuracy[CELL].assign(rank=ranks).join(printed, on=CELL)
