"""Where the saved model is right and wrong, on rows that did not shape it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve

from evoprep.advise.drawing import few_ticks
from evoprep.advise.goal import Answers, Goal
from evoprep.advise.holdout import Holdout
from evoprep.advise.prediction import noting_warnings
from evoprep.advise.scores import Scores, bounds
from evoprep.core.names import distinct_names, quote
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.contrast import POINTS, Contrast, Splits
from evoprep.models.model import Model
from evoprep.report.style import GREY, new_figure
from evoprep.report.tables import Table

_FLAGGED_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)
_JACKKNIFE_BLOCKS = 40
_EXCESS = "excess"


@dataclass(frozen=True)
class Performance:
    """The answers on some rows. Those of a sample are weighted back to the table."""

    answers: Answers
    classes: list[Any]
    goal: Goal
    rounds: int = 1  # How often each row was scored.
    groups: np.ndarray | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def y(self) -> np.ndarray:
        return self.answers.y

    @property
    def chances(self) -> np.ndarray:
        return self.answers.probabilities[:, self.goal.positive]

    @property
    def wanted(self) -> np.ndarray:
        return self.y == self.goal.positive

    @property
    def flagged(self) -> np.ndarray:
        return self.answers.predicted == self.goal.positive

    @property
    def weights(self) -> np.ndarray:
        return self.answers.weights

    def share(self, rows: np.ndarray) -> float:
        return np.average(rows, weights=self.weights)

    @property
    def commonest(self) -> tuple[Any, float]:
        """The commonest class, and its share."""
        code = np.bincount(self.y, self.weights).argmax()
        return self.classes[code], self.share(self.y == code)

    def recall(self, flagged: np.ndarray) -> float:
        return self.share(flagged & self.wanted) / (self.share(self.wanted) or 1)

    def _quantiles(self, levels: np.ndarray) -> np.ndarray:
        return np.quantile(self.chances, levels, method="inverted_cdf", weights=self.weights)

    def found_in_top(self, share: float) -> float:
        """Return the share of the class of interest among that share of the highest chances."""
        ranked = np.argsort(-self.chances, kind="stable")
        is_top = np.cumsum(self.weights[ranked]) <= share * self.weights.sum()
        return self.recall(is_top[ranked.argsort()])

    def _scores(self, rows: np.ndarray) -> dict[str, float]:
        excess = np.average((self.chances - self.wanted)[rows], weights=self.weights[rows])
        return self.goal.scores(self.answers.at(rows)) | {_EXCESS: excess}

    @cached_property
    def _pseudovalues(self) -> pd.DataFrame:
        """The jackknife's values for blocks of rows or groups. Their means are the scores."""
        # Sorting makes the file's order irrelevant. With one class, the blocks are not stratified.
        order = np.lexsort((self.weights, *self.answers.probabilities.T, self.y))
        rows = Dataset("test", order, 0 * self.y, groups=self.groups).subset(order)
        whole = pd.Series(self._scores(order))
        if (blocks := min(_JACKKNIFE_BLOCKS, rows.n_groups or len(order))) < 2:
            return whole.to_frame().T
        rests = (order[rest] for rest, _ in rows.folds(blocks, seed=0))
        without = pd.DataFrame(map(self._scores, rests))
        return whole + (blocks - 1) * (without.mean() - without)

    def level(self, metric: str) -> Contrast:
        """Return the score on rows that one model has answered once, with its interval."""
        return self._contrast(metric, within=bounds(metric))

    def excess(self, comparisons: int) -> Contrast:
        """Return the mean stated chance of the class of interest, minus the share that is seen."""
        return self._contrast(_EXCESS, comparisons=comparisons)

    def _contrast(self, name: str, **options: Any) -> Contrast:
        over = Splits(1, rows=len(self.y if self.groups is None else np.unique(self.groups)))
        return Contrast(self._pseudovalues[name], over=over, scale=POINTS, **options)

    def against(self, promise: Scores) -> dict[str, Contrast]:
        """Return each score that is defined minus the promised one, with the noise of both."""
        metrics = self._pseudovalues.drop(columns=_EXCESS).dropna(axis=1, how="all")
        return {metric: self.level(metric) - promise.level("saved", metric) for metric in metrics}

    def confusion_table(self) -> Table:
        codes, weights = range(len(self.classes)), self.weights / self.rounds
        counts = confusion_matrix(
            self.y, self.answers.predicted, labels=codes, sample_weight=weights
        )
        headers = distinct_names([f"Called {quote(label)}" for label in self.classes])
        frame = pd.DataFrame(counts, columns=headers)
        frame.insert(0, "True class", list(map(str, self.classes)))
        with np.errstate(invalid="ignore"):
            frame["Recall, %"] = 100 * counts.diagonal() / counts.sum(axis=1)
            frame["Precision, %"] = 100 * counts.diagonal() / counts.sum(axis=0)
        formats = dict.fromkeys(headers, ".0f") | {"Recall, %": ".1f", "Precision, %": ".1f"}
        return Table(frame, formats)

    def thresholds_table(self, own: float) -> Table:
        """``own`` is the saved model's threshold."""
        found = self._quantiles(1 - np.array(_FLAGGED_SHARES))
        thresholds = sorted(
            {own, 0.5, *(float(f"{each:.2g}") for each in found if 0 < each < 0.995)}
        )
        flagged = self.chances > np.array(thresholds)[::-1, None]
        percents = 100 * self.weights / self.weights.sum()
        hits = (flagged & self.wanted) @ percents
        with np.errstate(invalid="ignore"):
            frame = pd.DataFrame(
                {
                    "Threshold": thresholds[::-1],
                    "Rows flagged, %": flagged @ percents,
                    "Recall, %": 100 * hits / (self.wanted @ percents),
                    "Precision, %": 100 * hits / (flagged @ percents),
                    "Accuracy, %": (flagged == self.wanted) @ percents,
                }
            )
        if self.goal.cost:
            missed, alarms = self.wanted @ percents - hits, flagged @ percents - hits
            frame["Cost per row"] = (self.goal.cost * missed + alarms) / 100
        bold = pd.DataFrame(dict.fromkeys(frame, frame["Threshold"] == own))
        return Table(frame, {"Threshold": ".3g", "Cost per row": ".3f"}, ".1f", bold)

    def curves(self) -> Figure:
        figure, (roc, precise, calibrated) = new_figure(1, 3, height=3.1)
        wanted, chances, weights = self.wanted, self.chances, self.weights
        false_alarms, recall, _ = roc_curve(wanted, chances, sample_weight=weights)
        roc.plot(100 * false_alarms, 100 * recall)
        roc.plot([0, 100], [0, 100], ":", color=GREY)
        roc.set(title="ROC", xlabel="Other rows flagged, %", ylabel="Recall, %")
        precision, recall, _ = precision_recall_curve(wanted, chances, sample_weight=weights)
        precise.plot(100 * recall[:-1], 100 * precision[:-1], drawstyle="steps-post")
        precise.axhline(100 * self.share(wanted), color=GREY, linestyle=":")
        precise.set(title="Precision and recall", xlabel="Recall, %", ylabel="Precision, %")
        precise.set_ylim(0, 103)
        bins = int(np.clip(len(wanted) // (30 * self.rounds), 2, 10))
        places = np.searchsorted(self._quantiles(np.arange(1, bins) / bins), chances)
        sums = pd.DataFrame({"stated": chances, "seen": wanted, "all": 1}).mul(weights, axis=0)
        stated, observed, sizes = sums.groupby(places).sum().to_numpy(float).T
        stated, observed = stated / sizes, observed / sizes
        calibrated.plot(100 * stated, 100 * observed, "o-")
        top = 100 * max(observed.max(), stated.max())
        calibrated.plot([0, top], [0, top], ":", color=GREY)
        calibrated.set(title="Calibration", xlabel="Chance stated, %", ylabel="Share seen, %")
        return few_ticks(figure)


def on_holdout(model: Model, goal: Goal, holdout: Holdout) -> Performance:
    rows, classes, notes = holdout.rows, pd.Index(model.classes, dtype=object), list[str]()
    with noting_warnings(notes):
        answers = goal.answers(model.predict_proba(rows.X), slice(None), rows.y, rows.weights)
        answers = answers._replace(predicted=classes.get_indexer(model.predict(rows.X)))
    warnings = [note.replace("Warning: ", "In the test file, ", 1) for note in notes]
    return Performance(answers, model.classes, goal, 1, rows.groups, warnings + holdout.warnings)
