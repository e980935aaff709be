"""Where the table lies among a file's rows: below titles, names and units, above totals."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile, zip_longest
from statistics import median

import numpy as np
import pyarrow.compute as pc

from evoprep.core.errors import InputError
from evoprep.core.names import distinct_names, fold, quote
from evoprep.reading import orange
from evoprep.reading.grid import Grid
from evoprep.reading.limits import check_limits
from evoprep.reading.numbers import is_gap, is_number

ROW_NAMES = "row names"
_HEAD_ROWS = 60
_JUDGED_COLUMNS = 300
_LONGEST_FOOTER = 10
_PLAIN_NUMBER = re.compile(r"[0-9]{1,9}(\.[0-9]+)?")
_YEAR = re.compile(r"(19|20)[0-9][0-9]")
_SURVEY = re.compile(r"(Open-Ended )?Response$|\{.?ImportId")
_GENES = re.compile(r"(gene|probe|id_ref|otu|taxon|transcript)s?(\b|_|id)", re.IGNORECASE)
_SUMMARY = re.compile(r"((grand )?totals?|sum(me)?|gesamt|mean|average):*", re.IGNORECASE)


def lay_out(grid: Grid) -> Grid:
    """Find the column names and the data."""
    empty, options = _drop_empty(grid), grid.options
    if not len(grid.lines):
        raise InputError("The table is empty.")
    check_limits(columns=grid.widths.max())
    head = list(map(grid.row, range(len(grid.lines))[: _HEAD_ROWS + 1]))
    width = usual_width(map(len, head))[0]

    if declared := options.header is not False and orange.declarations(grid.lines, head):
        names_at, start = [0], 1 + sum(map(bool, declared))
    else:
        names_at, start = _Head(head, width).locate(options.header)
    # At prediction the model's columns show the header, and its schema judges all that is below.
    below = start
    if (wanted := set(map(fold, options.needed))) and not declared:
        holding = [at for at, cells in enumerate(head) if wanted <= set(map(fold, cells))]
        if holding and options.header is not False and not set(holding) & set(names_at[:1]):
            names_at, start = holding[:1], holding[0] + 1
        below = max(names_at, default=-1) + 1
    given = _names(head[names_at[0]], head[start:]) if names_at else [""] * width
    names = _joined(*(head[at] for at in sorted(names_at))) if len(names_at) == 2 else given

    reasons = {at: "which repeats the header" for n in names_at for at in _copies(grid, head[n])}
    reasons |= dict.fromkeys(range(below), "which is neither the header nor data")
    suspects = [at for at in {*range(below, start), *_footer(grid, width)} if at not in reasons]
    grid.suspects = grid.lines[suspects].tolist()
    reasons |= {} if wanted else dict.fromkeys(suspects, "below the data")
    # Between columns, a row of empty cells has separators and a blank line has none.
    first = grid.lines[:below].max(initial=0)
    grid.empty_lines = [n for n in empty if n > first and (empty[n] > 1 or width == 1)]
    grid.skip_rows(reasons | dict.fromkeys(names_at, ""))

    grid.name_columns(names, max((at + 1 for at, name in enumerate(names) if name), default=width))
    grid.has_header, grid.head = bool(names_at), [cells[:_JUDGED_COLUMNS] for cells in head]
    if declared:
        orange.follow(grid, *declared)
    if len(names_at) == 2:
        halves = dict(zip(map(fold, distinct_names(given)), grid.columns, strict=False))
        grid.aliases = halves | {fold(name): name for name in grid.columns}
    if names_at:
        _drop_margins(grid, names)
    return grid


def usual_width(widths: Iterable[int]) -> tuple[int, int]:
    """Return the commonest number of cells, and how many rows have it."""
    return max(Counter(widths).items(), key=lambda item: item[::-1], default=(1, 0))


def check_orientation(grid: Grid, target: str) -> None:
    """Refuse a table whose samples are columns, which shows in a target of no use."""
    named = {fold(name): name for name in grid.columns} | grid.aliases
    column = named.get(fold(target))
    if column and 2 * len(grid.counts(column)) <= max(len(grid.lines), 20):
        return
    starts = grid.counts(next(iter(grid.columns)))
    is_row = not column and fold(target) in map(fold, [*starts, *(row[0] for row in grid.head)])
    if 2 * len(starts) > len(grid.lines) and (is_row or (grid.head and _looks_turned(grid.head))):
        raise InputError(
            f"{quote(target)} is not a column of classes, and the table seems to have its "
            "samples in columns. Transpose it, so that each sample is a row with its class."
        )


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


def _looks_turned(rows: Sequence[list[str]]) -> bool:
    """Say whether rows of numbers are named after genes, or lie beside a row of classes."""
    samples = [cells[1:] for cells in rows]
    words = [cells for cells in samples if not _mostly_numbers(cells)]
    classes = any(1 < len(set(cells)) <= len(cells) / 2 and all(cells) for cells in words)
    numbers = all(is_number(cell) or is_gap(cell) for cell in samples[len(rows) // 2])
    return numbers and (classes or _GENES.match(rows[0][0]) is not None)


def _mostly_numbers(cells: Sequence[str]) -> bool:
    numbers = [is_number(cell) for cell in cells if not is_gap(cell)]
    return 2 * sum(numbers) > len(numbers)


def _names(header: list[str], body: Sequence[list[str]]) -> list[str]:
    """Return the header, shifted if R has left out the name above its row names."""
    one_longer = all(len(cells) == len(header) + 1 for cells in body)
    row_names = {cells[0] for cells in body}
    if one_longer and len(row_names) == len(body) and any(cells[-1] for cells in body):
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
    kept = {name: at for name, at in grid.columns.items() if names[at] or any(grid.texts(name))}
    first = next(iter(kept))
    is_unnamed = not names[kept[first]] and ROW_NAMES not in kept
    grid.columns = {ROW_NAMES: kept.pop(first), **kept} if is_unnamed else kept


def _drop_empty(grid: Grid) -> dict[int, int]:
    """Drop the rows that hold nothing, and return their widths by their lines."""
    wordless = np.arange(len(grid.lines))
    for places in grid.starts, grid.starts + grid.widths - 1:
        wordless = wordless[pc.match_substring_regex(grid.cells.take(places[wordless]), r"^\W*$")]
    empty = [at for at in wordless.tolist() if not any(grid.row(at))]
    widths = dict(zip(grid.lines[empty], grid.widths[empty], strict=True))
    grid.skip_rows(dict.fromkeys(empty, ""))
    return widths


def _holding(grid: Grid, position: int, text: str) -> np.ndarray:
    return np.flatnonzero(pc.match_substring(grid.cells.take(grid.places(position)), text))


def _copies(grid: Grid, header: list[str]) -> list[int]:
    """Find the copies of the header that joining files leaves."""
    name = max(header, key=len)
    return [at for at in _holding(grid, header.index(name), name) if grid.row(at) == header]


def _footer(grid: Grid, width: int) -> list[int]:
    """Return the positions of the totals and remarks that no row of data follows."""
    labels = {}
    for at in reversed(range(len(grid.lines))[-_LONGEST_FOOTER:]):
        label = next(filter(None, cells := grid.row(at)), "")
        is_remark = width > 1 and " " in label and not any(cells[1:])
        if not (is_remark or _SUMMARY.fullmatch(label)):
            break
        labels[at] = cells.index(label), label

    def is_no_category(at: int) -> bool:
        """A "mean" that stood among the data is a category."""
        position, label = labels[at]
        earlier = (row for row in _holding(grid, position, label) if row not in labels)
        return not label.isalpha() or all(grid.row(row)[position] != label for row in earlier)

    return list(takewhile(is_no_category, labels))
