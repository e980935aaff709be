"""Dividing a node's rows at a cut, eight at a time."""

from typing import Any

import numpy as np

from evoprep.core.jit import hot, inlined
from evoprep.core.lanes import lane_max, load, spread, store, where_equal, where_greater
from evoprep.estimators.selector.integer_lanes import lanes_equal, reordered

_LANES = np.arange(8, dtype=np.float32)
# For each way in which eight rows can lie above the cut: their new order, and how many do.
_ABOVE = np.arange(256)[:, None] >> np.arange(8) & 1
_ORDERS = (np.argsort(np.where(_ABOVE, 16 - _LANES, _LANES)) @ 16 ** np.arange(8)).astype(np.uint32)
_COUNTS = _ABOVE.sum(axis=1).astype(np.uint8)
_u: Any = np.uint64


@inlined
def partition(
    values: np.ndarray, feature: int, cut: float, bag: np.ndarray, start: int, end: int, low: int
) -> tuple[int, Any]:
    """Copy ``bag[start:end]`` to ``low`` onwards, with the rows above the cut last and reversed.

    Return where those begin, and their lowest value.
    """
    one, eight = _u(1), _u(8)
    high, whole = low + end - start, start + (end - start) % eight
    block = lowest = spread(np.float32(np.inf), 8)
    # Writing to both ends is faster than a branch that the processor cannot predict.
    for i in range(start, whole):
        row = bag[low] = bag[high - one] = bag[i]
        value = values[feature, row]
        lowest, above = _lower(lowest, spread(value, 8), cut), _u(value > cut)
        low, high = low + one - above, high - above
    while whole < end:
        for lane in range(8):
            value = values[feature, bag[whole + _u(lane)]]
            block = where_equal(load(_LANES, (0,), 8), lane, value, block)
        above = lanes_equal(where_greater(block, cut, 1, 0), spread(np.float32(1), 8))
        rows = reordered(load(bag, (whole,), 8), spread(_ORDERS[above], 8))
        store(bag, (low,), rows)
        store(bag, (high - eight,), rows)
        lowest, n_above = _lower(lowest, block, cut), _u(_COUNTS[above])
        low, high, whole = low + eight - n_above, high - n_above, whole + eight
    return low, -lane_max(0 - lowest)


@hot
def _lower(lowest: Any, values: Any, cut: float) -> Any:
    above = where_greater(values, cut, values, np.inf)
    return where_greater(lowest, above, above, lowest)
