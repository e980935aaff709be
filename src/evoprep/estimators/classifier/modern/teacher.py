"""The teacher: an ensemble that gives its probabilities to synthetic rows.

A search among thousands of terms finds some that fit the noise of a small table. An average of a
linear model and a forest is much steadier, and its rows act as a prior that matters less the
more real rows there are.
"""

import numpy as np

from evoprep.estimators.classifier.modern.forest import forest_votes
from evoprep.estimators.classifier.modern.softmax import (
    Task,
    fit_softmax,
    labelled,
    softmax,
    standardize,
    with_intercept,
)
from evoprep.gp.numerics import inner, log, matmul

_NEIGHBOURS = 20  # A row's partner is the nearest of this many random rows.
_FEW_LEVELS = 10  # A column with no more values than this gets none in between.
_EVIDENCE_UPDATES = 3
_SMOOTHING = 0.02  # The forest's votes move this far towards the classes' shares.
_BLEND_PRECISION = 5.0  # This prior pulls the two models towards equal weights.
_BLEND_STEPS = 8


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
    distances = np.array([((places[rows] - here) ** 2).sum(axis=1) for rows in drawn])
    distances[distances == 0] = np.inf
    partners = drawn[distances.argmin(axis=0), np.arange(count)]
    shares = rng.random((count, len(sources)))[:, sources]
    shares = np.where([len(np.unique(row)) <= _FEW_LEVELS for row in clipped], shares > 0.5, shares)
    return X[own] * (1 - shares) + X[partners] * shares


def blend(members: np.ndarray, offsets: np.ndarray, task: Task) -> np.ndarray:
    """Return the weights, none negative, at which the members' scores add up best (stacking)."""
    even = np.full(len(members), 1 / len(members))
    weights, flat = even, members.reshape(len(members), -1)
    for _ in range(_BLEND_STEPS):
        chances = softmax(offsets + (weights[:, None, None] * members).sum(axis=0))[0]
        descent = inner(flat, ((task.targets - chances) * task.weights).ravel())
        descent -= _BLEND_PRECISION * (weights - even)
        means = (members * chances).sum(axis=1)
        hessian = inner(flat * (chances * task.weights).ravel(), flat)
        hessian += _BLEND_PRECISION * np.eye(len(members)) - inner(means * task.weights, means)
        # Newton's step within the bounds, one weight at a time, and damped.
        step = np.zeros(len(members))
        for index in [*range(len(members))] * 30:
            step[index] += (descent[index] - (hessian[index] * step).sum()) / hessian[index, index]
            step[index] = max(step[index], -weights[index])
        weights = weights + 0.7 * step
    return weights


def _scores(shares: np.ndarray) -> np.ndarray:
    logs = log(shares)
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
    lines = np.hstack(
        [linear.held_out_scores(groups), matmul(linear.coefficients, design[:, real:])]
    )
    shares = (np.bincount(y, weights, classes)[:, None] + 0.5) / weights.sum()
    trees = _scores(forest_votes(clipped, y, weights, classes, rng, groups) + _SMOOTHING * shares)
    offsets = _scores(shares)
    members = np.array([lines, trees]) - offsets
    factors = blend(members[:, :, :real], offsets, task)
    return offsets + (factors[:, None, None] * members).sum(axis=0)
