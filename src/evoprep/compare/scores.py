"""From the jobs' predictions to a comparison's tidy files. A new metric needs only this step."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from evoprep.compare.external import joined
from evoprep.compare.results import FIT, Scores, safe_frames
from evoprep.core.errors import InputError
from evoprep.core.files import PathLike, parse_csv
from evoprep.experiment.fits import details, read_fits, scores


def score(
    files: Mapping[str, Sequence[PathLike]], config: Mapping[str, Any]
) -> dict[str, pd.DataFrame]:
    """``config`` has the ``metrics``, and the ``order`` of the names in each column of keys."""
    order = config["order"]
    if order["method"] and not files.get("fits"):
        raise InputError("No source supplied any of its tables. The messages above say why.")
    scored, described = [], []
    # The predictions of all jobs together may not fit in memory.
    for fits in map(read_fits, files.get("fits", [])):
        scored.append(scores(fits, config["metrics"]))
        described.append(details(fits).assign(**fits[["seconds", "warnings"]]))
    outcomes = in_order(scored, order, [*FIT, "metric", "score", "error"]).astype({"split": str})
    each_fit = in_order(described, order, [*FIT, "seconds", "tuned", "warnings"])
    each_fit = each_fit.astype({"split": str})
    tables = [
        parse_csv(path, dtype=str, keep_default_na=False) for path in files.get("datasets", [])
    ]
    results = Scores(
        scores=outcomes.drop(columns="error").dropna(),
        failures=outcomes.drop(columns="score").dropna(),
        times=each_fit[[*FIT, "seconds"]].dropna(),
        tuned=each_fit[[*FIT, "tuned"]].dropna(),
        warnings=each_fit[[*FIT, "warnings"]].explode("warnings").dropna(),
        datasets=in_order(
            tables, order, list(tables[0]) if tables else ["dataset"]
        ).drop_duplicates(),
    )
    return safe_frames(joined(results, files.get("elsewhere", []), config["metrics"][0]))


def in_order(
    frames: Sequence[pd.DataFrame], order: Mapping[str, Sequence[str]], columns: Sequence[str]
) -> pd.DataFrame:
    """Join the jobs' rows, and sort their tables, methods and classifiers as the config does."""
    rows = pd.concat(frames or [pd.DataFrame()]).reindex(columns=columns)

    def places(names: pd.Series) -> pd.Series:
        return names.map({name: place for place, name in enumerate(order[str(names.name)])})

    keys = [key for key in FIT if key in order and key in columns]
    return rows.sort_values(keys, key=places, kind="stable", ignore_index=True)
