"""Learning, from a training file's text, what each column holds and how it is written."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.names import category_key, count, listing, quote
from evoprep.reading.dates import NO_DATES, SHORT_CLOCK, is_date, parse_duration
from evoprep.reading.grid import Grid
from evoprep.reading.identifiers import names_rows
from evoprep.reading.numbers import GAPS, GAPS_AMONG_NUMBERS, is_gap, is_number
from evoprep.reading.scanning import (
    BOUND,
    FAILS,
    GROUPS,
    MARKS,
    PADDED,
    PERCENT,
    Numbers,
    scan_numbers,
)
from evoprep.reading.schema import FEW_CATEGORIES, Column
from evoprep.reading.spellings import are_yes_or_no, truth_key

_FEW_VALUES = 12
_JUDGED = 200  # So many distinct texts show what a column holds.
# A capital letter right after a whole number, as in 12A, makes a code and not a unit.
_WITH_UNIT = re.compile(r"(?!\d+[A-Z]+$)([^A-Za-z]*\d) ?((?:[^\W\d_]|°)[\w/°·^]{0,11}\.?)")

Counts = Mapping[str, int]


class Learnt(NamedTuple):
    column: Column
    values: Any


def filled_counts(grid: Grid, name: str) -> dict[str, int]:
    """Count a column's texts, without those that mark a gap."""
    guess = grid.options.na is None and grid.types.get(name) not in ("text", "category")
    gaps = GAPS if guess else grid.given_gaps
    return {text: rows for text, rows in grid.counts(name).items() if text not in gaps}


def learn_numbers(grid: Grid, names: Sequence[str]) -> dict[str, Learnt]:
    """Read those of the named columns that hold numbers, with or without a unit."""
    gaps = GAPS_AMONG_NUMBERS | {gap.lower() for gap in grid.given_gaps}
    found: dict[str, tuple[Numbers, str]] = {}
    for name, numbers in zip(names, _scan(grid, names, gaps), strict=True):
        if grid.types.get(name) == "number":  # The user's decimal mark does not apply to these.
            fails = sum(FAILS.values()) * numbers.having(FAILS["."])
            numbers = Numbers(numbers.read("."), numbers.flags - (numbers.flags & MARKS) + fails)
        if _holds_numbers(grid, name, numbers, ""):
            are_shares = numbers.all_flags & PERCENT and all(numbers.values[numbers.filled] <= 1)
            found[name] = numbers, "%" if are_shares else ""
        elif unit := _unit(grid, name):
            bare = scan_numbers(grid.raw(name), gaps, unit)
            if _holds_numbers(grid, name, bare, unit):
                found[name] = bare, unit
                grid.notes.append(f"Read {quote(name)} as numbers in {quote(unit)}.")
    # A column that makes sense with only one decimal mark speaks for the doubtful ones.
    marks = {n: _fitting(grid, each) for n, (each, _) in found.items() if each.all_flags & MARKS}
    evident = set(marks.values()) - {".,"}
    if "," in evident:
        grid.notes.append("Read commas in numbers as decimal marks.")
    usual = grid.options.decimal or ("," if evident == {","} else ".")
    learnt = {}
    for name, (numbers, unit) in found.items():
        mark = marks.get(name, usual)
        mark = _settle(grid, name, numbers, evident) if mark == ".," else mark
        learnt[name] = _read(grid, name, numbers, mark, unit)
    return learnt


def _scan(grid: Grid, names: Sequence[str], gaps: Collection[str]) -> Iterator[Numbers]:
    """Read all cells in the order in which they lie, which is fastest, and sort them by column."""
    positions = np.array([grid.columns[name] for name in names], int)[:, None]
    table, shape = scan_numbers(grid.cells, gaps), (len(names), len(grid.lines))
    values, flags = np.empty(shape), np.empty(shape, np.uint8)
    step = 1 + 30_000 // (len(names) + 1)
    for rows in (slice(start, start + step) for start in range(0, len(grid.lines), step)):
        places = grid.places(positions, rows)
        values[:, rows], flags[:, rows] = table.values.take(places), table.flags.take(places)
    return map(Numbers, values, flags)


