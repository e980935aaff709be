"""The paper's fitness: perceptrons, one in each vector lane, that keep their best cycle.

Each step of a perceptron waits for the one before, so only many side by side can be vectorised.

``columns`` is float32, rows × dimensions × lanes, and ``labels`` holds class codes as float32.
``weights`` is classes × (dimensions + 1) × lanes, with the bias last. A row goes to the class
with the highest score, and to the lower class on a tie.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import carray, types
from numba.core import cgutils

from evoprep.core.interrupts import interruptibly
from evoprep.core.jit import aligned_empty, compiled, hot, inlined, intrinsic
from evoprep.core.lanes import (
    lane_max,
    load,
    multiply_add,
    spread,
    store,
    where_equal,
    where_greater,
)

# Four AVX2 registers: enough independent work to fill the wait for each step.
LANES = 32

Lanes = Any
Leader = tuple[Lanes, Lanes]  # the class with the highest score so far, and that score


def empty_columns(n_rows: int, n_dimensions: int) -> np.ndarray:
    columns = aligned_empty((n_rows, n_dimensions, LANES), np.float32)
    columns.fill(0)
    return columns


@hot
def _load(array: np.ndarray, i: int, j: int) -> Lanes:
    return load(array, (i, j, 0), LANES)


@hot
def _spread(number: float) -> Lanes:
    return spread(np.float32(number), LANES)


def train_perceptrons(
    columns: np.ndarray, labels: np.ndarray, n_classes: int, cycles: int
) -> np.ndarray:
    """Return, for each lane, the weights at the end of the first cycle with the fewest errors.

    A perceptron without errors has converged, and training stops when all of them have.
    """
    steps = columns.size * n_classes * cycles / 4
    dimensions = (0,) * columns.shape[1]
    if n_classes == 2:
        return interruptibly(steps, _train_two_classes, columns, labels, cycles, dimensions)
    weights, previous = both = aligned_empty((2, n_classes, len(dimensions) + 1, LANES), np.float32)
    both.fill(0)
    arguments = columns, labels, weights, previous, cycles, dimensions
    return interruptibly(steps, _train_many_classes, *arguments)


@compiled
def count_correct(columns: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return how many rows each lane's weights classify correctly."""
    correct = np.empty((1, 1, LANES), np.float32)
    store(correct, (0, 0, 0), _spread(len(labels)) - _count_errors(columns, labels, weights))
    return correct[0, 0]


