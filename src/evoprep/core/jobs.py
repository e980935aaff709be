"""What surrounds each job of the pipeline: its log."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from evoprep.core.errors import InputError


@contextmanager
def job(log: str | os.PathLike[str]) -> Iterator[None]:
    """Send the library's messages to ``log``, and end on a user's error with its sentence."""
    logging.basicConfig(filename=log, filemode="w", format="%(asctime)s %(message)s")
    logging.getLogger("evoprep").setLevel(logging.INFO)
    logging.captureWarnings(True)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    logging.getLogger("evoprep.data.sources").addHandler(terminal)
    try:
        yield
    except InputError as error:
        logging.error("%s", error)
        raise SystemExit(f"evoprep: {error}") from None
