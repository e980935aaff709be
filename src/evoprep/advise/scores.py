"""Scores over the splits, with intervals that speak of new rows, and the choice of a model."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from evoprep.stats.intervals import ALPHA, Interval, corrected_interval

METRICS = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy"}
BASELINES = {
    "majority": "Majority class",
    "logistic": "Logistic regression",
    "forest": "Random forest",
}
CLASSIFIERS = {"gp": "the paper's GP", "neighbours": "nearest neighbours"}
APPROACHES = {
    "formula": "Formula",
    "projection": "Projection",
    "subset": "Forest on the subset",
    "gp": "The paper's GP, scaled",
    "neighbours": "Nearest neighbours, scaled",
    "saved": "Saved model",
}
# The models that JSON can hold, the most readable first.
SAVEABLE = ("formula", "logistic", "projection")


def choose_model(candidates: Mapping[Any, Mapping[Any, Any]]) -> str:
    """Return the most readable model within one standard error of the best on validation rows."""
    best = max(candidates[name]["validation"] for name in SAVEABLE)
    error = math.sqrt(best * (1 - best) / candidates[SAVEABLE[0]]["validation_rows"])
    return next(name for name in SAVEABLE if candidates[name]["validation"] >= best - error)


def with_saved_model(scores: pd.DataFrame) -> pd.DataFrame:
    """Add, for each split, the test scores of the model that its training rows would have saved."""
    chosen = []
    for _, split in scores.groupby("split", sort=False):
        candidates = split.set_index("approach", drop=False).to_dict("index")
        name = choose_model(candidates)
        chosen.append(candidates[name] | {"approach": "saved", "choice": f'"{name}"'})
    return pd.concat([scores, pd.DataFrame(chosen)], ignore_index=True)


class Scores:
    """The tidy scores of one table. All intervals are in percentage points."""

    def __init__(self, frame: pd.DataFrame, folds: int, rows: int) -> None:
        self.frame, self.folds, self.rows = frame, folds, rows
        present = set(frame["approach"])
        self.classifiers = [name for name in CLASSIFIERS if name in present]
        self.labels = {
            name: text for name, text in (APPROACHES | BASELINES).items() if name in present
        }

    def of(self, approach: str, column: str) -> pd.Series:
        return self.frame[self.frame["approach"] == approach].set_index("split")[column]

    def level(self, approach: str, metric: str = "accuracy") -> Interval:
        mean = self._interval(self.of(approach, metric), 1)
        return Interval(mean.estimate, min(mean.estimate, max(mean.low, 0)), min(mean.high, 100))

    def lead(self, a: str, b: str, metric: str = "accuracy", comparisons: int = 1) -> Interval:
        return self._interval(self.of(a, metric) - self.of(b, metric), comparisons)

    def _interval(self, values: pd.Series, comparisons: int) -> Interval:
        interval = corrected_interval(values, 1 - 1 / self.folds, comparisons)
        # Splits can agree exactly, as on separable classes. Yet a kind of row that is this rare
        # could be missing from the table (the "rule of three"), so no interval is narrower.
        margin = math.log(2 * comparisons / ALPHA) / self.rows
        if interval.known:
            margin = max(margin, interval.high - interval.estimate)
        mean = interval.estimate
        return Interval(mean, mean - margin, mean + margin).scaled(100)
