"""Kernel ridge regression on the classes, with a weight for each column and exact held-out errors.

Two rows are as far apart as the weighted share of quantiles that lie between them, and the kernel
is exp(-distance). That is about their chance of sharing a leaf in a random tree, so it values
columns much as a forest does. But its error is smooth in the weights, and has a gradient.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from evoprep.datasets.dataset import Dataset

_QUANTILES = np.arange(1, 8) / 8
# A fit takes the cube of its rows, so they are dealt into blocks that are fitted apart. Columns are
# chosen as well in small blocks as in large ones, but rows are predicted less well.
_SEARCHED_ROWS, _PREDICTING_ROWS = 250, 700
_LEAST_RIDGE, _MOST_WEIGHT = 0.01, 20.0
_MOST_STEPS, _WORTH_A_STEP = 5, 0.02  # The second is a share of the error.

FULL_CLASS = 10  # A class of fewer rows counts for less, or one stray label would spoil the score.


class Kernel(NamedTuple):
    weights: np.ndarray  # One for each column. Those with a weight of 0 are not in the subset.
    ridge: float


def balanced_targets(y: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the classes' centred indicators, and row weights that make all classes count alike."""
    weights, indicators = (
        1 / np.bincount(y).clip(FULL_CLASS)[y],
        y[:, None] == np.arange(n_classes),
    )
    return indicators - np.average(indicators, 0, weights), weights / weights.mean()


class KernelRidge:
    """Fits any kernel to some rows. ``owners`` says which column each feature came from."""

    def __init__(self, rows: Dataset, owners: np.ndarray, n_columns: int, n_classes: int) -> None:
        weights = balanced_targets(rows.y, n_classes)[1]
        X, self._n_rows = rows.X, len(rows.y)
        cuts = np.quantile(X, _QUANTILES, axis=0, weights=weights, method="inverted_cdf")
        # A cut at the highest value would part no rows.
        cuts = np.minimum(cuts, np.max(X, axis=0, where=X.max(axis=0) > X, initial=-np.inf))
        is_new = np.vstack([np.isfinite(cuts[0]), cuts[1:] > cuts[:-1]])
        self._features, self._cuts = np.nonzero(is_new)[1], cuts[is_new]
        self._owners, self._shares = owners[self._features], 1 / is_new.sum(axis=0)[self._features]
        steps = self._steps(X)
        # The mean distance between two rows that a weight of 1 gives each column.
        self.spreads = np.bincount(self._owners, 2 * steps.var(axis=0) * self._shares, n_columns)
        self._blocks, self._predictors = (
            [_Block(replace(rows, X=steps).subset(at), n_classes) for at in _dealt(rows.y, most)]
            for most in (_SEARCHED_ROWS, _PREDICTING_ROWS)
        )

    def _steps(self, X: np.ndarray) -> np.ndarray:
        return (X[:, self._features] > self._cuts).astype(np.float32)

    def _of_steps(self, kernel: Kernel) -> np.ndarray:
        return (kernel.weights[self._owners] * self._shares).astype(np.float32)

    def even(self, columns: np.ndarray) -> Kernel:
        """Return equal weights for these columns, at which rows lie 1 apart on average."""
        weights = np.zeros(len(self.spreads))
        weights[columns] = min(1 / max(self.spreads[columns].sum(), 1e-9), _MOST_WEIGHT)
        return Kernel(weights, 0.3)

    def error(self, kernel: Kernel) -> float:
        """Return the squared error of all rows, each predicted without its group."""
        return sum(block.error(self._of_steps(kernel), kernel.ridge) for block in self._blocks)

    def settled(self, kernel: Kernel) -> tuple[Kernel, np.ndarray]:
        """Tune the kernel for as long as that pays well, and probe the other columns."""
        for _ in range(_MOST_STEPS):
            before, (kernel, slopes) = kernel, self.tuned(kernel, probe=True)
            if slopes @ (kernel.weights - before.weights) < _WORTH_A_STEP * self._n_rows:
                break
        return kernel, slopes

    def tuned(self, kernel: Kernel, probe: bool = False) -> tuple[Kernel, np.ndarray]:
        """Take a step down the error. Also return how fast it falls as each weight rises.

        Only with ``probe`` is that found for the columns outside the subset too.
        """
        weights = self._of_steps(kernel)
        asked = (weights > 0) | probe
        parts = [block.descent(weights, kernel.ridge, asked) for block in self._blocks]
        error, by_step, by_ridge = map(sum, zip(*parts, strict=True))
        # In these units a slope is a log likelihood, so that weak evidence takes a short step.
        unit = self._n_rows / max(error, 1e-9)
        slopes = np.bincount(
            self._owners[asked], unit * by_step * self._shares[asked], len(self.spreads)
        )
        pulls, pull = slopes * kernel.weights, unit * by_ridge
        weights = kernel.weights * np.exp(0.6 * pulls / (np.abs(pulls) + 0.5))
        ridge = kernel.ridge * np.exp(0.5 * pull / (abs(pull) + 3))
        return Kernel(np.minimum(weights, _MOST_WEIGHT), max(ridge, _LEAST_RIDGE)), slopes

    def predict(self, kernel: Kernel, X: np.ndarray) -> np.ndarray:
        """Return the blocks' mean estimate of the centred indicators of new rows."""
        weights, steps = self._of_steps(kernel), self._steps(X)
        return np.mean([b.predict(weights, kernel.ridge, steps) for b in self._predictors], axis=0)


