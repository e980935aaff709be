"""The qualities of a subset that evolution can search for: three of ours, or a user's."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from inspect import signature
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.seeds import derive_seed
from evoprep.estimators.selector.forest import Forest
from evoprep.estimators.selector.kmeans import k_means
from evoprep.estimators.selector.pca import Reconstruction, standardized
from evoprep.estimators.selector.silhouette import mean_silhouette
from evoprep.estimators.threads import ONE_THREAD


@dataclass(frozen=True)
class Scoring:
    """The objectives' settings."""

    trees: int = 30
    clusters: int = 3
    kmeans_starts: int = 3
    components: float = 0.95


def _key(subset: np.ndarray) -> bytes:
    return subset.astype(np.uint32).tobytes()


class Objective(ABC):
    """Scores subsets of the columns of standardized ``X``, given as ascending positions.

    A score depends only on the subset and the seed, so each is computed once and remembered.
    """

    supervised: ClassVar[bool] = False
    best: float
    worst: float
    threads = ONE_THREAD

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray | None,
        scoring: Scoring,
        seed: int,
        groups: np.ndarray | None = None,
    ) -> None:
        self.n_features = X.shape[1]
        self._scoring, self._seed, self._groups = scoring, seed, groups
        self._scores: dict[bytes, float] = {}
        self._prefetched: dict[bytes, float] = {}
        self._owners: np.ndarray | None = None
        self._prepare(X, y if self.supervised else None)

    @abstractmethod
    def _prepare(self, X: np.ndarray, y: np.ndarray | None) -> None:
        """Do the work that all subsets share."""

    @abstractmethod
    def compute(self, subset: np.ndarray) -> float:
        """Score a subset afresh."""

    def over_columns(self, owners: np.ndarray, n_columns: int) -> Self:
        """Let subsets name a table's own columns; ``owners`` says which each of ours came from."""
        if not np.array_equal(owners, np.arange(n_columns)):
            self._owners, self.n_features = owners, n_columns
        return self

    def score(self, subset: np.ndarray) -> float:
        key = _key(subset)
        if key not in self._scores:
            known = key in self._prefetched
            self._scores[key] = self._prefetched.pop(key) if known else self._of_columns(subset)
        return self._scores[key]

    def knows(self, subset: np.ndarray) -> bool:
        return _key(subset) in self._scores or _key(subset) in self._prefetched

    def prefetch(self, subsets: Sequence[np.ndarray]) -> None:
        """Let the threads, if there are several, score subsets that will probably be asked for."""
        if self.threads.size > 1:
            new = [subset for subset in subsets if not self.knows(subset)]
            scores = self.threads.map(self._of_columns, new)
            self._prefetched.update(zip(map(_key, new), scores, strict=True))

    def _of_columns(self, subset: np.ndarray) -> float:
        if self._owners is not None:
            subset = np.flatnonzero(np.isin(self._owners, subset))
        return self.compute(subset) if len(subset) else self.worst

    @property
    def n_evaluations(self) -> int:
        return len(self._scores)

    def cost(self, score: Any) -> Any:
        """Turn a score into a cost, from 0 for the best possible to 1 for the worst."""
        return (score - self.best) / (self.worst - self.best)

    def forward_order(self) -> np.ndarray:
        """Order the columns by greedy forward selection: each the best addition to those before."""
        return np.array(self.extended([], self.n_features))

    def extended(self, features: Sequence[int], size: int) -> list[int]:
        """Add the best feature, one at a time, until there are ``size`` of them."""
        order = list(features)
        rest = [column for column in range(self.n_features) if column not in order]
        while len(order) < size:
            subsets = [np.sort([*order, column]) for column in rest]
            self.prefetch(subsets)
            scores = [self.score(subset) for subset in subsets]
            order.append(rest.pop(int(np.argmin(self.cost(np.array(scores))))))
        return order


class Accuracy(Objective):
    """The out-of-bag accuracy of a random forest."""

    supervised, best, worst = True, 1.0, 0.0

    def _prepare(self, X: np.ndarray, y: Any) -> None:
        self._forest = Forest(
            X, y, n_trees=self._scoring.trees, seed=self._seed, groups=self._groups
        )

    def compute(self, subset: np.ndarray) -> float:
        return self._forest.out_of_bag_accuracy(subset)


