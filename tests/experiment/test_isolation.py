import os
import subprocess
import sys

from evoprep.experiment.isolation import isolated


def test_each_queue_is_worked_through_in_a_process_of_its_own():
    results = dict(isolated(lambda task: (2 * task, os.getpid()), [[0, 1, 2], [3, 4]]))
    assert [results[task][0] for task in range(5)] == [0, 2, 4, 6, 8]
    assert len({process for _, process in results.values()} - {os.getpid()}) == 2


def test_the_processes_end_with_a_killed_job():
    code = (
        "import os, time; from evoprep.experiment.isolation import isolated; job = os.getpid(); "
        "list(isolated(lambda task: (task and os.kill(job, 9), time.sleep(60)), [[0], [1]]))"
    )
    # The output ends only when no process holds it open.
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=30)
    assert ended.returncode == -9
