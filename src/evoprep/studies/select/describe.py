"""What is kept of each fit: columns, by the name of the tidy file that they go to.

Only these functions see the test rows, and they do so after a search has ended.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from evoprep.core.seeds import search_seed
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.selector.fronts import Formulation
from evoprep.estimators.selector.objectives import Objective, SharedObjective
from evoprep.experiment.fits import keys_of
from evoprep.experiment.method import Fit
from evoprep.experiment.subsets import Subset, SubsetTester, best_at

RUN = ["dataset", "objective", "size", "init", "repeat"]
Details = dict[str, dict[str, Any]]  # A single value in place of a column holds for all its rows.


def gathered(fits: pd.DataFrame, name: str, columns: Sequence[str]) -> pd.DataFrame:
    """Return the rows that the fits have for one file, each with its fit's keys."""
    keys = keys_of(fits).rename(columns={"split": "repeat"}).to_dict("records")
    parts = [
        pd.DataFrame(of_fit | details[name])
        for of_fit, details in zip(keys, fits["details"], strict=True)
        if name in details
    ]
    return pd.concat(parts or [pd.DataFrame()], ignore_index=True).reindex(columns=columns)


@lru_cache(maxsize=1)
def _tester(dataset: Dataset, repeat: int, n_trees: int, seed: int) -> SubsetTester:
    """All fits of a repeat share one tester, so that no subset is tested twice."""
    train, test = dataset.splits[repeat]
    return SubsetTester(dataset.rows(train), dataset.rows(test), n_trees, search_seed(seed))


def _test_accuracy(fit: Fit, n_trees: int) -> Callable[[Subset], float]:
    return _tester(fit.dataset, fit.split, n_trees, fit.seed).forest


def _objective(fit: Fit, shared: SharedObjective) -> Objective:
    return shared.on(fit.X_train, fit.y_train, search_seed(fit.seed))


def _tested(fit: Fit, n_trees: int, subsets: pd.DataFrame) -> dict[str, Any]:
    """Add the test accuracy, and write the features as their positions between spaces."""
    return subsets.rename(columns={"size": "n_features"}).to_dict("list") | {
        "test_accuracy": list(map(_test_accuracy(fit, n_trees), subsets["features"])),
        "features": [" ".join(map(str, features)) for features in subsets["features"]],
    }


def _scored(fit: Fit, shared: SharedObjective | None) -> pd.DataFrame:
    """List an estimator's ``subsets_`` as a search's history does."""
    subsets = fit.estimator.subsets_
    table = pd.DataFrame({"features": subsets, "size": list(map(len, subsets))})
    if shared is None:
        return table
    objective = _objective(fit, shared)
    return table.assign(score=[objective.score(np.array(subset)) for subset in subsets])


def describe_search(n_trees: int, fit: Fit) -> Details:
    selector = fit.estimator
    front, history = selector.front_, selector.history_
    formulation = Formulation(_objective(fit, selector.objective), selector.size)
    ends = history["generation"].searchsorted(range(selector.generations + 1), side="right")
    volumes = formulation.growth(history, ends)
    # Bit i of a mask stands for feature i; as lists, the histories would be five times as large.
    bits = [1 << feature for feature in range(selector.n_features_in_)]
    masks = [hex(sum(map(bits.__getitem__, features))) for features in history["features"]]
    tried = history.drop(columns="features").rename(columns={"size": "n_features"})
    counts = {"n_evaluations": len(history), "n_on_front": len(front)}
    return {
        "runs": {"hypervolume": volumes[-1:], **counts, "seed": fit.seed},
        "fronts": _tested(fit, n_trees, front),
        "convergence": {"generation": list(range(len(volumes))), "hypervolume": volumes},
        "history": tried.to_dict("list") | {"mask": masks},
    }


def describe_yardstick(
    n_trees: int, shared: SharedObjective | None, sizes: Sequence[str], fit: Fit
) -> Details:
    """Test every subset or, with an objective, those on the front of each formulation."""
    subsets, fronts = _scored(fit, shared), []
    if shared is None:
        return {"yardsticks": _tested(fit, n_trees, subsets)}
    for size in sizes:
        formulation = Formulation(_objective(fit, shared), size)
        front = formulation.front(subsets)
        of_front = {"size": size, "hypervolume": formulation.hypervolume(front)}
        fronts.append(pd.DataFrame(_tested(fit, n_trees, front) | of_front))
    return {"yardsticks": pd.concat(fronts).to_dict("list")}


def describe_proxy(n_trees: int, shared: SharedObjective, fit: Fit) -> Details:
    return {"proxy": _tested(fit, n_trees, _scored(fit, shared))}


def describe_swept_search(
    n_trees: int, limits: Sequence[int], informative: Subset, noise: Subset, fit: Fit
) -> Details:
    """Test only the subsets that a sweep reports. ``noise`` is the structured noise."""
    front, accuracy = fit.estimator.front_, _test_accuracy(fit, n_trees)
    best = best_at(front, fit.estimator.n_features_in_)
    subsets = [best_at(front, limit) for limit in limits]
    columns = {
        "hypervolume": fit.estimator.hypervolume_,
        "informative_accuracy": accuracy(informative),
        "majority_accuracy": accuracy(()),
        "best_size": len(best),
        "best_accuracy": accuracy(best),
        "limit": limits,
        "n_features": list(map(len, subsets)),
        "n_structured_noise": [len({*subset} & {*noise}) for subset in subsets],
        "test_accuracy": [accuracy(subset) if subset else np.nan for subset in subsets],
    }
    return {"sensitivity": columns}
