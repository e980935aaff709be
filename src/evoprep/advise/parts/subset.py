"""The columns to keep, and what the prepared table does for ordinary classifiers.

A split keeps the columns of its formula. If a forest falls short of its best on those, it also
keeps the fewest with which it does not.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.tree import ExtraTreeRegressor

from evoprep.advise.classifiers import (
    USUAL_SCALING,
    Boosting,
    Neighbours,
    RandomForest,
    Ranks,
    logistic_regressions,
)
from evoprep.advise.goal import Answers, Goal
from evoprep.advise.runs import Approach, Settings, tuned
from evoprep.advise.splits import ALL_ROWS, Training
from evoprep.estimators.scalings import fit_scaling
from evoprep.estimators.selector.forest import Forest
from evoprep.estimators.selector.fronts import Formulation
from evoprep.estimators.selector.objectives import Objective, Scoring
from evoprep.estimators.selector.search import Search, evolve
from evoprep.models.features import encode, source_columns
from evoprep.models.table import TableModel

_NESTED_SIZES = 16
_TREES = 50


def approaches(training: Training, settings: Settings) -> list[Approach]:
    rows = _evenly_by_class(training.y, settings["subset"]["max_rows"], training.seed)
    front, score = _front(
        Ranks().fit_transform(training.X[rows]), training.y[rows], training, settings
    )
    best = float(front["score"].max())
    enough = best - math.sqrt(max(best * (1 - best), 0) / len(rows)) / 2
    kept = smallest_reaching(front, enough)
    forest = tuned("subset", training, RandomForest())
    if training.name == ALL_ROWS:
        return [Approach(forest, found=described(front, kept, training))]

    formula = TableModel.from_dict(settings["stored"]["formula"]["model"])
    own = [at for at, feature in enumerate(training.features) if feature.column in formula.columns]
    added = source_columns(training.features[at] for at in kept)
    added = [] if own and score(own) >= enough else added
    columns = [name for name in training.columns if name in {*formula.columns, *added}]
    kept_columns = {name: training.columns[name] for name in columns}
    prepared = formula.with_preparation(
        training.table,
        kept_columns,
        partial(fit_scaling, method=USUAL_SCALING),
    )

    def kept_features(table: pd.DataFrame) -> np.ndarray:
        return encode(table, kept_columns, [f for f in training.features if f.column in columns])

    def prepared_table(table: pd.DataFrame) -> np.ndarray:
        return prepared.prepare(table).to_numpy()

    after = {
        "logistic": tuned("prepared/logistic", training, *logistic_regressions(), folds=1),
        "neighbours": tuned("prepared/neighbours", training, Neighbours()),
        "boosting": tuned("prepared/boosting", training, Boosting()),
    }
    return [
        Approach(forest, kept_features, columns, on_split=lambda *_: {"added": added}),
        Approach(tuned("unprepared/neighbours", training, Neighbours())),
        *(Approach(method, prepared_table) for method in after.values()),
    ]


def _evenly_by_class(y: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Draw ``count`` rows by taking the classes in turn, and return them in order of class."""
    shuffled = np.random.default_rng(seed).permutation(len(y))
    turns = pd.Series(y[shuffled]).groupby(y[shuffled]).cumcount()
    drawn = np.sort(shuffled[np.argsort(turns.to_numpy(), kind="stable")[:count]])
    return drawn[np.argsort(y[drawn], kind="stable")]


class _OutOfBag(Objective):
    """The user's metric on a forest's out-of-bag votes, or else one minus half the Brier score."""

    supervised, best, worst = True, 1.0, -1.0
    goal: Goal

    def _prepare(self, X: np.ndarray, y: Any) -> None:
        # Trees grown on all rows fit noise, and a useless column would help by smoothing it.
        drawn = max(len(y) // 5, min(len(y), 4 * (y.max() + 1)))
        self._y, self._forest = y, Forest(X, y, n_trees=_TREES, seed=self._seed, n_drawn=drawn)

    def compute(self, subset: np.ndarray) -> float:
        goal, y = self.goal, self._y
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


def _front(
    X: np.ndarray, y: np.ndarray, training: Training, settings: Settings
) -> tuple[pd.DataFrame, Callable[[list[int]], float]]:
    """Join a search among the most important features with the first 1, 2, ... all of them.

    On a small budget the search alone would miss strong features and never reach large subsets.
    Return that front, and the function that scores a subset.
    """
    budget, seed = settings["subset"], training.seed
    ranked = np.argsort(-_importances(X, y, seed), kind="stable")

    def formulation(features: np.ndarray) -> Formulation:
        objective = _OutOfBag(X[:, features], y, Scoring(), seed)
        objective.goal = training.goal
        return Formulation(objective, "min")

    everything, shortlist = formulation(ranked), formulation(ranked[: budget["population"]])
    search = Search(population=budget["population"], generations=budget["generations"])
    sizes = np.unique(np.geomspace(1, len(ranked), _NESTED_SIZES).round().astype(int))
    nested = pd.DataFrame(
        {"n_features": k, "score": everything.objective.score(np.arange(k)), "features": range(k)}
        for k in sizes
    )
    front = everything.front(pd.concat([nested, evolve(shortlist, "fixed", search, seed)]))
    front = front.assign(features=[sorted(ranked[list(kept)]) for kept in front["features"]])
    return front, lambda kept: everything.objective.score(np.flatnonzero(np.isin(ranked, kept)))


def _importances(X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Those of ExtraTreesClassifier, which takes twice as long to check and copy its trees.

    The squared error of the classes' indicators is Gini's impurity.
    """
    state = np.random.RandomState(seed)
    tree = ExtraTreeRegressor(min_samples_leaf=3, max_features="sqrt", random_state=state)
    X, indicators = np.asfortranarray(X, np.float32), np.eye(y.max() + 1)[y]
    fits = (tree.fit(X, indicators, check_input=False) for _ in range(_TREES))
    return np.sum([fit.tree_.compute_feature_importances() for fit in fits], axis=0)


def smallest_reaching(front: pd.DataFrame, score: float) -> list[int]:
    return list(min(front["features"][front["score"] >= score], key=len))


def described(front: pd.DataFrame, kept: Sequence[int], training: Training) -> dict[str, Any]:
    names = training.names
    records = [
        {"size": len(subset), "score": score, "features": [names[at] for at in subset]}
        for score, subset in zip(front["score"], front["features"], strict=True)
    ]
    return {"front": records, "size": len(kept)}
