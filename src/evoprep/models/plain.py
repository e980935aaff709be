"""Formulas computed by NumPy, since loading the compiled engine takes longer than most tables do.

The arithmetic here is exactly rounded, so it gives the engine's bits. A formula with any other
function, such as a sine, is left to the engine.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from evoprep.gp.formulas import fold_tree
from evoprep.gp.primitives import CONSTANT, SYMBOLS, VARIABLE, Primitive
from evoprep.gp.programs import Tree

_BLOCK_ROWS = 20_000  # Blocks keep a long table's branches in the processor's cache.


# NumPy's minimum and maximum may return either of 0 and -0, which a division would tell apart.
def _minimum(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where((a < b) | np.isnan(a), a, b)


def _maximum(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where((a > b) | np.isnan(a), a, b)


FUNCTIONS: dict[str, Callable] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "div": np.divide,
    "protected_div": lambda a, b: np.where(b == 0, 1.0, np.divide(a, b)),
    "square": np.square,
    "sqrt": lambda a: np.sqrt(np.abs(a)),
    "abs": np.abs,
    "min": _minimum,
    "max": _maximum,
    "clip": lambda a, low, high: _minimum(_maximum(a, low), high),
    "gt": lambda a, b: np.where(a > b, 1.0, -1.0),
    "lt": lambda a, b: np.where(a < b, 1.0, -1.0),
    "and": _minimum,
    "or": _maximum,
    "not": np.negative,
    "if": lambda condition, a, b: np.where(condition > 0, a, b),
}
_EXACT = {CONSTANT, VARIABLE, *(SYMBOLS[name] for name in FUNCTIONS)}


def evaluate(trees: Sequence[Tree], X: np.ndarray) -> np.ndarray:
    """Return the values of trees on a table: one row per row, one column per tree."""
    if all(_EXACT.issuperset(tree["symbol"].tolist()) for tree in trees):
        return with_numpy(trees, X)
    from evoprep.gp.interpreter import evaluate as compiled

    return compiled(trees, X)


def with_numpy(trees: Sequence[Tree], X: np.ndarray) -> np.ndarray:
    values = np.empty((len(trees), len(X)))
    with np.errstate(all="ignore"):
        for start in range(0, len(X), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            for tree, output in zip(trees, values, strict=True):
                output[rows] = fold_tree(tree, float, partial(_column, X[rows]), _apply)
    return values.T


def _column(X: np.ndarray, feature: int, weight: float) -> np.ndarray:
    return weight * X[:, feature]


def _apply(primitive: Primitive, *arguments: np.ndarray) -> np.ndarray:
    return FUNCTIONS[primitive.name](*arguments)
