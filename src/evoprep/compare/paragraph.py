"""What ``methods.html`` needs to describe a comparison's steps."""

import re
from collections.abc import Mapping
from typing import Any

from evoprep.experiment.steps import references

_OUR_PAPERS = {
    "Standardizer": "alshorman2018",
    "GPClassifier": "alshorman2018",
    "ParetoSelector": "cherpitel2026",
    "GPProjection": "estebanez2005",
}


def papers_behind(steps: list[Any]) -> list[str]:
    """Return the keys of the papers whose methods these steps use."""
    ours = [name.rpartition(".")[2] for name in references(steps) if name.startswith("evoprep.")]
    return list(dict.fromkeys(_OUR_PAPERS[name] for name in ours if name in _OUR_PAPERS))


def in_words(given: Any) -> str:
    """Describe a step of the config, or the value of one of its parameters."""
    if isinstance(given, list):
        return f"[{', '.join(map(in_words, given))}]"
    if isinstance(given, Mapping) and given.keys() & {"class", "function"}:
        name = re.split("[.:]", given.get("class") or given["function"])[-1]
        settings = [f"{key}={in_words(value)}" for key, value in given.get("params", {}).items()]
        settings += [f"{key} from {in_words(grid)}" for key, grid in given.get("grid", {}).items()]
        return f"{name} with {', '.join(settings)}" if settings else name
    return str(given)
