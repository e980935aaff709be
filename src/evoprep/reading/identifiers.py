"""Columns that name a row rather than describe it."""

import re
from collections.abc import Mapping

import numpy as np

from evoprep.reading.grid import Grid
from evoprep.reading.layout import ROW_NAMES

_ID = "(id|uuid|guid|identifier|mrn)"
_UNIT = "(patient|subject|participant|person|sample|record|case|customer|user)"
_ID_WORD = re.compile(rf"^{_ID}\b|\b{_ID}$")
# These name rows in most tables, but "subject" may also be maths or history.
_LIKELY_ID = re.compile(rf"{_UNIT} ?(id|no|nr|number|code|name)?|name")
_ROW_NUMBER = re.compile(r"row ?(names?|no|number)?|index|no|nr|")  # "#" has no words
_FRACTION = re.compile(r"-?[0-9]*[.,]0*[1-9][0-9]*")
_WORD = re.compile(r"[^\W_]+?(?:(?<=[a-z])(?=[A-Z])|(?![^\W_]))")  # also within camelCase
_MANY = 20


def _words(name: str) -> str:
    return " ".join(_WORD.findall(name)).lower()


def _is_varied(grid: Grid, name: str) -> bool:
    return len(grid.counts(name)) > min(_MANY / 2, len(grid.lines) - 1)


def is_named_as_id(grid: Grid, name: str) -> bool:
    """Judge a column by its name, and by its values where the name leaves a doubt."""
    words = _words(name)
    if name in (ROW_NAMES, "Unnamed: 0") or name in grid.row_names or _ID_WORD.search(words):
        return True
    if _LIKELY_ID.fullmatch(words):
        return _is_varied(grid, name)
    if name != next(iter(grid.columns)) or not _ROW_NUMBER.fullmatch(words):
        return False
    return sum(map(str.isdecimal, grid.counts(name))) == len(grid.lines)


def belies_its_name(grid: Grid, name: str) -> bool:
    """Say whether a supposed id holds measurements, or a few codes such as those of regions."""
    if 2 * sum(1 for text in grid.counts(name) if _FRACTION.fullmatch(text)) > len(
        grid.counts(name)
    ):
        return True
    return not _is_varied(grid, name) and not re.fullmatch(rf"({_UNIT} )?{_ID}", _words(name))


def numbers_rows(values: np.ndarray, has_header: bool) -> bool:
    """Say whether a first column counts the rows or, having no name, holds long serial numbers."""
    if len(values) < _MANY or (values % 1 != 0).any():
        return False
    steps = np.diff(values)
    if values[0] in (0, 1) and (steps == 1).all():
        return True
    # Measurements come in no order, or sorted within each of a few classes.
    serial = np.median(steps) == 1 or ((steps > 0).mean() > 0.7 and (steps < 0).sum() > _MANY / 2)
    return not has_header and values.min() >= 10_000 and bool(serial)


def names_rows(counts: Mapping[str, int], rows: int) -> bool:
    """Say whether text is too varied to be categories."""
    if len(counts) < _MANY:
        return len(counts) == rows >= _MANY / 2
    return len(counts) > sum(counts.values()) * (0.9 if len(counts) < 1000 else 0.5)
