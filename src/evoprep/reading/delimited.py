"""Text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from evoprep.core.errors import InputError
from evoprep.core.names import unquote
from evoprep.reading.grid import Grid, Row, tidy_cells
from evoprep.reading.layout import lay_out
from evoprep.reading.limits import check_shape
from evoprep.reading.options import Options

# A tie goes to the earlier one: commas also turn up inside numbers, and spaces inside anything.
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_SAMPLE_LINES = 100
_EXCEL_HINT = re.compile(r'"?sep=(.)"?$', re.IGNORECASE)
_MARKDOWN = re.compile(r"\s*+(```\w*|\|?(\s*+:?-{3,}+:?\s*+\|)++(\s*+:?-{3,}+:?)?)\s*+$")
# A cell that only its single quotes hold together. Other cells simply lose theirs.
_SINGLE_QUOTED = re.compile(r"(^|[\t;|, ])'[^'\t;|, ]*+[\t;|, ][^']*+'([\t;|, ]|$)")
# A line whose quotes all pair up if \" is a quote inside a value, as R writes it.
_ESCAPED = re.compile(r'(?:(?<![^\t;|, ])"(?:\\"|[^"])*+"(?![^\t;|, ])|[^"])*+')


def read_delimited(lines: Sequence[str], options: Options) -> Grid:
    sample = list(islice(filter(str.strip, lines), _SAMPLE_LINES))
    single = any(_SINGLE_QUOTED.search(line) for line in lines if "'" in line)
    quotes = "'" if single and not any('"' in line for line in lines) else '"'
    separator, width = _find_separator(sample, quotes)
    # Rows are counted as they are read. This spares the wait when there are plainly too many.
    full = (line.count(separator) >= width - 1 and line.strip(",; \t") != "" for line in lines)
    check_shape(sum(full) - _SAMPLE_LINES, width)
    kind = f"{_SEPARATORS[separator]}-separated text"
    grid = lay_out(_split_rows(lines, separator, quotes), kind, options)
    grid.favours_decimal_comma = separator == ";"
    return grid


def _find_separator(sample: Sequence[str], quotes: str) -> tuple[str, int]:
    """Return the separator that cuts the most lines into the same number of cells, and that."""
    if (hint := _EXCEL_HINT.match(sample[0])) and hint[1] in _SEPARATORS:
        return hint[1], 1
    best, best_agreement, best_width = ",", 0, 1
    for separator in _SEPARATORS:
        if not any(separator in line for line in sample):
            continue
        rows = _split_rows(sample, separator, quotes, strict=False)
        widths = Counter(len(cells) for _, cells in rows if any(cells))
        width = max(widths, key=lambda width: (widths[width], width), default=1)
        narrowest = max(best_width, 2) if separator == " " else 2
        if width >= narrowest and widths[width] > best_agreement:
            best, best_agreement, best_width = separator, widths[width], width
    return best, best_width


def _split_rows(
    lines: Sequence[str], separator: str, quotes: str, strict: bool = True
) -> Iterator[Row]:
    """Unless ``strict``, stop quietly at a broken quote."""
    prepared = (_prepare(line, separator, quotes) for line in lines)
    reader = csv.reader(
        prepared, delimiter=separator, quotechar=quotes, skipinitialspace=True, strict=strict
    )
    line = 1
    try:
        for cells in reader:
            cells = tidy_cells(cells)
            yield line, list(map(unquote, cells)) if "'" in lines[line - 1] else cells
            line = reader.line_num + 1
    except csv.Error:
        if strict:
            raise InputError(
                f"Line {line} has a quote that is not closed where its value ends; "
                f"inside a quoted value, write {quotes} as {quotes * 2}."
            ) from None


def _prepare(line: str, separator: str, quotes: str) -> str:
    if _MARKDOWN.match(line) or _EXCEL_HINT.match(line):
        return "\n"
    if quotes == "'":
        line = line.replace("\\'", "''")  # as Weka writes it
    elif '\\"' in line and _ESCAPED.fullmatch(line):
        line = line.replace('\\"', '""')
    if separator == " ":
        # NumPy writes its header as a comment.
        return line.replace("\t", " ").removeprefix("# ").strip() + "\n"
    if f"{quotes} " in line:
        line = re.sub(rf"{quotes} +(?={re.escape(separator)}|$)", quotes, line)
    return line + "\n"
