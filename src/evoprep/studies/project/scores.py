"""What claims, tables and figures all derive from the tidy files, for each data set."""

from typing import Any

import numpy as np
import pandas as pd

from evoprep.experiment.contrast import POINTS, Contrast, RunsByRows
from evoprep.studies.project.plan import MAIN, RIPLEYS, SWAPPED, Config, added_fitnesses, budget
from evoprep.studies.project.problems import hits
from evoprep.studies.tidy import Frames, rows_where

# The Bayes rule stands among the methods on Ripley's data, once for each file that can test.
BAYES, BAYES_SWAPPED = "bayes", "bayes_swapped"
TITLES = {
    "ellipse": "Ellipse",
    "ellipse_rt": "Rotated ellipse",
    "ripley": "Ripley",
    "ripley_drawn": "Ripley (drawn)",
    "pima": "Pima",
}


def searches(config: Config) -> dict[str, str]:
    """Name the paper's search and those with the user's fitnesses, each with its title's end."""
    return {MAIN: "", **{name: f" with {name}" for name in added_fitnesses(config)}}


def with_variant(frame: pd.DataFrame) -> pd.DataFrame:
    """Without a fitness of the user's, all models and histories are the main runs'."""
    return frame.assign(variant=frame.get("variant", MAIN))


def all_runs(frames: Frames, config: Config) -> pd.DataFrame:
    """Return the runs of all ``searches``, with their models."""
    runs = with_variant(frames["runs"])
    if added_fitnesses(config):
        runs = pd.concat([runs, frames["variants"]])
    return runs.merge(with_variant(frames["models"]))


def curves(frames: Frames, config: Config, name: str, search: str) -> pd.DataFrame:
    return repeated(rows_where(with_variant(frames["history"]), variant=search), config, name)


def repeated(frame: pd.DataFrame, config: Config, name: str) -> pd.DataFrame:
    """Return the rows of a data set's repeated runs: all but Pima's other populations."""
    return rows_where(frame, dataset=name, population=budget(config, name)["population"])


def by_population(runs: pd.DataFrame, config: Config) -> pd.DataFrame:
    """Return the runs on Pima's first split, one for each search and size of population."""
    first = rows_where(runs, dataset="pima", repeat=0).sort_values("population", kind="stable")
    return first[first["population"].isin(config["pima_populations"])]


def _by_method(frames: Frames, config: Config, name: str) -> dict[str, pd.DataFrame]:
    """Return a data set's searches, options and baselines, by name and indexed by repeat.

    Ripley's runs also get the column ``hits``, which tells the test rows that each got right.
    """
    main, traced = repeated(frames["runs"], config, name), all_runs(frames, config)
    options = repeated(frames["variants"], config, name).groupby("variant")
    baselines = main[["dataset", "repeat"]].merge(frames["baselines"]).groupby("method")
    groups = [*options, *repeated(traced, config, name).groupby("variant"), *baselines]
    found = {method: runs.set_index("repeat", drop=False) for method, runs in groups}
    if name in RIPLEYS:
        bayes = rows_where(frames["bayes"], dataset=name).set_index("method")
        for method, runs in found.items():
            n_rows = bayes["test_rows"][BAYES_SWAPPED if method == SWAPPED else BAYES]
            runs["hits"] = [hits(mask, int(n_rows)) for mask in runs["test_errors"]]
        for method, row in bayes.iterrows():
            right = hits(row["test_errors"], row["test_rows"])
            found[method] = pd.DataFrame({"hits": [right], "test_accuracy": right.mean()})
    return found


def by_dataset(frames: Frames, config: Config) -> dict[str, Frames]:
    names = frames["runs"]["dataset"].unique()
    return {name: _by_method(frames, config, name) for name in names}


def shown_run(runs: pd.DataFrame) -> pd.Series:
    """Return the run that figures show of a data set. Test rows have no say in the choice."""
    return runs.sort_values(["train_accuracy", "length"], ascending=[False, True]).iloc[0]


def lead(ours: pd.DataFrame, theirs: pd.DataFrame, seed: int = 0, **options: Any) -> Contrast:
    """Contrast two methods' test accuracies in points: by run and row on Ripley, else by split."""
    if "hits" in ours:
        rows = np.stack(ours["hits"]), np.stack(theirs["hits"])
        return Contrast(*rows, over=RunsByRows(seed), scale=POINTS, **options)
    return Contrast(ours["test_accuracy"], theirs["test_accuracy"], scale=POINTS, **options)
