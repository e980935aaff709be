"""Files that give each column a type: Parquet, Feather, ORC, Stata, SPSS and SAS."""

import warnings
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from evoprep.core.names import fold, listing, quote, tidy
from evoprep.reading.grid import Grid
from evoprep.reading.limits import LIMITS, check_limits, check_shape, refusing, unpack
from evoprep.reading.numbers import is_number
from evoprep.reading.options import Options
from evoprep.reading.scanning import TEXT
from evoprep.reading.schema import Column

_READSTAT = {
    "SPSS": "read_sav",
    "SPSS portable": "read_por",
    "SAS": "read_sas7bdat",
    "SAS transport": "read_xport",
}
_MEMORY = 3_000_000_000  # This holds the libraries, and a table at the limits twice over.


def read_columns(data: bytes, name: str, kind: str, options: Options) -> Grid:
    encoding = options.encoding or "UTF-8"
    schema, labels = None, dict[str, Any]()
    refusal = (
        f"{name} is not {'an' if kind in ('ORC', 'SPSS') else 'a'} {kind} file, or is damaged."
    )
    with refusing(refusal), warnings.catch_warnings(action="ignore"):
        if kind == "Parquet":
            table, schema = _parquet(data)
        elif kind in ("Feather", "ORC"):
            table = unpack(name, _MEMORY, "arrow", data, kind)
        else:
            frame, labels = _labelled_frame(data, name, kind, encoding)
            table = pa.Table.from_pandas(frame, preserve_index=False)
        grid = _typed_grid(table, schema or table.schema, kind, options)
    needed = {fold(name): column for name, column in options.needed.items()}
    for name in filter(labels.__contains__, grid.columns):
        _label(grid, name, labels[name], needed.get(fold(name)))
    return grid


def _parquet(data: bytes) -> tuple[pa.Table, pa.Schema]:
    from pyarrow.parquet import ParquetFile  # This is slow to import, and seldom needed.

    file = ParquetFile(pa.BufferReader(data))
    schema, about = file.schema_arrow, file.metadata
    check_shape(about.num_rows, len(schema))
    groups = [about.row_group(at) for at in range(about.num_row_groups)]
    check_limits(megabytes=sum(group.total_byte_size for group in groups) / 1e6)
    # Text that the file holds once for many rows stays so until its size is known.
    chunks = (group.column(at) for group in groups[:1] for at in range(about.num_columns))
    packed = [chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page]
    flat = [field.name for field in schema if not types.is_nested(field.type)]
    # In the default unit, nanoseconds, an INT96 date after 2262 would wrap around.
    file = ParquetFile(
        pa.BufferReader(data), read_dictionary=packed, coerce_int96_timestamp_unit="us"
    )
    return file.read(flat if len(flat) < len(schema) else None, use_threads=False), schema


def _labelled_frame(data: bytes, name: str, kind: str, encoding: str) -> tuple[pd.DataFrame, Any]:
    if kind in _READSTAT:
        # Only SAS's transport files do not state their own encoding.
        options = {"encoding": encoding} if kind == "SAS transport" else {}
        return unpack(name, _MEMORY, "statistics", data, _READSTAT[kind], LIMITS, options)
    from pyreadstat import read_dta

    # pandas knows all of Stata's kinds of date, but does not say which labels a column has.
    frame = pd.read_stata(BytesIO(data), convert_categoricals=False)
    return frame, read_dta(BytesIO(data), metadataonly=True)[1].variable_value_labels


def _label(grid: Grid, name: str, labels: Mapping[Any, str], needed: Column | None) -> None:
    """Make categories of a column that is mostly labelled. One with few labels stays numbers."""
    given = {str(code).removesuffix(".0"): tidy(label) for code, label in labels.items() if label}
    codes = [code for code in grid.counts(name) if code]
    used = [f"{code}: {given[code]}" for code in codes if code in given]
    are_categories = 2 * len(used) > len(codes)
    if needed:  # A model knows better than a few new rows whether it was trained on the labels.
        has_words = not all(map(is_number, needed.categories))
        are_categories = has_words or any(map(needed.match, given.values()))
    if are_categories:
        grid.types[name], grid.meanings[name] = "category", given
    elif used and not needed:
        grid.notes.append(
            f"In {quote(name)}, few values have a label ({listing(used)}), so all are read as "
            "they are stored; give a code with --na if it marks a gap."
        )


def _typed_grid(table: pa.Table, schema: pa.Schema, kind: str, options: Options) -> Grid:
    check_shape(*table.shape)
    chunks = (part for cells in table.columns for part in cells.chunks)
    check_limits(megabytes=sum(map(_unpacked_bytes, chunks)) / 1e6)
    written = schema.pandas_metadata or {"columns": [], "index_columns": []}
    categories = {field.name for field in schema if types.is_dictionary(field.type)}
    categories |= {c["name"] for c in written["columns"] if c["pandas_type"] == "categorical"}
    index = [name for name in table.column_names if name in written["index_columns"]]
    flat = [at for at, field in enumerate(table.schema) if not types.is_nested(field.type)]
    # pandas stores its index last, where the target is looked for.
    table = table.select(sorted(flat, key=lambda at: table.field(at).name not in index))
    encoding = options.encoding or "UTF-8"
    cells = pa.concat_arrays([_as_text(part, encoding) for each in table for part in each.chunks])
    by_row = np.arange(len(cells)).reshape(table.shape[::-1]).T.ravel()
    rows, widths = np.arange(len(table)), np.full(len(table), table.num_columns)
    grid = Grid(cells.take(by_row), rows * widths, widths, rows + 1, kind, options)
    grid.name_columns(list(map(tidy, table.column_names)))
    for name, field in zip(grid.columns, table.schema, strict=True):
        grid.types[name] = "number" if _holds_numbers(field.type) else "text"
        if field.name in categories:
            grid.types[name] = "category"
    grid.row_names = list(map(tidy, index))
    if nested := [field.name for field in schema if types.is_nested(field.type)]:
        grid.notes.append(f"Dropped as lists or records: {listing(nested)}.")
    return grid


def _holds_numbers(kind: pa.DataType) -> bool:
    return types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind)


def _unpacked_bytes(cells: pa.Array) -> int:
    if not types.is_dictionary(cells.type) or types.is_primitive(cells.type.value_type):
        return cells.nbytes
    sizes = pc.binary_length(cells.dictionary.cast(pa.large_binary()))
    return pc.sum(sizes.take(cells.indices), min_count=0).as_py()


def _as_text(cells: pa.Array, encoding: str) -> pa.Array:
    if types.is_dictionary(cells.type):
        return _as_text(cells.dictionary, encoding).take(cells.indices).fill_null("")
    if _holds_numbers(cells.type):
        return cells.cast(TEXT).fill_null("")
    # Bytes that are no text, such as hashes, stay apart from each other as escapes.
    values = (
        value.decode(encoding, "backslashreplace") if type(value) is bytes else value
        for value in cells.to_pylist()
    )
    return pa.array(["" if value is None else str(value) for value in values], TEXT)
