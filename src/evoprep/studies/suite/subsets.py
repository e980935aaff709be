"""Choosing features on training rows, and scoring the subsets on test rows."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Self

import numpy as np
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier

from evoprep.compare.predictions import Trial
from evoprep.core.seeds import derive_seed
from evoprep.estimators.rankers import RANKERS
from evoprep.estimators.selector.forest import Forest
from evoprep.estimators.selector.fronts import Formulation, best_within
from evoprep.estimators.selector.objectives import OBJECTIVES, Objective, Scoring
from evoprep.estimators.selector.pca import standardized
from evoprep.estimators.selector.search import Search, evolve

TEST_TREES = 100
PROXY_SIZE = 10

Subset = tuple[int, ...]


class _Selection(Trial):
    random_state: int

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.raw_, self.X_, self.y_ = X, np.ascontiguousarray(standardized(X)), y
        self.sizes_: dict[str, float] = {}
        self.subsets_ = self._choose()
        return self

    def _choose(self) -> dict[str, Subset]:
        raise NotImplementedError

    def _objective(self, name: str) -> Objective:
        return OBJECTIVES[name](self.X_, self.y_, Scoring(), derive_seed(self.random_state, name))

    def _judges(self, X: np.ndarray, y: np.ndarray) -> dict[str, Callable[[Subset], float]]:
        """Return the test accuracy of a subset under each classifier."""
        X, seed = standardized(X, like=self.raw_), derive_seed(self.random_state, "test")
        trees = Forest(self.X_, self.y_, X, n_trees=TEST_TREES, seed=seed)

        def forest(subset: Subset) -> float:
            return float(np.mean(trees.predict(np.array(subset)) == y))

        def neighbours(subset: Subset) -> float:
            return KNeighborsClassifier().fit(self.X_[:, subset], self.y_).score(X[:, subset], y)

        return {"forest": cache(forest), "neighbours": cache(neighbours)}

    def measure(self, X: np.ndarray, y: np.ndarray) -> dict[str, float]:
        return self.sizes_ | {
            f"{judge}/{name}": accuracy(subset)
            for judge, accuracy in self._judges(X, y).items()
            for name, subset in self.subsets_.items()
        }


class Ordered(_Selection):
    """The first columns of an ordering at each size, or with ``ordering=None`` all columns."""

    def __init__(
        self, ordering: str | None = None, sizes: Sequence[int] = (), random_state: int = 0
    ) -> None:
        self.ordering = ordering
        self.sizes = sizes
        self.random_state = random_state

    def _choose(self) -> dict[str, Subset]:
        columns = self.X_.shape[1]
        if self.ordering is None:
            return {str(size): tuple(range(columns)) for size in self.sizes}
        order = RANKERS[self.ordering](self.X_, self.y_, self.random_state, max(self.sizes))
        return {str(size): tuple(sorted(order[:size].tolist())) for size in self.sizes}


class Evolved(_Selection):
    """The select study's search, with size minimised, from the fixed start.

    At each size it has the best-scoring subset of at most that many features, and the same subset
    filled up to exactly that many by forward selection under the same objective.
    """

    def __init__(
        self,
        objective: str = "pca_loss",
        sizes: Sequence[int] = (),
        population_size: int = Search.population,
        generations: int = Search.generations,
        random_state: int = 0,
    ) -> None:
        self.objective = objective
        self.sizes = sizes
        self.population_size = population_size
        self.generations = generations
        self.random_state = random_state

    def _choose(self) -> dict[str, Subset]:
        objective, columns = self._objective(self.objective), self.X_.shape[1]
        search = Search(population=self.population_size, generations=self.generations)
        history = evolve(Formulation(objective, "min"), "fixed", search, self.random_state)

        def best(limit: int) -> Subset:
            found = best_within(history, type(objective), limit)
            assert found is not None  # the fixed start has subsets of one feature
            return tuple(found["features"])

        self.sizes_ = {"best_size": len(best(columns))}
        subsets = {f"at_most_{size}": best(size) for size in self.sizes}
        return subsets | {str(size): _filled(best(size), size, objective) for size in self.sizes}


def _filled(subset: Subset, size: int, objective: Objective) -> Subset:
    if size >= objective.n_features:
        return tuple(range(objective.n_features))
    while len(subset) < size:
        grown = [
            np.sort([*subset, new]) for new in range(objective.n_features) if new not in subset
        ]
        costs = objective.cost(np.array([objective.score(each) for each in grown]))
        subset = tuple(grown[costs.argmin()].tolist())
    return subset


class Proxies(_Selection):
    """How well each objective's score ranks random subsets by their test accuracy."""

    def __init__(self, subsets: int = 100, random_state: int = 0) -> None:
        self.subsets = subsets
        self.random_state = random_state

    def _choose(self) -> dict[str, Subset]:
        rng = np.random.default_rng(self.random_state)
        drawn = (rng.permutation(self.X_.shape[1])[:PROXY_SIZE] for _ in range(self.subsets))
        return {str(number): tuple(sorted(each.tolist())) for number, each in enumerate(drawn)}

    def measure(self, X: np.ndarray, y: np.ndarray) -> dict[str, float]:
        subsets = list(self.subsets_.values())
        accuracies = list(map(self._judges(X, y)["forest"], subsets))
        correlations = {}
        for name in ("silhouette", "pca_loss"):
            objective = self._objective(name)
            merits = -objective.cost(np.array([objective.score(np.array(s)) for s in subsets]))
            varies = np.ptp(merits) and np.ptp(accuracies)
            correlations[name] = stats.spearmanr(merits, accuracies).statistic if varies else 0.0
        return correlations
