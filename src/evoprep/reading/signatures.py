"""Telling a file's format from its first bytes or, failing that, from its suffix."""

import re

from evoprep.core.errors import InputError

# Each format has a pattern for its first bytes, and its suffixes.
_READ = {
    "Parquet": (rb"PAR1[\0-\x1f]", ".parquet .pq"),
    "Feather": (rb"ARROW1\0|FEA1\0|\xff{4}", ".feather .arrow .arrows .ipc"),
    "ORC": (rb"ORC(?![\t\r -\xff]{2}|\n[ -\xff])", ".orc"),
    "Stata": (rb"<stata_dta>|[n-s][\x01\x02]\x01\0", ".dta"),
    "SPSS": (rb"\$FL[23]@", ".sav .zsav"),
    "SPSS portable": (rb".{40}ASCII SPSS PORT FILE", ".por"),
    "SAS": (rb"\0{12}\xc2\xea\x81\x60", ".sas7bdat"),
    "SAS transport": (rb"HEADER RECORD\*{7}LIB", ".xpt"),
    "an .xls workbook": (rb"\xd0\xcf\x11\xe0", ""),
    "a workbook": (rb"PK\x03\x04", ".xlsx .xlsm"),
}
_NOT_READ = {
    "HTML or XML": (rb"(?i)\W*<(\?xml|!doctype|html|table)\b", ""),
    "R data": (rb"RD[ABX][23]\n|X\n\0\0\0", ".rds .rda .rdata .fst .qs"),
    "MATLAB data": (rb"MATLAB \d\.\d MAT", ""),
    "NumPy arrays": (rb"\x93NUMPY", ".npz"),
    "a Python pickle": (rb"\x80[\x02-\x05]", ".pkl .pickle .joblib"),
    "HDF5 or NetCDF data": (rb"\x89HDF|CDF[\x01\x02\x05]", ""),
    "Avro data": (rb"Obj\x01", ""),
    "an SQLite database": (rb"SQLite format 3", ""),
    "a DuckDB database": (rb".{8}DUCK.\0", ""),
    "an Access database": (rb"\0\x01\0\0Standard", ""),
    "SAS CPORT data": (rb"\*\*COMPRESSED\*\*", ""),
    "a dBase table": (b"", ".dbf"),
    "a JMP or Minitab table": (b"", ".jmp .mtw .mwx .mpx"),
    "a Numbers spreadsheet": (b"", ".numbers"),
    "a Word, PowerPoint or RTF document": (rb"\{\\rtf", ".doc .docx .odt .pptx"),
    "a PDF document": (rb"%PDF-", ".pdf"),
    "a PNG or JPEG image": (rb"\x89PNG|\xff\xd8\xff", ""),
    "a tar archive": (rb".{257}ustar *\0", ".tar"),
    "a 7z or RAR archive": (rb"7z\xbc\xaf|Rar!\x1a", ".7z"),
    "a Zstandard or LZ4 archive": (rb"\x28\xb5\x2f\xfd|\x04\x22\x4d\x18", ".zst"),
    "UTF-32 text": (rb"\xff\xfe\0\0|\0\0\xfe\xff", ""),
}
_FORMATS = _READ | _NOT_READ
# A folder of tables is searched for these.
SUFFIXES = [
    *(".csv", ".tsv", ".tab", ".arff", ".dat", ".data", ".jsonl", ".ndjson", ".xls", ".ods", ".gz"),
    *(suffix for _, suffixes in _READ.values() for suffix in suffixes.split()),
]


def find_format(data: bytes, suffix: str, name: str) -> str:
    """Return the format's name, or "text". Refuse a format that is not read."""
    marked = [
        kind for kind, (start, _) in _FORMATS.items() if start and re.match(start, data, re.S)
    ]
    named = [kind for kind, (_, suffixes) in _FORMATS.items() if suffix in suffixes.split()]
    # Many formats are packed as workbooks are, and differ from them only in their suffix.
    kinds = named + marked if named and named[0] in _NOT_READ else marked + named
    if not kinds and b"\0" * 6 not in data[:1000]:
        return "text"
    if kinds and kinds[0] in _READ:
        return kinds[0]
    raise InputError(
        f"{name} holds {kinds[0] if kinds else 'binary data of an unknown kind'}, which evoprep "
        "does not read; open it, and save it as .csv or .xlsx."
    )
