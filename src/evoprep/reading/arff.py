"""ARFF files, dense and sparse, and KEEL's dialect of them.

SciPy's and liac-arff's readers reject KEEL's ranges and role lines, and some quoted names.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice

from evoprep.core.errors import InputError
from evoprep.core.names import quote, tidy
from evoprep.reading.grid import Grid, packed
from evoprep.reading.limits import check_limits, check_shape
from evoprep.reading.options import Options
from evoprep.reading.schema import Column

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)\s*")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
# In "50%" the sign starts no comment, unless all declared categories do without it.
_CODE = re.compile(rf"(?:{_QUOTED}|\\.|[^%])*+")
_LENIENT_CODE = re.compile(rf"(?:{_QUOTED}|\\.|[^%]|(?<=[^\s}}])%)*+")
_WEIGHT = re.compile(r"(?<=[^\s,])[\s,]++\{\s*[-+.\deE]+\s*\}$")
_DECLARATION = re.compile(r"(?:@(\w+))?\s*(.*)")
_ATTRIBUTE = re.compile(
    rf"({_QUOTED}|.{{1,1000}}?)(?:\s*\{{(.*)\}}|\s+(numeric|real|integer|string|date)\b([^{{]*))",
    re.IGNORECASE,
)
_DATE_CODES = {"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"}
_DATE_CODES |= {"dd": "%d", "d": "%d", "HH": "%H", "mm": "%M", "ss": "%S", "'": ""}


def is_arff(lines: Sequence[str]) -> bool:
    head = (text for _, text in islice(_statements(lines, 0, _CODE), 100))
    return any(re.match(r"@(relation|attribute)(\s|$)", text, re.IGNORECASE) for text in head)


def read_arff(lines: Sequence[str], options: Options) -> Grid:
    attributes: list[re.Match[str]] = []
    roles: dict[str, list[str]] = {}
    notes = []
    for line, text in _statements(lines, 0, _LENIENT_CODE):
        keyword, rest = next(_DECLARATION.finditer(text)).groups("")
        if (keyword := keyword.lower()) == "data":
            break
        if keyword == "attribute" and (attribute := _ATTRIBUTE.fullmatch(rest)):
            attributes.append(attribute)
            check_limits(columns=len(attributes))
        elif keyword in ("input", "inputs", "output", "outputs"):
            roles[keyword.rstrip("s")] = list(map(_unquote, _split(rest)))
        elif not keyword and not attributes:
            notes.append(f"Skipped line {line}, {quote(text)}, which declares nothing.")
        elif keyword != "relation":
            raise InputError(f"Line {line}, {quote(text)}, is not a declaration of a flat table.")
    if not attributes:
        raise InputError("The file declares no @attribute.")

    names = [_unquote(attribute[1]) for attribute in attributes]
    categories = [list(map(_unquote, _split(attribute[2] or "", 2))) for attribute in attributes]
    lenient = any("%" in (attribute[2] or "") for attribute in attributes)
    data = list(_statements(lines, line, _LENIENT_CODE if lenient else _CODE))
    check_shape(len(data), len(names))
    # What a sparse row leaves out is zero, or the first category.
    defaults = [known[0] if known else "0" for known in categories]
    rows = {line: packed(_cells(line, text, defaults)) for line, text in data}
    grid = Grid.of(rows, "KEEL" if roles else "ARFF", options)
    grid.name_columns(names)
    grid.notes += notes
    if weighted := [line for line, text in data if text[-1] == "}" and _WEIGHT.search(text)]:
        grid.warnings.append(f"Ignored the rows' weights, the first on line {weighted[0]}.")
    for name, attribute, known in zip(grid.columns, attributes, categories, strict=True):
        _declare(grid, name, (attribute[3] or "").lower(), known, _unquote(attribute[4] or ""))
    if "output" in roles:
        grid.target = grid.find(roles["output"][-1])
    if "input" in roles:
        used = {*map(grid.find, roles["input"]), grid.target or list(grid.columns)[-1]}
        grid.unused = grid.columns.keys() - used
    return grid


def _declare(grid: Grid, name: str, kind: str, known: list[str], date_format: str) -> None:
    grid.types[name] = "text" if kind in ("string", "date") else "number" if kind else "category"
    if known and grid.counts(name).keys() - {"", *known}:
        spelled = grid.apply({name: Column.of_categories(known)})[name].astype(object).fillna("")
        if strays := [text for text in spelled if text and text not in known]:
            raise InputError(f"{grid.where(name, strays[0])} is not among its declared values.")
        grid.meanings[name] = dict(zip(grid.texts(name), spelled, strict=True))
    elif kind == "date" and date_format:
        pattern = re.sub("|".join(_DATE_CODES), lambda code: _DATE_CODES[code[0]], date_format)
        dates = {}
        for text in grid.counts(name):
            with suppress(ValueError, re.error):
                dates[text] = str(datetime.strptime(text, pattern))
        grid.meanings[name] = dates


def _statements(
    lines: Sequence[str], start: int, code: re.Pattern[str]
) -> Iterator[tuple[int, str]]:
    for line, text in enumerate(lines[start:], start + 1):
        if text := (next(code.finditer(text))[0] if "%" in text else text).strip():
            yield line, text


def _split(text: str, expected: int = 0) -> list[str]:
    """Split at commas or tabs and, if that gives too few values, at spaces too."""
    quoted = "'" in text or '"' in text
    values = _VALUE.findall(text) if quoted else text.split("," if "," in text else "\t")
    words = _WORD.findall(text) if len(values) < expected else None
    return values if words is None or 1 < len(values) < len(words) != expected else words


def _unquote(value: str) -> str:
    value = value.strip()
    if value[:1] in ("'", '"') and re.fullmatch(_QUOTED, value):
        return tidy(re.sub(r"\\(.)", lambda at: " " if at[1] in "nrt" else at[1], value[1:-1]))
    return "" if value in ("?", "<null>") else tidy(value)


def _cells(line: int, text: str, defaults: list[str]) -> list[str]:
    text = _WEIGHT.sub("", text) if text[-1] == "}" else text
    if not text.startswith("{"):
        return list(map(_unquote, _split(text, len(defaults))))
    cells = defaults.copy()
    for entry in filter(str.strip, _split(text.strip("{}"))):
        position, value = (*entry.split(maxsplit=1), "")[:2]
        if not re.fullmatch("[0-9]{1,9}", position) or int(position) >= len(cells):
            raise InputError(f"Line {line} has {quote(entry)}, which names no attribute.")
        cells[int(position)] = _unquote(value)
    return cells
