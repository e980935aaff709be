"""What ``parse_number`` does for one cell, done by Arrow for millions, with both decimal marks."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evoprep.core.names import tidy
from evoprep.reading.numbers import DRESSING, PATTERNS

TEXT = pa.large_string()
STORED = "\x01"  # It follows the sign of a number that a file stores as such. Tidying removes it.
# With a decimal mark, a cell may fail to be a number, or have its thousands set off by the other.
FAILS, GROUPS = {".": 1, ",": 2}, {".": 4, ",": 8}
MARKS = 15  # It has all four of those flags.
PERCENT, BOUND, PADDED = 16, 32, 64
_FORMS = {"%$": PERCENT, "^[<>≤≥]": BOUND, "^0+[1-9][0-9]*$": PADDED}
_DRESSED = 128  # The cell is not plain, which is how programs write numbers.
# These are the shapes of plain numbers. The first that matches gives the flag.
_EXPONENT = "(?:[eE][-+]?[01]+)?"
_SHAPES = {
    rf"(?:0|1+|{STORED}[01]+(?:\.[01]+)?){_EXPONENT}": 0,
    r"1{1,3},[01]11": GROUPS["."],
    r"1{1,3}\.[01]11": GROUPS[","],
    rf"(?:0|1+),[01]+{_EXPONENT}": FAILS["."],
    rf"(?:0|1+)\.[01]+{_EXPONENT}": FAILS[","],
    "(?s:.*)": _DRESSED,
}
_SHAPE = re.compile("|".join(f"(-?{shape})" for shape in _SHAPES))
_BLOCK = 100_000  # Work on so many cells stays in the processor's cache.


@dataclass
class Numbers:
    """Cells as numbers, before their decimal mark is known."""

    values: np.ndarray  # Of two readings this is the smaller. A gap is infinite.
    flags: np.ndarray

    @cached_property
    def all_flags(self) -> int:
        return int(np.bitwise_or.reduce(self.flags))

    @property
    def filled(self) -> np.ndarray:
        return np.isfinite(self.values)

    def having(self, flags: int) -> np.ndarray:
        return (self.flags & flags) > 0

    def read(self, mark: str) -> np.ndarray:
        """Return the values with a decimal mark, and NaN where a cell is no number with it."""
        values = np.where(self.having(FAILS[mark]), np.nan, self.values)
        grouped = np.flatnonzero(self.having(GROUPS[mark]))
        values[grouped] = np.round(1000 * values[grouped], 6)
        return values


def as_cell(value: Any) -> str:
    """Return a workbook's or a record's value as text."""
    if type(value) not in (int, float):
        return "" if value is None else tidy(str(value))
    return "-" * (value < 0) + STORED + repr(abs(value)).removesuffix(".0")


def read_numbers(texts: list[str]) -> np.ndarray:
    """Return a row of values for the decimal point and one for the comma."""
    return np.array([*map(scan_numbers(pa.array(texts, TEXT)).read, ".,")])


def scan_numbers(cells: pa.Array, gaps: Collection[str] = (), unit: str = "") -> Numbers:
    """Read cells, of which those in ``gaps`` stand for none, whatever their letter case."""
    values, flags = np.empty(len(cells)), np.empty(len(cells), np.uint8)
    codes = pa.array([gap for gap in gaps if gap[-1:].isdigit()], TEXT)
    for part in (slice(at, at + _BLOCK) for at in range(0, len(cells), _BLOCK)):
        values[part], flags[part] = _plain(cells[part], codes)
    coded = cells.take(rest := np.flatnonzero(flags == _DRESSED)).dictionary_encode()
    texts = [tidy(text).removesuffix(unit).rstrip() for text in coded.dictionary.to_pylist()]
    values[rest], flags[rest] = (each.take(coded.indices) for each in _dressed(texts, gaps))
    return Numbers(values, flags)


def _plain(cells: pa.Array, codes: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Cast the plain numbers, and flag the other cells, and the gaps' ``codes``, as dressed.

    They are told by their shapes, in which each digit but a leading zero is 1, since a table has
    few of those and a pattern is slow to match. NumPy changes bytes far faster than Arrow does.
    """
    _, offsets, buffer = pa.concat_arrays([cells]).buffers()
    text = np.frombuffer(buffer, np.uint8)

    def changed(content: np.ndarray, valid: Any = None) -> pa.Array:
        return pa.LargeStringArray.from_buffers(len(cells), offsets, pa.py_buffer(content), valid)

    is_digit, follows_digit = text - ord("0") < 10, np.zeros(len(text) + 1, bool)
    follows_digit[1:] = is_digit
    follows_digit[np.frombuffer(offsets, np.int64, len(cells))] = False
    becomes_one = is_digit & (follows_digit[:-1] | (text != ord("0")))
    shapes = changed(text - (text - ord("1")) * becomes_one).dictionary_encode()
    matches: Any = map(_SHAPE.fullmatch, shapes.dictionary.to_pylist())
    cases = np.array([*_SHAPES.values()], np.uint8)[[match.lastindex - 1 for match in matches]]
    flags = cases.take(shapes.indices)
    if len(codes):
        flags[pc.is_in(cells, codes)] = _DRESSED
    for old, new in ((",", "."), (STORED, "0")):
        if (is_old := text == ord(old)).any():
            text = text + is_old * np.uint8(ord(new) - ord(old))
    valid = pa.py_buffer(np.packbits(flags != _DRESSED, bitorder="little"))
    values = changed(text, valid).cast(pa.float64()).buffers()[1]
    return np.frombuffer(values, float, len(cells)), flags


def _dressed(tidied: list[str], gaps: Collection[str]) -> tuple[np.ndarray, np.ndarray]:
    texts, is_gap = pa.array(tidied, TEXT), np.array([t.lower() in gaps for t in tidied], bool)
    forms = np.array([np.asarray(pc.match_substring_regex(texts, each)) for each in _FORMS])
    for pattern, replacement in DRESSING:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    both = np.empty((2, len(texts)))
    for values, (mark, pattern) in zip(both, PATTERNS.items(), strict=True):
        valid = pc.if_else(pc.match_substring_regex(texts, f"^(?:{pattern})$"), texts, None)
        digits = pc.replace_substring_regex(valid, rf"[^-+0-9eE{mark}]", "")
        values[:] = pc.replace_substring(digits, ",", ".").cast(pa.float64())
    both /= np.where(pc.ends_with(texts, "%"), 100, 1)
    fails, groups = np.isnan(both), abs(both) > abs(both[::-1])
    forms &= ~fails.all(axis=0)
    flags = np.dot([*FAILS.values(), *GROUPS.values(), *_FORMS.values()], [*fails, *groups, *forms])
    smaller = np.where(fails[0] | groups[0], both[1], both[0])
    return np.where(is_gap, np.inf, smaller), np.where(is_gap, 0, flags)
