import subprocess
import sys

import numpy as np
import pytest

from evoprep.cli import main
from evoprep.gp import interpreter
from evoprep.models import plain
from tests.golden.test_stored import PATIENTS, RELEASE
from tests.gp.oracle import grammar_of, random_trees


def test_numpy_gives_the_engines_bits(monkeypatch):
    monkeypatch.setattr(plain, "_BLOCK_ROWS", 64)
    rng = np.random.default_rng(0)
    odd = rng.choice([0.0, -0.0, 1, -1, 1e308, -1e308, 5e-324, np.nan], (100, 3))
    X = np.vstack([odd, rng.normal(0, 10, (50, 3))])
    trees = random_trees(grammar_of(list(plain.FUNCTIONS)), 300, seed=0)
    ours, engines = plain.with_numpy(trees, X), interpreter.evaluate(trees, X)
    np.testing.assert_array_equal(ours, engines)
    np.testing.assert_array_equal(np.signbit(ours[ours == 0]), np.signbit(engines[ours == 0]))


def test_predicting_loads_no_heavy_library(tmp_path):
    PATIENTS.to_csv(tmp_path / "new.csv", index=False)
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
        "from evoprep.cli import main; main()"
    )
    arguments = ["predict", RELEASE / "model_formula.json", tmp_path / "new.csv", "--reasons"]
    words = subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).split()
    assert "evoprep.models.plain" in words
    assert {"numba", "sklearn", "scipy", "matplotlib", "snakemake"}.isdisjoint(words)


def test_a_gap_in_a_copied_column_stays_empty(tmp_path, capsys):
    PATIENTS[:3].assign(note=["=1", None, "-1"]).to_csv(tmp_path / "new.csv", index=False)
    with pytest.raises(SystemExit):
        main(
            [
                "predict",
                str(RELEASE / "model_formula.json"),
                str(tmp_path / "new.csv"),
                "--keep=note",
            ]
        )
    header, *rows = (line.split(",") for line in capsys.readouterr().out.splitlines())
    assert [row[header.index("note")] for row in rows] == ["'=1", "", "-1"]
