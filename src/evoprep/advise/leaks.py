"""Columns that give the outcome away, or all but do."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import balanced_accuracy_score
from sklearn.tree import DecisionTreeClassifier

from evoprep.advise.features import Features
from evoprep.advise.goal import Goal, pooled
from evoprep.advise.rivals import RandomForest
from evoprep.advise.validation import held_out, inner_folds
from evoprep.datasets.dataset import Dataset

# From these balanced accuracies on, a column draws a note, may draw a warning, and may be left out.
STRONG, SUSPECT, PERFECT = 0.85, 0.93, 0.995
_BY_CHANCE = 1e-6
_PURE = 0.99
_MOST_BINS, _ROWS_PER_BIN = 64, 8
_MOST_EXAMINED = 5
# Three times no errors are none, so a column counts as making at least this share of them.
_FEWEST_ERRORS = 0.02


@dataclass(frozen=True)
class Suspect:
    column: str
    level: Literal["leak", "suspect", "strong"]
    # Its values or its gaps tell the class, or the rows where it is filled or empty have one class.
    sign: Literal["values", "gaps", "filled", "empty"]
    accuracy: float
    code: int = 0  # It is that one class.


def suspects(sample: Dataset, max_features: int, seed: int, least: float = STRONG) -> list[Suspect]:
    """Name the columns that may have been filled in after the outcome, and the strongest other.

    Values are examined only if they give at ``least`` that balanced accuracy.
    """
    sample = _distinct(sample)
    y, found, strong = sample.y, [], {}
    level, n_classes = _BY_CHANCE / sample.X.shape[1], y.max() + 1
    for name, cells in sample.X.items():
        if leak := _by_gaps(name, cells.isna().to_numpy(), y, level):
            found.append(leak)
            continue
        bins = _bins(cells, y)
        accuracy = _balanced_accuracy(bins, y)
        if accuracy >= STRONG and _dependence(bins, y) < level * 1000:
            strong[name] = max(accuracy, _accuracy_of_cuts(cells, y))
    ranked = sorted((n for n in strong if strong[n] >= least), key=lambda name: -strong[name])
    if not ranked:
        return found

    perfect = {name for name in strong if strong[name] >= PERFECT and len(y) >= 10 * n_classes}
    # A column with a value for each class is what a copy of the labels looks like.
    copies = {name for name in strong if sample.X[name].nunique() == n_classes}
    # One leak must not vouch for another.
    doubtful = {*(leak.column for leak in found), *perfect, *copies}
    features = Features(max_features)
    ranks = replace(sample, X=stats.rankdata(features.fit_transform(sample.X, y), axis=0))

    @cache
    def errors_without(columns: frozenset[str]) -> float:
        others = ranks.X[:, ~np.isin(features.owners_, list(columns))]
        return 1 - _forest_accuracy(replace(ranks, X=others), seed)

    def stands_alone(name: str) -> bool:
        """An honest measure varies with others within a class, and they tell much the same."""
        own, others = features.owners_ == name, ~np.isin(features.owners_, [name, *doubtful])
        if not (own.any() and others.any()):
            return False
        errors = max(1 - strong[name], _FEWEST_ERRORS)
        is_related = _is_related(ranks, own, others)
        return not is_related or 3 * errors < errors_without(frozenset({name, *doubtful}))

    for place, name in enumerate(ranked):
        is_examined = place < _MOST_EXAMINED and (strong[name] >= SUSPECT or name in copies)
        is_alone = (name in perfect or is_examined) and stands_alone(name)
        if is_alone and name in perfect:
            found.append(Suspect(name, "leak", "values", strong[name]))
        elif is_alone or name in perfect:
            found.append(Suspect(name, "suspect", "values", strong[name]))
        elif not place:
            found.append(Suspect(name, "strong", "values", strong[name]))
    return found


def left_out(found: Sequence[Suspect], X: pd.DataFrame, keep: Collection[str]) -> list[str]:
    """Return the leaks that the user has not kept, unless nothing else varies."""
    leaks = [each.column for each in found if each.level == "leak" and each.column not in keep]
    return leaks if leaks and (X.drop(columns=leaks).nunique() > 1).any() else []


def _distinct(sample: Dataset) -> Dataset:
    """Number the classes without holes, and take one row of each group that has only one class.

    Such a group is one piece of evidence, and its rows would tell each other's class.
    """
    sample = replace(sample, y=np.unique(sample.y, return_inverse=True)[1], weights=None)
    if sample.groups is None:
        return sample
    by_group = pd.Series(sample.y).groupby(sample.groups)
    is_kept = (by_group.transform("nunique") > 1) | (by_group.cumcount() == 0)
    return sample.subset(np.flatnonzero(is_kept))


def _bins(cells: pd.Series, y: np.ndarray) -> np.ndarray:
    """Number a column's values or, if there are many, ranges that give each class its due."""
    codes = pd.factorize(cells, sort=True)[0]
    most = min(_MOST_BINS, max(len(y) // _ROWS_PER_BIN, y.max() + 1))
    if cells.dtype != "category" and codes.max() >= most:
        weights = (1 / np.bincount(y))[y][codes >= 0]
        ends = np.cumsum(np.bincount(codes[codes >= 0], weights))
        codes = np.where(codes < 0, -1, (most * ends / ends[-1] * 0.999999).astype(int)[codes])
    return codes + 1


def _table(bins: np.ndarray, y: np.ndarray) -> np.ndarray:
    counts = np.zeros((bins.max() + 1, y.max() + 1))
    np.add.at(counts, (bins, y), 1)
    return counts


def _balanced_accuracy(bins: np.ndarray, y: np.ndarray) -> float:
    """Judge each row by the other rows in its bin, or by the bins beside it if it is alone."""
    counts, sizes = _table(bins, y), np.bincount(y)
    beside = np.pad(counts, [(1, 1), (0, 0)])
    votes = (counts + 0.01 * (beside[:-2] + beside[2:]))[bins] - np.eye(len(sizes))[y]
    right = ((votes / sizes).argmax(axis=1) == y) & votes.any(axis=1)
    return float((np.bincount(y, right) / sizes).mean())


def _accuracy_of_cuts(cells: pd.Series, y: np.ndarray) -> float:
    """Bins blur a sharp border, so also cut the values into a range per class, and one more."""
    ranks = pd.factorize(cells, sort=True)[0][:, None]
    tree = DecisionTreeClassifier(max_leaf_nodes=y.max() + 2, class_weight="balanced")
    return balanced_accuracy_score(y, tree.set_params(random_state=0).fit(ranks, y).predict(ranks))


def _dependence(bins: np.ndarray, y: np.ndarray) -> float:
    counts = _table(bins, y)
    return stats.chi2_contingency(counts[counts.any(axis=1)], correction=False).pvalue


def _by_gaps(name: str, gaps: np.ndarray, y: np.ndarray, level: float) -> Suspect | None:
    """Look for gaps that mark a class, and for cells that only one class ever has filled."""
    if gaps.all() or not gaps.any():
        return None
    marks = gaps.astype(int)
    if (accuracy := _balanced_accuracy(marks, y)) >= STRONG and _dependence(marks, y) < level:
        return Suspect(name, "leak", "gaps", accuracy)
    for side in (~gaps, gaps):
        counts = np.bincount(y[side])
        code, rows = int(counts.argmax()), side.sum()
        share, usual = counts[code] / rows, np.mean(y[~side] == code)
        clear = share >= _PURE and 1 - share < (1 - usual) / 20 and usual < 0.9
        if clear and stats.binom.sf(counts[code] - 1, rows, np.mean(y == code)) < level:
            return Suspect(name, "leak", "empty" if side is gaps else "filled", accuracy, code)
    return None


def _is_related(ranks: Dataset, own: np.ndarray, others: np.ndarray) -> bool:
    """Tell whether the ``own`` features vary with any of the ``others`` within the classes."""
    within = ranks.X - pd.DataFrame(ranks.X).groupby(ranks.y).transform("mean").to_numpy()
    within = within / np.maximum(np.linalg.norm(within, axis=0), 1e-9)
    closest = np.abs(within[:, own].T @ within[:, others]).max()
    return closest >= stats.norm.isf(0.0005 / others.sum()) / math.sqrt(len(within))


def _forest_accuracy(dataset: Dataset, seed: int) -> float:
    """Return the balanced accuracy of a forest in the inner folds."""
    sizes = np.bincount(dataset.y)
    goal = Goal(len(sizes), 0)
    (folds,) = held_out([RandomForest()], inner_folds(dataset, seed), goal, seed)
    if not folds:
        return 1.0
    return goal.score("balanced_accuracy", goal.decided(pooled(folds), sizes.tolist()))
