"""Lloyd's k-means from k-means++ starts, in float32."""

from typing import NamedTuple

import numpy as np

from evoprep.core.interrupts import interruptibly
from evoprep.core.jit import aligned_empty, compiled, hot
from evoprep.core.lanes import spread, store, where_greater
from evoprep.core.rng import Rng, below, new_rng, uniform
from evoprep.estimators.selector.distances import BLOCK, fill_blocks, squared_distances

MAX_ROUNDS = 300


class _State(NamedTuple):
    points: np.ndarray
    blocks: np.ndarray  # the same, laid out for distances
    norms: np.ndarray
    centres: np.ndarray
    centre_norms: np.ndarray
    nearest: np.ndarray  # each point's nearest centre
    squares: np.ndarray  # ... and its squared distance
    sums: np.ndarray  # of each cluster's points; the last column counts them


def k_means(points: np.ndarray, n_clusters: int, n_starts: int, seed: int) -> np.ndarray:
    """Return each point's cluster, from the start that ends with the least inertia."""
    n_points, n_features = points.shape
    n_blocks = -(-n_points // BLOCK)
    order = np.arange(n_blocks * BLOCK) % n_points
    norms, nearest, squares = aligned_empty((3, len(order)), np.float32)
    state = _State(
        points=points.astype(np.float32, order="C"),
        blocks=aligned_empty((n_blocks, n_features, BLOCK), np.float32),
        norms=norms,
        centres=np.empty((n_clusters, n_features), np.float32),
        centre_norms=np.empty(n_clusters, np.float32),
        nearest=nearest,
        squares=squares,
        sums=np.zeros((n_starts, n_clusters + 1, n_features + 1)),
    )
    # The points begin in a spare cluster; after that, only those that move cost anything.
    clusters = np.full((n_starts, n_points), n_clusters)
    steps = MAX_ROUNDS * n_starts * n_clusters * points.size / 4
    return clusters[interruptibly(steps, _best_start, state, order, clusters, new_rng(seed))]


@compiled
def _best_start(state: _State, order: np.ndarray, clusters: np.ndarray, rng: Rng) -> int:
    fill_blocks(state.points, order, state.blocks, state.norms)
    best, least_inertia = 0, np.inf
    for start in range(len(clusters)):
        _draw_centres(state, rng)
        for _ in range(MAX_ROUNDS):
            _find_nearest(state, len(state.centres))
            if not _move_points(state, clusters[start], state.sums[start]):
                break
        if _inertia(state) < least_inertia:
            best, least_inertia = start, _inertia(state)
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
        for first in range(0, n_centres, 2):
            pair = first, min(first + 1, n_centres - 1)
            norms = state.centre_norms[pair[0]], state.centre_norms[pair[1]]
            both = squared_distances(state.blocks, state.norms, block, state.centres, pair, norms)
            for i in range(2):
                nearest = where_greater(least, both[i], pair[i], nearest)
                least = where_greater(least, both[i], both[i], least)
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
    """Move points to their nearest centres and centres to their means; tell if any moved."""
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
