"""Learning, from a training file's text, what each column holds and how it is written."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evoprep.core.errors import InputError
from evoprep.core.names import category_key, count, listing, quote
from evoprep.reading.dates import NO_DATES, SHORT_CLOCK, is_date, parse_duration
from evoprep.reading.grid import CELLS_PER_BLOCK, TEXT, Grid
from evoprep.reading.identifiers import names_rows
from evoprep.reading.numbers import GAPS, GAPS_AMONG_NUMBERS, is_gap, is_number, read_numbers
from evoprep.reading.schema import FEW_CATEGORIES, Column, Schema
from evoprep.reading.spellings import are_yes_or_no, matcher, truth_key

_FEW_VALUES = 12
_JUDGED = 200  # So many distinct texts show what a column holds.
# A capital letter right after a whole number, as in 12A, makes a code and not a unit.
_WITH_UNIT = re.compile(r"(?!\d+[A-Z]+$)([^A-Za-z]*\d) ?((?:[^\W\d_]|°)[\w/°·^]{0,11}\.?)")


class Learnt(NamedTuple):
    column: Column
    values: Any


def numeric_columns(grid: Grid, names: Sequence[str]) -> dict[str, Learnt]:
    """Read those of the named columns that hold numbers, with or without a unit."""
    readings: dict[str, dict[str, Learnt]] = {}
    step = max(1, CELLS_PER_BLOCK // len(grid.lines))
    for start in range(0, len(names), step):
        readings |= _readings(grid, names[start : start + step], "")
    for name in names:
        if name not in readings and (unit := _unit(grid, name)):
            bare = pc.replace_substring_regex(grid.cells[name], rf" ?\Q{unit}\E$", "")
            readings |= _readings(replace(grid, cells={name: bare}), [name], unit)
            grid.notes += [f"Read {quote(name)} as numbers in {quote(unit)}."] * (name in readings)
    # A column that makes sense with only one decimal mark speaks for the doubtful ones.
    evident = {mark for marks in readings.values() if len(marks) == 1 for mark in marks} - {""}
    if "," in evident:
        grid.notes.append("Read commas in numbers as decimal marks.")
    return {name: _settled(grid, name, marks, evident) for name, marks in readings.items()}


def _readings(grid: Grid, names: Sequence[str], unit: str) -> dict[str, dict[str, Learnt]]:
    """Return each column's reading by the decimal marks that fit it; "" if it needs no mark.

    Many columns are read as one, since each call into Arrow costs as much as a thousand cells.
    """
    cells = pa.concat_arrays([part for name in names for part in grid.cells[name].chunks])
    shape = len(names), len(grid.lines)
    marks = pa.array(GAPS_AMONG_NUMBERS | {gap.lower() for gap in grid.given_gaps}, TEXT)
    gaps = np.reshape(pc.is_in(pc.utf8_lower(cells), marks), shape)
    stored = np.zeros(shape, bool)
    for at, name in enumerate(names):
        stored[at] = grid.stored_numbers.get(name, grid.types.get(name) == "number")
    values, bounds = read_numbers(cells)
    values = {mark: read.reshape(shape) for mark, read in values.items()}
    values[","] = np.where(stored, values["."], values[","])
    found = ~gaps & ~(np.isnan(values["."]) & np.isnan(values[","]))
    bounds = found & bounds.reshape(shape)
    percent = found & np.reshape(pc.ends_with(cells, "%"), shape)
    # Beside "12%", a bare "12" could mean 12 or 0.12.
    bare = percent.any(axis=1, keepdims=True) & ~percent & ~stored & (values["."] != 0)
    strays = {
        mark: ~gaps & (bare | np.isnan(values[mark])) for mark in grid.options.decimal or ".,"
    }
    fits = {mark: ~stray.any(axis=1) for mark, stray in strays.items()}
    unmarked = (gaps | (values["."] == values[","])).all(axis=1)
    values = {mark: np.where(gaps | np.isinf(read), np.nan, read) for mark, read in values.items()}
    doubtful = abs(values["."] - values[","]) > 0
    has_point = np.reshape(pc.match_substring(cells, "."), shape)
    grouped = {".": (doubtful & ~has_point).any(axis=1), ",": (doubtful & has_point).any(axis=1)}
    padded = (found & np.reshape(pc.starts_with(cells, "0"), shape) & (values["."] >= 1)).any(1)
    yes_no = (gaps | np.isin(values["."], (0, 1))).all(axis=1) & ~percent.any(axis=1)
    shares = percent.any(axis=1) & ~(np.fmin(*values.values()) > 1).any(axis=1)

    readings = {}
    for at, (name, bounded) in enumerate(zip(names, bounds.any(axis=1), strict=True)):
        fitting = [mark for mark in fits if fits[mark][at]]
        if padded[at] and _holds_codes(grid, name):
            continue
        if bounded or not fitting:
            stray = min((stray[at] for stray in strays.values()), key=np.sum)
            if not _holds_numbers(grid, name, found[at], stray, bounds[at]):
                continue
        column = Column(unit="%" if shares[at] else unit, yes_no=bool(yes_no[at]))
        readings[name] = {"": Learnt(column, values["."][at])}
        if not unmarked[at]:
            columns = {m: replace(column, grouped=bool(grouped[m][at])) for m in fitting}
            readings[name] = {mark: Learnt(columns[mark], values[mark][at]) for mark in fitting}
    return readings


def _holds_codes(grid: Grid, name: str) -> bool:
    """Tell codes such as 044 from months such as 04, and from padded measurements."""
    counts = {text: rows for text, rows in filled_counts(grid, name).items() if not is_gap(text)}
    widths = [len(text) for text in counts if re.fullmatch("0[0-9]+", text)]
    if name in grid.options.keep or not widths:
        return bool(widths)
    return 2 < min(widths) <= min(map(len, counts)) and not names_rows(counts, len(grid.lines))


def _holds_numbers(
    grid: Grid, name: str, numbers: np.ndarray, strays: np.ndarray, bounds: np.ndarray
) -> bool:
    """Tell measurements from codes, and from categories such as 1, 2 and "3+"."""
    must = grid.types.get(name) == "number"
    if not must and not (numbers & ~bounds).any():
        return False
    cells = grid.cells[name]
    words = cells.filter(strays).unique().to_pylist()
    if not must and all(is_gap(text) or truth_key(text) is not None for text in grid.counts(name)):
        return False
    distinct, exact = len(cells.filter(numbers | strays).unique()), cells.filter(numbers & ~bounds)
    measured = len(exact.unique()) > max(3, len(exact) / 2)
    few = distinct <= _FEW_VALUES and (strays | bounds).sum() > 2 and not measured
    # Codes such as "A17" have digits, and notes such as "ND" or "trace" have none.
    notes = measured and not any(map(str.isdigit, "".join(words)))
    slips = (notes or len(words) <= max(1, distinct / 10)) and 2 * len(words) < distinct
    muddled = words and all(map(is_number, words))  # They have two kinds of decimal mark.
    if not must and (name in grid.options.keep if words else few):
        return False
    if words and (must or muddled or (slips and not few)):
        raise InputError(
            f"Column {quote(name)} should hold numbers, but line {grid.lines[strays][0]} has "
            f"{quote(words[0])}; write it like the others, or give it with --na if it marks a gap"
            + ("." if must else ", or --keep the column as categories.")
        )
    if not words:
        example = grid.where(name, cells[bounds.argmax()].as_py())
        grid.notes.append(f"{example} is read as the limit itself ({count(bounds.sum(), 'cell')}).")
    return not words


def _settled(grid: Grid, name: str, marks: dict[str, Learnt], evident: set[str]) -> Learnt:
    if len(marks) > 1:
        differs = np.abs(marks["."].values - marks[","].values) > 0
        doubtful = grid.cells[name][differs.argmax()].as_py()
        if "." in doubtful and not grid.favours_decimal_comma:
            evident = evident | {"."}
        if len(evident) != 1:
            raise InputError(
                f"{grid.where(name, doubtful)} could be a fraction or above a thousand; "
                "give the decimal mark with --decimal."
            )
    mark = next(iter(marks if len(marks) == 1 else evident))
    column, values = marks[mark]
    if (mark or grid.options.decimal or "".join(evident)) == ",":
        column = replace(column, decimal=",")
    if grid.options.na:
        codes = schema_of(grid, {name: column}).gap_numbers(name)
        values = np.where(np.isin(values, codes), np.nan, values)
    if column.grouped and column.decimal == ",":
        column = replace(column, misread_below=_misread_below(values))
    return Learnt(column, values)


def _misread_below(values: np.ndarray) -> float:
    """Return the size below which a fraction is like no training value, but like 1.250 misread."""
    sizes = abs(values[~np.isnan(values)])
    least, fractions = sizes.min(initial=1000), sizes[(sizes > 1) & (sizes % 1 > 0)]
    bound = max(least * (least % 1 == 0), sizes.max(initial=0) // 1000 + 1)
    return float(fractions.min(initial=min(bound, 1000)))


def _measured(grid: Grid, name: str) -> list[str]:
    """Return some of a column's texts, if they are too varied to be a scale of a few steps."""
    counts = filled_counts(grid, name)
    is_varied = len(counts) > min(_FEW_VALUES, max(3, len(grid.lines) / 2))
    texts = [text for text in list(counts)[:_JUDGED] if not is_gap(text)]
    return texts if is_varied and name not in grid.options.keep else []


