"""The command under a limit on memory, without a home folder, and with an unusual config file."""

import os
import subprocess

import pytest

from evoprep.cli import surroundings
from tests.cli.test_commands import CHECKOUT, EVOPREP

GOLDEN = CHECKOUT / "tests/golden/668f4b0"


def evoprep(*arguments, folder, kilobytes="unlimited", **environment):
    command = ["bash", "-c", f'ulimit -v {kilobytes} && exec "$@"', "-", *EVOPREP, *arguments]
    usual = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    return subprocess.run(
        command, cwd=folder, env=usual | environment, capture_output=True, text=True, timeout=600
    )


def test_a_limit_on_memory_is_met_or_named(tmp_path):
    predict = "predict", GOLDEN / "model_two.json", GOLDEN / "visits.csv"
    done = evoprep(*predict, folder=tmp_path, kilobytes=400_000)
    assert len(done.stdout.splitlines()) == len((GOLDEN / "visits.csv").read_text().splitlines())
    (message,) = evoprep("run", folder=tmp_path, kilobytes=300_000).stderr.splitlines()
    assert "limited to 307 MB" in message


@pytest.mark.parametrize(
    ("limit", "wanted", "cores"), [(None, None, None), (1024, 8, 1), (1500, 8, 3), (9000, 8, 8)]
)
def test_cores_are_cut_to_the_limit(monkeypatch, limit, wanted, cores):
    monkeypatch.setattr(surroundings, "memory_limit_mb", lambda: limit)
    assert surroundings.usable_cores(wanted) == cores


@pytest.mark.slow
def test_a_run_needs_no_home_and_takes_a_config_in_utf_16(tmp_path):
    (tmp_path / "s.csv").write_text("dataset,method,score\n")
    config = "studies: []\ncompare: [{name: trial, scores: [s.csv]}]"
    (tmp_path / "c.yaml").write_text(config, encoding="utf-16")
    arguments = "run", "--", "--dry-run", "--configfile", "c.yaml"
    done = evoprep(*arguments, folder=tmp_path, HOME=os.devnull)
    assert done.returncode == 0 and "results/compare/trial" in done.stdout, done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"c.yaml", "s.csv"}
