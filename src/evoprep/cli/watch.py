"""Following a run through Snakemake's structured events: which jobs run, and how it ended."""

import logging
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from snakemake_interface_logger_plugins.common import LogEvent

from evoprep.cli.ending import Failure, Outcome, last_lines, why_it_stopped
from evoprep.core.jobs import read_fault

# The targets of our commands. Snakemake counts them as jobs, but they do no work.
_TARGETS = ("all", "compare")


class Job(NamedTuple):
    rule: str
    log: Path


class Watch(logging.Handler):
    """The state of one run. Hold ``lock`` to read it from another thread."""

    def __init__(self) -> None:
        super().__init__()
        self.find_outcome: Callable[[], Outcome] | None = None  # the workflow sets this
        self.home: Path | None = None  # the folder of the user's shell, once the run has started
        self.running: dict[int, Job] = {}  # by Snakemake's id
        self.done = self.total = self._targets = 0
        self.failure = Failure()
        self.outcome: Outcome | None = None  # once the run has succeeded

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        match fields.get("event"):
            case LogEvent.WORKFLOW_STARTED:
                self.home = Path(fields["rundir"])
            case LogEvent.RUN_INFO:
                self._targets = sum(fields["stats"].get(name, 0) for name in _TARGETS)
                self.total = fields["stats"]["total"] - self._targets
            case LogEvent.PROGRESS:
                self.total = fields["total"] - self._targets
                self.done = min(fields["done"], self.total)
                if fields["done"] == fields["total"]:  # retries have made up for any errors
                    self.failure = Failure()
            case LogEvent.JOB_INFO if fields["log"]:
                log = Path(fields["log"][0]).absolute()
                self.running[fields["jobid"]] = Job(fields["rule_name"], log)
            case LogEvent.JOB_FINISHED if job := self.running.pop(fields["job_id"], None):
                self.failure.jobs.pop(job.log, None)
            case LogEvent.JOB_ERROR if job := self.running.pop(fields["jobid"], None):
                self.failure.jobs[job.log] = (
                    read_fault(job.log) or (fields["rule_msg"] or "").strip()
                )
            case LogEvent.ERROR:
                self.failure.error = record.getMessage().strip()
        self._note_exception()

    def _note_exception(self) -> None:
        """Snakemake swallows Ctrl-C, and a refusal by an input function, but logs as it does so."""
        match sys.exception():
            case KeyboardInterrupt():
                self.failure.interrupted = True
            case SystemExit(code=str(message)):
                self.failure.refusal = message

    def close(self) -> None:
        """Snakemake calls this last of all, also when there was nothing to do."""
        find_outcome, self.find_outcome = self.find_outcome, None
        if find_outcome and self.home and not sys.exception() and self.failure == Failure():
            self.outcome = replace(find_outcome(), was_up_to_date=not self.total)
        super().close()


class ClosingLines(Watch):
    """Sums up a run of plain ``snakemake``, after Snakemake's own last message."""

    def close(self) -> None:
        super().close()
        # Python closes every handler once more when it exits.
        home, self.home = self.home, None
        if home and self.outcome:
            print(*last_lines(self.outcome, home), sep="\n", file=sys.stderr)
        elif home and self.total:
            print(*why_it_stopped(self.failure, home), sep="\n", file=sys.stderr)


# Our own commands put their watch here, for the workflow to attach to Snakemake's logger.
commands_watch: ContextVar[Watch | None] = ContextVar("commands_watch", default=None)
