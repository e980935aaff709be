"""One progress bar on a terminal; off one, a line now and then."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, TextIO

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn
from rich.table import Column

from evoprep.cli.forecast import in_words, seconds_left
from evoprep.cli.watch import Watch
from evoprep.core.names import tidy
from evoprep.core.progress import read_progress

SECONDS_BETWEEN_LINES = 20
_SECONDS_BETWEEN_BARS = 0.5
# By the first word of a rule's name.
_STAGES = {
    "download": "Fetching data",
    "clean": "Preparing data",
    "split": "Preparing data",
    "datasets": "Preparing data",
    "advise": "Advising",
    "compare": "Comparing",
    "claims": "Writing the report",
    "report": "Writing the report",
}


class Status(NamedTuple):
    stage: str
    share: float | None  # None while the number of jobs is open
    details: str


def status(watch: Watch, seconds: float) -> Status:
    """Describe a run that has taken ``seconds`` so far."""
    with watch.lock:  # type: ignore[union-attr]
        running, jobs = list(watch.running.values()), list(watch.jobs.values())
        stages: Counter[str] = Counter()
        for started in running:
            job = started.job
            share, stage, job.pace = read_progress(job.log)
            job.seconds, job.share = time.monotonic() - started.at, min(share, 0.99)
            stages[tidy(stage) if len(running) == 1 and stage else _stage(job.rule)] += 1
    stage = max(stages, key=stages.__getitem__, default="Working" if jobs else "Planning")
    so_far = f"{int(seconds) // 60}:{int(seconds) % 60:02} so far"
    if not watch.knows_all_jobs:
        return Status(stage, None, so_far)
    share = sum(job.share for job in jobs) / len(jobs)
    done = sum(job.share == 1 for job in jobs)
    count = f"{done} of {len(jobs)} jobs" if len(jobs) > 1 else f"{share:.0%}"
    left = seconds_left(jobs, watch.side_by_side)
    return Status(stage, share, ", ".join([count, so_far, *([in_words(*left)] if left else [])]))


def _stage(rule: str) -> str:
    if rule.endswith("_compile"):
        return "Compiling"
    word = rule.partition("_")[0]
    return _STAGES.get(word, f"{word.capitalize()} study")


@contextmanager
def showing_progress(watch: Watch, stream: TextIO) -> Iterator[None]:
    console, start = Console(file=stream), time.monotonic()

    def now() -> Status:
        return status(watch, time.monotonic() - start)

    def print_line() -> None:
        stage, _, details = now()
        print(f"{stage}: {details}", file=stream, flush=True)

    if not console.is_interactive:
        with _repeating(print_line, SECONDS_BETWEEN_LINES):
            yield
        return

    def draw() -> None:
        stage, share, details = now()
        bar.update(task, description=stage, completed=share or 0, details=details, refresh=True)

    with Progress(
        TextColumn(
            "{task.description}", markup=False, table_column=Column(min_width=18, no_wrap=True)
        ),
        BarColumn(bar_width=30),
        TextColumn("{task.fields[details]}", markup=False),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as bar:
        task = bar.add_task("Planning", total=1, details="")
        with _repeating(draw, _SECONDS_BETWEEN_BARS):
            yield


@contextmanager
def _repeating(action: Callable[[], None], seconds: float) -> Iterator[None]:
    over = threading.Event()

    def repeat() -> None:
        while not over.wait(seconds):
            action()

    (thread := threading.Thread(target=repeat, daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        thread.join()
