"""The best split of a tree's node, by Gini impurity.

A node tries the values of ``CUTS`` of its rows as cuts, all in one vector, so it never sorts.
A node with no more rows than that tries every cut. One pass over its rows serves three features.
"""

from typing import Any

import numpy as np

from evoprep.core.jit import hot, inlined
from evoprep.core.lanes import lane_max, load, multiply_add, spread, where_greater
from evoprep.core.rng import Rng
from evoprep.estimators.selector.integer_lanes import (
    add_above,
    count_at,
    first_of,
    lanes_equal,
    set_where,
)
from evoprep.estimators.selector.tree import Sample, Trees

CUTS = 16
_LANES = np.arange(CUTS, dtype=np.uint32)
# The high bits of a congruential generator are random enough to draw features, and cost less.
_MULTIPLIER = np.uint64(0xD1342543DE82EF95)
# An unsigned index spares each look-up the test for a negative one.
_u: Any = np.uint64


@inlined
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
        start, size = _u(node.start), _u(node.end) - _u(node.start)
        best = zero, zero  # in each lane: purity and feature
        # Any feature that tells two rows apart does so perfectly.
        upto = one if size == 2 else min(_u(3), n_tries)
        while tried < upto:
            for i in range(tried, upto):
                state = state * _MULTIPLIER + one
                drawn = i + ((state >> _u(32)) * (n_features - i) >> _u(32))
                features[i], features[drawn] = features[drawn], features[i]
            three = features[tried], features[min(tried + one, upto - one)], features[upto - one]
            cuts = _draw_cuts(sample, bag, start, size, three)
            sums, n_draws = _count(sample, node, bag, three, cuts)
            best = _better(best, sums[0], n_draws, three[0])
            if upto - tried > one:
                best = _better(best, sums[1], n_draws, three[1])
                best = _better(best, sums[2], n_draws, three[2])
            tried = upto
            if tried < n_tries:
                if not lanes_equal(best[0], n_draws):
                    upto = min(tried + _u(3), n_tries)
            elif lanes_equal(best[0], zero) == 2**CUTS - 1:
                upto = min(tried + one, n_features)
        purity = lane_max(best[0])
        winners = lanes_equal(best[0], spread(purity, CUTS))
        node.feature = np.int32(first_of(best[1], winners))
        lane = _u(first_of(load(_LANES, (0,), CUTS), winners))
        row = bag[start + lane * max(size, _u(CUTS)) // _u(CUTS)]
        if lane == 0:
            row = _first_cut(sample.ranks, node.feature, bag, start, size)
        trees.cuts[number] = sample.values[node.feature, row] if purity else np.inf
        number = node.next
    rng[0] = state


@inlined
def _draw_cuts(sample: Sample, bag: np.ndarray, start: int, size: int, three: Any) -> Any:
    """Return the three features' ranks in evenly spaced rows. Spare lanes repeat the last."""
    ranks, (a, b, c) = sample.ranks, three
    blank, mask = spread(sample.onwards[0], CUTS), load(sample.onwards, (CUTS,), CUTS)
    cuts_a = set_where(blank, mask, ranks[a, _first_cut(ranks, a, bag, start, size)])
    cuts_b = set_where(blank, mask, ranks[b, _first_cut(ranks, b, bag, start, size)])
    cuts_c = set_where(blank, mask, ranks[c, _first_cut(ranks, c, bag, start, size)])
    for lane in range(_u(1), min(size, _u(CUTS))):
        row = bag[start + lane * max(size, _u(CUTS)) // _u(CUTS)]
        mask = load(sample.onwards, (_u(CUTS) - lane,), CUTS)
        cuts_a = set_where(cuts_a, mask, ranks[a, row])
        cuts_b = set_where(cuts_b, mask, ranks[b, row])
        cuts_c = set_where(cuts_c, mask, ranks[c, row])
    return cuts_a, cuts_b, cuts_c


@inlined
def _first_cut(ranks: np.ndarray, feature: int, bag: np.ndarray, start: int, size: int) -> Any:
    """Return the first row or, if the middle one ties with it, the lowest, which may be rare."""
    row = bag[start]
    if size > CUTS and ranks[feature, row] == ranks[feature, bag[start + size // _u(2)]]:
        lowest, i = ranks[feature, row], start
        while i < start + size:
            rank = ranks[feature, bag[i]]
            row, lowest, i = bag[i] if rank < lowest else row, min(rank, lowest), i + _u(1)
    return row


@inlined
def _count(sample: Sample, node: Any, bag: np.ndarray, three: Any, cuts: Any) -> tuple[Any, Any]:
    """Return the sums of ``_add_class`` for each feature, and the node's number of draws."""
    ranks, bands, (a, b, c) = sample.ranks, sample.bands, three
    i, end, tree = _u(node.start), _u(node.end), node.tree
    zero, mask = spread(np.float32(0), CUTS), (1 << sample.bits) - 1
    n_draws, sums_a, masks = zero, (zero, zero, zero), spread(np.uint32(mask), CUTS)
    sums_b = sums_c = sums_a
    while i < end:
        above_a = above_b = above_c = spread(sample.onwards[0], CUTS)
        band, total = bands[bag[i]], 0
        while i < end:
            row = bag[i]
            if bands[row] != band:
                break
            amount = sample.tallies[tree, row]
            above_a = add_above(above_a, amount, ranks[a, row], cuts[0])
            above_b = add_above(above_b, amount, ranks[b, row], cuts[1])
            above_c = add_above(above_c, amount, ranks[c, row], cuts[2])
            total, i = total + amount, i + _u(1)
        for place in range(sample.places):
            in_class = total >> place * sample.bits & mask
            if not in_class:
                continue
            shift = spread(np.uint32(place * sample.bits), CUTS)
            count = spread(np.float32(in_class), CUTS)
            n_draws += count
            sums_a = _add_class(sums_a, count_at(above_a, shift, masks, zero), count)
            sums_b = _add_class(sums_b, count_at(above_b, shift, masks, zero), count)
            sums_c = _add_class(sums_c, count_at(above_c, shift, masks, zero), count)
    return (sums_a, sums_b, sums_c), n_draws


@hot
def _add_class(sums: Any, right: Any, count: Any) -> Any:
    """Add to the draws on the right of each cut, and to the squared counts on either side."""
    left = count - right
    return sums[0] + right, multiply_add(left, left, sums[1]), multiply_add(right, right, sums[2])


@hot
def _better(best: Any, sums: Any, n_draws: Any, feature: int) -> Any:
    """Purity grows as impurity falls, up to ``n_draws``. It is NaN if a cut splits nothing off."""
    n_right, squares_left, squares_right = sums
    n_left = n_draws - n_right
    purity = multiply_add(squares_left, n_right, squares_right * n_left) / (n_left * n_right)
    return (
        where_greater(purity, best[0], purity, best[0]),
        where_greater(purity, best[0], feature, best[1]),
    )
