"""Text whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from itertools import chain, islice

from evoprep.core.errors import InputError
from evoprep.core.names import tidy, unquote
from evoprep.reading.grid import Grid, packed, tidy_cells
from evoprep.reading.layout import lay_out, usual_width
from evoprep.reading.limits import LIMITS, check_shape, split_lines
from evoprep.reading.options import Options

# A tie goes to the earlier one: commas also turn up inside numbers, and spaces inside anything.
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
_SAMPLE_LINES, _SAMPLE_SIZE = 100, 20_000_000
_FILLED_LINE = re.compile(r"(?m)^[^\S\n]*+.++\n")
_HINT = re.compile(r'(?im)"?sep=(.)"?$')  # Excel may name the separator in a first line.
_MARKDOWN = re.compile(r"\s*+(```\w*|\|?(\s*+:?-{3,}+:?\s*+\|)++(\s*+:?-{3,}+:?)?)\s*+$")
# A cell that only its single quotes hold together. Other cells simply lose theirs.
_SINGLE_QUOTED = re.compile(r"'(?<![^\n\t;|, ]')[^'\n\t;|, ]*+[\t;|, ][^'\n]*+'(?![^\n\t;|, ])")
# A line whose quotes all pair up if \" is a quote inside a value, as R writes it.
_ESCAPED = re.compile(r'(?:(?<![^\t;|, ])"(?:\\"|[^"])*+"(?![^\t;|, ])|[^"])*+')


def read_delimited(text: str, options: Options) -> Grid:
    sample = "".join(first_lines(text, _SAMPLE_LINES))
    single = '"' not in text and "'" in text and _SINGLE_QUOTED.search(text)
    quotes = "'" if single else '"'
    separator, width = _find_separator(sample, quotes)
    if len(text) * sample.count(separator) > len(sample) * LIMITS["cells"]:
        # Rows are counted once they are split. This spares the wait if they are plainly too many.
        lines = (match[0] for match in re.finditer(r".+", text))
        full = (line.count(separator) >= width - 1 and line.strip(",; \t") != "" for line in lines)
        check_shape(sum(full) - _SAMPLE_LINES, width)
    kind = f"{_SEPARATORS[separator]}-separated text"
    rows, end = _rows(text, separator, quotes)
    grid = Grid.of(rows, kind, options, separator, text, end)
    grid.favours_decimal_comma = separator == ";"
    return lay_out(grid)


def first_lines(text: str, most: int) -> list[str]:
    return [match[0] for match in islice(_FILLED_LINE.finditer(text, 0, _SAMPLE_SIZE), most)]


def _find_separator(sample: str, quotes: str) -> tuple[str, int]:
    """Return the separator that cuts the most lines into the same number of cells, and that."""
    if (hint := _HINT.match(sample)) and hint[1] in _SEPARATORS:
        return hint[1], 1
    best, best_agreement, best_width = ",", 0, 1
    for separator in filter(sample.__contains__, _SEPARATORS):
        first, end = _rows(sample, separator, quotes, strict=False)
        rows = [*first.values(), *sample[end:].split("\n")]
        filled = (row for row in rows if tidy(row.replace(separator, "")))
        width, agreement = usual_width(row.count(separator) + 1 for row in filled)
        narrowest = max(best_width, 2) if separator == " " else 2
        if width >= narrowest and agreement > best_agreement:
            best, best_agreement, best_width = separator, agreement, width
    return best, best_width


def _rows(
    text: str, separator: str, quotes: str, strict: bool = True
) -> tuple[dict[int, str], int]:
    """Pack the lines up to the last with quotes, padding or the like, and say where that ends.

    Other lines are packed as they stand. Unless ``strict``, stop quietly at a broken quote.
    """
    signs = [*"\"'=`\x1b", *(" \t" if separator == " " else [separator + " "])]
    signs = [sign for sign in signs + ["---"] * ("|" in text) if sign[-1] in text and sign in text]
    end = text.find("\n", max(map(text.rfind, signs))) + 1 if signs else 0
    rows, numbered = {}, enumerate(split_lines(text[:end]), 1)
    for line, row in numbered:
        if not any(map(row.__contains__, signs)):
            rows[line] = row + "\n"
            continue
        if _HINT.match(row) or _MARKDOWN.match(row):
            continue
        # A quoted value may run on, and then the reader takes further lines out of this loop.
        rest = (_prepare(each, separator, quotes) for _, each in chain([(line, row)], numbered))
        reader = csv.reader(
            rest, delimiter=separator, quotechar=quotes, skipinitialspace=True, strict=strict
        )
        try:
            cells = tidy_cells(next(reader))
        except csv.Error:
            if not strict:
                return rows, len(text)
            raise InputError(
                f"Line {line} has a quote that is not closed where its value ends; "
                f"inside a quoted value, write {quotes} as {quotes * 2}."
            ) from None
        rows[line] = packed(map(unquote, cells) if "'" in row else cells, separator)
    return rows, end


def _prepare(line: str, separator: str, quotes: str) -> str:
    if quotes == "'":
        line = line.replace("\\'", "''")  # Weka writes a quote like this.
    elif '\\"' in line and _ESCAPED.fullmatch(line):
        line = line.replace('\\"', '""')
    if separator == " ":
        # NumPy writes its header as a comment.
        return line.replace("\t", " ").removeprefix("# ").strip() + "\n"
    if f"{quotes} " in line:
        line = re.sub(rf"{quotes} +(?={re.escape(separator)}|$)", quotes, line)
    return line + "\n"
