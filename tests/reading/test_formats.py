"""What a file declares is final, whatever its format."""

import bz2
import gzip
import lzma
import pickle
import re
from datetime import date, datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from openpyxl.styles import Font

from evoprep.compare.sources import find_sources
from evoprep.core.errors import InputError
from evoprep.reading import limits
from evoprep.reading.tables import read_entry, read_table

ROWS = [["size", "mass", "kind"], [1.025, 3, "a"], [2.5, 4, "b"], [4, 9, "a"], [0.5, 1, "b"]]
TABLE = pd.DataFrame(ROWS[1:], columns=ROWS[0])
SHEET = "xl/worksheets/sheet1.xml"
ARFF = "@relation r\n@attribute size real\n@attribute mass real\n@attribute kind {a,b}\n@data\n"


def assert_same(table):
    pd.testing.assert_frame_equal(table[0], TABLE[["size", "mass"]].astype(float))
    assert table[1].tolist() == TABLE["kind"].tolist()


def written(write):
    write(stream := BytesIO())
    return stream.getvalue()


def statistical(write, frame, **options):
    with TemporaryDirectory() as folder:
        write(frame, path := Path(folder, "table"), **options)
        return path.read_bytes()


def arrow_stream(file):
    with pa.ipc.new_stream(file, (table := pa.table(TABLE)).schema) as writer:
        writer.write(table)


def workbook(rows, *merged, bold=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    if bold:
        book.active[bold].font = Font(bold=True)
    return written(book.save)


def zipped(members):
    with ZipFile(stream := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def edited(book, *changes):
    members = {
        name: ZipFile(BytesIO(book)).read(name) for name in ZipFile(BytesIO(book)).namelist()
    }
    for old, new in changes:
        assert any(re.search(old, content) for content in members.values())
        members = {name: re.sub(old, new, content) for name, content in members.items()}
    return zipped(members)


def open_document(rows):
    """Write a sheet in which a pair of a value and a number spans that many rows."""
    body = ""
    for row in rows:
        body += "<table:table-row>"
        for cell in row:
            value, span = cell if isinstance(cell, tuple) else (cell, 1)
            kind = "string" if isinstance(value, str) else f'float" office:value="{value}'
            body += (
                f'<table:table-cell table:number-rows-spanned="{span}" office:value-type="{kind}">'
            )
            body = body.removesuffix(">") + ' table:number-columns-spanned="0">'  # as pandas does
            body += f"<text:p>{value}</text:p></table:table-cell>"
        body += "</table:table-row>"
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<table:table {spaces} table:name="Data">{body}</table:table>',
        }
    )


CSV = TABLE.to_csv(index=False).encode()
BOOK = workbook(ROWS)
STRICT = [
    (rb"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"),
    (rb"schemas.openxmlformats.org/officeDocument/2006", b"purl.oclc.org/ooxml/officeDocument"),
]
TYPED = {
    "t.xlsx": BOOK,
    "workbook.csv": BOOK,
    "stale size.xlsx": edited(BOOK, (rb'ref="A1:C5"', b'ref="A1:B3"')),
    "strict.xlsx": edited(BOOK, *STRICT),
    "empty fill.xlsx": edited(BOOK, (rb"<fill>.*?</fill>", b"<fill/>")),
    "far format.xlsx": workbook(ROWS, bold="XFD1048576"),
    "numbers as text.xlsx": workbook([*ROWS[:2], ["2,5", "4", "b"], *ROWS[3:]]),
    "t.ods": open_document(ROWS),
    "t.parquet": TABLE.to_parquet(),
    "named index.parquet": TABLE.set_index(pd.Index([0.5, 7, 3, 1], name="ticket")).to_parquet(),
    "lists.parquet": TABLE.assign(tags=[[1], [], [2], [1]]).to_parquet(),
    "t.dta": written(lambda stream: TABLE.to_stata(stream, write_index=False)),
    "t.sav": statistical(pyreadstat.write_sav, TABLE),
    "t.xpt": statistical(pyreadstat.write_xport, TABLE),
    "t.por": statistical(pyreadstat.write_por, TABLE),
    "t.feather": written(TABLE.to_feather),
    "stream.arrow": written(arrow_stream),
    "t.orc": TABLE.to_orc(),
    "t.jsonl": TABLE.assign(tags=[[1], [], [2], [1]]).to_json(orient="records", lines=True),
    "t.arff": ARFF.encode() + CSV.split(b"\n", 1)[1],
    "orange.tab": "size\tmass\tkind\nc\tcontinuous\ta b\n\t\tclass\n"
    + TABLE.to_csv(sep="\t", index=False, header=False),
}
PACKED = {
    "t.csv.gz": gzip.compress(CSV),
    "t.csv.bz2": bz2.compress(CSV),
    "t.csv.xz": lzma.compress(CSV),
    "t.zip": zipped({"data/": "", "data/t.csv": CSV, "__MACOSX/data/._t.csv": "\0"}),
    "book.zip": zipped({"t.xlsx": BOOK}),
    "text.xls": CSV,
}


