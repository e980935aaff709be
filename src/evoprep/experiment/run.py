"""The one loop that fits methods on training rows, and asks them about test rows."""

import hashlib
import json
import logging
import random
import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import has_fit_parameter

from evoprep.core.errors import describe_error
from evoprep.core.fingerprint import digest
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.fits import Outcome, table_of, to_json
from evoprep.experiment.isolation import Ended, end_after, isolated
from evoprep.experiment.method import Fit, Method
from evoprep.experiment.predictions import predict
from evoprep.experiment.store import Store

# It gives a seed from the name of a method, or of a step of its preparation, and that of a split.
SeedOf = Callable[[str, Any], int]
Task = tuple[Method, Any]

_LOG_EVERY_SECONDS = 10
_SHARED_PREPARATIONS = 6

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
    keys: dict[Task, str] = {}
    if store:
        store, keys = store.of(dataset), _store_keys(dataset, tasks, seed_of)
        # A fit that ran out of time says nothing about what it would do under another limit.
        late_keys = {task: f"{key} within {time_limit}" for task, key in keys.items()}
        stored = store.load({*keys.values(), *late_keys.values()})
        for known in (late_keys, keys):
            outcomes |= {task: stored[key] for task, key in known.items() if key in stored}

    missing = [task for task in tasks if task not in outcomes]
    new: dict[str, Outcome] = {}
    report = progress or _progress_log(dataset.name)
    made = _make_fits(_Fitter(dataset, seed_of, bool(processes), time_limit), missing, processes)
    for done, (task, outcome) in enumerate(made, start=1):
        if not isinstance(outcome, Ended):
            # With more memory, or fewer processes, the same fit may succeed.
            lacked_memory = outcome.error.partition(":")[0].endswith("MemoryError")
            outcomes[task], key = outcome, None if lacked_memory else keys.get(task)
        elif outcome.timed_out:
            outcomes[task] = Outcome.failure(f"It passed the time limit of {time_limit} s.")
            key = late_keys[task] if store else None
        else:
            # The machine may be to blame, as for lack of memory, so this failure is not stored.
            outcomes[task], key = Outcome.failure(f"It ended its process ({outcome})."), None
        if key:
            new[key] = outcomes[task]
        report(done, len(missing))
    if store:
        store.save(new)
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
    fitter: "_Fitter", tasks: Sequence[Task], processes: int
) -> Iterator[tuple[Task, Outcome | Ended]]:
    """Make one split's fits after another, since they may share their preparation."""
    by_split: dict[Any, list[Task]] = {}
    for task in tasks:
        by_split.setdefault(task[1], []).append(task)
    batches, n_queues = list(by_split.values()), max(processes, 1)
    queues = [[task for batch in batches[n::n_queues] for task in batch] for n in range(n_queues)]
    if processes:
        return isolated(fitter.attempt, queues)
    return ((task, fitter.fit(*task)) for task in queues[0])


class _Prepared(NamedTuple):
    X_train: Any
    X_test: Any
    cpu_seconds: float = 0.0
    clock_seconds: float = 0.0


class _Fitter:
    """Makes fits on one data set, and remembers the latest preparations."""

    def __init__(
        self, dataset: Dataset, seed_of: SeedOf, is_isolated: bool, time_limit: float | None
    ) -> None:
        self._dataset, self._seed_of = dataset, seed_of
        self._is_isolated, self._time_limit = is_isolated, time_limit
        self._prepared = lru_cache(_SHARED_PREPARATIONS)(self._prepare)

    def attempt(self, task: Task) -> Outcome:
        try:
            return self.fit(*task)
        except Exception as error:
            # The root logger writes the traceback to the job's log, and not to the terminal.
            logging.exception("%s on %s, split %s", task[0].name, self._dataset.name, task[1])
            return Outcome.failure(describe_error(error))

    def fit(self, method: Method, split: Any) -> Outcome:
        before = self._input(method.preparation, split)
        y_train, y_test = (self._dataset.y[rows] for rows in self._dataset.splits[split])
        seed = self._start(method, split, before)
        start = time.process_time()
        estimator = method.seeded(seed).fit(before.X_train, y_train, **self._keys(method, split))
        seconds = before.cpu_seconds + time.process_time() - start
        predictions = predict(estimator, before.X_test, y_test, method.responses)
        if not method.describe:
            return Outcome(predictions, {}, seconds=seconds)
        rows = before.X_train, y_train, before.X_test, y_test
        details = method.describe(Fit(estimator, self._dataset, split, seed, *rows, predictions))
        # The details pass through JSON, so that a new fit cannot differ from a stored one.
        return Outcome(predictions, json.loads(to_json(details)), seconds=seconds)

    def _keys(self, method: Method, split: Any) -> dict[str, np.ndarray]:
        """Return the training rows' groups, times and weights, for a fit that names them."""
        keys = {"groups": self._dataset.groups, "times": self._dataset.times}
        keys["sample_weight"] = self._dataset.weights
        return {
            name: values[self._dataset.splits[split].train]
            for name, values in keys.items()
            if values is not None and has_fit_parameter(method.estimator, name)
        }

    def _input(self, steps: tuple[Method, ...], split: Any) -> _Prepared:
        """Return the rows after these steps, as copies that the next step may change."""
        if not steps:
            return _Prepared(*(self._dataset.rows(rows)[0] for rows in self._dataset.splits[split]))
        shared = self._prepared(steps, split)
        return shared._replace(X_train=_copy(shared.X_train), X_test=_copy(shared.X_test))

    def _prepare(self, steps: tuple[Method, ...], split: Any) -> _Prepared:
        before, (train, test) = self._input(steps[:-1], split), self._dataset.splits[split]
        step, y = steps[-1].seeded(self._start(steps[-1], split, before)), self._dataset.y[train]
        clock, start = time.monotonic(), time.process_time()
        keys = self._keys(steps[-1], split)
        if hasattr(step, "fit_transform"):
            X_train = step.fit_transform(before.X_train, y, **keys)
        else:
            X_train = step.fit(before.X_train, y, **keys).transform(before.X_train)
        cpu_seconds = before.cpu_seconds + time.process_time() - start
        X_test = step.transform(before.X_test) if len(test) else _copy(X_train)[:0]
        if (np.shape(X_train)[0], np.shape(X_test)[0]) != (len(train), len(test)):
            raise ValueError(f"{type(step).__name__} changed the number of rows.")
        clock_seconds = before.clock_seconds + time.monotonic() - clock
        return _Prepared(X_train, X_test, cpu_seconds, clock_seconds)

    def _start(self, step: Method, split: Any, before: _Prepared) -> int:
        """Return a step's seed. In a process of its own, also start its clock."""
        seed = self._seed_of(step.name, split)
        if self._is_isolated:
            end_after(self._time_limit and self._time_limit - before.clock_seconds)
            # A user's estimator may draw from the global generators.
            random.seed(seed)
            np.random.seed(seed % 2**32)  # noqa: NPY002
        return seed


def _copy(X: Any) -> Any:
    if isinstance(X, pd.DataFrame):
        return X.reset_index(drop=True).copy()
    # Sums round differently in another memory order, so every step gets the same one.
    return X.tocsr(copy=True) if sparse.issparse(X) else np.array(X, order="C")
