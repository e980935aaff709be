import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from evoprep.core.errors import InputError
from evoprep.core.files import read_json, write_json
from evoprep.core.folder import claim_folder
from evoprep.core.lock import LOCKS

# A run on a file system that has no locks.
RUN = """
import fcntl, sys
del fcntl.flock, fcntl.lockf
from evoprep.core.folder import claim_folder
from evoprep.core.lock import note_cluster_jobs
claim_folder("results")
if sys.argv[1] == "cluster":
    note_cluster_jobs()
print("started", flush=True)
sys.stdin.read()
"""


@pytest.fixture(autouse=True)
def partial(tmp_path, monkeypatch):
    """Work in an empty folder, and name a file that a job is writing there."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results").mkdir()
    return tmp_path / "results/.partial-1-runs.csv"


def start(executor="local"):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([sys.executable, "-c", RUN, executor], **pipes)


@contextmanager
def running(executor="local"):
    with start(executor) as process:
        assert process.stdout.readline() == b"started\n", process.stderr.read()
        yield process


def killed_run(executor="local", **changes):
    with running(executor) as process:
        process.kill()
    (path,) = LOCKS.iterdir()
    write_json(read_json(path) | changes, path)


def refusal():
    before = sorted(Path().rglob("*"))
    with pytest.raises(InputError, match="locked by another run") as refused:
        claim_folder("results")
    assert sorted(Path().rglob("*")) == before
    return str(refused.value)


def test_a_run_holds_the_folder_until_it_ends_even_while_suspended(partial):
    with running() as process:
        partial.touch()
        process.send_signal(signal.SIGSTOP)
        try:
            assert f"still going (process {process.pid})" in refusal()
        finally:
            process.send_signal(signal.SIGCONT)
    assert list(LOCKS.iterdir()) == []


def test_of_runs_that_start_together_at_most_one_goes_on():
    killed_run()
    processes = [start() for _ in range(4)]
    started = [process.stdout.readline() for process in processes]
    errors = [process.communicate()[1] for process in processes]
    assert started.count(b"started\n") <= 1
    assert sum(b"locked by another run" in error for error in errors) == started.count(b"")


def test_a_killed_run_is_tidied_up_before_its_parent_has_noticed(partial):
    with running() as process:
        partial.touch()
        process.kill()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        claim_folder("results")
    assert not partial.exists()
    assert len(list(LOCKS.iterdir())) == 1


def test_another_process_with_the_killed_runs_number_is_not_taken_for_it():
    parent = psutil.Process().parent()
    killed_run(pid=parent.pid, started=parent.create_time() - psutil.boot_time() - 60)
    claim_folder("results")
    assert [read_json(path)["pid"] for path in LOCKS.iterdir()] == [os.getpid()]


@pytest.mark.parametrize(
    "elsewhere", [{"host": "login2"}, {"view": "1001 pid:[1]"}, {"executor": "cluster"}]
)
def test_a_run_that_cannot_be_shown_to_be_over_needs_unlock(elsewhere, partial):
    killed_run(**elsewhere)
    partial.touch()
    assert "--unlock" in refusal()


def test_a_killed_cluster_run_needs_unlock_where_slurm_does_not_answer(monkeypatch):
    killed_run("cluster")
    Path(".snakemake/slurm_logs").mkdir()
    monkeypatch.setenv("PATH", "")
    assert "may have left jobs" in refusal()


def test_after_unlock_only_abandoned_partial_files_are_deleted(partial):
    partial.touch()
    (abandoned := partial.with_name(".partial-2-runs.csv")).touch()
    os.utime(abandoned, (time.time() - 2 * 24 * 3600,) * 2)
    claim_folder("results")
    assert (partial.exists(), abandoned.exists()) == (True, False)
