"""Trees that grow side by side, and their votes.

A node's rows are a range of ``bag``, in which each class lies together. ``bag`` has two halves,
and a split copies the rows from one half to the same places in the other.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from evoprep.core.jit import hot, inlined
from evoprep.estimators.selector.partition import partition

NODE = np.dtype(
    [
        ("tree", np.uint32),
        ("start", np.uint32),
        ("end", np.uint32),
        ("next", np.uint32),  # in the chain of nodes of this size that wait to be split, or 0
        ("feature", np.uint32),
        ("label", np.uint32),  # what a leaf votes for
        ("share", np.float32),  # ... and with how much of its vote
        ("rest", np.uint32),  # the node that casts the rest of that vote, or 0
    ]
)
# An unsigned index spares each look-up the test for a negative one.
_u: Any = np.uint64


class Sample(NamedTuple):
    """What the trees learn from. The training rows come first, in order of class.

    A *tally* packs the counts of several classes into one number, so one addition serves them all.
    On a short table a rank or a tally needs only 16 bits, and so twice as many fit in a register.
    It is then stored in both halves of its 32-bit word, which a register is filled with fastest.
    """

    values: np.ndarray  # features × rows
    ranks: np.ndarray  # of the training rows' values
    labels: np.ndarray
    tallies: np.ndarray  # trees × rows: how often the row was drawn, in its class's place
    bands: np.ndarray  # rows of one band have classes that share a tally
    places: int  # for classes, in a tally
    bits: int  # of each place
    onwards: np.ndarray  # a vector of 0 and one of -1, in the type of a rank: a sliding mask


class Trees(NamedTuple):
    """Some trees, as arrays by the number of a node. Number 0 stands for none."""

    nodes: np.ndarray
    columns: np.ndarray  # where the node's feature begins in the flattened values
    cuts: np.ndarray  # infinite in a leaf
    children: np.ndarray  # the left one, which the right one follows; a leaf is its own child
    chains: np.ndarray  # by size, the first node that waits to be split
    bag: np.ndarray


@inlined
def add_leaf(
    labels: np.ndarray, trees: Trees, number: int, tree: Any, start: int, end: int
) -> None:
    """Make a leaf of ``bag[start:end]``. If it mixes classes, it joins the chain for its size."""
    node, label = trees.nodes[number], labels[trees.bag[start]]
    size = (end - start) * _u(label != labels[trees.bag[end - _u(1)]])
    trees.columns[number], trees.cuts[number], trees.children[number] = 0, np.inf, number
    node.tree, node.start, node.end = tree, start, end
    node.label, node.share, node.rest = label, 1, 0
    node.next, trees.chains[size] = trees.chains[size], number


@inlined
def split_nodes(sample: Sample, trees: Trees, number: int, free: int) -> int:
    """Split a chain's nodes at their cuts. Take new nodes from ``free`` on, and return the next."""
    values, bag, half, one = sample.values, trees.bag, _u(len(trees.bag) // 2), _u(1)
    while number:
        node, cut = trees.nodes[number], trees.cuts[number]
        if cut == np.inf:
            free, number = _share_vote(sample, trees.nodes, node, free, bag), node.next
            continue
        start, end, feature = _u(node.start), _u(node.end), node.feature
        first = start + half if start < half else start - half
        last = first + end - start
        low, lowest = partition(values, feature, cut, bag, start, end, first)
        trees.cuts[number] = (cut + lowest) / np.float32(2)
        trees.columns[number], trees.children[number] = feature * values.shape[1], free
        add_leaf(sample.labels, trees, free, node.tree, first, low)
        add_leaf(sample.labels, trees, free + one, node.tree, low, last)
        free, number = free + _u(2), node.next
    return free


@inlined
def _share_vote(sample: Sample, nodes: np.ndarray, leaf: Any, free: int, bag: np.ndarray) -> int:
    """Divide the vote of rows that no feature tells apart, with a node for each further class."""
    part, n_draws, i = leaf, np.float32(0), _u(leaf.start)
    part.share = 0
    while i < leaf.end:
        label = sample.labels[bag[i]]
        if label != part.label:
            part.rest, part, free = free, nodes[free], free + _u(1)
            part.label, part.share, part.rest = label, 0, 0
        tally = sample.tallies[leaf.tree, bag[i]] >> (label % sample.places * sample.bits)
        draws = np.float32(tally & ((1 << sample.bits) - 1))
        part.share, n_draws, i = part.share + draws, n_draws + draws, i + _u(1)
    leaf.share /= n_draws
    while leaf.rest:
        leaf = nodes[leaf.rest]
        leaf.share /= n_draws
    return free


@hot
def vote(
    values: np.ndarray,
    trees: Trees,
    root: int,
    asked: np.ndarray,
    room: np.ndarray,
    enough: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Add a tree's votes on the asked rows; ``values`` is flattened.

    Once a class has more than ``enough`` of a row's votes, that turns negative and the row rests.
    """
    rows, places, arrived, leaves = room[0], room[1], room[2], room[3]
    columns, cuts, children = trees.columns, trees.cuts, trees.children
    n_walking = n_arrived = _u(0)
    for row in asked:
        rows[n_walking], places[n_walking] = row, root
        n_walking += _u(enough[row] >= 0)
    while n_walking:
        # Each row takes one step in turn, so that none waits for the look-ups of its last.
        for _ in range(4):
            for i in range(n_walking):
                at = places[i]
                places[i] = _u(children[at]) + _u(values[columns[at] + rows[i]] > cuts[at])
        count, n_walking = n_walking, _u(0)
        for i in range(count):
            row, at = rows[i], places[i]
            rows[n_walking] = arrived[n_arrived] = row
            places[n_walking] = leaves[n_arrived] = at
            is_leaf = _u(children[at] == at)
            n_walking, n_arrived = n_walking + _u(1) - is_leaf, n_arrived + is_leaf
    for i in range(n_arrived):
        row, at = arrived[i], leaves[i]
        while at:
            leaf = trees.nodes[at]
            total = votes[row, leaf.label] = votes[row, leaf.label] + leaf.share
            enough[row] = math.copysign(enough[row], enough[row] - total)
            at = leaf.rest
