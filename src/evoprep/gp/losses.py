"""The clipped mean squared errors of a population: recalled if known, else computed together."""

import math
from typing import NamedTuple

import numpy as np

from evoprep.core.jit import hot, int64
from evoprep.gp.cache import recall, remember, tree_key
from evoprep.gp.interpreter import (
    BLOCK_ROWS,
    Tape,
    column_stream,
    has_room,
    record,
    rewind,
    to_columns,
)
from evoprep.gp.levels import Table, new_table, on_rows, run_block
from evoprep.gp.loops import squared_error
from evoprep.gp.vectors import LANES

# A tree is pending if the cache lacks its loss.
PENDING = np.dtype([("tree", np.int64), ("key", np.uint64)], align=True)


class Clipping(NamedTuple):
    """Outputs are limited to a range, and NaN counts as ``undefined``."""

    low: float
    high: float
    undefined: float


class Problem(NamedTuple):
    table: Table
    targets: np.ndarray
    rows: int
    clipping: Clipping


def new_problem(X: np.ndarray, targets: np.ndarray, clipping: Clipping) -> Problem:
    return Problem(new_table(X), to_columns(targets[:, None], np.nan), len(X), clipping)


@hot
def look_up(trees: np.ndarray, cache: np.ndarray, losses: np.ndarray, pending: np.ndarray) -> int:
    """Fill in the known losses, list the other trees in ``pending``, and return their number."""
    # In a loop of their own, the reads of the cache overlap.
    for tree in range(len(trees)):
        pending[tree].key = tree_key(trees[tree])
    count = 0
    for tree in range(len(trees)):
        key = pending[tree].key
        losses[tree] = recall(cache, key)
        pending[count].tree, pending[count].key = tree, key
        count += math.isnan(losses[tree])
    return count


@hot
def write_errors(
    problem: Problem,
    trees: np.ndarray,
    pending: np.ndarray,
    tape: Tape,
    first_block: int,
    end_block: int,
    errors: np.ndarray,
) -> None:
    """Write each pending tree's squared error on some blocks of rows, a row for each block."""
    low, high, undefined = problem.clipping
    first = 0
    while first < len(pending):
        rewind(tape)
        end = first
        while end < len(pending) and has_room(tape, trees[pending[end].tree]):
            record(tape, trees[pending[end].tree])
            end += 1
        for block in range(first_block, end_block):
            start = block * BLOCK_ROWS
            rows = run_block(tape, problem.table, start, block == first_block)
            targets = column_stream(problem.targets, int64(0), start)
            for index in range(first, end):
                root = tape.roots[index - first]
                outputs = on_rows(tape, problem.table, root, start, rows)
                error = squared_error(rows // LANES, outputs, targets, low, high, undefined)
                errors[block, pending[index].tree] = error
        first = end


@hot
def settle(
    rows: int, pending: np.ndarray, errors: np.ndarray, cache: np.ndarray, losses: np.ndarray
) -> None:
    """Add up the blocks, in one order however they were shared out, and remember the losses."""
    for index in range(len(pending)):
        entry, total = pending[index], 0.0
        for block in range(len(errors)):
            total += errors[block, entry.tree]
        losses[entry.tree] = total / rows
        remember(cache, entry.key, losses[entry.tree])
