"""Cells that a spreadsheet reads as text, whatever a user's names hold."""

from typing import Any

import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@")


def spreadsheet_safe(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before text, headers too, that a spreadsheet would run as a formula."""
    safe = frame.astype(object).map(_inert).where(frame.notna())
    return safe.rename(columns=_inert)


def _inert(value: Any) -> Any:
    risky = isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS)
    return f"'{value}" if risky else value