class Silhouette(Objective):
    """The mean silhouette of k-means clusters, found and measured in the subset's columns."""

    best, worst = 1.0, -1.0

    def _prepare(self, X: np.ndarray, y: np.ndarray | None) -> None:
        if len(X) <= self._scoring.clusters:
            raise InputError(
                f"The silhouette of {self._scoring.clusters} clusters needs more rows than "
                f"clusters, but there are {len(X)} rows."
            )
        self._columns = np.ascontiguousarray(X.T)

    def compute(self, subset: np.ndarray) -> float:
        points = np.ascontiguousarray(self._columns[subset].T)
        clusters = k_means(points, self._scoring.clusters, self._scoring.kmeans_starts, self._seed)
        return mean_silhouette(points, clusters)


class PCALoss(Objective):
    """The share of the principal component scores that least squares from the subset misses."""

    best, worst = 0.0, 1.0

    def _prepare(self, X: np.ndarray, y: np.ndarray | None) -> None:
        if not X.any():
            raise InputError("Every column is constant, so there are no principal components.")
        self.reconstruction = Reconstruction(X, self._scoring.components)

    def compute(self, subset: np.ndarray) -> float:
        return self.reconstruction.loss(subset)

    def forward_order(self) -> np.ndarray:
        order = self.reconstruction.forward_order()
        if self._owners is None:
            return order
        return np.array(list(dict.fromkeys([*self._owners[order], *range(self.n_features)])))


class UserObjective(Objective):
    """A user's ``function(X, y, features)``, for which higher is better.

    Its range is unknown, so the scores of some random subsets stand for the worst and the best.
    """

    supervised = True

    def __init__(self, function: Callable[..., float], *arguments: Any) -> None:
        self._function = function
        super().__init__(*arguments)

    def _prepare(self, X: np.ndarray, y: np.ndarray | None) -> None:
        X.flags.writeable = False  # One call must not change what the next one sees.
        takes_groups = "groups" in signature(self._function).parameters
        self._call = partial(
            self._function, X, y, **{"groups": self._groups} if takes_groups else {}
        )
        rng, sizes = np.random.default_rng(self._seed), np.geomspace(1, min(X.shape[1], 100), 20)
        scores = [self.compute(np.sort(rng.permutation(X.shape[1])[: round(n)])) for n in sizes]
        self.worst = min(scores)
        self.best = max(scores) if max(scores) > self.worst else self.worst + abs(self.worst) + 1

    def compute(self, subset: np.ndarray) -> float:
        state = random.getstate()  # The search draws from this generator, and the function may too.
        score = self._call(subset.copy())
        random.setstate(state)
        if not isinstance(score, Real) or not math.isfinite(score):
            raise InputError(
                f"The objective must return a finite number, but for the features "
                f"{subset.tolist()} it returned {score!r}."
            )
        return float(score)


OBJECTIVES: dict[str, type[Objective]] = {
    "accuracy": Accuracy,
    "silhouette": Silhouette,
    "pca_loss": PCALoss,
}


FUNCTION = "function"  # What any user's objective is called in seeds.


def kind_of(objective: str | Callable[..., float]) -> Callable[..., Objective]:
    return partial(UserObjective, objective) if callable(objective) else OBJECTIVES[objective]


def is_loss(name: str) -> bool:
    """Tell whether lower scores are better. For a user's objective, they are not."""
    return name in OBJECTIVES and OBJECTIVES[name].best < OBJECTIVES[name].worst


class SharedObjective:
    """A name or a function, for several selectors that are fitted on the same rows with one seed.

    It keeps the scores of the latest rows, so a subset that many of them try is scored only once.
    """

    def __init__(self, objective: Any, scoring: Scoring | None = None) -> None:
        self.objective, self.scoring = objective, scoring or Scoring()
        self.name: str = FUNCTION if callable(objective) else objective
        self._fitted_on: tuple[Any, ...] = (None,) * 4

    def on(
        self, X: np.ndarray, y: np.ndarray | None, seed: int, groups: np.ndarray | None = None
    ) -> Objective:
        """Return the objective for these rows, which need not be standardized."""
        reads_labels = OBJECTIVES.get(self.name, UserObjective).supervised
        X, y = np.array(X, order="C"), np.array(y) if reads_labels else None
        asked: tuple[Any, ...] = X, y, seed, groups
        if not all(map(np.array_equal, asked, self._fitted_on)):
            own_seed = derive_seed(seed, self.name)
            kind = kind_of(self.objective)
            self._objective = kind(standardized(X), y, self.scoring, own_seed, groups)
            self._fitted_on = asked
        return self._objective

    def __sklearn_clone__(self) -> Self:
        """Let the clones of a selector share this object, and so its scores."""
        return self

    def __reduce__(self) -> tuple[type, tuple[Any, Scoring]]:
        """Leave the scores out of a pickle, so that its hash is the same before and after fits."""
        return type(self), (self.objective, self.scoring)
