"""Following a run through Snakemake's log records: which jobs run, which failed, how it ended."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from evoprep.cli.ending import Made, Stop
from evoprep.cli.forecast import Job
from evoprep.core.jobs import read_fault

# What Snakemake says of every failed job, besides the record that names the job.
_AFTERMATH = re.compile(
    r"RuleException:\nCalledProcessError|Exiting because a job|WorkflowError:\nAt least one job"
)
_KILLED = re.compile(r"Signals\.SIGKILL|exit status 137")
_OUT_OF_MEMORY = "It was killed, perhaps for lack of memory. Try fewer --cores."


@dataclass(frozen=True)
class Workflow:
    """What the workflow tells of itself."""

    jobs_left: Callable[[], Iterable[Job] | None]  # None while a download can still add jobs
    is_complete: Callable[[], bool]
    made: Callable[[], Made]


@dataclass
class Started:
    job: Job
    local: bool
    at: float = field(default_factory=time.monotonic)


def event_of(record: logging.LogRecord) -> str | None:
    return getattr(getattr(record, "event", None), "value", None)


def is_aftermath(record: logging.LogRecord) -> bool:
    return bool(_AFTERMATH.match(record.getMessage()))


class Watch(logging.Handler):
    """The state of one run. Hold ``lock`` to read it from another thread."""

    def __init__(self) -> None:
        super().__init__()
        self.workflow: Workflow | None = None
        self.jobs: dict[Path, Job] = {}  # by log
        self.running: dict[int, Started] = {}  # by Snakemake's id
        self.knows_all_jobs = False
        self.side_by_side = 1
        self.stop = Stop()
        self.made: Made | None = None  # once the run has succeeded
        self._planned = self._killed = False

    def emit(self, record: logging.LogRecord) -> None:
        facts, message = vars(record), record.getMessage()
        match event_of(record):
            case "run_info":
                self._planned = True
            case "job_info" if facts["log"]:
                self._start(facts["jobid"], facts["rule_name"], facts["log"][0], facts["local"])
            case "job_finished" if started := self.running.pop(facts["job_id"], None):
                started.job.seconds, started.job.share = time.monotonic() - started.at, 1
                self.stop.failures.pop(started.job.log, None)  # a retry has succeeded
            case "job_error" if started := self.running.pop(facts["jobid"], None):
                started.job.seconds, started.job.share = 0, 0
                told = _OUT_OF_MEMORY if self._killed else facts["rule_msg"] or ""
                self.stop.failures[started.job.log] = read_fault(started.job.log) or told.strip()
            case "job_error":
                pass  # said a second time
            case _ if is_aftermath(record):
                self._killed = bool(_KILLED.search(message))
            case _ if record.levelno >= logging.ERROR:
                self.stop.errors.append(message.strip())
            case _ if message.startswith("Nothing to be done"):
                self._planned = True
            case _ if message.startswith(("Terminating processes", "Will exit after")):
                self._note_exit(sys.exception())

    def _start(self, number: int, rule: str, log: str, local: bool) -> None:
        if self.workflow and not self.knows_all_jobs:
            left = self.workflow.jobs_left()
            self.knows_all_jobs = left is not None
            self.jobs = {job.log: job for job in left or ()} | self.jobs
        job = self.jobs.setdefault(path := Path(log).absolute(), Job(rule, path))
        self.running[number] = Started(job, local)
        self.side_by_side = max(self.side_by_side, len(self.running))

    def _note_exit(self, cause: BaseException | None) -> None:
        # Snakemake takes a refusal by one of our input functions for Ctrl-C, and drops its message.
        if isinstance(cause, SystemExit) and isinstance(cause.code, str):
            self.stop.refusal = cause.code
        else:
            self.stop.interrupted = True

    def close(self) -> None:
        """Snakemake calls this last of all, also when there was nothing to do."""
        workflow, self.workflow = self.workflow, None
        if workflow and self._planned and not sys.exception() and workflow.is_complete():
            self.made = workflow.made()
        super().close()


# Our own commands put their watch here, and then see to the terminal themselves.
commands_watch: ContextVar[Watch | None] = ContextVar("commands_watch", default=None)
