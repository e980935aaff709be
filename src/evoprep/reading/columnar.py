"""Parquet and Stata files, which give each column a type."""

import warnings
from io import BytesIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from evoprep.core.names import listing, tidy
from evoprep.reading.grid import TEXT, Grid, new_grid
from evoprep.reading.limits import check_limits, check_shape, refusing


def read_parquet(data: bytes, name: str) -> Grid:
    from pyarrow.parquet import ParquetFile  # slow to import, and seldom needed

    with refusing(f"{name} is not a Parquet file, or is damaged."):
        file = ParquetFile(pa.BufferReader(data))
        schema, about = file.schema_arrow, file.metadata
        check_shape(about.num_rows, len(schema))
        groups = [about.row_group(at) for at in range(about.num_row_groups)]
        check_limits(megabytes=sum(group.total_byte_size for group in groups) / 1e6)
        # Text that the file holds once for many rows stays so until its size is known.
        chunks = (group.column(at) for group in groups[:1] for at in range(about.num_columns))
        packed = [chunk.path_in_schema for chunk in chunks if chunk.has_dictionary_page]
        nested = [field.name for field in schema if types.is_nested(field.type)]
        flat = [column for column in schema.names if column not in nested] if nested else None
        table = ParquetFile(pa.BufferReader(data), read_dictionary=packed).read(flat, False)
        written = schema.pandas_metadata or {"columns": [], "index_columns": []}
        declared = {field.name for field in schema if types.is_dictionary(field.type)}
        declared |= {c["name"] for c in written["columns"] if c["pandas_type"] == "categorical"}
        grid = _typed_grid(table, "Parquet", declared, written["index_columns"])
    if nested:
        grid.notes.append(f"Dropped as lists or records: {listing(nested)}.")
    return grid


def read_stata(data: bytes, name: str) -> Grid:
    refusal = f"{name} is damaged, or is a Stata file of an unknown kind."
    with refusing(refusal), warnings.catch_warnings(action="ignore"):
        frame = pd.read_stata(BytesIO(data))
    check_shape(*frame.shape)
    declared = set(frame.select_dtypes("category"))
    frame = frame.astype(dict.fromkeys(declared, "string"))  # values without a label are numbers
    return _typed_grid(pa.Table.from_pandas(frame, preserve_index=False), "Stata", declared, [])


def _typed_grid(table: pa.Table, kind: str, categories: set[str], index: list[str]) -> Grid:
    # pandas stores its index last, where the target is looked for.
    stored = table.column_names
    table = table.select(sorted(range(len(stored)), key=lambda at: stored[at] not in index))
    chunks = (part for cells in table.columns for part in cells.chunks)
    check_limits(megabytes=sum(map(_unpacked_bytes, chunks)) / 1e6)
    names = [tidy(name) for name in table.column_names]
    columns = (pa.chunked_array(map(_as_text, cells.chunks), TEXT) for cells in table.columns)
    grid = new_grid(names, columns, range(1, table.num_rows + 1), kind)
    for name, field in zip(grid.cells, table.schema, strict=True):
        grid.types[name] = "number" if _holds_numbers(field.type) else "text"
        if field.name in categories:
            grid.types[name] = "category"
    grid.row_names = [tidy(name) for name in stored if name in index]
    return grid


def _holds_numbers(kind: pa.DataType) -> bool:
    return types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind)


def _unpacked_bytes(cells: pa.Array) -> int:
    if not types.is_dictionary(cells.type) or types.is_primitive(cells.type.value_type):
        return 0
    return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices), min_count=0).as_py()


def _as_text(cells: pa.Array) -> pa.Array:
    if types.is_dictionary(cells.type):
        return _as_text(cells.dictionary).take(cells.indices).fill_null("")
    if _holds_numbers(cells.type):
        return cells.cast(TEXT).fill_null("")
    return pa.array(
        ["" if value is None else tidy(str(value)) for value in cells.to_pylist()], TEXT
    )
