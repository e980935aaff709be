"""Weights of classes and of rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array
from sklearn.utils.class_weight import compute_class_weight

from evoprep.core.errors import InputError

_MOST_REPEATS = 20  # Whole numbers with a larger mean are survey weights rather than counts.
_DRAWN_ROWS = 2000


def _checked(weights: np.ndarray, name: str) -> np.ndarray:
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
        raise InputError(f"{name} must be finite, not negative, and not all zero.")
    return weights


def class_weights(
    class_weight: Any, classes: np.ndarray, codes: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Return a weight for each class code. "balanced" allows for the rows' ``weights``."""
    if class_weight is None:
        return np.ones(len(classes))
    if class_weight == "balanced":  # In scikit-learn 1.6, the function below cannot weigh rows.
        totals = np.bincount(codes, weights, len(classes))
        found = totals.sum() / (len(classes) * totals)
    else:
        found = compute_class_weight(class_weight, classes=classes, y=classes[codes])
    return _checked(found, "class_weight")


def weighted_rows(sample_weight: ArrayLike, count: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the rows that count, and their weights with a mean of 1.

    Small whole numbers are counts: a row stands that many times, and needs no weight.
    """
    weights = check_array(sample_weight, ensure_2d=False, dtype=float, input_name="sample_weight")
    if weights.shape != (count,):
        raise InputError(f"sample_weight must have one number for each of the {count} rows.")
    rows = np.flatnonzero(_checked(weights, "sample_weight"))
    if (weights == weights.round()).all() and weights.mean() <= _MOST_REPEATS:
        return np.repeat(np.arange(count), weights.astype(int)), None
    return rows, weights[rows] / weights[rows].mean()


def resampled(
    X: np.ndarray, codes: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Repeat rows in proportion to their weights, for a search that can only count rows."""
    if weights is None or np.ptp(weights) == 0:
        return X, codes
    size = max(len(codes), min(3 * len(codes), _DRAWN_ROWS))
    by_class = np.argsort(codes, kind="stable")
    ends = np.cumsum(weights[by_class])
    rows = np.sort(by_class[np.searchsorted(ends, (np.arange(size) + 0.5) * ends[-1] / size)])
    # The searches need every class. One too light for a row goes on the heaviest, to be outvoted.
    absent = np.setdiff1d(codes, codes[rows])
    return X[[*rows, *[np.bincount(rows).argmax()] * len(absent)]], np.append(codes[rows], absent)
