"""The generational loop that minimises a clipped mean squared error."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evoprep.core.interrupts import BRIEF, interruptibly
from evoprep.core.jit import compiled, hot, int64
from evoprep.core.rng import Rng, new_rng
from evoprep.gp.breeding import Breeding, breed, lowest, populate
from evoprep.gp.cache import new_cache, recall, remember, tree_key
from evoprep.gp.editing import copy_tree
from evoprep.gp.grammar import Grammar
from evoprep.gp.interpreter import (
    BLOCK_ROWS,
    Tape,
    column_stream,
    has_room,
    new_tape,
    record,
    rewind,
    run_block,
    step_stream,
    to_columns,
)
from evoprep.gp.loops import squared_error
from evoprep.gp.programs import Tree, new_trees, trimmed

_BREEDING_STEPS = 50  # for each node
# A tree that waits on the tape for its loss.
_PENDING = np.dtype(
    [("tree", np.int64), ("step", np.int64), ("key", np.uint64), ("error", np.float64)], align=True
)


class Clipping(NamedTuple):
    """Outputs are limited to a range, and NaN counts as ``undefined``."""

    low: float
    high: float
    undefined: float


class _Problem(NamedTuple):
    columns: np.ndarray
    targets: np.ndarray
    rows: int
    clipping: Clipping


@hot
def _evaluate(
    problem: _Problem,
    trees: np.ndarray,
    losses: np.ndarray,
    tape: Tape,
    cache: np.ndarray,
    pending: np.ndarray,
) -> None:
    """Give each tree its loss: from the cache if it is there, else in batches on the tape."""
    low, high, undefined = problem.clipping
    tree = 0
    while tree < len(trees):
        rewind(tape)
        count = 0
        while tree < len(trees) and has_room(tape, trees[tree]):
            key = tree_key(trees[tree])
            losses[tree] = recall(cache, key)
            if np.isnan(losses[tree]):
                entry = pending[count]
                entry.tree, entry.key, entry.error = tree, key, 0.0
                entry.step = record(tape, trees[tree])
                count += 1
            tree += 1
        for start in range(0, problem.rows, BLOCK_ROWS):
            vectors = run_block(tape, problem.columns, start)
            targets = column_stream(problem.targets, int64(0), start)
            for index in range(count):
                outputs = step_stream(tape, pending[index].step)
                pending[index].error += squared_error(
                    vectors, outputs, targets, low, high, undefined
                )
        for index in range(count):
            entry = pending[index]
            losses[entry.tree] = entry.error / problem.rows
            remember(cache, entry.key, losses[entry.tree])


@compiled
def _evolve(
    rng: Rng,
    grammar: Grammar,
    breeding: Breeding,
    problem: _Problem,
    populations: np.ndarray,
    spare: np.ndarray,
    losses: np.ndarray,
    tape: Tape,
    cache: np.ndarray,
    pending: np.ndarray,
    best: Tree,
    history: np.ndarray,
    first: int,
) -> None:
    """Run the generations from ``first`` to the end of ``history``."""
    best_loss = history[first - 1] if first else np.inf
    for generation in range(first, len(history)):
        trees, parents = populations[generation % 2], populations[1 - generation % 2]
        if generation == 0:
            populate(rng, grammar, trees)
        else:
            breed(rng, grammar, breeding, parents, losses, trees, spare)
        _evaluate(problem, trees, losses, tape, cache, pending)
        leader = lowest(losses)
        if losses[leader] < best_loss:
            best_loss = losses[leader]
            copy_tree(trees[leader], best)
        history[generation] = best_loss


def minimise_squared_error(
    X: np.ndarray,
    targets: np.ndarray,
    clipping: Clipping,
    grammar: Grammar,
    breeding: Breeding,
    population_size: int,
    generations: int,
    seed: int,
    checkpoints: Sequence[int] = (),
    report: Callable[[int, float], None] = lambda generation, loss: None,
) -> tuple[list[Tree], np.ndarray]:
    """Return the best tree so far at each checkpoint and at the end, and each generation's loss.

    ``checkpoints`` are generations in rising order, where 0 is the random population.
    """
    problem = _Problem(to_columns(X), to_columns(targets[:, None], np.nan), len(X), clipping)
    best, history = new_trees(grammar.max_length), np.empty(generations + 1)
    state = (
        new_rng(seed),
        grammar,
        breeding,
        problem,
        new_trees(2, population_size, grammar.max_length),
        new_trees(2, grammar.max_length),
        np.empty(population_size),
        new_tape(),
        new_cache(),
        np.empty(population_size, _PENDING),
        best,
    )
    # A few generations at a time, since Ctrl-C is noticed only between the calls.
    steps = population_size * grammar.max_length * (len(X) + _BREEDING_STEPS)
    stride = max(1, BRIEF // steps)
    leaders = []
    for done, last in pairwise([-1, *checkpoints, generations]):
        for first in range(done + 1, last + 1, stride):
            end = min(first + stride, last + 1)
            interruptibly(steps, _evolve, *state, history[:end], first)
            for generation, loss in enumerate(history[first:end].tolist(), first):
                report(generation, loss)
        leaders.append(trimmed(best))
    return leaders, history
