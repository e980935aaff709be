"""What is refused before any job starts."""

from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any

from evoprep.core.errors import InputError, inside
from evoprep.core.files import existing_file
from evoprep.core.names import suggestion
from evoprep.experiment.steps import Step, checked


def check_comparison(comparison: Mapping[str, Any], base: Path) -> None:
    for name in comparison["scores"]:
        existing_file(base / name)
    if not comparison["methods"]:
        return
    from sklearn.metrics import get_scorer_names

    for metric in [*comparison["metrics"], comparison["tuning"]["metric"]]:
        if metric not in get_scorer_names():
            raise InputError(
                f"There is no metric {metric!r}. {suggestion(metric, get_scorer_names())}"
            )


def checked_chains(comparison: Mapping[str, Any], role: str) -> dict[str, list[Step]]:
    """Return the checked steps of each "method" or each "classifier"."""
    chains, classifies = {}, role == "classifier" or not comparison["classifiers"]
    for name, steps in sorted(comparison[f"{role}s"].items()):
        with inside(f"the {role} {name!r}"):
            if classifies and not steps:
                raise InputError("It needs a classifier. List some under `classifiers`.")
            for before, step in pairwise(steps):
                if step.get("raw") and not before.get("raw"):
                    raise InputError(
                        f"{step['class']} cannot get the raw table after a step that does not."
                    )
            last = len(steps) if classifies else None
            chains[name] = [
                checked(step, "classifier" if position == last else "transformer")
                for position, step in enumerate(steps, start=1)
            ]
    return chains
