"""What is refused before the work starts: too large a table, and a damaged file."""

import os
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from evoprep.core.errors import InputError
from evoprep.reading import unpacking

LIMITS = {
    "megabytes": 1_000,
    "rows": 1_000_000,
    "columns": 25_000,
    "cells": 50_000_000,
    "characters in a line": 5_000_000,
    "classes": 50,
}


def check_limits(**counts: float) -> None:
    for unit, count in counts.items():
        if count > LIMITS[unit]:
            raise InputError(
                f"The table has more than {LIMITS[unit]:,} {unit}, which is evoprep's limit; "
                "use a part of it."
            )


def check_shape(rows: int, columns: int) -> None:
    check_limits(rows=rows, columns=columns, cells=rows * columns)


def check_lines(lines: int, cells: int = 0) -> None:
    """Refuse text early. It may have empty rows between the others, and a line for each column."""
    check_limits(rows=lines / 2 - LIMITS["columns"], cells=cells / 3)


def split_lines(text: str) -> list[str]:
    check_lines(text.count("\n"))
    return text.split("\n")[:-1]


@contextmanager
def refusing(message: str) -> Iterator[None]:
    """Refuse a file on which a library fails. Damaged bytes can make it raise anything."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(message) from error


def unpack(name: str, memory: int, function: str, data: bytes, *arguments: Any) -> Any:
    """Call a function of ``unpacking`` in a process of its own, which may fail in any way."""
    task = pickle.dumps((function, memory + 100 * len(data), (data, *arguments)))
    # Threads and Arrow's own allocator would reserve much of the memory without using it.
    frugal = {"OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}
    command = [sys.executable, "-P", unpacking.__file__]
    done = subprocess.run(command, input=task, capture_output=True, env=os.environ | frugal)
    if done.returncode and re.search(rb"(?i)memory|limit exceeded|bad_alloc", done.stderr):
        raise InputError(
            f"{name} unpacks to far more than its size suggests; delete any cells far beyond "
            "the table, or save it as .csv."
        )
    done.check_returncode()
    return pickle.loads(done.stdout)
