"""What exported Python needs besides the library's own code. It is copied there as source."""

import numpy as np

from evoprep.reading.numbers import parse_number


def read_numbers(texts: list[str]) -> np.ndarray:
    """Read texts with each decimal mark. This stands in for the version that needs Arrow."""
    return np.array([[parse_number(text, mark) for text in texts] for mark in ".,"], float)


def _table(rows: int, *columns: np.ndarray | float) -> np.ndarray:
    return np.reshape([np.broadcast_to(each, rows) for each in columns], (len(columns), rows)).T


def _protected_div(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(b == 0, 1.0, np.divide(a, b))
