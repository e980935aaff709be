"""The working folder: the format of its results, and one run in it at a time."""

import time
from contextlib import suppress
from pathlib import Path

from evoprep.core.errors import InputError
from evoprep.core.files import PARTIAL_PREFIX, RESULTS_FORMAT, PathLike, read_json, write_json
from evoprep.core.lock import lock_folder

_ABANDONED_SECONDS = 24 * 3600


def check_format(results: PathLike) -> None:
    """Refuse results that another release stored in another format, and leave them as they are."""
    if not Path(results, "format.json").exists():
        return
    try:
        stored = read_json(Path(results, "format.json"))["format"]
    except (ValueError, KeyError, TypeError):
        stored = "unknown"
    if stored != RESULTS_FORMAT:
        raise InputError(
            f"The results in {Path.cwd()} have format {stored}, but this release of evoprep uses "
            f"format {RESULTS_FORMAT}. Use the release that wrote them, or another folder."
        )


def write_format(results: PathLike) -> None:
    if not Path(results, "format.json").exists():
        write_json({"format": RESULTS_FORMAT}, Path(results, "format.json"))


def claim_folder(results: PathLike) -> None:
    """Take the working folder for the life of this process, and tidy up after earlier runs."""
    was_killed = lock_folder()
    for partial in Path(results).rglob(f"{PARTIAL_PREFIX}*"):
        # After --unlock, a recent one may belong to a job that still runs on a cluster.
        with suppress(FileNotFoundError):
            if was_killed or time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS:
                partial.unlink()
