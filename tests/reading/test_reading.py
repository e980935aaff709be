import gzip
import logging

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evoprep import read_table
from evoprep.core.errors import InputError
from evoprep.reading import grid, limits, scanning

CLEAN = """\
id,age,dose,site,outcome
P1,34,1.5,north,well
P2,51,1250.25,south,ill
P3,,0.5,north,well
P4,47,-2.75,Zürich,ill
P5,29,8,north,well
"""
ROWS = [line.split(",") for line in CLEAN.splitlines()]
FEATURES = pd.DataFrame(
    {
        "age": [34, 51, np.nan, 47, 29],
        "dose": [1.5, 1250.25, 0.5, -2.75, 8],
        "site": pd.Categorical(["north", "south", "north", "Zürich", "north"]),
    }
)
LABELS = ["well", "ill", "well", "ill", "well"]
WAVELENGTHS = ["1.5", "2", "4", "7", "9.5"]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
QUALTRICS = ",".join(f'"{{""ImportId"":""QID{number}""}}"' for number in range(5))
SPACED = CLEAN.replace(",,", ",?,").replace(",", "  ")


def assert_clean(table):
    pd.testing.assert_frame_equal(table[0], FEATURES)
    assert table[1].tolist() == LABELS


SAME_TABLE = {
    "clean": CLEAN,
    "byte-order mark": '\ufeff"id"' + CLEAN[2:],
    "UTF-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Qualtrics": CLEAN.replace("P1", "Id,Age?,Dose?,Site?,Well?\n" + QUALTRICS + "\nP1"),
    "SurveyMonkey": CLEAN.replace("P1", ",,,Response,Response\nP1"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "blank rows": CLEAN.replace("P3", "  \n,,,,\nP3") + "\n,,,,\n",
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": SPACED,
    "NumPy's header": "# " + SPACED,
    "R's row names": SPACED.removeprefix("id  "),
    "pandas' index": CLEAN.removeprefix("id").replace("P", ""),
    "space after commas": CLEAN.replace(",", ", "),
    "padded quotes": "\n".join(" , ".join(f'"{cell}"' for cell in row) for row in ROWS),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "trailing commas in the data": CLEAN.replace("ll\n", "ll,\n"),
    "Markdown": "```\n| id | age | dose | site | outcome |\n|---|--:|---|---|---|\n"
    + "".join(f"| {' | '.join(row)} |\n" for row in ROWS[1:])
    + "```\n",
    "decimal commas": EUROPEAN,
    "Excel's hint": "sep=;\n" + EUROPEAN,
    "thousands points": EUROPEAN.replace("1250", "1.250"),
    "thousands spaces": EUROPEAN.replace("1250", "1\u202f250"),
    "thousands commas": CLEAN.replace("1250.25", '"$1,250.25"'),
    "typographic minus": CLEAN.replace("-", "−"),
    "accountants' minus": CLEAN.replace("-2.75", "(2.75)"),
    "trailing minus": CLEAN.replace("-2.75", "2.75-"),
    "full-width digits": CLEAN.replace("34", "\uff13\uff14"),
    "separate accents": CLEAN.replace("ü", "u\u0308"),
    "another spelling": CLEAN.replace("1.5,north,well", "1.5,NORTH,Well."),
    "title": "Trial of 2024, second arm\n\n" + CLEAN,
    "export details": "Exported,2024-01-31,,,\nRows,5,,,\n" + CLEAN,
    "group names": ",Patient,Treatment,Treatment,\n" + CLEAN,
    "units": CLEAN.replace("P1", ",years,mg,,\nP1"),
    "no units": CLEAN.replace("P1", ",-,-,,\nP1"),
    "totals and a remark": CLEAN + "Total,161,1257.5,,\nSource: our own records\n",
    "two files joined": CLEAN.replace("P4", "id,age,dose,site,outcome\nP4"),
    "single quotes": "\n".join(",".join(f"'{cell}'" for cell in row) for row in ROWS),
    "both kinds of quotes": CLEAN.replace("well", "'well'").replace("north", '"north"'),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "Stata's gap": CLEAN.replace(",,", ",.a,"),
    "a row without a label": CLEAN + "P6,40,1.0,south,?\n",
} | {f"gap as {gap}": CLEAN.replace(",,", f",{gap},") for gap in ("?", "NA", "#DIV/0!", "-", "inf")}


@pytest.mark.parametrize("content", SAME_TABLE.values(), ids=SAME_TABLE)
def test_a_table_reads_the_same_however_it_was_saved(read, content):
    assert_clean(read(content))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5))
