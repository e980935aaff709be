"""Which subset SMS-EMOA drops. It is compiled, because it is asked after every child."""

import numpy as np

from evoprep.core.jit import compiled

# So far beyond any cost that the ends of a front are dropped last.
FAR_CORNER = 1e9


def drop_least_contributor(costs: np.ndarray) -> int:
    """Find the first row of the worst front that adds the least to that front's hypervolume.

    Move the later rows up in its place, and return it.
    """
    # Complex numbers sort by their real part first, and faster than np.lexsort does.
    order = costs.view(complex)[:, 0].argsort(kind="stable")
    dropped = _least_contributor(costs, order, order.copy(), order.copy())
    costs[dropped:-1] = costs[dropped + 1 :]
    return dropped


@compiled
def _least_contributor(
    costs: np.ndarray, order: np.ndarray, lasts: np.ndarray, worst: np.ndarray
) -> int:
    # In this order, a row joins the first front whose last row does not dominate it.
    n_fronts = size = 0
    for row in order:
        rank = 0
        while rank < n_fronts:
            last = lasts[rank]
            if costs[last, 1] > costs[row, 1] or (
                costs[last, 1] == costs[row, 1] and costs[last, 0] == costs[row, 0]
            ):
                break
            rank += 1
        lasts[rank] = row
        if rank == n_fronts:
            n_fronts, size = n_fronts + 1, 0
        if rank == n_fronts - 1:
            worst[size] = row
            size += 1
    chosen, least = 0, np.inf
    for place in range(size):
        row = worst[place]
        right = costs[worst[place + 1], 0] if place + 1 < size else FAR_CORNER
        above = costs[worst[place - 1], 1] if place else FAR_CORNER
        area = (right - costs[row, 0]) * (above - costs[row, 1])
        if area < least or (area == least and row < chosen):
            chosen, least = row, area
    return chosen
