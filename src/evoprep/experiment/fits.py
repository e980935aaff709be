"""The table of fits that ``run`` returns, its tidy views, and its file.

A row is one method on one split of one data set. Its keys are ``dataset``, ``method``, the method's
labels and ``split``. The other columns are those of ``Outcome``.
"""

import io
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from evoprep.core.errors import describe_error
from evoprep.core.files import PathLike, atomic, read_json, write_json
from evoprep.experiment.predictions import RESPONSES, Predictions, score

TIMES = ".times.json"
_ARRAYS = ("truth", "classes", *RESPONSES)
_SCHEMA = pa.schema(
    [(name, pa.string()) for name in ("keys", "details", "error", "warnings")]
    + [(name, pa.binary()) for name in _ARRAYS]
)


class Outcome(NamedTuple):
    predictions: Predictions
    details: dict[str, Any]  # What the method's ``describe`` returned.
    error: str = ""  # Why the fit failed, if it did.
    seconds: float = np.nan  # The CPU time of fitting, with the preparation.
    warnings: tuple[str, ...] = ()  # The first warning of each category, with the preparation's.

    @classmethod
    def failure(cls, error: str) -> "Outcome":
        return cls({}, {}, error)


def to_json(content: Any) -> str:
    """Write NumPy's arrays and numbers too. Floats read back to the last bit."""
    return json.dumps(content, default=lambda value: value.tolist(), separators=(",", ":"))


def keys_of(fits: pd.DataFrame) -> pd.DataFrame:
    return fits.drop(columns=list(Outcome._fields))


def details(fits: pd.DataFrame) -> pd.DataFrame:
    """Return one row per fit, with its keys and a column for each of its details."""
    described = pd.DataFrame(list(fits["details"]), index=fits.index)
    return pd.concat([keys_of(fits), described], axis="columns")


def scores(fits: pd.DataFrame, metrics: Sequence[str]) -> pd.DataFrame:
    """Return one row per fit and metric, with its keys, ``metric``, ``score`` and ``error``.

    A row has either a score or an error. A fit that failed has one row, whose metric is empty.
    """
    rows = []
    for keys, fit in zip(keys_of(fits).to_dict("records"), fits.itertuples(), strict=True):
        if fit.error:
            rows.append({**keys, "metric": "", "error": fit.error})
        for metric in metrics if fit.predictions else ():
            try:
                rows.append({**keys, "metric": metric, "score": score(fit.predictions, metric)})
            except (ValueError, AttributeError, TypeError, IndexError) as error:
                reason = describe_error(error).replace("Recording", "The classifier")
                rows.append({**keys, "metric": metric, "error": reason})
    return pd.DataFrame(rows, columns=[*keys_of(fits), "metric", "score", "error"])


def warning_counts(fits: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Count the fits that gave each category of warning, within each group of these keys."""
    warned = fits.explode("warnings").dropna(subset="warnings")
    category = warned["warnings"].map(lambda text: text.partition(":")[0]).rename("category")
    groups = warned.assign(category=category).groupby([*by, "category"], sort=False)["warnings"]
    return groups.agg(fits="size", warning="first").reset_index().drop(columns="category")


def write_fits(fits: pd.DataFrame, path: PathLike, timed: bool = False) -> None:
    """Write a Parquet file. Times differ from run to run, so they get a file of their own."""
    rows = [
        {"keys": to_json(keys), "details": to_json(fit.details), "error": fit.error}
        | {"warnings": "\n".join(fit.warnings)}
        | {name: _packed(array) for name, array in fit.predictions.items()}
        for keys, fit in zip(keys_of(fits).to_dict("records"), fits.itertuples(), strict=True)
    ]
    if timed:
        seconds = [None if np.isnan(each) else each for each in fits["seconds"]]
        write_json(seconds, Path(path).with_suffix(TIMES))
    with atomic(path) as partial:
        pq.write_table(pa.Table.from_pylist(rows, _SCHEMA), partial, compression="zstd")


def read_fits(*paths: PathLike) -> pd.DataFrame:
    """Read files of fits as one table."""
    rows = []
    for path in paths:
        stored, times = pq.ParquetFile(path).read().to_pylist(), Path(path).with_suffix(TIMES)
        seconds = read_json(times) if times.exists() else [None] * len(stored)
        for fit, spent in zip(stored, seconds, strict=True):
            arrays = {name: np.load(io.BytesIO(fit[name])) for name in _ARRAYS if fit[name]}
            time = np.nan if spent is None else spent
            warnings = tuple(fit["warnings"].splitlines())
            outcome = Outcome(arrays, json.loads(fit["details"]), fit["error"], time, warnings)
            rows.append(json.loads(fit["keys"]) | outcome._asdict())
    return table_of(rows)


def read_keys(path: PathLike) -> list[dict[str, Any]]:
    """Read only which fits a file holds."""
    return list(map(json.loads, pq.ParquetFile(path).read(["keys"])["keys"].to_pylist()))


def table_of(rows: Sequence[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(
        rows, columns=None if rows else ["dataset", "method", "split", *Outcome._fields]
    )


def _packed(array: np.ndarray) -> bytes:
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()
