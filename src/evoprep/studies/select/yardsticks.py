"""Simpler ways to choose features, which show what the evolutionary search adds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from evoprep.core.seeds import derive_seed
from evoprep.estimators.rankers import RankingSelector
from evoprep.estimators.selector.objectives import SharedObjective
from evoprep.estimators.selector.search import Search
from evoprep.experiment.subsets import RandomSubsets, as_subset
from evoprep.studies.select.generators import features_of_kind
from evoprep.studies.select.plan import Settings

MAX_EXACT_FEATURES = 20


class ChosenSubsets(BaseEstimator):
    """Keep as ``subsets_`` what the function ``choose(X, y)`` returns."""

    def __init__(self, choose: Callable[[np.ndarray, np.ndarray], Iterable[Any]]) -> None:
        self.choose = choose

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.subsets_ = list(map(as_subset, self.choose(X, y)))
        return self


def yardsticks(
    settings: Settings, columns: pd.DataFrame, objectives: Mapping[str, SharedObjective], seed: int
) -> Iterator[tuple[BaseEstimator, dict[str, str]]]:
    """Yield each yardstick with its keys: ``method``, and any ``objective`` that makes its fronts.

    Every estimator leaves its choice in ``subsets_``.
    """
    n_features, informative = len(columns), features_of_kind(columns, "informative")
    given = {"majority": (), "all_features": range(n_features)}
    if informative:
        given["informative"] = informative
    plain = {name: ChosenSubsets(partial(_given, subset)) for name, subset in given.items()} | {
        "random_subsets": RandomSubsets(
            range(1, n_features + 1), derive_seed(seed, "random subsets")
        ),
        "laplacian": ChosenSubsets(_by_laplacian_score),
    }
    # A random search scores as many subsets as a run does, with every size equally likely.
    rng = np.random.default_rng(derive_seed(seed, "random sizes"))
    sizes = rng.integers(1, n_features + 1, Search(**settings["search"]).budget).tolist()

    for name in ["majority", "all_features", *settings["yardsticks"]]:
        if name in plain:
            yield plain[name], {"method": name}
        for quality, objective in objectives.items():
            keys = {"method": name, "objective": quality}
            if name == "greedy":
                yield ChosenSubsets(partial(_greedy, objective, seed)), keys
            elif name == "random_search":
                yield RandomSubsets(sizes, derive_seed(seed, "random search")), keys
            elif name == "exact" and quality == "pca_loss" and n_features <= MAX_EXACT_FEATURES:
                yield ChosenSubsets(partial(_exact, objective, seed)), keys


def _prefixes(order: np.ndarray) -> list[np.ndarray]:
    return [order[:size] for size in range(1, len(order) + 1)]


def _given(subset: Iterable[int], X: np.ndarray, y: np.ndarray) -> list[Iterable[int]]:
    return [subset]


def _by_laplacian_score(X: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    return _prefixes(RankingSelector("laplacian", X.shape[1]).fit(X, y).order_)


def _greedy(shared: SharedObjective, seed: int, X: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    return _prefixes(shared.on(X, y, seed).forward_order())


def _exact(shared: SharedObjective, seed: int, X: np.ndarray, y: np.ndarray) -> Iterable[Any]:
    pca_loss: Any = shared.on(X, y, seed)
    return pca_loss.reconstruction.best_of_each_size()
