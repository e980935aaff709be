"""A formula short enough to read."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from evoprep.advise.runs import Approach, Settings, held_out_answers, tuned
from evoprep.advise.splits import Training
from evoprep.advise.tuning import Tuned
from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.models.plain import probabilities


@dataclass(eq=False, repr=False)
class Formula(ClassifierMixin, BaseEstimator):
    """GPClassifier, cut to ``terms`` if given. ``by_terms_`` has its formula of each size."""

    budget: Settings
    terms: int | None
    random_state: int | None = None

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        budget = self.budget["population"], self.budget["generations"]
        whole = GPClassifier(*budget, random_state=self.random_state).fit(X, y)
        front = map(whole.shortened, whole.front_["length"])
        by_terms = {len(each.model_.terms): each for each in front}
        most = max(self.terms or max(by_terms), min(by_terms))
        self.by_terms_ = {size: by_terms[size] for size in sorted(by_terms) if size <= most}
        self.chosen_ = self.by_terms_[max(self.by_terms_)] if self.terms else whole
        self.classes_ = whole.classes_
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.chosen_.predict_proba(X)


def approaches(training: Training, settings: Settings) -> list[Approach]:
    formula = Formula(settings["formula"], settings.get("terms"))
    method = tuned("formula", training, formula, folds=1)
    return [Approach(method, training.raw, on_split=_with_shorter_ones)]


def _with_shorter_ones(fitted: Tuned, X: pd.DataFrame, y: np.ndarray) -> dict[str, Any]:
    goal, formula = fitted.goal, fitted.estimator_
    shorter, encoded = [], formula.chosen_._encoded(X)
    for size, each in formula.by_terms_.items():
        chances = probabilities(each.model_, encoded)
        answers = goal.answers(chances, each.classes_).cut(fitted.cutoffs_)
        scores = {metric: goal.score(metric, answers, y) for metric in goal.both}
        shorter.append({"terms": size, "columns": list(each._saved().columns), **scores})
    model = formula.chosen_._saved().to_dict()
    return held_out_answers(fitted, X, y) | {"shorter": shorter, "model": model}
