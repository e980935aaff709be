"""What a run shows, on a terminal and off one. The jobs here are the cheapest that there are."""

import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
import yaml

from tests.advise.examples import planted
from tests.cli.test_commands import CHECKOUT, EVOPREP, succeed
from tests.workflow.harness import wait_until

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", CHECKOUT / "Snakefile", "-c1"]
OURS = [*EVOPREP, "run", "--cores=1", "--"]
TABLE = "results/datasets.csv"


def configured(folder, command, *arguments, **changes):
    """Ask for a data set that is generated, and for one that no source supplies."""
    config = {"studies": ["scale"], "data_sources": [], "scale": {"datasets": ["monks", "sonar"]}}
    (folder / "c.yaml").write_text(yaml.safe_dump(config | changes))
    return [*command, *arguments, "--configfile", "c.yaml", "-d", "out"]


def run(command, folder):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=folder, text=True, **pipes)


def test_a_dry_run_ignores_the_profiles_around_it_and_writes_nothing(tmp_path):
    (tmp_path / "default").mkdir()
    (tmp_path / "profiles/default").mkdir(parents=True)
    (tmp_path / "profiles/default/config.yaml").write_text("executor: another\n")
    planted(60).to_csv(tmp_path / "t.csv", index=False)
    before = sorted(tmp_path.rglob("*"))
    command = [*EVOPREP, "run", "t.csv", "--out", "new/folder", "--", "-Fnk"]
    assert "results/tables/t/report.html" in succeed(command, tmp_path).stdout
    assert sorted(tmp_path.rglob("*")) == before


@pytest.mark.slow
def test_a_terminal_gets_a_bar_and_then_what_was_left_out(tmp_path):
    screen, terminal = pty.openpty()
    command = configured(tmp_path, OURS, TABLE)
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=terminal, stderr=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while chunk := os.read(screen, 4096):
                shown += chunk
    os.close(screen)
    bars, _, rest = shown.decode().rpartition("\x1b[2K")  # the bar's last erasure
    assert "so far" in bars and bars.count("\n") <= 1
    lack, remedy, path = rest.splitlines()
    assert lack.startswith("The results lack the data set 'sonar'. Put the file 'sonar.all-data'")
    assert "-- --config data_dir=FOLDER" in remedy
    assert path == "Results: out/results"
    assert "localrule datasets:" in (tmp_path / "out/logs/snakemake.log").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("command", [OURS, SNAKEMAKE], ids=["ours", "snakemake"])
def test_a_failed_job_ends_the_run_with_its_cause_and_its_log(tmp_path, command):
    done = run(configured(tmp_path, command, TABLE, "-k", missing_data="fail"), tmp_path)
    *before, cause, log, remedy = [
        line for line in done.stdout.splitlines() if "so far" not in line
    ]
    assert done.returncode == 1
    assert cause.startswith("evoprep: The job download/sonar failed. No source supplies the data")
    assert log == "Its log: out/logs/download/sonar.log"
    assert remedy.endswith("run the same command again to go on.")
    assert "Traceback" not in done.stdout
    # Plain Snakemake keeps its own messages.
    assert ("localcheckpoint download:" in before) if command is SNAKEMAKE else not before


def test_an_unknown_target_is_refused_in_snakemakes_words(tmp_path):
    done = run(configured(tmp_path, OURS, "results/nothing.csv"), tmp_path)
    assert done.returncode == 1
    assert "No rule to produce results/nothing.csv" in done.stdout
    assert "run the same command again" not in done.stdout


@pytest.mark.slow
def test_ctrl_c_ends_our_command_with_one_line(tmp_path):
    with subprocess.Popen(
        configured(tmp_path, OURS),
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        wait_until(lambda: any(tmp_path.glob("out/logs/*/*.log")) or process.poll() is not None)
        os.killpg(process.pid, signal.SIGINT)
        said = [line for line in process.stderr if "so far" not in line]
    assert process.returncode == 130
    assert len(said) == 1 and said[0].startswith("The run was interrupted.")


@pytest.mark.parametrize("version", [(3, 10, 0), (3, 14, 0)])
def test_bootstrap_names_the_pythons_that_it_works_on(tmp_path, version):
    (tmp_path / "bootstrap.py").write_bytes((CHECKOUT / "bootstrap.py").read_bytes())
    code = f"import bootstrap, sys; sys.version_info = {version}; bootstrap.main()"
    done = run([sys.executable, "-c", code], tmp_path)
    assert done.returncode == 1
    (sentence,) = done.stdout.splitlines()
    assert "Python 3.11 to 3.13" in sentence
