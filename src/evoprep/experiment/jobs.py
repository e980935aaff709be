"""How an experiment's fits are cut into the workflow's jobs. Rule files import this."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")

# A job takes about two seconds to start, and a plan of many jobs is slow to schedule.
_SHORTEST_JOB, _LONGEST_JOB, _ENOUGH_JOBS, _MOST_JOBS = 25, 120, 8, 400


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