def test_numbers_keep_every_bit_with_either_decimal_mark(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("bits") / "table.csv"
    for mark in ".,":
        rows = [f"{value!r};a".replace(".", mark) for value in [0.5, *values]]
        path.write_text("\n".join(["x;y", *rows]))
        assert read_table(path)[0]["x"].tolist() == [0.5, *values]


def test_rows_and_cells_may_fall_into_any_blocks(read, monkeypatch):
    monkeypatch.setattr(grid, "_BLOCK", 30)
    monkeypatch.setattr(scanning, "_BLOCK", 7)
    for name in "clean", "totals and a remark", "thousands commas", "two files joined":
        assert_clean(read(SAME_TABLE[name]))


def test_lines_keep_their_numbers_below_a_value_of_several_lines(read):
    content = CLEAN.replace("P1", '"P\n\n1"').replace("-2.75", "low")
    with pytest.raises(InputError, match="line 7 has 'low'"):
        read(content)


def test_what_stands_far_down_a_long_table_counts(read):
    rows = [f"{100 + row % 9},{row}.5,{row},a" for row in range(5000)]
    rows[4000], rows[4500] = "044,0.5,-9,b", "code,dose,n,y"
    X, y = read("\n".join(["code,dose,n,y", *rows, "Total,1,2,"]), na="-9", keep="n")
    assert (len(X), X["code"][4000], X["dose"][4998], y[4000]) == (4999, "044", 4999.5, "b")
    assert np.flatnonzero(X["n"].isna()).tolist() == [4000]


def test_excel_and_parquet(tmp_path):
    frame = FEATURES.assign(outcome=LABELS).set_axis([f"P{row}" for row in range(5)])
    frame.to_parquet(tmp_path / "t.parquet")
    assert_clean(read_table(tmp_path / "t.parquet"))

    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame().to_excel(book, sheet_name="Blank")
        frame.to_excel(book, sheet_name="Data", startrow=2, startcol=1)
        frame[:2].to_excel(book, sheet_name="Pilot")
        book.sheets["Data"]["B1"] = "Trial of 2024"
    assert_clean(read_table(tmp_path / "t.xlsx"))
    assert len(read_table(tmp_path / "t.xlsx", sheet="pilot")[0]) == 2
    with pytest.raises(InputError, match="no sheet 'x', only 'Blank', 'Data' and 'Pilot'"):
        read_table(tmp_path / "t.xlsx", sheet="x")


def test_a_cover_sheet_is_passed_over_in_a_workbook_that_declares_no_sizes(tmp_path):
    book = openpyxl.Workbook(write_only=True)
    book.create_sheet("Read me").append(["Exported from the registry"])
    data = book.create_sheet("Data")
    for row in ROWS:
        data.append(row)
    book.save(tmp_path / "t.xlsx")
    assert_clean(read_table(tmp_path / "t.xlsx"))


def test_arff_with_quotes_spaces_and_comments(read):
    X, y = read(
        "% a comment\n@RELATION 'a trial'\n@ATTRIBUTE 'blood pressure' NUMERIC % mmHg\n"
        "@attribute grade {1,2}\n@attribute \"home, town\" {'St. John\\'s, NL', 50%}\n"
        "@attribute class{'very ill',well}\n@DATA\n"
        "120, 1, 'St. John\\'s, NL' , 'very ill'\n% between\n?,2,50%,well % late\n"
        "{0 90, 3 'very ill'}\n{}\n"
    )
    np.testing.assert_array_equal(X["blood pressure"], [120, np.nan, 90, 0])
    assert X["grade"].tolist() == ["1", "2", "1", "1"]
    assert X["home, town"].tolist()[:3] == ["St. John's, NL", "50%", "St. John's, NL"]
    assert y.tolist() == ["very ill", "well", "very ill", "very ill"]


def test_keel_roles_and_ranges(read):
    X, y = read(
        "@relation t\n@attribute Class {positive, negative}\n@attribute Age integer [0, 9]\n"
        "@attribute Size real[0.1,2.0]\n@attribute Spare real [0, 1]\n"
        "@inputs Age, Size\n@outputs Class\n@data\npositive, 3, 0.125, 0\nnegative, 9, <null>, 1\n",
        name="t.dat",
    )
    pd.testing.assert_frame_equal(X, pd.DataFrame({"Age": [3.0, 9.0], "Size": [0.125, np.nan]}))
    assert (y.name, y.tolist()) == ("Class", ["positive", "negative"])


@pytest.mark.parametrize(
    ("content", "names", "rows"),
    [
        ("5,1.5,a\n3,2.5,b\n4,0.5,a\n", ["column_1", "column_2"], 3),
        ("?,?,a\n3,2.5,b\n4,0.5,a\n", ["column_1", "column_2"], 3),
        ("1,5;2,5;a\n3,5;0,5;b\n", ["column_1", "column_2"], 2),
        ("red,big,yes\nred,small,no\nblue,big,yes\n", ["column_1", "column_2"], 3),
        ("colour,size,ripe\nred,small,no\nblue,big,yes\n", ["colour", "size"], 2),
        ("400,410,420,kind\n5,1,2,a\n3,9,4,b\n4,0,7,a\n", ["400", "410", "420"], 3),
        ("1.5,2,4,7,9.5,kind\n5,1,2,0,1,a\n3,9,4,1,1,b\n4,0,7,1,2,a\n", WAVELENGTHS, 3),
        (",dose,site,y\nP1,?,north,a\nP2,1,south,b\nP3,2,south,a\n", ["dose", "site"], 3),
        ("x,x,X,y\n1,2,3,a\n4,5,7,b\n", ["x", "x (2)", "X"], 2),
    ],
)
def test_the_first_rows_show_whether_there_is_a_header(read, content, names, rows):
    X, _ = read(content)
    assert (list(X), len(X)) == (names, rows)


def test_the_rows_of_a_surveys_header_are_no_answers(read):
    answers = "".join(
        f"{n},{'Peas' * (n % 2)},{'Kale' * (n % 3 > 0)},{'ab'[n % 2]}\n" for n in range(9)
    )
    X, y = read("id,Grown?,,Plot\n,Peas,Kale,Response\n" + answers, "Plot")
    assert (list(X), y.tolist()) == (["Grown? Peas", "Grown? Kale"], list("ababababa"))
    assert read("Q1,Q2\nWhich soil?,Which crop?\nloam,pea\nclay,oat\n")[1].tolist() == [
        "pea",
        "oat",
    ]
    assert len(read("soil,y\nResponse,Response\nloam,pea\nclay,oat\n")[1]) == 2
    assert len(read("site,y\n,Response\nx,No response\nz,Response\n", header=True)[1]) == 3


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (r'"6\" pot","a \"b\", c"', ['6" pot', 'a "b", c']),
        (r'"pot 6\"",""', ['pot 6"', np.nan]),
        (r'"C:\a\","C:\b\"', ["C:\\a\\", "C:\\b\\"]),
        (r'"x\""y","z"', [r"x\"y", "z"]),
    ],
)
def test_a_backslash_escapes_a_quote_only_where_it_must(read, cells, expected):
    X, _ = read(f"p,q,y\n{cells},a\nu,v,b\n", header=True, keep=["p", "q"])
    assert X.iloc[0].tolist() == expected


