"""Lloyd's k-means from k-means++ starts, in float32."""

from typing import NamedTuple

import numpy as np

from evoprep.core.interrupts import interruptibly
from evoprep.core.jit import compiled, hot
from evoprep.core.lanes import spread, store, where_greater
from evoprep.core.rng import Rng, below, new_rng, uniform
from evoprep.estimators.selector.distances import BLOCK, in_blocks, squared_distances

MAX_ROUNDS = 300


class _State(NamedTuple):
    points: np.ndarray
    blocks: np.ndarray  # the same, laid out for distances
    centres: np.ndarray
    centre_norms: np.ndarray
    nearest: np.ndarray  # each point's nearest centre
    squares: np.ndarray  # ... and its squared distance


def k_means(points: np.ndarray, n_clusters: int, n_starts: int, seed: int) -> np.ndarray:
    """Return each point's cluster, from the start that ends with the least inertia."""
    steps, rng = MAX_ROUNDS * n_starts * n_clusters * points.size / 4, new_rng(seed)
    return interruptibly(
        steps, _best_start, points.astype(np.float32, "C"), n_clusters, n_starts, rng
    )


@compiled
def _best_start(points: np.ndarray, n_clusters: int, n_starts: int, rng: Rng) -> np.ndarray:
    n_points, n_features = points.shape
    order = np.zeros(-(-n_points // BLOCK) * BLOCK, np.int64)
    for row in range(n_points):
        order[row] = row
    centres, room = (
        np.empty((n_clusters, n_features), np.float32),
        np.empty((3, len(order)), np.float32),
    )
    state = _State(points, in_blocks(points, order), centres, room[0], room[1], room[2])
    best, least_inertia = order, np.inf
    for _ in range(n_starts):
        # The points begin in a spare cluster; after that, only those that move cost anything.
        clusters, sums = np.full(n_points, n_clusters), np.zeros((n_clusters + 1, n_features + 1))
        _draw_centres(state, rng)
        for _ in range(MAX_ROUNDS):
            _find_nearest(state, n_clusters)
            if not _move_points(state, clusters, sums):
                break
        if _inertia(state) < least_inertia:
            best, least_inertia = clusters, _inertia(state)
    return best


@hot
def _find_nearest(state: _State, n_centres: int) -> None:
    for centre in range(n_centres):
        norm = np.float32(0)
        for feature in range(state.centres.shape[1]):
            norm += state.centres[centre, feature] * state.centres[centre, feature]
        state.centre_norms[centre] = norm
    for block in range(len(state.blocks)):
        nearest, least = spread(np.float32(0), BLOCK), spread(np.float32(np.inf), BLOCK)
        for centre in range(n_centres):
            norm = state.centre_norms[centre]
            squares = squared_distances(state.blocks, block, state.centres, centre, norm)
            nearest = where_greater(least, squares, centre, nearest)
            least = where_greater(least, squares, squares, least)
        store(state.nearest, (block * BLOCK,), nearest)
        store(state.squares, (block * BLOCK,), least)


@hot
def _inertia(state: _State) -> float:
    total = 0.0
    for row in range(len(state.points)):
        total += state.squares[row]
    return total


@hot
def _draw_centres(state: _State, rng: Rng) -> None:
    """Draw each centre in proportion to the squared distance from those before it."""
    row = below(rng, len(state.points))
    for centre in range(len(state.centres)):
        if centre > 0:
            _find_nearest(state, centre)
            remaining = uniform(rng) * _inertia(state)
            for row in range(len(state.points)):
                remaining -= state.squares[row]
                if remaining < 0:
                    break
        for feature in range(state.points.shape[1]):
            state.centres[centre, feature] = state.points[row, feature]


@hot
def _move_points(state: _State, clusters: np.ndarray, sums: np.ndarray) -> bool:
    """Move points to their nearest centres and centres to their means; tell if any moved.

    ``sums`` has those of each cluster's points, and their number in its last column.
    """
    n_features, moved = state.points.shape[1], False
    for row in range(len(clusters)):
        old, new = clusters[row], int(state.nearest[row])
        if old != new:
            moved, clusters[row] = True, new
            sums[old, n_features] -= 1
            sums[new, n_features] += 1
            for feature in range(n_features):
                sums[old, feature] -= state.points[row, feature]
            for feature in range(n_features):
                sums[new, feature] += state.points[row, feature]
    for cluster in range(len(state.centres)):
        if sums[cluster, n_features] > 0:
            for feature in range(n_features):
                state.centres[cluster, feature] = sums[cluster, feature] / sums[cluster, n_features]
    return moved
