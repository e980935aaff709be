"""JSON Lines. Arrow's reader would refuse a column with both numbers and words, such as "NA"."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from typing import Any

from evoprep.core.errors import InputError
from evoprep.core.names import listing, tidy
from evoprep.reading.grid import Grid, packed
from evoprep.reading.limits import check_shape
from evoprep.reading.options import Options
from evoprep.reading.scanning import as_cell

_START = re.compile(r'\s*(\[\s*[{\[]|\{\s*")')
_REMARK = re.compile(r"\s*($|#|//|```)")
_NOT_LINES = "is JSON, but not one flat record a line; save the table as JSON Lines or .csv."


def is_json(lines: Sequence[str]) -> bool:
    return _START.match("".join(filterfalse(_REMARK.match, lines[:20]))) is not None


def read_records(lines: Sequence[str], options: Options) -> Grid:
    is_nested: dict[str, bool] = {}
    for length, (_, record) in enumerate(_records(lines), 1):
        for name, value in record.items():
            is_nested[name] = is_nested.get(name) or type(value) in (list, dict)
        check_shape(length, len(is_nested))
    if not (flat := [name for name in is_nested if not is_nested[name]]):
        raise InputError(f"The file {_NOT_LINES}")
    rows = {line: packed(map(as_cell, map(record.get, flat))) for line, record in _records(lines)}
    grid = Grid.of(rows, "JSON Lines", options)
    grid.name_columns(list(map(tidy, flat)))
    if nested := [name for name in is_nested if is_nested[name]]:
        grid.notes.append(f"Dropped as lists or records: {listing(nested)}.")
    return grid


def _records(lines: Sequence[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    for line, text in enumerate(lines, 1):
        try:
            if not _REMARK.match(text):
                yield line, {**json.loads(text)}
        except (ValueError, TypeError, RecursionError):
            raise InputError(f"At line {line}, the file {_NOT_LINES}") from None
