"""Where the stored results lie. Rule files import this module, so it stays light."""

from pathlib import Path
from typing import Any

from evoprep.core.files import read_json
from evoprep.core.installation import PIPELINE

STORED = PIPELINE / "resources/reference"
# Each stored run has a folder for each of its studies, as results/ has.
RUNS = {
    "": ("scale", "select", "project", "suite"),
    "sensitivity": ("scale", "select", "project"),
    "future_work": ("project",),
}
PAGES = ("", "sensitivity")  # The target `reference` builds the reports of these runs.
RECORD = "run.json"  # It lies beside a study's tidy files, with their names, seed and config.


def stored_files(folder: Path) -> dict[str, Path]:
    """Return a stored study's tidy files and verdicts, by their names without an ending."""
    paths = sorted(folder.rglob("*.csv*"))
    return {path.relative_to(folder).as_posix().partition(".")[0]: path for path in paths}


def record_of(folder: Path) -> dict[str, Any]:
    """Return a study's ``seed`` and ``config``. A stored one also has its commit and versions."""
    if (folder / RECORD).exists():
        return read_json(folder / RECORD)
    # Otherwise, only the record of the folder's latest run can tell.
    config = read_json(folder.parent / "provenance.json")["config"]
    return {"seed": config["seed"], "config": config[folder.name]}
