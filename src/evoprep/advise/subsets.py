"""The searches for few features that do as well as many, with labels and without."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evoprep.advise.features import Features
from evoprep.advise.goal import NOTICEABLE, Goal
from evoprep.advise.rivals import TREES
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.selector.estimator import ParetoSelector
from evoprep.estimators.selector.forest import Forest


def search_budget(budget: Mapping[str, Any]) -> dict[str, Any]:
    """Return the keys of a section of ``advise`` as an estimator's parameters."""
    return {key.replace("population", "population_size"): budget[key] for key in budget}


@dataclass(eq=False)
class ColumnSearch:
    """Which columns other models need. The ``table`` is one that ``Features`` has labelled."""

    table: Dataset
    goal: Goal
    budget: Mapping[str, int]
    seed: int

    def _selected(self) -> np.ndarray:
        """A config that sets a population or generations asks for the evolutionary search."""
        budget, table = search_budget(self.budget), self.table
        rows = table.subset(table.sample(budget.pop("max_rows"), self.seed, balanced=True))
        objective = "accuracy" if budget else "auto"
        selector = ParetoSelector(objective, random_state=self.seed, **budget)
        return selector.fit(rows.X.to_numpy(), rows.y, groups=rows.groups).support_

    def needed_beside(self, columns: Collection[str]) -> list[str]:
        """Return the selector's columns, if a forest on the given ones clearly gains by them."""
        owners = np.array([feature.column for feature in self.table.X], object)
        given = np.isin(owners, list(columns))
        if len({*owners}) == 1 or given.all():
            return list(owners)
        if not given.any():
            return list(owners[self._selected()])
        score, rarest = self._forest_score(given), self.table.independent_rows().min()
        # Half a standard error is a clear gain. The search is spared if all columns give none.
        enough = score + max(math.sqrt(score * (1 - score) / max(rarest, 1)) / 2, NOTICEABLE)
        if self._forest_score(np.ones_like(given)) < enough:
            return []
        chosen = self._selected()
        return list(owners[chosen]) if self._forest_score(given | chosen) >= enough else []

    def _forest_score(self, features: np.ndarray) -> float:
        """Return a forest's out-of-bag score on the features of this mask."""
        # The forest votes in the classes' order.
        rows = self.table.subset(np.argsort(self.table.y, kind="stable"))
        classes, codes = np.unique(rows.y, return_inverse=True)
        # Trees grown on all rows fit noise, and a useless column would help by smoothing it.
        drawn = max(len(codes) // 5, min(len(codes), 4 * len(classes)))
        options: Any = {"n_trees": TREES, "seed": self.seed, "groups": rows.groups}
        forest = Forest(rows.X.to_numpy()[:, features], codes, n_drawn=drawn, **options)
        votes = forest.out_of_bag_votes(np.arange(features.sum())) + np.bincount(codes) / len(codes)
        goal = Goal(self.goal.n_classes, self.goal.positive)
        answers = goal.answers(votes / votes.sum(axis=1)[:, None], classes, rows.y, rows.weights)
        return goal.score(goal.compares_by, answers)


@dataclass(eq=False, repr=False)
class UnsupervisedSearch(BaseEstimator):
    """Find the fewest features from which a raw table's principal components can be rebuilt."""

    max_features: int
    budget: Mapping[str, Any]
    random_state: Any = None

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        budget, self.features_ = self.budget, Features(self.max_features)
        encoded = self.features_.fit_transform(X, y)
        values = encoded.to_numpy()
        selector = ParetoSelector(
            "pca_loss",
            population_size=budget["population"],
            generations=budget["generations"],
            random_state=self.random_state,
        ).fit(values)
        front = selector.front_.assign(score=1 - selector.front_["score"])
        enough = front["score"] >= min(budget["explained"], front["score"].max())
        self.kept_ = list(min(front["features"][enough], key=len))
        self.front_ = [
            [len(subset), score, list(encoded.columns[list(subset)])]
            for score, subset in zip(front["score"], front["features"], strict=True)
        ]
        self.columns_ = list(dict.fromkeys(self.features_.owners_[self.kept_]))
        components = PCA(selector.n_components, svd_solver="full")
        self.components_ = make_pipeline(StandardScaler(), components).fit(values)
        regression = make_pipeline(StandardScaler(), LinearRegression())
        self.regression_ = regression.fit(values[:, self.kept_], self.components_.transform(values))
        return self

    def score(self, X: pd.DataFrame, y: Any = None) -> float:
        """Return the share of the components' variation that the kept features explain."""
        values = self.features_.transform(X).to_numpy()
        components = self.components_.transform(values)
        residuals = components - self.regression_.predict(values[:, self.kept_])
        return 1 - np.sum(residuals**2) / np.sum(components**2)
