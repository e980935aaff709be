"""Which jobs a table needs, and what each depends on. Light, since the rule file imports it."""

import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoprep.core.files import existing_file, file_digest

# The subset waits for the formula; the others go from the longest to the shortest.
SUPERVISED_PARTS = ("formula", "scaling", "subset", "projection", "baselines")
# A file up to this size gets one job, since starting several would take most of the time.
SMALL_MEGABYTES = 1
# The keys of a `tables` entry that take no part in reading it.
_LATER_KEYS = ("name", "path", "test", "terms")


def parts(entry: Mapping[str, Any]) -> tuple[str, ...]:
    return ("unsupervised",) if entry.get("target") is None else SUPERVISED_PARTS


def is_small(entry: Mapping[str, Any]) -> bool:
    return table_path(entry).stat().st_size <= SMALL_MEGABYTES * 1e6


def priority(part: str) -> int:
    """Start the long jobs first, so that no core is left waiting for one at the end."""
    return SUPERVISED_PARTS[::-1].index(part) if part in SUPERVISED_PARTS else 0


def reading_keys(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in _LATER_KEYS}


def part_settings(
    settings: Mapping[str, Any], entry: Mapping[str, Any], part: str
) -> dict[str, Any]:
    keys = ("folds", "repeats", "max_features", part)
    terms = {"terms": entry["terms"]} if part == "formula" and entry.get("terms") else {}
    return {key: settings[key] for key in keys if key in settings} | terms


def table_name(path: Path) -> str:
    """Name a table's results after its file, in letters that any file system takes."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", path.stem).strip("_-")[:60] or "table"
    return name if path.stem.isascii() else f"{name}-{zlib.crc32(os.fsencode(path.stem)):08x}"


def table_path(entry: Mapping[str, Any], key: str = "path") -> Path:
    return existing_file(entry[key])


def table_digest(entry: Mapping[str, Any], key: str = "path") -> str | None:
    return file_digest(table_path(entry, key)) if key in entry else None


def retire_model(folder: Path) -> bool:
    """Move an earlier run's model, if there is one, away from a report that has none."""
    if not (model := folder / "model.json").exists():
        return False
    (folder / "earlier").mkdir(exist_ok=True)
    model.replace(folder / "earlier" / model.name)
    return True


def options_for_test(entry: Mapping[str, Any]) -> dict[str, Any]:
    """The test file is read as the table is, but has sheets of its own."""
    return {key: entry.get(key) for key in ("encoding", "header", "decimal", "na", "dates")}
