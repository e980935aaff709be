"""From the jobs' fits to the study's tidy files."""

from collections.abc import Mapping, Sequence

import pandas as pd

from evoprep.core.files import PathLike
from evoprep.experiment.fits import details, read_fits
from evoprep.studies.project.plan import MAIN, Config, added_fitnesses
from evoprep.studies.project.problems import ACCURACIES, SEARCH

_KEYS = ["dataset", "population", "repeat"]
_OUTCOME = [*ACCURACIES, *SEARCH, "test_errors"]


def score(files: Mapping[str, Sequence[PathLike]], config: Config) -> dict[str, pd.DataFrame]:
    """Return the tidy tables by name. They have a header even if no data set could be had."""
    runs, baselines = (
        details(read_fits(*files[name])).rename(columns={"split": "repeat"})
        for name in ("runs", "baselines")
    )
    runs, added = runs.assign(variant=runs["method"]), list(added_fitnesses(config))
    is_main, searches = runs["variant"] == MAIN, runs[runs["variant"].isin([MAIN, *added])]
    keys, model = (["variant", *_KEYS], ["model", "regions"]) if added else (_KEYS, ["model"])
    history = [
        {key: row[key] for key in keys} | entry
        for row in searches.to_dict("records")
        for entry in row["history"]
    ]
    baseline_columns = ["dataset", "method", "repeat", *ACCURACIES, "test_errors"]
    return {
        "runs": runs[is_main].reindex(columns=[*_KEYS, *_OUTCOME]),
        "models": searches.reindex(columns=[*keys, *model]),
        "variants": runs[~is_main].reindex(columns=["variant", *_KEYS, *_OUTCOME]),
        "history": pd.DataFrame(history, columns=None if history else [*keys, "generation"]),
        "baselines": baselines.reindex(columns=baseline_columns),
    }
