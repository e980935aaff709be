"""The store of fits, in which a job looks up what has been fitted before."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import joblib

from evoprep.core.files import PathLike, read_json, write_json
from evoprep.core.fingerprint import digest
from evoprep.core.installation import PIPELINE
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.fits import Outcome, read_fits, read_keys, table_of, write_fits

_RECEIPTS = Path(".snakemake/finished")


@dataclass(frozen=True)
class Store:
    """A folder for each table and version of the code, with a file for each batch of new fits.

    A file is named after the fits in it, so jobs that run side by side need no lock.
    """

    folder: Path
    code: str = ""  # Identifies the code that makes the fits.
    reuse: bool = True

    def of(self, dataset: Dataset) -> "Store":
        """Return the part of the store that holds this table's fits."""
        keys = dataset.groups, dataset.times, dataset.weights
        content = joblib.hash((dataset.X, dataset.y, *keys))
        return Store(self.folder / digest(self.code, dataset.name, content), self.code, self.reuse)

    def load(self, keys: Collection[str]) -> dict[str, Outcome]:
        """Return the stored outcomes among ``keys``. Of two for one key, the later counts."""
        paths = self.folder.glob("[!.]*.parquet") if self.reuse else ()
        useful = [path for path in paths if any(fit["key"] in keys for fit in read_keys(path))]
        fits = read_fits(*sorted(useful, key=lambda path: path.stat().st_mtime_ns))
        return {row.pop("key"): Outcome(**row) for row in fits.to_dict("records")}

    def save(self, outcomes: Mapping[str, Outcome]) -> None:
        if keys := sorted(outcomes):
            fits = table_of([{"key": key, **outcomes[key]._asdict()} for key in keys])
            write_fits(fits, self.folder / f"{digest(keys)}.parquet", timed=True)


@contextmanager
def store_for_job(folder: PathLike, code: str, job: str, request: Any) -> Iterator[Store]:
    """Open the store for a job of the workflow. ``request`` has its params and its input files.

    Snakemake does not tell a job why it runs. But if nothing has changed since the job last
    finished, it has been forced, and so it fits anew.
    """
    # Snakemake also repeats a job whose script is newer, as after an installation.
    installed = max(path.stat().st_mtime_ns for path in (PIPELINE / "scripts").glob("*.py"))
    receipt, asked = _RECEIPTS / f"{digest(job)}.json", digest(code, request, installed)
    is_forced = receipt.exists() and read_json(receipt) == asked
    receipt.unlink(missing_ok=True)
    yield Store(Path(folder), code, reuse=not is_forced)
    write_json(asked, receipt)
