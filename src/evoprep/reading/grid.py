"""A table as named columns of text, with what its file declares: every format becomes this."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evoprep.core.errors import InputError
from evoprep.core.names import count, distinct_names, find_column, fold, listing, quote, tidy
from evoprep.reading.limits import check_shape
from evoprep.reading.numbers import gap_marks
from evoprep.reading.options import Options

# A line's number in the file, and its cells.
Row = tuple[int, list[str]]

TEXT = pa.large_string()
CELLS_PER_BLOCK = 500_000


class StoredNumber(str):
    """A cell that the file holds as a number, so that its decimal mark is not in doubt."""


@dataclass
class Grid:
    cells: dict[str, pa.ChunkedArray]  # tidy text
    lines: np.ndarray  # each row's line in the file
    kind: str  # the format, in words
    has_header: bool = True
    empty_lines: list[int] = field(default_factory=list)  # rows without a value, not in `lines`
    aliases: dict[str, str] = field(default_factory=dict)  # half of a two-row name, folded
    skipped_starts: Collection[str] = ()  # the first cells of rows that are not data, folded
    suspects: list[int] = field(default_factory=list)  # lines that may not be data, at prediction
    looks_turned: bool = False  # as if each sample were a column
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    options: Options = field(default_factory=Options)
    # What the file itself says. It is final, unless the user says otherwise.
    target: str | None = None
    types: dict[str, Literal["number", "text", "category"]] = field(default_factory=dict)
    stored_numbers: dict[str, np.ndarray] = field(default_factory=dict)  # a mask for each column
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)  # for each code
    row_names: Collection[str] = ()
    unused: Collection[str] = ()
    favours_decimal_comma: bool = False

    @cached_property
    def given_gaps(self) -> set[str]:
        return gap_marks(self.options.na)

    def find(self, wanted: str) -> str:
        if fold(wanted) in self.aliases:
            return self.aliases[fold(wanted)]
        return find_column(wanted, self.cells)

    def check_orientation(self, target: str) -> None:
        """Refuse a table whose samples are columns, which shows in a target of no use."""
        first, wanted = next(iter(self.cells)), fold(target)
        named = {fold(name): name for name in self.cells} | self.aliases
        if wanted in named and 2 * len(self.counts(named[wanted])) <= max(len(self.lines), 20):
            return
        starts = [fold(text) for text in self.counts(first)]
        is_row = wanted not in named and wanted in [*starts, *self.skipped_starts]
        if 2 * len(starts) > len(self.lines) and (is_row or self.looks_turned):
            raise InputError(
                f"{quote(target)} is not a column of classes, and the table seems to have its "
                "samples in columns. Transpose it, so that each sample is a row with its class."
            )

    def counts(self, name: str) -> dict[str, int]:
        """Count a column's texts, in the order of their first lines."""
        texts, counts = self.cells[name].value_counts().flatten()
        return dict(zip(texts.to_pylist(), counts.to_pylist(), strict=True))

    def recode(self, name: str, values: Mapping[str, Any], dtype: Any, other: Any) -> np.ndarray:
        """Give each cell the value of its text, or ``other``."""
        positions = pc.index_in(self.cells[name], pa.array(values, TEXT)).fill_null(-1)
        return np.array([*values.values(), other], dtype)[positions.to_numpy()]

    def respell(self, name: str, texts: Mapping[str, str]) -> None:
        """Replace a column's texts, and empty the cells that ``texts`` does not list."""
        self.cells[name] = pa.chunked_array([self.recode(name, texts, object, "")], TEXT)

    def use_labels(self, name: str) -> None:
        """Turn a column of codes into categories, if the file has labels for them."""
        if labels := self.value_labels.pop(name, None):
            self.respell(name, {code: labels.get(code) or code for code in self.counts(name)})
            self.types[name] = "category"

    def where(self, name: str, text: str) -> str:
        """Begin a message about the first cell that holds a text."""
        line = self.lines[pc.index(self.cells[name], text).as_py()]
        return f"In column {quote(name)}, line {line}, {quote(text)}"

    def keep_rows(self, mask: np.ndarray) -> None:
        self.lines, chosen = self.lines[mask], pa.array(mask)
        self.cells = {name: cells.filter(chosen) for name, cells in self.cells.items()}
        self.stored_numbers = {name: cells[mask] for name, cells in self.stored_numbers.items()}


def tidy_cells(cells: list[str]) -> list[str]:
    joined = "".join(cells)
    # Most rows are plain, and tidying them cell by cell would take most of the reading time.
    if joined.isascii() and joined.isprintable() and " " not in joined:
        return cells
    return [tidy(cell) for cell in cells]


def new_grid(names: Sequence[str], columns: Iterable[Any], lines: Sequence[int], kind: str) -> Grid:
    if not len(lines):
        raise InputError("The table has column names but no rows.")
    grid = Grid(dict(zip(distinct_names(names), columns, strict=True)), np.array(lines), kind)
    if renamed := [new for new, old in zip(grid.cells, names, strict=True) if old and new != old]:
        grid.notes.append(f"Some columns share a name; called the later ones {listing(renamed)}.")
    return grid


def collect(
    rows: Iterable[Row], names: Sequence[str], kind: str, shortest: int, typed: bool = False
) -> Grid:
    """Pack rows into columns, a block at a time, since Python's own strings are bulky.

    A row may end early, down to ``shortest`` cells, or run on with empty ones.
    """
    width = len(names)
    fitted = ((line, _fit(line, cells, shortest, width)) for line, cells in rows)
    lines: list[int] = []
    blocks, masks = [], []
    while block := dict(islice(fitted, max(CELLS_PER_BLOCK // width, 200))):
        lines += block
        check_shape(len(lines), width)
        cells = list(chain.from_iterable(block.values()))
        by_column = np.arange(len(cells)).reshape(-1, width).T
        blocks.append((pa.array(cells, TEXT).take(by_column.ravel()), len(block)))
        if typed:
            masks.append(np.array([type(cell) is StoredNumber for cell in cells])[by_column])
    parts = ([block.slice(at * size, size) for block, size in blocks] for at in range(width))
    grid = new_grid(names, (pa.chunked_array(part, TEXT) for part in parts), lines, kind)
    if typed:
        grid.stored_numbers = dict(zip(grid.cells, np.hstack(masks), strict=True))
    return grid


def _fit(line: int, cells: list[str], shortest: int, width: int) -> list[str]:
    if len(cells) == width:
        return cells
    if len(cells) < shortest or any(cells[width:]):
        raise InputError(
            f"Line {line} has {count(len(cells), 'value')} where the table has "
            f"{count(width, 'column')}; look for a missing value, a stray quote, or a "
            "separator inside a value that has no quotes."
        )
    return (cells + [""] * width)[:width]
