"""The working folder: the format of its results, and one run in it at a time."""

import errno
import fcntl
import os
from pathlib import Path

from evoprep.core.errors import InputError
from evoprep.core.files import PARTIAL_PREFIX, RESULTS_FORMAT, PathLike, read_json, write_json

_LOCK_FILE = Path(".snakemake/evoprep.lock")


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


def claim_folder(results: PathLike) -> None:
    """Take the working folder for the life of this process, and tidy up after a killed run.

    The operating system holds the lock and drops it when the process dies, so it is never stale.
    """
    _LOCK_FILE.parent.mkdir(exist_ok=True)
    descriptor = os.open(_LOCK_FILE, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EAGAIN, errno.EACCES):
            raise InputError(
                f"The folder {Path.cwd()} is locked by another run that is still going. "
                "Wait for it to end, or use another folder (-d FOLDER)."
            ) from None
        raise InputError(
            f"The file system of {Path.cwd()} cannot lock files ({error.strerror}). "
            "Use a folder on another one (-d FOLDER)."
        ) from None
    for leftover in Path(results).rglob(f"{PARTIAL_PREFIX}*"):
        leftover.unlink()
    if not Path(results, "format.json").exists():
        write_json({"format": RESULTS_FORMAT}, Path(results, "format.json"))
