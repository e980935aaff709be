"""Features: the rules, which JSON can hold, that turn a user's columns into numbers."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.names import category_key, distinct_names, quote

# What a column holds: numbers (None), dates, or the categories that training saw.
Contents = Literal["date"] | list[str] | None
Kind = Literal["number", "category", "other", "gap", "year", "month", "weekday"]
DATE_PARTS: tuple[Kind, ...] = ("year", "month", "weekday")
DAYS_PER_YEAR = 365.25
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

    def values(self, cells: Any) -> np.ndarray:
        """Return the feature's value in each of the cells, which come from ``typed``."""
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


def typed(cells: pd.Series, contents: Contents) -> Any:
    """Return a column as an array of floats, as dates, or as categories in training's spelling."""
    if isinstance(contents, list):
        exact, cells = set(contents), as_categories(cells)
        if exact.issuperset(cells.cat.categories.tolist()):
            return cells
        known = {category_key(text): text for text in reversed(contents)}
        spelled = {
            text: text if text in exact else known.get(category_key(text.strip()), text)
            for text in cells.cat.categories
        }
        return cells.map(spelled).astype("category")
    try:
        if contents == "date":
            return pd.to_datetime(cells, format="ISO8601", utc=True).dt.tz_localize(None)
        numbers = cells.to_numpy(float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        wanted = "dates such as 2024-12-31" if contents else "numbers"
        cause = str(error).splitlines()[0].partition(". You might")[0]
        raise InputError(f"Column {quote(cells.name)} should hold {wanted}: {cause}.") from None
    if np.isinf(numbers).any():
        raise InputError(f"Column {quote(cells.name)} contains infinity; make those cells gaps.")
    return numbers


def as_categories(cells: pd.Series) -> pd.Series:
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.astype("string")
    elif cells.cat.categories.inferred_type == "string" and not cells.cat.ordered:
        return cells
    return cells.astype("category").map(str, na_action="ignore").astype("category")


def encode(
    table: pd.DataFrame, columns: Mapping[str, Contents], features: Sequence[Feature]
) -> np.ndarray:
    """Return a column for each feature. Those of columns that are not listed stay zero."""
    cells = {name: typed(table[name], contents) for name, contents in columns.items()}
    X = np.zeros((len(table), len(features)), order="F")
    for position, feature in enumerate(features):
        if feature.column in cells:
            X[:, position] = feature.values(cells[feature.column])
    return X


def feature_names(features: Iterable[Feature]) -> list[str]:
    return distinct_names([feature.name for feature in features])


def source_columns(features: Iterable[Feature]) -> list[str]:
    return list(dict.fromkeys(feature.column for feature in features))
