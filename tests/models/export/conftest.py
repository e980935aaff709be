import pytest

from tests.models.export.engines import postgres_server


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as run:
        yield run
