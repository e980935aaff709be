"""How long the jobs that are left will take, judged by those that have run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

_LEAST_SHARE = 0.1  # of a job, before its pace says anything


@dataclass
class Job:
    rule: str
    log: Path
    size: float = 1  # the time that it asks a cluster for, which only compares jobs of one rule
    seconds: float | None = None  # that it has run, once it has started
    share: float = 0  # of it that is done


def seconds_left(jobs: Sequence[Job], side_by_side: int) -> tuple[float, float] | None:
    """Return the least and the most time that is likely, or nothing if it is too early to say."""
    seen = defaultdict(list)
    for job in jobs:
        if job.seconds and job.share >= _LEAST_SHARE:
            seen[job.rule].append(job)
    if not seen:
        return None
    pace = {
        rule: sum(job.seconds or 0 for job in some) / sum(job.size * job.share for job in some)
        for rule, some in seen.items()
    }
    lengths = sorted((job.seconds or 0) / job.share for some in seen.values() for job in some)

    def total(unseen: float) -> float:
        left = []
        for job in jobs:
            spent = job.seconds or 0
            if job.share >= _LEAST_SHARE:
                left.append(spent / job.share - spent)
            else:
                usual = pace[job.rule] * job.size if job.rule in pace else unseen
                left.append(max(usual - spent, spent / 2))
        return max(sum(left) / side_by_side, *left)

    return total(lengths[0]), total(lengths[-1])


def in_words(least: float, most: float) -> str:
    return f"at least {least:.0f} s left"
