"""The study's questions, written as comparisons. Rule files import this, so it stays light."""

from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import Any

from evoprep.compare.sources import Source, find_sources
from evoprep.compare.steps import Step
from evoprep.compare.store import NO_CLASSIFIER
from evoprep.estimators.scalings import METHODS

PREFIX = "suite."  # the name of a user's comparison cannot hold a dot
ALL, PROXIES = "all", "proxies"
OBJECTIVES = ("accuracy", "silhouette", "pca_loss")
ORDERINGS = (
    *("mutual_information", "mrmr", "l1_logistic", "elimination", "forest_importance"),
    *("laplacian", "random"),
)
PROJECTIONS = ("gp", "pca", "lda", "nca")
# The tables in a job, and a generous guess at a fit's seconds, for a cluster's time limit.
_JOBS = {"tables": (100, 0.1), "scaling": (0.5, 0.5), "selection": (2, 1), "projection": (2, 2)}


def _step(name: str, **params: Any) -> Step:
    return {"class": name, "params": params}


def _trial(name: str, **params: Any) -> list[Step]:
    return [_step(f"evoprep.studies.suite.{name}", **params)]


_ZSCORE = _step("evoprep.Standardizer", method="zscore")
_LOGISTIC = _step("sklearn.linear_model.LogisticRegression", max_iter=1000)
_NEIGHBOURS = _step("sklearn.neighbors.KNeighborsClassifier")

SCALINGS = {name: [_step("evoprep.Standardizer", method=name)] for name in METHODS} | {
    "robust": [_step("sklearn.preprocessing.RobustScaler")],
    "quantile": [_step("sklearn.preprocessing.QuantileTransformer", n_quantiles=100)],
    "power": [_step("sklearn.preprocessing.PowerTransformer")],
}
CLASSIFIERS = {
    # Its own standardization would undo the very thing under test.
    "modern": [
        _step("evoprep.GPClassifier", population_size=50, generations=100, standardize=False)
    ],
    "neighbours": [_NEIGHBOURS],
    "svm": [_step("sklearn.svm.SVC")],
    "logistic": [_LOGISTIC],
    "forest": [_step("sklearn.ensemble.RandomForestClassifier")],
}


def comparisons(suite: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return a comparison for each question that has repeats, and one that describes the tables."""
    questions = {
        "tables": {"methods": {"traits": _trial("traits.Traits")}, "repeats": 1},
        "scaling": _scaling(suite["scaling"]),
        "selection": _selection(suite["selection"]),
        "projection": _projection(suite["projection"]),
    }
    return {
        PREFIX + name: _comparison(suite, name, **question)
        for name, question in questions.items()
        if question["repeats"]
    }


def sources(comparison: Mapping[str, Any]) -> list[Source]:
    """Return the catalogue's tables that are wide enough for a question."""
    named = find_sources(comparison, [], Path())
    return [source for source in named if source.columns >= comparison["min_columns"]]


def _comparison(
    suite: Mapping[str, Any],
    name: str,
    methods: Mapping[str, list[Step]],
    repeats: int | Mapping[str, int],
    classifiers: Mapping[str, list[Step]] | None = None,
) -> dict[str, Any]:
    own, (tables, seconds) = suite.get(name, {}), _JOBS[name]
    if isinstance(repeats, int):
        repeats = dict.fromkeys(classifiers or [NO_CLASSIFIER], repeats)
    return {
        "datasets": suite["datasets"],
        "min_columns": own.get("min_columns", 0),
        "methods": methods,
        "classifiers": classifiers or {},
        "splits": {"train_fraction": suite["train_fraction"], "repeats": repeats},
        "max_train_rows": own.get("max_train_rows"),
        "max_test_rows": suite["max_test_rows"],
        "fits_per_job": ceil(tables * len(methods) * sum(repeats.values())),
        "fit_seconds": seconds,
        "metrics": ["accuracy"],
        "tuning": {},
        "scores": [],
    }


def _scaling(config: Mapping[str, Any]) -> dict[str, Any]:
    repeats = {each["name"]: each["repeats"] for each in config["scenarios"]}
    repeats |= {name: count for name, count in config["repeats"].items() if count}
    classifiers = CLASSIFIERS | {
        each["name"]: _trial("paper_gp.PaperRun", **_budget(each)) for each in config["scenarios"]
    }
    chosen = {name: classifiers[name] for name in repeats}
    return {"methods": SCALINGS, "classifiers": chosen, "repeats": repeats}


def _budget(config: Mapping[str, Any]) -> dict[str, int]:
    return {"population_size": config["population"], "generations": config["generations"]}


def _selection(config: Mapping[str, Any]) -> dict[str, Any]:
    sizes, budget = config["sizes"], _budget(config)
    methods = {
        ALL: _trial("subsets.Ordered", sizes=sizes),
        **{
            name: _trial("subsets.Evolved", objective=name, sizes=sizes, **budget)
            for name in OBJECTIVES
        },
        **{name: _trial("subsets.Ordered", ordering=name, sizes=sizes) for name in ORDERINGS},
        PROXIES: _trial("subsets.Proxies", subsets=config["proxy_subsets"]),
    }
    return {"methods": methods, "repeats": config["repeats"]}


def _projection(config: Mapping[str, Any]) -> dict[str, Any]:
    def steps(kind: str, count: int) -> list[Step]:
        if kind == "gp":  # its formulas come in any unit, which neighbours could not use
            return [_step("evoprep.GPProjection", n_components=count, **_budget(config)), _ZSCORE]
        linear = "evoprep.compare.projections.LinearProjection"
        return [_ZSCORE, _step(linear, kind=kind, n_components=count)]

    methods = {ALL: [_ZSCORE]} | {
        f"{kind}_{count}": steps(kind, count)
        for count in config["dimensions"]
        for kind in PROJECTIONS
    }
    classifiers = {"logistic": [_ZSCORE, _LOGISTIC], "neighbours": [_NEIGHBOURS]}
    return {"methods": methods, "classifiers": classifiers, "repeats": config["repeats"]}