def _unit(grid: Grid, name: str) -> str | None:
    """Return the unit that follows a column's numbers. Refuse measurements in several units."""
    texts = _measured(grid, name)
    matches = [m for m in map(_WITH_UNIT.fullmatch, texts) if m and is_number(m[1])]
    units = Counter(match[2] for match in matches)
    if any(map(parse_duration, set(texts) - {match[0] for match in matches})):
        return None
    if len(units) == 1 and len(matches) > len(texts) / 10:
        return next(iter(units))
    spaced = sum(" " in match[0] or not match[1].isdecimal() for match in matches)
    is_muddled = spaced > 0.8 * len(texts) and len(units) <= 4 and not _are_durations(texts)
    if is_muddled and names_rows(filled_counts(grid, name), len(grid.lines)):
        raise InputError(
            f"Column {quote(name)} has numbers in several units, {listing(units)}; convert them "
            "to one, or --exclude the column."
        )
    return None


def _are_durations(texts: Sequence[str]) -> bool:
    return sum(parse_duration(text) is not None for text in texts) > 0.8 * len(texts)


def time_column(grid: Grid, name: str, counts: Mapping[str, int]) -> Column | None:
    """Return the column if it holds dates or durations."""
    judged = [text for text in list(counts)[:_JUDGED] if not is_gap(text)]
    judged = [text for text in judged if text.lower() not in NO_DATES]
    dates = sum(counts[text] for text in judged if is_date(text))
    if dates > 0.8 * sum(counts[text] for text in judged):
        return Column("date", order=None if grid.options.dates == "auto" else grid.options.dates)
    if _are_durations(judged) and _measured(grid, name):
        return Column("duration", unit="h:mm" * all(map(SHORT_CLOCK.fullmatch, judged)))
    return None


