"""Columns that all but give the outcome away, and rows and columns that repeat."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from evoprep.advise.features import DUPLICATE, Features, stand_ins
from evoprep.advise.goal import Goal
from evoprep.advise.problem import Problem
from evoprep.advise.validation import inner_folds, pooled, validate
from evoprep.core.names import count, quote
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.baselines import BASELINES

# From these balanced accuracies on, one column draws a note, may be a leak, and is called one.
STRONG, SUSPECT, PERFECT = 0.85, 0.93, 0.995
_BY_CHANCE = 1e-6
_PURE = 0.99
_MOST_BINS, _ROWS_PER_BIN = 64, 8
_MOST_EXAMINED = 5


@dataclass(frozen=True)
class Suspect:
    column: str
    finding: str
    leak: bool  # If false, the column is merely a strong predictor.


def suspects(problem: Problem, sample: Dataset, features: Features, seed: int) -> list[Suspect]:
    """Name the columns that may have been filled in after the outcome, and the strongest other."""
    y, found, strong = sample.y, [], {}
    level = _BY_CHANCE / sample.X.shape[1]
    for name, cells in sample.X.items():
        if finding := _by_gaps(cells.isna().to_numpy(), y, problem.classes, level):
            found.append(Suspect(name, finding, leak=True))
            continue
        bins = _bins(cells, y)
        accuracy = _balanced_accuracy(bins, y)
        if accuracy >= STRONG and _dependence(bins, y) < level * 1000:
            strong[name] = accuracy
    leaks = {suspect.column for suspect in found}
    # A column with a value for each class is what a copy of the labels looks like.
    copies = {n for n in strong if sample.X[n].nunique() == len(problem.classes)}
    ranked = sorted(strong, key=lambda name: -strong[name])
    for place, name in enumerate(ranked):
        leak = strong[name] >= PERFECT and len(y) >= 10 * len(problem.classes)
        if not leak and place < _MOST_EXAMINED and (strong[name] >= SUSPECT or name in copies):
            ranks = replace(sample, X=stats.rankdata(features.transform(sample.X), axis=0))
            own, others = features.owners_ == name, ~np.isin(features.owners_, [*leaks, *copies])
            leak = _stands_alone(ranks, own, others & ~own, strong[name], seed)
        if leak or not place:
            finding = f"alone tells the class of {strong[name]:.0%} of each class's rows"
            found.append(Suspect(name, finding, leak))
    return sorted(found, key=lambda suspect: not suspect.leak)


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


def _dependence(bins: np.ndarray, y: np.ndarray) -> float:
    counts = _table(bins, y)
    return stats.chi2_contingency(counts[counts.any(axis=1)], correction=False).pvalue


def _by_gaps(gaps: np.ndarray, y: np.ndarray, classes: list[Any], level: float) -> str | None:
    """Look for gaps that mark a class, and for cells that only one class ever has filled."""
    if gaps.all() or not gaps.any():
        return None
    marks = gaps.astype(int)
    if (accuracy := _balanced_accuracy(marks, y)) >= STRONG and _dependence(marks, y) < level:
        return f"tells the class of {accuracy:.0%} of each class's rows just by being empty or not"
    for side, words in ((~gaps, "filled"), (gaps, "empty")):
        counts = np.bincount(y[side], minlength=len(classes))
        code, rows = counts.argmax(), side.sum()
        share, usual = counts[code] / rows, np.mean(y[~side] == code)
        clear = share >= _PURE and 1 - share < (1 - usual) / 20 and usual < 0.9
        if clear and stats.binom.sf(counts[code] - 1, rows, np.mean(y == code)) < level:
            return f"is {words} in {count(rows, 'row')}, {share:.0%} of them {quote(classes[code])}"
    return None


def _stands_alone(
    ranks: Dataset, own: np.ndarray, others: np.ndarray, accuracy: float, seed: int
) -> bool:
    """Tell whether the ``own`` features, with this accuracy, are unlike the ``others``.

    An honest measure varies with other columns within a class, and they tell much the same.
    """
    if not others.any() or not own.any():
        return False
    within = ranks.X - pd.DataFrame(ranks.X).groupby(ranks.y).transform("mean").to_numpy()
    within = within / np.maximum(np.linalg.norm(within, axis=0), 1e-9)
    closest = np.abs(within[:, own].T @ within[:, others]).max()
    if closest < stats.norm.isf(0.0005 / others.sum()) / math.sqrt(len(within)):
        return True
    return 3 * (1 - accuracy) < 1 - _forest_accuracy(replace(ranks, X=ranks.X[:, others]), seed)


def _forest_accuracy(dataset: Dataset, seed: int) -> float:
    """Return the balanced accuracy of a forest in the inner folds."""
    sizes = np.bincount(dataset.y)
    goal, forest = Goal(len(sizes), 0), BASELINES["forest"].estimator
    if not (folds := validate([forest], inner_folds(dataset, seed), goal, seed).predictions):
        return 1.0
    answers, y = pooled(folds, goal)
    return goal.score("balanced_accuracy", answers.cut(sizes), y)


def repeated_rows(sample: Dataset) -> int:
    """Count the rows that repeat another, unless the user has said which rows belong together."""
    is_repeat = sample.X.assign(**{"\0": sample.y}).duplicated()
    return int(is_repeat.sum()) if sample.groups is None else 0


def duplicated_columns(alike: pd.DataFrame) -> list[list[str]]:
    families: list[list[str]] = []
    seen: set[str] = set()
    for column in alike:
        if column not in seen and (twins := stand_ins(alike, column, DUPLICATE)):
            families.append([column, *twins])
            seen.update(twins)
    return families
