"""What each column is, and how its cells become values.

A schema is learnt once, from the training file or frame. It is stored in the model, and applied to
every row that the model meets afterwards.
"""

import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_numeric_dtype

from evoprep.core.errors import InputError
from evoprep.core.names import find_column, listing, quote, tidy
from evoprep.reading.dates import NO_DATES, SHORT_CLOCK, is_date, parse_date, parse_duration
from evoprep.reading.numbers import GAPS, GAPS_AMONG_NUMBERS, gap_marks, parse_number
from evoprep.reading.scanning import read_numbers
from evoprep.reading.spellings import are_yes_or_no, matcher, number_key, truth_key, word_key

Order = Literal["dmy", "mdy"]
FEW_CATEGORIES = 20
# pandas reads these texts as NaN unless it is told not to, even where they are categories.
LOST_BY_PANDAS = GAPS - {"?"} | {"None"}
# A frame has this key in its attrs if its numbers were read from text with the right decimal mark.
PARSED = "evoprep"
_NUMERIC = {"floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"}


@dataclass(frozen=True)
class Column:
    kind: Literal["number", "duration", "date", "category"] = "number"  # Durations are seconds.
    decimal: Literal[".", ","] = "."
    grouped: bool = False  # Training had cells such as 1.250 for 1250.
    unit: str = ""  # It is what follows each number, or "h:mm" for durations such as 4:48.
    order: Order | None = None
    yes_no: bool = False
    categories: tuple[str, ...] = ()  # The commonest comes first.
    complete: bool = True  # No category that training saw is left out.
    had_gaps: bool = True
    # A stored fraction between 1 and this, such as 1.25, is thousands that a program has misread.
    misread_below: float = 0.0

    @classmethod
    def of(cls, cells: pd.Series) -> Self:
        """Learn what a data frame's column holds."""
        if cells.dtype.kind == "m" or infer_dtype(cells) == "timedelta":
            return cls("duration")
        if cells.dtype.kind == "M" or infer_dtype(cells) in ("date", "datetime"):
            return cls("date")
        is_declared = isinstance(cells.dtype, pd.CategoricalDtype)
        if not is_declared and (is_numeric_dtype(cells) or not _has_codes(cells)):
            with suppress(ValueError, TypeError):
                numbers = cells.to_numpy(float, na_value=np.nan)
                return cls(yes_no=bool(np.isin(numbers[~np.isnan(numbers)], (0, 1)).all()))
        counts = _as_categories(cells).value_counts().to_dict()
        seen = sorted(filter(counts.get, counts), key=lambda text: (-counts[text], text))
        if (yes_no := are_yes_or_no(seen)) and not is_declared:
            first = {truth_key(text): text for text in reversed(seen)}
            seen = [text for text in seen if truth_key(text) is None or text in first.values()]
        return cls("category", yes_no=yes_no, categories=tuple(seen), had_gaps=cells.hasnans)

    @classmethod
    def of_categories(cls, known: Collection[str]) -> Self:
        return cls("category", yes_no=are_yes_or_no(known), categories=tuple(known))

    @cached_property
    def match(self) -> Callable[[str], str | None]:
        return matcher(self.categories, self.yes_no)

    def number(self, text: str, decimal: str) -> float:
        """Return the value of one tidy cell among numbers or durations, or else NaN."""
        if self.yes_no and (truth := truth_key(text)) is not None:
            return truth
        if self.kind == "duration" and (seconds := parse_duration(text)) is not None:
            return np.nan if SHORT_CLOCK.fullmatch(text) and not self.unit else seconds
        return parse_number(text.removesuffix(self.unit.strip("%")).rstrip(), decimal)

    def fits(self, text: str) -> bool:
        """Tell whether a tidy cell holds a value of this column, and not a gap or a stray word."""
        if self.kind == "category":
            return self.match(text) is not None
        if self.kind == "date":
            return is_date(text)
        return not all(np.isnan(self.number(text, mark)) for mark in ".,")

    def keeping(self, read: Collection[str]) -> Self:
        """Forget the categories that are not read, unless they would then pass for other values."""
        keys = (word_key, number_key, truth_key) if self.yes_no else (word_key, number_key)
        taken = {key(text) for text in read for key in keys} - {None}
        kept = (t for t in self.categories if t in GAPS or any(key(t) in taken for key in keys))
        return replace(self, categories=tuple(kept), complete=False)


