"""A program that lets a native library read the file on standard input, and pickles the result.

A few kilobytes can unpack to more memory than there is, and a damaged file can crash a library.
So the library gets a process of its own, with memory in proportion to the file.
"""

import pickle
import resource
import sys
from contextlib import suppress
from datetime import time
from io import BytesIO
from typing import Any

_JUDGED_ROWS = 1000


def sheet(data: bytes, wanted: str | None) -> Any:
    """Return the sheets' titles, and one sheet's title, cells and merged ranges."""
    import python_calamine as calamine

    book = calamine.load_workbook(BytesIO(data))
    titles = [about.name for about in book.sheets_metadata]

    def prominence(sheet: calamine.CalamineSheet) -> tuple[bool, int]:
        shown = book.sheets_metadata[titles.index(sheet.name)].visible
        cells = sum(len(row) - row.count("") for row in sheet.to_python(nrows=_JUDGED_ROWS))
        return shown == calamine.SheetVisibleEnum.Visible, cells

    chosen = (title for title in titles if wanted in (None, " ".join(title.casefold().split())))
    # The first sheet is often a cover or a list of codes.
    best = max(map(book.get_sheet_by_name, chosen), key=prominence, default=None)
    return titles, best and (best.name, best.to_python(False), best.merged_cell_ranges)


def arrow(data: bytes, kind: str) -> Any:
    """Return the table in an ORC file, or in either of Arrow's two layouts."""
    from pyarrow import BufferReader, feather, ipc, orc

    read = orc.read_table if kind == "ORC" else feather.read_table
    table = ipc.open_stream(data).read_all() if data[0] == 255 else read(BufferReader(data))
    table.validate(full=True)
    return table


def statistics(data: bytes, reader: str, limits: dict[str, int], options: dict[str, str]) -> Any:
    """Return an SPSS or SAS file's frame and value labels, up to one row past the limits."""
    import pyreadstat

    def read(**choices: Any) -> Any:
        return getattr(pyreadstat, reader)(BytesIO(data), **options, **choices)

    rows = min(limits["rows"], limits["cells"] // read(metadataonly=True)[1].number_columns) + 1
    frame, about = read(row_limit=rows)
    # A duration comes as a time of day, which loses whole days, so it is read again as seconds.
    if clocks := [name for name in frame.select_dtypes(object) if time in map(type, frame[name])]:
        frame[clocks] = read(row_limit=rows, usecols=clocks, disable_datetime_conversion=True)[0]
    return frame, about.variable_value_labels


if __name__ == "__main__":
    function, memory, arguments = pickle.load(sys.stdin.buffer)
    with suppress(ValueError):  # The system has a lower limit, or takes none.
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    pickle.dump(globals()[function](*arguments), sys.stdout.buffer)
