"""A table as cells of text, with what its file declares: every format becomes this.

Python's strings are too slow and bulky to hold each cell. So all cells lie in one Arrow array, row
after row, and only the rows and columns that are looked at become strings.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evoprep.core.errors import InputError
from evoprep.core.names import count, distinct_names, find_column, fold, listing, quote, tidy
from evoprep.reading.limits import check_lines, check_shape
from evoprep.reading.numbers import gap_marks
from evoprep.reading.options import Options
from evoprep.reading.scanning import STORED, scan_numbers
from evoprep.reading.schema import Column, Schema

_BLOCK = 2**18  # Work on so many characters stays in the processor's cache.


@dataclass
class Grid:
    cells: pa.Array  # They are not yet tidy. If some rows are short, the first cell is empty.
    starts: np.ndarray  # Each row begins at this cell, has so many, and stands on this line.
    widths: np.ndarray
    lines: np.ndarray
    kind: str  # It is the format, in words.
    options: Options
    columns: dict[str, int] = field(default_factory=dict)  # Each has its position in a row.
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    has_header: bool = True
    head: Sequence[list[str]] = ()  # These are the file's first rows, whether data or not.
    aliases: dict[str, str] = field(default_factory=dict)  # Half of a two-row name finds a column.
    empty_lines: Sequence[int] = ()  # These rows have no value, and are not among the lines.
    suspects: Sequence[int] = ()  # These lines are left for a model's schema to judge.
    favours_decimal_comma: bool = False
    # The rest is what the file itself says. It is final, unless the user says otherwise.
    target: str | None = None
    types: dict[str, Literal["number", "text", "category"]] = field(default_factory=dict)
    meanings: dict[str, Mapping[str, str]] = field(default_factory=dict)  # They replace cells.
    row_names: Collection[str] = ()
    unused: Collection[str] = ()
    _latest: dict[str, Any] = field(default_factory=dict)  # A column is often asked for repeatedly.

    @classmethod
    def of(
        cls,
        rows: Mapping[int, str],
        kind: str,
        options: Options,
        separator: str = ",",
        text: str = "",
        start: int = 0,
    ) -> Self:
        """Split `packed` rows, by their lines, and then the lines of a text from ``start`` on."""
        mark = separator.encode()
        parts = *_split("".join(["\n", *rows.values()]), 0, mark), *_split(text, start, mark)
        blocks, counts = zip(*parts, strict=True)
        widths = np.concatenate(counts)
        more = text.count("\n", 0, start) + np.arange(1, len(widths) - len(rows))
        lines = np.append(np.fromiter(rows, int), more)
        return cls(pa.concat_arrays(blocks), widths.cumsum()[:-1], widths[1:], lines, kind, options)

    def name_columns(self, names: Sequence[str], shortest: int = 0) -> None:
        """A row may run on with empty cells, or end early if it has at least ``shortest``."""
        if not len(self.lines):
            raise InputError("The table has column names but no rows.")
        check_shape(len(self.lines), width := len(names))
        is_wrong = self.widths < (shortest or width)
        for at in np.flatnonzero(self.widths > width).tolist():
            is_wrong[at] = any(self.row(at)[width:])
        for at in np.flatnonzero(is_wrong & ~np.isin(self.lines, self.suspects)).tolist():
            raise InputError(
                f"Line {self.lines[at]} has {count(self.widths[at], 'value')} where the table has "
                f"{count(width, 'column')}; look for a missing value, a stray quote, or a "
                "separator inside a value that has no quotes."
            )
        self.columns = {name: at for at, name in enumerate(distinct_names(names))}
        if later := [new for new, at in self.columns.items() if names[at] not in ("", new)]:
            self.notes.append(f"Some columns share a name; called the later ones {listing(later)}.")

    def row(self, at: int) -> list[str]:
        return tidy_cells(self.cells.slice(self.starts[at], self.widths[at]).to_pylist())

    def keep_rows(self, mask: np.ndarray) -> None:
        self.starts, self.widths = self.starts[mask], self.widths[mask]
        self.lines, self._latest = self.lines[mask], {}

    def skip_rows(self, reasons: Mapping[int, str]) -> None:
        """Drop the rows at some positions, with a note if there is a reason to give."""
        for at in sorted(filter(reasons.get, reasons)):
            text = quote(" ".join(filter(None, self.row(at))))
            self.notes.append(f"Skipped line {self.lines[at]}, {text}, {reasons[at]}.")
        self.keep_rows(~np.isin(np.arange(len(self.lines)), list(reasons)))

    def places(self, position: Any, rows: Any = slice(None)) -> np.ndarray:
        """Return where the rows' cells at a position lie among all cells."""
        return np.where(position < self.widths[rows], self.starts[rows] + position, 0)

    def find(self, wanted: str) -> str:
        return self.aliases.get(fold(wanted)) or find_column(wanted, self.columns)

    def raw(self, name: str) -> pa.Array:
        return self.cells.take(self.places(self.columns[name]))

    def distinct(self, name: str) -> tuple[list[str], np.ndarray]:
        """Return the texts of a column's different cells, and which of them each row has."""
        if name not in self._latest:
            coded = self.raw(name).dictionary_encode()
            texts = tidy_cells(coded.dictionary.to_pylist())
            self._latest = {name: (texts, coded.indices.to_numpy())}
        (texts, rows), meanings = self._latest[name], self.meanings.get(name, {})
        return [meanings.get(text, text) for text in texts], rows

    def texts(self, name: str) -> np.ndarray:
        texts, rows = self.distinct(name)
        return np.array(texts, object)[rows]

    def counts(self, name: str) -> Counter[str]:
        """Count a column's texts, in the order of their first lines."""
        (texts, rows), counts = self.distinct(name), Counter[str]()
        for text, size in zip(texts, np.bincount(rows).tolist(), strict=True):
            counts[text] += size
        return counts

    def stored(self, name: str) -> np.ndarray:
        """Mark the cells that the file holds as numbers, whose decimal mark is not in doubt."""
        is_marked = np.asarray(pc.match_substring(self.raw(name), STORED))
        return is_marked | (self.types.get(name) == "number")

    def series(self, name: str, with_numbers: bool = False) -> pd.Series:
        """Return a column's text by line, or with floats where the file itself holds numbers."""
        cells = self.texts(name)
        if with_numbers and (stored := self.stored(name)).any():
            numbers = scan_numbers(self.raw(name)).read(".")
            cells = np.where(stored & np.isfinite(numbers) | (cells == ""), numbers, cells)
        return pd.Series(cells, pd.Index(self.lines, name="line"), name=name)

    @cached_property
    def given_gaps(self) -> set[str]:
        return gap_marks(self.options.na)

    def schema(self, columns: dict[str, Column]) -> Schema:
        return Schema(columns, tuple(self.options.na or ()))

    def apply(self, columns: dict[str, Column]) -> dict[str, Any]:
        cells = {n: self.series(n, c.kind in ("number", "duration")) for n, c in columns.items()}
        return self.schema(columns).apply(pd.DataFrame(cells), self.options.decimal)

    def where(self, name: str, text: str) -> str:
        """Begin a message about the first cell that holds a text."""
        line = self.lines[np.argmax(self.texts(name) == text)]
        return f"In column {quote(name)}, line {line}, {quote(text)}"