@dataclass(frozen=True)
class Schema:
    columns: dict[str, Column]
    na: tuple[str, ...] = ()  # These are the user's own gap codes.

    def select(self, names: Iterable[str]) -> Self:
        return replace(self, columns={name: self.columns[name] for name in names})

    def keeping(self, read: Mapping[str, Collection[str]]) -> Self:
        """Keep the categories that are read, and all of a column in ``read`` that has only few."""
        columns = dict(self.columns)
        for name, column in self.columns.items():
            if len(column.categories) > (FEW_CATEGORIES if name in read else 0):
                columns[name] = column.keeping(read.get(name, ()))
        return replace(self, columns=columns)

    def written_as(self, file: "Schema") -> Self:
        """Add, to what a frame showed, how its cells were written in the file that it came from."""
        columns = {
            name: own if own.kind == "category" else file.columns.get(name, own)
            for name, own in self.columns.items()
        }
        return replace(self, columns=columns, na=file.na)

    def gap_texts(self, name: str) -> set[str]:
        """Return the texts that mark a gap. Except among categories, case does not count."""
        column, given = self.columns[name], gap_marks(self.na)
        if column.kind == "category":
            return (given | GAPS) - set(column.categories)
        return {text.lower() for text in given} | GAPS_AMONG_NUMBERS | NO_DATES

    def gap_numbers(self, name: str) -> list[float]:
        marks = sorted(".,", key=self.columns[name].decimal.__ne__)
        readings = ([parse_number(tidy(code), mark) for mark in marks] for code in self.na)
        values = (other if np.isnan(own) else own for own, other in readings)
        return [value for value in values if np.isfinite(value)]

    def found_in(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the schema's columns of a frame, whose names may differ in case or be numbers."""
        names = list(map(str, frame.columns))
        if not {*self.columns} <= {*names} and not any(isinstance(n, str) for n in frame.columns):
            names = [f"x{name}" for name in names]
        found = [names.index(n if n in names else find_column(n, names)) for n in self.columns]
        return frame.iloc[:, found].set_axis(list(self.columns), axis=1)

    def apply(self, table: pd.DataFrame, decimal: str | None = None) -> dict[str, Any]:
        """Return each column as an array of floats, or as a series of dates or categories.

        ``decimal`` is the table's mark, if the user has given it.
        """
        values: dict[str, Any] = {}
        readings: dict[str, np.ndarray] = {}
        for name, column in self.columns.items():
            cells = table[name]
            if column.kind == "category":
                values[name] = self._categories(name, cells)
            elif column.kind == "date":
                values[name] = self.dates(name, cells)[0]
            elif (numbers := _stored_numbers(column, cells)) is not None:
                values[name] = numbers
                if column.misread_below and PARSED not in table.attrs:
                    self._check_thousands(name, cells, numbers)
            else:
                readings[name] = self._readings(name, cells, decimal or ".,")
        shown = {name: _marks_shown(both) for name, both in readings.items()}
        for name, both in readings.items():
            mark = decimal or self._decimal_mark(name, table[name], both, shown)
            own, other = both if mark == "." else both[::-1]
            values[name] = np.where(np.isnan(own), other, own)
        for name, column in self.columns.items() if self.na else ():
            if column.kind in ("number", "duration"):
                is_code = np.isin(values[name], self.gap_numbers(name))
                values[name] = np.where(is_code, np.nan, values[name])
        return {name: values[name] for name in self.columns}

    def dates(self, name: str, cells: pd.Series) -> tuple[pd.Series, Order | None]:
        """Return the dates, and the order of day and month, which the cells themselves may show."""
        order, gaps = self.columns[name].order, self.gap_texts(name)
        if cells.dtype.kind == "M":
            dates = pd.to_datetime(cells, utc=True).dt.tz_localize(None)
        else:
            codes, distinct = pd.factorize(cells.astype("string"))
            texts = {text: tidy(text) for text in distinct if tidy(text).lower() not in gaps}
            found, order = _read_dates(cells, texts, order)
            moments = np.array([*map(found.get, distinct), None], "datetime64[us]")
            dates = pd.Series(moments[codes], cells.index)
        for code in filter(None, (parse_date(tidy(text), order or "dmy") for text in self.na)):
            dates = dates.mask(dates == code)
        return dates, order

    def _check_thousands(self, name: str, cells: pd.Series, numbers: np.ndarray) -> None:
        is_low = (abs(numbers) > 1) & (abs(numbers) < self.columns[name].misread_below)
        misread = is_low & (numbers % 1 > 0) & ~np.isin(numbers, self.gap_numbers(name))
        if misread.any():
            raise InputError(
                f"{_where(cells, str(cells[misread].iloc[0]))} could be thousands that were taken "
                "for a fraction; load that column as text, as with dtype=str in pandas.read_csv."
            )

    def _categories(self, name: str, cells: pd.Series) -> pd.Series:
        column, coded = self.columns[name], _as_categories(cells)
        known, found = set(column.categories), coded.cat.categories.tolist()
        if column.had_gaps and cells.dtype != "category" and cells.hasnans:
            for lost in sorted((known & LOST_BY_PANDAS).difference(found)):
                warnings.warn(
                    f"{quote(name)} has the category {quote(lost)}, which pandas reads as a gap; "
                    "if it did so here, read the file with keep_default_na=False.",
                    stacklevel=2,
                )
        if is_numeric_dtype(cells):
            _check_codes(cells, found, column.categories)
        if known.issuperset(found):
            return coded
        gaps = self.gap_texts(name)
        spelled = [
            text if text in known else None if tidy(text) in gaps else column.match(text) or text
            for text in found
        ]
        return pd.Series(pd.Categorical([*spelled, None])[coded.array.codes], cells.index)

    def _readings(self, name: str, cells: pd.Series, marks: str) -> np.ndarray:
        """Return a row of values for the decimal point and one for the comma."""
        column, gaps = self.columns[name], self.gap_texts(name)
        codes, distinct = pd.factorize(cells.astype(object).to_numpy())
        texts = list(map(str, distinct))
        both = read_numbers(texts)
        is_gap = np.array([text.lower() in gaps for text in texts], bool)
        for at in np.flatnonzero(np.isnan(both).all(axis=0)):
            text = tidy(texts[at])
            both[:, at] = [column.number(text, mark) for mark in ".,"]
            is_gap[at] = text.lower() in gaps
        stored = np.array([isinstance(each, float | int) for each in distinct], bool)
        both[[mark not in marks for mark in ".,"]] = np.nan
        both[:, stored] = distinct[stored]
        if (strays := np.isnan(both).all(axis=0) & ~is_gap).any():
            wanted = "durations such as 4:48:24" if column.kind == "duration" else "numbers"
            text = texts[strays.argmax()]
            raise InputError(
                f"Column {quote(cells.name)} should hold {wanted}, but {_row(cells, text)} has "
                f"{quote(text)}; write it like the others, or give it with --na if it marks a gap."
            )
        both[:, is_gap | np.isinf(both).any(axis=0)] = np.nan
        percent = np.array([text.endswith("%") for text in texts], bool)
        bare = ~percent & ~stored & (np.fmin(*abs(both)) > 2)
        if bare.any() and (column.unit == "%" or percent.any()):
            raise InputError(
                f"{_where(cells, texts[bare.argmax()])} could be a percentage or a fraction; "
                "write it with its % sign."
            )
        return np.pad(both, [(0, 0), (0, 1)], constant_values=np.nan)[:, codes]

    def _decimal_mark(
        self, name: str, cells: pd.Series, both: np.ndarray, shown: Mapping[str, set[str]]
    ) -> str:
        """Return training's mark, unless the table is plainly written with the other one."""
        column, doubtful = self.columns[name], cells[abs(both[0] - both[1]) > 0].astype(str)
        own, other = column.decimal, ".,".replace(column.decimal, "")
        if doubtful.empty or shown[name] == {own}:
            return own
        confirmed = any(own in marks for marks in shown.values())
        if any(marks == {other} != {self.columns[n].decimal} for n, marks in shown.items()):
            if not column.grouped and (shown[name] == {other} or not confirmed):
                return other
        elif not shown[name] and (
            column.grouped or confirmed or doubtful.str.contains(own, regex=False).all()
        ):
            return own
        raise InputError(
            f"{_where(cells, doubtful.iloc[0])} could be a fraction or above a thousand; "
            "give the decimal mark with --decimal, or pass the column as numbers."
        )


def _marks_shown(both: np.ndarray) -> set[str]:
    """Return each decimal mark without which some cell would be no number."""
    point, comma = ~np.isnan(both)
    return {mark for mark, only in ((".", point & ~comma), (",", comma & ~point)) if only.any()}


def _stored_numbers(column: Column, cells: pd.Series) -> np.ndarray | None:
    """Return the column as floats if it holds no text."""
    if not is_numeric_dtype(cells):
        if column.kind == "duration" and infer_dtype(cells) in ("timedelta", "timedelta64"):
            return pd.to_timedelta(cells).dt.total_seconds().to_numpy(float, na_value=np.nan)
        if infer_dtype(cells) not in _NUMERIC:
            return None
    numbers = cells.to_numpy(float, na_value=np.nan)
    if np.isinf(numbers).any():
        raise InputError(f"Column {quote(cells.name)} contains infinity; make those cells gaps.")
    return numbers


def _read_dates(
    cells: pd.Series, texts: Mapping[str, str], order: Order | None
) -> tuple[dict[str, Any], Order | None]:
    dmy = {cell: parse_date(text, "dmy") for cell, text in texts.items()}
    mdy = {c: dmy[c] if t[:4].isdecimal() else parse_date(t, "mdy") for c, t in texts.items()}
    readings: dict[Order, dict[str, Any]] = {"dmy": dmy, "mdy": mdy}
    best = max(readings, key=lambda each: (sum(map(bool, readings[each].values())), each == order))
    if strays := [cell for cell in texts if not readings[best][cell]]:
        raise InputError(
            f"{_where(cells, strays[0])} is not a date like the others; correct it, or give "
            "it with --na if it marks a gap."
        )
    if order is None and dmy != mdy and all(dmy.values()) and all(mdy.values()):
        doubtful = next(cell for cell in texts if dmy[cell] != mdy[cell])
        raise InputError(
            f"{_where(cells, doubtful)} could have the day or the month first; "
            "give --dates dmy or --dates mdy."
        )
    return readings[best], order if dmy == mdy else best


def _as_categories(cells: pd.Series) -> pd.Series:
    if not isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.astype("string")
    elif cells.cat.categories.inferred_type == "string" and not cells.cat.ordered:
        return cells
    return cells.astype("category").map(str, na_action="ignore").astype("category")


def _has_codes(cells: pd.Series) -> bool:
    return bool(cells.astype("string").str.fullmatch("0[0-9]{2,}").any())


def _check_codes(cells: pd.Series, numbers: Iterable[str], known: Collection[str]) -> None:
    """Refuse a number that several codes, such as 044 and 44, would have become."""
    codes: dict[Any, list[str]] = {}
    for text in filter(number_key, known):
        codes.setdefault(number_key(text), []).append(text)
    for text in numbers:
        if len(alike := codes.get(number_key(text), ())) > 1:
            raise InputError(
                f"{_where(cells, text)} could be any of the codes {listing(alike)}; "
                "read the column as text."
            )


def _row(cells: pd.Series, text: str) -> str:
    """Name the first row that holds a text. A file's index is called "line"."""
    at = (cells.astype("string") == text).to_numpy(bool, na_value=False).argmax()
    return f"{'line' if cells.index.name == 'line' else 'row'} {cells.index[at]}"


def _where(cells: pd.Series, text: str) -> str:
    return f"In column {quote(cells.name)}, {_row(cells, text)}, {quote(text)}"
