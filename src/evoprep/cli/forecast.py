"""How long the jobs that are left will take, judged by those that have run.

Jobs last from a tenth of a second to minutes, so the answer is a range. It narrows as more kinds
of jobs have been seen.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# Before this much has been seen, of one job and of all, their pace says too little.
_LEAST_SHARE = 0.1
_LEAST_SECONDS = 5
# The least and the most that a job is likely to take, as multiples of the best guess.
_BY_ITS_PROGRESS = (0.6, 2.0)
_BY_ITS_RULE = (0.7, 1.5)
_BY_OTHER_RULES = (0.5, 3.0)


@dataclass
class Job:
    rule: str
    log: Path
    size: float = 1  # the time that it asks a cluster for, which only compares jobs of one rule
    seconds: float = 0  # that it has run
    share: float = 0  # of it that is done
    pace: float | None = None  # the seconds that all of it would take at its present speed


def seconds_left(jobs: Sequence[Job], side_by_side: int) -> tuple[float, float] | None:
    """Return the least and the most time that is likely, or nothing if it is too early to say."""
    timed = [job for job in jobs if job.share >= _LEAST_SHARE]
    if (spent := sum(job.seconds for job in timed)) < _LEAST_SECONDS:
        return None
    seconds: dict[str, float] = defaultdict(float)
    sizes: dict[str, float] = defaultdict(float)
    for job in timed:
        seconds[job.rule] += job.seconds
        sizes[job.rule] += job.size * job.share
    # A mean in which long jobs weigh more, since the tiny ones tend to come first.
    usual = sum(job.seconds**2 / job.share for job in timed) / spent

    def left(job: Job) -> list[float]:
        if job.pace:
            return [factor * job.pace * (1 - job.share) for factor in _BY_ITS_PROGRESS]
        if job.share >= _LEAST_SHARE:  # its time so far may have gone into compiling
            return [0, _BY_ITS_PROGRESS[1] * job.seconds * (1 / job.share - 1)]
        length, factors = usual, _BY_OTHER_RULES
        if job.rule in seconds:
            length, factors = job.size * seconds[job.rule] / sizes[job.rule], _BY_ITS_RULE
        # A job that is late will go on for a part of the time that it has taken.
        return [max(factor * length - job.seconds, factor * job.seconds / 2) for factor in factors]

    least, most = zip(*map(left, jobs), strict=True)
    # At best all cores stay busy; at worst the longest job starts last.
    return (
        max(sum(least) / side_by_side, *least),
        (sum(most) - max(most)) / side_by_side + max(most),
    )


def in_words(least: float, most: float) -> str:
    """Round a range outwards, as in "20 s to 2 min left"."""
    low = f"{int(least // 5) * 5} s" if least < 60 else f"{int(least // 60)} min"
    high = f"{max(1, math.ceil(most / 5)) * 5} s" if most < 55 else f"{math.ceil(most / 60)} min"
    if least < 5:
        return f"up to {high} left"
    return f"{low.removesuffix(' ' + high.split()[1])} to {high} left"
