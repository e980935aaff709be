"""Spreading one job's tasks over copies of its process, which need not import or compile anew."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from threading import Thread
from typing import Any

_work: Callable[[Any], Any]  # in a copy, what it does with a task


def forked_map(work: Callable[[Any], Any], tasks: Sequence[Any], processes: int) -> Iterator[Any]:
    """Yield the tasks' results in order. Tasks and results are pickled, but ``work`` is not."""
    if (processes := min(processes, len(tasks))) < 2:
        yield from map(work, tasks)
        return
    with ProcessPoolExecutor(
        processes, multiprocessing.get_context("fork"), _start, (work,)
    ) as pool:
        yield from pool.map(_do, tasks)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # the job itself reports Ctrl-C
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Or, if the job is killed, its copies would wait for tasks forever."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _do(task: Any) -> Any:
    return _work(task)
