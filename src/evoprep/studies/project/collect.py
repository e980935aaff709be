"""From the jobs' fits to the study's tidy files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from evoprep.core.files import PathLike, read_csv
from evoprep.experiment.fits import details, read_fits
from evoprep.studies.project.generators import bayes_classes
from evoprep.studies.project.plan import MAIN, RIPLEYS, Config, added_fitnesses
from evoprep.studies.project.problems import ACCURACIES, SEARCH, as_dataset, as_mask
from evoprep.studies.project.scores import BAYES, BAYES_SWAPPED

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
        "bayes": pd.DataFrame(
            [row for path in files.get("problems", ()) for row in _bayes_rule(Path(path))],
            columns=["dataset", "method", "test_rows", "test_errors"],
        ),
    }


def _bayes_rule(problem: Path) -> Iterator[tuple[str, str, int, str]]:
    """Mark the Bayes rule's errors on each of Ripley's files, so that no claim needs their rows."""
    if problem.stem in RIPLEYS:
        dataset = as_dataset(problem.stem, read_csv(problem))
        (train, test), wrong = dataset.splits[0], bayes_classes(dataset.X.to_numpy()) != dataset.y
        for method, rows in (BAYES, test), (BAYES_SWAPPED, train):
            yield dataset.name, method, len(rows), as_mask(wrong[rows])
