"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterator
from datetime import date
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from evoprep.core.errors import InputError
from evoprep.core.names import fold, listing, quote
from evoprep.reading.grid import Grid, packed
from evoprep.reading.layout import lay_out
from evoprep.reading.limits import refusing, unpack
from evoprep.reading.options import Options
from evoprep.reading.scanning import as_cell

_MEMORY = 500_000_000
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(data: bytes, name: str, kind: str, options: Options) -> Grid:
    wanted = None if options.sheet is None else fold(options.sheet)
    with refusing(f"{name} is not an Excel workbook, or is damaged or has a password."):
        titles, content = unpack(name, _MEMORY, "sheet", data, wanted)
    if content is None:
        raise InputError(f"There is no sheet {quote(options.sheet)}, only {listing(titles)}.")
    title, values, merged = content
    with refusing(f"{name} is damaged."):
        _spread(values, _merged_in_open_document(data, title) if merged is None else merged)
    rows = (",\n" if row.count("") == len(row) else packed(map(_text, row)) for row in values)
    grid = lay_out(Grid.of(dict(enumerate(rows, 1)), f"sheet {quote(title)} of {kind}", options))
    if options.sheet is None and len(titles) > 1:
        grid.notes.append(f"The workbook has the sheets {listing(titles)}; --sheet picks one.")
    return grid


def _merged_in_open_document(data: bytes, title: str) -> Iterator[tuple[tuple[int, int], ...]]:
    """Yield the corners of merged cells, which calamine does not report for this format."""
    archive = ZipFile(BytesIO(data))
    content = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
    if not re.search(rb'-spanned="(?!1")', content):
        return
    sheet = next(
        t for t in fromstring(content).iter(_ODS + "table") if t.get(_ODS + "name") == title
    )
    top = 0
    for row in sheet.iter(_ODS + "table-row"):
        left = 0
        for cell in row:
            down, across = _number(cell, "rows-spanned") - 1, _number(cell, "columns-spanned") - 1
            if down or across:
                yield (top, left), (top + down, left + across)
            left += _number(cell, "columns-repeated")
        top += _number(row, "rows-repeated")


def _number(element: Element, of: str) -> int:
    return max(1, int(element.get(f"{_ODS}number-{of}", 1)))  # pandas writes a span of 0


def _spread(values: list[list[Any]], merged: Any) -> None:
    """Give a merged cell's value to all that it covers. A title is not spread across."""
    for (top, left), (bottom, right) in sorted(merged):
        first = values[top] if top < len(values) else []
        if left < len(first):
            right = right if len(first) - first.count("") > 1 else left
            for row in values[top : bottom + 1]:
                row[left : right + 1] = [first[left]] * len(row[left : right + 1])


def _text(value: Any) -> str:
    return f"{value} 00:00:00" if type(value) is date else as_cell(value)
