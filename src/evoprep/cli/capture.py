"""Keeping what Snakemake and its jobs print off the terminal, and in a file."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO


@contextmanager
def output_into(log: Path, lines: list[str]) -> Iterator[TextIO]:
    """Send all that this process and its jobs print to ``log``, and yield the real stderr.

    The output is also kept in ``lines``, because a full disk could not take its own error message.
    """
    log.parent.mkdir(parents=True, exist_ok=True)
    file = log.open("ab", buffering=0)
    source, sink = os.pipe()

    def copy() -> None:
        with file, os.fdopen(source, "rb") as pipe:
            for line in pipe:
                lines.append(line.decode(errors="replace").rstrip())
                with suppress(OSError):
                    file.write(line)

    (thread := threading.Thread(target=copy, daemon=True)).start()
    real = {number: os.dup(number) for number in (1, 2)}
    with os.fdopen(os.dup(2), "w", errors="backslashreplace") as terminal:
        for number in real:
            os.dup2(sink, number)
        os.close(sink)
        try:
            yield terminal
        finally:
            sys.stdout.flush()
            for number, copied in real.items():
                os.dup2(copied, number)
                os.close(copied)
            thread.join(timeout=2)  # a job that outlives the run would keep the pipe open
