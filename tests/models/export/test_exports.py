import ast
import re
import shutil
import sqlite3
import subprocess
import sys
from itertools import accumulate, product

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.formula import Tokenizer
from sklearn.exceptions import NotFittedError

from evoprep import GPClassifier, load_model
from evoprep.cli import main
from evoprep.core.errors import InputError
from evoprep.gp.programs import combine, constant, variable
from evoprep.models.export.languages import WRITERS
from evoprep.models.export.spreadsheet import HEADERS
from evoprep.models.features import Feature
from evoprep.reading.schema import Column, Schema
from tests.golden.test_stored import PATIENTS, RELEASE
from tests.models.export.cases import CASES, SPECIAL, apart, case, linear, of_numbers, saved
from tests.models.export.engines import (
    assert_agrees,
    in_duckdb,
    in_libreoffice,
    in_postgres,
    in_python,
    in_sqlite,
)

pytestmark = pytest.mark.filterwarnings("ignore:X has feature names")  # of the case "array"
MODEL = RELEASE / "model_formula.json"
_KEYS = {'the "id"': ["007", "NA", "=1"], "log_odds": [4, 5, 6], "prediction": ["a", "b", "c"]}
KEYED = (
    of_numbers([variable(0), variable(2)], [1, -2, 0]),
    SPECIAL[:3].assign(**_KEYS),
    *['the "id"', "x2", "log_odds", "prediction"],
)


@pytest.mark.slow
@pytest.mark.parametrize("engine", [in_python, in_sqlite, in_duckdb])
@pytest.mark.parametrize("name", CASES)
def test_code_gives_the_models_probabilities(name, engine):
    assert_agrees(engine(*case(name)), *case(name))


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_postgres_gives_the_models_probabilities(name, postgres):
    assert_agrees(in_postgres(postgres, *case(name)), *case(name))


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    guarded = apart([combine("log", variable(0)), variable(1)])
    untidy = PATIENTS[:9].rename(columns={"dose mg": "Dose\nMG "})
    more = {
        "absent": (guarded, SPECIAL[["x1", "x2"]]),
        "words": (guarded, SPECIAL.assign(x0="many")),
        "untidy": (load_model(MODEL), untidy),
        "keyed": KEYED,
    }
    books = {name: case(name) for name in CASES} | more
    return in_libreoffice(books, tmp_path_factory.mktemp("books"))


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_a_spreadsheet_gives_the_models_probabilities(name, recalculated):
    assert_agrees(recalculated[name], *case(name))


def test_a_spreadsheet_finds_untidy_headers_and_shows_bad_input(recalculated):
    assert_agrees(recalculated["untidy"], load_model(MODEL), PATIENTS[:9])
    assert {*recalculated["absent"]["prediction"], *recalculated["words"]["prediction"]} == {"#N/A"}


def test_a_spreadsheet_starts_with_the_kept_columns(recalculated):
    _, table, *keep = KEYED
    assert recalculated["keyed"].iloc[:, 1:5].to_numpy().tolist() == table[keep].to_numpy().tolist()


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
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    packages = {name.partition(".")[0] for name in imported}
    assert packages - sys.stdlib_module_names == {"numpy", "pandas"}


def test_python_takes_an_array_or_untidy_headers_and_names_what_it_cannot_take():
    model, table = case("array")
    assert_agrees(in_python(model, table.to_numpy()), model, table)
    assert_agrees(
        in_python(model, table.rename(columns=lambda name: f" {name.upper()}")), model, table
    )
    with pytest.raises(ValueError, match="has no column 'x"):
        in_python(model, table.add_prefix("other"))
    with pytest.raises(ValueError, match="infinity"):
        in_python(model, table * np.inf)


