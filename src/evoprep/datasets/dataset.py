"""A table with its labels. It is the only maker of splits and samples of its rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.seeds import derive_seed


class Split(NamedTuple):
    """The positions of the rows to fit, and of those to score."""

    train: np.ndarray
    test: np.ndarray

    @classmethod
    def from_mask(cls, is_training: np.ndarray) -> Self:
        return cls(np.flatnonzero(is_training), np.flatnonzero(~is_training))


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: Any  # A data frame or an array.
    y: np.ndarray  # Each row's class, numbered from 0.
    splits: Mapping[Any, Split] = field(default_factory=dict)  # By name or number.
    groups: np.ndarray | None = None  # Rows of one group stay on one side of every split.
    times: np.ndarray | None = None  # With these, folds test only on rows later than they train on.
    weights: np.ndarray | None = None  # How much each row counts, in fits and in scores.

    @classmethod
    def from_masks(cls, name: str, X: Any, y: np.ndarray, masks: np.ndarray) -> Self:
        """Make a split, numbered from 0, of each mask of training rows."""
        return cls(name, X, y, dict(enumerate(map(Split.from_mask, masks))))

    @property
    def n_groups(self) -> int | None:
        return None if self.groups is None else len(np.unique(self.groups))

    def independent_rows(self) -> np.ndarray:
        """Count each class's groups, and less if their weights are uneven (Kish's formula)."""
        groups = np.arange(len(self.y)) if self.groups is None else self.groups
        (classes, _), places = np.unique([self.y, groups], axis=1, return_inverse=True)
        parts = np.bincount(places.ravel(), self.weights)
        return np.bincount(classes, parts) ** 2 / np.bincount(classes, parts**2).clip(1e-300)

    def masks(self) -> np.ndarray:
        """Return a mask of the training rows for each split."""
        everything = np.arange(len(self.y))
        return np.array([np.isin(everything, split.train) for split in self.splits.values()])

    def rows(self, positions: np.ndarray) -> tuple[Any, np.ndarray]:
        return getattr(self.X, "iloc", self.X)[positions], self.y[positions]

    def subset(self, positions: np.ndarray) -> Self:
        """Return these rows as a data set without splits, such as one to make inner folds of."""
        keys = self.groups, self.times, self.weights
        kept = (None if each is None else each[positions] for each in keys)
        return type(self)(self.name, *self.rows(positions), {}, *kept)

    def with_splits(self, splits: Mapping[Any, Split]) -> Self:
        return replace(self, splits=splits)

    def with_holdouts(self, train_fraction: float, repeats: int, seed: int) -> Self:
        """Draw one holdout for each repeat. More repeats leave the earlier ones as they were."""
        seeds = [derive_seed(seed, "split", self.name, repeat) for repeat in range(repeats)]
        return self.with_splits(dict(enumerate(self.holdout(train_fraction, s) for s in seeds)))

    def holdout(self, train_fraction: float, seed: int) -> Split:
        """Train on a share of each class's rows, or of its groups."""
        if not 0 < train_fraction < 1:
            raise InputError(f"train_fraction must lie between 0 and 1, but is {train_fraction}.")
        if self.groups is not None:
            turns = _turns(self.groups, self.y, seed)
            if (n_groups := int(turns.max()) + 1) < 2:
                raise InputError("One group cannot be split.")
            n_training = min(max(round(train_fraction * n_groups), 1), n_groups - 1)
            return Split.from_mask((turns * n_training + seed % n_groups) % n_groups < n_training)
        classes, codes, sizes = np.unique(self.y, return_inverse=True, return_counts=True)
        if sizes.min() < 2:
            raise InputError(f"Class {classes[sizes.argmin()]} has one row, too few to split.")
        generator = np.random.default_rng(seed)
        is_training = np.zeros(len(codes), dtype=bool)
        for code, count in enumerate(_training_counts(sizes, train_fraction)):
            is_training[generator.permutation(np.flatnonzero(codes == code))[:count]] = True
        return Split.from_mask(is_training)

    def folds(self, count: int, seed: int) -> list[Split]:
        """Return stratified folds, or with times, folds that move forwards."""
        if self.times is not None:
            return _forward_folds(self.times, self.groups, count)
        if np.bincount(self.y).max() < count:
            raise InputError(f"No class has the {count} rows that {count} folds need.")
        if self.groups is not None:
            turns = _turns(self.groups, self.y, seed)
            if turns.max() + 1 < count:
                raise InputError(f"{turns.max() + 1} groups are too few for {count} folds.")
            return [Split.from_mask(turns % count != fold) for fold in range(count)]
        # The smallest jobs only draw holdouts, and would spend most of their time on this import.
        from sklearn.model_selection import StratifiedKFold

        splitter = StratifiedKFold(count, shuffle=True, random_state=seed)
        return [Split(*rows) for rows in splitter.split(self.y, self.y)]

    def repeated_folds(self, count: int, seeds: Iterable[int]) -> list[list[Split]]:
        """Return folds for each seed, unless they deal the rows as an earlier seed's did."""
        repeats: dict[frozenset[bytes], list[Split]] = {}
        for seed in seeds:
            folds = self.folds(count, seed)
            repeats.setdefault(frozenset(test.tobytes() for _, test in folds), folds)
        return list(repeats.values())

    def with_given_folds(self, folds: np.ndarray) -> Self:
        """Test each row in the fold that ``folds`` names for it."""
        names = sorted(set(folds.tolist()))
        if len(names) < 2:
            raise InputError("The column of folds must hold at least two values.")
        return self.with_splits({str(name): Split.from_mask(folds != name) for name in names})

    def sample(
        self,
        count: int,
        seed: int,
        among: np.ndarray | None = None,
        balanced: bool = False,
        rare: bool = False,
        least: int = 0,
    ) -> np.ndarray:
        """Draw at most ``count`` positions, from all rows or ``among`` some, and sort them.

        The classes keep their shares or, if ``balanced``, are as equal in size as they can be.
        With ``rare``, no class gets less than half an equal share, unless it has no more rows.
        Beyond ``count``, each class keeps at ``least`` so many rows, all of different groups.
        """
        shuffled = np.random.default_rng(seed).permutation(len(self.y) if among is None else among)
        turns, needed = np.empty(len(shuffled)), []
        for label in (labels := np.unique(self.y)):
            members = self.y[shuffled] == label
            size = members.sum()
            turns[members] = np.linspace(0, size if balanced else 1, size, endpoint=False)
            if rare:
                turns[np.flatnonzero(members)[: count // (2 * len(labels))]] = -1
            if least:
                groups = (shuffled if self.groups is None else self.groups[shuffled])[members]
                firsts = np.unique(groups, return_index=True)[1]
                needed.append(shuffled[members][np.sort(firsts)[:least]])
        drawn = shuffled[np.argsort(turns, kind="stable")[:count]]
        return np.unique(np.concatenate([drawn, *needed]))

    def simple_sample(self, count: int, seed: int) -> np.ndarray:
        """Draw ``count`` positions in a random order, without looking at the classes."""
        return np.random.default_rng(seed).choice(len(self.y), count, replace=False)


def _training_counts(sizes: np.ndarray, train_fraction: float) -> np.ndarray:
    """Share the training rows among the classes, with a row of each class on either side."""
    shares = sizes * train_fraction
    counts = np.floor(shares).astype(int)
    spare = round(sizes.sum() * train_fraction) - counts.sum()
    counts[np.argsort(counts - shares, kind="stable")[:spare]] += 1
    return np.clip(counts, 1, sizes - 1)


def _turns(groups: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Give each row the turn at which its group is dealt, like a card, to the sides of a split.

    Groups are dealt by their rarest class and roughly by size, so every side gets its share of
    both. scikit-learn's StratifiedGroupKFold would deal groups of unequal sizes alike every time.
    """
    _, codes, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    _, classes, class_sizes = np.unique(y, return_inverse=True, return_counts=True)
    rarest = np.full(len(sizes), len(class_sizes))
    np.minimum.at(rarest, codes, class_sizes.argsort(kind="stable").argsort()[classes])
    rough_sizes = sizes * np.random.default_rng(seed).uniform(1, 4, len(sizes))
    return np.lexsort((rough_sizes, rarest)).argsort()[codes]


def _forward_folds(times: np.ndarray, groups: np.ndarray | None, count: int) -> list[Split]:
    """Cut time into ``count`` + 1 periods, and test on each but the first with all before it.

    Rows of one moment stay together, and a group that is being tested lends no row to training.
    """
    ends = np.quantile(times, np.arange(1, count + 1) / (count + 1), method="lower")
    periods = np.searchsorted(np.unique(ends), times)
    splits = []
    for period in range(1, periods.max() + 1):
        tested, earlier = periods == period, periods < period
        if groups is not None:
            earlier &= ~np.isin(groups, groups[tested])
        splits.append(Split(np.flatnonzero(earlier), np.flatnonzero(tested)))
    return splits
