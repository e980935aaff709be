"""The two models that may be saved: the formula, and logistic regression."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from evoprep.advise.constraints import Constraints
from evoprep.advise.features import Features
from evoprep.advise.goal import Goal
from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.estimators.classifier.linear import fit_linear
from evoprep.models.features import Feature
from evoprep.models.formula import FormulaModel
from evoprep.models.model import Model

# These values of scikit-learn's C go from its default outwards, so that a tie keeps the default.
PENALTIES = (1.0, 0.1, 0.01, 10.0)


@dataclass(eq=False, repr=False)
class Formula(ClassifierMixin, BaseEstimator):
    """GPClassifier on a raw table. ``by_terms_`` has its formula of each size."""

    budget: Mapping[str, int]
    constraints: Constraints = field(default_factory=Constraints)
    directions: dict[str, int] | None = None
    random_state: Any = None

    def fit(self, X: pd.DataFrame, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        self.classifier_ = GPClassifier(
            self.budget["population"],
            self.budget["generations"],
            random_state=self.random_state,
            monotonic_cst=self.directions,
            additive=self.constraints.additive,
            # With any limit, the fit also finds its best model of each smaller number of columns.
            max_features=self.constraints.columns or X.shape[1],
        ).fit(X, y, sample_weight, groups)
        self.classes_, self.by_terms_ = self.classifier_.classes_, self._by_terms(self.classifier_)
        longest = [*self.by_terms_.values()][-1]
        # The saved model gets its ranges and importances at the end, from all rows.
        self.model_ = replace(
            self.classifier_._saved(), formula=longest, ranges={}, importances=None
        )
        return self

    def _by_terms(self, whole: GPClassifier) -> dict[int, FormulaModel]:
        front = [*(whole.shortened(n).model_ for n in whole.front_["length"]), whole.model_]
        by_terms = {len(each.terms): each for each in front}
        most = min(self.constraints.terms or len(whole.model_.terms), len(whole.model_.terms))
        return {
            size: by_terms[size] for size in sorted(by_terms) if size <= max(most, min(by_terms))
        }

    def by_columns(self, counts: Sequence[int]) -> list[FormulaModel]:
        narrower = map(self.classifier_.narrowed, counts)
        if self.constraints.terms:
            return [[*self._by_terms(each).values()][-1] for each in narrower]
        return [each.model_ for each in narrower]

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.model_.predict_proba(X)


@dataclass(eq=False, repr=False)
class Regression(ClassifierMixin, BaseEstimator):
    """Logistic regression on numbers. Constraints need a frame that ``Features`` has labelled."""

    penalty: float = 1.0
    columns: int | None = None
    directions: dict[str, int] | None = None

    def fit(self, X: Any, y: np.ndarray, sample_weight: Any = None) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        labels = pd.DataFrame(X).columns
        features = [f if isinstance(f, Feature) else Feature(str(f), "number") for f in labels]
        fit = partial(fit_linear, C=self.penalty, monotonic_cst=self.directions)
        self.by_columns = partial(fit, np.asarray(X, float), codes, features, weights=sample_weight)
        (self.formula_,) = self.by_columns([self.columns])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.formula_.probabilities(np.asarray(X, float))

    def saved(self, encoding: Features) -> Model:
        schema, features = encoding.schema_, encoding.features_
        return Model("", self.classes_.tolist(), schema, features, "logistic", self.formula_)


def weighted_back(formula: FormulaModel, classes: Any, goal: Goal) -> FormulaModel:
    """Move the intercepts of a fit to a sample, so that its probabilities suit the whole table."""
    if not goal.factors:
        return formula
    shifts, weights = np.log(np.take(goal.factors, classes)), formula.weights.copy()
    weights[:, -1] += np.diff(shifts) if len(weights) == 1 else shifts
    return replace(formula, weights=weights)


def as_text(model: Model, formula: FormulaModel, goal: Goal) -> str:
    """Write a formula of the model's features. With two classes, it is about that of interest."""
    if goal.n_classes == 2 and goal.positive == 0:
        formula = replace(formula, weights=0 - formula.weights)
    return replace(model, formula=formula).formula_
