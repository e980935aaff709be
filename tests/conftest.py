import logging
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from evoprep.experiment.own_code import use_folder

# Each worker has one core, as each job has. Boosting's threads would spend it on waiting.
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Seeded, and with no deadline: the first example may have to wait for the compiler.
settings.register_profile(
    "evoprep",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("evoprep")


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout with the papers' data and the reference runs."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "datasets").is_dir():
        pytest.skip("needs the papers' data in ../shared, which is not part of the repository")
    return folder


@pytest.fixture(autouse=True)
def forget_own_code(monkeypatch):
    """Let each test import users' files afresh, since many of them have the same names."""
    before = set(sys.path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", sys.dont_write_bytecode)
    yield
    use_folder(None)
    added = tuple(f"{folder}/" for folder in set(sys.path) - before - {str(Path.cwd())})
    for name, module in list(sys.modules.items()) if added else ():
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(added):
            del sys.modules[name]


def pytest_make_parametrize_id(val, argname):
    # An archive's bytes hold the time, and all workers must find the same names.
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def usual_log_levels():
    """A comparison's job quietens these loggers for the rest of its process."""
    for package in ("reading", "estimators"):
        logging.getLogger(f"evoprep.{package}").setLevel(logging.NOTSET)
