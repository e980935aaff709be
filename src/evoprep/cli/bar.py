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

from evoprep.cli.watch import Watch
from evoprep.core.names import tidy
from evoprep.core.progress import read_progress

SECONDS_BETWEEN_LINES = 20
_SECONDS_BETWEEN_BARS = 0.5
# A job's stage goes by the first word of its rule's name.
_STAGES = {
    "download": "Fetching data",
    "clean": "Preparing data",
    "split": "Preparing data",
    "datasets": "Preparing data",
    "compile": "Compiling",
    "fit": "Fitting",
    "score": "Scoring",
    "judge": "Judging the claims",
    "section": "Writing the report",
    "advise": "Advising",
    "compare": "Comparing",
    "report": "Writing the report",
}


class Status(NamedTuple):
    stage: str
    share: float
    details: str


def status(watch: Watch, seconds: float) -> Status:
    """Describe a run that has taken ``seconds`` so far."""
    with watch.lock:  # type: ignore[union-attr]
        running, done, total = list(watch.running.values()), watch.done, watch.total
    progress = [read_progress(job.log) for job in running]
    stages = Counter(_stage(job.rule) for job in running)
    stage = max(stages, key=stages.__getitem__, default="Working" if total else "Planning")
    if len(running) == 1:
        stage = tidy(progress[0][1]) or stage
    so_far = f"{int(seconds) // 60}:{int(seconds) % 60:02} so far"
    if not total:
        return Status(stage, 0, so_far)
    share = (done + sum(share for share, _ in progress)) / total
    count = f"{done} of {total} jobs" if total > 1 else f"{share:.0%}"
    return Status(stage, share, f"{count}, {so_far}")


def _stage(rule: str) -> str:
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
        bar.update(task, description=stage, completed=share, details=details, refresh=True)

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
