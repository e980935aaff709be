"""The bar's state, from the events that Snakemake logs. The messages beside them are empty."""

import logging

from snakemake_interface_logger_plugins.common import LogEvent

from evoprep.cli.bar import Status, status
from evoprep.cli.ending import Outcome
from evoprep.cli.watch import Watch


def send(watch, event, **fields):
    watch.handle(logging.makeLogRecord({"event": event, **fields}))


def started(folder, **jobs):
    watch = Watch()
    watch.find_outcome = lambda: Outcome(folder)
    send(watch, LogEvent.WORKFLOW_STARTED, rundir=folder)
    send(watch, LogEvent.RUN_INFO, stats={**jobs, "total": sum(jobs.values())})
    return watch


def test_a_single_job_shows_the_progress_in_its_log(tmp_path):
    assert status(Watch(), 3) == Status("Planning", 0, "0:03 so far")
    watch = started(tmp_path, advise_run=1, all=1)
    (log := tmp_path / "job.log").write_text("2020-01-01 10:00:00,000 25.0% done: Evolving\n")
    send(watch, LogEvent.JOB_INFO, jobid=1, rule_name="advise_run", log=[str(log)])
    assert status(watch, 61) == Status("Evolving", 0.25, "25%, 1:01 so far")


def test_the_count_follows_a_plan_that_shrinks(tmp_path):
    watch = started(tmp_path, download=2, scale_evolve=6, all=1)
    send(watch, LogEvent.PROGRESS, done=2, total=6)
    send(watch, LogEvent.JOB_INFO, jobid=3, rule_name="scale_evolve", log=[str(tmp_path / "a")])
    assert status(watch, 0) == Status("Scale study", 0.4, "2 of 5 jobs, 0:00 so far")


def test_a_run_succeeds_only_if_a_retry_makes_up_for_a_failed_job(tmp_path):
    failed, retried = watches = [started(tmp_path, fit=1) for _ in range(2)]
    job = {"jobid": 1, "rule_name": "fit", "log": [str(tmp_path / "a")]}
    for watch in watches:
        send(watch, LogEvent.JOB_INFO, **job)
        send(watch, LogEvent.ERROR, msg="It went wrong.")
        send(watch, LogEvent.JOB_ERROR, **job, rule_msg="Cancelled.")
    send(retried, LogEvent.JOB_INFO, **job)
    send(retried, LogEvent.JOB_FINISHED, job_id=1)
    send(retried, LogEvent.PROGRESS, done=1, total=1)
    for watch in watches:
        watch.close()
    assert (failed.outcome, failed.failure.jobs) == (None, {tmp_path / "a": "Cancelled."})
    assert retried.outcome == Outcome(tmp_path)
