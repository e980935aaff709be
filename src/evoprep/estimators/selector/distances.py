"""Euclidean distances from two points to a block of points, as k-means and silhouettes need.

They come from dot products, which is exact enough for centred data and twice as fast.
"""

from typing import Any

import numpy as np

from evoprep.core.jit import hot, inlined
from evoprep.core.lanes import load, multiply_add, store, where_greater

# Enough running sums to keep the processor's multipliers busy.
BLOCK = 32


@hot
def fill_blocks(
    points: np.ndarray, order: np.ndarray, blocks: np.ndarray, norms: np.ndarray
) -> None:
    """Lay ``points[order]`` out as blocks × features × lanes, and note their squared norms."""
    for block in range(len(blocks)):
        for lane in range(BLOCK):
            row = np.uint64(order[block * BLOCK + lane])
            for feature in range(points.shape[1]):
                blocks[block, feature, lane] = points[row, feature]
        # Summed just as a dot product is, so that equal points are exactly zero apart.
        total = load(blocks, (block, 0, 0), BLOCK) * 0
        for feature in range(points.shape[1]):
            values = load(blocks, (block, feature, 0), BLOCK)
            total = multiply_add(values, values, total)
        store(norms, (block * BLOCK,), total)


@inlined
def squared_distances(
    blocks: np.ndarray,
    norms: np.ndarray,
    block: int,
    points: np.ndarray,
    rows: tuple[int, int],
    their_norms: tuple[float, float],
) -> tuple[Any, Any]:
    """Return the squared distances to a block from two ``rows``, which share each read of it."""
    values, (a, b) = load(blocks, (block, 0, 0), BLOCK), rows
    dots_a, dots_b = values * points[a, 0], values * points[b, 0]
    for feature in range(1, points.shape[1]):
        values = load(blocks, (block, feature, 0), BLOCK)
        dots_a = multiply_add(values, points[a, feature], dots_a)
        dots_b = multiply_add(values, points[b, feature], dots_b)
    own_norms = load(norms, (block * BLOCK,), BLOCK)
    from_a = own_norms + their_norms[0] - (dots_a + dots_a)
    from_b = own_norms + their_norms[1] - (dots_b + dots_b)
    return where_greater(from_a, 0, from_a, 0), where_greater(from_b, 0, from_b, 0)
