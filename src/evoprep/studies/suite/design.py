"""The study's methods and classifiers, and the tidy files that their fits give."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import (
    FunctionTransformer,
    QuantileTransformer,
    RobustScaler,
    StandardScaler,
)
from sklearn.svm import SVC

from evoprep.compare.chains import Link, chain_of
from evoprep.compare.credits import credited, missing_tables
from evoprep.compare.design import Chains, fit_cells
from evoprep.compare.plan import NO_CLASSIFIER
from evoprep.compare.results import FIT
from evoprep.compare.scores import in_order
from evoprep.compare.sources import credits_of
from evoprep.core.errors import InputError
from evoprep.core.files import PathLike
from evoprep.core.seeds import search_seed
from evoprep.datasets.catalogue import read_catalogue
from evoprep.datasets.suite import read_suite
from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.estimators.linear_projection import LinearProjection
from evoprep.estimators.projection.estimator import GPProjection
from evoprep.estimators.standardizer import Standardizer
from evoprep.estimators.yeo_johnson import YeoJohnson
from evoprep.experiment.fits import keys_of, read_fits, scores
from evoprep.experiment.method import Fit, Method
from evoprep.experiment.steps import Step
from evoprep.experiment.store import Store
from evoprep.studies.paper_gp import area, as_array, checkpoints, learning_curves
from evoprep.studies.statements import SEVEN
from evoprep.studies.suite import selection
from evoprep.studies.suite.plan import ALL, PROJECTIONS, TABLES, Config, plans, sized, sources

CURVE_POINTS = 12
_COPIES_OF_THE_PAPERS_TABLES = ("wisconsin", "australian_keel")
_NO_CLASSIFIERS: Chains = {NO_CLASSIFIER: []}


def fit(
    settings: Mapping[str, Any], files: Sequence[str], seed: int, store: Store
) -> dict[str, pd.DataFrame]:
    methods, classifiers = QUESTIONS[settings["question"]](settings["config"])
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
    n_values = np.array([len(np.unique(column)) for column in X.T])
    spreads, graded = X[:, n_values > 1].std(axis=0), X[:, n_values > 2]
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
    classifiers = {
        # Its own standardization would undo the very thing under test.
        "modern": _chain(GPClassifier(50, 100, standardize=False, random_state=None)),
        "neighbours": _chain(KNeighborsClassifier()),
        "svm": _chain(SVC()),
        "logistic": _chain(LogisticRegression(max_iter=1000)),
        "forest": _chain(RandomForestClassifier()),
    }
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
        for kind in set(PROJECTIONS) - {"gp"}:
            methods[f"{kind}_{count}"] = _chain(zscore, LinearProjection(kind, count))
        for entry in config["methods"]:
            added = _added(sized(entry, "projection", count))
            methods[f"{entry['name']}_{count}"] = [*_chain(zscore), *added]
    logistic, neighbours = LogisticRegression(max_iter=1000), KNeighborsClassifier()
    return methods, {"logistic": _chain(zscore, logistic), "neighbours": _chain(neighbours)}


QUESTIONS = {
    TABLES: _tables,
    "scaling": _scaling,
    "selection": _selection,
    "projection": _projection,
}


def score(files: Mapping[str, Sequence[PathLike]], config: Config) -> dict[str, pd.DataFrame]:
    """Return the study's tidy tables, from the files of each question's jobs."""
    if not files.get(TABLES):
        raise InputError("No source supplied any of suite.datasets. The messages above say why.")
    outcomes = {
        question: in_order(
            [_outcomes(read_fits(path)) for path in files.get(question, [])],
            plan.order,
            [*FIT, "metric", "score", "error", "warnings"],
        )
        for question, plan in plans(config).items()
    }
    rows = pd.concat(outcomes, names=["question"]).reset_index("question")
    warned = rows.dropna(subset="warnings")
    rows = rows[rows["warnings"].isna()].drop(columns="warnings")
    failed, of_tables = rows["error"].notna(), rows["question"] == TABLES
    datasets, credits = _datasets(rows[~failed & of_tables]), credits_of(sources(config))
    return {
        "scores": rows[~failed & ~of_tables].drop(columns="error").astype({"split": int}),
        "failures": rows[failed].drop(columns="score").astype({"split": int}),
        "warnings": warned[["question", *FIT, "warnings"]].astype({"split": int}),
        "datasets": credited(datasets, credits),
        "missing": missing_tables(datasets["dataset"], credits),
    }


def _outcomes(fits: pd.DataFrame) -> pd.DataFrame:
    """Return each classifier's accuracy, each described score, the failures and the warnings."""
    described = [
        {**keys, "metric": metric, "score": float(value)}
        for keys, details in zip(keys_of(fits).to_dict("records"), fits["details"], strict=True)
        for metric, value in details.items()
    ]
    warned = fits.explode("warnings").dropna(subset="warnings")[[*FIT, "warnings"]]
    return pd.concat([scores(fits, ["accuracy"]), pd.DataFrame(described), warned])


def _datasets(described: pd.DataFrame) -> pd.DataFrame:
    tables = described.pivot_table("score", "dataset", "metric", aggfunc="first", sort=False)
    tables = tables.astype(dict.fromkeys(["rows", "columns", "classes"], int)).reset_index()
    of_the_papers = [*read_catalogue(), *_COPIES_OF_THE_PAPERS_TABLES]
    return tables.assign(
        in_papers=tables["dataset"].isin(of_the_papers),
        from_rule=tables["dataset"].map(_is_from_a_rule),
    )


def _is_from_a_rule(name: str) -> bool:
    if name in read_suite().tables:
        return read_suite().tables[name].origin == "rule"
    return bool(read_catalogue()[name].generator)
