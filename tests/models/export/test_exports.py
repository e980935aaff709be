import ast
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from itertools import accumulate

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.formula import Tokenizer
from sklearn.exceptions import NotFittedError

from evoprep import GPClassifier, load_model
from evoprep.cli import main
from evoprep.core.errors import InputError
from evoprep.gp.programs import combine, constant, variable
from evoprep.models.export import runtime
from evoprep.models.export.languages import WRITERS
from evoprep.models.export.spreadsheet import HEADERS
from evoprep.models.features import Feature
from evoprep.reading.schema import Column, Schema
from tests.golden.test_stored import PATIENTS, RELEASE
from tests.models.export.cases import CASES, SPECIAL, apart, case, linear, of_numbers
from tests.models.export.engines import (
    assert_agrees,
    in_duckdb,
    in_libreoffice,
    in_python,
    in_sqlite,
)

pytestmark = pytest.mark.filterwarnings("ignore:X has feature names")  # of the case "array"
MODEL = RELEASE / "model_formula.json"


@pytest.mark.parametrize("engine", [in_python, in_sqlite, in_duckdb])
@pytest.mark.parametrize("name", CASES)
def test_code_gives_the_models_probabilities(name, engine):
    assert_agrees(engine(*case(name)), *case(name))


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    guarded = apart([combine("log", variable(0)), variable(1)])
    untidy = PATIENTS[:9].rename(columns={"dose mg": "Dose\nMG "})
    more = {
        "absent": (guarded, SPECIAL[["x1", "x2"]]),
        "words": (guarded, SPECIAL.assign(x0="many")),
        "untidy": (load_model(MODEL), untidy),
    }
    books = {name: case(name) for name in CASES} | more
    return in_libreoffice(books, tmp_path_factory.mktemp("books"))


@pytest.mark.parametrize("name", CASES)
def test_a_spreadsheet_gives_the_models_probabilities(name, recalculated):
    assert_agrees(recalculated[name], *case(name))


def test_a_spreadsheet_finds_untidy_headers_and_shows_bad_input(recalculated):
    assert_agrees(recalculated["untidy"], load_model(MODEL), PATIENTS[:9])
    assert {*recalculated["absent"]["prediction"], *recalculated["words"]["prediction"]} == {"#N/A"}


@pytest.mark.parametrize("name", ["deep", "awkward", "many_categories", "random"])
def test_formulas_keep_within_excels_limits(name):
    cells = re.split("[\t\n]", case(name)[0].export("excel"))
    for formula in (cell for cell in cells if cell.startswith("=")):
        tokens = Tokenizer(formula).items
        steps = [{"OPEN": 1, "CLOSE": -1}.get(token.subtype, 0) for token in tokens]
        assert len(formula) <= 8192 and max(accumulate(steps)) <= 64
        assert all(len(token.value) <= 255 for token in tokens)


