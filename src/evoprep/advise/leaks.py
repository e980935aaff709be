"""Columns that all but give the outcome away, and rows and columns that repeat."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from evoprep.advise.classifiers import RandomForest
from evoprep.advise.columns import DUPLICATE, stand_ins
from evoprep.advise.sample import Sample
from evoprep.advise.splits import Training
from evoprep.advise.tuning import answers_of
from evoprep.core.names import count, listing, quote

# One column's balanced accuracy: from where it draws a note, may be a leak, and surely seems one.
STRONG, SUSPECT, PERFECT = 0.85, 0.93, 0.995
_BY_CHANCE = 1e-6
_PURE = 0.99
_MOST_BINS, _ROWS_PER_BIN = 64, 8
_MOST_EXAMINED = 5
_MANY_REPEATS = 0.05


@dataclass(frozen=True)
class Suspect:
    column: str
    finding: str
    leak: bool  # or else it is merely strong


def suspects(sample: Sample, whole: Training) -> list[Suspect]:
    """Name the columns that may have been filled in after the outcome, and the strongest other."""
    y, found, strong = sample.y, [], {}
    level = _BY_CHANCE / sample.features.shape[1]
    for name, cells in sample.features.items():
        if finding := _by_gaps(cells.isna().to_numpy(), sample, level):
            found.append(Suspect(name, finding, leak=True))
            continue
        bins = _bins(cells, y)
        accuracy = _balanced_accuracy(bins, y)
        if accuracy >= STRONG and _dependence(bins, y) < level * 1000:
            strong[name] = accuracy
    leaks = {suspect.column for suspect in found}
    # A column with a value for each class is what a copy of the labels looks like.
    copies = {n for n in strong if sample.features[n].nunique() == len(sample.about.classes)}
    ranked = sorted(strong, key=lambda name: -strong[name])
    for place, name in enumerate(ranked):
        leak = strong[name] >= PERFECT and len(y) >= 10 * len(sample.about.classes)
        if not leak and place < _MOST_EXAMINED and (strong[name] >= SUSPECT or name in copies):
            others = np.array([f.column not in {name, *leaks, *copies} for f in whole.features])
            leak = _stands_alone(name, strong[name], others, whole)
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


def _by_gaps(gaps: np.ndarray, sample: Sample, level: float) -> str | None:
    """Look for gaps that mark a class, and for cells that only one class ever has filled."""
    y, classes = sample.y, sample.about.classes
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


def _stands_alone(name: str, accuracy: float, others: np.ndarray, whole: Training) -> bool:
    """An honest measure varies with other columns within a class, and they tell much the same."""
    own = [feature.column == name for feature in whole.features]
    if not others.any() or not any(own):
        return False
    ranks = pd.DataFrame(stats.rankdata(whole.X, axis=0))
    within = (ranks - ranks.groupby(whole.y).transform("mean")).to_numpy()
    within = within / np.maximum(np.linalg.norm(within, axis=0), 1e-9)
    closest = np.abs(within[:, own].T @ within[:, others]).max()
    unrelated = closest < stats.norm.isf(0.0005 / others.sum()) / math.sqrt(len(within))
    return bool(unrelated or 3 * (1 - accuracy) < 1 - _accuracy_of(others, whole))


def _accuracy_of(features: np.ndarray, whole: Training) -> float:
    """The balanced accuracy of a forest on these features, in the inner folds."""
    X, y, sizes = whole.X[:, features], whole.y, np.bincount(whole.y)
    scores = []
    for rows, held in whole.inner:
        forest = RandomForest(whole.seed).fit(X[rows], y[rows])
        answers = answers_of(forest, X[held], whole.goal).cut(sizes)
        scores.append(whole.goal.score("balanced_accuracy", answers, y[held]))
    return float(np.mean(scores)) if scores else 1.0


def repeats(sample: Sample, alike: pd.DataFrame) -> Iterator[str]:
    again = int(sample.features.assign(**{"\0": sample.y}).duplicated().sum())
    if again and not sample.about.grouped:
        many = again >= _MANY_REPEATS * len(sample.y)
        yield (
            f"{count(again, 'row')} of {len(sample.y):,} {'repeats' if again == 1 else 'repeat'} "
            "another in every column, so a split can be scored on rows that it has seen. "
            + ("If they are copies, remove them." if many else "So few hardly move the scores.")
        )
    families, seen = [], set()
    for column in alike:
        if column not in seen and (twins := stand_ins(alike, column, DUPLICATE)):
            families.append(listing([column, *twins], 4))
            seen.update(twins)
    if families:
        more = f"; and {len(families) - 3} more sets" * (len(families) > 3)
        named = "; ".join(families[:3])
        yield f"These columns duplicate each other, so one will do: {named}{more}."
