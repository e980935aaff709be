"""The names and files of a table's advice. The rule file imports this, so it must load quickly."""

import os
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoprep.core.files import existing_file, file_digest, read_json
from evoprep.core.fingerprint import code_fingerprint, digest
from evoprep.report.layout import template_fingerprint

FITS = Path(".snakemake/fits/advise")


def table_options(entry: Mapping[str, Any]) -> dict[str, Any]:
    """Return an entry of ``tables`` without its name and paths, on which no result depends."""
    return {key: entry[key] for key in sorted(entry) if key not in ("name", "path", "test")}


def job_request(entry: Mapping[str, Any], config: Mapping[str, Any]) -> dict[str, Any]:
    """Return all that the results for an entry of ``tables`` depend on."""
    return {
        "name": table_path(entry).name,
        "options": table_options(entry),
        "contents": [file_digest(table_path(entry, k)) for k in ("path", "test") if k in entry],
        "settings": config["advise"],
        "seed": config["seed"],
        # Stored fits depend on the first code alone, so a change of the page refits nothing.
        "fitting_code": code_fingerprint("evoprep.advise.design"),
        "code": code_fingerprint("evoprep.advise.report"),
        "templates": template_fingerprint("evoprep.advise"),
    }


def receipt_of(entry: Mapping[str, Any]) -> Path:
    """Where ``evoprep run`` notes what it has made without Snakemake."""
    return Path(".snakemake/advised", f"{entry['name']}.json")


def is_current(entry: Mapping[str, Any], config: Mapping[str, Any]) -> bool:
    """Tell whether the receipt is for the results that this config asks for."""
    path = receipt_of(entry)
    return path.exists() and read_json(path)["request"] == digest(job_request(entry, config))


def table_name(path: Path) -> str:
    """Name a table's results after its file, in letters that any file system takes."""
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", path.stem).strip("_-")[:60] or "table"
    return name if path.stem.isascii() else f"{name}-{zlib.crc32(os.fsencode(path.stem)):08x}"


def table_path(entry: Mapping[str, Any], key: str = "path") -> Path:
    return existing_file(entry[key])


def retire_model(folder: Path) -> bool:
    """Move an earlier run's model, if there is one, away from a report that has none."""
    if not (model := folder / "model.json").exists():
        return False
    (folder / "earlier").mkdir(exist_ok=True)
    model.replace(folder / "earlier" / model.name)
    return True
