"""A comparison's jobs. They follow from its config alone, and rule files import this."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from evoprep.compare.checks import check_comparison, checked_chains
from evoprep.compare.sources import Source, find_sources
from evoprep.core.errors import InputError
from evoprep.core.fingerprint import digest
from evoprep.experiment.jobs import Job, pack
from evoprep.experiment.steps import Step

NO_CLASSIFIER = "none"  # It stands for the classifier when each method ends in its own.

_SECONDS_PER_FIT, _SECONDS_PER_VALUE, _SECONDS_PER_SEARCH = 0.003, 4e-7, 2
_SLOW_MODULES = ("ensemble", "neural_network", "gaussian_process", "svm", "feature_selection")


class Cell(NamedTuple):
    """One method under one classifier, on the splits of one repeat of one table."""

    table: str
    repeat: int
    method: str
    classifier: str


@dataclass(frozen=True)
class Plan:
    """Methods × classifiers × tables × repeats, cut into numbered jobs."""

    sources: Sequence[Source]
    methods: Sequence[str]
    repeats: Mapping[str, int]  # By classifier.
    settings: Mapping[str, Any]  # Every job gets these. Its "splits" say how they are drawn.
    fit_seconds: Callable[[Source, str, str], float]  # Of a table, a method and a classifier.
    fits_per_job: int | None = None

    @cached_property
    def _sources(self) -> dict[str, Source]:
        return {source.name: source for source in self.sources}

    @property
    def _fits_per_cell(self) -> int:
        splits = self.settings["splits"]
        return 1 if "train_fraction" in splits else splits.get("folds", 5)

    @cached_property
    def _seconds(self) -> dict[tuple[str, str, str], float]:
        return {
            (source.name, *pair): self._fits_per_cell * self.fit_seconds(source, *pair)
            for source, pair in product(self.sources, product(self.methods, self.repeats))
        }

    def _cost(self, cell: Cell) -> float:
        return self._seconds[cell.table, cell.method, cell.classifier]

    @cached_property
    def batches(self) -> list[list[Cell]]:
        """The cells are sorted, so that another order in the config changes no job."""
        cells = sorted(
            Cell(table, repeat, method, classifier)
            for table, method, classifier in self._seconds
            for repeat in range(self.repeats[classifier])
        )
        if self.fits_per_job:
            return pack(cells, [self._fits_per_cell] * len(cells), self.fits_per_job)
        return pack(cells, list(map(self._cost, cells)))

    def downloads(self, number: int | None = None) -> list[str]:
        """Name the downloads that the plan, or one of its jobs, may use."""
        sources = self.sources if number is None else self._sources_of(number)
        return sorted({each.download for source in sources for each in source.choices} - {""})

    def _sources_of(self, number: int) -> list[Source]:
        return [self._sources[name] for name in sorted({c.table for c in self.batches[number]})]

    def tables(
        self, is_supplied: Callable[[str], bool], number: int | None = None
    ) -> dict[str, Source]:
        """Map each table that can be had to its source, or to that of its stand-in."""
        found = {}
        for source in self.sources if number is None else self._sources_of(number):
            usable = [each for each in source.choices if each.path or is_supplied(each.download)]
            # A stand-in that is also listed by its own name is fitted under that name alone.
            if usable and (usable[0] is source or usable[0].name not in self._sources):
                found[source.name] = usable[0]
        return found

    def jobs(self, is_supplied: Callable[[str], bool]) -> list[int]:
        """Return the numbers of the jobs that have a table."""
        return [number for number in range(len(self.batches)) if self.tables(is_supplied, number)]

    @property
    def order(self) -> dict[str, list[str]]:
        """The names in each column of the results' keys, as the config lists them."""
        tables = [each.name for source in self.sources for each in source.choices]
        return {"dataset": tables, "method": list(self.methods), "classifier": list(self.repeats)}

    @property
    def doubts(self) -> list[str]:
        """What the check of a comparison's steps could neither accept nor refuse."""
        chains = [*self.settings["methods"].values(), *self.settings["classifiers"].values()]
        return sorted({doubt for steps in chains for step in steps for doubt in step["doubts"]})

    @property
    def digest(self) -> str:
        """Identify all that decides the plan's fits, apart from the seed and our code."""
        return digest(self.settings, self.repeats, [source.identity for source in self.sources])

    def job(self, number: int, tables: Mapping[str, Source], files: Sequence[str]) -> Job:
        """Describe a job on those of its tables that can be had, which lie in ``files``."""
        cells = [cell for cell in self.batches[number] if cell.table in tables]
        settings = {
            **self.settings,
            "cells": [[tables[table].name, *rest] for table, *rest in cells],
            "tables": [[source.name, source.identity] for source in tables.values()],
        }
        values = max((source.n_values for source in tables.values()), default=0)
        return Job(files, settings, sum(map(self._cost, cells)), 1000 + 2e-4 * values)


def plan_comparison(
    comparison: Mapping[str, Any], tables: Sequence[Mapping[str, Any]], base: Path
) -> Plan:
    """Check an entry of the config's ``compare``, whose relative paths start at ``base``."""
    check_comparison(comparison, base)
    methods, classifiers = comparison["methods"], comparison["classifiers"] or {NO_CLASSIFIER: []}
    splits = {**comparison["splits"], "max_train_rows": comparison.get("max_train_rows")}
    repeats = dict.fromkeys(classifiers, int(splits.pop("repeats")))

    def fit_seconds(source: Source, method: str, classifier: str) -> float:
        steps = [*methods[method], *classifiers[classifier]]
        return _guess_seconds(steps, source.n_values, comparison["tuning"]["folds"])

    settings = {
        "methods": checked_chains(comparison, "method"),
        "classifiers": checked_chains(comparison, "classifier") or classifiers,
        "splits": splits,
        "tuning": comparison["tuning"],
        "time_limit": comparison.get("time_limit"),
    }
    datasets = comparison.get("datasets", [table["name"] for table in tables])
    sources = find_sources(datasets, tables, base) if methods else []
    if "column" in splits and (listed := [source.name for source in sources if not source.path]):
        raise InputError(f"The catalogue's {listed[0]!r} has no column of folds.")
    return Plan(
        sources, list(methods), repeats, settings, fit_seconds, comparison.get("fits_per_job")
    )


def _guess_seconds(steps: list[Step], n_values: float, inner_folds: int) -> float:
    """Guess a fit's cost from the table's size and the kinds of estimator."""
    seconds = cheap = _SECONDS_PER_FIT + _SECONDS_PER_VALUE * n_values
    for package, _, rest in (step["class"].partition(".") for step in steps):
        if package == "evoprep":
            seconds += 0 if rest == "Standardizer" else _SECONDS_PER_SEARCH
        elif package == "sklearn":
            seconds += 20 * cheap * rest.startswith(_SLOW_MODULES)
        else:
            seconds += 3 * cheap
    choices = math.prod(len(values) for step in steps for values in step.get("grid", {}).values())
    return seconds * (1 + (choices > 1) * choices * inner_folds)
