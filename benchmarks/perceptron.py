"""The perceptron fitness in vector lanes, against a plain and a tuned scalar Numba loop."""

import statistics
import time

import numba
import numpy as np

from evoprep.core.jit import aligned_empty
from evoprep.estimators.projection.fisher import fit_discriminants
from evoprep.estimators.projection.perceptron import (
    LANES,
    count_correct,
    train_perceptrons,
)
from evoprep.studies.project.generators import draw_ellipse, draw_ripley

ROWS, CYCLES, ROUNDS = 1000, 500, 9


@numba.njit
def plain_fitness(rows, labels, cycles):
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


@numba.njit
def tuned_fitness(x, y, z, labels, cycles):
    """The same with its weights in registers, so that LLVM vectorises the counting pass."""
    bias = wx = wy = wz = np.float32(0)
    best = 0
    for _ in range(cycles):
        for row in range(len(labels)):
            score = bias + x[row] * wx + y[row] * wy
            if z is not None:
                score += z[row] * wz
            if (score > 0) != (labels[row] > 0):
                step = np.float32(1 if labels[row] > 0 else -1)
                bias, wx, wy = bias + step, wx + step * x[row], wy + step * y[row]
                if z is not None:
                    wz += step * z[row]
        correct = 0
        for row in range(len(labels)):
            score = bias + x[row] * wx + y[row] * wy
            if z is not None:
                score += z[row] * wz
            correct += (score > 0) == (labels[row] > 0)
        best = max(best, correct)
        if best == len(labels):
            break
    return best


def quadratic_projections(points, n_dimensions):
    """Give each lane its own random quadratic projection of the points, standardized."""
    x, y = points.T
    terms = np.column_stack([x, y, x * x, x * y, y * y])
    mixes = np.random.default_rng(0).normal(size=(5, n_dimensions, LANES))
    projected = np.tensordot(terms / terms.std(axis=0), mixes, 1)
    columns = aligned_empty((len(points), n_dimensions, LANES), np.float32)
    columns[:] = (projected - projected.mean(axis=0)) / projected.std(axis=0)
    return columns


def measure(columns, labels):
    """Return the median CPU milliseconds per individual: plain, tuned, lanes and Fisher."""
    tables = [columns[:, :, lane].copy() for lane in range(LANES)]
    individuals = [[*rows.T.copy(), None][:3] for rows in tables]
    contenders = [
        lambda: [plain_fitness(rows, labels, CYCLES) for rows in tables],
        lambda: [tuned_fitness(*xyz, labels, CYCLES) for xyz in individuals],
        lambda: count_correct(columns, labels, train_perceptrons(columns, labels, 2, CYCLES)),
        lambda: count_correct(columns, labels, fit_discriminants(columns, labels, 2)),
    ]
    plain, tuned, lanes, _ = (contender() for contender in contenders)  # also compiles them
    np.testing.assert_array_equal([plain, tuned], [lanes, lanes])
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
    print("| Data | Dimensions | Lanes, ms | Plain ÷ lanes | Tuned ÷ lanes | Lanes ÷ Fisher |")
    print("|---|---|---|---|---|---|")
    for name, (X, y) in tables.items():
        order = np.random.default_rng(0).permutation(ROWS)
        for n_dimensions in (2, 3):
            columns = quadratic_projections(X.to_numpy()[order], n_dimensions)
            plain, tuned, lanes, fisher = measure(columns, y[order].astype(np.float32))
            print(
                f"| {name} | {n_dimensions} | {lanes:.2f} | {plain / lanes:.1f} "
                f"| {tuned / lanes:.1f} | {lanes / fisher:.0f} |"
            )
