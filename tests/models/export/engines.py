"""Running an export as its user would. Each engine returns a prediction and the p_ columns."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.formula.translate import Translator

from evoprep.models.export.spreadsheet import HEADERS, pasted


def as_module(model, keep=(), **more):
    module = {}
    exec(model.export("python", keep, **more), module)
    return module


def in_python(model, frame, keep=(), **more):
    return as_module(model, keep, **more)["results"](frame)


def _result(cursor):
    return pd.DataFrame(cursor.fetchall(), columns=[each[0] for each in cursor.description])


def in_sqlite(model, frame, keep=(), **more):
    with closing(sqlite3.connect(":memory:")) as connection:
        frame.to_sql("data", connection, index=False)
        return _result(connection.execute(model.export("sql", keep, **more)))


def in_duckdb(model, frame, keep=(), reasons=False, **reading):
    """Take a frame, or the path of a file for DuckDB to read."""
    with pytest.importorskip("duckdb").connect(config={"threads": 1}) as connection:
        if isinstance(frame, Path):
            connection.read_csv(frame, **reading).create_view("data")
        else:
            connection.register("data", frame)
        return _result(connection.execute(model.export("sql", keep, reasons)))


@contextmanager
def postgres_server():
    """Start a server that only a socket in a private folder reaches. Yield a function for SQL."""
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([*os.get_exec_path(), *debian]))
    if not initdb:
        pytest.skip("needs PostgreSQL's server: the package postgresql of Debian or conda-forge")
    programs = Path(initdb).resolve().parent
    # PostgreSQL refuses to run as root, and other users cannot enter pytest's folders.
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments, text=None):
            done = subprocess.run(
                [programs / program, *arguments],
                input=text,
                cwd=folder,
                user=user,
                env={"PGDATA": "data", "PGHOST": folder, "PGUSER": "postgres", "LC_ALL": "C"},
                capture_output=True,
                encoding="utf-8",
                timeout=120,
            )
            if done.returncode:
                raise RuntimeError(done.stderr)
            return done.stdout

        run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8")
        run("pg_ctl", "start", "--log=log", "-o", f"-F -c listen_addresses= -k {folder}")
        try:
            psql = partial(run, "psql", "-qAtX", "--set=ON_ERROR_STOP=1")
            yield lambda sql: psql(text=sql)
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


_POSTGRES_TYPES = {"b": "boolean", "i": "bigint", "f": "float8", "M": "timestamp", "m": "interval"}


def _quoted(text, mark):
    return mark + str(text).replace(mark, 2 * mark) + mark


def in_postgres(run, model, frame, keep=(), **more):
    types = {name: _POSTGRES_TYPES.get(frame[name].dtype.kind, "text") for name in frame}
    columns = ", ".join(_quoted(name, '"') + f" {kind}" for name, kind in types.items())
    cells = frame.astype(object).map(lambda cell: "NULL" if pd.isna(cell) else _quoted(cell, "'"))
    rows = ", ".join(f"({', '.join(row)})" for row in cells.to_numpy())
    answer = run(
        f"CREATE TEMPORARY TABLE data ({columns}); INSERT INTO data VALUES {rows};"
        f"SELECT json_agg(answer) FROM ({model.export('postgres', keep, **more)}) AS answer"
    )
    # PostgreSQL cuts each name to 63 bytes.
    names = {f"p_{label}"[:63]: f"p_{label}" for label in model.classes_}
    return pd.DataFrame(json.loads(answer)).rename(columns=names)


def fill(book, frame, path):
    """Follow the export's instructions."""
    sheet, data = book["model"], book["data"]
    cells = frame.astype(object).where(frame.notna(), None)
    for row in [list(frame.columns), *cells.to_numpy().tolist()]:
        data.append(row)
    for cell in (cell for row in data.iter_rows() for cell in row if isinstance(cell.value, str)):
        cell.data_type = "s"
    for cell in sheet[HEADERS + 1]:
        formula = Translator(cell.value, cell.coordinate)
        for below in range(1, len(frame)):
            cell.offset(below).value = formula.translate_formula(row_delta=below)
    book.save(path)


def in_libreoffice(cases, folder):
    """Recalculate a workbook for each model and table, all in one start of the program."""
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")
    for name, (model, frame, *keep) in cases.items():
        fill(pasted(model.export("excel", keep)), frame, folder / f"{name}.xlsx")
    command = ["soffice", f"-env:UserInstallation={folder.as_uri()}/profile", "--headless"]
    command += ["--convert-to", "xlsx", "--outdir", "done", *(f"{name}.xlsx" for name in cases)]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=600)
    results = {}
    for name in cases:
        sheet = openpyxl.load_workbook(folder / f"done/{name}.xlsx", data_only=True)["model"]
        headers, *rows = sheet.iter_rows(min_row=HEADERS, values_only=True)
        results[name] = pd.DataFrame(rows, columns=headers)
    return results


def assert_agrees(found, model, frame):
    assert found["prediction"].tolist() == model.predict(frame).tolist()
    if hasattr(model, "predict_proba"):
        names = [f"p_{label}" for label in model.classes_]
        expected = model.predict_proba(frame)
        np.testing.assert_allclose(found[names].to_numpy(float), expected, rtol=0, atol=1e-9)
    else:
        assert not any(str(name).startswith("p_") for name in found)
