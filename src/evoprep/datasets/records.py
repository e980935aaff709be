"""The record of where a data set came from, with the text that its source gave."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evoprep.core.files import PathLike, read_json, write_json
from evoprep.datasets.catalogue import DESCRIBED, Entry

if TYPE_CHECKING:
    import pandas as pd

MISSING = "missing"


@dataclass(frozen=True)
class SourceRecord:
    dataset: str
    source: str  # data_dir, upstream, wheel, generated or missing
    text: str = ""


def write_record(record: SourceRecord, path: PathLike) -> None:
    write_json(asdict(record), path)


def read_record(path: PathLike) -> SourceRecord:
    return SourceRecord(**read_json(path))


def is_missing(path: Path) -> bool:
    """Tell whether a record exists, and says that no source supplied its data set."""
    # Planning asks this often, and a record that holds a table may have many megabytes.
    is_small = path.exists() and path.stat().st_size < 1000
    return is_small and read_record(path).source == MISSING


def datasets_table(descriptions: list[dict[str, Any]], records: list[SourceRecord]) -> pd.DataFrame:
    """Return one row per data set. One that is missing has no rows or features."""
    import pandas as pd

    table = pd.DataFrame(descriptions, columns=["dataset", *DESCRIBED])
    table.insert(1, "source", [record.source for record in records])
    sizes = ["rows", "features"]
    table[sizes] = table[sizes].astype("Int64").mask(table["source"] == MISSING, axis=0)
    return table


def describe_sources(records: Path, entries: Mapping[str, Entry]) -> dict[str, dict[str, str]]:
    """Return the source and fingerprint of each data set that has been looked for."""
    paths = {name: records / f"{name}.json" for name in entries}
    return {
        name: {"source": read_record(path).source, "fingerprint": entries[name].fingerprint}
        for name, path in paths.items()
        if path.exists()
    }
