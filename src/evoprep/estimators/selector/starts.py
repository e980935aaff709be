"""Initial populations. Each start returns one row of booleans per subset."""

from collections.abc import Callable

import numpy as np

from evoprep.estimators.selector.objectives import Objective
from evoprep.estimators.selector.pca import WIDE, WIDE_STEPS


def _random(objective: Objective, count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.random((count, objective.n_features)) < 0.5


def _segmented(objective: Objective, count: int, rng: np.random.Generator) -> np.ndarray:
    chances = np.resize([0.25, 0.5, 0.75], count)
    return rng.random((count, objective.n_features)) < chances[:, None]


def _fixed(objective: Objective, count: int, rng: np.random.Generator) -> np.ndarray:
    """One feature each, so a narrow table starts with fewer than ``count`` subsets."""
    return rng.permutation(objective.n_features)[:count, None] == np.arange(objective.n_features)


def _greedy(objective: Objective, count: int, rng: np.random.Generator) -> np.ndarray:
    """Forward selection's subset of every size; the search keeps the best ``count`` of them."""
    step_added = np.argsort(objective.forward_order())
    return (
        step_added <= np.arange(len(step_added) if len(step_added) <= WIDE else WIDE_STEPS)[:, None]
    )


STARTS: dict[str, Callable[[Objective, int, np.random.Generator], np.ndarray]] = {
    "random": _random,
    "segmented": _segmented,
    "fixed": _fixed,
    "greedy": _greedy,
}
