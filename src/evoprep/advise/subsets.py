"""The searches for few features that do as well as many, with labels and without."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evoprep.advise.classifiers import ranks
from evoprep.advise.features import Features
from evoprep.advise.goal import Answers, Goal
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.selector.estimator import ParetoSelector
from evoprep.estimators.selector.forest import Forest
from evoprep.estimators.selector.fronts import Formulation
from evoprep.estimators.selector.objectives import Objective, Scoring
from evoprep.estimators.selector.search import Search, evolve

_NESTED_SIZES = 16
_TREES = 50


class _Search(BaseEstimator):
    """After ``fit``, ``kept_`` has the positions of the fewest features that score enough."""

    def _keep(self, front: pd.DataFrame, enough: float, names: pd.Index) -> None:
        self.kept_ = list(min(front["features"][front["score"] >= enough], key=len))
        self.front_ = [
            {"size": len(subset), "score": score, "features": list(names[list(subset)])}
            for score, subset in zip(front["score"], front["features"], strict=True)
        ]

    def described(self) -> dict[str, Any]:
        return {"front": self.front_, "enough": len(self.kept_)}


@dataclass(eq=False, repr=False)
class ForestSearch(_Search):
    """Find the fewest features with which a random forest comes close to its best.

    A search among the most important features is joined with the first 1, 2, ... all of them. On
    a small budget the search alone would miss strong features, and never reach large subsets.
    """

    goal: Goal
    budget: Mapping[str, int]
    random_state: Any = None

    def fit(self, X: pd.DataFrame, y: np.ndarray, groups: Any = None) -> Self:
        budget, seed = self.budget, self.random_state
        dataset = Dataset("training", X.to_numpy(), y, groups=groups)
        rows = dataset.sample(budget["max_rows"], seed, balanced=True)
        # The forest votes in the classes' order.
        sample = dataset.subset(rows[np.argsort(y[rows], kind="stable")])
        values, y = ranks().fit_transform(sample.X), sample.y
        trees = ExtraTreesClassifier(_TREES, min_samples_leaf=3, random_state=seed).fit(values, y)
        ranked = np.argsort(-trees.feature_importances_, kind="stable")

        def among(features: np.ndarray) -> Formulation:
            return Formulation(
                OutOfBag(replace(sample, X=values[:, features]), self.goal, seed), "min"
            )

        everything = among(ranked)
        search = Search(population=budget["population"], generations=budget["generations"])
        evolved = evolve(among(ranked[: budget["population"]]), "fixed", search, seed)
        sizes = np.unique(np.geomspace(1, len(ranked), _NESTED_SIZES).round().astype(int))
        score = everything.objective.score
        nested = [
            {"size": size, "score": score(np.arange(size)), "features": range(size)}
            for size in sizes
        ]
        front = everything.front(pd.concat([pd.DataFrame(nested), evolved]))
        front["features"] = [sorted(ranked[list(subset)]) for subset in front["features"]]
        best = float(front["score"].max())
        self.enough_ = best - math.sqrt(max(best * (1 - best), 0) / len(y)) / 2
        self._ranked, self._objective = ranked, everything.objective
        self._keep(front, self.enough_, X.columns)
        return self

    def needed_beside(self, features: np.ndarray) -> list[int]:
        """Return ``kept_``, or nothing if these features already score enough."""
        places = np.flatnonzero(np.isin(self._ranked, features))
        return [] if len(places) and self._objective.score(places) >= self.enough_ else self.kept_


class OutOfBag(Objective):
    """The user's metric on a forest's out-of-bag votes, or else one minus half the Brier score."""

    supervised, best, worst = True, 1.0, -1.0

    def __init__(self, rows: Dataset, goal: Goal, seed: int) -> None:
        super().__init__(rows.X, rows.y, Scoring(), seed, rows.groups)
        self._goal = goal

    def _prepare(self, X: np.ndarray, y: Any) -> None:
        # Trees grown on all rows fit noise, and a useless column would help by smoothing it.
        drawn = max(len(y) // 5, min(len(y), 4 * (y.max() + 1)))
        self._y = y
        self._forest = Forest(
            X, y, n_trees=_TREES, seed=self._seed, n_drawn=drawn, groups=self._groups
        )

    def compute(self, subset: np.ndarray) -> float:
        goal, y = self._goal, self._y
        usual = np.bincount(y, minlength=goal.n_classes) / len(y)
        votes = np.tile(usual, (len(y), 1))
        votes[:, : y.max() + 1] += self._forest.out_of_bag_votes(subset)
        shares = votes / votes.sum(axis=1, keepdims=True)
        if goal.metric is None:
            # Votes are too sure of themselves, so they are first shrunk as least squares says.
            stated, seen = shares - usual, np.eye(goal.n_classes)[y] - usual
            factor = max(np.sum(stated * seen), 0) / max(np.sum(stated**2), 1e-12)
            return 1 - float(np.sum((factor * stated - seen) ** 2)) / len(y) / 2
        score = goal.score(goal.metric, Answers(shares, shares.argmax(axis=1)), y)
        if goal.metric.startswith("neg_"):
            return math.exp(score) if score <= 0 else self.worst
        return score / (1 + score) if "ratio" in goal.metric else max(self.worst, score)


@dataclass(eq=False, repr=False)
class UnsupervisedSearch(_Search):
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
        self._keep(front, min(budget["explained"], front["score"].max()), encoded.columns)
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
