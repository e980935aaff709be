"""Gradient boosting with the defaults of scikit-learn's ``HistGradientBoostingClassifier``.

That class spends most of its time on a small table in Python, node by node. These trees are
never stored: the rows to predict follow each split as it is made.
"""

import numpy as np

from evoprep.core.jit import compiled
from evoprep.gp.numerics import exp, log

ROUNDS = 100
_RATE = 0.1
_BINS = 255
_LEAVES = 31
_FEWEST_ROWS = 20  # in a leaf
_LEAST_CURVATURE = 1e-3  # of a leaf's rows together
_TIE = 1 + 1e-12  # of cuts that differ by rounding alone, the first stays

_NODE = np.dtype(
    [(name, np.int64) for name in ("start", "known", "end", "feature", "bin")]
    + [(name, np.float64) for name in ("gain", "value")]
)


def boosted(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, rounds: int = ROUNDS) -> np.ndarray:
    """Return the probabilities of ``X_new``. Each class code up to the highest must have a row."""
    known, logs = len(y), log(np.bincount(y) / len(y))
    if binary := len(logs) == 2:
        logs = logs - logs[0]
    bins = np.array([_binned(x, known) for x in np.vstack([X, X_new]).T], np.uint8)
    scores = np.repeat(logs[:, None], bins.shape[1], axis=1)
    truth = y == np.arange(len(logs))[:, None]
    rows, leaves = np.empty((2, bins.shape[1]), np.uint32), np.zeros(_LEAVES, _NODE)
    histogram, tops = np.zeros((_BINS, 3)), bins.max(axis=1)
    for _ in range(rounds):
        chances = _softmax(scores[:, :known])
        slopes = np.stack([chances - truth, chances * (1 - chances)], axis=2).astype(np.float32)
        for code in range(binary, len(logs)):  # of two classes, the first keeps the score 0
            _add_tree(bins, tops, slopes[code], rows, leaves, histogram, scores[code])
    return _softmax(scores[:, known:]).T


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = exp(scores - scores.max(axis=0))
    return odds / odds.sum(axis=0)


def _binned(column: np.ndarray, known: int) -> np.ndarray:
    """Cut between the distinct values of the first rows or, if there are too many, at quantiles."""
    seen = np.sort(column[:known])
    distinct = seen[np.append(True, seen[1:] > seen[:-1])]
    if len(distinct) <= _BINS:
        return np.searchsorted((distinct[:-1] + distinct[1:]) / 2, column)
    places = np.arange(1, _BINS) * known
    return np.searchsorted((seen[(places - 1) // _BINS] + seen[places // _BINS]) / 2, column)


@compiled
def _add_tree(
    bins: np.ndarray,
    tops: np.ndarray,
    slopes: np.ndarray,
    rows: np.ndarray,
    leaves: np.ndarray,
    histogram: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Split the leaf that gains most until there are enough, and add their values to the scores.

    ``slopes`` has the loss's first and second derivative on each training row. A leaf is a stretch
    of ``order``, with its training rows first.
    """
    order, spare = rows[0], rows[1]
    for row in range(len(order)):
        order[row] = row
    first = leaves[0]
    first.start, first.known, first.end = 0, len(slopes), len(order)
    count, changed = 1, 0
    while True:
        for side in range(count == 1, 2):
            leaf = leaves[count - 1 if side else changed]
            own, slope, curvature = order[leaf.start : leaf.known], 0.0, 0.0
            for at in range(len(own)):
                slope += slopes[own[at], 0]
                curvature += slopes[own[at], 1]
            leaf.value, leaf.gain = -slope / (curvature + 1e-15), 0.0
            whole = -slope * leaf.value
            for feature in range(len(bins) if len(own) >= 2 * _FEWEST_ROWS else 0):
                column = bins[feature]
                for at in range(len(own)):
                    row = own[at]
                    histogram[column[row], 0] += slopes[row, 0]
                    histogram[column[row], 1] += slopes[row, 1]
                    histogram[column[row], 2] += 1
                low_slope = low_curvature = low_rows = 0.0
                for bin in range(np.int64(tops[feature]) + 1):
                    low_slope += histogram[bin, 0]
                    low_curvature += histogram[bin, 1]
                    low_rows += histogram[bin, 2]
                    histogram[bin, 0] = histogram[bin, 1] = histogram[bin, 2] = 0.0
                    high_slope, high_curvature = slope - low_slope, curvature - low_curvature
                    # Both sides' squared slopes over their curvatures, on a common denominator.
                    above = low_slope * low_slope * high_curvature
                    above += high_slope * high_slope * low_curvature
                    below = low_curvature * high_curvature
                    if (
                        above > (whole + leaf.gain) * below * _TIE
                        and _FEWEST_ROWS <= low_rows <= len(own) - _FEWEST_ROWS
                        and low_curvature >= _LEAST_CURVATURE <= high_curvature
                    ):
                        leaf.gain, leaf.feature, leaf.bin = above / below - whole, feature, bin
        changed = 0
        for at in range(count):
            changed = at if leaves[at].gain > leaves[changed].gain else changed
        low = leaves[changed]
        if count == len(leaves) or low.gain <= 0:
            break
        high, column = leaves[count], bins[low.feature]
        middle, moved, kept = low.start, 0, 0
        for at in range(low.start, low.end):
            row = order[at]
            order[middle] = spare[moved] = row
            stays = column[row] <= low.bin
            middle, moved, kept = (
                middle + stays,
                moved + 1 - stays,
                kept + (stays & (at < low.known)),
            )
        for at in range(moved):
            order[middle + at] = spare[at]
        high.start, high.known, high.end = middle, middle + low.known - low.start - kept, low.end
        low.known, low.end = low.start + kept, middle
        count += 1
    for at in range(count):
        for place in range(leaves[at].start, leaves[at].end):
            scores[order[place]] += _RATE * leaves[at].value
