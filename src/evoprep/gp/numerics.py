"""Linear algebra, exp and log with the same bits on every processor and at any thread count.

BLAS and NumPy choose their code by processor, and one last bit changes the course of a search.
"""

import numpy as np

from evoprep.core.jit import compiled, int64
from evoprep.gp.interpreter import column_stream
from evoprep.gp.loops import apply_symbol, dot
from evoprep.gp.primitives import SYMBOLS
from evoprep.gp.vectors import LANES

_CHUNK = 1024


@compiled
def _add_inner(a: np.ndarray, b: np.ndarray, result: np.ndarray) -> None:
    for start in range(0, a.shape[1], _CHUNK):
        end = min(start + _CHUNK, a.shape[1])
        vectors = (end - start) // LANES
        for i in range(len(a)):
            for j in range(len(b)):
                total = dot(vectors, column_stream(a, i, start), column_stream(b, j, start))
                for k in range(start + vectors * LANES, end):
                    total += a[i, k] * b[j, k]
                result[i, j] += total


def inner(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Return ``np.inner(a, b)`` for vectors and matrices."""
    left, right = (np.ascontiguousarray(np.atleast_2d(m), dtype=float) for m in (a, b))
    result = np.zeros((len(left), len(right)))
    _add_inner(left, right, result)
    return result.reshape(a.shape[:-1] + b.shape[:-1])


@compiled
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


@compiled
def _apply(symbol: int, padded: np.ndarray) -> None:
    stream = column_stream(padded, int64(0), int64(0))
    apply_symbol(symbol, 0.0, padded.size // LANES, stream, stream, stream, stream)


def _elementwise(name: str, x: np.ndarray) -> np.ndarray:
    padded = np.ones((1, x.size + -x.size % LANES))
    padded[0, : x.size] = x.ravel()
    _apply(SYMBOLS[name], padded)
    return padded[0, : x.size].reshape(x.shape)


def exp(x: np.ndarray) -> np.ndarray:
    return _elementwise("exp", x)


def log(x: np.ndarray) -> np.ndarray:
    return _elementwise("log", x)