def _fitting(grid: Grid, numbers: Numbers) -> str:
    """Return the decimal marks with which all cells are numbers."""
    marks = grid.options.decimal or ".,"
    return "".join(mark for mark in marks if not numbers.all_flags & FAILS[mark])


def _read(grid: Grid, name: str, numbers: Numbers, mark: Any, unit: str) -> Learnt:
    grouped = bool(numbers.all_flags & GROUPS[mark])
    values = numbers.read(mark) if grouped else numbers.values
    values[gaps := np.isinf(values)] = np.nan
    yes_no = unit != "%" and bool((gaps | (values == 0) | (values == 1)).all())
    column = Column("number", mark, grouped, unit, yes_no=yes_no)
    if grid.options.na:
        values[np.isin(values, grid.schema({name: column}).gap_numbers(name))] = np.nan
    if grouped and mark == ",":
        column = replace(column, misread_below=_misread_below(values))
    return Learnt(column, values)


def _holds_numbers(grid: Grid, name: str, cells: Numbers, unit: str) -> bool:
    """Tell measurements from codes, and from categories such as 1, 2 and "3+"."""
    is_clear, bare = _fitting(grid, cells) and not cells.all_flags & (BOUND | PADDED), np.False_
    if cells.all_flags & PERCENT:  # Beside "12%", a bare "12" could mean 12 or 0.12.
        bare = cells.filled & ~cells.having(PERCENT) & (cells.values != 0)
        is_clear = is_clear and not bare.any()
    if is_clear:
        return True
    must, numbers, bounds = grid.types.get(name) == "number", cells.filled, cells.having(BOUND)
    if not (must or numbers.any()):
        return False
    texts = np.array([text.removesuffix(unit).rstrip() for text in grid.texts(name)], object)
    fails = (cells.having(FAILS[mark]) for mark in grid.options.decimal or ".,")
    strays = min(fails, key=np.sum) | bare & ~grid.stored(name)
    if widths := set(map(len, texts[cells.having(PADDED)])):
        # Codes such as 044 differ from months such as 04, and from padded measurements.
        counts = Counter(texts[numbers | strays])
        is_even = 2 < min(widths) <= min(map(len, counts))
        if name in grid.options.keep or (is_even and not names_rows(counts, len(texts))):
            return False
    if not (strays | bounds).any():
        return True
    words, exact = list(dict.fromkeys(texts[strays])), texts[numbers & ~bounds]
    distinct = len(set(texts[numbers | strays]))
    measured = len(set(exact)) > max(3, len(exact) / 2)
    few = distinct <= _FEW_VALUES and (strays | bounds).sum() > 2 and not measured
    are_answers = all(is_gap(text) or truth_key(text) is not None for text in set(texts))
    is_scale = name in grid.options.keep if words else few
    if not must and (is_scale or are_answers or not len(exact)):
        return False
    # Codes such as "A17" have digits, and notes such as "ND" or "trace" have none.
    notes = measured and not any(map(str.isdigit, "".join(words)))
    slips = (notes or len(words) <= max(1, distinct / 10)) and 2 * len(words) < distinct
    # If every word is a number, the column has two kinds of decimal mark.
    if words and (must or (slips and not few) or all(map(is_number, words))):
        raise InputError(
            f"Column {quote(name)} should hold numbers, but line {grid.lines[strays][0]} has "
            f"{quote(words[0])}; write it like the others, or give it with --na if it marks a gap"
            + ("." if must else ", or --keep the column as categories.")
        )
    if not words:
        example = grid.where(name, grid.texts(name)[bounds][0])
        grid.notes.append(f"{example} is read as the limit itself ({count(bounds.sum(), 'cell')}).")
    return not words


def _settle(grid: Grid, name: str, numbers: Numbers, evident: set[str]) -> str:
    """Return the decimal mark of a column that makes sense with either."""
    row = np.argmax(numbers.having(MARKS))
    if numbers.flags[row] & GROUPS[","] and not grid.favours_decimal_comma:
        evident = evident | {"."}  # The cell has a point, which is the usual mark.
    if len(evident) != 1:
        raise InputError(
            f"{grid.where(name, grid.texts(name)[row])} could be a fraction or above a thousand; "
            "give the decimal mark with --decimal."
        )
    return min(evident)


