import os
import subprocess
import sys

SWEEP = """
import numpy as np
from evoprep.gp.numerics import sweep
for dtype in {!r}:
    matrix = np.full((1, 1, 1), 4, dtype)
    sweep(matrix, 0)
    assert matrix.item() == -0.25
print(sum(sweep.stats.cache_hits.values()))
"""


def run(code, cache, **variables):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)} | variables
    return subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).strip()


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_importing_creates_no_folder(tmp_path):
    run("import evoprep.gp.regression", tmp_path / "cache")
    assert list(tmp_path.iterdir()) == []


def test_processors_and_signatures_share_no_file(tmp_path):
    """Writers that share a file can leave one's machine code under the other's name."""
    assert run(SWEEP.format("d"), tmp_path) == "0"
    first = contents(tmp_path)
    assert run(SWEEP.format("fd"), tmp_path) == "1"
    assert run(SWEEP.format("d"), tmp_path, NUMBA_CPU_NAME="generic") == "0"
    assert first.items() < contents(tmp_path).items()
    assert len(list(tmp_path.iterdir())) == 2


def test_a_damaged_file_is_replaced(tmp_path):
    run(SWEEP.format("d"), tmp_path)
    for path, content in contents(tmp_path).items():
        path.write_bytes(content[: len(content) // 2])
    assert run(SWEEP.format("d"), tmp_path) == "0"
    assert run(SWEEP.format("d"), tmp_path) == "1"


def test_code_runs_where_no_cache_can_be_written(tmp_path):
    # Nothing can be made below a file, even by root. Numba's fallback is the installation.
    (blocked := tmp_path / "file").touch()
    read_only = "import os\ndef refuse(*_, **__): raise PermissionError\nos.makedirs = refuse"
    assert run(read_only + SWEEP.format("d"), blocked / "cache") == "0"
