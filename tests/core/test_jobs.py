import subprocess
import sys

import pytest

from evoprep.core.jobs import read_fault, read_usage
from evoprep.core.progress import read_progress

PROGRAM = """
import errno, logging
from evoprep.core import jobs
from evoprep.core.errors import InputError
log = logging.getLogger("evoprep.study")
with jobs.job("job.log"):
    {}
"""


def run_job(folder, statement):
    """A job owns its process's logging, so each gets a process."""
    command = [sys.executable, "-c", PROGRAM.format(statement)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_the_log_gets_everything_and_the_terminal_warnings_and_slow_progress(tmp_path):
    steps = "log.info('early'); log.warning('odd'); jobs.PROGRESS_SECONDS = 0; log.info('late')"
    assert run_job(tmp_path, steps).stderr == "job: odd\njob: late\n"
    lines = (tmp_path / "job.log").read_text().splitlines()
    assert [line.split()[2] for line in lines] == ["Started", "early", "odd", "late", "Finished"]


def test_the_log_ends_with_the_cost(tmp_path):
    run_job(tmp_path, "import time; held = b'x' * 2**30; time.sleep(0.2)")
    usage = read_usage(tmp_path / "job.log")
    assert usage.seconds >= 0.2
    assert 1024 < usage.memory_mb < 2048


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("InputError('Too few rows.')", "evoprep: Too few rows."),
        ("OSError(errno.EDQUOT, '')", "Free some space"),
        ("OSError(errno.EROFS, '', 'results')", "Read-only file system: results. Allow access"),
        ("MemoryError()", "Out of memory"),
    ],
)
def test_a_fault_that_the_user_can_mend_is_one_line(tmp_path, fault, message):
    job = run_job(tmp_path, f"raise {fault}")
    assert job.returncode == 1
    (line,) = job.stderr.splitlines()
    assert message in line
    assert line in (tmp_path / "job.log").read_text()
    assert read_usage(tmp_path / "job.log") is None
    assert line == f"evoprep: {read_fault(tmp_path / 'job.log')}"


def test_a_bug_leaves_its_traceback_in_the_log(tmp_path):
    assert run_job(tmp_path, "1 / 0").returncode == 1
    assert "Traceback" in (tmp_path / "job.log").read_text()
    assert read_fault(tmp_path / "job.log") == "ZeroDivisionError: division by zero"


def test_the_latest_progress_is_read_back_from_the_log(tmp_path):
    assert read_progress(tmp_path / "job.log") == (0, "")
    steps = "report_progress(0.1); report_progress(0.625, 'Evolving'); log.info('5% more')"
    run_job(tmp_path, f"from evoprep.core.progress import report_progress; {steps}")
    assert read_progress(tmp_path / "job.log") == (0.625, "Evolving")
    assert read_fault(tmp_path / "job.log") == ""
