"""The best split of a tree's node, by Gini impurity.

A node tries the values of ``CUTS`` of its rows as cuts, all in one vector, so it never sorts.
A node with no more rows than that tries every cut. One pass over its rows serves three features.
"""

from typing import Any

import numpy as np

from evoprep.core.jit import hot, inlined
from evoprep.core.lanes import lane_max, load, multiply_add, spread, where_equal, where_greater
from evoprep.core.rng import Rng
from evoprep.estimators.selector.integer_lanes import (
    add_above,
    count_at,
    first_of,
    lanes_equal,
)
from evoprep.estimators.selector.tree import Sample, Trees

CUTS = 16
_LANES = np.arange(CUTS, dtype=np.float32)
# The high bits of a congruential generator are random enough to draw features, and cost less.
_MULTIPLIER = np.uint64(0xD1342543DE82EF95)
# An unsigned index spares each look-up the test for a negative one.
_u: Any = np.uint64


@hot
def choose_splits(
    sample: Sample, trees: Trees, number: int, features: np.ndarray, rng: Rng
) -> None:
    """Note the best feature and cut in each node of the chain that begins at ``number``.

    The cut is infinite if no feature varies.
    """
    n_features, n_tries, one = _u(len(features)), _u(np.sqrt(len(features))), _u(1)
    zero, state = spread(np.float32(0), CUTS), rng[0]
    while number:
        node, bag, tried = trees.nodes[number], trees.bag, _u(0)
        best = zero, zero + np.inf, zero  # in each lane: purity, cut, feature
        # Any feature that tells two rows apart does so perfectly.
        upto = one if node.end - node.start == 2 else min(_u(3), n_tries)
        while tried < upto:
            for i in range(tried, upto):
                state = state * _MULTIPLIER + one
                drawn = i + ((state >> _u(32)) * (n_features - i) >> _u(32))
                features[i], features[drawn] = features[drawn], features[i]
            three = features[tried], features[min(tried + one, upto - one)], features[upto - one]
            several = upto - tried > one
            cuts = _draw_cuts(sample.values, node, bag, three, several)
            sums, n_draws = _count(sample, node, bag, three, several, cuts)
            best = _better(best, _purity(sums[0], n_draws), cuts[0], three[0])
            if several:
                best = _better(best, _purity(sums[1], n_draws), cuts[1], three[1])
                best = _better(best, _purity(sums[2], n_draws), cuts[2], three[2])
            tried = upto
            if tried < n_tries:
                if not lanes_equal(best[0], n_draws):
                    upto = min(tried + _u(3), n_tries)
            elif lanes_equal(best[0], zero) == 2**CUTS - 1:
                upto = min(tried + one, n_features)
        winners = lanes_equal(best[0], spread(lane_max(best[0]), CUTS))
        trees.cuts[number] = first_of(best[1], winners)
        node.feature, number = np.int32(first_of(best[2], winners)), node.next
    rng[0] = state


@inlined
def _draw_cuts(values: np.ndarray, node: Any, bag: np.ndarray, three: Any, several: bool) -> Any:
    """Return the values of evenly spaced rows: of all three features if ``several``, else one."""
    start, size, (a, b, c) = _u(node.start), _u(node.end) - _u(node.start), three
    cuts_a = cuts_b = cuts_c = spread(np.float32(np.inf), CUTS)
    position, lanes = start * _u(CUTS), load(_LANES, (0,), CUTS)
    for _ in range(min(size, _u(CUTS))):
        row = bag[position // _u(CUTS)]
        cuts_a = where_equal(lanes, 0, values[a, row], cuts_a)
        if several:
            cuts_b = where_equal(lanes, 0, values[b, row], cuts_b)
            cuts_c = where_equal(lanes, 0, values[c, row], cuts_c)
        lanes, position = lanes - 1, position + max(size, _u(CUTS))
    if size > CUTS:
        cuts_a = _with_lowest(cuts_a, values, a, bag, start, size)
        if several:
            cuts_b = _with_lowest(cuts_b, values, b, bag, start, size)
            cuts_c = _with_lowest(cuts_c, values, c, bag, start, size)
    return cuts_a, cuts_b, cuts_c


@inlined
def _with_lowest(
    cuts: Any, values: np.ndarray, feature: int, bag: np.ndarray, start: int, size: int
) -> Any:
    """If the first cut repeats the middle one, try the lowest value, which may be rare, instead."""
    lowest = values[feature, bag[start]]
    if lowest != values[feature, bag[start + size // _u(2)]]:
        return cuts
    i, end = start, start + size
    while i < end:
        lowest, i = min(lowest, values[feature, bag[i]]), i + _u(1)
    return where_equal(load(_LANES, (0,), CUTS), 0, lowest, cuts)


@inlined
def _count(
    sample: Sample, node: Any, bag: np.ndarray, three: Any, several: bool, cuts: Any
) -> tuple[Any, Any]:
    """Return the sums of ``_add_class`` for each feature, and the node's number of draws."""
    values, bands, (a, b, c) = sample.values, sample.bands, three
    start, end = _u(node.start), _u(node.end)
    zero, mask = spread(np.float32(0), CUTS), spread(np.uint32((1 << sample.bits) - 1), CUTS)
    n_draws, sums_a = zero, (zero, zero, zero)
    sums_b = sums_c = sums_a
    while start < end:
        band, band_end = bands[bag[start]], end
        if bands[bag[end - _u(1)]] != band:
            band_end = start
            while bands[bag[band_end]] == band:
                band_end += _u(1)
        above_a = above_b = above_c = total = spread(np.uint32(0), CUTS)
        for i in range(start, band_end):
            row = bag[i]
            amount = spread(sample.tallies[node.tree, row], CUTS)
            total = add_above(total, amount, zero + 1, zero)
            above_a = add_above(above_a, amount, spread(values[a, row], CUTS), cuts[0])
            if several:
                above_b = add_above(above_b, amount, spread(values[b, row], CUTS), cuts[1])
                above_c = add_above(above_c, amount, spread(values[c, row], CUTS), cuts[2])
        for place in range(sample.places):
            shift = spread(np.uint32(place * sample.bits), CUTS)
            count = count_at(total, shift, mask, zero)
            n_draws += count
            sums_a = _add_class(sums_a, count_at(above_a, shift, mask, zero), count)
            if several:
                sums_b = _add_class(sums_b, count_at(above_b, shift, mask, zero), count)
                sums_c = _add_class(sums_c, count_at(above_c, shift, mask, zero), count)
        start = band_end
    return (sums_a, sums_b, sums_c), n_draws


@hot
def _better(best: Any, purity: Any, cuts: Any, feature: int) -> Any:
    return (
        where_greater(purity, best[0], purity, best[0]),
        where_greater(purity, best[0], cuts, best[1]),
        where_greater(purity, best[0], feature, best[2]),
    )


@hot
def _add_class(sums: Any, right: Any, count: Any) -> Any:
    """Add to the draws on the right of each cut, and to the squared counts on either side."""
    left = count - right
    return sums[0] + right, multiply_add(left, left, sums[1]), multiply_add(right, right, sums[2])


@hot
def _purity(sums: Any, n_draws: Any) -> Any:
    """It grows as impurity falls, up to ``n_draws``. A cut that splits nothing off gets NaN."""
    n_right, squares_left, squares_right = sums
    n_left = n_draws - n_right
    return multiply_add(squares_left, n_right, squares_right * n_left) / (n_left * n_right)
