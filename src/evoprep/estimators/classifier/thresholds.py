"""From a formula's outputs to classes: our thresholds, and HeuristicLab's with their quirks."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from evoprep.models.links import Thresholds

_STEPS = np.arange(100)
_SMALLEST_STEP = 1e-4


def _middle_of_best(candidates: np.ndarray, merits: np.ndarray) -> float:
    """Return the middle of the first unbroken run of best candidates."""
    first = merits.argmax()
    worse = merits[first:] < merits[first]
    last = first + (worse.argmax() or len(worse)) - 1
    return float(candidates[first] + candidates[last]) / 2


def _cut_by_median(
    outputs: np.ndarray, y: np.ndarray, weights: np.ndarray, tie_break: Callable[[int], Any]
) -> Thresholds | None:
    """Order the classes by their median output, and cut between each and the next.

    The candidates for a cut are even steps from the smallest output to below the largest.
    Constant outputs give None.
    """
    low, high = float(outputs.min()), float(outputs.max())
    if low == high:
        return None
    ranked = {label: np.sort(outputs[y == label]) for label in np.bincount(y).nonzero()[0].tolist()}
    # This gives the bits of np.median, in a fraction of its time on small arrays.
    medians = {label: (x[(len(x) - 1) // 2] + x[len(x) // 2]) / 2 for label, x in ranked.items()}
    has_ties = len(set(medians.values())) < len(medians)
    order = sorted(medians, key=lambda label: (medians[label], has_ties and tie_break(label)))

    candidates = low + max((high - low) / len(_STEPS), _SMALLEST_STEP) * _STEPS
    candidates, cuts = candidates[candidates < high], list[float]()
    for pair in pairwise(order):
        if cuts:
            candidates = np.append(cuts[-1], candidates[candidates > cuts[-1]])
        lower, upper = (weights[c] * ranked[c].searchsorted(candidates, "right") for c in pair)
        cuts.append(_middle_of_best(candidates, lower - upper))
    return Thresholds(tuple(cuts), tuple(order))


def fit_thresholds(
    outputs: np.ndarray, y: np.ndarray, class_weights: np.ndarray | None = None
) -> Thresholds:
    """Fit thresholds that are never below the majority class on these rows.

    As in HeuristicLab, classes are ordered by their median output; here the mean breaks a tie.
    """
    weights = np.ones(y.max() + 1) if class_weights is None else class_weights
    row_weights = weights[y]
    majority = int(np.bincount(y, row_weights).argmax())
    fitted = _cut_by_median(outputs, y, weights, lambda label: outputs[y == label].mean())
    to_beat = row_weights[y == majority].sum()
    if fitted and row_weights[fitted.classify(outputs) == y].sum() >= to_beat:
        return fitted
    return Thresholds((), (majority,))


def heuristiclab_predictions(
    train_outputs: np.ndarray, y_train: np.ndarray, outputs: np.ndarray
) -> np.ndarray:
    """Classify as HeuristicLab does, which depends on the order of the training rows.

    A constant model predicts the first row's class. Of classes with tied medians, the one with
    the lowest output comes first. Either can predict the minority class throughout.
    """

    def lowest_output_and_its_row(label: int) -> tuple[float, int]:
        rows = np.flatnonzero(y_train == label)
        return train_outputs[rows].min(), rows[train_outputs[rows].argmin()]

    weights = np.ones(y_train.max() + 1)
    fitted = _cut_by_median(train_outputs, y_train, weights, lowest_output_and_its_row)
    return fitted.classify(outputs) if fitted else np.full(len(outputs), y_train[0])