def test_python_runs_without_evoprep_or_arrow(tmp_path):
    model, table = case("two_classes")
    (tmp_path / "model.py").write_text(model.export("python"), encoding="utf-8")
    table.to_csv(tmp_path / "rows.csv")
    script = (
        "import sys; sys.modules.update(evoprep=None, pyarrow=None); import model, pandas; "
        "model.results(pandas.read_csv('rows.csv', dtype=str)).to_csv('found.csv')"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert_agrees(pd.read_csv(tmp_path / "found.csv"), model, table)


def test_python_takes_dates_as_text_or_in_a_time_zone():
    model, table = case("two_classes")
    zoned = table["opened"].dt.tz_localize("Etc/GMT+11")
    for dates in (zoned, table["opened"].dt.strftime("%Y-%m-%d"), table["opened"].dt.date):
        assert_agrees(
            in_python(model, table.assign(opened=dates)), model, table.assign(opened=dates)
        )


def test_a_model_without_values_for_gaps_gives_no_answer_for_them():
    model, table = case("pickled")
    with pytest.raises(ValueError, match="has NaN"):
        in_python(model, table * np.nan)
    assert in_sqlite(model, table * np.nan).isna().all(axis=None)


def test_sql_names_a_missing_column_and_takes_an_imported_file():
    model, table = case("array")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        in_sqlite(model, table.add_prefix("other"))
    assert table.isna().any(axis=None)
    assert_agrees(in_sqlite(model, table.astype("string").fillna("")), model, table)


def test_kept_columns_come_unchanged_whatever_their_names(engine):
    model, table, *keep = KEYED
    found = engine(model, table, keep)
    assert list(found)[:5] == [*keep[:3], "prediction (2)", "prediction"]
    assert found.iloc[:, :4].to_numpy().tolist() == table[keep].to_numpy().tolist()
    assert_agrees(found, model, table)


def test_a_model_that_reads_no_column_keeps_its_key(engine):
    found = engine(*case("constant"), ["x2"])
    assert found["x2"].tolist() == SPECIAL["x2"][:3].tolist()


def test_a_word_among_numbers_is_an_error_that_names_it(engine):
    with pytest.raises(Exception, match="many"):
        engine(of_numbers([variable(0)], [1, 0]), pd.DataFrame({"x0": ["1", "many"]}))


def test_numbers_whose_products_overflow_or_underflow(engine):
    a, b = variable(0), variable(1)
    trees = [combine(name, a, b) for name in ("mul", "div")] + [combine("square", a)]
    trees += [combine("add", combine("exp", variable(2)), combine("exp", variable(2)))]
    sizes = [1e-200, -1e-200, 0, 3, 1e200, -1e200]
    table = pd.DataFrame(product(sizes, sizes, [-800, -720, 709.7, 800]), columns=SPECIAL.columns)
    assert_agrees(engine(apart(trees), table), apart(trees), table)


def test_thousands_that_duckdb_took_for_a_fraction_are_an_error(tmp_path):
    schema = Schema({"amount": Column(decimal=",", grouped=True, misread_below=200)})
    model = saved([Feature("amount")], schema, [variable(0)], [0.001, -1])
    clean = pd.DataFrame({"amount": [900.0, 1250.0, 200.0]})
    file = tmp_path / "rows.csv"
    file.write_text("amount\n900\n1.250\n200\n")
    with pytest.raises(Exception, match=r"1\.25 in amount could be thousands"):
        in_duckdb(model, file)
    assert_agrees(in_duckdb(model, file, all_varchar=True), model, clean)
    clean["amount"] = [150, 950.5, 1250.5]
    assert_agrees(in_duckdb(model, clean), model, clean)


@pytest.mark.parametrize("size", [10, 100])
@pytest.mark.parametrize("language", WRITERS)
def test_an_export_names_only_the_categories_that_are_read(language, size):
    known = [f"box{number}@example.org" for number in range(100, 100 + size)]
    features = [Feature("contact", "category", 0.0, (text,)) for text in known]
    text = saved(features, {"contact": known}, [variable(7)], [1, 0]).export(language, "key")
    assert set(re.findall("box[0-9]+", text)) == {"box107"}
    assert "key" in text


def test_duckdbs_own_nan_is_a_gap():
    model = of_numbers([variable(0)], [1, 0], width=1)
    with pytest.importorskip("duckdb").connect() as connection:
        connection.execute("CREATE TABLE data AS SELECT 'nan'::DOUBLE AS x0")
        found = connection.execute(model.export("sql")).df()
    assert_agrees(found, model, pd.DataFrame({"x0": [np.nan]}))


def _of_columns(names, classes=("a", "b")):
    return linear(list(map(Feature, names)), dict.fromkeys(names), list(classes))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "names", "classes", "message"),
    [
        ("sql", ["age", "Age"], "ab", "cannot tell the columns 'age' and 'Age' apart"),
        ("sql", ["a\0"], "ab", "NUL"),
        ("sql", [f"x{at}" for at in range(1001)], "ab", "the 2,000 that a query"),
        ("postgres", [f"x{at}" for at in range(801)], "ab", "1,600 that a query for PostgreSQL"),
        ("excel", [f"x{at}" for at in range(5500)], "ab", "16,384 columns"),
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
    assert run(MODEL, "--to", "Postgres", "--keep", "id", "--keep", "age") == 0
    assert capfd.readouterr().out == load_model(MODEL).export("postgres", ["id", "age"])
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
