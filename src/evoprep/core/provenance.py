"""The record of how a folder's results came about. Unlike them, it holds times and a host."""

import platform
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from importlib.metadata import distributions
from typing import Any

from evoprep.core.files import RESULTS_FORMAT, PathLike
from evoprep.core.jobs import Usage, read_usage


def provenance(
    config: Mapping[str, Any],
    data: Mapping[str, Any],
    jobs: Iterable[tuple[str, PathLike, str | None]],
) -> dict[str, Any]:
    """Describe a finished run. Each job is its rule's name, its log and its code fingerprint."""
    usages: dict[str, list[Usage | None]] = defaultdict(list)
    code: dict[str, set[str]] = defaultdict(set)
    for rule, log, fingerprint in jobs:
        usages[rule].append(read_usage(log))
        code[rule] |= {fingerprint} if fingerprint else set()
    return {
        "format": RESULTS_FORMAT,
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "command": sys.argv,
        "host": platform.node(),
        "platform": platform.platform(),
        "seed": config["seed"],
        "config": config,
        "data": data,
        "rules": {
            rule: {**_cost(usages[rule]), "code": sorted(code[rule])} for rule in sorted(usages)
        },
        "versions": {"python": platform.python_version(), **_installed_versions()},
    }


def _cost(usages: list[Usage | None]) -> dict[str, float]:
    measured = [usage for usage in usages if usage]
    return {
        "jobs": len(usages),
        "jobs_measured": len(measured),
        "seconds": round(sum(usage.seconds for usage in measured), 2),
        "longest_job_seconds": max((usage.seconds for usage in measured), default=0),
        "cpu_seconds": round(sum(usage.cpu_seconds for usage in measured), 2),
        "peak_memory_mb": max((usage.memory_mb for usage in measured), default=0),
    }


def _installed_versions() -> dict[str, str]:
    # Reversed, so that of two installations the one that Python imports counts.
    packages = [package.metadata for package in reversed(list(distributions()))]
    return dict(sorted({each["Name"].lower(): each["Version"] for each in packages}.items()))