@pytest.mark.slow
@pytest.mark.parametrize("name", TYPED)
def test_stored_numbers_ignore_the_decimal_mark(read, name):
    X, y = read(TYPED[name], name=name, decimal=",")
    assert_same((X.rename(columns=str.lower), y))  # SPSS's portable files have upper-case names.


@pytest.mark.parametrize("name", PACKED)
def test_the_content_decides_how_a_file_is_opened(read, name):
    assert_same(read(PACKED[name], name=name))


def test_a_comparison_finds_each_format_in_a_folder(save, tmp_path):
    suffixes = ["sav", "sas7bdat", "xpt", "jsonl", "feather", "arrow", "orc", "csv"]
    for suffix in [*suffixes, "md"]:
        save("", f"{suffix}.{suffix}")
    sources = find_sources([{"path": ".", "target": "y"}], [], tmp_path)
    assert {source.name for source in sources} == set(suffixes)


def test_an_archive_with_a_wrong_offset_is_called_damaged(read):
    with pytest.raises(InputError, match="is damaged"):
        read(PACKED["t.zip"][:-6] + b"\0\0\0\x7f\0\0")


def test_an_archive_of_several_files_lists_them(read):
    with pytest.raises(InputError, match=r"holds 'a\.csv' and 'b\.csv'"):
        read(zipped({"a.csv": CSV, "b.csv": CSV}), name="t.zip")


def test_a_merged_cell_holds_for_all_that_it_covers(read):
    rows = [
        ["Beds of 2024"],
        ["bed", "x", "z"],
        ["fed", 1, 2],
        [None, 3],
        [None, 5, 6],
        ["dry", 7, 8],
    ]
    X, y = read(workbook(rows, "A1:C1", "A3:A5", "B4:C4"), "bed")
    assert (X.to_dict("list"), y.tolist()) == (
        {"x": [1, 3, 5, 7], "z": [2, 3, 6, 8]},
        ["fed", "fed", "fed", "dry"],
    )
    sheet = open_document([["x", "bed"], [1, ("fed", 2)], [2, ""], [3, "dry"]])
    assert read(sheet)[1].tolist() == ["fed", "fed", "dry"]


@pytest.mark.parametrize(
    ("upper", "lower", "merged"),
    [
        (["tree", "May", "", "June", ""], ["", "x", "z", "x", "z"], ["A1:A2", "B1:C1", "D1:E1"]),
        (["tree", "May", "", "June", ""], ["", "x", "z", "x", "z"], []),
        (["", "May", "", "June", ""], ["tree", "x", "z", "x", "z"], []),
        (["", "May", "May", "June", "June"], ["tree", "x", "z", "x", "z"], []),
    ],
)
def test_two_rows_of_names_are_joined(read, upper, lower, merged):
    rows = [upper, lower, *([kind, 1.5, n, 2 * n, 7] for n, kind in enumerate("abab"))]
    text = "\n".join(",".join(map(str, row)) for row in rows)
    X, y = read(workbook(rows, *merged) if merged else text, "tree")
    assert (list(X), y.tolist()) == (["May x", "May z", "June x", "June z"], list("abab"))


