"""Extremely randomized trees, which vote as they grow and are not kept."""

import numpy as np

from evoprep.core.jit import hot, in_place
from evoprep.core.rng import Rng, below, new_rng, uniform

_TREES = 100
_BAG = 0.75  # A tree learns from this share of the rows.
_TRIES = 1.5  # A node tries this many times the square root of the number of columns.


@hot
def _clear(counts: np.ndarray) -> None:
    for label in range(len(counts)):
        counts[label] = 0.0


@hot
def _partition(rows: np.ndarray, start: int, end: int, column: np.ndarray, cut: float) -> int:
    """Move the rows at or below the cut to the front of a stretch, and return where they end."""
    middle = start
    for index in range(start, end):
        row = rows[index]
        rows[index], rows[middle] = rows[middle], row
        middle += column[row] <= cut
    return middle


@in_place
def _add_votes(
    rng: Rng,
    columns: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    tries: int,
    bag: np.ndarray,
    others: np.ndarray,
    stack: np.ndarray,
    counts: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Grow one tree on the rows in ``bag``, and add its leaves' class shares for the others."""
    total, left = counts[0], counts[1]
    stack[0, 0], stack[0, 1], stack[0, 2], stack[0, 3] = 0, len(bag), 0, len(others)
    size = 1
    while size:
        size -= 1
        start, end, first, last = stack[size, 0], stack[size, 1], stack[size, 2], stack[size, 3]
        _clear(total)
        mass, mixed = 0.0, False
        for index in range(start, end):
            total[y[bag[index]]] += weights[bag[index]]
            mass += weights[bag[index]]
            mixed |= y[bag[index]] != y[bag[start]]
        best, best_column, best_cut, tried = -1.0, 0, 0.0, 0
        for _ in range(4 * len(columns) if mixed and last > first else 0):
            choice = below(rng, len(columns))
            column, low, high = columns[choice], np.inf, -np.inf
            for index in range(start, end):
                low, high = min(low, column[bag[index]]), max(high, column[bag[index]])
            cut = low + uniform(rng) * (high - low)
            if not cut < high:
                continue
            _clear(left)
            for index in range(start, end):
                left[y[bag[index]]] += weights[bag[index]] * (column[bag[index]] <= cut)
            left_mass = left_squares = right_squares = 0.0
            for label in range(len(total)):
                left_mass += left[label]
                right = total[label] - left[label]
                left_squares += left[label] * left[label]
                right_squares += right * right
            purity = left_squares / left_mass + right_squares / (mass - left_mass)  # Gini's
            if purity > best:
                best, best_column, best_cut = purity, choice, cut
            tried += 1
            if tried == tries:
                break
        if best < 0:
            for label in range(len(total)):
                for index in range(first, last if total[label] else first):
                    votes[label, others[index]] += total[label] / mass
            continue
        middle = _partition(bag, start, end, columns[best_column], best_cut)
        split = _partition(others, first, last, columns[best_column], best_cut)
        stack[size, 1], stack[size, 3] = middle, split
        after = stack[size + 1]
        after[0], after[1], after[2], after[3] = middle, end, split, last
        size += 2


def forest_votes(
    columns: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    classes: int,
    rng: np.random.Generator,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Return each class's share of the votes of the trees that did not learn from a row.

    The rows that ``y`` labels come first. A tree learns from whole ``groups``, numbered from 0.
    """
    rows = columns.shape[1]
    votes, state = np.zeros((classes, rows)), new_rng(int(rng.integers(2**63)))
    stack, counts = np.empty((len(y) + 1, 4), np.int64), np.empty((2, classes))
    tries = int(np.ceil(_TRIES * np.sqrt(len(columns))))
    for _ in range(_TREES):
        drawn = rng.permutation(len(y) if groups is None else groups.max() + 1)
        size = int(np.ceil(_BAG * len(drawn)))
        if groups is not None:
            turns = drawn[groups]
            drawn, size = turns.argsort(kind="stable"), int(np.sum(turns < size))
        order = np.append(drawn, np.arange(len(y), rows))
        _add_votes(
            state, columns, y, weights, tries, order[:size], order[size:], stack, counts, votes
        )
    votes += 1e-9
    return votes / votes.sum(axis=0)