@pytest.mark.parametrize(
    ("head", "foot", "target"),
    [
        ("sample,s1,s2,s3,s4\nstatus,ill,well,ill,well\n", "", "status"),
        ("sample,s1,s2,s3,s4\nstatus,ill,well,ill,well\n", "", None),
        ("sample,s1,s2,s3,s4\n", "status,0,1,0,1\n", "Status"),
        ("status,ill,well,ill,well\n", "", "status"),
        ("gene_id,s1,s2,s3,s4\n", "", "status"),
    ],
)
def test_samples_in_columns_are_called_that(read, head, foot, target):
    genes = "".join(f"g{n},{n * 7 % 30}.5,2.{n},3.5,{n}.25\n" for n in range(30))
    with pytest.raises(InputError, match="samples in columns"):
        read(head + genes + foot, target)


def test_genes_may_be_the_rows_that_are_classified(read):
    genes = "".join(f"g{n},{n * 7 % 30}.5,{n % 2}\n" for n in range(30))
    assert read("gene,length,essential\n" + genes)[0].shape == (30, 1)


def test_the_user_has_the_last_word(read):
    assert list(read("7,3,1\n5,1,0\n", header=True)[0]) == ["7", "3"]
    assert len(read("red,yes\nblue,no\n", header=False)[0]) == 2
    assert read("x;y\n1,234;a\n", decimal=",")[0]["x"].tolist() == [1.234]
    assert read("x;y\n1,234;a\n", decimal=".")[0]["x"].tolist() == [1234]
    assert_clean(read(CLEAN.encode("utf-16"), encoding="utf-16"))
    assert list(read(CLEAN, exclude="DOSE")[0]) == ["age", "site"]