def test_latex_compiles_alone_and_inside_a_document_and_fits_the_page(tmp_path):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    for name in CASES:
        (tmp_path / f"{name}.tex").write_text(case(name)[0].export("latex"), encoding="utf-8")
    body = "".join(rf"\input{{{name}}}" for name in CASES)
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "all.tex").write_text(start + body + r"\typeout{THE END}\end{document}")
    for name in ("awkward", "all"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
        assert done.returncode == 0, done.stdout
    assert "THE END" in done.stdout
    assert r"Overfull \hbox" not in done.stdout


def test_latex_states_the_model():
    term = combine("mul", combine("sub", variable(0), constant(-2)), combine("abs", variable(2)))
    text = of_numbers([term, variable(0)], [-1.5e-7, 2, -3], cutoffs=[0.9, 0.1]).export("latex")
    assert r"$x_{2}$: \textit{x2}; $0.3$ if it is empty." in text
    assert r"t_{1} &= (x_{1} + 2) \cdot \lvert x_{2} \rvert" in text
    assert r"s_{1} &= -1.5 \times 10^{-7} \cdot t_{1} + 2 \cdot x_{1} - 3" in text
    assert "$c_{2} = 0.1$" in text


@pytest.mark.parametrize("language", WRITERS)
def test_a_term_that_classes_share_is_written_once(language):
    term = combine("sin", variable(0, 1.2345))
    assert of_numbers([term], [[1, 0], [2, 0], [3, 0]]).export(language).count("1.2345") == 1


def test_python_imports_only_numpy_pandas_and_the_standard_library():
    nodes = list(ast.walk(ast.parse(case("awkward")[0].export("python"))))
    imported = {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    assert imported == {"numpy", "pandas", "re", "unicodedata"}
    assert not any(isinstance(node, ast.ImportFrom) for node in nodes)


def test_python_takes_an_array_or_untidy_headers_and_names_what_it_cannot_take():
    model, table = case("array")
    assert_agrees(in_python(model, table.to_numpy()), model, table)
    assert_agrees(
        in_python(model, table.rename(columns=lambda name: f" {name.upper()}")), model, table
    )
    with pytest.raises(ValueError, match="needs one column named 'x"):
        in_python(model, table.add_prefix("other"))
    with pytest.raises(ValueError, match="infinity"):
        in_python(model, table * np.inf)


_TEXTS = st.text("aAnNoO10.,- \n\u200b\uff21\xdf\xe9e\u0301", max_size=4)


@given(st.lists(_TEXTS, min_size=1, unique=True), st.data())
def test_python_spells_categories_as_the_model_does(known, data):
    changes = [str.upper, str.lower, " {}".format, "{}.".format, "{}.0".format, "{}\u200b".format]
    cells = [change(text) for text in known for change in changes] + data.draw(st.lists(_TEXTS))
    table = pd.DataFrame({"x": [*known, *cells, None]})
    found = runtime._categories(table, "x", known)
    expected = Schema({"x": Column("category", categories=tuple(known))}).apply(table)["x"]
    assert found.isna().tolist() == expected.isna().tolist()
    assert found.dropna().tolist() == expected.dropna().tolist()


def test_python_takes_dates_as_text_or_in_a_time_zone():
    model, table = case("two_classes")
    zoned = table["opened"].dt.tz_localize("Etc/GMT+11")
    for dates in (zoned, table["opened"].dt.strftime("%Y-%m-%d"), table["opened"].dt.date):
        assert_agrees(
            in_python(model, table.assign(opened=dates)), model, table.assign(opened=dates)
        )


def test_a_model_without_values_for_gaps_gives_no_answer_for_them():
    model, table = case("pickled")
    with pytest.raises(ValueError, match="has a gap"):
        in_python(model, table * np.nan)
    assert in_sqlite(model, table * np.nan).isna().all(axis=None)


def test_sql_names_a_missing_column_and_takes_an_imported_file_and_a_key():
    model, table = case("array")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_sqlite(model, table.add_prefix("other"))
    assert table.isna().any(axis=None)
    assert_agrees(in_sqlite(model, table.astype("string").fillna("")), model, table)
    query = model.export("sql").replace("SELECT\n", "SELECT key,\n")
    with closing(sqlite3.connect(":memory:")) as connection:
        table.to_sql("data", connection, index_label="key")
        assert pd.read_sql(query, connection)["key"].tolist() == table.index.tolist()


def test_duckdbs_own_nan_is_a_gap():
    model = of_numbers([variable(0)], [1, 0], width=1)
    with pytest.importorskip("duckdb").connect() as connection:
        connection.execute("CREATE TABLE data AS SELECT 'nan'::DOUBLE AS x0")
        found = connection.execute(model.export("sql")).df()
    assert_agrees(found, model, pd.DataFrame({"x0": [np.nan]}))


def _of_columns(names, classes=("a", "b")):
    return linear(list(map(Feature, names)), dict.fromkeys(names), list(classes))


@pytest.mark.parametrize(
    ("language", "names", "classes", "message"),
    [
        ("sql", ["age", "Age"], "ab", "cannot tell the columns 'age' and 'Age' apart"),
        ("sql", ["a\0"], "ab", "NUL"),
        ("sql", [f"x{at}" for at in range(1000)], "ab", "SQLite allows 2,000"),
        ("excel", [f"x{at}" for at in range(8200)], "ab", "16,384 columns"),
        ("excel", ["x"], ["a" * 9000, "b"], "8,192 characters for .*aaa"),
        ("pyhton", ["x"], "ab", "Did you mean 'python'"),
    ],
)
def test_what_cannot_be_written_is_refused(language, names, classes, message):
    with pytest.raises(InputError, match=message):
        _of_columns(names, classes).export(language)


def test_an_unfitted_classifier_is_refused():
    with pytest.raises(NotFittedError):
        GPClassifier().export("sql")


def run(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["export", *map(str, arguments)])
    return stop.value.code


def test_the_command_prints_or_writes(tmp_path, capfd):
    assert run(MODEL, "--to", "SQL") == 0
    assert capfd.readouterr().out == load_model(MODEL).export("sql")
    assert run(MODEL, "--to", "python", "--out", tmp_path / "new/model.py") == 0
    assert (tmp_path / "new/model.py").read_text() == load_model(MODEL).export("python")
    assert run(MODEL, "--to", "excel", "--out", tmp_path / "model.xlsx") == 0
    book = openpyxl.load_workbook(tmp_path / "model.xlsx")
    assert book.sheetnames == ["model", "data"]
    assert book["model"][HEADERS][-1].value == "prediction"


def test_the_command_spares_the_model_and_writes_no_false_workbook(tmp_path):
    model = shutil.copy(MODEL, tmp_path)
    for out in (model, tmp_path, tmp_path / "model.xlsx", f"{model}/below_a_file.sql"):
        assert run(model, "--to", "sql", "--out", out) not in (0, 2)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [MODEL.read_bytes()]
    assert run(model, "--to", "cobol") == 2
