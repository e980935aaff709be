"""Symbolic regression: the generational loop that minimises a clipped mean squared error."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from evoprep.core.interrupts import BRIEF, interruptibly
from evoprep.core.jit import hot, in_place, int64
from evoprep.core.rng import Rng, new_rng
from evoprep.gp.breeding import Breeding, breed, lowest
from evoprep.gp.cache import new_cache
from evoprep.gp.editing import copy_tree
from evoprep.gp.grammar import Grammar
from evoprep.gp.interpreter import BLOCK_ROWS, Tape, new_tape
from evoprep.gp.losses import PENDING, Clipping, Problem, look_up, new_problem, settle, write_errors
from evoprep.gp.programs import Tree, new_trees

_BREEDING_STEPS = 50  # Breeding a node takes about as long as evaluating it on this many rows.
_THREAD_WORK = 250_000  # A thread pays only if it gets this many rows times trees in a generation.
_THREAD_BLOCKS = 4  # With fewer blocks each, threads share out the trees rather than the rows.


class _Search(NamedTuple):
    rng: Rng
    grammar: Grammar
    breeding: Breeding
    problem: Problem
    populations: np.ndarray  # Even and odd generations take turns in two populations.
    spare: np.ndarray
    losses: np.ndarray
    cache: np.ndarray
    pending: np.ndarray
    errors: np.ndarray
    leaders: np.ndarray  # Each checkpoint has room for a tree, which stays empty without a gain.
    next_checkpoint: np.ndarray  # It gives each generation's position in ``leaders``.
    history: np.ndarray


@hot
def _begin(search: _Search, generation: int) -> int:
    """Breed a generation, and return how many of its trees are pending."""
    trees, parents = search.populations[generation & 1], search.populations[~generation & 1]
    losses = search.losses[: len(trees) if generation else 0]
    breed(search.rng, search.grammar, search.breeding, parents, losses, trees, search.spare)
    return look_up(trees, search.cache, search.losses, search.pending)


@hot
def _end(search: _Search, generation: int, count: int) -> None:
    settle(search.problem.rows, search.pending[:count], search.errors, search.cache, search.losses)
    leader = lowest(search.losses)
    best_loss = search.history[generation - 1] if generation else np.inf
    if search.losses[leader] < best_loss:
        tree = search.populations[generation & 1][leader]
        copy_tree(tree, search.leaders[search.next_checkpoint[generation]])
    search.history[generation] = min(best_loss, search.losses[leader])


@in_place
def _evolve(search: _Search, tape: Tape, first: int, end: int) -> None:
    for generation in range(first, end):
        count = _begin(search, generation)
        trees, pending = search.populations[generation & 1], search.pending[:count]
        blocks = len(search.errors)
        write_errors(search.problem, trees, pending, tape, int64(0), blocks, search.errors)
        _end(search, generation, count)


_begin_alone, _write_alone, _end_alone = in_place(_begin), in_place(write_errors), in_place(_end)


def _evolve_in_threads(search: _Search, tapes: list[Tape], first: int, end: int) -> None:
    """Do as ``_evolve`` does, with a thread for each tape."""
    blocks, threads = len(search.errors), len(tapes)

    def work(thread: int) -> None:
        start, stop = (blocks * part // threads for part in (thread, thread + 1))
        own = search.pending[:count]
        if blocks < _THREAD_BLOCKS * threads:
            start, stop, own = 0, blocks, own[thread::threads].copy()
        trees = search.populations[generation & 1]
        _write_alone(search.problem, trees, own, tapes[thread], start, stop, search.errors)

    with ThreadPoolExecutor(threads) as pool:
        for generation in range(first, end):
            count = _begin_alone(search, generation)
            list(pool.map(work, range(threads)))
            _end_alone(search, generation, count)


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
    report: Callable[[int, float], None] | None = None,
    threads: int = 1,
) -> tuple[list[Tree], np.ndarray]:
    """Return the best tree so far at each checkpoint and at the end, and each generation's loss.

    ``checkpoints`` are generations in rising order, where 0 is the random population. Those with
    the same best tree share one array.
    """
    search = _Search(
        new_rng(seed),
        grammar,
        breeding,
        new_problem(X, targets, clipping),
        new_trees(2, population_size, grammar.max_length),
        new_trees(2, grammar.max_length),
        np.empty(population_size),
        new_cache(),
        np.empty(population_size, PENDING),
        np.empty((-(-len(X) // BLOCK_ROWS), population_size)),
        new_trees(len(checkpoints) + 1, grammar.max_length),
        np.searchsorted(checkpoints, np.arange(generations + 1)),
        np.empty(generations + 1),
    )
    threads = max(1, min(threads, population_size * len(X) // _THREAD_WORK))
    tapes = [new_tape(grammar.symbols) for _ in range(threads)]
    evolve, room = (_evolve_in_threads, tapes) if threads > 1 else (_evolve, tapes[0])
    # A few generations at a time, since Ctrl-C is noticed only between the calls.
    steps = population_size * grammar.max_length * (len(X) + _BREEDING_STEPS)
    stride = max(1, BRIEF // steps)
    for first in range(0, generations + 1, stride):
        end = min(first + stride, generations + 1)
        interruptibly(steps, evolve, search, room, first, end)
        if report:
            for generation, loss in enumerate(search.history[first:end].tolist(), first):
                report(generation, loss)
    leaders: list[Tree] = []
    for tree, length in zip(search.leaders, search.leaders["length"][:, 0].tolist(), strict=True):
        leaders.append(tree[:length].copy() if length else leaders[-1])
    return leaders, search.history
