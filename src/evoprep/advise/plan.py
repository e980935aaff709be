"""The names and files of a table's advice. The rule file imports this, so it must load quickly."""

import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoprep.core.files import existing_file, file_digest


def table_options(entry: Mapping[str, Any]) -> dict[str, Any]:
    """Return an entry of ``tables`` without its name and paths, on which no result depends."""
    return {key: entry[key] for key in sorted(entry) if key not in ("name", "path", "test")}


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
