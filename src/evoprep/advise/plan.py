"""Which jobs a table needs, and what each depends on. Light, since the rule file imports it."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoprep.core.errors import InputError

# From the longest to the shortest, on a machine that has yet to compile them.
SUPERVISED_PARTS = ("scaling", "projection", "formula", "subset", "baselines")


def parts(entry: Mapping[str, Any]) -> tuple[str, ...]:
    return ("unsupervised",) if entry.get("target") is None else SUPERVISED_PARTS


def priority(part: str) -> int:
    """Start the long jobs first, so that no core is left waiting for one at the end."""
    return SUPERVISED_PARTS[::-1].index(part) if part in SUPERVISED_PARTS else 0


def part_settings(settings: Mapping[str, Any], part: str) -> dict[str, Any]:
    return {
        key: settings[key] for key in ("folds", "repeats", "max_features", part) if key in settings
    }


def table_path(entry: Mapping[str, Any]) -> Path:
    path = Path(entry["path"]).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file '{path.absolute()}'.")
    if "{" in str(path):
        raise InputError(f"Snakemake would read the braces in '{path}' as a wildcard; rename it.")
    return path


def table_digest(entry: Mapping[str, Any]) -> str:
    """Identify a table by its content, since a replacement can carry an older date."""
    with table_path(entry).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
