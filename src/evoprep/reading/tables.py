"""A user's table as features and labels, with an account of what was done to it."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.core.names import count, fold, listing, placeholder, quote
from evoprep.reading import identifiers
from evoprep.reading.formats import read_grid
from evoprep.reading.grid import Grid
from evoprep.reading.labels import take_labels
from evoprep.reading.layout import check_orientation
from evoprep.reading.learning import (
    Learnt,
    filled_counts,
    learn_categories,
    learn_numbers,
    learn_times,
    time_column,
)
from evoprep.reading.options import Options
from evoprep.reading.schema import PARSED, Column, Schema

logger = logging.getLogger(__name__)

_ID, _UNUSED = "an id or free text", "marked unused by the file"


@dataclass(frozen=True)
class UserTable:
    features: pd.DataFrame  # It has floats, categories and dates, with their gaps.
    labels: pd.Series | None
    groups: pd.Series | None
    notes: list[str]  # They say what was read and dropped.
    warnings: list[str]  # They say what could make a score untrue.
    identifiers: pd.DataFrame  # These columns were dropped as ids, and are text.
    aside: pd.DataFrame  # These columns were asked for apart from the features.
    excluded: pd.DataFrame  # These columns were left out by the user, and are text.
    schema: Schema  # It describes the features and the columns aside.


def read_table(
    path: PathLike,
    target: str | None = None,
    *,
    exclude: str | Sequence[str] = (),
    keep: str | Sequence[str] = (),
    na: str | Sequence[str] | None = None,
    dates: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a table's features and class labels.

    Nothing is imputed or encoded here, since both must be fitted on training rows alone.
    What was read and dropped goes to the ``evoprep`` logger, at level INFO.

    Parameters
    ----------
    path : str or path
        Delimited text, a workbook, JSON Lines, or a Parquet, Feather, ORC, Stata, SPSS, SAS, ARFF,
        KEEL or Orange file.
    target : str, optional
        The column of labels, in any letter case. By default the one that the file declares,
        or the last. Without a header, columns are called ``column_1``, ``column_2`` and so on.
    exclude : str or sequence of str
        Columns to leave out.
    keep : str or sequence of str
        Columns to take as they are written, even if they look like ids.
    na : str or sequence of str, optional
        What marks a gap, besides an empty cell. In text it replaces ``?``, ``NA`` and the like.
    dates : {"auto", "dmy", "mdy"}, optional
        Return dates as ``datetime64`` instead of leaving them out. "dmy" and "mdy" say which
        comes first, day or month, where a column does not show it.
    encoding : str, optional
        The encoding of a text file that is not UTF-8.
    header : bool, optional
        Whether the table has column names. By default its first rows decide.
    decimal : {".", ","}, optional
        The decimal mark. By default the numbers decide.
    sheet : str, optional
        The sheet of a workbook. By default the largest.

    Returns
    -------
    X : pandas.DataFrame
        Numbers as floats and text as categories, with gaps as NaN. Ids, empty columns and
        rows without a label are left out.
    y : pandas.Series
        The labels, as integers if all are whole numbers and as text otherwise.

    Raises
    ------
    ValueError
        If the file cannot be read without guessing. The message names the cause.

    Examples
    --------
    >>> X, y = read_table("patients.csv", target="outcome")
    >>> X.dtypes.astype(str).tolist()
    ['float64', 'float64', 'float64', 'category', 'category']
    """
    dialect = {"encoding": encoding, "header": header, "decimal": decimal, "sheet": sheet}
    choices = {"exclude": exclude, "keep": keep, "na": na, "dates": dates}
    grid = read_grid(path, Options.of(dialect | choices))
    if target is None:
        plausible = (name for name in reversed(grid.columns) if _may_be_target(grid, name))
        target = grid.target or next(plausible, list(grid.columns)[-1])
    table = _interpret(grid, target, None, (), with_dates=dates is not None)
    for warning in table.warnings:
        warnings.warn(warning, stacklevel=2)
    if any(column.decimal == "," for column in table.schema.columns.values()):
        table.features.attrs[PARSED] = True
    return table.features, table.labels


