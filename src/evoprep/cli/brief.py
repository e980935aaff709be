"""What plain ``snakemake`` shows: its own messages, but one line for each job, and our ending."""

import logging
import re
import sys
import time
from pathlib import Path

from evoprep.cli.ending import last_lines, shown, why_it_stopped
from evoprep.cli.watch import Watch, event_of, is_aftermath
from evoprep.core.jobs import job_name, read_fault

_CHATTER = re.compile(
    "Select jobs to execute|Updating checkpoint dependencies|DAG of jobs will be updated"
    "|Workflow defines that rule .* is eligible for caching"
)


class Brief(Watch):
    """Stands between Snakemake and its handler for the ``terminal``, if one is given."""

    def __init__(self, terminal: logging.Handler | None, home: Path) -> None:
        super().__init__()
        self.terminal, self.home = terminal, home
        self._finished = ""

    def emit(self, record: logging.LogRecord) -> None:
        started = self.running.get(vars(record).get("jobid", vars(record).get("job_id", -1)))
        super().emit(record)
        if self.terminal is None:
            return
        match event_of(record):
            case "job_info" | "job_started" | "group_info":
                pass
            case "job_finished":
                self._finished = f": {job_name(started.job.log)}" if started else ""
            case "progress":
                steps = self.terminal.format(record)
                self._say(logging.INFO, f"[{time.strftime('%X')}] {steps}{self._finished}")
            case "job_error" if started and not self.stop.interrupted:
                log = started.job.log
                # A job on this machine has just printed its fault itself.
                cause = "" if started.local and read_fault(log) else self.stop.failures[log]
                lines = [
                    cause,
                    f"Error in rule {started.job.rule}. Its log: {shown(log, self.home)}",
                ]
                self._say(logging.ERROR, "\n".join(filter(None, lines)))
            case "job_error":
                pass
            case _ if not (is_aftermath(record) or _CHATTER.match(record.getMessage())):
                self.terminal.handle(record)

    def _say(self, level: int, text: str) -> None:
        if self.terminal:
            self.terminal.handle(logging.LogRecord("evoprep", level, "", 0, text, None, None))

    def close(self) -> None:
        first_time = self.workflow is not None
        super().close()
        if first_time and self.made:
            print(*last_lines(self.made, self.home), sep="\n", file=sys.stderr)
        elif first_time and self.jobs:
            print(*why_it_stopped(self.stop, self.home, causes=False), sep="\n", file=sys.stderr)
