"""Euclidean distances from a point to a block of points, as k-means and silhouettes need.

They come from dot products, which is exact enough for centred data and twice as fast.
"""

from typing import Any

import numpy as np

from evoprep.core.jit import compiled, inlined, int64
from evoprep.core.lanes import load, multiply_add, store, where_greater

# Enough running sums to keep the processor's multipliers busy, and few enough for its registers.
BLOCK = 32


@compiled
def in_blocks(points: np.ndarray, order: np.ndarray) -> np.ndarray:
    """Lay ``points[order]`` out as blocks × features × lanes, the squared norm being the last."""
    n_features, size = points.shape[1], len(order) * (points.shape[1] + 1)
    memory = np.empty(size + BLOCK, points.dtype)
    start = -int64(memory.ctypes.data) % 64 // memory.itemsize  # That of a cache line.
    blocks = memory[start : start + size].reshape((-1, n_features + 1, BLOCK))
    for block in range(len(blocks)):
        for lane in range(BLOCK):
            row = np.uint64(order[block * BLOCK + lane])
            for feature in range(n_features):
                blocks[block, feature, lane] = points[row, feature]
        # Summed just as a dot product is, so that equal points are exactly zero apart.
        total = load(blocks, (block, 0, 0), BLOCK) * 0
        for feature in range(n_features):
            values = load(blocks, (block, feature, 0), BLOCK)
            total = multiply_add(values, values, total)
        store(blocks, (block, n_features, 0), total)
    return blocks


@inlined
def squared_distances(
    blocks: np.ndarray, block: int, points: np.ndarray, row: int, norm: float
) -> Any:
    """Return the squared distances to a block from ``points[row]``, which has this ``norm``."""
    dots = load(blocks, (block, 0, 0), BLOCK) * points[row, 0]
    for feature in range(1, points.shape[1]):
        dots = multiply_add(load(blocks, (block, feature, 0), BLOCK), points[row, feature], dots)
    squares = load(blocks, (block, points.shape[1], 0), BLOCK) + norm - (dots + dots)
    return where_greater(squares, 0, squares, 0)
