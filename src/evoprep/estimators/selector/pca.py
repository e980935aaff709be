"""PCA loss: how much of the principal component scores a subset of columns fails to explain.

It is computed from covariances, so its cost depends on the rows only in a wide table.
"""

from typing import Any

import numpy as np

from evoprep.core.jit import compiled, hot
from evoprep.core.lanes import lane_sum, load, multiply_add, spread, store

WIDTH = 32
# A column with less than this share of its variance left adds nothing to those before it.
COLLINEAR = 1e-10
# The covariances of more columns than this would take too much time and memory. They are then
# found for each subset, and forward selection stops early.
WIDE, WIDE_STEPS = 2000, 200


def standardized(X: np.ndarray, like: np.ndarray | None = None) -> np.ndarray:
    """Scale ``X`` as gives the columns of ``like`` (or its own) mean 0 and variance 1, or 0."""
    like = X if like is None else like
    varies = like.max(axis=0) > like.min(axis=0)
    # Dividing by the largest magnitude first keeps squares within floating point's range.
    unit = np.where(like.any(axis=0), np.abs(like).max(axis=0), 1)
    like = like / unit
    return (X / unit - like.mean(axis=0)) / np.where(varies, like.std(axis=0), np.inf)


class Reconstruction:
    """Least-squares estimates of the principal component scores Z of standardized ``X``.

    ``n_components`` is a count, or below 1 the share of the variance that Z must hold.
    """

    def __init__(self, X: np.ndarray, n_components: float) -> None:
        self._wide = np.ascontiguousarray(X.T) / np.sqrt(len(X)) if X.shape[1] > WIDE else None
        # The rows' products have the same eigenvalues as the columns'.
        self._covariance = np.ascontiguousarray(
            (X.T @ X if self._wide is None else X @ X.T) / len(X)
        )
        variances, axes = (part[..., ::-1] for part in np.linalg.eigh(self._covariance))
        if n_components < 1:
            shares = np.cumsum(variances) / variances.sum()
            n_components = int(np.searchsorted(shares, n_components, side="right")) + 1
        variances, axes = variances[: int(n_components)], axes[:, : int(n_components)]
        if self._wide is not None:
            axes = self._wide @ axes / np.sqrt(variances.clip(COLLINEAR))
        # Each column's covariance with Z, in units that give Z a total variance of 1.
        with_scores = axes * variances / np.sqrt(variances.sum())
        self._with_scores = np.zeros((len(axes), -(-len(variances) // WIDTH) * WIDTH))
        self._with_scores[:, : len(variances)] = with_scores

    def loss(self, subset: np.ndarray) -> float:
        """Return the residual sum of squares over Z's total, from 0 to 1."""
        if self._wide is None:
            return _loss(self._covariance, self._with_scores, subset)
        columns = self._wide[subset]
        return _loss(columns @ columns.T, self._with_scores[subset], np.arange(len(subset)))

    def forward_order(self) -> np.ndarray:
        """Order the columns by greedy forward selection, at a small cost for each."""
        wide = self._wide
        variance_left = (
            np.diag(self._covariance).copy() if wide is None else np.sum(wide**2, axis=1)
        )
        scores_left = self._with_scores.copy()
        factor = np.zeros((len(variance_left) if wide is None else WIDE_STEPS, len(variance_left)))
        order: list[int] = []
        while len(order) < len(factor) and (useful := variance_left > COLLINEAR).any():
            gains = np.einsum("ij,ij->i", scores_left, scores_left)
            best = int(
                np.argmax(np.where(useful, gains / np.maximum(variance_left, COLLINEAR), -1))
            )
            before, scale = factor[: len(order)], np.sqrt(variance_left[best])
            covariances = self._covariance[best] if wide is None else wide @ wide[best]
            direction = (covariances - before[:, best] @ before) / scale
            taken = scores_left[best] / scale
            for rows in range(
                0, len(direction), 256
            ):  # In batches that the processor's cache holds.
                scores_left[rows : rows + 256] -= np.outer(direction[rows : rows + 256], taken)
            variance_left -= direction**2
            variance_left[best] = 0
            factor[len(order)] = direction
            order.append(best)
        return np.concatenate([order, np.setdiff1d(np.arange(len(variance_left)), order)])

    def best_of_each_size(self) -> list[np.ndarray]:
        """Try every subset, which takes seconds for 20 columns and twice as long for each more."""
        columns = np.arange(len(self._covariance))
        masks, losses = np.zeros(len(columns), np.int64), np.full(len(columns), np.inf)
        _try_all(self._covariance, self._with_scores, columns.copy(), masks, losses)
        return [columns[mask >> columns & 1 == 1] for mask in masks]


@compiled
def _try_all(
    covariance: np.ndarray,
    with_scores: np.ndarray,
    subset: np.ndarray,
    best_masks: np.ndarray,
    least_losses: np.ndarray,
) -> None:
    for mask in range(1, 1 << len(covariance)):
        size = 0
        for column in range(len(covariance)):
            subset[size] = column
            size += mask >> column & 1
        loss = _loss(covariance, with_scores, subset[:size])
        if loss < least_losses[size - 1]:
            best_masks[size - 1], least_losses[size - 1] = mask, loss


@compiled
def _loss(covariance: np.ndarray, with_scores: np.ndarray, subset: np.ndarray) -> float:
    # A Cholesky factor grows by one row for each column. The row holds the covariances of what
    # is new in that column: first with Z, then with the subset's own columns.
    n_scores, size = with_scores.shape[1], len(subset)
    factor = np.empty((size, n_scores + size + WIDTH))
    explained, rank = spread(0.0, WIDTH), 0
    for position in range(size):
        column, pivot = subset[position], n_scores + position
        variance_left = covariance[column, column]
        for row in range(rank):
            variance_left -= factor[row, pivot] * factor[row, pivot]
        if variance_left <= COLLINEAR:
            continue
        for later in range(position, size):
            factor[rank, n_scores + later] = covariance[column, subset[later]]
        store(factor, (rank, n_scores + size), spread(0.0, WIDTH))
        scale = 1 / np.sqrt(variance_left)
        for start in range(0, n_scores, WIDTH):
            new = _remainder(load(with_scores, (column, start), WIDTH), factor, rank, pivot, start)
            store(factor, (rank, start), new * scale)
            explained = multiply_add(new * scale, new * scale, explained)
        for start in range(pivot, n_scores + size, WIDTH):
            new = _remainder(load(factor, (rank, start), WIDTH), factor, rank, pivot, start)
            store(factor, (rank, start), new * scale)
        rank += 1
    # Rounding lets subsets that span the same space tie, so that the smaller one dominates.
    return max(0.0, np.rint((1 - lane_sum(explained)) * 1e12) / 1e12)


@hot
def _remainder(covariances: Any, factor: np.ndarray, rank: int, pivot: int, start: int) -> Any:
    """Take from a column's covariances, in lanes, what the factor's first rows account for."""
    for row in range(rank):
        known = load(factor, (row, start), WIDTH)
        covariances = multiply_add(-factor[row, pivot], known, covariances)
    return covariances
