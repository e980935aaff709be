"""The mean silhouette of given clusters, in memory that grows only with the rows."""

import numpy as np

from evoprep.core.interrupts import interruptibly
from evoprep.core.jit import aligned_empty, compiled
from evoprep.core.lanes import lane_sum, load, square_root, store
from evoprep.estimators.selector.distances import BLOCK, fill_blocks, squared_distances


def mean_silhouette(points: np.ndarray, clusters: np.ndarray) -> float:
    """Return the mean Euclidean silhouette. One cluster alone has none, and gets the worst, -1."""
    sizes = np.bincount(clusters)
    counts = sizes.tolist()
    if max(counts) == len(points):
        return -1.0
    # No block mixes clusters: filler completes each cluster's last one.
    n_blocks = sum(-(-count // BLOCK) for count in counts)
    blocks = aligned_empty((n_blocks, points.shape[1], BLOCK))
    room = aligned_empty((len(sizes) + 2, n_blocks * BLOCK))
    room.fill(0)
    places, norms, is_point, sums = np.zeros((2, room.shape[1]), np.int64), *room[:2], room[2:]
    layout = places[0], places[1], is_point
    _lay_out(clusters, len(sizes), *layout)
    interruptibly(len(points) * points.size, _sum_distances, points, *layout, blocks, norms, sums)
    return _total_silhouette(sums, sizes, places[1], is_point) / len(points)


@compiled
def _lay_out(
    clusters: np.ndarray,
    n_clusters: int,
    order: np.ndarray,
    cluster_at: np.ndarray,
    is_point: np.ndarray,
) -> None:
    """Give the points places in order of their cluster, and note what each place holds."""
    place = 0
    for cluster in range(n_clusters):
        for row in range(len(clusters)):
            if clusters[row] == cluster:
                order[place], cluster_at[place], is_point[place] = row, cluster, 1
                place += 1
        place = -(-place // BLOCK) * BLOCK


@compiled
def _sum_distances(
    points: np.ndarray,
    order: np.ndarray,
    cluster_at: np.ndarray,
    is_point: np.ndarray,
    blocks: np.ndarray,
    norms: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to ``sums`` the distances from each cluster to each place in ``order``."""
    fill_blocks(points, order, blocks, norms)
    for block in range(len(blocks)):
        first = block * BLOCK
        weights = load(is_point, (first,), BLOCK)
        for a in range(0, first + BLOCK, 2):
            if not is_point[a]:
                continue
            b, target = a + 1, (cluster_at[a], first)
            rows, their_norms = (order[a], order[b]), (norms[a], norms[b])
            squares = squared_distances(blocks, norms, block, points, rows, their_norms)
            from_a, from_b = square_root(squares[0]), square_root(squares[1]) * is_point[b]
            store(sums, target, load(sums, target, BLOCK) + from_a + from_b)
            # A pair from two blocks is measured once, and counts for both of its points.
            if a < first:
                sums[cluster_at[first], a] += lane_sum(from_a * weights)
                sums[cluster_at[first], b] += lane_sum(from_b * weights)


@compiled
def _total_silhouette(
    sums: np.ndarray, sizes: np.ndarray, cluster_at: np.ndarray, is_point: np.ndarray
) -> float:
    total = 0.0
    for place in range(len(cluster_at)):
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
