"""The command runs a table's job itself, and Snakemake can take the folder over."""

import json
import os
import signal
import subprocess

import pytest

from tests.advise.examples import TINY, loans
from tests.cli.test_commands import EVOPREP, succeed
from tests.workflow.harness import wait_until

UP_TO_DATE = "No job had to run"


def command(*options, snakemake=()):
    run = ["run", "t.csv", "--out=.", "--cores=1", *options]
    return [*EVOPREP, *run, "--", *snakemake, "--configfile", "small.yaml"]


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    loans(150).to_csv(tmp_path / "t.csv", index=False)
    small = TINY.read_text().replace("folds: 5", "folds: 3").replace("gp, ", "")
    (tmp_path / "small.yaml").write_text(small)


@pytest.mark.slow
def test_either_way_only_a_changed_request_is_run_and_gives_the_same_files(tmp_path):
    def run(*options, snakemake=()):
        return succeed(command(*options, snakemake=snakemake), tmp_path).stdout

    def results():
        paths = (tmp_path / "results/tables").rglob("*.*")
        return {path: path.read_bytes() for path in paths if not path.name.startswith(".")}

    assert UP_TO_DATE not in run() and not (tmp_path / ".snakemake/metadata").exists()
    made = results()
    provenance = json.loads((tmp_path / "results/provenance.json").read_text())
    assert provenance["rules"]["advise_run"]["jobs_measured"] == 1
    assert UP_TO_DATE in run()
    assert "Nothing to be done" in run(snakemake=["-n"])
    assert "advise_run" in run("--exclude=age", snakemake=["-n"])

    assert UP_TO_DATE not in run("--exclude=age") and results() != made
    assert UP_TO_DATE not in run(snakemake=["-k"]) and results() == made
    assert UP_TO_DATE in run()
    assert "advise_run" in run("--exclude=age", snakemake=["-n"])


@pytest.mark.slow
def test_a_second_run_is_locked_out_and_ctrl_c_ends_the_first_with_one_line(tmp_path):
    with subprocess.Popen(
        command(),
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: any(tmp_path.glob("logs/*/*.log")) or process.poll() is not None)
        os.killpg(process.pid, signal.SIGSTOP)
        second = subprocess.run(command(), cwd=tmp_path, capture_output=True, text=True)
        os.killpg(process.pid, signal.SIGINT)
        os.killpg(process.pid, signal.SIGCONT)
        said = process.stderr.read().splitlines()
    assert second.returncode == 1 and "is locked by another run" in second.stderr
    assert process.returncode == 130 and said[-1].startswith("The run was interrupted.")
    assert "Traceback" not in "".join(said)
