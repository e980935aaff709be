"""The one loop that fits methods on training rows, and asks them about test rows."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd

from evoprep.core.fingerprint import digest
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.fits import Outcome, table_of
from evoprep.experiment.fitter import Fitter, Task
from evoprep.experiment.isolation import Ended, isolated
from evoprep.experiment.method import Method, SeedOf
from evoprep.experiment.store import Store, too_slow

_LOG_EVERY_SECONDS = 10

logger = logging.getLogger(__name__)


def run(
    dataset: Dataset,
    methods: Sequence[Method],
    seed_of: SeedOf,
    store: Store | None = None,
    *,
    processes: int = 0,
    time_limit: float | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> pd.DataFrame:
    """Fit each method on each split. Return the table of fits, by method and then by split.

    Fits that the ``store`` holds are not made again. With ``processes``, the splits are dealt to
    that many forked processes, and a fit that raises, crashes or passes the ``time_limit`` is
    recorded as a failure. Without, the fits are made in this process, and an error is raised.
    ``progress`` is told how many new fits are done, and of how many.
    """
    tasks = [
        (method, split)
        for method in methods
        for split in dataset.splits
        if method.splits is None or split in method.splits
    ]
    outcomes: dict[Task, Outcome] = {}
    if store:
        store, keys = store.of(dataset), _store_keys(dataset, tasks, seed_of)
        stored = store.load(set(keys.values()), time_limit)
        outcomes = {task: stored[key] for task, key in keys.items() if key in stored}

    missing = [task for task in tasks if task not in outcomes]
    report = progress or _progress_log(dataset.name)
    made = _make_fits(
        Fitter(dataset, seed_of, time_limit if processes else None), missing, processes
    )
    for done, (task, outcome) in enumerate(made, start=1):
        if isinstance(outcome, Ended):
            crash = f"It ended its process ({outcome})."
            outcome = Outcome.failure(too_slow(time_limit) if outcome.timed_out else crash)
        outcomes[task] = outcome
        report(done, len(missing))
    if store:
        store.save({keys[task]: outcomes[task] for task in missing})
    return table_of(
        [
            {"dataset": dataset.name, "method": method.name, **method.labels, "split": split}
            | outcomes[method, split]._asdict()
            for method, split in tasks
        ]
    )


def _store_keys(dataset: Dataset, tasks: Sequence[Task], seed_of: SeedOf) -> dict[Task, str]:
    rows = {
        name: [hashlib.sha256(positions.tobytes()).hexdigest() for positions in split]
        for name, split in dataset.splits.items()
    }
    keys = {}
    for method, split in tasks:
        seeds = [seed_of(step.name, split) for step in (*method.preparation, method)]
        keys[method, split] = digest(method.name, method.digest, split, rows[split], seeds)
    return keys


def _progress_log(name: str) -> Callable[[int, int], None]:
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last > _LOG_EVERY_SECONDS:
            last = time.monotonic()
            logger.info("%s: %d of %d fits", name, done, total)

    return report


def _make_fits(
    fitter: Fitter, tasks: Sequence[Task], processes: int
) -> Iterator[tuple[Task, Outcome | Ended]]:
    """Make one split's fits after another, since they may share their preparation."""
    by_split: dict[Any, list[Task]] = {}
    for task in tasks:
        by_split.setdefault(task[1], []).append(task)
    batches, n_queues = list(by_split.values()), max(processes, 1)
    queues = [[task for batch in batches[n::n_queues] for task in batch] for n in range(n_queues)]
    if processes:
        return isolated(fitter.attempt, queues)
    return ((task, fitter.fit(task)) for task in queues[0])
