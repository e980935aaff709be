"""What exported Python needs besides the schema. It is copied there as source."""

import numpy as np
import pandas as pd

from evoprep.reading.numbers import parse_number
from evoprep.reading.schema import Schema


def read_numbers(texts: list[str]) -> tuple[dict[str, np.ndarray], None]:
    """Read texts with each decimal mark. This stands in for the version that needs Arrow."""
    return {
        mark: np.array([parse_number(text, mark) for text in texts], float) for mark in ".,"
    }, None


def _cells(frame: pd.DataFrame, schema: Schema) -> dict[str, pd.Series]:
    values = schema.apply(schema.found_in(frame))
    return {name: pd.Series(cells, name=name) for name, cells in values.items()}


def _years(dates: pd.Series) -> pd.Series:
    return 1970 + (dates - pd.Timestamp(0).as_unit("s")).dt.days / 365.25


def _among(cells: pd.Series, categories: list[str]) -> pd.Series:
    return cells.isin(categories).astype(float).mask(cells.isna())


def _filled(values: pd.Series, gap: float | None) -> np.ndarray:
    if gap is None and values.isna().any():
        raise ValueError(f"Column {values.name!r} has a gap, and this model has no value for it.")
    return values.to_numpy(float, na_value=np.nan if gap is None else gap)


def _protected_div(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(b == 0, 1.0, np.divide(a, b))
