"""How a long job says how far it has come: through its log, which also works on a cluster."""

import logging
import re
from pathlib import Path

_LINE = re.compile(r"^\d{4}-\S+ \S+ ([\d.]+)% done: (.*)\n", re.MULTILINE)


def report_progress(share: float, stage: str = "") -> None:
    """Say what ``share`` of this job's time, from 0 to 1, has passed, and what it does next."""
    logging.getLogger(__name__).info("%.1f%% done: %s", 100 * share, stage)


def read_progress(log: Path) -> tuple[float, str]:
    """Return the share and the stage that a job reported last."""
    try:
        percent, stage = _LINE.findall(log.read_text(errors="replace"))[-1]
    except (OSError, IndexError):
        return 0, ""
    return float(percent) / 100, stage
