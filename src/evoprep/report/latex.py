"""Tables as LaTeX that is legible as it comes, in one column of text or two, whatever the text.

Nothing is scaled. A wide table gets smaller type, then wrapped cells, and at last several parts.
A long one goes on in further floats, since a longtable does not work in two columns.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

from evoprep.core.latex import latex_text
from evoprep.report.tables import Table

PREAMBLE = r"\usepackage{booktabs}"

# These are the article class's widths, in points, and the height of a float's rows and caption.
_TEXT_WIDTH, _COLUMN_WIDTH, _HEIGHT = 345, 225, 460
_SIZES = {"small": 9, "footnotesize": 8, "scriptsize": 7}
_PADDING = {"small": 3, "footnotesize": 3, "scriptsize": 2}
_LIMITS = (36, 28, 22, 17, 13, 10, 8, 6, 4, 3)  # A cell wraps at one of these widths, in em.
# A column of prose stays up to this many em wide, so that its cells take no more lines than this.
_PROSE_WIDTH, _PROSE_LINES = 15, 4
_WORD = re.compile(r"(?:± )?\S{1,22}\s*")  # A word of more than 22 characters is broken.
_WIDTHS = {"iljft.,:;'!|()[]- ": 0.35, "0123456789cersz": 0.51, "abdghknopquvxy": 0.56}

Cell = tuple[str, bool]  # A cell has a text, and may be bold.


@cache
def _width(text: str) -> float:
    """Estimate a text's width, in em of Computer Modern and a little too high."""
    known = (next((w for chars, w in _WIDTHS.items() if char in chars), 0.0) for char in text)
    # A character that has no glyph is spelled out as its code point.
    spelled = (4.5 if "U+" in latex_text(char) else 0.82 for char in text)
    return sum(width or other for width, other in zip(known, spelled, strict=True))


@cache
def _wrapped(text: str, limit: float) -> list[str]:
    lines = [""]
    for word in _WORD.findall(" ".join(text.split())):
        if lines[-1] and _width(lines[-1]) + _width(word.strip()) > limit:
            lines.append("")
        lines[-1] += word
    return [re.sub("^± ", "±", line.strip()) for line in lines]


def _is_stressed(line: str, bold: bool) -> bool:
    """A spread on a line of its own stays plain, so that it does not widen its column."""
    return bold and not line.startswith("±")


@dataclass(frozen=True)
class _Column:
    cells: Sequence[Cell]  # The header comes first.
    align: str

    def lines(self, limit: float) -> list[list[str]]:
        longest = max(_width(text) for text, _ in self.cells)
        limit = max(limit, min(longest / _PROSE_LINES, _PROSE_WIDTH))
        return [_wrapped(text, limit) for text, _ in self.cells]

    def width(self, limit: float) -> float:
        cells = zip(self.lines(limit), self.cells, strict=True)
        return max(
            _width(line) * (1.15 if _is_stressed(line, bold) else 1)
            for lines, (_, bold) in cells
            for line in lines
        )


def _points(columns: Sequence[_Column], size: str, limit: float) -> float:
    # The smaller sizes have wider letters.
    em = 0.85 * _SIZES[size] + 1.65
    return em * sum(each.width(limit) for each in columns) + 2 * _PADDING[size] * (len(columns) - 1)


def _fitting(columns: Sequence[_Column], sizes: Sequence[str]) -> tuple[str, float] | None:
    """Return the first size, and for it the longest lines, with which the columns fit."""
    fits = (each for each in product(sizes, _LIMITS) if _points(columns, *each) <= _TEXT_WIDTH)
    return next(fits, None)


def _parts(columns: list[_Column]) -> list[list[_Column]]:
    """Deal too many columns into parts, each with the first few, which tell the rows apart."""
    if _fitting(columns, list(_SIZES)):
        return [columns]
    rows = list(zip(*(column.cells for column in columns), strict=True))
    n_keys = next((n for n in (1, 2, 3) if len({row[:n] for row in rows}) == len(rows)), 1)
    parts = [columns[: n_keys + 1]]
    for column in columns[n_keys + 1 :]:
        if not _fitting([*parts[-1], column], ["footnotesize"]):
            parts.append(columns[:n_keys])
        parts[-1].append(column)
    return parts


def _grids(columns: list[_Column], caption: str) -> Iterator[tuple[bool, list[str]]]:
    """Yield a tabular for each page that the rows take, and whether it spans two columns."""
    unwrapped = _points(columns, "small", _LIMITS[0]) <= _TEXT_WIDTH
    sizes = list(_SIZES)[0 if unwrapped else 1 :]
    size, limit = _fitting(columns, sizes) or (sizes[-1], _LIMITS[-1])
    lines = [column.lines(limit) for column in columns]

    def row(index: int) -> str:
        cells = (
            _stacked(each[index], column.cells[index][1], column.align, "t" if index else "b")
            for each, column in zip(lines, columns, strict=True)
        )
        return " & ".join(cells) + r" \\"

    pages: list[list[str]] = [[]]
    is_wide = _points(columns, size, limit) > _COLUMN_WIDTH
    # A caption has lines of 12 points, in type of 10, and a little of each line stays empty.
    height = 12 * math.ceil(11 * _width(caption) / (_TEXT_WIDTH if is_wide else _COLUMN_WIDTH))
    for index in range(1, len(lines[0])):
        taken = max(len(each[index]) for each in lines) * (_SIZES[size] + 2)
        if pages[-1] and height + taken > _HEIGHT:
            pages, height = [*pages, []], 0
        pages[-1].append(row(index))
        height += taken
    start = [
        f"\\{size}\\setlength{{\\tabcolsep}}{{{_PADDING[size]}pt}}",
        f"\\begin{{tabular}}{{@{{}}{''.join(column.align for column in columns)}@{{}}}}",
        *(r"\toprule", row(0), r"\midrule"),
    ]
    for page in pages:
        yield is_wide, [*start, *page, r"\bottomrule", r"\end{tabular}"]


def _stacked(lines: list[str], bold: bool, align: str, anchor: str) -> str:
    texts = [
        f"\\textbf{{{latex_text(line)}}}" if _is_stressed(line, bold) else latex_text(line)
        for line in lines
    ]
    if len(texts) == 1:
        return texts[0]
    body = r" \\ ".join(texts)
    return f"\\begin{{tabular}}[{anchor}]{{@{{}}{align}@{{}}}}{body}\\end{{tabular}}"


def latex_table(table: Table, caption: str, label: str) -> str:
    """Return one float or more. The first has the caption and the label."""
    label = re.sub(r"[^\w:-]", "-", label, flags=re.ASCII)
    rows = [[(str(name), False) for name in table.frame.columns], *table.cells]
    columns = [
        _Column(cells, "r" if numeric else "l")
        for cells, numeric in zip(zip(*rows, strict=True), table.numeric, strict=True)
    ]
    lines = [f"% Needs {PREAMBLE}"]
    title = f"\\caption{{{latex_text(caption)}}}\\label{{{label}}}\\smallskip"
    for number, part in enumerate(_parts(columns)):
        for is_wide, grid in _grids(part, "" if number else caption):
            kind = "table*" if is_wide else "table"
            lines += [
                f"\\begin{{{kind}}}[htbp]",
                r"\centering\sloppy",
                title,
                *grid,
                f"\\end{{{kind}}}",
            ]
            title = f"\\tablename~\\ref{{{label}}}, continued.\\par\\smallskip"
    return "\n".join([*lines, ""])
