"""Which of a comparison's fits are still to be made, and how they are packed into jobs."""

import hashlib
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evoprep.compare.sources import Source
from evoprep.compare.steps import Step, library_code, own_code
from evoprep.compare.store import NO_CLASSIFIER, Cell, cells_of, stored_batches, stored_cells
from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.core.fingerprint import code_fingerprint

# A job takes about two seconds to start, and a plan of many jobs is slow to schedule.
_SHORTEST_JOB, _LONGEST_JOB, _ENOUGH_JOBS, _MOST_JOBS = 25, 120, 8, 400
_SECONDS_PER_FIT, _SECONDS_PER_CELL, _SECONDS_PER_SEARCH = 0.003, 4e-7, 2
_CAPS = ("max_train_rows", "max_test_rows")
_SLOW_MODULES = ("ensemble", "neural_network", "gaussian_process", "svm", "feature_selection")


@dataclass(frozen=True)
class Plan:
    new: dict[str, dict[str, Any]]  # batches, each with its "work", "seconds" and tables' "cells"
    # What it takes to score the comparison: the new and stored "batches" that hold its cells, the
    # "keys" of its tables, methods and classifiers, and its "repeats", "metrics" and "time_limit".
    scoring: dict[str, Any]


def plan_fits(
    comparison: Mapping[str, Any],
    sources: Sequence[Source],
    seed: int,
    base: Path,
    store: PathLike,
) -> Plan:
    if comparison["methods"] and not sources:
        raise InputError("No source supplied any of its tables. The messages above say why.")
    design = {key: value for key, value in comparison["splits"].items() if key != "repeats"}
    design |= {"seed": seed} | {cap: comparison.get(cap) for cap in _CAPS}
    code = code_fingerprint("evoprep.compare.fitting")
    parts = {
        "tables": {
            source.name: _keyed(source.name, design, code, identity=source.identity)
            for source in sources
        },
        "methods": _chains(comparison["methods"], comparison["tuning"], base),
        "classifiers": _chains(
            comparison["classifiers"] or {NO_CLASSIFIER: []}, comparison["tuning"], base
        ),
    }
    keys = {role: {name: part["key"] for name, part in parts[role].items()} for role in parts}
    limit = comparison.get("time_limit")
    known = stored_cells(store, stored_batches(store), limit)
    wanted = dict(cells_of(keys, comparison["splits"]["repeats"]))
    missing = [cell for key, cell in wanted.items() if key not in known]

    new = {}
    for cells, seconds in _packed(missing, comparison, sources):
        work: dict[str, Any] = {"cells": cells, "design": design, "time_limit": limit}
        for role, position in {"tables": 0, "methods": 2, "classifiers": 3}.items():
            work[role] = {cell[position]: parts[role][str(cell[position])] for cell in cells}
        size = sum(source.cells for source in sources if source.name in work["tables"])
        new[_digest(work)] = {"work": work, "seconds": seconds, "cells": size}
    scoring = {
        "batches": sorted({*new, *(known[key] for key in wanted.keys() & known)}),
        # As lists, since Snakemake does not notice a changed order of keys.
        "keys": {role: list(map(list, names.items())) for role, names in keys.items()},
        "repeats": comparison["splits"]["repeats"],
        "metrics": comparison["metrics"],
        "time_limit": limit,
    }
    return Plan(new, scoring)


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:16]


def _keyed(*context: Any, **content: Any) -> dict[str, Any]:
    return {"key": _digest([context, _in_order(content)]), **content}


def _in_order(value: Any) -> Any:
    """Sort the keys of mappings, whose order in a config says nothing."""
    if isinstance(value, Mapping):
        return {str(key): _in_order(value[key]) for key in sorted(value, key=str)}
    return [_in_order(item) for item in value] if isinstance(value, list) else value


def _chains(
    chains: Mapping[str, list[Step]], tuning: Mapping[str, Any], base: Path
) -> dict[str, dict[str, Any]]:
    return {
        name: _keyed(
            name,
            library_code(steps, base),
            steps=_in_order(steps),
            own_code=own_code(steps, base),
            tuning=tuning if any(step.get("grid") for step in steps) else None,
        )
        for name, steps in chains.items()
    }


def _packed(
    cells: list[Cell], comparison: Mapping[str, Any], sources: Sequence[Source]
) -> Iterator[tuple[list[Cell], float]]:
    """Cut the cells into batches of a similar cost, whatever the number of cores."""
    splits = comparison["splits"]
    fits = 1 if "train_fraction" in splits else splits.get("folds", 5)
    seconds = {
        (source.name, method, classifier): fits * _fit_seconds([*first, *last], source, comparison)
        for source in sources
        for method, first in comparison["methods"].items()
        for classifier, last in (comparison["classifiers"] or {NO_CLASSIFIER: []}).items()
    }
    costs = [seconds[table, method, classifier] for table, _, method, classifier in cells]
    total = sum(costs)
    budget = max(min(total / _ENOUGH_JOBS, _LONGEST_JOB), _SHORTEST_JOB, total / _MOST_JOBS)
    budget = total / max(round(total / budget), 1)  # so that the last job is no smaller
    start, spent = 0, 0.0
    for end, cost in enumerate(costs, start=1):
        spent += cost
        if "fits_per_job" in comparison:
            full = (end - start) * fits >= comparison["fits_per_job"]
        else:
            # The classifiers of one method share its fits, so they part only if they are slow.
            together = end < len(cells) and cells[end - 1][:3] == cells[end][:3]
            full = spent >= budget * (2 if together else 1)
        if full or end == len(cells):
            yield cells[start:end], spent
            start, spent = end, 0.0


def _fit_seconds(steps: list[Step], source: Source, comparison: Mapping[str, Any]) -> float:
    """Guess a fit's cost from the table's size and the kinds of estimator."""
    if "fit_seconds" in comparison:  # a study knows its own
        return comparison["fit_seconds"]
    cheap = _SECONDS_PER_FIT + _SECONDS_PER_CELL * source.cells
    seconds = cheap
    for package, _, rest in (step["class"].partition(".") for step in steps):
        if package == "evoprep":
            seconds += 0 if rest == "Standardizer" else _SECONDS_PER_SEARCH
        elif package == "sklearn":
            seconds += 20 * cheap * rest.startswith(_SLOW_MODULES)
        else:
            seconds += 3 * cheap
    choices = math.prod(len(values) for step in steps for values in step.get("grid", {}).values())
    return seconds * (1 + (choices > 1) * choices * comparison["tuning"]["folds"])
