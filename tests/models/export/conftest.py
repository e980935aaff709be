from functools import partial

import pytest

from tests.models.export.engines import (
    in_duckdb,
    in_postgres,
    in_python,
    in_sqlite,
    postgres_server,
)


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as run:
        yield run


@pytest.fixture(params=["python", "sqlite", "duckdb", "postgres"])
def engine(request):
    if request.param == "postgres":
        return partial(in_postgres, request.getfixturevalue("postgres"))
    return {"python": in_python, "sqlite": in_sqlite, "duckdb": in_duckdb}[request.param]
