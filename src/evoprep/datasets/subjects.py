"""Columns that name subjects, such as patients with several visits, told from true categories."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

_MOST_FEATURES = 60
_FEWEST_PAIRS, _MOST_PAIRS, _PAIRS_IN_ALL = 150, 1000, 500_000  # A wide table must stay quick.
_OUTSIZE = 20  # A value with this many times the usual rows is a default, such as zero.
_BY_CHANCE, _STANDARD_ERRORS = 0.01, 4  # These test the classes' likeness, and the features'.
_FEWEST, _FEW, _MANY = 6, 10, 20  # These are numbers of values.
_SLIGHT, _GAIN, _CLEAR, _STRONG, _VERY_STRONG, _CONSTANT = 0.1, 0.2, 0.3, 0.5, 0.7, 0.9

# An "id" is no feature anyway. A "code" is text or whole numbers, and a "measure" anything else.
Kind = Literal["id", "code", "measure"]
Role = Literal["subjects", "doubtful", "category"]


@dataclass(frozen=True)
class Likeness:
    """How alike the rows with one value are, from 0 as by chance to 1 for identical."""

    values: int = 0  # It counts the values that repeat.
    classes: float = 0.0
    # Rows that share a measurement are alike too, but no more than those with close measurements.
    # So these two are measured against the rows that have the next value.
    features: float = 0.0
    classes_jump: bool = False

    def role(self, kind: Kind) -> Role:
        """The fewer the values, and the more the class varies within them, the more it takes."""
        is_pure = self.classes >= _CONSTANT
        if kind == "id":
            return "subjects" if self.features >= _SLIGHT or is_pure else "category"
        if kind == "measure":
            is_clear = self.values >= _MANY and self.features >= _VERY_STRONG
            return "subjects" if is_clear else "category"
        if self.values < _FEW:
            sure, doubtful = np.inf, _VERY_STRONG if is_pure else np.inf
        elif self.values < _MANY:
            sure, doubtful = (_STRONG, _SLIGHT) if is_pure else (np.inf, _STRONG)
        elif is_pure:
            sure, doubtful = _SLIGHT, 0 if self.classes_jump else np.inf
        else:
            # A model can gain about the product of the two likenesses by knowing the subjects.
            sure, doubtful = min(_STRONG, _GAIN / self.classes), min(_CLEAR, _SLIGHT / self.classes)
        if self.features >= sure:
            return "subjects"
        return "doubtful" if self.features >= doubtful else "category"


class Rows:
    """A table's rows, in a random order. ``ranks`` has a row of whole numbers for each feature."""

    def __init__(self, ranks: np.ndarray, y: np.ndarray) -> None:
        varied = np.flatnonzero(np.ptp(ranks, axis=1))
        self._y, self._columns = y, varied[:: 1 + len(varied) // (_MOST_FEATURES + 1)]
        self._values = np.ascontiguousarray(ranks[self._columns].T)
        self._pairs = np.clip(_PAIRS_IN_ALL // len(ranks), _FEWEST_PAIRS, _MOST_PAIRS)
        sums = np.zeros((y.max() + 1, len(self._columns)))
        for at, column in enumerate(self._columns):
            sums[:, at] = np.bincount(y, ranks[column])
        self._means = sums / np.bincount(y).clip(1)[:, None]

    def likeness(self, codes: np.ndarray, kind: Kind, column: int | None = None) -> Likeness:
        """``codes`` number a column's values in their order, and are -1 for a gap.

        If the column is one of the features, ``column`` says which.
        """
        sizes = np.bincount(codes + 1, minlength=2)[1:]
        if len(repeats := sizes[sizes > 1]) < (2 if kind == "id" else _FEWEST):
            return Likeness()
        typical = np.median(repeats)
        counts = (sizes[codes] > 1) & (sizes[codes] <= _OUTSIZE * typical) & (codes >= 0)
        if kind != "id" and counts.mean() < _CLEAR:
            return Likeness()
        classes = _intraclass_correlation(codes[counts], self._y[counts])
        if kind != "id" and not classes:
            return Likeness()
        triples = _triples(codes, sizes, typical, self._pairs)
        own, fellow, neighbour = y = self._y[triples]
        unlike = 1 - np.sum((np.bincount(own) / len(own)) ** 2)
        jumps = _beyond_chance(1.0 * (own != neighbour) - (own != fellow)) > _STRONG * unlike
        values, others = self._values[triples].astype(float), self._columns != column
        if features := _closeness(values[..., others]):
            # Rows of one class are alike if there is anything to learn, which is no evidence.
            features = min(features, _closeness((values - self._means[y])[..., others]))
        return Likeness(len(repeats), classes, features, bool(jumps))


def _closeness(values: np.ndarray) -> float:
    """Say how much closer the first rows of `_triples` are to the second than to the third."""
    near, far = (values[0] - values[1:]) ** 2
    scales = np.maximum(far.mean(axis=0), 2 * values.var(axis=(0, 1)))
    used = scales > 1e-6
    return _beyond_chance(((far - near)[:, used] / scales[used]).sum(axis=1) / max(used.sum(), 1))


def _intraclass_correlation(codes: np.ndarray, y: np.ndarray) -> float:
    """Estimate it from Pearson's chi-squared, and return 0 if that may be chance."""
    width = y.max() + 1
    table = np.bincount(codes * width + y, minlength=(codes.max() + 1) * width).reshape(-1, width)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    values, classes = table.shape
    statistic = len(y) * (np.sum(table**2 / np.outer(table.sum(axis=1), table.sum(axis=0))) - 1)
    freedom = (values - 1) * (classes - 1)
    if not freedom or special.chdtrc(freedom, max(statistic, 0)) > _BY_CHANCE:
        return 0.0
    return float((statistic - freedom) / (classes - 1) / (len(y) - values + 1))


def _triples(codes: np.ndarray, sizes: np.ndarray, typical: float, most: int) -> np.ndarray:
    """Return some rows, for each another with its value, and for each one with the next value.

    No value gives more rows than a typical one has, so that a few common values cannot decide.
    """
    order = np.argsort(codes, kind="stable")[np.sum(codes < 0) :]
    sizes = sizes[sizes > 0]
    starts, value = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(sizes)), sizes)
    turn = np.arange(len(order)) - starts[value]
    places = np.flatnonzero(turn < np.minimum(sizes[value], typical) - 1)
    places = places[:: 1 + len(places) // most]
    beside = np.where(value[places] + 1 < len(sizes), value[places] + 1, value[places] - 1)
    return order[np.array([places, places + 1, starts[beside] + turn[places] % sizes[beside]])]


def _beyond_chance(gains: np.ndarray) -> float:
    """Return the mean gain, or 0 if it may be chance."""
    error = gains.std() / np.sqrt(len(gains))
    return (
        float(gains.mean())
        if len(gains) >= _FEW and gains.mean() > _STANDARD_ERRORS * error
        else 0.0
    )
