"""How an experiment's fits are cut into the workflow's jobs, and why a job starts again.

Rule files import this.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from evoprep.core.files import read_json, write_json
from evoprep.core.fingerprint import digest

T = TypeVar("T")

# A job takes about two seconds to start, and a plan of many jobs is slow to schedule.
_SHORTEST_JOB, _LONGEST_JOB, _ENOUGH_JOBS, _MOST_JOBS = 25, 120, 8, 400
_FORCED, _RETRIES = "EVOPREP_FORCED", Path(".snakemake/retries")


class Job(NamedTuple):
    """It follows from the config alone, whatever the cores and whatever has been fitted."""

    inputs: Sequence[str]
    settings: Mapping[str, Any]  # With the inputs and the seed, these decide its results.
    seconds: float  # A guess at its time on a recent core.
    megabytes: float = 500
    engines: Sequence[str] = ()  # Those of ``engines.ENGINES`` that are compiled before it starts.


def pack(items: Sequence[T], costs: Sequence[float], budget: float | None = None) -> list[list[T]]:
    """Cut the items, in their order, into batches that each cost about ``budget``.

    By default the costs are seconds, and each batch is worth a job's start.
    """
    total = sum(costs)
    if budget is None:
        budget = max(min(total / _ENOUGH_JOBS, _LONGEST_JOB), _SHORTEST_JOB, total / _MOST_JOBS)
        # Sharing the work evenly keeps the last batch from being much smaller than the others.
        budget = total / max(round(total / budget), 1)
    batches: list[list[T]] = []
    spent = 0.0
    for item, cost in zip(items, costs, strict=True):
        if not batches or spent + cost / 2 > budget:
            batches.append([])
            spent = 0.0
        batches[-1].append(item)
        spent += cost
    return batches


def announce_forced(names: Iterable[str]) -> None:
    """Name the forced rules and files to the jobs, since Snakemake tells no job why it runs."""
    os.environ[_FORCED] = "\n".join(names)


def is_forced(names: Iterable[str]) -> bool:
    return not set(os.getenv(_FORCED, "").splitlines()).isdisjoint(names)


def retries(wildcards: Any) -> int:
    """Count how often a job has asked to start again. As one of its params, this sees to that."""
    return _retries_before_this_run(_RETRIES / digest(dict(wildcards.items())))


@cache
def _retries_before_this_run(path: Path) -> int:
    return read_json(path) if path.exists() else 0


def ask_for_retry(wildcards: Any) -> None:
    write_json(retries(wildcards) + 1, _RETRIES / digest(dict(wildcards.items())))
