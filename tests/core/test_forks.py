import os
import subprocess
import sys

import pytest

from evoprep.core.errors import InputError
from evoprep.core.forks import forked_map


def test_results_come_in_order_from_other_processes():
    results = list(forked_map(lambda task: (2 * task, os.getpid()), range(5), processes=2))
    assert [double for double, _ in results] == [0, 2, 4, 6, 8]
    assert os.getpid() not in {process for _, process in results}


def test_a_users_mistake_stays_one():
    def refuse(task):
        raise InputError("No column varies.")

    with pytest.raises(InputError, match="No column varies"):
        list(forked_map(refuse, range(3), processes=2))


def test_the_copies_end_with_a_killed_job():
    code = (
        "import os, time; from evoprep.core.forks import forked_map; job = os.getpid(); "
        "list(forked_map(lambda task: (task and os.kill(job, 9), time.sleep(60)), [0, 1], 2))"
    )
    # The output ends only when no process holds it open.
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=30).returncode
        == -9
    )