def test_one_column_settles_the_decimal_mark_of_another(read):
    assert read("x;z;y\n1.234;0,5;a\n")[0].iloc[0].tolist() == [1234, 0.5]
    assert read("x;z;y\n1.234;0.5;a\n")[0].iloc[0].tolist() == [1.234, 0.5]
    assert read("x,y\n1.234,a\n")[0].iloc[0].tolist() == [1.234]


def test_a_remark_beside_the_table_is_not_the_target(read):
    assert read(CLEAN.replace("\n", ",\n").replace("ill,", "ill,check", 1))[1].tolist() == LABELS


def test_the_loss_of_most_rows_draws_a_warning(read):
    with pytest.warns(UserWarning, match="Dropped 3 rows without a label, the first on line 2"):
        read(CLEAN.replace("well", ""))


def test_the_target_is_found_by_loose_name_or_by_position(read):
    assert read(CLEAN.replace("site", " Site "), "SITE ")[1].name == "Site"
    assert read("a,1,2.5\nb,3,4.5\na,0,1.5\n", "1")[1].tolist() == ["a", "b", "a"]


@pytest.mark.filterwarnings("ignore:.*is read as a class")
@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1", "0.0", "-1"], [1, 0, -1]),
        (["007", "7", "+1"], ["007", "7", "+1"]),
        (["none", "-", "mild"], ["none", "-", "mild"]),
        (["'a, b'", "'O\\'Hara'", "'c'"], ["a, b", "O'Hara", "c"]),
        (["'tis", "O'Hara", "'c'"], ["'tis", "O'Hara", "c"]),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        (["<b>", "=1+1", "x; rm"], ["<b>", "=1+1", "x; rm"]),
    ],
)
def test_labels_keep_their_meaning(read, written, expected):
    assert read("x,y\n" + "".join(f"0.5,{label}\n" for label in written))[1].tolist() == expected


