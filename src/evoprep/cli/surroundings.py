"""Fitting a command to its machine: a limit on memory, and a home folder that is read-only."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from platformdirs import user_cache_path

from evoprep.core.errors import InputError
from evoprep.core.jobs import memory_limit_mb

# Below these limits in MB, libraries fail to load, and some of them hang or crash in doing so.
_LEAST_MB = {"run": 900, "compare": 900, "predict": 400, "prepare": 400, "export": 400}
_MB_PER_CORE = 200  # Two copies of OpenBLAS each reserve a buffer and a stack for every thread.
# By default these libraries reserve over a gigabyte that they never use.
_FRUGAL = {
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "MALLOC_ARENA_MAX": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
}


def fit_memory_limit(command: str) -> None:
    """Under ``ulimit -v``, start this process anew with frugal settings, or say what it needs."""
    if not (limit := memory_limit_mb()) or command not in _LEAST_MB:
        return
    if limit < _LEAST_MB[command]:
        raise InputError(
            f"Memory is limited to {limit:,} MB by ulimit, and `evoprep {command}` needs at least "
            f"{_LEAST_MB[command]:,} MB to load its libraries. Raise the limit."
        )
    if not _FRUGAL.items() <= os.environ.items():
        # The C library reads its setting only when a process starts.
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | _FRUGAL)


def usable_cores(wanted: int | None) -> int | None:
    """Return fewer cores than the user wants if their threads would not fit the memory limit."""
    room = max(1, ((memory_limit_mb() or sys.maxsize) - _LEAST_MB["run"]) // _MB_PER_CORE)
    return wanted if room >= (wanted or os.cpu_count() or 1) else room


def ensure_cache(spare: Path) -> None:
    """Keep Snakemake's, Matplotlib's and our own cache in ``spare`` if home cannot take them."""
    with suppress(OSError), TemporaryFile(dir=user_cache_path("snakemake", ensure_exists=True)):
        return
    os.environ["XDG_CACHE_HOME"] = str(spare.absolute())
    os.environ.setdefault("MPLCONFIGDIR", str(spare.absolute() / "matplotlib"))
