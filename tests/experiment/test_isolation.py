import multiprocessing
import os
import subprocess
import sys
import time

import psutil
import pytest

from evoprep.experiment.isolation import end_after, isolated
from tests.workflow.harness import wait_until


def test_each_queue_is_worked_through_in_a_process_of_its_own():
    results = dict(isolated(lambda task: (2 * task, os.getpid()), [[0, 1, 2], [3, 4]]))
    assert [results[task][0] for task in range(5)] == [0, 2, 4, 6, 8]
    assert len({process for _, process in results.values()} - {os.getpid()}) == 2


def test_the_processes_end_with_a_killed_job():
    code = (
        "import os, time; from evoprep.experiment.isolation import isolated; job = os.getpid(); "
        "list(isolated(lambda task: (task and os.kill(job, 9), sum(range(10**12))), [[0], [1]]))"
    )
    # The output ends only when no process holds it open.
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=30)
    assert ended.returncode == -9


@pytest.mark.parametrize("ending", ["return", "crash", "time limit"])
def test_a_tasks_own_workers_end_with_it(ending, tmp_path):
    def work(_):
        worker = multiprocessing.get_context("fork").Process(target=time.sleep, args=[60])
        worker.start()
        (tmp_path / "pid").write_text(str(worker.pid))
        if ending == "crash":
            os._exit(3)
        if ending == "time limit":
            end_after(0.01)
            time.sleep(60)

    ((_, result),) = isolated(work, [[0]])
    assert str(result) == {"return": "None", "crash": "exit 3"}.get(ending, "Alarm clock")
    wait_until(lambda: not is_running(int((tmp_path / "pid").read_text())), seconds=10)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
