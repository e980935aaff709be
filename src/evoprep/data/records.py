"""The record of where a data set came from, with the text that its source gave."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

from evoprep.core.files import PathLike, read_json, write_json
from evoprep.data.catalogue import DESCRIBED, Layout

if TYPE_CHECKING:
    import pandas as pd

MISSING = "missing"


@dataclass(frozen=True)
class SourceRecord:
    dataset: str
    source: str  # data_dir, upstream, wheel, generated or missing
    layout: Layout | None = None
    text: str = ""


def write_record(record: SourceRecord, path: PathLike) -> None:
    write_json(asdict(record), path)


def read_record(path: PathLike) -> SourceRecord:
    fields = read_json(path)
    return SourceRecord(**{**fields, "layout": fields["layout"] and Layout(**fields["layout"])})


def is_supplied(path: PathLike) -> bool:
    return read_record(path).source != MISSING


def datasets_table(descriptions: list[dict[str, Any]], records: list[SourceRecord]) -> pd.DataFrame:
    """Return one row per data set. One that is missing has no rows or features."""
    import pandas as pd

    table = pd.DataFrame(descriptions, columns=["dataset", *DESCRIBED])
    table.insert(1, "source", [record.source for record in records])
    sizes = ["rows", "features"]
    table[sizes] = table[sizes].astype("Int64").mask(table["source"] == MISSING, axis=0)
    return table
