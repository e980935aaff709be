"""Where the table lies among a file's rows: below titles, names and units, above totals."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from statistics import median

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.names import distinct_names, fold, quote
from evoprep.reading import orange
from evoprep.reading.grid import Grid, Row, collect
from evoprep.reading.limits import check_limits
from evoprep.reading.numbers import is_gap, is_number
from evoprep.reading.options import Options

ROW_NAMES = "row names"
_HEAD_ROWS = 60
_JUDGED_COLUMNS = 300
_LONGEST_FOOTER = 10
_PLAIN_NUMBER = re.compile(r"[0-9]{1,9}(\.[0-9]+)?")
_YEAR = re.compile(r"(19|20)[0-9][0-9]")
_SURVEY = re.compile(r"(Open-Ended )?Response$|\{.?ImportId")
_GENES = re.compile(r"(gene|probe|id_ref|otu|taxon|transcript)s?(\b|_|id)", re.IGNORECASE)
_SUMMARY = re.compile(r"(grand )?totals?|sum(me)?|gesamt|mean|average", re.IGNORECASE)


def lay_out(rows: Iterator[Row], kind: str, options: Options, typed: bool = False) -> Grid:
    """Find the column names and the data."""
    empty: dict[int, int] = {}
    rows = _without_empty(rows, empty)
    head = list(islice(rows, _HEAD_ROWS + 1))
    if not head:
        raise InputError("The table is empty.")
    lengths = Counter(len(cells) for _, cells in head)
    width = max(lengths, key=lambda length: (lengths[length], length))

    if declarations := options.header is not False and orange.declarations(head):
        names_at, start = [0], 1 + sum(map(bool, declarations))
    else:
        names_at, start = _Head([cells for _, cells in head], width).locate(options.header)
    # At prediction the model's columns show the header, and its schema judges all that is below.
    doubted: list[Row] = []
    if (wanted := set(map(fold, options.names))) and not declarations:
        holding = [at for at, (_, cells) in enumerate(head) if wanted <= set(map(fold, cells))]
        if holding and options.header is not False and not set(holding) & set(names_at[:1]):
            names_at, start = holding[:1], holding[0] + 1
        doubted = head[max(names_at, default=-1) + 1 : start]
    headers = [head[at][1] for at in names_at]
    given = _names(headers[0], head[start:]) if headers else [""] * width
    names = _joined(*(head[at][1] for at in sorted(names_at))) if len(headers) == 2 else given
    footer: list[Row] = []
    repeats: list[str] = []
    body = _without_footer(chain(head[start:], rows), width, footer)
    if wanted:
        body = chain(_padded(doubted, width), body, _padded(footer, width))
    named = max((position + 1 for position, name in enumerate(names) if name), default=width)
    grid = collect(_without_repeats(body, headers, repeats), names, kind, named, typed)
    if wanted:
        grid.suspects = [line for line, _ in doubted + footer]
        start, footer = start - len(doubted), []

    above = [row for at, row in enumerate(head[:start]) if at not in names_at]
    grid.notes += [_skipped(row, "which is neither the header nor data") for row in above]
    grid.notes += [_skipped(row, "below the data") for row in footer]
    grid.notes += repeats
    # Between columns, a row of empty cells has separators and a blank line has none.
    first, last = head[start - 1][0] if start else 0, grid.lines[-1] if footer else np.inf
    grid.empty_lines = [n for n in empty if first < n < last and (empty[n] > 1 or width == 1)]
    grid.has_header = bool(headers)
    grid.skipped_starts = [fold(cells[0]) for _, cells in head[:start]]
    grid.looks_turned = _looks_turned([cells for _, cells in head])
    if declarations:
        orange.follow(grid, *declarations)
    if len(headers) == 2:
        halves = dict(zip(map(fold, distinct_names(given)), grid.cells, strict=False))
        grid.aliases = halves | {fold(name): name for name in grid.cells}
    if headers:
        _drop_margins(grid, names)
    return grid


class _Head:
    """The first rows of a file, with what their later half says about the columns."""

    def __init__(self, rows: Sequence[list[str]], width: int) -> None:
        # The two ends of a wide table say as much as the whole of it.
        judged = [at for at in range(width) if min(at, width - 1 - at) < _JUDGED_COLUMNS / 2]
        self.rows = [[(cells[at : at + 1] or [""])[0] for at in judged] for cells in rows]
        self.overlong = [any(cells[width:]) for cells in rows]
        body = self.rows[len(rows) // 2 :]
        self.filled = median(sum(map(bool, cells)) for cells in body)
        self.numeric = [_mostly_numbers(column) for column in zip(*body, strict=True)]

    def locate(self, header: bool | None) -> tuple[list[int], int]:
        """Return the positions of the header's rows, main one first, and of the first data."""
        full = [at for at, cells in enumerate(self.rows) if sum(map(bool, cells)) > self.filled / 2]
        full = full or [0]
        data = next((at for at in full if self._holds_data(at)), None)
        above = [at for at in full if data is None or at < data]
        if data is None:
            # With no numbers to go by, the names are the first row that is about complete.
            above = [at for at in above if sum(map(bool, self.rows[at])) >= self.filled - 1][:1]
        # Titles, group names and units have fewer distinct cells than the names have.
        names_at = max(above, key=self._name_likeness, default=full[0])
        if header is not False and (survey := self._survey_header(names_at)):
            return survey
        if header is None:
            header = self._is_header(names_at, by_numbers=data is not None)
        if not header:
            return [], self._first_data(names_at if data is None else data)
        found = [names_at, *self._other_half(names_at)]
        return found, max(found) + 1 + self._describes_columns(max(found) + 1, names_at)

    def _survey_header(self, names_at: int) -> tuple[list[int], int] | None:
        """Find the header by what Qualtrics and SurveyMonkey write in its last row."""
        marked = [at for at, cells in enumerate(self.rows) if any(map(_SURVEY.match, cells))]
        if not marked or not 0 < (at := marked[0]) <= names_at + 2 or self._holds_data(at):
            return None
        marks = list(filter(_SURVEY.match, row := self.rows[at]))
        if marks[0].startswith("{"):
            return [max(at - 2, 0)], at + 1
        # A "Response" that recurs, or stands alone beside an id, is a category.
        if (row[0] and len(marks) == 1) or any(self.rows[other] != row for other in marked):
            return None
        return [at - 1, at] if _unclear(self.rows[at - 1]) else [at - 1], at + 1

    def _other_half(self, at: int) -> list[int]:
        """Find a row above or below the names that tells apart columns which they do not."""
        names = self.rows[at]
        above = self.rows[at - 1] if at else []
        if len(set(above) - {""}) > 1:
            # The first column's name may span both rows, or stand among the groups' names.
            spans = names[0] in ("", above[0]) and above[0] and any(above[2:]) and _unclear(above)
            if spans or _unclear(_joined(above, names)) < _unclear(names):
                return [at - 1]
        if at + 2 >= len(self.rows) or any(self._recurring(at + 1)):
            return []
        cells = [cell for _, cell in self._cells(at + 1, numeric=True)]
        named = all(_YEAR.fullmatch(cell) or not is_number(cell) for cell in cells)
        evident = cells or (not any(self.numeric) and len(self.rows) > _LONGEST_FOOTER)
        clearer = _unclear(_joined(names, self.rows[at + 1])) < _unclear(names)
        return [at + 1] if named and evident and clearer else []

    def _name_likeness(self, at: int) -> tuple[bool, bool, int]:
        names_numbers = bool(self._cells(at, numeric=True))
        return not self.overlong[at], names_numbers, len(set(self.rows[at]) - {""})

    def _cells(self, at: int, numeric: bool) -> list[tuple[int, str]]:
        """Return what a row holds in the numeric columns, or in the others."""
        cells = enumerate(self.rows[at])
        return [(i, cell) for i, cell in cells if self.numeric[i] == numeric and not is_gap(cell)]

    def _holds_data(self, at: int) -> bool:
        return _mostly_numbers([cell for _, cell in self._cells(at, numeric=True)])

    def _recurring(self, at: int) -> list[bool]:
        """Say, for each of a row's categories, whether a later row has it too."""
        later = self.rows[at + 1 :]
        return [any(row[i] == cell for row in later) for i, cell in self._cells(at, numeric=False)]

    def _is_header(self, at: int, by_numbers: bool) -> bool:
        recurring = self._recurring(at)
        if not by_numbers:
            return 2 * sum(recurring) < max(len(recurring), 1)
        if not all(is_number(cell) for _, cell in self._cells(at, numeric=True)):
            return True
        # Years, wavelengths and positions are names too.
        counting = [self._counts_up(other) for other in range(at, len(self.rows))]
        return len(counting) > 2 and counting[0] and not any(counting[1:] + recurring)

    def _counts_up(self, at: int) -> bool:
        numbers = [float(cell) for cell in self.rows[at] if _PLAIN_NUMBER.fullmatch(cell)]
        steps = np.diff(numbers)
        if len(steps) < max(2, sum(self.numeric) - 2):
            return False
        # Three numbers often rise by chance, but seldom evenly.
        return bool((steps > 0).all() and (len(steps) > 3 or np.ptp(steps) == 0))

    def _describes_columns(self, at: int, names_at: int) -> bool:
        """Say whether a row below the names holds units, or a survey's questions."""
        if at + 1 >= len(self.rows) or any(self._recurring(at)):
            return False
        pairs = zip(self.rows[at], self.rows[names_at], strict=True)
        asked = sum(len(cell) > 2 and (cell[-1] == "?" or cell == name) for cell, name in pairs)
        if set(self.rows[at]) == {"", "-"} or 2 * asked > len(self.rows[at]):
            return True
        units = [cell for _, cell in self._cells(at, numeric=True)]
        # One word among otherwise ordinary cells is more likely a slip in a row of data.
        enough = len(units) > 1 or (units and not all(self.rows[at]))
        return bool(enough) and not any(map(is_number, units))

    def _first_data(self, start: int) -> int:
        """Step back over rows that only looked like titles because they have many gaps."""
        while start and (self._holds_data(start - 1) or any(self._recurring(start - 1))):
            start -= 1
        return start


