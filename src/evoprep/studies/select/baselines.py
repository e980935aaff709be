"""Simpler ways to choose features, which show what the evolutionary search adds."""

import logging
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from evoprep.estimators.rankers import laplacian_scores
from evoprep.estimators.selector.objectives import PCALoss
from evoprep.studies.select.repeat import Repeat

MAX_EXACT_FEATURES = 20

logger = logging.getLogger(__name__)


def _prefixes(order: np.ndarray) -> list[np.ndarray]:
    return [np.sort(order[:size]) for size in range(1, len(order) + 1)]


def _fronts(repeat: Repeat, objective: str, subsets: list[np.ndarray]) -> Iterator[pd.DataFrame]:
    """Treat subsets as a search's history, under each formulation of the objective."""
    history = repeat.table(subsets, objective)
    for size in repeat.settings["sizes"]:
        formulation = repeat.formulations()[objective, size]
        front = repeat.tested(formulation.front(history))
        yield front.assign(
            objective=objective, size=size, hypervolume=formulation.hypervolume(front)
        )


def _majority(repeat: Repeat) -> Iterator[pd.DataFrame]:
    yield repeat.tested(repeat.table([np.arange(0)]))


def _all_features(repeat: Repeat) -> Iterator[pd.DataFrame]:
    yield repeat.tested(repeat.table([np.arange(repeat.n_features)]))


def _informative(repeat: Repeat) -> Iterator[pd.DataFrame]:
    if len(features := repeat.features_of_kind("informative")):
        yield repeat.tested(repeat.table([features]))


def _random_subsets(repeat: Repeat) -> Iterator[pd.DataFrame]:
    sizes = np.arange(1, repeat.n_features + 1)
    yield repeat.tested(repeat.table(repeat.random_subsets(sizes, "random subsets")))


def _laplacian(repeat: Repeat) -> Iterator[pd.DataFrame]:
    order = np.argsort(laplacian_scores(repeat.X), kind="stable")
    yield repeat.tested(repeat.table(_prefixes(order)))


def _greedy(repeat: Repeat) -> Iterator[pd.DataFrame]:
    for name, objective in repeat.objectives.items():
        yield from _fronts(repeat, name, _prefixes(objective.forward_order()))


def _random_search(repeat: Repeat) -> Iterator[pd.DataFrame]:
    """As many subsets as a run scores, with every size equally likely."""
    sizes = repeat.rng("random sizes").integers(1, repeat.n_features + 1, repeat.search.budget)
    subsets = repeat.random_subsets(sizes, "random search")
    for name in repeat.objectives:
        yield from _fronts(repeat, name, subsets)


def _exact(repeat: Repeat) -> Iterator[pd.DataFrame]:
    for name, objective in repeat.objectives.items():
        if isinstance(objective, PCALoss) and repeat.n_features <= MAX_EXACT_FEATURES:
            yield from _fronts(repeat, name, objective.reconstruction.best_of_each_size())


YARDSTICKS: dict[str, Callable[[Repeat], Iterator[pd.DataFrame]]] = {
    "majority": _majority,
    "all_features": _all_features,
    "informative": _informative,
    "random_subsets": _random_subsets,
    "laplacian": _laplacian,
    "greedy": _greedy,
    "random_search": _random_search,
    "exact": _exact,
}


def yardstick_runs(repeat: Repeat) -> pd.DataFrame:
    """Return one row per subset. Those found with an objective have its front's hypervolume."""
    frames = []
    for method in ["majority", "all_features", *repeat.settings["yardsticks"]]:
        logger.info("Yardstick %s", method)
        frames += [frame.assign(method=method) for frame in YARDSTICKS[method](repeat)]
    keys = ["method", "objective", "size", "hypervolume"]
    columns = [*keys, "features", "n_features", "score", "test_accuracy"]
    return pd.concat(frames, ignore_index=True).reindex(columns=columns)
