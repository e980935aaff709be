"""The store of fits, in which a job looks up what has been fitted before."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import joblib

from evoprep.core.files import PathLike
from evoprep.core.fingerprint import digest
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.fits import Outcome, read_fits, read_keys, table_of, write_fits
from evoprep.experiment.jobs import ask_for_retry, is_forced

_TOO_SLOW = "It passed the time limit of "
# After these failures the same fit may well succeed, as with more memory.
_OF_THE_MACHINE = re.compile(
    "^It ended its process|bad.alloc|BrokenProcessPool"
    "|(Memory|OS|FileNotFound|Permission|TerminatedWorker)Error"
)


def too_slow(time_limit: float | None) -> str:
    return f"{_TOO_SLOW}{time_limit} s."


@dataclass(frozen=True)
class Store:
    """A folder for each table and version of the code, with a file for each batch of new fits.

    A file is named after the fits in it, so jobs that run side by side need no lock.
    """

    folder: Path
    code: str = ""  # Identifies the code that makes the fits.
    reuse: bool = True
    to_retry: set[str] = field(default_factory=set)  # The keys of the failures that it left out.

    def of(self, dataset: Dataset) -> "Store":
        """Return the part of the store that holds this table's fits."""
        keys = dataset.groups, dataset.times, dataset.weights
        content = joblib.hash((dataset.X, dataset.y, *keys))
        return replace(self, folder=self.folder / digest(self.code, dataset.name, content))

    def load(self, keys: Collection[str], time_limit: float | None) -> dict[str, Outcome]:
        """Return the stored outcomes among ``keys``. Of two for one key, the later counts."""
        paths = self.folder.glob("[!.]*.parquet") if self.reuse else ()
        useful = [path for path in paths if any(fit["key"] in keys for fit in read_keys(path))]
        fits = read_fits(*sorted(useful, key=lambda path: path.stat().st_mtime_ns))
        return {
            fit.pop("key"): Outcome(**fit)
            for fit in fits.to_dict("records")
            # A fit that ran out of time says nothing about what it would do under another limit.
            if not fit["error"].startswith(_TOO_SLOW) or fit["error"] == too_slow(time_limit)
        }

    def save(self, outcomes: Mapping[str, Outcome]) -> None:
        """Keep these fits, but for those whose failure may be the machine's."""
        self.to_retry.update(k for k, fit in outcomes.items() if _OF_THE_MACHINE.search(fit.error))
        if keys := sorted(outcomes.keys() - self.to_retry):
            fits = table_of([{"key": key, **outcomes[key]._asdict()} for key in keys])
            name = digest(keys, list(fits["error"]))
            write_fits(fits, self.folder / f"{name}.parquet", timed=True)


@contextmanager
def store_for_job(folder: PathLike, code: str, job: Any) -> Iterator[Store]:
    """Open the store for a job of the workflow, which has a ``rule``, ``output`` and ``wildcards``.

    A forced job fits anew. If the store leaves a fit out, the job starts again in the next run.
    """
    store = Store(Path(folder), code, reuse=not is_forced([job.rule, *job.output]))
    yield store
    if store.to_retry:
        ask_for_retry(job.wildcards)