def _dealt(y: np.ndarray, most: int) -> Iterator[np.ndarray]:
    """Deal rows into blocks. A rare class serves in several, so that each can learn it."""
    count, by_class = -(-len(y) // most), np.argsort(y, kind="stable")
    classes = np.split(np.arange(len(y)), np.cumsum(np.bincount(y))[:-1])
    for block in range(count):
        turns = (np.arange(len(y)) - block) % count
        wanted = [max(np.sum(turns[each] == 0), most // (4 * len(classes))) for each in classes]
        places = [
            each[turns[each].argsort(kind="stable")[:n]]
            for each, n in zip(classes, wanted, strict=True)
        ]
        yield by_class[np.concatenate(places)]


def _similarities(first: np.ndarray, second: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Steps are 0 or 1, so their distance is ``a (1 - b) + (1 - a) b``: a product of matrices."""
    used = weights > 0
    a, b, weights = first[:, used], second[:, used], weights[used]
    left = np.column_stack([2 * a * weights, a @ weights, np.ones(len(a), np.float32)])
    right = np.column_stack([b, -np.ones(len(b), np.float32), -(b @ weights)])
    exponents = left @ right.T
    return np.exp(exponents, out=exponents)


def _cholesky(matrix: np.ndarray) -> np.ndarray:
    factor, failed = lapack.spotrf(matrix.T, lower=True)
    # Rounding can outweigh a small ridge where many rows are alike.
    return _cholesky(matrix + np.diag(0.01 * matrix.diagonal())) if failed else factor


def _inverted(factor: np.ndarray) -> np.ndarray:
    return lapack.strtri(factor, lower=True, overwrite_c=True)[0]


class _Block:
    """Rows that are fitted together, in float32.

    With ``P`` the inverse of the kernel matrix, a group's held-out residuals are its rows of
    ``P @ targets``, divided by its own square of ``P``.
    """

    def __init__(self, rows: Dataset, n_classes: int) -> None:
        targets, weights = balanced_targets(rows.y, n_classes)
        self.steps, self._targets = rows.X, targets.astype(np.float32)
        self._weights = weights.astype(np.float32)[:, None]
        self._together = None if rows.groups is None else rows.groups[:, None] == rows.groups

    def _fitted(self, similarities: np.ndarray, ridge: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the kernel matrix's Cholesky factor, and ``P @ targets``."""
        matrix = similarities + 1  # The constant stands for an intercept.
        matrix.flat[:: len(matrix) + 1] += ridge / self._weights[:, 0]
        factor = _cholesky(matrix)
        return factor, lapack.spotrs(factor, self._targets, lower=True)[0]

    def _divider(self, root: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Return what divides by each group's square of ``P``, which is ``root.T @ root``."""
        if self._together is None:
            diagonal = np.einsum("ij,ij->j", root, root)[:, None]
            return lambda values: values / diagonal
        within = _cholesky(root.T @ root * self._together)
        return lambda values: lapack.spotrs(within, values, lower=True)[0]

    def error(self, weights: np.ndarray, ridge: float) -> float:
        factor, duals = self._fitted(_similarities(self.steps, self.steps, weights), ridge)
        return float(np.sum(self._weights * self._divider(_inverted(factor))(duals) ** 2))

    def descent(
        self, weights: np.ndarray, ridge: float, asked: np.ndarray
    ) -> tuple[float, np.ndarray, float]:
        """Return the error, and how fast it falls with each asked weight and log(ridge)."""
        similarities = _similarities(self.steps, self.steps, weights)
        factor, duals = self._fitted(similarities, ridge)
        root = _inverted(factor)
        inverse, divided = root.T @ root, self._divider(root)
        residuals = divided(duals)
        pulls = divided(self._weights * residuals)
        if self._together is None:
            scaled = inverse * np.sqrt(np.sum(pulls * residuals, axis=1))
            spent = scaled @ scaled.T
        else:
            spent = inverse @ (pulls @ residuals.T * self._together) @ inverse
            spent = (spent + spent.T) / 2
        # This is half the fall with each entry of the kernel matrix, made symmetric.
        spread = inverse @ pulls
        by_entry = np.hstack([spread, duals]) @ np.hstack([duals, spread]).T / 2 - spent
        by_ridge = 2 * ridge * float(by_entry.diagonal() @ (1 / self._weights[:, 0]))
        by_entry *= similarities
        steps = self.steps[:, asked]
        by_step = 4 * (np.sum((by_entry @ steps) * steps, axis=0) - by_entry.sum(axis=1) @ steps)
        return float(np.sum(self._weights * residuals**2)), by_step, by_ridge

    def predict(self, weights: np.ndarray, ridge: float, steps: np.ndarray) -> np.ndarray:
        duals = self._fitted(_similarities(self.steps, self.steps, weights), ridge)[1]
        return _similarities(steps, self.steps, weights) @ duals + duals.sum(axis=0)