def read_times(grid: Grid, name: str, column: Column) -> Learnt:
    schema, cells = schema_of(grid, {name: column}), series(grid, name)
    if column.kind == "duration":
        bare = (text for text in filled_counts(grid, name) if is_number(text) and text != "0")
        if text := next(bare, None):
            raise InputError(f"{grid.where(name, text)} has no unit; write it like the others.")
        grid.notes.append(f"Read {quote(name)} as durations, in seconds.")
        return Learnt(column, schema.apply(cells.to_frame())[name])
    dates, order = schema.dates(name, cells)
    return Learnt(replace(column, order=order), dates.to_numpy())


def schema_of(grid: Grid, columns: dict[str, Column]) -> Schema:
    return Schema(columns, tuple(grid.options.na or ()))


def series(grid: Grid, name: str, with_numbers: bool = False) -> pd.Series:
    """Return a column's text by line, or with floats where the file itself holds numbers."""
    cells = pd.Series(pd.array(grid.cells[name], "str"), pd.Index(grid.lines, name="line"))
    filled = cells != ""
    stored = filled & grid.stored_numbers.get(name, grid.types.get(name) == "number")
    if with_numbers and stored.any():
        numbers = cells.where(stored).astype(float).replace([np.inf, -np.inf], np.nan)
        cells = numbers if stored.equals(filled) else cells.astype(object).mask(stored, numbers)
    return cells.rename(name)


def filled_counts(grid: Grid, name: str) -> dict[str, int]:
    """Count a column's texts, without those that mark a gap."""
    guess = grid.options.na is None and grid.types.get(name) not in ("text", "category")
    gaps = GAPS if guess else grid.given_gaps
    return {text: rows for text, rows in grid.counts(name).items() if text not in gaps}


def as_known(grid: Grid, name: str, known: Collection[str]) -> dict[str, str]:
    """Map each text to the known category that it spells, or else to itself. Gaps are left out."""
    match, gaps = matcher(known, are_yes_or_no(known)), (GAPS | grid.given_gaps) - set(known)
    return {text: match(text) or text for text in grid.counts(name) if text not in gaps}


def categories(grid: Grid, name: str, counts: Mapping[str, int]) -> pd.Categorical:
    """Return the counted texts in their commonest spellings. Any other text is a gap."""
    spellings = {text: text for text in counts}
    if grid.types.get(name) != "category" and name not in grid.options.keep:
        spellings = _usual_spellings(grid, name, counts)
    codes = {text: code for code, text in enumerate(sorted(set(spellings.values())))}
    coded = grid.recode(name, {text: codes[usual] for text, usual in spellings.items()}, int, -1)
    return pd.Categorical.from_codes(coded, dtype=_dtype(*codes), validate=False)


def _usual_spellings(grid: Grid, name: str, counts: Mapping[str, int]) -> dict[str, str]:
    usual: dict[str | int, str] = {}
    yes_no, spellings = are_yes_or_no(counts), {}
    for text in sorted(counts, key=lambda text: (-counts[text], len(text), text.swapcase())):
        truth = truth_key(text) if yes_no else None
        spellings[text] = usual.setdefault(category_key(text) if truth is None else truth, text)
    if merged := {text: other for text, other in spellings.items() if text != other}:
        what = f"read {listing(merged)} as {listing(dict.fromkeys(merged.values()))}"
        if len(usual) > FEW_CATEGORIES:  # So many values may be private, and notes are published.
            what = f"merged {count(len(merged), 'spelling')} with commoner ones"
        grid.notes.append(f"In {quote(name)}, {what}; --keep leaves a column's spellings apart.")
    return spellings


@lru_cache(16)  # A type is slow to make, and a wide table's columns share a few.
def _dtype(*texts: str) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(texts, dtype="str"))