def test_what_is_dropped_and_kept_is_logged(read, caplog):
    rows = range(40)
    frame = pd.DataFrame(
        {
            "n": [row + 1 for row in rows],
            "patientID": [100 + row for row in rows],
            "remark": [f"seen {row} times" for row in rows],
            "seen": [f"{row % 28 + 1}/02/2024" for row in rows],
            "nothing": "",
            "acid": [row * 7 % 41 for row in rows],
            "zeros": 0,
            "share": [f"{row}%" for row in rows],
            "children": ["0", "1", "2", "3+"] * 10,
            "subject": ["maths", "history"] * 20,
            "y": ["a", "b"] * 20,
        }
    )
    with caplog.at_level(logging.INFO, "evoprep"):
        X, _ = read(frame.to_csv(index=False))
    assert list(X) == ["acid", "zeros", "share", "children", "subject"]
    assert X["share"][25] == 0.25
    assert {
        "Dropped as an id or free text: 'n', 'patientID' and 'remark'.",
        "Dropped as dates: 'seen'.",
        "Dropped as empty: 'nothing'.",
        "Kept as categories: 'children' and 'subject'.",
    } <= set(caplog.messages)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (" \n", {}, "'table.csv' is empty"),
        ("a,b,c\n", {}, "column names but no rows"),
        ("y\na\nb\n", {}, "no column to learn from"),
        (CLEAN, {"target": "outcom"}, r"no column 'outcom' \(did you mean 'outcome'\?\)"),
        (CLEAN, {"exclude": ["outcome"]}, "'outcome' is the target"),
        ("7,3,y\n5,1,a\n2,2,b\n", {"target": "y"}, "looks like data; give --header"),
        ("x,y,y\n1,a,b\n", {"target": "y"}, "Several columns are called 'y'"),
        (CLEAN.encode("cp1252"), {}, "not UTF-8 text; give its encoding"),
        (CLEAN, {"encoding": "klingon"}, "no text encoding 'klingon'"),
        (CLEAN.replace("0.5", "about 5"), {}, "'dose' should hold numbers, but line 4 has 'about"),
        (CLEAN.replace("0.5", '"0,5"'), {}, "'dose' should hold numbers, but line 4 has '0,5'"),
        (CLEAN.replace("0.5", "0,5"), {}, "Line 4 has 6 values where the table has 5 columns"),
        (CLEAN.replace("0.5,", ""), {}, "Line 4 has 4 values"),
        (CLEAN.replace("south", '"south'), {}, "Line 3 has a quote that is not closed"),
        ("x;y\n1,234;a\n", {}, "line 2, '1,234' could be a fraction.*--decimal"),
        ("x;y\n2.000;a\n", {}, "line 2, '2.000' could be a fraction"),
        (CLEAN, {"name": "t.xlsx"}, "not an Excel workbook"),
        (CLEAN, {"name": "t.parquet"}, "not a Parquet file"),
        (CLEAN, {"name": "t.rds"}, "R data.*save it as .csv or .xlsx"),
        ("<html><table>", {"name": "t.xls"}, "holds HTML or XML"),
        (CLEAN, {"name": "t.dta"}, "Stata file"),
        (gzip.compress(CLEAN.encode())[:40], {}, "is damaged"),
        (CLEAN, {"keep": "id", "exclude": "id"}, "both kept and excluded"),
        (CLEAN, {"dates": "ymd"}, "'dmy' or 'mdy'"),
        ("@relation t\n@attribute bag relational\n", {}, "Line 2.*flat table"),
    ],
)
def test_a_refusal_names_its_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


PIECES = [
    *",;\t \"'\n\n\n%{}.-?(",
    "1",
    "250",
    "a",
    "id",
    "Total",
    "1e999",
    "<",
    "1/2/24",
    "c\td\n",
    "@data\n",
    "\0",
    "\ufeff",
]


@pytest.mark.filterwarnings("ignore:.*looks like an id")
@settings(max_examples=300)
@given(
    st.sampled_from(
        ["", "x,y\n", "x;y\n1;a\n", "@relation r\n@attribute x real\n@attribute y {a}"]
    ),
    st.lists(st.sampled_from(PIECES), max_size=30),
)
def test_any_text_is_read_or_refused_with_a_sentence(tmp_path_factory, start, pieces):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_text(start + "".join(pieces), encoding="utf-8")
    try:
        X, y = read_table(path)
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert len(X) == len(y) > 0 and y.notna().all()


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*absent\.csv.*No such file"):
        read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize(("unit", "size"), [("rows", 5), ("columns", 5), ("cells", 25)])
def test_limits_hold_exactly(read, monkeypatch, unit, size):
    monkeypatch.setitem(limits.LIMITS, unit, size)
    assert_clean(read(CLEAN))
    monkeypatch.setitem(limits.LIMITS, unit, size - 1)
    with pytest.raises(InputError, match=f"more than {size - 1} {unit}"):
        read(CLEAN)


@pytest.mark.filterwarnings("ignore:.*looks like an id")
@pytest.mark.parametrize(
    ("name", "target", "shape", "gaps"),
    [
        ("breast-cancer-wisconsin.data", None, (699, 9), 16),
        ("ionosphere.data", None, (351, 34), 0),
        ("parkinsons.data", "status", (195, 22), 0),
        ("Indian Liver Patient Dataset (ILPD).csv", None, (583, 10), 4),
        ("transfusion.data", None, (748, 4), 0),
        ("mammographic_masses.data", None, (961, 5), 162),
        ("monks-3.test", "1", (432, 6), 0),
        ("australian.dat", None, (690, 14), 0),
        ("synth.tr", None, (250, 2), 0),
    ],
)
def test_published_files_read_as_they_come(shared, name, target, shape, gaps):
    X, y = read_table(shared / "datasets" / name, target)
    assert (X.shape, X.isna().sum().sum(), y.nunique()) == (shape, gaps, 2)
