"""The Yeo-Johnson transform, with the results of scikit-learn's in a tenth of its time.

SciPy checks its arguments anew for each exponent that it tries, which takes far longer than the
arithmetic on a few hundred rows.
"""

from typing import Any, Self

import numpy as np
from scipy.optimize import fminbound
from sklearn.base import BaseEstimator, TransformerMixin

_FLOAT = np.finfo(float)
# The exponents are bounded, so that a value this many times the largest still has a finite square.
_HEADROOM = 20
_LOG_RANGE = (np.log([_FLOAT.tiny, _FLOAT.max]) + np.log(_FLOAT.eps) * np.array([-1, 1])) / 2
_TOLERANCE = 1.48e-8


def _bent(logs: np.ndarray, exponent: float) -> np.ndarray:
    return logs if abs(exponent) < _FLOAT.eps else np.expm1(exponent * logs) / exponent


def _transformed(logs: np.ndarray, negative: np.ndarray, exponent: float) -> np.ndarray:
    """Transform a column, given log(1 + |x|) and the positions of its negative values."""
    values = _bent(logs, exponent).copy()
    values[negative] = -_bent(logs[negative], 2 - exponent)
    return values


def _best_exponent(x: np.ndarray) -> float:
    """Return the exponent under which the column is likeliest to be normal."""
    if np.ptp(x) == 0:
        return 1.0
    logs, negative = np.log1p(np.abs(x)), np.flatnonzero(x < 0)
    log_slope = (np.sign(x) * logs).sum()

    def loss(exponent: float) -> float:
        variance = _transformed(logs, negative, exponent).var()
        if variance < _FLOAT.tiny:
            return np.inf
        return len(x) / 2 * np.log(variance) - (exponent - 1) * log_slope

    # Negative values are raised to two minus the exponent, which must keep to the same bounds.
    bounds = _LOG_RANGE / np.log1p(_HEADROOM * np.abs(x).max())
    sides = [bounds] * (len(negative) < len(x)) + [2 - bounds[::-1]] * (len(negative) > 0)
    lows, highs = zip(*sides, strict=True)
    return float(fminbound(loss, max(lows), min(highs), xtol=_TOLERANCE))


class YeoJohnson(TransformerMixin, BaseEstimator):
    """``PowerTransformer(standardize=False)``, for a matrix without gaps."""

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        with np.errstate(all="ignore"):
            self.lambdas_ = np.array([_best_exponent(column) for column in X.T])
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        columns = zip(np.log1p(np.abs(X.T)), X.T < 0, self.lambdas_, strict=True)
        with np.errstate(all="ignore"):
            return np.column_stack([_transformed(*column) for column in columns])