def read_entry(path: PathLike, entry: Mapping[str, Any], aside: Sequence[str] = ()) -> UserTable:
    """Read a table as an entry of the config's ``tables`` says, with some columns ``aside``."""
    grid = read_grid(path, Options.of(entry))
    return _interpret(grid, entry.get("target"), entry.get("groups"), aside, with_dates=True)


def _interpret(
    grid: Grid, target: str | None, groups: str | None, aside: Sequence[str], with_dates: bool
) -> UserTable:
    """Give each column its role and its type. With no ``target`` there are no labels."""
    grid.notes.insert(0, _describe(grid))
    if target is not None:
        check_orientation(grid, str(target))
    target = None if target is None else _column(grid, target)
    groups = None if groups is None else _column(grid, groups)
    apart = [_column(grid, name) for name in aside]
    excluded = [_column(grid, name) for name in grid.options.exclude]
    grid.options = replace(grid.options, keep=[_column(grid, name) for name in grid.options.keep])
    taken = {groups, *excluded, *apart}
    if target is not None and target in taken:
        raise InputError(f"{quote(target)} is the target, so it cannot be excluded or split by.")
    if both := set(excluded) & set(grid.options.keep):
        raise InputError(f"{listing(sorted(both))} cannot be both kept and excluded.")

    labels = None if target is None else take_labels(grid, target)
    others = [name for name in grid.columns if name != target and name not in taken]
    kept, dropped = _features(grid, others, with_dates)
    for reason, names in ({"excluded": excluded} | dropped).items():
        if names:
            grid.notes.append(f"Dropped as {reason}: {listing(names)}.")
    if not kept:
        raise InputError(f"The table has no column to learn from. {' '.join(grid.notes)}")
    features = _frame({name: learnt.values for name, learnt in kept.items()})
    grid.notes.extend(_describe_features(features))
    for note in grid.notes:
        logger.info("%s", note)

    members = None
    if groups is not None:
        members = _complete(grid, groups, _text(grid, groups), "group")
        grid.notes.append(f"{quote(groups)} puts the rows in {count(members.nunique(), 'group')}.")
    ids, left_out = (
        pd.DataFrame({name: grid.texts(name) for name in names}, features.index, dtype="str")
        for names in (dropped[_ID], excluded)
    )
    asked = {name: _aside(grid, name) for name in apart}
    beside = pd.DataFrame({name: learnt.values for name, learnt in asked.items()}, features.index)
    schema = grid.schema({name: learnt.column for name, learnt in (kept | asked).items()})
    notes = grid.notes, grid.warnings
    return UserTable(features, labels, members, *notes, ids, beside, left_out, schema)


def _frame(columns: dict[str, Any]) -> pd.DataFrame:
    """pandas takes a matrix at once, but would check a wide table's columns one by one."""
    if all(values.dtype == float for values in columns.values()):
        return pd.DataFrame(np.array([*columns.values()]).T, columns=list(columns), copy=False)
    return pd.DataFrame(columns)


def _may_be_target(grid: Grid, name: str) -> bool:
    """Pass over empty columns, and the unnamed ones that a remark beside the table makes."""
    fewest = len(grid.lines) / 2 if grid.has_header and name.startswith("column_") else 0
    return name not in grid.unused and len(grid.lines) - grid.counts(name).get("", 0) > fewest


def _column(grid: Grid, wanted: str) -> str:
    wanted = str(wanted)
    if not grid.has_header and wanted.strip().isdecimal():
        wanted = placeholder(int(wanted) - 1)
    if not grid.has_header and fold(wanted) in map(fold, grid.row(0)):
        raise InputError(
            f"{quote(wanted)} is in a first row that looks like data; give --header if it "
            "holds the column names."
        )
    name = grid.find(wanted)
    if f"{name} (2)" in grid.columns or f"{fold(wanted)} (2)" in grid.aliases:
        raise InputError(f"Several columns are called {quote(wanted)}; rename all but one.")
    return name


