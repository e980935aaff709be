"""The question that is asked of a table: by which metric, and about which class."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.names import listing, quote

LOG_LOSS, AUC = "neg_log_loss", "roc_auc"
USUAL_METRICS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    AUC: "AUC",
    LOG_LOSS: "log loss",
}
# Clip probabilities, so that one confident mistake cannot dominate the log loss.
LEAST_PROBABILITY = 1e-3
_OF_PROBABILITIES = re.compile("roc_auc|average_precision|log_loss|brier|top_k")
_OF_LABELS = re.compile("accuracy|f1|precision|recall|jaccard|matthews|likelihood_ratio")
_THRESHOLDS = 25


class Answers(NamedTuple):
    """What a classifier says of some rows."""

    probabilities: np.ndarray  # It has a column for each class.
    predicted: np.ndarray

    def cut(self, cutoffs: Any) -> "Answers":
        """Predict the class whose probability is the largest multiple of its cutoff."""
        if cutoffs is None:
            return self
        return self._replace(predicted=(self.probabilities / cutoffs).argmax(axis=1))

    def at(self, rows: np.ndarray) -> "Answers":
        return Answers(self.probabilities[rows], self.predicted[rows])


def joined(parts: list[Answers]) -> Answers:
    return Answers(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Goal:
    n_classes: int
    positive: int  # The code of the class of interest.
    metric: str | None = None  # The scorer that the user named, if any.

    @property
    def chooses_by(self) -> str:
        """The metric by which candidates are validated."""
        return self.metric or LOG_LOSS

    @property
    def compares_by(self) -> str:
        """The metric in which the report states differences.

        It is not log loss, which is hard to picture. With many classes every AUC is close to 1.
        """
        return self.metric or (AUC if self.n_classes == 2 else "balanced_accuracy")

    @property
    def metrics(self) -> dict[str, str]:
        """The scorers that the report shows, each with its name in words."""
        if self.metric is None or self.metric in USUAL_METRICS:
            return USUAL_METRICS
        return {self.metric: self.metric.removeprefix("neg_").replace("_", " ")} | USUAL_METRICS

    @property
    def needs_threshold(self) -> bool:
        return self.metric is not None and not _OF_PROBABILITIES.search(self.metric)

    def answers(self, chances: np.ndarray, classes: np.ndarray) -> Answers:
        """``chances`` are those of the ``classes`` that a model knows. The others get 0."""
        probabilities = np.zeros((len(chances), self.n_classes))
        probabilities[:, classes] = chances
        return Answers(probabilities, probabilities.argmax(axis=1))

    def scores(self, answers: Answers, y: np.ndarray) -> dict[str, float]:
        return {metric: self.score(metric, answers, y) for metric in self.metrics}

    def score(self, metric: str, answers: Answers, y: np.ndarray) -> float:
        """Return a score, of which more is better, or NaN if the rows lack a class that it needs.

        The commonest metrics are computed here, since tuning a threshold asks for hundreds of
        scores, and scikit-learn's scorers spend most of their time on checks.
        """
        probabilities, predicted = answers
        present = np.unique(y)
        if metric == "accuracy":
            return float(np.mean(predicted == y))
        if metric == "balanced_accuracy":
            return float(np.mean([np.mean(predicted[y == code] == code) for code in present]))
        if metric == LOG_LOSS:
            own = probabilities[np.arange(len(y)), y]
            return float(np.log(own.clip(LEAST_PROBABILITY)).mean())
        if metric == AUC:
            areas = [_area(probabilities[:, code], y == code) for code in present]
            return float(np.mean(areas))
        if metric == "f1" and self.n_classes == 2:
            called, wanted = predicted == self.positive, y == self.positive
            return 2 * np.sum(called & wanted) / max(called.sum() + wanted.sum(), 1)
        return self._by_scorer(metric, answers, y)

    def _by_scorer(self, metric: str, answers: Answers, y: np.ndarray) -> float:
        # The command checks a table before any job starts, and should not wait for scikit-learn.
        from evoprep.experiment.predictions import score

        probabilities, predicted = answers
        # Scorers take class 1 for the class of interest.
        if self.n_classes == 2 and self.positive == 0:
            probabilities, predicted, y = probabilities[:, ::-1], 1 - predicted, 1 - y
        responses = {"predict": predicted, "predict_proba": probabilities}
        try:
            return score({"truth": y, "classes": np.arange(self.n_classes), **responses}, metric)
        except ValueError:
            return np.nan

    def cutoffs(self, answers: Answers, y: np.ndarray) -> list[float] | None:
        """Return the cutoffs that score best on held-out answers, if the metric needs any.

        With two classes they are a threshold and the rest to 1. With more, they run from all
        equal to the classes' shares, which favours rare classes most.
        """
        if not self.needs_threshold:
            return None
        if self.n_classes == 2:
            of_second = answers.probabilities[:, 1]
            levels = np.linspace(0.02, 0.98, _THRESHOLDS)
            pools = (of_second, of_second[y == self.positive])
            found = [np.quantile(pool, levels) for pool in pools if len(pool)]
            thresholds = np.concatenate([[0.5], *found]).clip(1e-6, 1 - 1e-6)
            distinct = {float(f"{threshold:.6g}") for threshold in thresholds}
            options = [np.array([1 - t, t]) for t in sorted(distinct, key=lambda t: abs(t - 0.5))]
        else:
            sizes = np.bincount(y, minlength=self.n_classes) + 1.0
            options = [sizes**power / (sizes**power).sum() for power in np.linspace(0, 1, 5)]
        scores = [self.score(self.chooses_by, answers.cut(option), y) for option in options]
        return options[first_best(scores)].tolist()


def first_best(scores: Any) -> int:
    """Return the position of the highest score that is not NaN; of equals, the first."""
    return int(np.argmax(np.nan_to_num(scores, nan=-np.inf)))


def _area(probabilities: np.ndarray, members: np.ndarray) -> float:
    """The share of the pairs of a member and another row in which the member is ranked higher."""
    own, others = probabilities[members], np.sort(probabilities[~members])
    wins = sum(np.searchsorted(others, own, side).sum() for side in ("left", "right")) / 2
    return wins / (len(own) * len(others)) if len(others) else np.nan


def checked_metric(name: str, n_classes: int) -> str:
    """Return a scorer's name, or refuse one that cannot score so many classes."""
    from sklearn.metrics import get_scorer_names

    known = [n for n in get_scorer_names() if _OF_LABELS.search(n) or _OF_PROBABILITIES.search(n)]
    spelled = re.sub(r"[- ]", "_", name.strip().lower())
    metric = {"auc": AUC, "log_loss": LOG_LOSS}.get(spelled, spelled)
    goal, y = Goal(n_classes, 1), np.arange(3 * n_classes) % n_classes
    predicted = np.append(np.roll(y[:n_classes], 1), y[n_classes:])
    answers = Answers((np.eye(n_classes)[predicted] + 1) / (n_classes + 1), predicted)
    if metric in known and not np.isnan(goal.score(metric, answers, y)):
        return metric
    fitting = [each for each in known if not np.isnan(goal.score(each, answers, y))]
    nearest = [each for each in fitting if each.startswith(metric)][:3]
    nearest = nearest or get_close_matches(metric, fitting, n=1, cutoff=0.5) or list(USUAL_METRICS)
    problem = (
        f"cannot score {n_classes} classes" if metric in known else "is not a scorer of classes"
    )
    raise InputError(f"The metric {quote(name)} {problem}; try {listing(nearest)}.")
