"""Making one fit, from the first step of its preparation to its predictions."""

import json
import logging
import random
import re
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils.validation import has_fit_parameter

from evoprep.core.errors import describe_error
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.fits import Outcome, to_json
from evoprep.experiment.isolation import end_after
from evoprep.experiment.method import Fit, Method, SeedOf
from evoprep.experiment.predictions import predict

Task = tuple[Method, Any]

_SHARED_PREPARATIONS = 6
# Python hides these by default. They come with an import or a collection, and not with a fit.
_FOR_DEVELOPERS = (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning)


class _Prepared(NamedTuple):
    """A split's rows after some steps, with what those steps took and warned of."""

    X_train: Any
    X_test: Any
    y_train: np.ndarray
    keys: dict[str, np.ndarray]  # The training rows' groups, times and weights, if they have any.
    cpu_seconds: float = 0.0
    clock_seconds: float = 0.0
    warnings: tuple[str, ...] = ()

    def keys_for(self, estimator: Any) -> dict[str, np.ndarray]:
        return {k: keys.copy() for k, keys in self.keys.items() if has_fit_parameter(estimator, k)}


class Fitter:
    """Makes fits on one data set, and remembers the latest preparations.

    A fit that passes the ``time_limit`` ends the process.
    """

    def __init__(self, dataset: Dataset, seed_of: SeedOf, time_limit: float | None) -> None:
        self._dataset, self._seed_of, self._time_limit = dataset, seed_of, time_limit
        self._prepared = lru_cache(_SHARED_PREPARATIONS)(self._prepare)

    def attempt(self, task: Task) -> Outcome:
        try:
            return self.fit(task)
        except Exception as error:
            # The root logger writes the traceback to the job's log, and not to the terminal.
            logging.exception("%s on %s, split %s", task[0].name, self._dataset.name, task[1])
            return Outcome.failure(describe_error(error))

    def fit(self, task: Task) -> Outcome:
        (method, split), dataset = task, self._dataset
        rows, y_test = self._input(method.preparation, split), dataset.y[dataset.splits[split].test]
        with self._step(method, split, rows) as (estimator, seed, warned):
            start = time.process_time()
            estimator = estimator.fit(rows.X_train, rows.y_train, **rows.keys_for(estimator))
            seconds = rows.cpu_seconds + time.process_time() - start
            predictions = predict(estimator, rows.X_test, y_test, method.responses)
            given = rows.X_train, rows.y_train, rows.X_test, y_test
            fit = Fit(estimator, dataset, split, seed, *given, predictions)
            # The details pass through JSON, so that a new fit cannot differ from a stored one.
            details = json.loads(to_json(method.describe(fit))) if method.describe else {}
        return Outcome(predictions, details, "", seconds, tuple(warned))

    def _input(self, steps: tuple[Method, ...], split: Any) -> _Prepared:
        """Return the rows after these steps, as copies that the next step may change."""
        if steps:
            rows = self._prepared(steps, split)
            X_train, X_test = _copy(rows.X_train), _copy(rows.X_test)
            return rows._replace(X_train=X_train, X_test=X_test, y_train=rows.y_train.copy())
        train, test = map(self._dataset.subset, self._dataset.splits[split])
        keys = {"groups": train.groups, "times": train.times, "sample_weight": train.weights}
        return _Prepared(train.X, test.X, train.y, {k: v for k, v in keys.items() if v is not None})

    def _prepare(self, steps: tuple[Method, ...], split: Any) -> _Prepared:
        rows = self._input(steps[:-1], split)
        with self._step(steps[-1], split, rows) as (step, _, warned):
            clock = time.monotonic()
            rows = (_resampled if hasattr(step, "fit_resample") else _transformed)(step, rows)
        clock_seconds = rows.clock_seconds + time.monotonic() - clock
        return rows._replace(clock_seconds=clock_seconds, warnings=tuple(warned))

    @contextmanager
    def _step(self, step: Method, split: Any, rows: _Prepared) -> Iterator[tuple[Any, int, list]]:
        """Yield a step's estimator, its seed, and a list that will hold the warnings so far."""
        seed, warned = self._seed_of(step.name, split), list(rows.warnings)

        def note(message: Any, category: type[Warning], *_: Any, **__: Any) -> None:
            is_new = not any(each.startswith(f"{category.__name__}:") for each in warned)
            if is_new and not issubclass(category, _FOR_DEVELOPERS):
                # An object's address would differ from run to run.
                line = re.sub(r" at 0x\w+", "", str(message).strip().partition("\n")[0])
                warned.append(" ".join([f"{category.__name__}:", *line.split()])[:400])

        if self._time_limit:
            end_after(self._time_limit - rows.clock_seconds)
        # By default Python shows a warning only once, so a fit's would depend on earlier fits.
        with warnings.catch_warnings(action="always"), _global_seed(seed):
            warnings.showwarning = note
            yield step.seeded(seed), seed, warned


@contextmanager
def _global_seed(seed: int) -> Iterator[None]:
    """Seed the global generators, from which a user's estimator may draw, and then restore them."""
    states = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])  # noqa: NPY002


def _transformed(step: Any, rows: _Prepared) -> _Prepared:
    X, y, keys, start = rows.X_train, rows.y_train, rows.keys_for(step), time.process_time()
    if hasattr(step, "fit_transform"):
        X_train = step.fit_transform(X, y, **keys)
    else:
        X_train = step.fit(X, y, **keys).transform(X)
    cpu_seconds, n_test = rows.cpu_seconds + time.process_time() - start, rows.X_test.shape[0]
    X_test = step.transform(rows.X_test) if n_test else _copy(X_train)[:0]
    if (np.shape(X_train)[0], np.shape(X_test)[0]) != (len(y), n_test):
        raise ValueError(f"{type(step).__name__} changed the number of rows.")
    return rows._replace(X_train=X_train, X_test=X_test, cpu_seconds=cpu_seconds)


def _resampled(sampler: Any, rows: _Prepared) -> _Prepared:
    """Apply a sampler, such as imbalanced-learn's, to the training rows alone."""
    start = time.process_time()
    X, y = sampler.fit_resample(rows.X_train, rows.y_train)
    cpu_seconds = rows.cpu_seconds + time.process_time() - start
    origins = getattr(sampler, "sample_indices_", None)
    if rows.keys and origins is None:
        # A row that was made up takes the group and the weight of the nearest real one.
        origins = pairwise_distances_argmin(_numbers(X), _numbers(rows.X_train))
    keys = {name: values[origins] for name, values in rows.keys.items()}
    return rows._replace(X_train=X, y_train=np.asarray(y), keys=keys, cpu_seconds=cpu_seconds)


def _numbers(X: Any) -> Any:
    return X.select_dtypes("number").fillna(0) if isinstance(X, pd.DataFrame) else X


def _copy(X: Any) -> Any:
    if isinstance(X, pd.DataFrame):
        return X.reset_index(drop=True).copy()
    # Sums round differently in another memory order, so every step gets the same one.
    return X.tocsr(copy=True) if sparse.issparse(X) else np.array(X, order="C")
