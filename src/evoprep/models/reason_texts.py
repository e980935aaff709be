"""Reasons as words. The Python export copies this, so it needs only NumPy and pandas."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

REASONS = ["reason_1", "reason_2", "reason_3"]
NO_REASON = "no single value explains this"


def reason_table(strengths: np.ndarray, cells: Mapping[str, Any], flagged: Any) -> pd.DataFrame:
    """Name each row's strongest cells. ``strengths`` has a column for each of ``cells``."""
    texts = np.full((len(strengths), len(REASONS)), "", dtype=object)
    texts[flagged, 0] = NO_REASON
    strongest = np.argsort(-strengths, axis=1, kind="stable")[:, : len(REASONS)]
    for at, name in enumerate(cells):
        rows, places = np.nonzero((strongest == at) & (strengths[:, [at]] > 0))
        codes, values = pd.factorize(pd.Series(cells[name]).iloc[rows])
        if values.dtype.kind == "f":
            values = [f"{value + 0.0:.15g}" for value in values.tolist()]
        elif values.dtype.kind == "M":
            values = values.strftime("%Y-%m-%d")
        named = np.array([*(f"{name} = {value}" for value in values), f"{name} is empty"], object)
        texts[rows, places] = named[codes]
    return pd.DataFrame(texts, columns=REASONS)
