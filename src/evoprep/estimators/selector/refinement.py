"""A second opinion, from a random forest, on the subset that the default search keeps."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

import numpy as np

from evoprep.datasets.dataset import Dataset
from evoprep.estimators.selector.forest import Forest
from evoprep.estimators.selector.kernel import FULL_CLASS

Subset = tuple[int, ...]

_TREES = 60
_SPARE = 3  # The forest chooses among this many columns more than it keeps.


def refined(
    rows: Dataset, owners: np.ndarray, rivals: Sequence[Subset], voters: Iterable[Subset], seed: int
) -> Subset:
    """Return a subset as large as the ``rivals``, with the least out-of-bag Brier score.

    Two more compete: the columns that most ``voters`` hold, and the first rival after a few swaps
    for those. The choice is kept this narrow so that the forest cannot fit noise.
    """
    size, popular = len(rivals[0]), [column for column, _ in Counter(chain(*voters)).most_common()]
    is_used = np.isin(owners, [*popular, *chain(*rivals)])
    forest = Forest(rows.X[:, is_used], rows.y, n_trees=_TREES, seed=seed, groups=rows.groups)
    truth = np.sort(rows.y)[:, None] == np.arange(rows.y.max() + 1)
    # Each class's error is measured against its own variance, so that a rare one counts.
    variances = truth.var(axis=0).clip(FULL_CLASS / len(truth))

    @cache
    def error(subset: Subset) -> float:
        votes = forest.out_of_bag_votes(np.flatnonzero(np.isin(owners[is_used], subset)))
        votes += truth.mean(axis=0)
        return float(np.sum((votes / votes.sum(axis=1, keepdims=True) - truth) ** 2 / variances))

    swapped = tuple(sorted(list(dict.fromkeys([*rivals[0], *popular]))[: size + _SPARE]))
    while len(swapped) > size:
        swapped = min((swapped[:at] + swapped[at + 1 :] for at in range(len(swapped))), key=error)
    return min([*rivals, tuple(sorted(popular[:size])), swapped], key=error)
