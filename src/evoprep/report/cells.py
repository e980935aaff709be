"""A table's cells as text, for people and for spreadsheets."""

from typing import Any

import pandas as pd

from evoprep.report.blocks import Table

_FORMULA_STARTS = ("=", "+", "-", "@")


def shown_rows(table: Table) -> list[list[tuple[str, bool]]]:
    """Return each cell's text, and whether it is bold."""
    frame = table.frame
    marks = pd.DataFrame() if table.bold is None else table.bold
    bold = marks.reindex(index=frame.index, columns=frame.columns, fill_value=False).to_numpy(bool)
    specs = [table.formats.get(column) for column in frame.columns]
    return [
        [
            (_shown(value, spec), bool(mark))
            for value, spec, mark in zip(row, specs, marked, strict=True)
        ]
        for row, marked in zip(frame.itertuples(index=False, name=None), bold, strict=True)
    ]


def _shown(value: Any, spec: str | None) -> str:
    if pd.isna(value) is True:
        return "–"
    if pd.api.types.is_bool(value):
        return "yes" if value else "no"
    if not pd.api.types.is_number(value):
        return str(value)
    return format(value, spec or (".4g" if isinstance(value, float) else "")).replace("-", "−")


def numeric_columns(table: Table) -> list[bool]:
    return [pd.api.types.is_any_real_numeric_dtype(dtype) for dtype in table.frame.dtypes]


def spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before text, headers too, that a spreadsheet would run as a formula."""
    safe = frame.astype(object).map(_inert).where(frame.notna())
    return safe.rename(columns=_inert)


def _inert(value: Any) -> Any:
    risky = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value
