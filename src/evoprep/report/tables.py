"""A table as people see it, and builders for the shapes that several pages show."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evoprep.stats.intervals import TIE_DECIMALS, Interval

CREDIT = ("title", "credit", "licence", "doi")


@dataclass(frozen=True)
class Table:
    """A frame and how to show it. The template gives it a name and a caption."""

    frame: pd.DataFrame  # Its index is not shown.
    formats: Mapping[str, str] = field(default_factory=dict)  # By column, such as ".3f".
    floats: str = ".4g"  # The format of all other floats.
    bold: pd.DataFrame | None = None  # True for the cells to stress, labelled like ``frame``.
    # The same without a paper's figures. It is saved as NAME_ours, but not shown.
    ours_alone: pd.DataFrame | None = None
    # The CSV file's names for columns, where programs know them by others than the page shows.
    csv_names: Mapping[str, str] = field(default_factory=dict)

    @property
    def numeric(self) -> list[bool]:
        return [pd.api.types.is_any_real_numeric_dtype(dtype) for dtype in self.frame.dtypes]

    @property
    def cells(self) -> list[list[tuple[str, bool]]]:
        """Each cell's text and whether it is bold, row by row."""
        marks = pd.DataFrame() if self.bold is None else self.bold
        bold = marks.reindex(index=self.frame.index, columns=self.frame.columns, fill_value=False)
        rows = self.frame.itertuples(index=False, name=None)
        return [
            [
                (self._text(value, column), bool(mark))
                for value, column, mark in zip(row, self.frame.columns, marked, strict=True)
            ]
            for row, marked in zip(rows, bold.to_numpy(bool), strict=True)
        ]

    def _text(self, value: Any, column: str) -> str:
        if pd.isna(value) is True:
            return "–"
        if pd.api.types.is_bool(value):
            return "yes" if value else "no"
        if not pd.api.types.is_number(value):
            return str(value)
        return number(value, self.formats.get(column, self.floats * isinstance(value, float)))


def number(value: float, spec: str = "") -> str:
    """Format a number with a true minus sign."""
    return format(value, spec).replace("-", "−")


def p_value(p: float) -> str | None:
    return None if pd.isna(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def titled(frame: pd.DataFrame, titles: Mapping[str, str]) -> pd.DataFrame:
    """Return the columns that ``titles`` names, in its order and under its titles."""
    return frame[list(titles)].rename(columns=titles)


def best_cells(scores: pd.DataFrame, within: str = "column") -> pd.DataFrame:
    """Mark the highest score of each ``column`` or ``row``, and its ties, for ``Table.bold``."""
    rounded, axis = scores.round(TIE_DECIMALS), ("column", "row").index(within)
    return rounded.eq(rounded.max(axis=axis), axis=1 - axis)


def interval_columns(interval: Interval, titles: Sequence[str]) -> dict[str, float]:
    """Spread an interval over three cells of a row."""
    return dict(zip(titles, (interval.estimate, interval.low, interval.high), strict=True))


def described(rows: pd.DataFrame, spec: str = "+.2f", estimate: str = "effect") -> pd.Series:
    """Write each row's estimate, ``low`` and ``high`` in one cell: "+1.20 (+0.40 to +2.00)"."""
    bounds = rows[[estimate, "low", "high"]].to_numpy(float)
    texts = pd.Series([Interval(*row).describe(spec) for row in bounds], rows.index, object)
    return texts.where(rows[estimate].notna())


def joined(rows: pd.DataFrame, columns: Iterable[str] = CREDIT) -> pd.Series:
    """Join each row's texts with full stops, as for a data set's credit. Gaps are skipped."""
    parts = rows.reindex(columns=list(columns)).astype(object).fillna("").to_numpy()
    texts = [". ".join(text.removesuffix(".") for text in row if text) for row in parts]
    return pd.Series(texts, rows.index, object)