@intrinsic
def _room_for_weights(typing: Any, dimensions: Any) -> Any:
    """Return stack memory for a class's weights, which the compiler may keep in registers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        room = cgutils.alloca_once(builder, ir.FloatType(), size=(len(dimensions) + 1) * LANES)
        room.align = 64
        return room

    return types.CPointer(types.float32)(dimensions), emit


@compiled
def _train_two_classes(
    columns: np.ndarray, labels: np.ndarray, cycles: int, dimensions: tuple[int, ...]
) -> np.ndarray:
    """Rosenblatt's rule. Class 0 keeps a score of zero, so only class 1 has weights to learn.

    Each pass trains one cycle and scores the one before, so that the rows are read only once.
    Only the length of ``dimensions`` matters: the function is compiled for each.
    """
    bias = len(dimensions)
    weights = carray(_room_for_weights(dimensions), (1, bias + 1, LANES))
    previous = carray(_room_for_weights(dimensions), (1, bias + 1, LANES))
    best = np.zeros((2, bias + 1, LANES), np.float32)
    zero, fewest = _spread(0), _spread(np.inf)
    for dimension in range(bias + 1):
        store(weights, (0, dimension, 0), zero)
    for finished in range(cycles + 1):
        for dimension in range(bias + 1):
            store(previous, (0, dimension, 0), _load(weights, 0, dimension))
        errors = zero
        for row in range(len(labels)):
            score, previous_score = _load(weights, 0, bias), _load(previous, 0, bias)
            for dimension in range(bias):
                value = _load(columns, row, dimension)
                score = score + value * _load(weights, 0, dimension)
                previous_score = previous_score + value * _load(previous, 0, dimension)
            # The processor takes this branch long before it has the score.
            if labels[row]:
                errors = where_greater(previous_score, zero, errors, errors + 1)
                for dimension in range(bias + 1):
                    old = _load(weights, 0, dimension)
                    value = _load(columns, row, dimension) if dimension < bias else _spread(1)
                    store(weights, (0, dimension, 0), where_greater(score, zero, old, old + value))
            else:
                errors = where_greater(previous_score, zero, errors + 1, errors)
                for dimension in range(bias + 1):
                    old = _load(weights, 0, dimension)
                    value = _load(columns, row, dimension) if dimension < bias else _spread(1)
                    store(weights, (0, dimension, 0), where_greater(score, zero, old - value, old))
        if finished > 0:
            for dimension in range(bias + 1):
                new, old = _load(previous, 0, dimension), _load(best, 1, dimension)
                store(best, (1, dimension, 0), where_greater(fewest, errors, new, old))
            fewest = where_greater(fewest, errors, errors, fewest)
            if lane_max(fewest) == 0:
                break
    return best


@compiled
def _train_many_classes(
    columns: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    previous: np.ndarray,
    cycles: int,
    dimensions: tuple[int, ...],
) -> np.ndarray:
    """On a mistake, the true class's weights move toward the row and the winner's away.

    A row's move is made in the pass over the classes that scores the next row. ``dimensions`` and
    the scoring of the cycle before are as with two classes.
    """
    bias = len(dimensions)
    best = np.zeros(weights.shape, np.float32)
    zero, one, lowest, fewest = _spread(0), _spread(1), _spread(-np.inf), _spread(np.inf)
    last_row, last_winner = 0, _spread(labels[0])  # no mistake, so the first move is nothing
    for finished in range(cycles + 1):
        errors = zero
        for row in range(len(labels)):
            now = before = zero, lowest
            for code in range(len(weights)):
                wanted = _spread(labels[last_row] == code)
                step = where_equal(last_winner, _spread(code), wanted - one, wanted)
                _move(weights, code, step, columns, last_row, bias)
                if row == 0:
                    for dimension in range(bias + 1):
                        store(previous, (code, dimension, 0), _load(weights, code, dimension))
                now = _challenge(now, weights, code, columns, row, bias)
                before = _challenge(before, previous, code, columns, row, bias)
            errors = errors + where_equal(before[0], _spread(labels[row]), zero, one)
            last_row, last_winner = row, now[0]
        if finished > 0:
            fewest = _keep_better(best, fewest, previous, errors)
            if lane_max(fewest) == 0:
                break
    return best


@inlined
def _move(
    weights: np.ndarray, code: int, step: Lanes, columns: np.ndarray, row: int, bias: int
) -> None:
    """Add a row, times a step of −1, 0 or 1, to one class's weights."""
    for dimension in range(bias):
        moved = multiply_add(step, _load(columns, row, dimension), _load(weights, code, dimension))
        store(weights, (code, dimension, 0), moved)
    store(weights, (code, bias, 0), _load(weights, code, bias) + step)


@inlined
def _challenge(
    leader: Leader, weights: np.ndarray, code: int, columns: np.ndarray, row: int, bias: int
) -> Leader:
    """Score a row for one more class, which takes the lead where it scores higher."""
    winner, highest = leader
    score = _load(weights, code, bias)
    for dimension in range(bias):
        score = score + _load(columns, row, dimension) * _load(weights, code, dimension)
    winner = where_greater(score, highest, _spread(code), winner)
    return winner, where_greater(score, highest, score, highest)


@hot
def _count_errors(columns: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Lanes:
    errors = _spread(0)
    for row in range(len(labels)):
        leader = _spread(0), _spread(-np.inf)
        for code in range(len(weights)):
            leader = _challenge(leader, weights, code, columns, row, columns.shape[1])
        errors = errors + where_equal(leader[0], _spread(labels[row]), _spread(0), _spread(1))
    return errors


@hot
def _keep_better(best: np.ndarray, fewest: Lanes, weights: np.ndarray, errors: Lanes) -> Lanes:
    """Copy ``weights`` to ``best`` in the lanes with a new low of errors, and return the lows."""
    for code in range(best.shape[0]):
        for dimension in range(best.shape[1]):
            new, old = _load(weights, code, dimension), _load(best, code, dimension)
            store(best, (code, dimension, 0), where_greater(fewest, errors, new, old))
    return where_greater(fewest, errors, errors, fewest)
