"""What is kept of each fit: rows, by the name of the tidy file that they go to.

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
from evoprep.experiment.method import Fit
from evoprep.experiment.subsets import Subset, SubsetTester, best_at

Rows = list[dict[str, Any]]


@lru_cache(maxsize=1)
def _tester(dataset: Dataset, repeat: int, n_trees: int, seed: int) -> SubsetTester:
    """All fits of a repeat share one tester, so that no subset is tested twice."""
    train, test = dataset.splits[repeat]
    return SubsetTester(dataset.rows(train), dataset.rows(test), n_trees, search_seed(seed))


def _test_accuracy(fit: Fit, n_trees: int) -> Callable[[Subset], float]:
    return _tester(fit.dataset, fit.split, n_trees, fit.seed).forest


def _objective(fit: Fit, shared: SharedObjective) -> Objective:
    return shared.on(fit.X_train, fit.y_train, search_seed(fit.seed))


def _tested(fit: Fit, n_trees: int, subsets: pd.DataFrame, **more: Any) -> Rows:
    """Add the test accuracy, and write the features as their positions between spaces."""
    return subsets.assign(
        test_accuracy=list(map(_test_accuracy(fit, n_trees), subsets["features"])),
        features=[" ".join(map(str, features)) for features in subsets["features"]],
        **more,
    ).to_dict("records")


def _scored(fit: Fit, shared: SharedObjective | None) -> pd.DataFrame:
    """List an estimator's ``subsets_`` as a search's history does."""
    subsets = fit.estimator.subsets_
    table = pd.DataFrame({"features": subsets, "n_features": list(map(len, subsets))})
    if shared is None:
        return table
    objective = _objective(fit, shared)
    return table.assign(score=[objective.score(np.array(subset)) for subset in subsets])


def describe_search(n_trees: int, fit: Fit) -> dict[str, Rows]:
    selector = fit.estimator
    front, history = (
        each.rename(columns={"size": "n_features"}) for each in (selector.front_, selector.history_)
    )
    formulation = Formulation(_objective(fit, selector.objective), selector.size)
    ends = history["generation"].searchsorted(range(selector.generations + 1), side="right")
    volumes = [formulation.hypervolume(history[:end]) for end in ends]
    # Bit i of a mask stands for feature i; as lists, the histories would be five times as large.
    masks = [hex(sum(1 << feature for feature in features)) for features in history["features"]]
    counts = {"n_evaluations": len(history), "n_on_front": len(front)}
    return {
        "runs": [{"hypervolume": volumes[-1], **counts, "seed": fit.seed}],
        "fronts": _tested(fit, n_trees, front),
        "convergence": [{"generation": n, "hypervolume": each} for n, each in enumerate(volumes)],
        "history": history.drop(columns="features").assign(mask=masks).to_dict("records"),
    }


def describe_yardstick(
    n_trees: int, shared: SharedObjective | None, sizes: Sequence[str], fit: Fit
) -> dict[str, Rows]:
    """Test every subset or, with an objective, those on the front of each formulation."""
    subsets, rows = _scored(fit, shared), []
    if shared is None:
        return {"yardsticks": _tested(fit, n_trees, subsets)}
    for size in sizes:
        formulation = Formulation(_objective(fit, shared), size)
        front = formulation.front(subsets)
        rows += _tested(fit, n_trees, front, size=size, hypervolume=formulation.hypervolume(front))
    return {"yardsticks": rows}


def describe_proxy(n_trees: int, shared: SharedObjective, fit: Fit) -> dict[str, Rows]:
    return {"proxy": _tested(fit, n_trees, _scored(fit, shared))}


def describe_swept_search(
    n_trees: int, limits: Sequence[int], informative: Subset, noise: Subset, fit: Fit
) -> dict[str, Rows]:
    """Test only the subsets that a sweep reports. ``noise`` is the structured noise."""
    front, accuracy = fit.estimator.front_, _test_accuracy(fit, n_trees)
    best = best_at(front, fit.estimator.n_features_in_)
    of_run = {
        "hypervolume": fit.estimator.hypervolume_,
        "informative_accuracy": accuracy(informative),
        "majority_accuracy": accuracy(()),
        "best_size": len(best),
        "best_accuracy": accuracy(best),
    }
    rows = []
    for limit in limits:
        subset = best_at(front, limit)
        at_limit = {
            "limit": limit,
            "n_features": len(subset),
            "n_structured_noise": len({*subset} & {*noise}),
            "test_accuracy": accuracy(subset) if subset else np.nan,
        }
        rows.append(of_run | at_limit)
    return {"sensitivity": rows}
