"""What surrounds each job of the pipeline: its log, its cost, and the cause of its failure."""

import errno
import gc
import logging
import os
import re
import resource
import sys
import textwrap
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from evoprep.core.errors import InputError, describe_error
from evoprep.core.files import PathLike

PROGRESS_SECONDS = 20

_RESUME = "then run the same command again; finished jobs are kept."
_NO_SPACE = f"Free some space, {_RESUME}"
_NO_ACCESS = f"Allow access or choose another folder (-d FOLDER), {_RESUME}"
_REMEDIES = {
    errno.ENOSPC: _NO_SPACE,
    errno.EDQUOT: _NO_SPACE,
    errno.EACCES: _NO_ACCESS,
    errno.EROFS: _NO_ACCESS,
}
_USAGE_LINE = "Finished in {:.2f} s, with {:.2f} s of CPU time and {:.0f} MB of memory"
_USAGE_PATTERN = re.compile(re.sub(r"{.*?}", r"([\\d.]+)", _USAGE_LINE))
_ENTRY = re.compile(r"^\d{4}-\d\d-\d\d [\d:,]+ ", re.MULTILINE)
_LAST_FRAME = re.compile(r'^  File ".*\n(?:  .*\n)*', re.MULTILINE)
_LONGEST_FAULT = 1000

logger = logging.getLogger("evoprep")


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    memory_mb: float


def memory_limit_mb() -> int | None:
    """Return the limit that ``ulimit -v`` or ``ulimit -d`` puts on each process."""
    limits = {resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)}
    return min((limit // 10**6 for limit in limits - {resource.RLIM_INFINITY}), default=None)


def memory_limit_note() -> str:
    """Libraries that reach the limit fail in many ways, and seldom name it."""
    limit = memory_limit_mb()
    return f"ulimit limits memory to {limit:,} MB here, which may be too little." if limit else ""


@contextmanager
def plain_errors() -> Iterator[None]:
    """End on a fault that the user can mend with its cause and remedy, and no traceback."""
    try:
        yield
    except InputError as error:
        raise SystemExit(f"evoprep: {error}") from None
    except MemoryError:
        remedy = memory_limit_note() or f"Use fewer --cores, {_RESUME}"
        raise SystemExit(f"evoprep: Out of memory. {remedy}") from None
    except (ImportError, SystemError) as error:
        if not memory_limit_mb():
            raise
        raise SystemExit(f"evoprep: {describe_error(error)}. {memory_limit_note()}") from None
    except OSError as error:
        if error.errno not in _REMEDIES:
            raise
        cause = f"{os.strerror(error.errno)}: {error.filename or Path.cwd()}"
        raise SystemExit(f"evoprep: {cause}. {_REMEDIES[error.errno]}") from None


class _Terminal(logging.StreamHandler):
    """Show every warning, and the latest progress of a job that takes a while."""

    def __init__(self, job_name: str) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter(f"{job_name.replace('%', '%%')}: %(message)s"))
        self._last_shown = time.monotonic()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            if time.monotonic() - self._last_shown < PROGRESS_SECONDS:
                return False
            self._last_shown = time.monotonic()
        return True


def job_name(log: PathLike) -> str:
    """Name a job after its log, such as "scale_evolve/monks/I"."""
    return f"/{Path(log).with_suffix('')}".rpartition("/logs/")[2].lstrip("/")


@contextmanager
def job(log: PathLike) -> Iterator[None]:
    """Send the library's messages to ``log``, and end it with the job's cost or its fault."""
    start = time.monotonic() - time.process_time()  # the imports before this count too
    # What the imports made lives to the end, so the garbage collector need never look at it.
    gc.freeze()
    gc.enable()
    try:
        with plain_errors():
            logging.basicConfig(filename=log, filemode="w", format="%(asctime)s %(message)s")
            logging.captureWarnings(True)
            logging.raiseExceptions = False  # a full disk is reported once, not for each line
            logger.setLevel(logging.INFO)
            logger.addHandler(_Terminal(job_name(log)))
            logging.warning("Started after %.2f s of CPU time", time.process_time())
            yield
    except KeyboardInterrupt:
        logging.error("Interrupted")
        raise SystemExit(130) from None
    except SystemExit as stop:
        logging.error("%s", stop)
        raise
    except Exception:
        logging.exception("Failed")
        raise
    logging.warning(_USAGE_LINE.format(time.monotonic() - start, sum(os.times()[:4]), _peak_mb()))
    # A last collection at exit would take longer than the smallest jobs take to run.
    gc.freeze()


def _peak_mb() -> float:
    if sys.platform == "darwin":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    # On Linux, getrusage gives Snakemake's peak if that is higher than the job's.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 2**10


def read_usage(log: PathLike) -> Usage | None:
    """Return what a job cost, or nothing if it did not finish in this folder."""
    found = _USAGE_PATTERN.search(_text(log))
    return Usage(*map(float, found.groups())) if found else None


def read_fault(log: PathLike) -> str:
    """Return the fault that a job logged last, on one line and without its traceback."""
    entry = _ENTRY.split(_text(log))[-1]
    if entry.startswith("Failed\n"):
        entry = _LAST_FRAME.split(entry)[-1]
    elif not entry.startswith("evoprep: "):
        return ""
    return textwrap.shorten(entry.removeprefix("evoprep: "), _LONGEST_FAULT)


def _text(log: PathLike) -> str:
    return Path(log).read_text(errors="replace") if Path(log).exists() else ""
