"""The scores of each approach on each split, and their intervals, which speak of new rows."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evoprep.advise.goal import AUC, Goal, first_best
from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.experiment.baselines import TITLES
from evoprep.experiment.contrast import POINTS, Contrast, Splits
from evoprep.stats.intervals import Interval

BASELINES = {name: TITLES[name] for name in ("majority", "logistic", "tree", "forest", "boosting")}
CLASSIFIERS = {"gp": "the paper's GP", "neighbours": "nearest neighbours"}
APPROACHES = {
    "saved": "Saved model",
    "unconstrained": "Without the constraints",
    "formula": "Formula",
    "projection": "Projection",
    "subset": "Forest on the kept columns",
    "gp": "The paper's GP, scaled",
    "neighbours": "Nearest neighbours, scaled",
}
_IN_PER_CENT = ("accuracy", "balanced_accuracy", "explained")


def runs_table(fits: pd.DataFrame, test_rows: dict[str, int]) -> pd.DataFrame:
    """Return ``runs.csv``: a row for each approach on each of the splits that have test rows."""
    rows = [
        {"split": split, "approach": approach, "test_rows": size, **scores}
        | {"choice": json.dumps(choice, ensure_ascii=False)}
        for split, size in test_rows.items()
        for approach, scores, choice in _approaches(fits[fits["split"] == split])
    ]
    return pd.DataFrame(rows)


def _approaches(fits: pd.DataFrame) -> Iterator[tuple[str, dict[str, Any], Any]]:
    """Yield the name, the scores and the choice of each approach in one split."""
    details = dict(zip(fits["method"], fits["details"], strict=True))
    scores = {
        fit.method: {"error": fit.error} if fit.error else fit.details["scores"]
        for fit in fits.itertuples()
    }
    procedure = details.get("saved") or details["subset"]
    choices = {"subset": procedure["columns"]}
    if "model" in procedure:
        choices["saved"] = procedure["model"]["approach"]
        scores |= procedure["candidates"]
    for name in CLASSIFIERS:
        if f"{name}/{CONTROL}" in scores:
            # A tie goes to the first scaling, which leaves the columns as they are.
            validations = [scores[f"{name}/{each}"].get("validation", np.nan) for each in METHODS]
            choices[name] = list(METHODS)[first_best(validations)]
            scores[name] = scores[f"{name}/{choices[name]}"]
    return ((name, own, choices.get(name)) for name, own in scores.items())


class Scores:
    """The contrasts within ``runs.csv``. They are in points, or hundredths, and more is better.

    An approach that failed on any split has no scores at all, so nothing counts as beating it.
    """

    def __init__(self, runs: pd.DataFrame, over: Splits, goal: Goal) -> None:
        self.runs, self.goal, self.metric = runs, goal, goal.compares_by
        self.words = goal.metrics[self.metric]
        self._over = over
        self._by_approach = dict(iter(runs.set_index("split").groupby("approach")))
        errors = runs.reindex(columns=["approach", "error"]).dropna().drop_duplicates("approach")
        self.failed = dict(errors.to_numpy())
        self.classifiers = [name for name in CLASSIFIERS if name in self._by_approach]
        titles = (APPROACHES | BASELINES).items()
        self.labels = {name: title for name, title in titles if name in self._by_approach}

    def of(self, approach: str, metric: str | None = None) -> pd.Series:
        scores = self._by_approach[approach][metric or self.metric]
        return scores * np.nan if approach in self.failed else scores

    def contrast(self, ours: pd.Series, theirs: Any = 0.0, **options: Any) -> Contrast:
        """Contrast two scores by split, leaving out a split on which either is undefined."""
        options.setdefault("scale", POINTS)
        return Contrast(ours - theirs, over=self._over, **options)

    def level(self, approach: str, metric: str | None = None) -> Contrast:
        metric = metric or self.metric
        return self.contrast(self.of(approach, metric), within=bounds(metric))

    def lead(self, ours: str, theirs: str, metric: str | None = None, **options: Any) -> Contrast:
        low, high = bounds(metric or self.metric)
        scores = self.of(ours, metric), self.of(theirs, metric)
        return self.contrast(*scores, within=(low - high, high - low), **options)

    def scaling_leads(self, classifier: str) -> dict[str, Contrast]:
        """Return each scaling's lead over none, corrected for there being several."""
        others, unscaled = [each for each in METHODS if each != CONTROL], f"{classifier}/{CONTROL}"
        return {
            method: self.lead(f"{classifier}/{method}", unscaled, comparisons=len(others))
            for method in others
        }

    def above_guessing(self, approach: str, members: np.ndarray, comparisons: int) -> Contrast:
        """The lead in AUC over 0.5, with so many independent ``members`` of each class in a fold.

        A guess's AUC has a known spread (Mann and Whitney's), which a few folds could only
        estimate poorly.
        """
        rows = members.sum()
        spread = np.sqrt((rows + 1) / (12 * members * (rows - members))).mean()
        over = replace(self._over, spread=spread)
        options: Any = {"comparisons": comparisons, "within": (-0.5, 0.5), "scale": POINTS}
        return Contrast(self.of(approach, AUC), 0.5, over=over, **options)

    def heading(self, metric: str) -> str:
        words = self.goal.metrics[metric]
        return words[0].upper() + words[1:] + ", %" * (metric in _IN_PER_CENT)

    def shown(self, approach: str, metric: str | None = None) -> str:
        if approach in self.failed:
            return "failed"
        return shown(self.level(approach, metric), metric or self.metric)


def shown(level: Contrast, metric: str) -> str:
    """Return a score with its interval, as people write that metric."""
    interval = as_written(level.interval, metric)
    if metric not in _IN_PER_CENT:
        return interval.describe("z.3f")
    return interval.describe(".1f").replace(" (", "% (")


def as_written(points: Interval, metric: str) -> Interval:
    """Write accuracies in per cent, and losses without their scorer's minus sign."""
    if metric in _IN_PER_CENT:
        return points
    return points.scaled((-1 if metric.startswith("neg_") else 1) / POINTS)


def bounds(metric: str) -> tuple[float, float]:
    if metric.startswith("neg_"):
        return -math.inf, 0
    least = -math.inf if metric.startswith("d2_") else -1 if "matthews" in metric else 0
    return least, math.inf if "ratio" in metric else 1
