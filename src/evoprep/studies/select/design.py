"""Which searches and yardsticks a job fits, and how all jobs' fits become the tidy files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from evoprep.core.files import read_csv
from evoprep.core.seeds import STORED, derive_seed
from evoprep.datasets.clean import read_clean
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.selector.estimator import ParetoSelector
from evoprep.estimators.selector.objectives import Scoring, SharedObjective
from evoprep.estimators.selector.pca import standardized
from evoprep.experiment.fits import keys_of, read_fits
from evoprep.experiment.method import Method
from evoprep.experiment.run import run
from evoprep.experiment.store import Store
from evoprep.experiment.subsets import RandomSubsets, proxy_correlations
from evoprep.studies.select.describe import (
    describe_proxy,
    describe_search,
    describe_swept_search,
    describe_yardstick,
)
from evoprep.studies.select.generators import draw_benchmark, features_of_kind
from evoprep.studies.select.plan import EXAMPLE_FILES, JOINED_FILES, SYNTHETIC, Settings
from evoprep.studies.select.yardsticks import yardsticks

_RUN = ["dataset", "objective", "size", "init", "repeat"]
_SUBSET = ["features", "n_features", "score", "test_accuracy"]
COLUMNS = {
    "runs": [*_RUN, "hypervolume", "n_evaluations", "n_on_front", "seed"],
    "fronts": [*_RUN, *_SUBSET],
    "convergence": [*_RUN, "generation", "hypervolume"],
    "history": [*_RUN, "generation", "n_features", "score", "mask"],
    "yardsticks": ["dataset", "repeat", "method", "objective", "size", "hypervolume", *_SUBSET],
    "proxy": ["dataset", "repeat", "objective", *_SUBSET],
    "sensitivity": [
        *("sweep", "point", "repeat", "objective", "init", "hypervolume", "limit", "n_features"),
        *("n_structured_noise", "test_accuracy", "informative_accuracy", "majority_accuracy"),
        *("best_size", "best_accuracy"),
    ],
}


def fit(
    settings: Settings, files: Sequence[str], seed: int, store: Store | None = None
) -> dict[str, pd.DataFrame]:
    """Run one repeat of the main design, or all repeats of one point of a sweep."""
    if "labels" in settings:
        draws = (draw_benchmark(settings["synthetic"], seed, n) for n in range(settings["repeats"]))
        return {"fits": pd.concat(_run_repeat(*draw, settings, seed, store) for draw in draws)}

    name, repeat = settings["dataset"], settings["repeat"]
    if name == SYNTHETIC:
        dataset, columns = draw_benchmark(settings["synthetic"], seed, repeat)
    else:
        dataset = Dataset.from_masks(name, *read_clean(files[0]), np.load(files[1]))
        dataset = dataset.with_splits({repeat: dataset.splits[repeat]})
        columns = pd.DataFrame({"feature": range(dataset.X.shape[1]), "kind": "unknown"})
    fits = _run_repeat(dataset, columns, settings, seed, store)
    history = _tidy(fits, "history")
    for details in fits["details"]:
        # The histories have a file of their own, so that `score` need not read them.
        details.pop("history", None)
    X, y = dataset.rows(dataset.splits[repeat].train)
    scaled = standardized(np.ascontiguousarray(X))
    return {
        "fits": fits,
        "history": history,
        "columns": pd.DataFrame({"dataset": name, "repeat": repeat, **columns}),
        "correlations": pd.DataFrame((scaled.T @ scaled / len(scaled)).round(4)),
        "training": X.assign(**{"class": y}),
    }


def _run_repeat(
    dataset: Dataset, columns: pd.DataFrame, settings: Settings, seed: int, store: Store | None
) -> pd.DataFrame:
    """All fits get the repeat's seed. A sweep has the same seeds, so its points pair by repeat."""
    (repeat,) = dataset.splits
    seed = derive_seed(seed, "select", dataset.name, repeat)
    numbers = replace(dataset, X=np.ascontiguousarray(dataset.X))
    return run(numbers, list(_methods(settings, columns, seed)), lambda *_: STORED + seed, store)


def _methods(settings: Settings, columns: pd.DataFrame, seed: int) -> Iterator[Method]:
    n_trees, point = settings["test_trees"], settings.get("labels", {})
    scoring, search = Scoring(**settings["scoring"]), dict(settings["search"])
    objectives = {name: SharedObjective(name, scoring) for name in settings["objectives"]}
    search |= {"population_size": search.pop("population"), "max_samples": None}

    def method(estimator: Any, describe: Any, **keys: str) -> Method:
        name = "/".join(keys.values())
        return Method(name, estimator, describe, responses=(), labels=point | keys)

    describe = partial(describe_search, n_trees)
    if point:
        informative = features_of_kind(columns, "informative")
        noise, limits = features_of_kind(columns, "structured noise"), settings["compare_sizes"]
        describe = partial(describe_swept_search, n_trees, limits, informative, noise)
    for name, size, init in product(objectives, settings["sizes"], settings["inits"]):
        selector = ParetoSelector(objectives[name], size, init, random_state=None, **search)
        yield method(selector, describe, objective=name, size=size, init=init)

    if not point:
        for name, estimator, shared in yardsticks(settings, columns, objectives, seed):
            describe = partial(describe_yardstick, n_trees, shared, settings["sizes"])
            keys = {"objective": shared.name} if shared else {}
            yield method(estimator, describe, method=name, **keys)

    if proxy := settings.get("proxy"):
        subsets = RandomSubsets([proxy["size"]] * proxy["subsets"], derive_seed(seed, "proxy"))
        for name, shared in objectives.items():
            describe = partial(describe_proxy, n_trees, shared)
            yield method(subsets, describe, method="proxy", objective=name)


def score(files: Mapping[str, Any], config: Settings) -> dict[str, pd.DataFrame]:
    """Join the jobs' rows. The last column, ``study``, names the repeat or sweep of a row."""
    fits = read_fits(*files["searches"])
    frames = {name: _tidy(fits, name) for name in JOINED_FILES if name in COLUMNS}
    frames["columns"] = read_csv(*files["columns"])
    frames = {name: frame.assign(study=frame["repeat"]) for name, frame in frames.items()}
    if files.get("sweeps"):
        swept, keys = read_fits(*files["sweeps"]), ["sweep", "point", "repeat", "objective"]
        correlations = proxy_correlations(_tidy(swept, "proxy", [*keys, *_SUBSET]), keys)
        rows = _tidy(swept, "sensitivity").join(correlations, on=keys)
        frames["sensitivity"] = rows.assign(study=rows["sweep"])
    return frames | {name: read_csv(files[name]) for name in EXAMPLE_FILES}


def _tidy(fits: pd.DataFrame, name: str, columns: Sequence[str] = ()) -> pd.DataFrame:
    """Gather the rows that the fits have for one file, each with its fit's keys."""
    keys = keys_of(fits).rename(columns={"split": "repeat"}).to_dict("records")
    rows = [
        of_fit | row
        for of_fit, details in zip(keys, fits["details"], strict=True)
        for row in details.get(name, ())
    ]
    return pd.DataFrame(rows, columns=list(columns) or COLUMNS[name])
