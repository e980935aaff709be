"""The standardizations, before two classifiers that are sensitive to scale."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone

from evoprep.advise.classifiers import Calibrated, Neighbours
from evoprep.advise.runs import Approach, Settings, tuned
from evoprep.advise.splits import INNER_FOLDS, Training
from evoprep.core.seeds import search_seed
from evoprep.estimators.classifier.paper import PaperSettings, fit_paper
from evoprep.estimators.scalings import METHODS, fit_scaling


def approaches(training: Training, settings: Settings) -> list[Approach]:
    """Return "gp/minmax" and the like, each with its score in the inner folds."""
    budget = settings["scaling"]
    gp = PaperGP(budget["population"], budget["generations"], search_seed(training.seed))
    classifiers = {"gp": Calibrated(gp), "neighbours": Neighbours()}
    scaled = {
        f"{name}/{method}": Scaled(method, classifiers[name])
        for name in budget["classifiers"]
        for method in METHODS
    }
    return [Approach(tuned(name, training, scaled[name], folds=INNER_FOLDS)) for name in scaled]


# These two are a Standardizer's pipeline and GPClassifier(preset="paper") for an array that is
# known to be clean. On a small table, those take longer to check their input than to fit it.
@dataclass(eq=False, repr=False)
class Scaled(ClassifierMixin, BaseEstimator):
    method: str
    classifier: Any

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.scaling_ = fit_scaling(X, self.method)
        self.classifier_ = clone(self.classifier).fit(self.scaling_.apply(X), y)
        self.classes_ = self.classifier_.classes_
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self.classifier_.predict_proba(self.scaling_.apply(X))


@dataclass(eq=False, repr=False)
class PaperGP(BaseEstimator):
    population: int
    generations: int
    seed: int

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        settings = PaperSettings(self.population, self.generations)
        self.model_ = fit_paper(X, codes, settings, self.seed).model
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.model_.decisions(X, len(self.classes_))
