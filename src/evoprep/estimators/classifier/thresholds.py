"""From a formula's outputs to classes: our thresholds, and HeuristicLab's with their quirks."""

from itertools import pairwise

import numpy as np

from evoprep.models.links import Thresholds

_CANDIDATES = 100
_SMALLEST_STEP = 1e-4


def _candidates(outputs: np.ndarray) -> np.ndarray:
    """Return even steps from the smallest output to below the largest."""
    low, high = outputs.min(), outputs.max()
    step = max((high - low) / _CANDIDATES, _SMALLEST_STEP)
    candidates = low + step * np.arange(_CANDIDATES)
    return candidates[candidates < high]


def _middle_of_best(candidates: np.ndarray, merits: np.ndarray) -> float:
    """Return the middle of the first unbroken run of best candidates."""
    first = last = int(merits.argmax())
    while last + 1 < len(merits) and merits[last + 1] == merits[first]:
        last += 1
    return float(candidates[first] + candidates[last]) / 2


def _cut_in_order(
    outputs: np.ndarray, y: np.ndarray, order: list[int], class_weights: np.ndarray
) -> Thresholds:
    """Cut between each class and the next, from the lowest class upwards."""
    candidates, cuts = _candidates(outputs), []
    for pair in pairwise(order):
        lower, upper = (
            class_weights[label]
            * np.searchsorted(np.sort(outputs[y == label]), candidates, "right")
            for label in pair
        )
        cuts.append(_middle_of_best(candidates, lower - upper))
        candidates = np.append(cuts[-1], candidates[candidates > cuts[-1]])
    return Thresholds(tuple(cuts), tuple(order))


def _by_median(outputs: np.ndarray, y: np.ndarray, classes: list[int]) -> list[int]:
    def median(label: int) -> float:
        # This gives the bits of np.median, in a fraction of its time on small arrays.
        values = np.sort(outputs[y == label])
        return (values[(len(values) - 1) // 2] + values[len(values) // 2]) / 2

    return sorted(classes, key=median)


def fit_thresholds(
    outputs: np.ndarray, y: np.ndarray, class_weights: np.ndarray | None = None
) -> Thresholds:
    """Fit thresholds that are never below the majority class on these rows.

    As in HeuristicLab, classes are ordered by their median output; here the mean breaks a tie.
    """
    weights = np.ones(y.max() + 1) if class_weights is None else class_weights
    majority = Thresholds((), (int(np.bincount(y, weights[y]).argmax()),))
    if outputs.min() == outputs.max():
        return majority
    by_mean = sorted(np.unique(y).tolist(), key=lambda label: outputs[y == label].mean())
    fitted = _cut_in_order(outputs, y, _by_median(outputs, y, by_mean), weights)
    return max(fitted, majority, key=lambda rule: weights[y][rule.classify(outputs) == y].sum())


def heuristiclab_predictions(
    train_outputs: np.ndarray, y_train: np.ndarray, outputs: np.ndarray
) -> np.ndarray:
    """Classify as HeuristicLab does, which depends on the order of the training rows.

    A constant model predicts the first row's class. Of classes with tied medians, the one with
    the lowest output comes first. Either can predict the minority class throughout.
    """
    if train_outputs.min() == train_outputs.max():
        return np.full(len(outputs), y_train[0])
    first_seen = list(dict.fromkeys(y_train[np.argsort(train_outputs, kind="stable")].tolist()))
    order = _by_median(train_outputs, y_train, first_seen)
    return _cut_in_order(train_outputs, y_train, order, np.ones(max(order) + 1)).classify(outputs)
