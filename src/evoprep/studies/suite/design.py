"""The study's methods and classifiers, for each of its questions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.feature_selection import VarianceThreshold
from sklearn.preprocessing import (
    FunctionTransformer,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
)

from evoprep.compare.chains import Link, chain_of
from evoprep.compare.design import Chains, fit_cells
from evoprep.compare.plan import NO_CLASSIFIER
from evoprep.core.seeds import search_seed
from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.estimators.projection.estimator import GPProjection
from evoprep.estimators.standardizer import Standardizer
from evoprep.estimators.usual_projection import KINDS, UsualProjection
from evoprep.estimators.yeo_johnson import YeoJohnson
from evoprep.experiment.method import Fit, Method
from evoprep.experiment.steps import Step
from evoprep.experiment.store import Store
from evoprep.studies.paper_gp import area, as_array, checkpoints, learning_curves
from evoprep.studies.statements import SEVEN
from evoprep.studies.suite import selection
from evoprep.studies.suite.classifiers import UNTUNED, Tuned
from evoprep.studies.suite.plan import ALL, TABLES, TUNED, Config, sized

CURVE_POINTS = 12
_NO_CLASSIFIERS: Chains = {NO_CLASSIFIER: []}
_ORDINARY = UNTUNED | {arm: Tuned(name) for name, arm in TUNED.items()}


def fit(
    settings: Mapping[str, Any], files: Sequence[str], seed: int, store: Store
) -> dict[str, pd.DataFrame]:
    methods, classifiers = QUESTIONS[settings["question"]](settings["config"])
    # A column that is constant in the training rows would count against a selector that picks it.
    varying = _chain(VarianceThreshold())
    methods = {name: [*varying, *chain] for name, chain in methods.items()}
    return {"fits": fit_cells(settings, files, methods, classifiers, seed, store)["fits"]}


def _chain(*estimators: Any) -> list[Link]:
    return [Link(Method("step", each, responses=("predict",))) for each in estimators]


def _added(entry: Step) -> list[Link]:
    return [*chain_of("step", [entry]), *_chain(FunctionTransformer(as_array))]


def _described(estimator: Any, describe: Any) -> list[Link]:
    """Return a last step whose scores are what ``describe`` returns."""
    return [Link(Method("step", estimator, describe, responses=()))]


def _tables(config: Config) -> tuple[Chains, Chains]:
    return {"traits": _described(DummyClassifier(), traits)}, _NO_CLASSIFIERS


def traits(fit: Fit) -> dict[str, float]:
    """Describe a table and its encoded training rows, so that an effect can be traced to them."""
    X = fit.X_train
    spreads, graded = X.std(axis=0), X[:, [len(np.unique(column)) > 2 for column in X.T]]
    return {
        "rows": len(fit.dataset.y),
        "columns": fit.dataset.X.shape[1],
        "classes": len(np.unique(fit.dataset.y)),
        "scale_ratio": spreads.max() / spreads.min(),
        "skewness": np.abs(stats.skew(graded)).mean() if graded.size else 0.0,
        "train_rows": float(len(X)),
    }


def _scaling(config: Config) -> tuple[Chains, Chains]:
    methods = {name: _chain(Standardizer(name)) for name in SEVEN} | {
        "robust": _chain(RobustScaler()),
        "quantile": _chain(QuantileTransformer(n_quantiles=100)),
        "power": _chain(YeoJohnson(), StandardScaler()),
    }
    methods |= {entry["name"]: _added(entry) for entry in config["methods"]}
    classifiers = {name: _chain(classifier) for name, classifier in _ORDINARY.items()}
    # Its own standardization would undo the very thing under test.
    classifiers["modern"] = _chain(GPClassifier(50, 100, standardize=False, random_state=None))
    for budget in config["scenarios"]:
        size = budget["population"], budget["generations"]
        points = checkpoints(budget["generations"], CURVE_POINTS)
        gp = GPClassifier(*size, preset="paper", checkpoints=points, random_state=None)
        classifiers[budget["name"]] = _described(gp, paper_scores)
    return methods, classifiers


def paper_scores(fit: Fit) -> dict[str, float]:
    """Return the accuracy, and the area under its curve, under both rules for thresholds."""
    curves = learning_curves(fit, shuffle_seed=search_seed(fit.seed))
    names = "accuracy", "accuracy_heuristiclab", "area", "area_heuristiclab"
    return dict(zip(names, [*curves[-1], *area(curves, fit.estimator.checkpoints)], strict=True))


def _selection(config: Config) -> tuple[Chains, Chains]:
    return {method.name: [Link(method)] for method in selection.methods(config)}, _NO_CLASSIFIERS


def _projection(config: Config) -> tuple[Chains, Chains]:
    zscore = Standardizer("zscore")
    budget = {"population_size": config["population"], "generations": config["generations"]}
    methods = {ALL: _chain(zscore)}
    for count in config["dimensions"]:
        # The evolved formulas come in any unit, which neighbours could not use.
        paper = GPProjection(count, preset="paper", random_state=None, **budget)
        methods[f"gp_{count}"] = _chain(paper, zscore)
        methods[f"modern_{count}"] = _chain(GPProjection(count, random_state=None))
        for kind in KINDS:
            methods[f"{kind}_{count}"] = _chain(zscore, UsualProjection(kind, count))
        for entry in config["methods"]:
            added = _added(sized(entry, "projection", count))
            methods[f"{entry['name']}_{count}"] = [*_chain(zscore), *added]
    logistic = {name: _chain(zscore, _ORDINARY[name]) for name in ("logistic", TUNED["logistic"])}
    neighbours = {name: _chain(_ORDINARY[name]) for name in ("neighbours", TUNED["neighbours"])}
    return methods, logistic | neighbours


QUESTIONS = {
    TABLES: _tables,
    "scaling": _scaling,
    "selection": _selection,
    "projection": _projection,
}
