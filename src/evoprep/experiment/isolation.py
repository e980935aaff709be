"""Working in forked processes, so that a crash or a time limit costs one task.

Only ending a process can stop compiled code, such as a support vector machine's solver. A fork
need not import or compile anything again.
"""

import gc
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any


@dataclass(frozen=True)
class Ended:
    """Stands for the result of a task that ended its process."""

    status: int  # A signal's number is negative.

    @property
    def timed_out(self) -> bool:
        return self.status == -signal.SIGALRM

    def __str__(self) -> str:
        return signal.strsignal(-self.status) or "" if self.status < 0 else f"exit {self.status}"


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
        process.join(timeout=1)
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
                result = stop(receiver)
                start(tasks)
            yield task, result
    finally:
        for receiver in list(workers):
            workers[receiver][0].kill()
            stop(receiver)


def _serve(work: Callable[[Any], Any], tasks: Iterable[Any], sender: Connection) -> None:
    # Collecting the parent's objects would make this process copy their memory.
    gc.freeze()
    for each in (signal.SIGALRM, signal.SIGINT):
        signal.signal(each, signal.SIG_DFL)
    Thread(target=_exit_with_parent, daemon=True).start()
    for task in tasks:
        result = work(task)
        end_after(None)
        sender.send(result)


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