def _misread_below(values: np.ndarray) -> float:
    """Return the size below which a fraction is like no training value, but like 1.250 misread."""
    sizes = abs(values[~np.isnan(values)])
    least, fractions = sizes.min(initial=1000), sizes[(sizes > 1) & (sizes % 1 > 0)]
    bound = max(least * (least % 1 == 0), sizes.max(initial=0) // 1000 + 1)
    return float(fractions.min(initial=min(bound, 1000)))


def _measured(grid: Grid, name: str, counts: Counts) -> list[str]:
    """Return some of a column's texts, if they are too varied to be a scale of a few steps."""
    is_varied = len(counts) > min(_FEW_VALUES, max(3, len(grid.lines) / 2))
    texts = [text for text in islice(counts, _JUDGED) if not is_gap(text)]
    return texts if is_varied and name not in grid.options.keep else []


def _unit(grid: Grid, name: str) -> str | None:
    """Return the unit that follows a column's numbers. Refuse measurements in several units."""
    texts = _measured(grid, name, counts := filled_counts(grid, name))
    matches = [m for m in map(_WITH_UNIT.fullmatch, texts) if m and is_number(m[1])]
    units = Counter(match[2] for match in matches)
    if any(map(parse_duration, set(texts) - {match[0] for match in matches})):
        return None
    if len(units) == 1 and len(matches) > len(texts) / 10:
        return next(iter(units))
    spaced = sum(" " in match[0] or not match[1].isdecimal() for match in matches)
    is_muddled = spaced > 0.8 * len(texts) and len(units) <= 4 and not _are_durations(texts)
    if is_muddled and names_rows(counts, len(grid.lines)):
        raise InputError(
            f"Column {quote(name)} has numbers in several units, {listing(units)}; convert them "
            "to one, or --exclude the column."
        )
    return None


def _are_durations(texts: Sequence[str]) -> bool:
    return sum(parse_duration(text) is not None for text in texts) > 0.8 * len(texts)


def time_column(grid: Grid, name: str, counts: Counts) -> Column | None:
    """Return the column if it holds dates or durations."""
    judged = [t for t in islice(counts, _JUDGED) if not is_gap(t) and t.lower() not in NO_DATES]
    dates = sum(counts[text] for text in judged if is_date(text))
    if dates > 0.8 * sum(counts[text] for text in judged):
        return Column("date", order=None if grid.options.dates == "auto" else grid.options.dates)
    if _are_durations(judged) and _measured(grid, name, counts):
        return Column("duration", unit="h:mm" * all(map(SHORT_CLOCK.fullmatch, judged)))
    return None


def learn_times(grid: Grid, name: str, column: Column) -> Learnt:
    if column.kind == "date":
        dates, order = grid.schema({name: column}).dates(name, grid.series(name))
        return Learnt(replace(column, order=order), dates.to_numpy())
    for text in filled_counts(grid, name):
        if is_number(text) and text != "0":
            raise InputError(f"{grid.where(name, text)} has no unit; write it like the others.")
    grid.notes.append(f"Read {quote(name)} as durations, in seconds.")
    return Learnt(column, grid.apply({name: column})[name])


def learn_categories(grid: Grid, name: str, counts: Counts) -> Learnt:
    """Read the counted texts in their commonest spellings. Any other text is a gap."""
    spellings = {text: text for text in counts}
    if grid.types.get(name) != "category" and name not in grid.options.keep:
        spellings = _usual_spellings(grid, name, counts)
    codes = {text: code for code, text in enumerate(sorted(set(spellings.values())))}
    texts, rows = grid.distinct(name)
    coded = np.array([codes[spellings[t]] if t in spellings else -1 for t in texts])[rows]
    values = pd.Categorical.from_codes(coded, dtype=_dtype(*codes), validate=False)
    return Learnt(Column.of_categories(codes), values)


def _usual_spellings(grid: Grid, name: str, counts: Counts) -> dict[str, str]:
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
