"""New rows for a saved model, read by the schema of its training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.core.names import count, fold, listing, quote, unquote
from evoprep.reading.formats import read_grid
from evoprep.reading.grid import Grid
from evoprep.reading.identifiers import is_named_as_id
from evoprep.reading.numbers import is_gap, is_number
from evoprep.reading.options import Options
from evoprep.reading.scanning import read_numbers
from evoprep.reading.schema import FEW_CATEGORIES, PARSED, Column, Schema


@dataclass(frozen=True)
class NewRows:
    """Each part has one row for each of the file's, even for one whose cells are all empty."""

    features: pd.DataFrame
    copied: pd.DataFrame  # It has the ids and the columns that were asked for, as text.
    labels: pd.Series | None
    notes: list[str]


def read_rows(
    path: PathLike,
    schema: Schema,
    options: Mapping[str, Any],
    copy: Sequence[str] = (),
    target: str | None = None,
    classes: Sequence[Any] = (),
    copy_if_present: Sequence[str] = (),
    needs_all: bool = True,
) -> NewRows:
    """Read the schema's columns. Of the user's ``options``, gap codes add to the schema's own."""
    given = Options.of(options)
    given = replace(given, na=(*schema.na, *(given.na or ())), needed=schema.columns)
    grid = read_grid(path, given)
    present = {*map(fold, grid.columns), *grid.aliases}
    wanted = {name: name if fold(name) in present else unquote(name) for name in schema.columns}
    found = {name: grid.find(each) for name, each in wanted.items() if fold(each) in present}
    if needs_all and (missing := [name for name in wanted if name not in found]):
        raise InputError(
            f"The model needs {listing(missing)}, "
            f"but the table's columns are {listing(grid.columns)}."
        )
    columns = {each: schema.columns[name] for name, each in found.items()}
    if given.dates != "auto":
        columns = {name: replace(column, order=given.dates) for name, column in columns.items()}
    _drop_titles_and_footers(grid, columns)
    values = _values(grid, columns)
    features = {name: values[each] for name, each in found.items()}
    ids = [name for name in grid.columns if name not in columns and is_named_as_id(grid, name)]
    copy = [*copy, *(name for name in copy_if_present if fold(name) in present)]
    copied = {name: pd.array(grid.texts(name), "str") for name in [*ids, *map(grid.find, copy)]}

    lines = np.sort([*grid.lines.tolist(), *grid.empty_lines])
    if empty := grid.empty_lines:
        grid.notes.append(f"Kept {count(len(empty), 'empty row')}, the first on line {empty[0]}.")

    def frame(parts: Mapping[str, Any]) -> pd.DataFrame:
        table = pd.DataFrame(parts, grid.lines).reindex(lines).reset_index(drop=True)
        table.attrs[PARSED] = True
        return table

    labels = None if target is None else frame({target: _labels(grid, target, classes)})[target]
    return NewRows(frame(features), frame(copied).fillna(""), labels, grid.notes + grid.warnings)


def _drop_titles_and_footers(grid: Grid, columns: Mapping[str, Column]) -> None:
    """Judge by the schema the lines that do not look like data, and the last one that does."""
    is_row = ~np.isin(grid.lines, grid.suspects)
    for at in [*np.flatnonzero(is_row)[-1:], *np.flatnonzero(~is_row)]:
        row = dict(enumerate(grid.row(at)))
        cells = {name: row.get(position, "") for name, position in grid.columns.items()}
        cells |= {name: each.get(cells[name], cells[name]) for name, each in grid.meanings.items()}
        filled = [n for n in columns if not is_gap(cells[n]) and cells[n] not in grid.given_gaps]
        known = {column.kind for name, column in columns.items() if column.fits(cells[name])}
        strays = {columns[name].kind for name in filled if not columns[name].fits(cells[name])}
        above = is_row & (grid.lines < grid.lines[at])
        if known & {"category", "date"}:
            is_row[at] = True
        elif is_row[at]:
            # One number may be the sum of those above it by chance.
            is_row[at] = _summaries(grid, cells, above, [np.nansum]) < 2
        elif strays <= {"category"} and (known or (all(cells.values()) and not is_row[at:].any())):
            is_row[at] = not _summaries(grid, cells, above, [np.nansum, np.nanmean])
    has_footer = not is_row[-1]
    grid.skip_rows(dict.fromkeys(np.flatnonzero(~is_row), "which is not a row of data"))
    if not len(grid.lines):
        raise InputError(f"The table has no row of data. {' '.join(grid.notes)}")
    if has_footer:
        grid.empty_lines = [line for line in grid.empty_lines if line < grid.lines[-1]]


def _summaries(grid: Grid, cells: Mapping[str, str], above: np.ndarray, kinds: list[Any]) -> int:
    """Count a line's new numbers, if each of its numbers sums up those above it; else return 0."""
    new = 0
    for name in (name for name, text in cells.items() if is_number(text)):
        texts = [cells[name], *grid.texts(name)[above]]
        readings = [each for each in read_numbers(texts) if np.isfinite(each[1:]).any()]
        # A total may be rounded.
        if not any(np.isclose(x[0], kind(x[1:]), rtol=0.01) for x in readings for kind in kinds):
            return 0
        new += texts[0] not in texts[1:]
    return new


def _values(grid: Grid, columns: dict[str, Column]) -> dict[str, Any]:
    """Apply the schema, and note the categories that it can tell are new."""
    values = grid.apply(columns)
    for name, column in columns.items():
        if column.kind == "category" and column.complete:
            unseen = values[name].cat.categories.difference(column.categories)
            if len(unseen) and len(column.categories) <= FEW_CATEGORIES:
                grid.notes.append(f"In {quote(name)}, the model has never seen {listing(unseen)}.")
    return values


def _labels(grid: Grid, target: str, classes: Sequence[Any]) -> np.ndarray:
    """Return each row's class, or its text if that is no class and no gap."""
    name, known = grid.find(target), {str(label): label for label in classes}
    spelled = grid.apply({name: Column.of_categories(known)})[name].astype(object).fillna("")
    return np.array([known.get(t, np.nan if is_gap(t) else t) for t in spelled], object)