@pytest.mark.parametrize("merged", [[], ["A1:A2", "B1:C1", "D1:E1"]])
def test_a_name_in_the_upper_row_is_not_lost(read, merged):
    rows = [["tree", "Leaf", "", "Bark", ""], ["", "p", "q", "r", "s"], *[["oak", 1, 2, 3, 4]] * 3]
    assert list(read(workbook(rows, *merged), "tree")[0]) == [
        "Leaf p",
        "Leaf q",
        "Bark r",
        "Bark s",
    ]


def test_oranges_roles_are_followed(read):
    text = (
        "kind\tgrade\tnote\tw\nd\tdiscrete\ts\tc\nclass\t\tmeta\tweight\nNA\t1\tx\t1\nEU\t?\tz\t2\n"
    )
    X, y = read(text)
    assert (list(X), X["grade"].cat.categories.tolist()) == (["grade"], ["1"])
    assert y.tolist() == ["NA", "EU"]
    assert list(read(text, keep="note")[0]) == ["grade", "note"]
    assert read("y\tx\n\t\nclass\t\na\t1\nb\t2\n")[1].tolist() == ["a", "b"]


@pytest.mark.parametrize("name", ["t.arff", "t.parquet", "t.dta"])
def test_declared_categories_are_neither_merged_nor_dropped(read, name):
    columns = {"id": [f"z{row}" for row in range(24)], "coat": ["?", "NA", "1"] * 8}
    frame = pd.DataFrame(columns | {"tone": ["hid", "hId", "NA"] * 8}).astype("category")
    quoted = "'" + frame.astype(str) + "'"
    arff = "".join(f"@attribute {c} {{{','.join(quoted[c].unique())}}}\n" for c in frame)
    content = {
        "t.arff": arff + "@data\n" + quoted.to_csv(index=False, header=False),
        "t.parquet": frame.to_parquet(),
        "t.dta": written(lambda stream: frame.to_stata(stream, write_index=False)),
    }
    X, y = read(content[name], name=name)
    assert (X.to_dict("list"), y.tolist()) == (columns, frame["tone"].tolist())


def test_a_gap_among_statas_labelled_values_stays_a_gap(read):
    frame = pd.DataFrame({"coat": pd.Categorical(["red", None, "tan"]), "y": ["a", "b", "a"]})
    X, _ = read(written(lambda stream: frame.to_stata(stream, write_index=False)), name="t.dta")
    assert X["coat"].tolist() == ["red", np.nan, "tan"]


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_labels_make_categories_only_where_most_values_have_one(read, write):
    frame = pd.DataFrame({"age": [18, 33, 47, 70], "pet": [1, 2, 3, 9], "y": [0, 1, 0, 1]})
    labels = {"age": {70: "70+"}, "pet": {1: "cat", 2: "other", 3: "other"}, "y": {0: "n", 1: "y"}}
    X, y = read(statistical(write, frame, variable_value_labels=labels))
    assert X.to_dict("list") == {"age": [18, 33, 47, 70], "pet": ["cat", "other", "other", "9"]}
    assert y.tolist() == list("nyny")


def test_spss_keeps_its_gaps_dates_and_long_durations(read):
    days = [date(2024, 2, 1), date(2024, 4, 3)]
    frame = pd.DataFrame({"n": [-9, 4], "on": days, "took": [90_000, 60], "y": ["a", "b"]})
    about = {"missing_ranges": {"n": [-9]}, "variable_format": {"took": "TIME8"}}
    X, _ = read(statistical(pyreadstat.write_sav, frame, **about), dates="auto")
    assert X["n"].isna().tolist() == [True, False]
    assert (X["on"].dt.date.tolist(), X["took"].tolist()) == (days, [90_000, 60])


