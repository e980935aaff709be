"""The generational search. A population is individuals × dimensions × nodes."""

import logging
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.jit import compiled
from evoprep.core.rng import Rng, below, new_rng, uniform
from evoprep.estimators.progress import SILENT, Progress
from evoprep.estimators.projection.scoring import Scorer
from evoprep.estimators.projection.settings import Settings
from evoprep.gp.creation import create_ramped
from evoprep.gp.editing import copy_tree
from evoprep.gp.grammar import Grammar
from evoprep.gp.programs import NODE, new_trees
from evoprep.gp.variation import cross, select
from evoprep.models.formula import FormulaModel

_log = logging.getLogger(__name__)

_INTERNAL_POINT_RATE = 0.9
_MAX_GIGABYTES = 8


@dataclass(frozen=True)
class Evolution:
    """A finished search. A champion is an individual that was better than all before it."""

    champions: dict[int, FormulaModel]  # The keys are the generations in which they appeared.
    classifiers: dict[int, Any]  # Each champion has the user's classifier, or None.
    history: list[dict[str, float]]  # It has one entry per generation.
    stopped: str  # This is "perfect", "patience" or "limit".

    @property
    def model(self) -> FormulaModel:
        return self.champions[max(self.champions)]

    @property
    def classifier(self) -> Any:
        return self.classifiers[max(self.champions)]


def evolve(
    scorer: Scorer, grammar: Grammar, settings: Settings, seed: int, progress: Progress = SILENT
) -> Evolution:
    """Breed until an individual is perfect, patience runs out, or the generations do."""
    rng = new_rng(seed)
    population, spare = _room_for_populations(settings)
    shallowest, deepest = (int(depth) + 1 for depth in settings.initial_depths)
    create(rng, grammar, population, shallowest, deepest)
    breeding = int(settings.tournament_size), float(settings.crossover_probability)
    leaders: dict[int, np.ndarray] = {}
    history: list[dict[str, float]] = []
    best_loss, best_length, last_gain = math.inf, 0, 0
    for generation in range(settings.generations + 1):
        losses = scorer.losses(population)
        lengths = population["length"][:, :, 0].sum(axis=1, dtype=int)
        leader = np.lexsort((lengths, losses))[0]
        if losses[leader] < best_loss:
            last_gain = generation
        # Of equally fit individuals the shortest wins, since it is the easiest to read.
        if (losses[leader], lengths[leader]) < (best_loss, best_length):
            best_loss, best_length = float(losses[leader]), int(lengths[leader])
            leaders[generation] = population[leader].copy()
        if best_loss == math.inf and scorer.refusal:
            raise InputError(f"The fitness refused all of the first projections: {scorer.refusal}")
        if best_loss == math.inf:
            raise InputError(
                "None of the first projections is finite on every training row; "
                "rescale the columns, choose other functions or enlarge the population."
            )
        history.append(
            {
                "generation": generation,
                "best_fitness": 1 - best_loss,
                "mean_fitness": 1 - math.fsum(losses.clip(max=1).tolist()) / len(losses),
                "length": best_length,
                "mean_length": float(lengths.mean()),
                "classifiers_trained": scorer.n_trained,
            }
        )
        progress.step(
            "generation",
            generation,
            settings.generations,
            fitness=1 - best_loss,
            length=best_length,
        )
        if generation % 10 == 0:
            _log.info("generation %d: fitness %.4f", generation, 1 - best_loss)
        is_last = generation == settings.generations
        if best_loss == 0 or is_last or generation - last_gain == settings.patience:
            stopped = "perfect" if best_loss == 0 else "limit" if is_last else "patience"
            break
        breed(rng, grammar, population, losses, *breeding, spare)
        population, spare = spare, population
    found = zip(*scorer.models(list(leaders.values())), strict=True)
    champions, classifiers = (dict(zip(leaders, each, strict=True)) for each in found)
    return Evolution(champions, classifiers, history, stopped)


def _room_for_populations(settings: Settings) -> np.ndarray:
    shape = 2, int(settings.population_size), int(settings.n_components), int(settings.max_length)
    if (gigabytes := math.prod(shape) * NODE.itemsize / 1e9) > _MAX_GIGABYTES:
        raise InputError(
            f"The population would take {gigabytes:.0f} GB, and the limit is {_MAX_GIGABYTES}; "
            "lower its size, n_components or max_length."
        )
    return new_trees(*shape)


@compiled
def create(
    rng: Rng, grammar: Grammar, population: np.ndarray, shallowest: int, deepest: int
) -> None:
    for individual in range(population.shape[0]):
        for dimension in range(population.shape[1]):
            create_ramped(rng, grammar, population[individual, dimension], shallowest, deepest)


@compiled
def breed(
    rng: Rng,
    grammar: Grammar,
    parents: np.ndarray,
    losses: np.ndarray,
    tournament_size: int,
    crossover_probability: float,
    children: np.ndarray,
) -> None:
    """Copy tournament winners, and cross one tree of most with the same tree of another winner."""
    n_dimensions = parents.shape[1]
    for index in range(len(children)):
        parent, child = parents[select(rng, losses, tournament_size)], children[index]
        crossed = below(rng, n_dimensions) if uniform(rng) < crossover_probability else -1
        for dimension in range(n_dimensions):
            if dimension == crossed:
                donor = parents[select(rng, losses, tournament_size), dimension]
                cross(
                    rng, grammar, parent[dimension], donor, _INTERNAL_POINT_RATE, child[dimension]
                )
            else:
                copy_tree(parent[dimension], child[dimension])