def _features(
    grid: Grid, names: list[str], with_dates: bool
) -> tuple[dict[str, Learnt], dict[str, list[str]]]:
    """Return the columns that a model may use, and the others' names by reason."""
    keep, rows, first = set(grid.options.keep), len(grid.lines), next(iter(grid.columns))
    reasons = {name: _reason_by_name(grid, name) for name in names if name not in keep}
    numeric = [name for name in names if not reasons.get(name) and _may_hold_numbers(grid, name)]
    numbers = learn_numbers(grid, numeric)
    may_count = first in numbers.keys() - keep and not numbers[first].column.unit
    if may_count and identifiers.numbers_rows(numbers[first].values, grid.has_header):
        reasons[first] = _ID

    kept: dict[str, Learnt] = {}
    dropped: dict[str, list[str]] = {_UNUSED: [], _ID: [], "dates": [], "empty": []}
    for name in names:
        guess = grid.types.get(name) != "category"
        if reason := reasons.get(name):
            dropped[reason].append(name)
        elif name in numbers and not np.isnan(numbers[name].values).all():
            kept[name] = numbers[name]
        elif name in numbers or not (counts := filled_counts(grid, name)):
            dropped["empty"].append(name)
        elif guess and (column := time_column(grid, name, counts)):
            if with_dates or name in keep or column.kind == "duration":
                kept[name] = learn_times(grid, name, column)
            else:
                dropped["dates"].append(name)
        elif guess and name not in keep and identifiers.names_rows(counts, rows):
            dropped[_ID].append(name)
        else:
            kept[name] = learn_categories(grid, name, counts)
    return kept, dropped


def _reason_by_name(grid: Grid, name: str) -> str | None:
    if name in grid.unused:
        return _UNUSED
    named = grid.types.get(name) != "category" and identifiers.is_named_as_id(grid, name)
    is_id = name in grid.row_names or (named and not identifiers.belies_its_name(grid, name))
    return _ID if is_id else None


def _may_hold_numbers(grid: Grid, name: str) -> bool:
    """Declared text stays text, unless it is too varied for that to be of any use."""
    if grid.types.get(name) == "text" and name not in grid.options.keep:
        return identifiers.names_rows(filled_counts(grid, name), len(grid.lines))
    return grid.types.get(name, "number") == "number"


def _text(grid: Grid, name: str) -> pd.Series:
    texts = pd.Series(learn_categories(grid, name, filled_counts(grid, name)).values, name=name)
    return texts.astype("str").where(texts.notna())  # pandas 2 would spell a gap "nan".


def _aside(grid: Grid, name: str) -> Learnt:
    if name not in grid.meanings and (numbers := learn_numbers(grid, [name])):
        column, values = numbers[name]
        if ((values % 1 == 0) & (abs(values) < 2**53)).all():
            values = values.astype("int64")
    elif times := time_column(grid, name, filled_counts(grid, name)):
        column, values = learn_times(grid, name, times)
    else:
        column, values = Column("category"), _text(grid, name)
    return Learnt(column, _complete(grid, name, pd.Series(values)))


def _complete(grid: Grid, name: str, values: pd.Series, noun: str = "value") -> pd.Series:
    if len(lines := grid.lines[values.isna()]):
        raise InputError(f"Line {lines[0]} has no {noun} in column {quote(name)}.")
    return values


def _describe(grid: Grid) -> str:
    rows, columns = len(grid.lines), len(grid.columns)
    header = "with a header" if grid.has_header else "without a header"
    return f"Read {count(rows, 'row')} and {count(columns, 'column')} ({grid.kind}, {header})."


def _describe_features(features: pd.DataFrame) -> list[str]:
    notes = [f"Kept {count(features.select_dtypes(float).shape[1], 'column')} of numbers."]
    for kind, dtype in (("categories", "category"), ("dates", "datetime")):
        if names := list(features.select_dtypes(dtype)):
            notes.append(f"Kept as {kind}: {listing(names)}.")
    gaps = features.isna().sum()
    if gaps.any():
        notes.append(f"Found {count(gaps.sum(), 'gap')}, in {listing(gaps.index[gaps > 0])}.")
    return notes