def test_sas_data_sets_keep_their_numbers_gaps_and_text():
    # ReadStat's command wrote this invented table, since no Python library writes the format.
    X, y = read_table(Path(__file__).with_name("trees.sas7bdat.gz"), decimal=",")
    numbers = pd.DataFrame({"size": [1.025, 2.5, 4, 0.5], "dose": [1.5, np.nan, 2, 0]})
    pd.testing.assert_frame_equal(X, numbers.assign(zip=pd.Categorical(["007", "010"] * 2)))
    assert y.tolist() == ["oak", "érable"] * 2


def test_parquets_bytes_are_text_and_its_int96_dates_do_not_wrap(read):
    days = [datetime(9999, 12, 31), datetime(1500, 1, 2)]
    table = pa.table({"tree": [b"oak", "érable".encode()], "until": days, "y": ["a", "b"]})
    content = written(lambda to: pq.write_table(table, to, use_deprecated_int96_timestamps=True))
    X, _ = read(content, dates="auto")
    assert X.to_dict("list") == {"tree": ["oak", "érable"], "until": days}


def test_json_records_may_differ_in_their_keys_and_types(read):
    X, y = read('# beds\n{"x": 1.5, "y": "US"}\n\n{"y": "EU", "x": "NA", "zip": "007"}\n', "y")
    assert (X["x"].isna().tolist(), X["zip"][1], y.tolist()) == ([False, True], "007", ["US", "EU"])


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (TABLE.to_json(orient="records"), "t.txt", "JSON, but not one flat record a line"),
        (TABLE.to_json(indent=2), "t.txt", "line 1, the file is JSON"),
        (TABLE.to_json(), "t.json", "JSON, but not one flat record a line"),
        (pickle.dumps(ROWS), "t.csv", "a Python pickle"),
        (written(lambda file: np.save(file, [1])), "t.csv", "NumPy arrays"),
        (written(lambda file: np.savez(file, [1], [2])), "t.npz", "NumPy arrays"),
        (gzip.compress(b"X\n\0\0\0\3"), "t.rds", "R data"),
        (b"SQLite format 3\0", "t.db", "an SQLite database"),
        (CSV.decode().encode("utf-32"), "t.csv", "UTF-32 text"),
        (b"\xc8" + bytes(50), "t.bin", "binary data of an unknown kind"),
        (TYPED["t.sav"][:300], "t.sav", "not an SPSS file, or is damaged"),
    ],
    ids=lambda value: str(value)[:12] if isinstance(value, str) else "bytes",
)
def test_a_format_that_is_not_read_is_named(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name=name)


@pytest.mark.parametrize("first", ["ORC", "ORCID", "PAR1", "FEA1", "MATLAB", "[mm]", "{a}"])
def test_a_columns_name_is_not_taken_for_a_format(read, first):
    assert list(read(CSV.replace(b"size", first.encode()))[0]) == [first, "mass"]


@pytest.mark.parametrize("name", ["t.xpt", "t.feather", "t.jsonl"])
def test_every_format_has_the_same_limits(read, monkeypatch, name):
    monkeypatch.setitem(limits.LIMITS, "cells", 8)
    with pytest.raises(InputError, match="more than 8 cells"):
        read(TYPED[name], name=name)


def test_declared_text_stays_text_unless_it_would_be_lost(read):
    frame = pd.DataFrame({"zip": ["007", "010"] * 15, "paid": [f"{n}.5" for n in range(30)]})
    X, y = read(frame.assign(ward=pd.Categorical([4, 5] * 15), y=["NA", "EU"] * 15).to_parquet())
    assert (X["zip"][0], X["paid"][1], X["ward"][0], y[0]) == ("007", 1.5, "4", "NA")


