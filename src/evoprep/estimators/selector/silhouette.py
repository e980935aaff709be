"""The mean silhouette of given clusters, in memory that grows only with the rows."""

import numpy as np

from evoprep.core.interrupts import interruptibly
from evoprep.core.jit import compiled, hot
from evoprep.core.lanes import lane_sum, load, square_root, store
from evoprep.estimators.selector.distances import BLOCK, in_blocks, squared_distances


def mean_silhouette(points: np.ndarray, clusters: np.ndarray) -> float:
    """Return the mean Euclidean silhouette. One cluster alone has none, and gets the worst, -1."""
    sizes = np.bincount(clusters)
    if sizes[clusters[0]] == len(points):
        return -1.0
    return interruptibly(len(points) * points.size, _total, points, clusters, sizes) / len(points)


@compiled
def _total(points: np.ndarray, clusters: np.ndarray, sizes: np.ndarray) -> float:
    # The points take places in order of their cluster. Filler completes each cluster's last block.
    most, n_places = len(points) + len(sizes) * BLOCK, 0
    order, cluster_at, is_point = np.zeros(most, np.int64), np.zeros(most, np.int64), np.zeros(most)
    for cluster in range(len(sizes)):
        for row in range(len(clusters)):
            if clusters[row] == cluster:
                order[n_places], cluster_at[n_places], is_point[n_places] = row, cluster, 1
                n_places += 1
        n_places = -(-n_places // BLOCK) * BLOCK
    sums, total = np.zeros((len(sizes), n_places)), 0.0
    _sum_distances(points, order, cluster_at, is_point, in_blocks(points, order[:n_places]), sums)
    for place in range(n_places):
        own = cluster_at[place]
        if not is_point[place] or sizes[own] == 1:
            continue
        within, between = sums[own, place] / (sizes[own] - 1), np.inf
        for other in range(len(sizes)):
            if other != own and sizes[other] > 0:
                between = min(between, sums[other, place] / sizes[other])
        if within != between:
            total += (between - within) / max(between, within)
    return total


@hot
def _sum_distances(
    points: np.ndarray,
    order: np.ndarray,
    cluster_at: np.ndarray,
    is_point: np.ndarray,
    blocks: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to ``sums`` the distances from each cluster to each place in ``order``."""
    for block in range(len(blocks)):
        first = block * BLOCK
        for place in range(first + BLOCK):
            if not is_point[place]:
                continue
            norm, target = blocks[place // BLOCK, -1, place % BLOCK], (cluster_at[place], first)
            distances = square_root(squared_distances(blocks, block, points, order[place], norm))
            store(sums, target, load(sums, target, BLOCK) + distances)
            # A pair from two blocks is measured once, and counts for both of its points.
            if place < first:
                weighted = distances * load(is_point, (first,), BLOCK)
                sums[cluster_at[first], place] += lane_sum(weighted)
