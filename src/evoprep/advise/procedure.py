"""The advice as one estimator, which leaves out leaks and chooses columns, model and threshold.

Cross-validating it gives the promised scores, and fitting it on all rows gives the saved model.
"""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from evoprep.advise.classifiers import (
    PENALTIES,
    Formula,
    Logistic,
    cut_to,
    logistic_regression,
    weighted_back,
)
from evoprep.advise.features import Features, likeness, stand_ins
from evoprep.advise.goal import Goal
from evoprep.advise.leaks import PERFECT, left_out, suspects
from evoprep.advise.problem import SMALLEST_CLASS
from evoprep.advise.subsets import ForestSearch
from evoprep.advise.validation import INNER_FOLDS, inner_folds, pooled, validate
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.scalings import fit_scaling
from evoprep.experiment.contrast import Contrast, Splits
from evoprep.experiment.method import Fit, Method

USUAL_SCALING = "zscore"
# These keys of the config's `advise` are all that the procedure reads.
SETTINGS = ("folds", "max_rows", "max_features", "formula", "subset")
_NOTICEABLE = 0.005

# Why a model was chosen. The report has a sentence for each.
Reason = Literal["terms asked for", "too few rows", "logistic ahead", "logistic not ahead"]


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
    validations_, candidates_, goals_ : dict
        For "formula" and "logistic", what the inner folds showed, the fit afterwards, and the goal
        that weights that fit's rows.
    reason_ : str
        Which rule chose between the two.
    search_ : ForestSearch
        The search for columns that a forest needs beside those of the formulas.
    columns_ : list of str
        The columns to keep.
    model_ : Model
        The chosen model, which makes all predictions, and prepares the kept columns.
    """

    goal: Goal
    settings: Mapping[str, Any]
    terms: int | None = None
    random_state: Any = None
    keep: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: Any = None, times: Any = None) -> Self:
        settings, seed = self.settings, self.random_state
        dataset = Dataset("training", X, y, groups=groups, times=times)
        sample = dataset.subset(sample_rows(dataset, settings, seed))
        goal = self.goal.on_sample(y, sample.y)
        found = suspects(sample, settings["max_features"], seed, least=PERFECT)
        unusable = {*left_out(found, sample.X, self.keep), *self.exclude}
        self.usable_ = [name for name in X if name not in unusable]
        sample = replace(sample, X=sample.X[self.usable_])
        features = Features(settings["max_features"])
        encoded = features.fit_transform(sample.X, sample.y)
        inner = inner_folds(replace(sample, X=sample.X[list(features.columns_)]), seed)

        formula = Formula(settings["formula"], self.terms, seed)
        regressions = [logistic_regression(penalty) for penalty in PENALTIES]
        encoding = (Method("features", features),)
        self.validations_ = {
            "formula": validate([formula], inner, goal, seed, describe=partial(_shorter, goal)),
            "logistic": validate(regressions, inner, goal, seed, preparation=encoding),
        }
        ours, theirs = (self.validations_[name].by_fold() for name in ("formula", "logistic"))
        self.reason_ = "terms asked for" if self.terms else choose_model(ours, theirs, goal)
        chosen = "logistic" if self.reason_ == "logistic ahead" else "formula"

        self.search_ = ForestSearch(replace(goal, weights=None), settings["subset"], seed)
        self.search_.fit(encoded, sample.y, sample.groups)
        columns = {"formula": self._select(encoded, features), "logistic": list(features.columns_)}
        logistic = Logistic(settings["max_features"], PENALTIES[self.validations_["logistic"].best])
        self.candidates_: dict[str, Any] = {"formula": formula, "logistic": logistic}
        self.goals_ = dict.fromkeys(self.candidates_, goal) | {chosen: self.goal}
        for name, candidate in self.candidates_.items():
            # The other candidate serves only as a comparison, for which the sample is enough.
            rows = dataset if name == chosen else sample
            candidate.fit(rows.X[columns[name]], rows.y, rows.groups)

        model = weighted_back(self.candidates_[chosen].model_, self.goal)
        self.columns_, self.classes_ = columns[chosen], model.classes_
        if cutoffs := self.validations_[chosen].cutoffs:
            model = replace(model, cutoffs=[cutoffs[code] for code in model.classes_])
        self.model_ = model.with_preparation(X, partial(fit_scaling, method=USUAL_SCALING))
        return self

    def _select(self, encoded: pd.DataFrame, features: Features) -> list[str]:
        """Take the columns of most inner formulas, and add those that a forest needs."""
        shorter = [details["shorter"] for details in self.validations_["formula"].details]
        votes = without_idle_terms(shorter, self.goal) if shorter else [features.columns_]
        voted = chosen_by_most(votes, likeness(encoded, features.owners_))
        is_kept = np.isin(features.owners_, voted)
        is_kept[self.search_.needed_beside(np.flatnonzero(is_kept))] = True
        return list(dict.fromkeys(features.owners_[is_kept]))

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.model_.predict(X)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.model_.predict_proba(X)


def _shorter(goal: Goal, fit: Fit) -> dict[str, Any]:
    cutoffs = goal.cutoffs(*pooled([fit.predictions], goal))
    return {"shorter": fit.estimator.shorter(fit.X_test, fit.y_test, goal, cutoffs)}


def _leads(ours: pd.DataFrame, theirs: pd.DataFrame, goal: Goal) -> tuple[pd.Series, pd.Series]:
    """Return the mean lead over the inner folds by each deciding metric, and its standard error."""
    over, metrics = Splits(1 - 1 / INNER_FOLDS), [goal.chooses_by, goal.compares_by]
    leads = pd.Series({name: Contrast(ours[name] - theirs[name], over=over) for name in metrics})
    # Folds that agree exactly give no interval.
    errors = leads.map(lambda lead: lead.standard_error).fillna(0)
    return leads.map(lambda lead: lead.interval.estimate), errors


def choose_model(formula: pd.DataFrame, logistic: pd.DataFrame, goal: Goal) -> Reason:
    """Logistic regression must lead by a standard error, and by enough to notice."""
    if len(formula) < 2:
        return "too few rows"
    mean, error = _leads(logistic, formula, goal)
    is_ahead = (mean - error)[goal.chooses_by] > 0 and mean[goal.compares_by] > _NOTICEABLE
    return "logistic ahead" if is_ahead else "logistic not ahead"


def without_idle_terms(shorter: Sequence[Any], goal: Goal) -> list[list[str]]:
    """Return each fold's columns, once its formula is cut to the fewest terms that do as well.

    The cut must lose nothing on average, and too little to notice even a standard error lower.
    """
    whole = cut_to(math.inf, shorter)
    for terms in range(1, whole["terms"].max()):
        mean, error = _leads(cut := cut_to(terms, shorter), whole, goal)
        if mean[goal.chooses_by] >= 0 and (mean - error > -_NOTICEABLE).all():
            return list(cut["columns"])
    return list(whole["columns"])


def chosen_by_most(choices: Sequence[Collection[str]], alike: pd.DataFrame) -> list[str]:
    """Return the columns that most folds choose, the most often chosen first.

    Stand-ins share their votes, so where most folds choose one of them, the commonest is kept.
    """
    times = Counter(column for choice in choices for column in choice)
    ranked = sorted(times, key=lambda column: (-times[column], column))
    kept = [column for column in ranked if 2 * times[column] > len(choices)]
    for column in ranked:
        family = {column, *stand_ins(alike, column)}
        votes = sum(not family.isdisjoint(choice) for choice in choices)
        if family.isdisjoint(kept) and 2 * votes > len(choices):
            kept.append(column)
    return kept