def _looks_turned(rows: list[list[str]]) -> bool:
    """Say whether rows of numbers are named after genes, or lie beside a row of classes."""
    samples = [cells[1:_JUDGED_COLUMNS] for cells in rows]
    words = [cells for cells in samples if not _mostly_numbers(cells)]
    classes = any(1 < len(set(cells)) <= len(cells) / 2 and all(cells) for cells in words)
    numbers = all(is_number(cell) or is_gap(cell) for cell in samples[len(rows) // 2])
    return numbers and (classes or _GENES.match(rows[0][0]) is not None)


def _mostly_numbers(cells: Sequence[str]) -> bool:
    numbers = [is_number(cell) for cell in cells if not is_gap(cell)]
    return 2 * sum(numbers) > len(numbers)


def _names(header: list[str], body: Sequence[Row]) -> list[str]:
    """Return the header, shifted if R has left out the name above its row names."""
    one_longer = all(len(cells) == len(header) + 1 for _, cells in body)
    row_names = {cells[0] for _, cells in body}
    if one_longer and len(row_names) == len(body) and any(cells[-1] for _, cells in body):
        return ["", *header]
    return header


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """Join two rows of names. A group's name holds until the next one."""
    names, group = [], ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above or (group if below else "")
        names.append(group if group == below else f"{group} {below}".strip())
    return names


def _unclear(names: list[str]) -> int:
    """Count the columns without a name of their own. The first may hold row names."""
    return len(names) - len({names[0], *filter(None, names)})


def _drop_margins(grid: Grid, names: list[str]) -> None:
    """Drop the columns with neither name nor values, and name a first column that has none."""
    unnamed = {column for column, name in zip(grid.cells, names, strict=True) if not name}
    margins = {name for name in unnamed if grid.counts(name).keys() == {""}}
    grid.cells = {name: cells for name, cells in grid.cells.items() if name not in margins}
    if (first := next(iter(grid.cells))) in unnamed and ROW_NAMES not in grid.cells:
        grid.cells = {ROW_NAMES: grid.cells.pop(first), **grid.cells}
        grid.stored_numbers[ROW_NAMES] = grid.stored_numbers.get(first, grid.lines < 0)


def _padded(rows: list[Row], width: int) -> Iterator[Row]:
    for line, cells in rows:
        yield line, (cells + [""] * width)[:width]


def _skipped(row: Row, place: str) -> str:
    return f"Skipped line {row[0]}, {quote(' '.join(filter(None, row[1])))}, {place}."


def _without_empty(rows: Iterator[Row], empty: dict[int, int]) -> Iterator[Row]:
    """Set aside the line and the length of each row that holds nothing."""
    for line, cells in rows:
        if not any(cells):
            empty[line] = len(cells)
            continue
        check_limits(columns=len(cells))
        yield line, cells


def _without_repeats(
    rows: Iterator[Row], headers: list[list[str]], notes: list[str]
) -> Iterator[Row]:
    """Drop the copies of the header that joining files leaves."""
    for line, cells in rows:
        if cells in headers:
            notes.append(f"Skipped line {line}, which repeats the header.")
        else:
            yield line, cells


def _without_footer(rows: Iterator[Row], width: int, held: list[Row]) -> Iterator[Row]:
    """Leave totals and remarks in ``held``, but only those that no row of data follows."""
    passed: set[str] = set()
    for line, cells in rows:
        label = next(filter(None, cells)).rstrip(":")
        is_remark = width > 1 and " " in label and not any(cells[1:])
        is_summary = label not in passed and _SUMMARY.fullmatch(label)
        held.append((line, cells))
        if not (is_remark or is_summary) or len(held) > _LONGEST_FOOTER:
            # A "mean" that stood among the data is a category.
            passed.update(next(filter(None, kept)) for _, kept in held[:-1])
            yield from held
            held.clear()
