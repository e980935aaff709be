"""Features: the rules, which JSON can hold, that turn a user's columns into numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.names import distinct_names, quote
from evoprep.reading.schema import Column

Kind = Literal["number", "category", "other", "gap", "year", "month", "weekday"]
DATE_PARTS: tuple[Kind, ...] = ("year", "month", "weekday")
DAYS_PER_YEAR = 365.25
UNSEEN = "\0"  # It stands for any category that a model does not hold.
_MOST_NAMED = 4


@dataclass(frozen=True)
class Feature:
    """One number for each row, from one column.

    number    the cell
    category  1 if the cell is one of ``categories``, else 0
    other     1 if it is none of them, else 0
    gap       1 if it is empty, else 0
    year      1970 plus the whole days since 1970-01-01, divided by 365.25
    month     1 to 12
    weekday   1 for Monday to 7 for Sunday
    """

    column: str
    kind: Kind = "number"
    fill: float = 0.0  # An empty cell gets this value, unless the kind is "gap".
    categories: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.name_for(self.column)

    def name_for(self, column: str) -> str:
        """Return what formulas call this feature if its column has that name."""
        if self.kind == "category":
            more = len(self.categories) - _MOST_NAMED
            named = [*self.categories[:_MOST_NAMED], *[f"{more} more"] * (more > 0)]
            return f"{column}={'|'.join(named)}"
        endings = {"number": "", "other": " is rare", "gap": " is missing"}
        return column + endings.get(self.kind, f" ({self.kind})")

    def suits(self, column: Column) -> bool:
        if self.kind in ("category", "other"):
            is_known = set() < set(self.categories) <= set(column.categories)
            return column.kind == "category" and is_known
        kinds = ("date",) if self.kind in DATE_PARTS else ("number", "duration")
        return self.kind == "gap" or column.kind in kinds

    def values(self, cells: Any) -> np.ndarray:
        """Return the feature's value in each of the cells, which come from ``Schema.apply``."""
        gaps = pd.isna(getattr(cells, "array", cells))
        if np.isnan(self.fill) and gaps.any():
            raise InputError(f"{quote(self.column)} has NaN; fit the model again to allow gaps.")
        match self.kind:
            case "gap":
                return gaps.astype(float)
            case "category" | "other":
                # Looking up the codes takes a tenth of the time of pandas' isin.
                named, texts = set(self.categories), cells.array.categories.tolist()
                is_named = np.array([text in named for text in [*texts, None]])
                cells = is_named[cells.array.codes] == (self.kind == "category")
            case "year":
                cells = 1970 + (cells - pd.Timestamp(0).as_unit("s")).dt.days / DAYS_PER_YEAR
            case "month":
                cells = cells.dt.month
            case "weekday":
                cells = cells.dt.day_of_week + 1
        return np.where(gaps, self.fill, np.asarray(cells, float))


def encode(cells: Mapping[str, Any], features: Sequence[Feature], rows: int) -> np.ndarray:
    """Return a column for each feature. Those whose cells are not given stay zero."""
    X = np.zeros((rows, len(features)), order="F")
    for position, feature in enumerate(features):
        if feature.column in cells:
            X[:, position] = feature.values(cells[feature.column])
    return X


def first_day(years: float) -> np.datetime64:
    """Return the first date whose feature "year" reaches a value, but for rounding errors."""
    return np.datetime64(int(np.ceil((years - 1970) * DAYS_PER_YEAR - 1e-8)), "D")


def categories_of(features: Iterable[Feature]) -> dict[str, set[str]]:
    """Return, for each of the features' columns, the categories that they name."""
    named: dict[str, set[str]] = {}
    for feature in features:
        named.setdefault(feature.column, set()).update(feature.categories)
    return named


def feature_names(features: Iterable[Feature]) -> list[str]:
    return distinct_names([feature.name for feature in features])


def source_columns(features: Iterable[Feature]) -> list[str]:
    return list(dict.fromkeys(feature.column for feature in features))
