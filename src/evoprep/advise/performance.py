"""Where the saved model is right and wrong, on rows that did not shape it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, precision_recall_curve, roc_curve

from evoprep.advise.goal import Answers, Goal
from evoprep.advise.plan import options_for_test
from evoprep.advise.prediction import noting_warnings, read_for
from evoprep.advise.problem import Problem
from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.core.names import count, distinct_names, listing, quote
from evoprep.models.model import Model
from evoprep.report.style import GREY, new_figure
from evoprep.report.tables import Table

_FLAGGED_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7)


@dataclass(frozen=True)
class Performance:
    answers: Answers
    y: np.ndarray
    classes: list[str | int]
    goal: Goal
    rounds: int = 1  # How often each row was scored.
    warnings: list[str] = field(default_factory=list)

    @property
    def chances(self) -> np.ndarray:
        return self.answers.probabilities[:, self.goal.positive]

    @property
    def wanted(self) -> np.ndarray:
        return self.y == self.goal.positive

    @property
    def flagged(self) -> np.ndarray:
        return self.answers.predicted == self.goal.positive

    def found_in_top(self, share: float) -> float:
        """Return the share of the class of interest among that share of the highest chances."""
        ranks = pd.Series(-self.chances).rank(method="first").to_numpy()
        return self.wanted[ranks <= share * len(ranks)].sum() / max(self.wanted.sum(), 1)

    def confusion_table(self) -> Table:
        codes = range(len(self.classes))
        counts = confusion_matrix(self.y, self.answers.predicted, labels=codes) / self.rounds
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
        found = np.quantile(self.chances, 1 - np.array(_FLAGGED_SHARES))
        thresholds = sorted(
            {own, 0.5, *(float(f"{each:.2g}") for each in found if 0 < each < 0.995)}
        )
        flagged = self.chances > np.array(thresholds)[::-1, None]
        hits = (flagged & self.wanted).sum(axis=1)
        with np.errstate(invalid="ignore"):
            frame = pd.DataFrame(
                {
                    "Threshold": thresholds[::-1],
                    "Rows flagged, %": 100 * flagged.mean(axis=1),
                    "Recall, %": 100 * hits / self.wanted.sum(),
                    "Precision, %": 100 * hits / flagged.sum(axis=1),
                    "Accuracy, %": 100 * (flagged == self.wanted).mean(axis=1),
                }
            )
        bold = pd.DataFrame(dict.fromkeys(frame, frame["Threshold"] == own))
        return Table(frame, {"Threshold": ".3g"}, ".1f", bold)

    def curves(self) -> Figure:
        figure, (roc, precise, calibrated) = new_figure(1, 3, height=3.1)
        wanted, chances = self.wanted, self.chances
        false_alarms, recall, _ = roc_curve(wanted, chances)
        roc.plot(100 * false_alarms, 100 * recall)
        roc.plot([0, 100], [0, 100], ":", color=GREY)
        roc.set(title="ROC", xlabel="Other rows flagged, %", ylabel="Recall, %")
        precision, recall, _ = precision_recall_curve(wanted, chances)
        precise.plot(100 * recall[:-1], 100 * precision[:-1], drawstyle="steps-post")
        precise.axhline(100 * wanted.mean(), color=GREY, linestyle=":")
        precise.set(title="Precision and recall", xlabel="Recall, %", ylabel="Precision, %")
        precise.set_ylim(0, 103)
        bins = int(np.clip(len(wanted) // (30 * self.rounds), 2, 10))
        observed, stated = calibration_curve(wanted, chances, n_bins=bins, strategy="quantile")
        calibrated.plot(100 * stated, 100 * observed, "o-")
        top = 100 * max(observed.max(), stated.max())
        calibrated.plot([0, top], [0, top], ":", color=GREY)
        calibrated.set(title="Calibration", xlabel="Chance stated, %", ylabel="Share seen, %")
        return figure


def on_test_file(model: Model, problem: Problem, path: PathLike) -> Performance:
    rows = read_for(model, model.columns, path, options_for_test(problem.options), labelled=True)
    labels, classes = pd.Series(rows.labels), pd.Index(model.classes, dtype=object)
    y = classes.get_indexer(labels)
    if not (known := y >= 0).any():
        raise InputError(f"No row of the test file has one of the classes {listing(classes)}.")
    notes: list[str] = []
    with noting_warnings(notes):
        table = rows.features[known]
        answers = Answers(model.predict_proba(table), classes.get_indexer(model.predict(table)))
    warnings = [note.replace("Warning: ", "In the test file, ", 1) for note in notes]
    if not known.all():
        warnings.append(
            f"Left out {count(np.sum(~known), 'test row')} whose {quote(model.target)} is none "
            f"of the model's classes: {listing(labels[~known].fillna('').unique())}."
        )
    return Performance(answers, y[known], model.classes, problem.goal, warnings=warnings)
