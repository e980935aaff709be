"""The seven standardizations, on NumPy alone.

Sums are exact (``fsum``, ``hypot``), so a result depends on neither the processor nor the order
of the rows. Evolution would turn a difference in the last bit into another formula.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evoprep.core.errors import InputError

LARGEST_VALUE = 1e290  # Beyond it, a column's sum could overflow.


def _zero(column: np.ndarray) -> float:
    return 0.0


def _mean(column: np.ndarray) -> float:
    # The mean is clipped, so that rounding cannot give a constant column a spread.
    return min(max(math.fsum(column.tolist()) / len(column), column.min()), column.max())


def _norm(column: np.ndarray) -> float:
    return math.hypot(*np.sort(column).tolist())


def _absolute_sum(column: np.ndarray) -> float:
    return math.fsum(np.abs(column).tolist())


def _standard_deviation(column: np.ndarray) -> float:
    return _norm(column - _mean(column)) / math.sqrt(max(len(column) - 1, 1))


@dataclass(frozen=True)
class Standardization:
    """A column becomes ``(x - offset) / divisor``, squared if ``squared``."""

    label: str
    formula: str
    divisor: Callable[[np.ndarray], float]
    offset: Callable[[np.ndarray], float] = _zero
    squared: bool = False


CONTROL = "original"
METHODS = {
    CONTROL: Standardization("Original", "x", lambda column: 1.0),
    "vector": Standardization("Vector", "x / √Σx²", _norm),
    "manhattan": Standardization("Manhattan", "x / Σ|x|", _absolute_sum),
    "maximum": Standardization("Maximum", "x / max", np.max),
    "minmax": Standardization("Min-Max", "(x − min) / (max − min)", np.ptp, offset=np.min),
    "peldschus": Standardization("Peldschus", "(x / max)²", np.max, squared=True),
    "zscore": Standardization("Z-score", "(x − mean) / sd", _standard_deviation, offset=_mean),
}


@dataclass(frozen=True)
class Scaling:
    """A method fitted to some rows: an offset and a divisor for each column."""

    offset: np.ndarray
    divisor: np.ndarray
    squared: bool

    def apply(self, X: np.ndarray) -> np.ndarray:
        scaled = (X - self.offset) / self.divisor
        return scaled * scaled if self.squared else scaled


def fit_scaling(X: np.ndarray, method: str) -> Scaling:
    """Take the statistics of ``method`` from ``X``. A zero divisor leaves its column undivided."""
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"method must be one of {', '.join(METHODS)}, not {method!r}.")
    if (np.abs(X) > LARGEST_VALUE).any():
        raise InputError(f"Values beyond ±{LARGEST_VALUE:g} are too large to standardize.")
    chosen = METHODS[method]
    columns = list(X.T)
    if np.isnan(X).any():
        columns = [np.zeros(1) if np.isnan(x).all() else x[~np.isnan(x)] for x in columns]
    return Scaling(
        offset=np.array([chosen.offset(column) for column in columns], dtype=float),
        divisor=np.array([chosen.divisor(column) or 1.0 for column in columns], dtype=float),
        squared=chosen.squared,
    )
