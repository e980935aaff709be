"""The suite's ways to choose features, and the test accuracies that are kept of each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import has_fit_parameter

from evoprep.core.fingerprint import digest
from evoprep.estimators.rankers import RankingSelector
from evoprep.estimators.selector.estimator import ParetoSelector
from evoprep.estimators.selector.objectives import Objective, SharedObjective
from evoprep.estimators.selector.pca import standardized
from evoprep.experiment.method import Fit, Method
from evoprep.experiment.steps import Step, load
from evoprep.experiment.subsets import (
    RandomSubsets,
    Subset,
    SubsetTester,
    as_subset,
    best_at,
    proxy_correlation,
)
from evoprep.studies.suite.plan import AUTO, OBJECTIVES, ORDERINGS, sized

TEST_TREES = 100
PROXY_SIZE = 10


def methods(config: Mapping[str, Any]) -> list[Method]:
    """Return the methods that ``suite.selection`` asks for. They take a table of numbers."""
    sizes = list(config["sizes"])

    def method(name: str, estimator: Any, describe: Any) -> Method:
        return Method(name, estimator, partial(describe, sizes), responses=())

    def search(objective: Any) -> ParetoSelector:
        budget = config["population"], config["generations"]
        shared = SharedObjective(objective)
        return ParetoSelector(shared, "min", "fixed", *budget, random_state=None, max_samples=None)

    def default(size: int) -> ParetoSelector:
        return ParetoSelector(max_features=size, random_state=None)

    def added(entry: Step) -> Method:
        if "function" in entry:
            made = method(entry["name"], search(load(entry)), _describe_search)
        else:
            selectors = {size: load(sized(entry, "selection", size)) for size in sizes}
            made = method(entry["name"], _AtEachSize(selectors), _describe_subsets)
        return replace(
            made, identity=digest(entry, sizes, config["population"], config["generations"])
        )

    proxies = RandomSubsets([PROXY_SIZE] * config["proxy_subsets"])
    return [
        method("all", FunctionTransformer(), _describe_all),
        *(method(name, search(name), _describe_search) for name in OBJECTIVES),
        method(AUTO, _AtEachSize({size: default(size) for size in sizes}), _describe_subsets),
        *(method(name, RankingSelector(name, max(sizes)), _describe_ranking) for name in ORDERINGS),
        *map(added, config["methods"]),
        Method("proxies", proxies, _describe_proxies, responses=()),
    ]


class _AtEachSize(BaseEstimator):
    """Fit a selector for each size, on standardized columns."""

    def __init__(self, selectors: Mapping[int, Any], random_state: int | None = None) -> None:
        self.selectors, self.random_state = selectors, random_state

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        self.subsets_ = dict.fromkeys(self.selectors, tuple(range(X.shape[1])))
        for size in (size for size in self.selectors if size < X.shape[1]):
            selector = Method("selector", self.selectors[size]).seeded(self.random_state or 0)
            keys = {"groups": groups} if has_fit_parameter(selector, "groups") else {}
            chosen = selector.fit(standardized(X), y, **keys).get_support()
            self.subsets_[size] = as_subset(np.flatnonzero(chosen))
            if not 0 < sum(chosen) <= size:
                raise ValueError(f"It chose {sum(chosen)} columns, where {size} were asked for.")
        return self


def _tester(fit: Fit) -> SubsetTester:
    return SubsetTester((fit.X_train, fit.y_train), (fit.X_test, fit.y_test), TEST_TREES, fit.seed)


def _accuracies(fit: Fit, subsets: Mapping[Any, Subset]) -> dict[str, float]:
    tester = _tester(fit)
    return {
        f"{classifier}/{name}": accuracy(subset)
        for classifier, accuracy in [("forest", tester.forest), ("neighbours", tester.neighbours)]
        for name, subset in subsets.items()
    }


def _describe_all(sizes: Sequence[int], fit: Fit) -> dict[str, float]:
    return _accuracies(fit, dict.fromkeys(sizes, tuple(range(fit.X_train.shape[1]))))


def _describe_ranking(sizes: Sequence[int], fit: Fit) -> dict[str, float]:
    return _accuracies(fit, {size: as_subset(fit.estimator.order_[:size]) for size in sizes})


def _describe_subsets(sizes: Sequence[int], fit: Fit) -> dict[str, float]:
    return _accuracies(fit, fit.estimator.subsets_)


def _describe_search(sizes: Sequence[int], fit: Fit) -> dict[str, float]:
    """Test the best subset of at most each size, and that subset filled up to exactly the size."""
    front = fit.estimator.front_
    groups = fit.dataset.subset(fit.dataset.splits[fit.split].train).groups
    objective = fit.estimator.objective.on(fit.X_train, fit.y_train, fit.seed, groups)
    subsets = {f"at_most_{size}": best_at(front, size) for size in sizes}
    subsets |= {str(size): filled(best_at(front, size), size, objective) for size in sizes}
    return {"best_size": front["size"].max()} | _accuracies(fit, subsets)


def filled(subset: Subset, size: int, objective: Objective) -> Subset:
    """Add features by forward selection until there are ``size`` of them."""
    if size >= objective.n_features:
        return tuple(range(objective.n_features))
    return as_subset(objective.extended(subset, size))


def _describe_proxies(fit: Fit) -> dict[str, float]:
    """Tell how well the objectives that need no labels rank random subsets by test accuracy."""
    subsets = fit.estimator.subsets_
    accuracies, correlations = list(map(_tester(fit).forest, subsets)), {}
    for name in ("silhouette", "pca_loss"):
        objective = SharedObjective(name).on(fit.X_train, fit.y_train, fit.seed)
        scores = [objective.score(np.array(subset)) for subset in subsets]
        correlations[name] = np.nan_to_num(proxy_correlation(name, scores, accuracies))
    return correlations
