"""Which searches and yardsticks a job fits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from evoprep.core.fingerprint import digest
from evoprep.core.seeds import STORED, derive_seed
from evoprep.datasets.clean import read_clean
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.selector.estimator import ParetoSelector
from evoprep.estimators.selector.objectives import Scoring, SharedObjective
from evoprep.estimators.selector.pca import standardized
from evoprep.experiment.method import Method
from evoprep.experiment.run import run
from evoprep.experiment.steps import load, name_of
from evoprep.experiment.store import Store
from evoprep.experiment.subsets import RandomSubsets
from evoprep.studies.select.describe import (
    RUN,
    describe_proxy,
    describe_search,
    describe_swept_search,
    describe_yardstick,
    gathered,
)
from evoprep.studies.select.generators import draw_benchmark, features_of_kind
from evoprep.studies.select.plan import SYNTHETIC, Settings
from evoprep.studies.select.yardsticks import yardsticks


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
    history = gathered(fits, "history", [*RUN, "generation", "n_features", "score", "mask"])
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
    search |= {"population_size": search.pop("population"), "max_samples": None}
    objectives, identities = {}, {}
    for entry in settings["objectives"]:
        is_added = not isinstance(entry, str)
        objectives[name_of(entry)] = SharedObjective(load(entry) if is_added else entry, scoring)
        if is_added:
            identities[entry["name"]] = digest({**settings, "objectives": entry})

    def method(estimator: Any, describe: Any, **keys: str) -> Method:
        name, identity = "/".join(keys.values()), identities.get(keys.get("objective"), "")
        return Method(name, estimator, describe, (), (), labels=point | keys, identity=identity)

    describe = partial(describe_search, n_trees)
    if point:
        informative = features_of_kind(columns, "informative")
        noise, limits = features_of_kind(columns, "structured noise"), settings["compare_sizes"]
        describe = partial(describe_swept_search, n_trees, limits, informative, noise)
    for name, size, init in product(objectives, settings["sizes"], settings["inits"]):
        # A greedy start would call a user's function tens of thousands of times at each point.
        if point and name in identities and init == "greedy" and len(settings["inits"]) > 1:
            continue
        selector = ParetoSelector(objectives[name], size, init, random_state=None, **search)
        yield method(selector, describe, objective=name, size=size, init=init)

    if not point:
        for estimator, keys in yardsticks(settings, columns, objectives, seed):
            shared = objectives.get(keys.get("objective", ""))
            yield method(
                estimator, partial(describe_yardstick, n_trees, shared, settings["sizes"]), **keys
            )

    if proxy := settings.get("proxy"):
        subsets = RandomSubsets([proxy["size"]] * proxy["subsets"], derive_seed(seed, "proxy"))
        for name, shared in objectives.items():
            describe = partial(describe_proxy, n_trees, shared)
            yield method(subsets, describe, method="proxy", objective=name)
