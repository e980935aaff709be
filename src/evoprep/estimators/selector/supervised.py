"""The default search with labels: a subset of each size, and a score that new rows would confirm.

The scores come from repeating the whole search in folds, and testing it on rows that it never saw.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from evoprep.core.errors import InputError
from evoprep.datasets.dataset import Dataset, Split
from evoprep.estimators.progress import Progress
from evoprep.estimators.rankers import f_statistics
from evoprep.estimators.selector.kernel import Kernel, KernelRidge
from evoprep.estimators.selector.pca import standardized
from evoprep.estimators.selector.refinement import Subset, refined
from evoprep.estimators.selector.validation import CLEAR, Scores
from evoprep.estimators.threads import Threads

POOL = 200  # The search keeps to this many columns, which a screen picks from a wider table.
_FORWARD = 10  # Every size up to this is tried, and forward selection helps to find it.
_LARGER_SIZES = (13, 17, 23, 30, 40, 54, 72, 96, 128, POOL)
_SHORTLIST = 3  # Forward selection tries this many columns for each place.
# A smaller subset may lose this share of the score: with max_features, and without.
_NEGLIGIBLE, _AFFORDABLE = 0.005, 0.03
_ENOUGH_TESTED = 400  # Once so many independent rows have been tested, no more folds are made.


class Found(NamedTuple):
    history: pd.DataFrame  # A subset of each size: generation, size, score and features.
    front: pd.DataFrame
    kept: Subset


def search(
    rows: Dataset,
    owners: np.ndarray,
    max_features: int | None,
    seed: int,
    threads: Threads,
    progress: Progress,
) -> Found:
    """Search among the columns. ``owners`` says which one each of the rows' features came from."""
    if not (varies := rows.X.max(axis=0) > rows.X.min(axis=0)).any():
        raise InputError("Every column is constant, so there is nothing to select.")
    columns, owners = np.unique(owners[varies], return_inverse=True)
    rows = rows if varies.all() else replace(rows, X=rows.X[:, varies])
    n_rows, n_classes = len(rows.y), rows.y.max() + 1
    wanted = [*range(1, _FORWARD + 1), *_LARGER_SIZES, max_features or POOL]
    sizes = np.unique(np.minimum(wanted, min(len(columns), POOL)))

    folds, found = _folds(rows, seed), []
    parts = [np.arange(n_rows), *(train for train, _ in folds)]
    for paths in threads.map(lambda at: Paths(rows.subset(at), owners, sizes, n_classes), parts):
        found.append(paths)
        progress.step("search", len(found), len(parts))
    answers = [each.predict(rows.X[test]) for each, (_, test) in zip(found[1:], folds, strict=True)]
    tested = rows.subset(np.concatenate([test for _, test in folds]))
    ranked, searched = (Scores(each, tested) for each in np.concatenate(answers, axis=2))

    # The more columns there are for each row, the likelier it is that a search has fitted noise.
    doubt = np.clip(np.log(4 * len(columns) / n_rows), -CLEAR, CLEAR)
    is_searched = searched.lead_over(ranked, sizes <= _LARGER_SIZES[0]) > doubt
    scores = searched if is_searched else ranked
    if max_features:
        largest = scores.unbeaten(sizes, max_features, max_features)
        kept = scores.smallest_like(largest, _NEGLIGIBLE, CLEAR)
    elif np.all(scores.skills <= scores.luck / 2):
        kept = 0  # Nothing was found, but a pipeline needs a column.
    else:
        # Where the folds cannot tell, the rule of one column for ten rows decides.
        usual = scores.unbeaten(sizes, max(n_rows // 10, _FORWARD), POOL)
        kept = scores.smallest_like(usual, _AFFORDABLE, max(doubt, 0))

    subsets = list(found[0].searched if is_searched else found[0].ranked)
    if max_features and is_searched:
        rivals = [*(each.searched[kept] for each in found), found[0].ranked[kept]]
        # Subsets of about this size vote, and those from all rows do so twice.
        near = slice(max(kept - 2, 0), kept + 2)
        voters = [subset for each in [found[0], *found] for subset in each.searched[near]]
        rivals = [each for each in rivals if len(each) == sizes[kept]]
        subsets[kept] = refined(rows, owners, rivals, voters, seed)
    subsets = [tuple(columns[list(subset)].tolist()) for subset in subsets]
    listed = {"size": sizes, "score": (scores.skills - scores.luck).clip(0), "features": subsets}
    places, levels = scores.front(kept)
    front = pd.DataFrame(listed).take(places).assign(score=levels).reset_index(drop=True)
    return Found(pd.DataFrame({"generation": 0, **listed}), front, subsets[kept])


def _folds(rows: Dataset, seed: int) -> list[Split]:
    """Return as few folds as test enough rows. A short table needs more of them to train on."""
    # Dealt as groups of one, even a class of one row has its place.
    groups = np.arange(len(rows.y)) if rows.groups is None else rows.groups
    rows = replace(rows, groups=groups)
    count = min(5 if len(rows.y) <= 200 else 3, np.bincount(rows.y).max(), len(set(groups)))
    if count < 2:
        raise InputError("Testing a subset needs two groups or more, and two rows of some class.")
    independent = rows.independent_rows()
    in_each = len(independent) ** 2 / np.sum(1 / independent) / count
    return rows.folds(count, seed)[: math.ceil(_ENOUGH_TESTED / in_each)]


class Paths:
    """Two subsets of each size, from these rows: ``ranked`` by F statistic, and ``searched``."""

    def __init__(
        self, rows: Dataset, owners: np.ndarray, sizes: np.ndarray, n_classes: int
    ) -> None:
        pool, ranking = _screened(rows.X, rows.y, owners)
        self._kept = np.isin(owners, pool)
        places = np.searchsorted(pool, owners[self._kept])
        pooled = replace(rows, X=rows.X[:, self._kept])
        self._model = model = KernelRidge(pooled, places, len(pool), n_classes)
        even = [model.even(ranking[:size]) for size in sizes]
        self._paths = even, _improved(model, _eliminated(model, sizes))
        self.ranked, self.searched = (
            [tuple(pool[kernel.weights > 0]) for kernel in path] for path in self._paths
        )

    def predict(self, X: np.ndarray) -> np.ndarray:
        """Return paths × sizes × rows × classes."""
        X, paths = X[:, self._kept], self._paths
        return np.array([[self._model.predict(kernel, X) for kernel in path] for path in paths])


def _screened(X: np.ndarray, y: np.ndarray, owners: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the pool's columns in ascending order, and their places by falling F statistic.

    A column also gets in by differing between the classes in its spread.
    """
    merits = np.zeros((2, owners.max() + 1))
    # Taking the features in batches keeps a wide table from being copied many times.
    for batch in np.array_split(np.arange(len(owners)), len(owners) // 500 + 1):
        # Outliers are clipped, but not so far that a rare indicator turns constant.
        values = standardized(standardized(X[:, batch]).clip(-4, 4))
        np.maximum.at(merits[0], owners[batch], f_statistics(values, y))
        np.maximum.at(merits[1], owners[batch], f_statistics(np.abs(values), y))
    pool = np.sort(np.argsort(-merits.max(axis=0), kind="stable")[:POOL])
    return pool, np.argsort(-merits[0, pool], kind="stable")


def _eliminated(model: KernelRidge, sizes: np.ndarray) -> list[Kernel]:
    """Tune all columns' weights, and drop the lightest. This finds columns that act together."""
    kernel, path = model.even(np.arange(len(model.spreads))), []
    for _ in range(4):
        kernel = model.tuned(kernel)[0]
    for size in reversed(sizes):
        places = np.argsort(np.argsort(-kernel.weights * model.spreads, kind="stable"))
        kernel = kernel._replace(weights=kernel.weights * (places < size))
        for _ in range(2 if size > _FORWARD else 1):
            kernel = model.tuned(kernel)[0]
        path.append(kernel)
    return path[::-1]


def _improved(model: KernelRidge, path: Sequence[Kernel]) -> list[Kernel]:
    """Replace a small subset by the one before it plus a column, wherever that is better."""
    columns, better = np.arange(len(model.spreads)), []
    kernel, slopes = model.tuned(Kernel(np.zeros(len(columns)), 1.0), probe=True)
    for rival in path[:_FORWARD]:
        weights, ridge = kernel
        new = 0.7 * np.median(weights[weights > 0]) if weights.any() else 1.0
        outside = columns[(weights == 0) & (model.spreads > 0)]
        steepest = outside[np.argsort(-slopes[outside], kind="stable")[:_SHORTLIST]]
        tried = [Kernel(weights + new * (columns == column), ridge) for column in steepest]
        kernel, slopes = model.settled(min([*tried, rival], key=model.error))
        better.append(kernel)
    return [*better, *path[_FORWARD:]]
