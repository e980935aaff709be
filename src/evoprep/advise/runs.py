"""The parts of the advice, fitted on each split's training rows and scored on its test rows."""

import json
import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from threadpoolctl import threadpool_limits

from evoprep.advise.sample import Sample
from evoprep.advise.splits import ALL_ROWS, Training, outer_splits, prepare
from evoprep.advise.tuning import Tuned
from evoprep.compare.evaluation import evaluate
from evoprep.compare.methods import Method
from evoprep.core.files import PathLike, read_json
from evoprep.core.forks import forked_map
from evoprep.core.progress import report_progress
from evoprep.datasets.dataset import Dataset, Split

Settings = Mapping[str, Any]
Stored = dict[str, dict[str, Any]]  # by approach, what is kept of its fits


@dataclass(frozen=True)
class Approach:
    """A part's module has ``approaches(training, settings)``, which returns these.

    What ``on_split`` makes of a fit and its test rows is stored for later jobs, as is what
    ``on_all`` makes of the fit to all rows. The settings have, under "stored", what earlier parts
    stored of the same split.
    """

    method: Method
    inputs: Callable[[pd.DataFrame], Any] | None = None  # by default, the features as an array
    choice: Any = None  # what it chose, as JSON can hold it
    on_split: Callable[[Any, Any, np.ndarray], dict[str, Any]] | None = None
    on_all: Callable[[Any, Any], dict[str, Any]] | None = None
    found: dict[str, Any] | None = None  # stored without a fit, if it comes from all rows
    scorers: Mapping[str, Any] | None = None  # by default, the goal's


def tuned(name: str, training: Training, *candidates: Any, folds: int = 0) -> Method:
    """Validate in so many inner folds, or in all of them if a threshold must be tuned."""
    inner = training.inner if training.goal.needs_threshold else training.inner[:folds]
    seeded = [Method(name, candidate).seeded(training.seed) for candidate in candidates]
    return Method(name, Tuned(seeded, training.goal, inner))


def held_out_answers(fitted: Tuned, X: Any, y: np.ndarray) -> dict[str, Any]:
    probabilities, predicted = fitted.answers(X)
    return {
        "validation": fitted.validation_,
        "probabilities": probabilities.round(6).tolist(),
        "predicted": predicted.tolist(),
    }


def read_stored(paths: Sequence[PathLike]) -> dict[str, Any]:
    return {name: fits for path in paths for name, fits in read_json(path).items()}


def run_parts(
    parts: Mapping[str, Settings],
    sample: Sample,
    seed: int,
    earlier: Stored,
    processes: int = 1,
    rest: float = 0,
) -> dict[str, tuple[pd.DataFrame, Stored]]:
    """Return, for each part, its approaches' scores by split and what they store of their fits.

    ``earlier`` is what other jobs have stored. What the job does afterwards takes as long as
    ``rest`` splits do.
    """
    common = next(iter(parts.values()))
    splits = outer_splits(sample, common["folds"], common["repeats"], seed)
    # Imported by name, so that a job loads and compiles only the engines that it needs.
    modules = {part: import_module(f"evoprep.advise.parts.{part}") for part in parts}

    def run(name: str) -> list[tuple[str, str, Any, Any]]:
        split, found = splits.get(name), []
        training = prepare(sample, common, seed, name, split and split.train)
        features = training.encoded(sample.features).to_numpy()
        made = cache(lambda inputs: inputs(sample.features) if inputs else features)
        known = {key: fits.get("splits", {}).get(name) for key, fits in earlier.items()}
        for part, module in modules.items():
            for approach in module.approaches(training, {**parts[part], "stored": known}):
                X = made(approach.inputs)
                if split:
                    dataset = Dataset(part, X, sample.y, {name: split})
                    row, details = _scored(approach, dataset, training)
                else:
                    row, details = None, _on_all_rows(approach, X, training)
                known[approach.method.name] = details
                found.append((part, approach.method.name, row, details))
        return found

    names = [*splits, ALL_ROWS]
    rows: dict[str, list[Any]] = {part: [] for part in parts}
    stored: dict[str, Stored] = {part: {} for part in parts}
    # Other numbers of threads would round sums differently.
    with threadpool_limits(1), config_context(skip_parameter_validation=True):
        # The first split loads or compiles the engines, for all the processes that follow.
        results = chain(map(run, names[:1]), forked_map(run, names[1:], processes))
        for name, found in zip(
            names, _reported(results, len(splits), processes, rest), strict=True
        ):
            for part, key, row, details in found:
                rows[part] += [row] if row else []
                if row and details:
                    stored[part].setdefault(key, {"splits": {}})["splits"][name] = details
                elif details:
                    stored[part].setdefault(key, {}).update(details)
    return {part: (pd.DataFrame(rows[part]), stored[part]) for part in parts}


def _reported(results: Iterator[Any], splits: int, processes: int, rest: float) -> Iterator[Any]:
    """Report progress by the pace of the splits after the first, which may have to compile."""
    start, rounds = time.monotonic(), math.ceil((splits - 1) / processes)
    report_progress(0, "Fitting the first split")
    yield next(results)
    second = time.monotonic()
    report_progress(0, "Fitting the other splits")
    for done, result in enumerate(results, 1):
        now, passed = time.monotonic(), min(math.ceil(done / processes), rounds)
        left = (now - second) / max(passed, 1) * (rounds - passed + rest)
        stage = "Fitting the other splits" if done < splits else "Writing the results"
        report_progress((now - start) / (now - start + left), stage)
        yield result


def _on_all_rows(approach: Approach, X: Any, training: Training) -> dict[str, Any]:
    final = approach.found
    if approach.on_all:
        final = approach.on_all(approach.method.seeded(training.seed).fit(X, training.y), X)
    return final | {"choice": approach.choice} if final else {}


def _scored(
    approach: Approach, dataset: Dataset, training: Training
) -> tuple[dict[str, Any], dict[str, Any]]:
    split: Split = dataset.splits[training.name]
    row = {"split": training.name, "approach": approach.method.name, "test_rows": len(split.test)}
    details: dict[str, Any] = {}
    validation: dict[str, Any] = {}

    def describe(fitted: Any, _: Any) -> dict[str, Any]:
        if getattr(fitted, "inner", None):
            held = sum(len(inner.test) for inner in fitted.inner)
            validation.update(validation=fitted.score_, validation_rows=held)
        if approach.on_split:
            details.update(approach.on_split(fitted, *dataset.rows(split.test)))
        return {}

    scorers = approach.scorers or {name: partial(_score, name) for name in training.goal.metrics}
    scores = evaluate(dataset, approach.method, lambda _: training.seed, scorers, describe=describe)
    row |= dict(zip(scores["metric"], scores["score"], strict=True)) | validation
    return row | {"choice": json.dumps(approach.choice, ensure_ascii=False)}, details


def _score(metric: str, fitted: Tuned, X: Any, y: np.ndarray) -> float:
    return fitted.goal.score(metric, fitted.answers(X), y)
