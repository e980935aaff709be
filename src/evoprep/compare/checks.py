"""What is refused before any job starts."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoprep.compare.steps import OwnFiles, Step, build, locate, own_files
from evoprep.core.errors import InputError, inside
from evoprep.core.files import existing_file
from evoprep.core.names import suggestion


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
    for role in ("method", "classifier"):
        classifies = role == "classifier" or not comparison["classifiers"]
        for name, steps in comparison[f"{role}s"].items():
            with inside(f"the {role} {name!r}"):
                _check_chain(steps, classifies, own_files(steps, base))


def _check_chain(steps: list[Step], classifies: bool, files: OwnFiles) -> None:
    if classifies and not steps:
        raise InputError("It needs a classifier. List some under `classifiers`.")
    for position, step in enumerate(steps, start=1):
        estimator, name = build(step, files), step["class"]
        needed = "predict" if classifies and position == len(steps) else "transform"
        if not all(hasattr(type(estimator), method) for method in ("fit", needed)):
            hint = (
                "Classifiers go under `classifiers`, and what prepares the table under `methods`."
            )
            raise InputError(f"{name} must have the methods fit and {needed}. {hint}")
        if both := step.get("params", {}).keys() & step.get("grid", {}).keys():
            raise InputError(f"{min(both)!r} cannot be under both params and grid.")
        if step.get("raw") and not all(each.get("raw") for each in steps[:position]):
            raise InputError(f"{name} cannot get the raw table after a step that does not.")
        if locate(name, files).__module__.partition(".")[0] in ("sklearn", "evoprep"):
            choices = [{key: [v]} for key, values in step.get("grid", {}).items() for v in values]
            for choice in choices or [{}]:
                _check_values({**step, "grid": step.get("grid", {}) | choice}, files)


def _check_values(step: Step, files: OwnFiles) -> None:
    """These estimators check their parameters before their data, so a fit to nothing shows them."""
    estimator = build(step, files)
    # The standardizer is the exception, and needs a table to get as far as its parameters.
    X = [[0.0]] if type(estimator).__name__ == "Standardizer" else None
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(X, None)
    except Exception as error:
        names = [*step.get("params", {}), *step["grid"]]
        refusal = isinstance(error, InputError) or type(error).__name__ == "InvalidParameterError"
        if refusal and any(name in str(error) for name in names):
            raise InputError(str(error)) from None
