"""Linear algebra, exp and log with the same bits on every processor and at any thread count.

BLAS and NumPy choose their code by processor, and one last bit changes the course of a search.
"""

import numpy as np

from evoprep.core.jit import in_place
from evoprep.gp.interpreter import column_stream
from evoprep.gp.loops import dots, elementwise
from evoprep.gp.vectors import LANES

_CHUNK = 512  # This many numbers of each row stay in the processor's cache together.


@in_place
def _add_inner(a: np.ndarray, b: np.ndarray, symmetric: bool, result: np.ndarray) -> None:
    for start in range(0, a.shape[1], _CHUNK):
        end = min(start + _CHUNK, a.shape[1])
        vectors = (end - start) // LANES
        for i in range(0, len(a), 2):
            for j in range(i if symmetric else 0, len(b), 2):
                # An odd last row is its own partner, and ``result`` has room for that.
                i2, j2 = min(i + 1, len(a) - 1), min(j + 1, len(b) - 1)
                first, second, third, fourth = dots(
                    vectors,
                    column_stream(a, i, start),
                    column_stream(a, i2, start),
                    column_stream(b, j, start),
                    column_stream(b, j2, start),
                )
                for k in range(start + vectors * LANES, end):
                    first += a[i, k] * b[j, k]
                    second += a[i, k] * b[j2, k]
                    third += a[i2, k] * b[j, k]
                    fourth += a[i2, k] * b[j2, k]
                result[i, j] += first
                result[i, j + 1] += second
                result[i + 1, j] += third
                result[i + 1, j + 1] += fourth
    for i in range(len(a) if symmetric else 0):
        for j in range(i):
            result[i, j] = result[j, i]


def inner(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return ``np.inner(a, b)`` for vectors and matrices; in half the time if ``a is b``."""
    left, right = (np.ascontiguousarray(m, dtype=float).reshape(-1, m.shape[-1]) for m in (a, b))
    padded = np.zeros((len(left) + 1, len(right) + 1))
    _add_inner(left, right, a is b, padded)
    return padded[:-1, :-1].reshape(a.shape[:-1] + b.shape[:-1])


@in_place
def _add_product(a: np.ndarray, b: np.ndarray, result: np.ndarray) -> None:
    last = len(b) - 1
    for start in range(0, b.shape[1], _CHUNK):
        end = start + _CHUNK
        for i in range(len(a)):
            sums = result[i, start:end]
            for j in range(0, len(b), 4):
                p, q, r, s = a[i, j], a[i, j + 1], a[i, j + 2], a[i, j + 3]
                w, x = b[j, start:end], b[min(j + 1, last), start:end]
                y, z = b[min(j + 2, last), start:end], b[min(j + 3, last), start:end]
                for k in range(len(sums)):
                    sums[k] += (p * w[k] + q * x[k]) + (r * y[k] + s * z[k])


def matmul(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return ``a @ b`` for finite matrices. It suits a ``b`` with long rows."""
    padded, result = np.zeros((len(a), len(b) + 3)), np.zeros((len(a), b.shape[1]))
    padded[:, : len(b)] = a
    _add_product(padded, np.ascontiguousarray(b), result)
    return result


@in_place
def sweep(matrices: np.ndarray, pivot: int) -> None:
    """Sweep each of a stack of symmetric matrices on one pivot, or undo that.

    The swept pivots' block becomes minus its inverse, the rest its residuals on that block, and
    the entries between them the coefficients of that regression.
    """
    for index in range(len(matrices)):
        matrix = matrices[index]
        line, diagonal = matrix[pivot], matrix[pivot, pivot]
        for row in range(len(matrix)):
            if row != pivot:
                factor, target = line[row] / diagonal, matrix[row]
                for column in range(len(target)):
                    target[column] -= factor * line[column]
        for row in range(len(matrix)):
            matrix[row, pivot] = line[row] = line[row] / abs(diagonal)
        line[pivot] = -1 / diagonal


@in_place
def _whiten(matrix: np.ndarray, result: np.ndarray) -> None:
    # Elimination, applied to the identity as well, leaves the inverse of the triangular factor.
    for pivot in range(len(matrix)):
        for row in range(pivot + 1, len(matrix)):
            factor = matrix[pivot, row] / matrix[pivot, pivot]
            for column in range(row, len(matrix)):
                matrix[row, column] -= factor * matrix[pivot, column]
            for column in range(pivot + 1):
                result[row, column] -= factor * result[pivot, column]


def whitener(matrix: np.ndarray) -> np.ndarray:
    """Return the inverse W of a positive definite matrix's Cholesky factor: W'W inverts it."""
    reduced, result = matrix.copy(), np.eye(len(matrix))
    _whiten(reduced, result)
    return result / np.sqrt(np.diag(reduced))[:, None]


def exp(x: np.ndarray) -> np.ndarray:
    return elementwise("exp", x)


def log(x: np.ndarray) -> np.ndarray:
    return elementwise("log", x)
