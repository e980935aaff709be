"""The paper's fitness: perceptrons, one in each vector lane, that keep their best cycle.

Each step of a perceptron waits for the one before, so only many side by side can be vectorised.

``columns`` is float32, rows × dimensions × lanes, and ``labels`` holds class codes as float32.
``weights`` is classes × (dimensions + 1) × lanes, with the bias last. A row goes to the class
with the highest score, and to the lower class on a tie.
"""

from collections.abc import Sized
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import carray, config, types
from numba.core import cgutils

from evoprep.core.interrupts import interruptibly
from evoprep.core.jit import compiled, hot, inlined, intrinsic
from evoprep.core.lanes import (
    lane_max,
    lane_sum,
    load,
    multiply_add,
    spread,
    store,
    where_equal,
    where_greater,
)


def _has_avx512() -> bool:
    """Ask about the processor that Numba compiles for, since stored code is filed under that."""
    features = config.CPU_FEATURES  # type: ignore[attr-defined]
    with suppress(RuntimeError):  # LLVM cannot tell on every system.
        features = binding.get_host_cpu_features().flatten() if features is None else features
    return "+avx512f" in (features or "")


# As many perceptrons as can keep their weights in the processor's registers. It changes no result.
LANES = 32 if _has_avx512() else 16
_WATCHED_CYCLES = 6  # The mistakes after this many cycles tell which rows are hard.
_STRIDE = 12  # This many rows are scored between two looks at the count of errors.

Lanes = Any
Leader = tuple[Lanes, Lanes]  # It has the class with the highest score so far, and that score.


class Rows(NamedTuple):
    columns: np.ndarray
    labels: np.ndarray
    # For each row and class, it has the step toward the row if the class loses, and if it wins.
    steps: np.ndarray
    codes: np.ndarray  # They are the classes' numbers, as float32.
    # Only its length counts. Loops are compiled for each length, which unrolls them.
    dimensions: tuple[int, ...]


def train_perceptrons(
    columns: np.ndarray, labels: np.ndarray, n_classes: int, cycles: int
) -> np.ndarray:
    """Return, for each lane, the weights at the end of the first cycle with the fewest errors.

    A perceptron without errors has converged, and training stops when all of them have.
    """
    kind = (0,) * columns.shape[1], n_classes > 2 or None
    work = columns.size * n_classes * cycles / 4
    return interruptibly(work, _train, columns, labels, n_classes, cycles, *kind)


