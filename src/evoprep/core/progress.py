"""How a long job says how far it has come: through its log, which also works on a cluster."""

import logging
import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

_LINE = re.compile(r"^(\d{4}-\S+ \S+) ([\d.]+)% done: (.*)\n", re.MULTILINE)


class Progress(NamedTuple):
    share: float = 0
    stage: str = ""
    pace: float | None = None  # the seconds that the whole job would take at its later steps' speed


def report_progress(share: float, stage: str = "") -> None:
    """Say what ``share`` of this job's time, from 0 to 1, has passed, and what it does next."""
    logging.getLogger(__name__).info("%.1f%% done: %s", 100 * share, stage)


def read_progress(log: Path) -> Progress:
    try:
        reports = _LINE.findall(log.read_text(errors="replace"))
    except OSError:
        reports = []
    if not reports:
        return Progress()
    steps = [(datetime.fromisoformat(at), float(percent) / 100) for at, percent, _ in reports]
    end, share = steps[-1]
    # The first step is left out, since it may have had to wait for the compiler.
    start, first = next((step for step in steps if step[1] > 0), steps[-1])
    pace = (end - start).total_seconds() / (share - first) if share > first else None
    return Progress(share, reports[-1][2], pace)