def packed(cells: Iterable[str], separator: str = ",") -> str:
    """Join tidy cells. A separator inside one becomes a carriage return, which none contains."""
    return "\n".join(cells).replace(separator, "\r").replace("\n", separator) + "\n"


def _split(text: str, start: int, mark: bytes) -> Iterator[tuple[pa.Array, np.ndarray]]:
    """Yield the cells of a block of lines, and how many each line has.

    A CSV reader would lose the lines' numbers and the rows of other lengths, and Arrow's takes much
    time and memory for each of many columns.
    """
    cells = lines = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        codes = np.frombuffer(data := text[start:end].encode(errors="replace"), np.uint8)
        ends = np.flatnonzero((is_newline := codes == ord("\n")) | (codes == mark[0]))
        widths = np.diff(ends.searchsorted(np.flatnonzero(is_newline)), prepend=-1)
        start, cells, lines = end, cells + len(ends), lines + len(widths)
        check_lines(lines, cells)
        offsets = np.append(0, ends - np.arange(len(ends)))
        content = data.translate(bytes.maketrans(b"\r", mark), mark + b"\n")
        block = pa.LargeStringArray.from_buffers(len(ends), *map(pa.py_buffer, (offsets, content)))
        # Arrow reuses its memory, so a copy there is faster than fresh memory for each block.
        yield pa.concat_arrays([block]), widths


def tidy_cells(cells: list[str]) -> list[str]:
    joined = "".join(cells)
    # Most cells are plain, and tidying them one by one would take most of the reading time.
    if joined.isascii() and joined.isprintable() and " " not in joined:
        return cells
    return [tidy(cell) for cell in cells]
