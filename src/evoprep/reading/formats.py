"""Opening a table's file. Its first bytes say what it is, whatever it is called."""

import bz2
import gzip
import lzma
import re
from io import BytesIO, IncrementalNewlineDecoder
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pandas as pd

from evoprep.core.errors import InputError
from evoprep.core.files import PathLike, as_text
from evoprep.core.names import listing, quote
from evoprep.reading.arff import is_arff, read_arff
from evoprep.reading.columnar import read_columns
from evoprep.reading.delimited import first_lines, read_delimited
from evoprep.reading.grid import Grid
from evoprep.reading.limits import LIMITS, check_limits, refusing, split_lines
from evoprep.reading.options import Options
from evoprep.reading.records import is_json, read_records
from evoprep.reading.signatures import find_format
from evoprep.reading.workbooks import read_workbook

_COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b\x08": gzip, b"BZh": bz2, b"\xfd7z": lzma}


def read_grid(file: PathLike | pd.DataFrame, options: Options) -> Grid:
    if isinstance(file, pd.DataFrame):
        # A frame is read as its Parquet file would be, so that both give the same model.
        grid = read_columns(file.to_parquet(index=False), "The table", "Parquet", options)
        grid.kind = "a data frame"
        return grid
    path = Path(file).expanduser()
    try:
        check_limits(megabytes=path.stat().st_size / 1e6)
        return _read(*_unpacked(path, _content(path.open("rb"))), options)
    except OSError as error:
        raise InputError(f"Cannot read '{path}': {error.strerror or error}.") from None
    except MemoryError:
        raise InputError(f"{quote(path.name)} does not fit in memory; use a part of it.") from None


def _content(file: Any) -> bytes:
    with file, BytesIO() as content:
        while content.write(file.read(2**20)):
            check_limits(megabytes=content.tell() / 1e6)
        return content.getvalue()


def _unpacked(path: Path, data: bytes) -> tuple[Path, bytes]:
    with refusing(f"{quote(path.name)} is damaged, or has a password."):
        if library := _COMPRESSED.get(data[:3]):
            return Path(path.stem), _content(library.open(BytesIO(data)))
        if not data.startswith(b"PK\3\4"):
            return path, data
        find_format(data, path.suffix.lower(), quote(path.name))  # It may refuse the file.
        archive = ZipFile(BytesIO(data))
        names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.\w", name)]
        if any(name.endswith(("workbook.xml", "workbook.bin", "content.xml")) for name in names):
            return path, data
        if len(names) == 1:
            return Path(names[0]), _content(archive.open(names[0]))
    raise InputError(f"{quote(path.name)} holds {listing(names) or 'nothing'}; unpack one table.")


def _read(path: Path, data: bytes, options: Options) -> Grid:
    name, encoding = quote(path.name), options.encoding or "UTF-8"
    try:
        "".encode(encoding)
    except (LookupError, ValueError):
        raise InputError(f"There is no text encoding {quote(encoding)}.") from None
    kind = find_format(data, path.suffix.lower(), name)
    if kind.endswith("workbook"):
        return read_workbook(data, name, kind, options)
    if kind != "text":
        return read_columns(data, name, kind, options)
    text = _text(data, name, encoding)
    head = first_lines(text, 1000)
    if is_json(head) or path.suffix.lower() == ".json":
        return read_records(split_lines(text), options)
    return read_arff(split_lines(text), options) if is_arff(head) else read_delimited(text, options)


def _text(data: bytes, name: str, encoding: str) -> str:
    try:
        text = IncrementalNewlineDecoder(None, True).decode(as_text(data, encoding), True)
    except UnicodeError:
        raise InputError(
            f"{name} is not {encoding} text; give its encoding, such as --encoding cp1252."
        ) from None
    if text.endswith("\n\n") or not text.endswith("\n"):
        text = text.rstrip("\n") + "\n"
    if text.isspace():
        raise InputError(f"{name} is empty.")
    # A line that is too long covers one of these places.
    for at in range(0, len(text), LIMITS["characters in a line"]):
        check_limits(**{"characters in a line": text.find("\n", at) - text.rfind("\n", 0, at) - 1})
    return text
