"""A random forest that is grown, asked and forgotten in under a millisecond.

It follows scikit-learn's defaults: bootstrap samples, the square root of the features at each
node, Gini impurity and pure leaves. Its one difference is in how a tree finds cuts.
"""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from evoprep.core.interrupts import interruptibly
from evoprep.core.jit import compiled
from evoprep.core.rng import Rng, new_rng
from evoprep.estimators.selector.splits import CUTS, choose_splits
from evoprep.estimators.selector.tree import NODE, Sample, Trees, add_leaf, split_nodes, vote

# As many trees grow together as have about this many rows, which the processor's cache holds.
_ROWS_TOGETHER = 8000
# Up to this many draws, float32 holds sums of squared counts exactly, in whatever order.
_SHORT = 4096
_u: Any = np.uint64


class Forest:
    """Forests on any subset of the columns of ``X``, for class codes ``y`` from 0 upwards.

    ``X_new`` holds the rows that ``predict`` answers for; they shape no tree. A result depends
    only on the data, the subset and the seed. All values must be finite. Each tree draws
    ``n_drawn`` rows, by default as many as there are. With ``groups``, it draws that share of the
    groups instead, so that no row is judged by a tree that has seen its group.
    """

    def __init__(
        self,
        X: np.ndarray,
        y: np.ndarray,
        X_new: np.ndarray | None = None,
        *,
        n_trees: int,
        seed: int,
        n_drawn: int | None = None,
        groups: np.ndarray | None = None,
    ) -> None:
        by_class, n_train = np.argsort(y, kind="stable"), len(X)
        rows = X[by_class] if X_new is None else np.vstack([X[by_class], X_new])
        # Trees need only the order of the values, and float32 keeps it best around zero.
        reach = np.ptp(X, axis=0)
        rows = (rows - np.median(X, axis=0)) / np.where(reach > 0, reach, 1)
        values = np.array(rows.T, dtype=np.float32, order="C")
        labels = np.array(y, dtype=np.uint32)[by_class]
        rng = np.random.default_rng(seed)
        units = np.arange(n_train) if groups is None else pd.factorize(groups[by_class])[0]
        n_units = int(units.max()) + 1
        size = math.ceil((n_drawn or n_train) * n_units / n_train)
        samples = (rng.integers(n_units, size=size) for _ in range(n_trees))
        draws = np.array([np.bincount(s, minlength=n_units)[units] for s in samples], np.uint32)
        self._n_classes, self._seed = int(labels[-1]) + 1, seed
        bits = int(max(np.bincount(labels, each).max() for each in draws)).bit_length()
        is_short = max(n_train, draws.sum(axis=1).max()) <= _SHORT
        width, copies = (16, 0x10001) if is_short else (32, 1)
        onwards = np.repeat([0, -1], CUTS).astype(f"int{width}")
        places = min(width // bits, self._n_classes)
        bands, place = np.divmod(labels, places)
        ranks = (copies * rankdata(values[:, :n_train], "dense", axis=1)).astype(np.uint32, "C")
        tallies = copies * (draws << place * bits)
        self._sample = Sample(values, ranks, labels, tallies, bands, places, bits, onwards)
        # For each tree, the rows that it drew and then the others.
        self._rows = np.argsort(draws == 0, axis=1, kind="stable").astype(np.uint32)
        self._sizes = np.count_nonzero(draws, axis=1)
        self._new = np.arange(n_train, len(rows), dtype=np.uint32)
        voters = np.append(np.count_nonzero(draws == 0, axis=0), np.full(len(self._new), n_trees))
        self._majorities = voters / 2

    def out_of_bag_accuracy(self, subset: np.ndarray) -> float:
        """Return the accuracy on the training rows, each judged by the trees that lack it."""
        winners = self._votes(subset, out_of_bag=True, in_full=False).argmax(axis=1)
        return float(np.count_nonzero(winners == self._sample.labels) / len(winners))

    def out_of_bag_votes(self, subset: np.ndarray) -> np.ndarray:
        """Return the votes for each class, with the training rows in order of their class."""
        return self._votes(subset, out_of_bag=True, in_full=True)

    def votes(self, subset: np.ndarray) -> np.ndarray:
        """Return the votes for each class on ``X_new``."""
        return self._votes(subset, out_of_bag=False, in_full=True)

    def predict(self, subset: np.ndarray) -> np.ndarray:
        """Return the class codes of ``X_new``."""
        return self._votes(subset, out_of_bag=False, in_full=False).argmax(axis=1)

    def _votes(self, subset: np.ndarray, out_of_bag: bool, in_full: bool) -> np.ndarray:
        """Unless ``in_full``, stop asking about a row once a class has its majority."""
        n_trees, n_train = self._rows.shape
        n_rows = n_train if out_of_bag else n_train + len(self._new)
        together = min(max(1, _ROWS_TOGETHER // n_train), n_trees)
        size = 2 * together * n_train
        trees = Trees(
            nodes=np.empty(size, NODE),
            columns=np.empty(size, np.uint64),
            cuts=np.empty(size, np.float32),
            children=np.empty(size, np.uint32),
            chains=np.zeros(n_train + 1, np.uint32),
            bag=np.empty(size, np.uint32),
        )
        features, rng = np.sort(subset).astype(np.uint32), new_rng(self._seed)
        enough = np.full(n_rows, np.inf) if in_full else self._majorities.copy()
        room, votes = np.empty((4, n_rows + 1), np.uint32), np.zeros((n_rows, self._n_classes))
        growing = self._sample, self._rows, self._sizes, features, rng, together, trees
        asking = self._sample.values.ravel(), out_of_bag, self._new, room, enough, votes
        interruptibly(50 * self._rows.size * len(features) ** 0.5, _grow_forest, *growing, *asking)
        return votes if out_of_bag else votes[n_train:]


@compiled
def _grow_forest(
    sample: Sample,
    rows: np.ndarray,
    sizes: np.ndarray,
    features: np.ndarray,
    rng: Rng,
    together: int,
    trees: Trees,
    values: np.ndarray,
    out_of_bag: bool,
    new: np.ndarray,
    room: np.ndarray,
    enough: np.ndarray,
    votes: np.ndarray,
) -> None:
    for first in range(0, len(rows), together):
        last, start, free = min(first + together, len(rows)), _u(0), _u(1)
        for tree in range(first, last):
            end = start + _u(sizes[tree])
            for i in range(end - start):
                trees.bag[start + i] = rows[tree, i]
            add_leaf(sample.labels, trees, free, np.uint32(tree), start, end)
            start, free = end, free + _u(1)
        # Taken by size, a node's loops run as long as the last one's, which the processor predicts.
        for size in range(len(trees.chains) - 1, 1, -1):
            chain, trees.chains[size] = trees.chains[size], 0
            if chain:
                choose_splits(sample, trees, chain, features, rng)
                free = split_nodes(sample, trees, chain, free)
        for tree in range(first, last):
            asked = rows[tree, sizes[tree] :] if out_of_bag else new
            vote(values, trees, 1 + tree - first, asked, room, enough, votes)