def test_typed_dates_need_no_order(read):
    expected = [pd.Timestamp("2024-02-01"), pd.Timestamp("2024-04-03 05:06")]
    frame = pd.DataFrame({"on": expected, "y": ["a", "b"]})
    zoned = frame.assign(on=frame["on"].dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
    for content in (
        workbook([["on", "y"], [date(2024, 2, 1), "a"], [datetime(2024, 4, 3, 5, 6), "b"]]),
        frame.to_parquet(),
        zoned.to_parquet(),
        '@attribute on date "dd/MM/yyyy HH:mm"\n@attribute y {a,b}\n@data\n'
        '"01/02/2024 00:00",a\n"03/04/2024 05:06",b',
    ):
        assert read(content, dates="mdy")[0]["on"].tolist() == expected


@pytest.mark.filterwarnings("ignore:Ignored the rows' weights")
@pytest.mark.parametrize(
    "content",
    [
        "% a remark\nthat runs on\n" + ARFF + "1.025,3,a\n2.5,4,b\n4,9,a\n.5,1,b",
        ARFF.replace("a,b", "a b") + "1.025 3 a\n2.5\t4 'b'\n4, 9 a\n.5  1  b",
        ARFF.replace("}", "}%two") + "1.025,3,a%first\n2.5,4,b% it's\n4,9,a %\n.5,1,b",
        ARFF + "1.025,3,a,{2}\n{0 2.5,1 4,2 b}, {0.5}\n{0 4, 1 9}\n.5,1,b {1}",
    ],
)
def test_arff_as_weka_takes_it(read, content):
    assert_same(read(content))


def test_arff_faults_are_named_by_line(read):
    with pytest.warns(UserWarning, match="weights, the first on line 7"):
        read(ARFF + "1,2,a\n3,4,b,{2}")
    with pytest.raises(InputError, match="line 7, 'c' is not among its declared values"):
        read(ARFF + "1,2,a\n3,4,c")
    with pytest.raises(InputError, match="Line 3, 'attribute mass real', is not a declaration"):
        read(ARFF.replace("@attribute mass", "attribute mass"))


def test_small_files_that_unpack_to_too_much_are_refused(read):
    text = pa.DictionaryArray.from_arrays(np.zeros(50_000, "int32"), ["long " * 20_000])
    table = pa.table({"text": text, "y": np.zeros(50_000)})
    names = "".join(f"@attribute x{column} real\n" for column in range(20_000))
    far = edited(BOOK, (rb'r="5"', b'r="1000000"'), (rb'r="C5"', b'r="CC1000000"'))
    for content, message in (
        (written(lambda file: pq.write_table(table, file, store_schema=False)), "1,000 megabytes"),
        (names + "@data\n" + "{1 1}\n" * 100_000, "50,000,000 cells"),
        (far, "unpacks to far more"),
        (gzip.compress(b"1," * 3_000_000), "characters in a line"),
    ):
        with pytest.raises(InputError, match=message):
            read(content)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "name",
    ["t.xlsx", "t.ods", "named index.parquet", "t.dta", "t.arff", "t.jsonl", "t.csv.xz", "t.zip"],
)
def test_a_damaged_file_is_read_or_refused_with_a_sentence(read, name):
    rng, content = np.random.default_rng(0), (TYPED | PACKED)[name]
    content = content.encode() if isinstance(content, str) else content
    for trial in range(20 if name in ("t.xlsx", "t.ods") else 100):
        damaged = np.frombuffer(content, np.uint8).copy()
        damaged[rng.integers(len(damaged), size=2)] = rng.integers(128, size=2)
        try:
            X, y = read(
                damaged[: None if trial % 5 else rng.integers(len(damaged))].tobytes(), name=name
            )
        except InputError as error:
            assert str(error).endswith(".")
        else:
            assert len(X) == len(y) > 0


def test_the_sample_files_give_their_expected_results(shared):
    for file in pd.read_csv(shared / "inputs/expected.csv").itertuples():
        entry = {"target": file.target, "keep": [file.target] * (file.file == "na-class.csv")}
        table = read_entry(shared / "inputs" / file.file, entry)
        found = *table.features.shape, table.labels.nunique()
        assert found == (file.rows, file.features, file.classes), file.file
