"""The classifiers that the advice tries. Each states probabilities, which log loss needs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer

from evoprep.advise.features import Features
from evoprep.advise.goal import Goal
from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.experiment.baselines import BASELINES
from evoprep.gp.programs import variable
from evoprep.models.formula import FormulaModel
from evoprep.models.model import Model

NEIGHBOURS = 5
# These values of scikit-learn's C go from its default outwards, so that a tie keeps the default.
PENALTIES = (1.0, 0.1, 0.01, 10.0)


def logistic_regression(penalty: float = 1.0) -> Any:
    return clone(BASELINES["logistic"].estimator).set_params(logisticregression__C=penalty)


def ranks() -> Any:
    """Keep only the order of each feature's values, which trees lose in extreme units."""
    return QuantileTransformer(n_quantiles=100, subsample=None)


def calibrated(classifier: Any) -> Any:
    """Give probabilities to a classifier that has only scores, by logistic regression on them."""
    return make_pipeline(_DecisionScores(classifier), logistic_regression())


@dataclass(eq=False, repr=False)
class _DecisionScores(TransformerMixin, BaseEstimator):
    classifier: Any

    def fit(self, X: Any, y: np.ndarray) -> Self:
        self.classifier_ = clone(self.classifier).fit(X, y)
        return self

    def transform(self, X: Any) -> np.ndarray:
        return self.classifier_.decision_function(X).reshape(len(X), -1)


class Neighbours(ClassifierMixin, BaseEstimator):
    """Nearest neighbours with one more vote, shared by the classes, so that no chance is zero."""

    def fit(self, X: Any, y: np.ndarray) -> Self:
        self.neighbours_ = KNeighborsClassifier(min(NEIGHBOURS, len(y))).fit(X, y)
        self.classes_, self.sizes_ = np.unique(y, return_counts=True)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        count = self.neighbours_.n_neighbors
        votes = count * self.neighbours_.predict_proba(X) + self.sizes_ / self.sizes_.sum()
        return votes / (count + 1)


@dataclass(eq=False, repr=False)
class Formula(ClassifierMixin, BaseEstimator):
    """GPClassifier, cut to ``terms`` if given. ``by_terms_`` has its formula of each size."""

    budget: Mapping[str, int]
    terms: int | None = None
    random_state: Any = None

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: Any = None) -> Self:
        budget = self.budget["population"], self.budget["generations"]
        whole = GPClassifier(*budget, random_state=self.random_state).fit(X, y, groups=groups)
        front = map(whole.shortened, whole.front_["length"])
        by_terms = {len(each.model_.terms): each._saved() for each in front}
        most = max(self.terms or max(by_terms), min(by_terms))
        self.by_terms_ = {size: by_terms[size] for size in sorted(by_terms) if size <= most}
        self.model_ = self.by_terms_[max(self.by_terms_)] if self.terms else whole._saved()
        self.classes_ = whole.classes_
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.model_.predict_proba(X)

    def shorter(self, X: pd.DataFrame, y: np.ndarray, goal: Goal, cutoffs: Any) -> list[Any]:
        """Describe the formula of each size by its columns and its scores on these rows."""
        encoded, described = self.model_.encoded(X, self.model_.schema.columns), []
        for size, each in self.by_terms_.items():
            stated = goal.answers(each.formula.probabilities(encoded), self.classes_)
            answers = goal.decided(stated, cutoffs)
            scores = {m: goal.score(m, answers, y) for m in (goal.chooses_by, goal.compares_by)}
            described.append({"terms": size, "columns": each.columns, **scores})
        return described


def weighted_back(model: Model, goal: Goal) -> Model:
    """Move the intercepts of a fit to a sample, so that its probabilities suit the whole table."""
    if not goal.weights:
        return model
    shifts, weights = np.log(goal.row_weights(model.classes_)), model.formula.weights.copy()
    weights[:, -1] += np.diff(shifts) if len(weights) == 1 else shifts
    return replace(model, formula=replace(model.formula, weights=weights))


def cut_to(terms: float, by_split: Iterable[list[Any]]) -> pd.DataFrame:
    """Of what ``Formula.shorter`` said in each split, take the longest within so many terms."""
    within = ([each[0], *(one for one in each if one["terms"] <= terms)] for each in by_split)
    return pd.DataFrame(formulas[-1] for formulas in within)


@dataclass(eq=False, repr=False)
class Logistic(BaseEstimator):
    """scikit-learn's logistic regression of a raw table, as a ``model_`` that can be saved."""

    max_features: int
    penalty: float = 1.0

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: Any = None) -> Self:
        features = Features(self.max_features)
        encoded = features.fit_transform(X, y).to_numpy()
        scaler, regression = logistic_regression(self.penalty).fit(encoded, y)
        slopes = regression.coef_ / scaler.scale_
        weights = np.column_stack([slopes, regression.intercept_ - slopes @ scaler.mean_])
        formula = FormulaModel([variable(at) for at in range(encoded.shape[1])], weights)
        classes = regression.classes_.tolist()
        self.model_ = Model("", classes, features.schema_, features.features_, "logistic", formula)
        return self
