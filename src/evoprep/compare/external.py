"""Scores from elsewhere, such as a paper's table, in the form of ``scores.csv``."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from evoprep.compare.plan import NO_CLASSIFIER
from evoprep.compare.results import FIT, Scores
from evoprep.core.errors import InputError, inside
from evoprep.core.files import PathLike
from evoprep.core.names import fold, listing
from evoprep.reading.formats import read_grid
from evoprep.reading.options import Options
from evoprep.reading.schema import Column

_SERIES = ["dataset", "method", "classifier", "metric"]


def read_scores(path: PathLike, classifier: str, metric: str) -> pd.DataFrame:
    """The columns classifier, split and metric may be left out. An empty score is NaN."""
    grid = read_grid(path, Options.of({"header": True}))
    present = {fold(name): name for name in grid.columns}
    if absent := [name for name in ("dataset", "method", "score") if name not in present]:
        raise InputError(f"It lacks {listing(absent)}; its columns are {listing(grid.columns)}.")
    names = {key: grid.texts(present[key]) for key in [*FIT, "metric"] if key in present}
    scores = pd.DataFrame({"classifier": classifier, "split": "0", "metric": metric} | names)
    scores = scores[[*FIT, "metric"]].astype(str)
    for name in scores.columns[(scores == "").any()]:
        raise InputError(f"Line {grid.lines[scores[name] == ''][0]} has no {name}.")
    if (twice := scores.duplicated()).any():
        raise InputError(
            f"Line {grid.lines[twice][0]} has a second score for the same "
            f"{', '.join(scores)}. A column 'split' tells repeats apart."
        )
    return scores.assign(score=grid.apply({present["score"]: Column()})[present["score"]])


def joined(results: Scores, paths: Sequence[PathLike], metric: str) -> Scores:
    """Add the files' scores. One that is empty counts as a failed fit."""
    ours = results.scores["classifier"].unique()
    classifier = ours[0] if len(ours) == 1 else NO_CLASSIFIER
    for path in paths:
        with inside(f"the scores of '{Path(path).name}'"):
            theirs = read_scores(path, classifier, metric)
            _check_fit(results.scores, theirs)
        known = theirs["score"].abs() < float("inf")
        gaps = theirs[~known].drop(columns="score").assign(error="The file has no score for it.")
        results = replace(
            results,
            scores=pd.concat([results.scores, theirs[known]], ignore_index=True),
            failures=pd.concat([results.failures, gaps], ignore_index=True),
        )
    return results


def _check_fit(ours: pd.DataFrame, theirs: pd.DataFrame) -> None:
    shared = ours[_SERIES].drop_duplicates().astype(str).merge(theirs[_SERIES].drop_duplicates())
    for row in shared.itertuples():
        raise InputError(
            f"The comparison already has scores of {row.method!r} on {row.dataset!r}. "
            "Give one of the two methods another name."
        )
    for metric, scores in theirs.groupby("metric")["score"]:
        if str(metric).startswith("neg_") and scores.max() > 0:
            raise InputError(
                f"Its {metric} reaches {scores.max():g}, but is a loss with a minus sign, so that "
                "higher is better. Add the sign."
            )
        own = ours["score"][ours["metric"] == metric]
        if len(own) and own.min() >= 0 and (own.max() > 1) != (scores.max() > 1):
            raise InputError(
                f"Its {metric} reaches {scores.max():g}, and the others' {own.max():g}. "
                "Give shares, not percentages."
            )
