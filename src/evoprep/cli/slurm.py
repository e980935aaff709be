"""Seeing a SLURM job end, however soon the cluster forgets it.

`squeue` shows a finished job only for the cluster's MinJobAge. Snakemake's plugin looks less and
less often, and waits for ever on a job that it no longer finds.
"""

import math
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

import snakemake_executor_plugin_slurm as plugin

from evoprep.core.lock import ask_squeue

_check, _prepare = plugin.Executor.check_active_jobs, plugin.Executor.run_job_pre
_older_outputs: dict[Any, set[tuple[str, int]]] = {}


def watch_for_forgotten_jobs() -> None:
    """Extend two methods that Snakemake's interface gives every executor."""
    plugin.Executor.run_job_pre, plugin.Executor.check_active_jobs = _note_outputs, _check_jobs
    # With a low MinJobAge the plugin would turn to sacct, which a cluster may lack.
    plugin.get_min_job_age = lambda: math.inf


def _outputs(job: Any) -> set[tuple[str, int]]:
    return {(str(f), f.lstat().st_mtime_ns) for f in map(Path, job.output) if f.is_file()}


def _note_outputs(executor: Any, job: Any) -> None:
    """An earlier run's files stay until the job starts, and must not pass for its results."""
    _older_outputs[job] = _outputs(job)
    _prepare(executor, job)


async def _check_jobs(executor: Any, active: list[Any]) -> AsyncIterator[Any]:
    """Leave to the plugin only the jobs that have ended, so that its looks stay frequent."""
    for_plugin = active
    if active and executor.get_status_command() == "squeue":
        lines, for_plugin = ask_squeue("--states=all", "--array", "--format=%i %T"), []
        states = dict(line.split(maxsplit=1) for line in lines or ())
        for each in active:
            state = states.get(each.external_jobid)
            if lines is None or state in ("PENDING", "RUNNING", "COMPLETING"):
                yield each
            elif state:
                for_plugin.append(each)
            elif _outputs(each.job) & _older_outputs[each.job]:
                executor.report_job_error(each, msg="SLURM forgot the job, and it wrote nothing. ")
            else:
                # Snakemake now waits for the outputs, and fails the job if one is missing.
                executor.report_job_success(each)
    async for each in _check(executor, for_plugin):
        yield each
