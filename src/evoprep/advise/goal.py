"""The question that is asked of a table: by which metric, at what cost, and about which class."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, NamedTuple, Self

import numpy as np

from evoprep.core.errors import InputError
from evoprep.core.names import listing, quote

LOG_LOSS, AUC, COST = "neg_log_loss", "roc_auc", "neg_cost"
USUAL_METRICS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy",
    AUC: "AUC",
    LOG_LOSS: "log loss",
}
# Clip probabilities, so that one confident mistake cannot dominate the log loss.
LEAST_PROBABILITY = 1e-3
NOTICEABLE = 0.005  # No choice turns on a smaller difference in a score.
_OF_PROBABILITIES = re.compile("roc_auc|average_precision|log_loss|brier|top_k")
_OF_LABELS = re.compile("accuracy|f1|precision|recall|jaccard|matthews|likelihood_ratio")
_THRESHOLDS = 25


class Answers(NamedTuple):
    """What a classifier says of some rows, with their true classes and how much each counts."""

    probabilities: np.ndarray  # It has a column for each class.
    predicted: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    def at(self, rows: np.ndarray) -> "Answers":
        return Answers(*(each[rows] for each in self))


def pooled(parts: Iterable[Answers]) -> Answers:
    return Answers(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(frozen=True)
class Goal:
    n_classes: int
    positive: int  # The code of the class of interest.
    metric: str | None = None  # The scorer that the user named, if any.
    cost: float | None = None  # What a missed case costs, in false alarms.
    # In a sample, how many of the table's rows one row of each class stands for.
    factors: tuple[float, ...] | None = None

    def on_sample(self, y: np.ndarray, sampled: np.ndarray) -> Self:
        """Return the goal for a sample of these labels, in which classes may have other shares."""
        if len(sampled) == len(y):
            return self
        sizes = [np.bincount(each, minlength=self.n_classes).clip(1) for each in (y, sampled)]
        return replace(self, factors=tuple((sizes[0] / sizes[1] * (self.factors or 1)).tolist()))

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
        usual = USUAL_METRICS | ({COST: "cost per row"} if self.cost else {})
        if self.metric is None or self.metric in usual:
            return usual
        return {self.metric: self.metric.removeprefix("neg_").replace("_", " ")} | usual

    @property
    def needs_threshold(self) -> bool:
        return self.metric is not None and not _OF_PROBABILITIES.search(self.metric)

    @property
    def cost_cutoffs(self) -> list[float] | None:
        """Flag a row where missing it would cost more, on average, than a false alarm."""
        if not self.cost:
            return None
        threshold = 1 / (1 + self.cost)
        return [1 - threshold, threshold] if self.positive else [threshold, 1 - threshold]

    def answers(self, chances: np.ndarray, classes: Any, y: np.ndarray, weights: Any) -> Answers:
        """``chances`` are those of the ``classes`` that a model knows. The others get 0."""
        probabilities = np.zeros((len(chances), self.n_classes))
        probabilities[:, classes] = chances
        factors = np.take(self.factors, y) if self.factors else np.ones(len(y))
        weights = factors if weights is None else factors * weights
        return Answers(probabilities, probabilities.argmax(axis=1), y, weights)

    def decided(self, answers: Answers, cutoffs: Any = None) -> Answers:
        """Weight a classifier's probabilities back to the table's shares, and pick the classes.

        With ``cutoffs``, a row gets the class whose probability is the largest multiple of its own.
        """
        probabilities = answers.probabilities
        if self.factors:
            probabilities = probabilities * self.factors
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        predicted = (probabilities / (cutoffs or self.cost_cutoffs or 1)).argmax(axis=1)
        return answers._replace(probabilities=probabilities, predicted=predicted)

    def scores(self, answers: Answers) -> dict[str, float]:
        return {metric: self.score(metric, answers) for metric in self.metrics}

    def score(self, metric: str, answers: Answers) -> float:
        """Return a score, of which more is better, or NaN if the rows lack a class that it needs.

        The commonest metrics are computed here, since tuning a threshold asks for hundreds of
        scores, and scikit-learn's scorers spend most of their time on checks.
        """
        probabilities, predicted, y, weights = answers
        totals, shares = np.bincount(y, weights), weights / weights.sum()
        present = np.flatnonzero(totals)
        called, wanted = predicted == self.positive, y == self.positive
        if metric == "accuracy":
            return float(np.average(predicted == y, weights=weights))
        if metric == "balanced_accuracy":
            right = np.bincount(y, weights * (predicted == y))
            return float(np.mean(right[present] / totals[present]))
        if metric == LOG_LOSS:
            # The bound must stay well below the share of a very rare class.
            least = np.minimum(LEAST_PROBABILITY, totals / totals.sum() / 10)
            own = np.maximum(probabilities[np.arange(len(y)), y], least[y])
            return float(np.average(np.log(own), weights=weights))
        if metric == AUC:
            areas = [_area(probabilities[:, code], y == code, weights) for code in present]
            return float(np.mean(areas))
        if metric == COST:
            return -float(
                shares[called & ~wanted].sum() + self.cost * shares[wanted & ~called].sum()
            )
        if metric == "f1" and self.n_classes == 2:
            hits = shares[called & wanted].sum()
            return hits and 2 * hits / (shares[called].sum() + shares[wanted].sum())
        return self._by_scorer(metric, answers)

    def _by_scorer(self, metric: str, answers: Answers) -> float:
        # The command checks a table before any job starts, and should not wait for scikit-learn.
        from evoprep.experiment.predictions import score

        probabilities, predicted, y, weights = answers
        # Scorers take class 1 for the class of interest.
        if self.n_classes == 2 and self.positive == 0:
            probabilities, predicted, y = probabilities[:, ::-1], 1 - predicted, 1 - y
        said = {"predict": predicted, "predict_proba": probabilities, "truth": y}
        try:
            # Likelihood ratios do not depend on the classes' shares, and take no weights.
            counted = None if "likelihood_ratio" in metric else weights
            return score(said | {"classes": np.arange(self.n_classes)}, metric, counted)
        except ValueError:
            return np.nan

    def cutoffs(self, answers: Answers) -> list[float] | None:
        """Return the cutoffs that score best on held-out answers, if the metric needs any.

        With two classes they are a threshold and the rest to 1. With more, they run from all
        equal to the classes' shares, which favours rare classes most.
        """
        if not self.needs_threshold:
            return None
        if self.n_classes == 2:
            of_second = self.decided(answers).probabilities[:, 1]
            levels = np.linspace(0.02, 0.98, _THRESHOLDS)
            pools = (of_second, of_second[answers.y == self.positive])
            found = [np.quantile(pool, levels) for pool in pools if len(pool)]
            thresholds = np.concatenate([[0.5], *found]).clip(1e-6, 1 - 1e-6)
            distinct = {float(f"{threshold:.6g}") for threshold in thresholds}
            options = [[1 - t, t] for t in sorted(distinct, key=lambda t: abs(t - 0.5))]
        else:
            sizes = np.bincount(answers.y, answers.weights, self.n_classes) + 1.0
            powers = (sizes**power for power in np.linspace(0, 1, 5))
            options = [(each / each.sum()).tolist() for each in powers]
        scores = [self.score(self.chooses_by, self.decided(answers, each)) for each in options]
        return options[first_best(scores)]


def first_best(scores: Any) -> int:
    """Return the position of the highest score that is not NaN; of equals, the first."""
    return int(np.argmax(np.nan_to_num(scores, nan=-np.inf)))


def _area(probabilities: np.ndarray, members: np.ndarray, weights: np.ndarray) -> float:
    """The share of the pairs of a member and another row in which the member is ranked higher."""
    own, others = probabilities[members], probabilities[~members]
    order = np.argsort(others)
    below = np.append(0, np.cumsum(weights[~members][order]))
    wins = [below[np.searchsorted(others[order], own, side)] for side in ("left", "right")]
    won = np.average(np.mean(wins, axis=0), weights=weights[members])
    return won / below[-1] if len(others) else np.nan


def checked_metric(name: str, n_classes: int) -> str:
    """Return a scorer's name, or refuse one that cannot score so many classes."""
    from sklearn.metrics import get_scorer_names

    known = [n for n in get_scorer_names() if _OF_LABELS.search(n) or _OF_PROBABILITIES.search(n)]
    spelled = re.sub(r"[- ]", "_", name.strip().lower())
    metric = {"auc": AUC, "log_loss": LOG_LOSS}.get(spelled, spelled)
    goal, y = Goal(n_classes, 1), np.arange(3 * n_classes) % n_classes
    predicted = np.append(np.roll(y[:n_classes], 1), y[n_classes:])
    chances = (np.eye(n_classes)[predicted] + 1) / (n_classes + 1)
    answers = Answers(chances, predicted, y, np.ones(len(y)))
    if metric in known and not np.isnan(goal.score(metric, answers)):
        return metric
    fitting = [each for each in known if not np.isnan(goal.score(each, answers))]
    nearest = [each for each in fitting if each.startswith(metric)][:3]
    nearest = nearest or get_close_matches(metric, fitting, n=1, cutoff=0.5) or list(USUAL_METRICS)
    problem = (
        f"cannot score {n_classes} classes" if metric in known else "is not a scorer of classes"
    )
    raise InputError(f"The metric {quote(name)} {problem}; try {listing(nearest)}.")
