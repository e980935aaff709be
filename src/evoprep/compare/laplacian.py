"""The Laplacian score, which ranks columns without labels."""

import numpy as np
from scipy.spatial import KDTree

NEIGHBOURS = 5


def laplacian_scores(X: np.ndarray) -> np.ndarray:
    """Score each column by how much it differs between neighbouring rows; lower is better.

    This is the Laplacian score, on a graph of nearest neighbours with heat-kernel weights.
    """
    _, nearest = KDTree(X).query(X, min(NEIGHBOURS + 1, len(X)))
    pairs = np.column_stack([np.arange(len(X)).repeat(nearest.shape[1]), nearest.ravel()])
    edges = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)
    gaps = (X[edges[:, 0]] - X[edges[:, 1]]) ** 2
    lengths = gaps.sum(axis=1)
    weights = np.exp(-lengths / (lengths.mean() or 1))
    degrees = np.bincount(edges.ravel(), weights.repeat(2))
    spread = degrees @ (X - np.average(X, axis=0, weights=degrees)) ** 2
    worst = np.full(X.shape[1], np.inf)
    return np.divide(weights @ gaps, spread, out=worst, where=np.ptp(X, axis=0) > 0)
