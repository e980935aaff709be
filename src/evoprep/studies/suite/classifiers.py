"""The ordinary classifiers that judge a preparation, each untuned and, if it can be, tuned."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from evoprep.datasets.dataset import Dataset

_INNER_FOLDS = 3

UNTUNED = {
    "neighbours": KNeighborsClassifier(),
    "svm": SVC(),
    # The default solver runs out of steps on unequal columns. Centring them changes only the
    # intercept, and saves steps.
    "logistic": make_pipeline(
        StandardScaler(with_std=False), LogisticRegression(solver="newton-cg", tol=1e-5)
    ),
    "forest": RandomForestClassifier(),
}


def grid(classifier: str, X: np.ndarray) -> dict[str, list[float]]:
    """Return the values to try. Each default comes first, since the first of equals is chosen."""
    if classifier == "neighbours":
        return {"n_neighbors": [k for k in (5, 1, 3, 9, 15, 25) if 2 * k <= len(X)]}
    if classifier == "logistic":
        # Narrow columns need large weights, and give small gradients.
        variance = float(f"{np.median(X.var(axis=0)) or 1:.0e}")
        penalties = dict.fromkeys([1, *(c / variance for c in (1, 0.03, 30, 1e3))])
        tolerance = 1e-4 * min(variance, 1) ** 0.5
        return {"logisticregression__C": [*penalties], "logisticregression__tol": [tolerance]}
    usual = 1 / (X.shape[1] * X.var() or 1)  # This is the value of gamma="scale".
    return {"C": [1, 30, 1e3], "gamma": [usual, usual / 10, usual * 10]}


class Tuned(ClassifierMixin, BaseEstimator):
    """One of ``UNTUNED``, with the values of its grid that are most accurate in inner folds."""

    def __init__(self, classifier: str, random_state: Any = None) -> None:
        self.classifier, self.random_state = classifier, random_state

    def fit(self, X: np.ndarray, y: np.ndarray, groups: np.ndarray | None = None) -> Self:
        folds = Dataset("inner", X, y, groups=groups).folds(_INNER_FOLDS, self.random_state)
        search = GridSearchCV(UNTUNED[self.classifier], grid(self.classifier, X), cv=folds)
        self.search_ = search.fit(X, y)
        self.classes_ = search.classes_
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.search_.predict(X)
