"""The advice as one estimator, which leaves out leaks and chooses model, threshold and columns.

Cross-validating it gives the promised scores, and fitting it on all rows gives the saved model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from evoprep.advise.candidates import PENALTIES, Formula, Regression, weighted_back
from evoprep.advise.constraints import Constraints
from evoprep.advise.features import Features
from evoprep.advise.goal import LOG_LOSS, NOTICEABLE, Answers, Goal
from evoprep.advise.leaks import PERFECT, left_out, suspects
from evoprep.advise.problem import SMALLEST_CLASS
from evoprep.advise.subsets import ColumnSearch
from evoprep.advise.validation import Validation, best_of, held_out, inner_folds
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.scalings import fit_scaling
from evoprep.experiment.method import Method
from evoprep.models.model import Model

USUAL_SCALING = "zscore"
# These keys of the config's `advise` are all that the procedure reads.
SETTINGS = ("folds", "max_rows", "max_features", "formula", "subset")
# By Akaike's rule, a weight flatters the summed training loss by 1. That of a term which was picked
# from many does so by several times as much.
_OPTIMISM = 4

# Why a model was chosen. The report has a sentence for each.
Reason = Literal[
    "asked for", "too few rows", "formula far ahead", "logistic ahead", "logistic not ahead"
]


def sample_rows(dataset: Dataset, settings: Mapping[str, Any], seed: int) -> np.ndarray:
    """Return the rows that choices are made on. Rare classes keep theirs, and can be split."""
    least = max(settings["folds"], SMALLEST_CLASS)
    return dataset.sample(settings["max_rows"], seed, rare=True, least=least)


@dataclass(eq=False, repr=False)
class Procedure(ClassifierMixin, BaseEstimator):
    """Choose in inner folds of a raw table with class codes, and then fit the choice to all rows.

    It never reads the columns in ``exclude``, and takes none of those in ``keep`` for a leak.

    Attributes
    ----------
    usable_ : list of str
        The other columns, but for those that give the outcome away in these rows.
    validations_, candidates_, models_, goals_ : dict
        For "formula" and "logistic", what the inner folds showed, the fit afterwards and its model,
        and the goal that weights that fit's rows. Both obey the ``constraints``.
    reason_ : str
        Which rule chose between the two.
    columns_ : list of str
        The columns to keep: the model's, and any that a forest needs beside them.
    model_ : Model
        The chosen model, which makes all predictions, and prepares the kept columns.
    """

    goal: Goal
    settings: Mapping[str, Any]
    constraints: Constraints = field(default_factory=Constraints)
    random_state: Any = None
    keep: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def fit(
        self, X: Any, y: Any, groups: Any = None, times: Any = None, sample_weight: Any = None
    ) -> Self:
        settings, seed, constraints = self.settings, self.random_state, self.constraints
        dataset = Dataset("training", X, y, {}, groups, times, sample_weight)
        sample = dataset.subset(sample_rows(dataset, settings, seed))
        goal = self.goal.on_sample(y, sample.y)
        found = suspects(sample, settings["max_features"], seed, least=PERFECT)
        unusable = {*left_out(found, sample.X, self.keep), *self.exclude}
        self.usable_ = [name for name in X if name not in unusable]
        features = Features(settings["max_features"], labelled=True)
        encoded = features.fit_transform(sample.X[self.usable_], sample.y)
        screened = list(features.columns_)

        directions = constraints.directions(goal, screened)
        raw, numbers = replace(sample, X=sample.X[screened]), replace(sample, X=encoded)
        inner = inner_folds(raw, seed)
        regressions = [Regression(each, constraints.columns, directions) for each in PENALTIES]
        # An encoding that has learnt from the classes must be learnt anew in each fold.
        steps = (Method("features", features),) if features.has_chosen_ else ()
        folds = inner if steps else numbers.with_splits(inner.splits)
        logistic = best_of(held_out(regressions, folds, goal, seed, steps), goal)
        regression = regressions[logistic.best].fit(encoded, sample.y, sample.weights)
        formula = Formula(settings["formula"], constraints, directions, seed)
        formula.fit(raw.X, raw.y, raw.groups, raw.weights)
        self.candidates_: dict[str, Any] = {"formula": formula, "logistic": regression}
        self.validations_ = {"formula": Validation(goal), "logistic": logistic}
        self.reason_, chosen = self._choose(inner)

        # The other candidate serves only as a comparison, for which the sample is enough.
        self.goals_ = dict.fromkeys(self.candidates_, goal) | {chosen: self.goal}
        if len(sample.y) < len(y) and chosen == "formula":
            formula.fit(X[screened], y, groups, sample_weight)
        elif len(sample.y) < len(y):
            regression.fit(features.transform(X), y, sample_weight)
        self.models_ = {"formula": formula.model_, "logistic": regression.saved(features)}

        model = self.models_[chosen]
        search = ColumnSearch(numbers, goal, settings["subset"], seed)
        is_settled = constraints.columns and model.columns
        needed = [] if is_settled else search.needed_beside(model.columns)
        self.columns_ = [name for name in screened if name in {*model.columns, *needed}]
        self.classes_, self.model_ = model.classes_, self._finished(model, X)
        return self

    def _choose(self, inner: Dataset) -> tuple[Reason, str]:
        """Try the formula in the inner folds, but only in as many as can change anything."""
        formula, logistic = self.candidates_["formula"], self.validations_["logistic"]
        goal, folds = logistic.goal, list[Answers]()
        asked = self.constraints.model or ("formula" if self.constraints.terms else None)
        is_clear = not asked and _is_far_ahead(formula, inner, logistic)
        is_open = not (asked or is_clear)
        for name, theirs in zip(inner.splits, logistic.by_fold(goal.chooses_by), strict=True):
            if is_open or goal.needs_threshold:
                fold = inner.with_splits({name: inner.splits[name]})
                folds += held_out([formula], fold, goal, self.random_state)[0]
                is_open &= theirs > goal.score(goal.chooses_by, goal.decided(folds[-1]))
        self.validations_["formula"] = ours = best_of([folds], goal)
        if asked:
            return "asked for", asked
        reason = "formula far ahead" if is_clear else choose_model(ours, logistic)
        return reason, "logistic" if reason == "logistic ahead" else "formula"

    def _finished(self, model: Model, X: pd.DataFrame) -> Model:
        """Give the model the table's own shares, its threshold, and the columns to prepare."""
        formula = weighted_back(model.formula, model.classes, self.goal)
        model = replace(model, formula=formula, schema=model.schema.select(self.columns_))
        if cutoffs := self.validations_[model.approach].cutoffs or self.goal.cost_cutoffs:
            model = replace(model, cutoffs=[cutoffs[code] for code in model.classes_])
        return model.with_preparation(X, partial(fit_scaling, method=USUAL_SCALING))

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.model_.predict(X)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.model_.predict_proba(X)


def _is_far_ahead(formula: Formula, rows: Dataset, logistic: Validation) -> bool:
    """Tell whether the formula's training loss, with a charge for its terms, settles the choice."""
    goal = logistic.goal
    if goal.chooses_by != LOG_LOSS or not logistic.folds:
        return False
    answers = goal.answers(formula.predict_proba(rows.X), formula.classes_, rows.y, rows.weights)
    charge = _OPTIMISM * formula.model_.formula.weights.size / rows.independent_rows().sum()
    return goal.score(LOG_LOSS, goal.decided(answers)) - charge > logistic.summary["validation"]


def choose_model(formula: Validation, logistic: Validation) -> Reason:
    """Logistic regression must lead in every inner fold, and on average by enough to notice."""
    if len(logistic.folds) < 2:
        return "too few rows"
    if len(formula.folds) < len(logistic.folds):
        return "logistic not ahead"
    metrics = logistic.goal.chooses_by, logistic.goal.compares_by
    steady, size = (pd.Series(logistic.by_fold(each) - formula.by_fold(each)) for each in metrics)
    is_ahead = (steady > 0).all() and size.mean() > NOTICEABLE
    return "logistic ahead" if is_ahead else "logistic not ahead"
