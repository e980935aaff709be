"""The perceptron fitness in vector lanes, against a plain scalar Numba loop.

Run with ``python benchmarks/perceptron.py``.
"""

import statistics
import time

import numba
import numpy as np

from evoprep.project.fisher import fit_discriminants
from evoprep.project.generators import draw_ellipse, draw_ripley
from evoprep.project.lanes import LANES, empty_columns
from evoprep.project.perceptron import count_correct, train_perceptrons

ROWS, CYCLES, ROUNDS = 1000, 500, 9


@numba.njit
def scalar_fitness(rows, labels, cycles):
    """Train one perceptron, and count the rows that its best cycle classifies correctly."""
    n_rows, bias = rows.shape
    weights = np.zeros(bias + 1, np.float32)
    best = 0
    for _ in range(cycles):
        for row in range(n_rows):
            score = weights[bias]
            for dimension in range(bias):
                score += rows[row, dimension] * weights[dimension]
            if (score > 0) != (labels[row] > 0):
                step = np.float32(1 if labels[row] > 0 else -1)
                for dimension in range(bias):
                    weights[dimension] += step * rows[row, dimension]
                weights[bias] += step
        correct = 0
        for row in range(n_rows):
            score = weights[bias]
            for dimension in range(bias):
                score += rows[row, dimension] * weights[dimension]
            correct += (score > 0) == (labels[row] > 0)
        best = max(best, correct)
        if best == n_rows:
            break
    return best


def quadratic_projections(points, n_dimensions):
    """Give each lane its own random quadratic projection of the points, standardized."""
    x, y = points.T
    terms = np.column_stack([x, y, x * x, x * y, y * y])
    mixes = np.random.default_rng(0).normal(size=(5, n_dimensions, LANES))
    projected = np.tensordot(terms / terms.std(axis=0), mixes, 1)
    columns = empty_columns(len(points), n_dimensions)
    columns[:] = (projected - projected.mean(axis=0)) / projected.std(axis=0)
    return columns


def measure(columns, labels):
    """Return the median CPU milliseconds per individual: scalar, lanes and Fisher."""
    individuals = [np.ascontiguousarray(columns[:, :, lane]) for lane in range(LANES)]
    contenders = [
        lambda: [scalar_fitness(rows, labels, CYCLES) for rows in individuals],
        lambda: count_correct(columns, labels, train_perceptrons(columns, labels, 2, CYCLES)),
        lambda: count_correct(columns, labels, fit_discriminants(columns, labels, 2)),
    ]
    scalar, lanes, _ = (contender() for contender in contenders)  # also compiles them
    np.testing.assert_array_equal(lanes, scalar)
    times = [[] for _ in contenders]
    for _ in range(ROUNDS):
        for contender, taken in zip(contenders, times, strict=True):
            start = time.process_time()
            contender()
            taken.append(time.process_time() - start)
    return [statistics.median(taken) * 1000 / LANES for taken in times]


def main():
    tables = {
        "Ripley's mixture": draw_ripley(ROWS, seed=0),
        "Rotated ellipse": draw_ellipse("ellipse_rt", ROWS, 1.5, seed=0),
    }
    print("| Data | Dimensions | Scalar, ms | Lanes, ms | Scalar ÷ lanes | Lanes ÷ Fisher |")
    print("|---|---|---|---|---|---|")
    for name, (X, y) in tables.items():
        order = np.random.default_rng(0).permutation(ROWS)
        for n_dimensions in (2, 3):
            columns = quadratic_projections(X.to_numpy()[order], n_dimensions)
            scalar, lanes, fisher = measure(columns, y[order].astype(np.float32))
            print(
                f"| {name} | {n_dimensions} | {scalar:.2f} | {lanes:.2f} "
                f"| {scalar / lanes:.1f} | {lanes / fisher:.0f} |"
            )


if __name__ == "__main__":
    main()
