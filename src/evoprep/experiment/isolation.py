"""Working in forked processes, so that a crash or a time limit costs one task.

Only ending a process can stop compiled code, such as a support vector machine's solver. A fork
need not import or compile anything again.
"""

import fcntl
import gc
import multiprocessing
import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

import joblib
import psutil


@dataclass(frozen=True)
class Ended:
    """Stands for the result of a task that ended its process."""

    status: int  # A signal's number is negative.

    @property
    def timed_out(self) -> bool:
        return self.status == -signal.SIGALRM

    def __str__(self) -> str:
        return signal.strsignal(-self.status) or "" if self.status < 0 else f"exit {self.status}"


@contextmanager
def one_core() -> Iterator[None]:
    """Keep a job to one core, whatever a user's estimators ask for, and leave no worker behind."""
    # LightGBM asks joblib for the number of cores. OpenMP reads its limit when it is loaded.
    os.environ.update(LOKY_MAX_CPU_COUNT="1", OMP_THREAD_LIMIT="1")
    try:
        with joblib.parallel_config("sequential"):
            yield
    finally:
        for worker in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                worker.kill()


def end_after(seconds: float | None) -> None:
    """End the calling task once this much time has passed."""
    signal.setitimer(signal.ITIMER_REAL, 0 if seconds is None else max(seconds, 1e-6))


def isolated(
    work: Callable[[Any], Any], queues: Iterable[Iterable[Any]]
) -> Iterator[tuple[Any, Any]]:
    """Work through each queue of tasks in its own process, and yield each task with its result.

    If a task ends its process, the result is ``Ended``, and a new process does the rest.
    """
    context = multiprocessing.get_context("fork")
    workers: dict[Any, tuple[Any, deque[Any]]] = {}

    def start(tasks: deque[Any]) -> None:
        if tasks:
            receiver, sender = context.Pipe(duplex=False)
            process = context.Process(target=_serve, args=(work, tasks, sender))
            process.start()
            sender.close()
            workers[receiver] = process, tasks

    def stop(receiver: Any) -> Ended:
        process, _ = workers.pop(receiver)
        # Its group holds the processes that a task has started. It has none before it serves.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.join()
        receiver.close()
        return Ended(process.exitcode or 0)

    try:
        for queue in queues:
            start(deque(queue))
        while workers:
            receiver: Any = wait(list(workers))[0]
            tasks = workers[receiver][1]
            task = tasks.popleft()
            try:
                result = receiver.recv()
                if not tasks:
                    stop(receiver)
            except EOFError:
                # An exit through Python closes the pipe a moment before it sets the status.
                workers[receiver][0].join(timeout=1)
                result = stop(receiver)
                start(tasks)
            yield task, result
    finally:
        for receiver in list(workers):
            stop(receiver)


def _serve(work: Callable[[Any], Any], tasks: Iterable[Any], sender: Connection) -> None:
    # Collecting the parent's objects would make this process copy their memory.
    gc.freeze()
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    _end_with_parent()
    # A task's own forks must not hold the pipe open, or this process's end would go unnoticed.
    os.register_at_fork(after_in_child=sender.close)
    for task in tasks:
        result = work(task)
        end_after(None)
        sys.stdout.flush()
        sender.send(result)


def _end_with_parent() -> None:
    """Start a group of processes that the system signals once the parent's pipe is closed."""
    parent = multiprocessing.parent_process()
    assert parent
    os.setpgid(0, 0)
    # On Linux that signal ends a process by itself, even inside compiled code.
    ending = signal.SIG_DFL if sys.platform == "linux" else lambda *_: os.killpg(0, signal.SIGKILL)
    signal.signal(signal.SIGIO, ending)
    fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    if not parent.is_alive():
        os._exit(1)
