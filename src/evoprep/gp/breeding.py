"""Whole populations: the first, and each next one."""

from typing import NamedTuple

import numpy as np

from evoprep.core.jit import hot, int64
from evoprep.core.rng import Rng, below, uniform
from evoprep.gp.creation import create_ptc2
from evoprep.gp.editing import copy_tree
from evoprep.gp.grammar import Grammar
from evoprep.gp.variation import MUTATION_COUNT, cross, mutate, select


class Breeding(NamedTuple):
    elites: int
    tournament_size: int
    internal_point_rate: float
    mutation_rate: float


@hot
def lowest(losses: np.ndarray) -> int:
    best = 0
    for index in range(len(losses)):
        best = index if losses[index] < losses[best] else best
    return best


@hot
def breed(
    rng: Rng,
    grammar: Grammar,
    breeding: Breeding,
    parents: np.ndarray,
    losses: np.ndarray,
    children: np.ndarray,
    spare: np.ndarray,
) -> None:
    """Fill ``children``: first the elites, then crossed and perhaps mutated winners.

    Where there are no ``losses`` yet, they are random trees. The elites' losses are overwritten.
    ``spare`` is room for two trees.
    """
    if len(losses) == 0:
        for index in range(len(children)):
            create_ptc2(rng, grammar, children[index])
        return
    for index in range(breeding.elites, len(children)):
        parent = parents[select(rng, losses, breeding.tournament_size)]
        donor = parents[select(rng, losses, breeding.tournament_size)]
        cross(rng, grammar, parent, donor, breeding.internal_point_rate, children[index])
        if uniform(rng) < breeding.mutation_rate:
            mutate(rng, grammar, below(rng, int64(MUTATION_COUNT)), children[index], spare)
    for index in range(breeding.elites):
        elite = lowest(losses)
        copy_tree(parents[elite], children[index])
        losses[elite] = np.inf
