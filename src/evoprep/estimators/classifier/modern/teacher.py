"""Distillation: the formula, as the student, also learns from rows that a teacher has labelled.

A search among thousands of terms finds some that fit the noise of a small table. An average of an
additive model, a forest and a kernel model is much steadier, and its rows act as a prior that
matters less the more real rows there are.
"""

import numpy as np
from numpy.random import RandomState
from scipy.linalg import eigh
from scipy.optimize import minimize
from sklearn import config_context
from sklearn.tree import ExtraTreeRegressor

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
_BENDS = np.array([-0.9, 0, 0.9])  # A column's curve bends so many deviations from its mean.
_BEND_SIZE = 1.4
_MOST_CURVES = 66  # With more columns times scores, straight lines must do, to save time.
_EVIDENCE_UPDATES = 3
_TREES = 80
_BAG = 0.65  # A tree learns from this share of the rows.
_TRIES = 1.5  # A node tries this many times the square root of the number of columns.
_SMOOTHING = 0.02  # The forest's votes move this far towards the classes' shares.
_CENTRES = 200
_SHARPNESS = 2.5  # At the mean squared distance between rows, the kernel is exp(-_SHARPNESS).
_RIDGES = np.array([0.01, 0.03, 0.1, 0.3, 1, 3, 10])
_KERNEL_GAIN = 6.0  # It turns a difference of probabilities into about one of log-odds.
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
    # Regression on the classes' indicators splits as Gini's index does, and checks its input less.
    tree = ExtraTreeRegressor(max_features=tries, random_state=RandomState(rng.integers(2**32)))
    indicators = np.ascontiguousarray(labelled(y, classes, weights).targets.T)
    # scikit-learn would check the weights again for each tree, so it gets no ones.
    is_weighted = (weights != 1).any()
    with config_context(skip_parameter_validation=True, assume_finite=True):
        for _ in range(_TREES):
            bag = rng.permutation(groups.max() + 1)[groups] < _BAG * (groups.max() + 1)
            counts = weights[bag] if is_weighted else None
            tree.fit(X[: len(y)][bag], indicators[bag], counts, check_input=False)
            shares = tree.predict(X, check_input=False)
            shares = np.column_stack([1 - shares, shares]) if classes == 2 else shares
            shares[: len(y)][bag] = 0
            votes += shares
    votes += 1e-9
    return votes.T / votes.sum(axis=1)


def kernel_scores(columns: np.ndarray, task: Task, rng: np.random.Generator) -> np.ndarray:
    """Return the scores of Gaussian kernel ridge regression, in Nyström's approximation.

    The task's rows come first, and each of them is held out.
    """
    real, squares = len(task.weights), (columns * columns).sum(axis=0)
    centres = rng.permutation(real)[:_CENTRES]
    distances = squares + squares[centres, None] - 2 * columns[:, centres].T @ columns
    kernel = np.exp(distances * (-_SHARPNESS / max(distances.mean(), 1e-9)))
    # In this basis both the penalty and the fit are diagonal, so each ridge is cheap to try.
    penalty = kernel[:, centres] + 1e-6 * np.eye(len(centres))
    sizes, basis = eigh((kernel[:, :real] * task.weights) @ kernel[:, :real].T, penalty)
    design = basis.T @ kernel[:, :real]
    targets = task.targets - np.average(task.targets, 1, task.weights, keepdims=True)
    sums, influences = (targets * task.weights) @ design.T, design * design * task.weights
    inverses = 1 / (sizes + _RIDGES[:, None])
    errors = [(targets - sums * each @ design) / (1 - each @ influences) for each in inverses]
    best = np.argmin([(each * each @ task.weights).sum() for each in errors])
    new = sums * inverses[best] @ basis.T @ kernel[:, real:]
    return _KERNEL_GAIN * np.hstack([targets - errors[best], new])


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
    columns = _standardized(clipped)
    curved = columns[[len(np.unique(row[:real])) > 2 for row in columns]]
    curved = curved if len(curved) * len(task.targets) <= _MOST_CURVES else curved[:0]
    bends = np.tanh(2 * (curved[:, None] - _BENDS[:, None])).reshape(-1, columns.shape[1])
    bends -= bends.mean(axis=1, keepdims=True)
    design = with_intercept(np.vstack([columns, _BEND_SIZE * bends]))
    linear = fit_softmax(design[:, :real].copy(), task)
    for _ in range(_EVIDENCE_UPDATES):
        linear = linear.with_evident_precision()
    lines = np.hstack([linear.held_out_scores(groups), linear.coefficients @ design[:, real:]])
    shares = (np.bincount(y, weights, classes)[:, None] + 0.5) / weights.sum()
    trees = _scores(forest_votes(clipped, y, weights, classes, rng, groups) + _SMOOTHING * shares)
    offsets = _scores(shares)
    members = np.array([lines, trees]) - offsets
    if groups is None:  # The kernel model can hold out only single rows.
        members = np.vstack([members, kernel_scores(columns, task, rng)[None]])
    return offsets + np.tensordot(blend(members[:, :, :real], offsets, task), members, 1)
