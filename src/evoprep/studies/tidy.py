"""Views of tidy files that any study can use. A study's own are in its ``scores.py``."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

Frames = Mapping[str, pd.DataFrame]


def rows_where(frame: pd.DataFrame, **values: object) -> pd.DataFrame:
    return frame[np.logical_and.reduce([frame[key] == value for key, value in values.items()])]
