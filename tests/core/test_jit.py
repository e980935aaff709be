import os
import subprocess
import sys

import pytest

LOWEST = """
import numpy as np
from evoprep.core.jit import in_place
from evoprep.gp import breeding
lowest = in_place(breeding.lowest)
for dtype in {!r}:
    assert lowest(np.array([3, 1, 2], dtype)) == 1
print(sum(lowest.stats.cache_hits.values()))
"""


def run(code, cache, **variables):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)} | variables
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_importing_creates_no_folder(tmp_path):
    run("import evoprep.gp.regression", tmp_path / "cache")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_processors_and_signatures_share_no_file(tmp_path):
    """Writers that share a file can leave one's machine code under the other's name."""
    assert run(LOWEST.format("d"), tmp_path) == "0"
    first = contents(tmp_path)
    assert run(LOWEST.format("fd"), tmp_path) == "1"
    assert run(LOWEST.format("d"), tmp_path, NUMBA_CPU_NAME="generic") == "0"
    assert first.items() < contents(tmp_path).items()
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.slow
def test_a_damaged_file_is_replaced(tmp_path):
    run(LOWEST.format("d"), tmp_path)
    for path, content in contents(tmp_path).items():
        path.write_bytes(content[: len(content) // 2])
    assert run(LOWEST.format("d"), tmp_path) == "0"
    assert run(LOWEST.format("d"), tmp_path) == "1"


def test_code_runs_where_no_cache_can_be_written(tmp_path):
    # Nothing can be made below a file, even by root. Numba's fallback is the installation.
    (blocked := tmp_path / "file").touch()
    read_only = "import os\ndef refuse(*_, **__): raise PermissionError\nos.makedirs = refuse"
    assert run(read_only + LOWEST.format("d"), blocked / "cache") == "0"
