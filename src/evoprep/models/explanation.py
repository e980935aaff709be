"""What a model knows of its training rows' values, and how far each column moves its scores."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import pandas as pd

from evoprep.core.names import count, quote
from evoprep.models.features import Feature
from evoprep.models.terms import knots

if TYPE_CHECKING:
    from evoprep.models.model import Model

_STEPS = 20
_FEWEST_ROWS = 20  # With fewer rows, only single values are judged, not the column as a whole.


def levels(steps: int = _STEPS) -> list[float]:
    """Return the levels of a range's quantiles. Format 2 stored those of a single step."""
    return [0, 0.01, *np.linspace(0, 1, steps + 1)[1:-1], 0.99, 1]


def training_ranges(
    features: Sequence[Feature], X: np.ndarray, read: Iterable[int]
) -> dict[str, list[float]]:
    """Return the quantiles of the columns behind the features that are read, dates as years."""
    columns, ranges = {features[at].column for at in read}, {}
    for at, feature in enumerate(features):
        is_wanted = feature.column in columns and feature.kind in ("number", "year")
        if is_wanted and len(values := np.sort(X[~np.isnan(X[:, at]), at])):
            places = np.round(np.multiply(levels(), len(values) - 1)).astype(int)
            ranges[feature.column] = values[places].tolist()
    return ranges


class Spread(NamedTuple):
    """What a model knows of the values of a column of numbers, or of dates as years."""

    values: np.ndarray  # They are its quantiles or, if none were stored, its median and knots.
    knots: dict[float, bool]
    is_whole: bool

    @classmethod
    def of(cls, model: "Model", name: str) -> Self:
        column, features = model.schema.columns[name], model.features
        at = next(
            (p for p in model.positions(name) if features[p].kind in ("number", "year")), None
        )
        median = 2000.0 if at is None else np.nan_to_num(features[at].fill)
        terms = (model.formula.terms[term] for term in model.formula.terms_reading([at]))
        bends, is_date = knots(terms, at), column.kind == "date"
        if stored := model.ranges.get(name):
            is_whole = not is_date and all(each % 1 == 0 or each == median for each in stored)
            return cls(np.array(stored), bends, is_whole)
        near = [median - 0.5, median + 0.5] if is_date else [0, 1] * (median in (0, 1))
        return cls(np.unique([median, *near, *bends]), bends, column.yes_no)


def beyond_training(
    values: Mapping[str, np.ndarray], ranges: Mapping[str, Sequence[float]]
) -> Iterator[str]:
    """Warn of values far outside the training range, or of a column that has mostly moved."""
    for name in (name for name in ranges if isinstance(values.get(name), np.ndarray)):
        least, low, *_, high, most = ranges[name]
        cells = pd.Series(values[name]).dropna()
        reach = (most - least) / 2
        odd = cells[~cells.between(least - reach, most + reach)]
        where = f"far outside its training range ({least:g} to {most:g})"
        unusual = cells[~cells.between(low, high)]
        if len(cells) >= _FEWEST_ROWS and len(odd) < len(cells) / 2 <= len(unusual):
            odd = unusual
            where = f"outside the middle 98% of its training values ({low:g} to {high:g})"
        if len(odd):
            yield (
                f"{quote(name)} is {where} in {len(odd):,} of {count(len(values[name]), 'row')}, "
                f"such as {odd.iloc[0]:g}. Check its unit before you trust those predictions."
            )


def contributions(model: "Model", X: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each column with how far it moves the classes' scores from those at its usual value.

    That value is the median, or the commonest category. Each row's changes add up to zero.
    """
    for name in model.columns:
        part = model.formula.part(own := model.positions(name))
        actual, cells = part.scores(X), X[:, own]
        X[:, own] = [model.features[at].fill for at in own]
        change, X[:, own] = actual - part.scores(X), cells
        yield name, change - change.mean(axis=1, keepdims=True)
