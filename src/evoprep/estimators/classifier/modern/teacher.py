"""Distillation: the formula, as the student, also learns from rows that a teacher has labelled.

A search among thousands of terms finds some that fit the noise of a small table. An average of a
linear model and a forest is much steadier, and its rows act as a prior that matters less the
more real rows there are.
"""

import numpy as np
from scipy.optimize import minimize
from sklearn import config_context
from sklearn.tree import ExtraTreeClassifier

from evoprep.estimators.classifier.modern.softmax import (
    Task,
    fit_softmax,
    labelled,
    log_loss,
    softmax,
    standardize,
    with_intercept,
)

_NEIGHBOURS = 20  # A row's partner is the nearest of this many random rows.
_FEW_LEVELS = 10  # A column with no more values than this gets none in between.
_EVIDENCE_UPDATES = 3
_TREES = 50
_BAG = 0.75  # A tree learns from this share of the rows.
_TRIES = 1.5  # A node tries this many times the square root of the number of columns.
_SMOOTHING = 0.02  # The forest's votes move this far towards the classes' shares.
_BLEND_PRECISION = 5.0  # This prior pulls the models towards equal weights.


def _standardized(values: np.ndarray) -> np.ndarray:
    result = values.copy()
    standardize(result)
    return result


def synthetic_rows(
    X: np.ndarray,
    clipped: np.ndarray,
    weights: np.ndarray,
    sources: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Return rows that each lie, column by column, somewhere between two similar real ones.

    ``clipped`` has the columns without outliers. Those with one source move together.
    """
    ends = np.cumsum(weights)
    own = np.searchsorted(ends, (np.arange(count) + 0.5) * (ends[-1] / count))
    places = np.ascontiguousarray(_standardized(clipped).T)
    drawn, here = rng.integers(len(X), size=(_NEIGHBOURS, count)), places[own]
    steps = (places[rows] - here for rows in drawn)
    # Rounding lets equal distances tie, whatever their last bits.
    distances = np.array([np.vecdot(step, step) for step in steps], np.float32)
    distances[distances == 0] = np.inf
    partners = drawn[distances.argmin(axis=0), np.arange(count)]
    shares = rng.random((count, len(sources)))[:, sources]
    shares = np.where([len(np.unique(row)) <= _FEW_LEVELS for row in clipped], shares > 0.5, shares)
    return X[own] * (1 - shares) + X[partners] * shares


def forest_votes(
    columns: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    classes: int,
    rng: np.random.Generator,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Return each class's share of the votes of the trees that did not learn from a row.

    The rows that ``y`` labels come first. A tree learns from whole ``groups``, numbered from 0.
    """
    X, votes = np.ascontiguousarray(columns.T, np.float32), np.zeros((columns.shape[1], classes))
    groups = np.arange(len(y)) if groups is None else groups
    tries = min(int(np.ceil(_TRIES * np.sqrt(len(columns)))), len(columns))
    state = np.random.RandomState(rng.integers(2**32))
    tree, present = ExtraTreeClassifier(max_features=tries, random_state=state), np.unique(y)
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for _ in range(_TREES):
            bag = rng.permutation(groups.max() + 1)[groups] < _BAG * (groups.max() + 1)
            tree.fit(X[: len(y)], y, weights * bag, check_input=False)
            shares = tree.predict_proba(X, check_input=False)
            shares[: len(y)][bag] = 0
            votes[:, : len(present)] += shares
    votes[:, np.append(present, np.setdiff1d(range(classes), present))] = votes + 1e-9
    return votes.T / votes.sum(axis=1)


def blend(members: np.ndarray, offsets: np.ndarray, task: Task) -> np.ndarray:
    """Return the weights, none negative, at which the members' scores add up best (stacking)."""
    even = np.full(len(members), 1 / len(members))

    def loss_and_slopes(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = offsets + np.tensordot(weights, members, 1)
        chances, normalisers = softmax(scores)
        slopes = np.tensordot(members, (chances - task.targets) * task.weights, 2)
        pull = _BLEND_PRECISION * (weights - even)
        return log_loss(scores, task, normalisers) + pull @ (weights - even) / 2, slopes + pull

    return minimize(loss_and_slopes, even, jac=True, bounds=[(0, None)] * len(even)).x.round(3)


def _scores(shares: np.ndarray) -> np.ndarray:
    logs = np.log(shares)
    return logs[1:] - logs[0] if len(logs) == 2 else logs - logs.mean(axis=0)


def teacher_scores(
    clipped: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    classes: int,
    rng: np.random.Generator,
    groups: np.ndarray | None = None,
) -> np.ndarray:
    """Return the ensemble's scores. The rows that ``y`` labels come first, and are held out."""
    task, real = labelled(y, classes, weights), len(y)
    design = with_intercept(_standardized(clipped))
    linear = fit_softmax(design[:, :real].copy(), task)
    for _ in range(_EVIDENCE_UPDATES):
        linear = linear.with_evident_precision()
    lines = np.hstack([linear.held_out_scores(groups), linear.coefficients @ design[:, real:]])
    shares = (np.bincount(y, weights, classes)[:, None] + 0.5) / weights.sum()
    trees = _scores(forest_votes(clipped, y, weights, classes, rng, groups) + _SMOOTHING * shares)
    offsets = _scores(shares)
    members = np.array([lines, trees]) - offsets
    return offsets + np.tensordot(blend(members[:, :, :real], offsets, task), members, 1)
