"""One run at a time in a working folder.

Each run puts a file with its identity in the folder, and then looks for those of other runs. That
needs no locks from the file system, which on a cluster may be absent or cover one host only.
"""

import atexit
import os
import platform
import subprocess
import uuid
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, Self

import psutil

from evoprep.core.errors import InputError
from evoprep.core.files import read_json, write_json

# `snakemake --unlock` empties this folder.
LOCKS = Path(".snakemake/locks")
_OWN_LOCK = LOCKS / f"evoprep-{uuid.uuid4().hex}.json"
# Only the SLURM plugin makes this folder.
_SLURM_LOGS = Path(".snakemake/slurm_logs")
_UNLOCK = "run the same command once with --unlock, and then again without."


class Run(NamedTuple):
    host: str
    # Process numbers mean nothing outside one user's view of one container.
    view: str
    pid: int
    started: float
    executor: str  # "local", until the run sends jobs to a cluster

    @classmethod
    def current(cls, executor: str = "local") -> Self:
        view = f"{os.getuid()} {Path('/proc/self/ns/pid').resolve().name}"
        return cls(platform.node(), view, os.getpid(), _start_of(psutil.Process()), executor)

    def is_alive(self) -> bool:
        with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            process = psutil.Process(self.pid)
            # The system gives a finished process's number to a later one.
            is_same = abs(_start_of(process) - self.started) < 2
            return is_same and process.status() != psutil.STATUS_ZOMBIE
        return False


def _start_of(process: psutil.Process) -> float:
    """Return when a process began, counted from the boot because the clock may be reset."""
    return process.create_time() - psutil.boot_time()


def lock_folder() -> bool:
    """Hold the working folder until this process ends. Tell whether a killed run had held it."""
    run = Run.current()
    own = _OWN_LOCK.absolute()
    write_json(run._asdict(), own)
    atexit.register(own.unlink, missing_ok=True)
    was_killed = False
    for path in set(own.parent.glob("evoprep-*.json")) - {own}:
        with suppress(FileNotFoundError):  # that run has just ended
            other = Run(**read_json(path))
            if obstacle := _obstacle(other, run):
                own.unlink(missing_ok=True)
                raise InputError(f"The folder {Path.cwd()} is locked by another run{obstacle}")
            path.unlink()
            was_killed = True
    return was_killed


def note_cluster_jobs() -> None:
    """Record in the lock that this run's jobs can outlive it."""
    write_json(Run.current("cluster")._asdict(), _OWN_LOCK)


def _obstacle(other: Run, run: Run) -> str | None:
    """Say why ``other`` may still write to the folder, and what to do about it."""
    if (other.host, other.view) != (run.host, run.view):
        return (
            f", process {other.pid} on {other.host}, which cannot be seen from here. Wait for it "
            f"to end. If it was killed and none of its jobs is left, {_UNLOCK}"
        )
    if other.is_alive():
        return (
            f" that is still going (process {other.pid}). "
            "Wait for it to end, or use another folder (-d FOLDER)."
        )
    if other.executor == "local":
        return None
    jobs = _slurm_jobs() if _SLURM_LOGS.exists() else None
    if jobs is None:
        return f", which was killed but may have left jobs. Once they have ended, {_UNLOCK}"
    if jobs:
        return (
            ", which was killed but has jobs in the queue. "
            f"Wait for them to end, or cancel them: scancel {' '.join(jobs)}"
        )
    return None


def _slurm_jobs() -> list[str] | None:
    """Return Snakemake's unfinished jobs in this folder, or None if SLURM does not answer."""
    if (queue := ask_squeue("--format=%i|%k|%Z")) is None:
        return None
    jobs = [line.partition("|") for line in queue if line.endswith(f"|{Path.cwd()}")]
    return [number for number, _, comment in jobs if comment.startswith("rule_")]


def ask_squeue(*options: str) -> list[str] | None:
    """Return a line for each of the user's jobs, or None if SLURM does not answer."""
    command = ["squeue", "--me", "--all", "--noheader", *options]
    # The user's own defaults for squeue could hide jobs.
    plain = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    try:
        return subprocess.check_output(command, env=plain, text=True, timeout=60).splitlines()
    except (OSError, subprocess.SubprocessError):
        return None