@compiled
def count_correct(columns: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return how many rows each lane's weights classify correctly."""
    correct, counts = _spread(0), np.empty(LANES, np.float32)
    dimensions = range(columns.shape[1])
    for row in range(len(labels)):
        leader = _spread(0), _spread(-np.inf)
        for code in range(len(weights)):
            leader = _challenge(leader, code, _score(weights, code, columns, row, dimensions))
        correct = where_equal(leader[0], labels[row], correct + 1, correct)
    store(counts, (0,), correct)
    return counts


@compiled
def _train(
    columns: np.ndarray,
    labels: np.ndarray,
    n_classes: int,
    cycles: int,
    dimensions: tuple[int, ...],
    many: bool | None,
) -> np.ndarray:
    """A cycle is scored on the hardest rows first, and only while some lane may set a record.

    ``many`` is None for two classes, so that each kind compiles its own branches alone.
    """
    bias, n_rows = len(dimensions), len(labels)
    steps, codes = np.empty((n_rows, n_classes, 2), np.float32), np.empty(n_classes, np.float32)
    for code in range(n_classes):
        codes[code] = code
        for row in range(n_rows):
            steps[row, code, 0] = labels[row] == code
            steps[row, code, 1] = steps[row, code, 0] - 1
    rows, shape = Rows(columns, labels, steps, codes, dimensions), (n_classes, bias + 1, LANES)
    weights, best = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    fewest = _spread(np.inf)
    order, ease = np.arange(n_rows), np.zeros(n_rows, np.float32)
    held = carray(_room_for_weights(dimensions), (1, bias + 1, LANES))
    for cycle in range(cycles):
        if many is None:
            _train_two_classes(rows, weights, held)
        else:
            _train_many_classes(rows, weights)
        if cycle < _WATCHED_CYCLES:
            for row in range(n_rows):
                ease[row] -= lane_sum(_mistakes(rows, weights, row, many))
        elif cycle == _WATCHED_CYCLES:
            order = np.argsort(ease, kind="mergesort")
        errors, start = _spread(0), 0
        while start < n_rows and lane_max(fewest - errors) > 0:
            for place in range(start, min(start + _STRIDE, n_rows)):
                # An unsigned index spares the check for one that counts from the end.
                errors = errors + _mistakes(rows, weights, np.uint64(order[np.uint64(place)]), many)
            start += _STRIDE
        for code in range(len(best)):
            for dimension in range(bias + 1):
                new, old = _load(weights, code, dimension), _load(best, code, dimension)
                store(best, (code, dimension, 0), where_greater(fewest, errors, new, old))
        fewest = where_greater(fewest, errors, errors, fewest)
        if lane_max(fewest) == 0:
            break
    return best


@hot
def _load(array: np.ndarray, i: int, j: int) -> Lanes:
    return load(array, (i, j, 0), LANES)


@hot
def _spread(number: float) -> Lanes:
    return spread(np.float32(number), LANES)


@intrinsic
def _room_for_weights(typing: Any, dimensions: Any) -> Any:
    """Return stack memory for a class's weights, which the compiler keeps in registers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        room = cgutils.alloca_once(builder, ir.FloatType(), size=(len(dimensions) + 1) * LANES)
        room.align = 64
        return room

    return types.CPointer(types.float32)(dimensions), emit


@inlined
def _train_two_classes(rows: Rows, weights: np.ndarray, held: np.ndarray) -> None:
    """Make one cycle by Rosenblatt's rule. Class 0 keeps a score of zero, so only class 1 learns.

    A sum is positive if its first terms exceed minus its last one. That saves an addition, so the
    last weight is held with its sign reversed.
    """
    bias, last = len(rows.dimensions), len(rows.dimensions) - 1
    for dimension in range(bias + 1):
        weight = _load(weights, 1, dimension)
        store(held, (0, dimension, 0), 0 - weight if dimension == last else weight)
    for row in range(len(rows.labels)):
        loses, wins = _spread(rows.steps[row, 1, 0]), _spread(rows.steps[row, 1, 1])
        first = _score(held, 0, rows.columns, row, rows.dimensions[1:])
        rest = _load(rows.columns, row, last) * _load(held, 0, last)
        step = where_greater(first, rest, wins, loses)
        for dimension in range(bias):
            value = _load(rows.columns, row, dimension) * (-1 if dimension == last else 1)
            store(held, (0, dimension, 0), multiply_add(step, value, _load(held, 0, dimension)))
        store(held, (0, bias, 0), _load(held, 0, bias) + step)
    for dimension in range(bias + 1):
        weight = _load(held, 0, dimension)
        store(weights, (1, dimension, 0), 0 - weight if dimension == last else weight)


@inlined
def _train_many_classes(rows: Rows, weights: np.ndarray) -> None:
    """Make one cycle. On a mistake the true class's weights move toward the row, the winner's away.

    A row's move is made in the pass over the classes that scores the next row.
    """
    bias, winner = len(rows.dimensions), _winner(rows, weights, 0)
    for row in range(len(rows.labels)):
        following, leader = min(row + 1, len(rows.labels) - 1), (_spread(0), _spread(-np.inf))
        for code in range(len(rows.codes)):
            loses, wins = _spread(rows.steps[row, code, 0]), _spread(rows.steps[row, code, 1])
            step = where_equal(winner, rows.codes[code], wins, loses)
            score = _load(weights, code, bias) + step
            store(weights, (code, bias, 0), score)
            for dimension in range(bias):
                old = _load(weights, code, dimension)
                moved = multiply_add(step, _load(rows.columns, row, dimension), old)
                score = score + _load(rows.columns, following, dimension) * moved
                store(weights, (code, dimension, 0), moved)
            leader = _challenge(leader, rows.codes[code], score)
        winner = leader[0]


@inlined
def _score(weights: np.ndarray, code: int, columns: np.ndarray, row: int, terms: Sized) -> Lanes:
    """Return a class's bias plus as many of a row's weighted coordinates as ``terms`` is long."""
    score = _load(weights, code, weights.shape[1] - 1)
    for dimension in range(len(terms)):
        score = score + _load(columns, row, dimension) * _load(weights, code, dimension)
    return score


@inlined
def _challenge(leader: Leader, code: float, score: Lanes) -> Leader:
    winner, highest = leader
    return where_greater(score, highest, code, winner), where_greater(
        score, highest, score, highest
    )


@inlined
def _winner(rows: Rows, weights: np.ndarray, row: int) -> Lanes:
    leader = _spread(0), _score(weights, 0, rows.columns, row, rows.dimensions)
    for code in range(1, len(rows.codes)):
        score = _score(weights, code, rows.columns, row, rows.dimensions)
        leader = _challenge(leader, rows.codes[code], score)
    return leader[0]


@inlined
def _mistakes(rows: Rows, weights: np.ndarray, row: Any, many: bool | None) -> Lanes:
    """Return 1 in the lanes that misclassify a row, and 0 in the others."""
    if many is not None:
        return where_equal(_winner(rows, weights, row), rows.labels[row], 0, 1)
    last = len(rows.dimensions) - 1
    first = _score(weights, 1, rows.columns, row, rows.dimensions[1:])
    rest = _load(rows.columns, row, last) * (0 - _load(weights, 1, last))
    return where_greater(first, rest, rows.steps[row, 0, 0], rows.steps[row, 1, 0])
