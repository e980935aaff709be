"""Reading and writing result files. A file appears whole or not at all."""

from __future__ import annotations

import codecs
import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import webencodings

from evoprep.core.errors import InputError

# Importing pandas takes longer than the smallest jobs do, so it waits until it is needed.
if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

PathLike = str | os.PathLike[str]

# Raise this when a file under results/ changes so that the previous release would misread it.
RESULTS_FORMAT = 1
PARTIAL_PREFIX = ".partial-"
_OPEN_FILES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")


@contextmanager
def atomic(path: PathLike) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of ``path`` once the block succeeds.

    A link stays a link to the new content, and a pipe or a device is written to. A file that is
    replaced keeps its permissions.
    """
    given, final = Path(path), Path(os.path.realpath(path))
    if str(given).startswith(_OPEN_FILES) or (given.exists() and not given.is_file()):
        with TemporaryDirectory() as folder:
            yield (partial := Path(folder, given.name))
            with partial.open("rb") as content, given.open("ab") as stream:
                shutil.copyfileobj(content, stream)
        return
    final.parent.mkdir(parents=True, exist_ok=True)
    # The name is random, because jobs on two hosts can have the same process number.
    partial = final.with_name(f"{PARTIAL_PREFIX}{os.urandom(4).hex()}-{given.name}")
    old = final.stat() if final.exists() else None
    try:
        if old:
            partial.touch(0o600)  # The new content may be as private as the old.
        yield partial
        with partial.open("rb") as file:
            # Flush first, so that a power cut cannot leave the new name without its content.
            os.fsync(file.fileno())
        if old:
            # Only root may give a file away, and some file systems have no permissions.
            for owner in ((-1, old.st_gid), (old.st_uid, -1)):
                with suppress(OSError):
                    os.chown(partial, *owner)
            with suppress(OSError):
                partial.chmod(old.st_mode)
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)


def write_csv(frame: pd.DataFrame, path: PathLike) -> None:
    with atomic(path) as partial:
        frame.to_csv(partial, index=False, lineterminator="\n")


def parse_csv(source: Any, **options: Any) -> pd.DataFrame:
    """Call ``pandas.read_csv``, so that every version of pandas gives the same floats."""
    import pandas as pd

    # Earlier versions round the last digits unless asked, and later ones deprecate the asking.
    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
        options["float_precision"] = "round_trip"
    return pd.read_csv(source, **options)


def read_csv(*paths: PathLike) -> pd.DataFrame:
    """Read files that ``write_csv`` wrote, to the last bit, as one frame."""
    import pandas as pd

    frames = [parse_csv(path, keep_default_na=False, na_values=[""]) for path in paths]
    return pd.concat(frames, ignore_index=True)


def write_array(array: np.ndarray, path: PathLike) -> None:
    import numpy as np

    with atomic(path) as partial, partial.open("wb") as file:
        np.save(file, array)


def as_text(data: bytes, encoding: str = "utf-8") -> str:
    """Decode a user's file. A byte-order mark overrules ``encoding``."""
    given = webencodings.Encoding(encoding, codecs.lookup(encoding))
    return webencodings.decode(data, given, "strict")[0]


def write_text(text: str, path: PathLike) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(content: Any, path: PathLike) -> None:
    write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", path)


def read_json(path: PathLike) -> Any:
    return json.loads(Path(path).read_bytes())


def existing_file(name: PathLike) -> Path:
    """Return the path of a user's file, which must be fit to be a job's input."""
    path = Path(name).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file '{path.absolute()}'.")
    if "{" in str(path):
        raise InputError(f"Snakemake would read the braces in '{path}' as a wildcard; rename it.")
    return path


def file_digest(path: PathLike) -> str:
    """Identify a file by its content, since a replacement can carry an older date."""
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
