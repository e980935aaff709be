"""The entries in a study's list of methods. Rule files import this, so it stays light."""

from collections.abc import Iterable, Mapping
from typing import Any

# An entry is the name of one of the study's own methods, or a mapping that adds one.
MethodEntry = str | Mapping[str, Any]


def name_of(entry: MethodEntry) -> str:
    return entry if isinstance(entry, str) else entry["name"]


def added_entries(entries: Iterable[MethodEntry]) -> dict[str, Mapping[str, Any]]:
    """Return the user's own entries by name, which is also their label."""
    return {entry["name"]: entry for entry in entries if not isinstance(entry, str)}
