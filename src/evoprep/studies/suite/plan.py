"""The study's questions, each planned as a comparison. Rule files import this, so it is light."""

from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import Any

from evoprep.compare.plan import NO_CLASSIFIER, Plan
from evoprep.compare.sources import Source, find_sources
from evoprep.core.errors import inside
from evoprep.estimators.scalings import METHODS

Config = Mapping[str, Any]  # The config's `suite` section, or one question's part of it.

# One more question, which only describes the tables.
TABLES = "tables"
ALL, PROXIES = "all", "proxies"
SCALINGS = (*METHODS, "robust", "quantile", "power")
CLASSIFIERS = ("modern", "neighbours", "svm", "logistic", "forest")
OBJECTIVES = ("accuracy", "silhouette", "pca_loss")
ORDERINGS = (
    *("mutual_information", "mrmr", "l1_logistic", "elimination", "forest_importance"),
    *("laplacian", "random"),
)
PROJECTIONS = ("gp", "pca", "lda", "nca")

# For each question: the tables in a job, and a generous guess at a fit's seconds.
_JOBS = {TABLES: (100, 0.1), "scaling": (0.5, 0.5), "selection": (2, 1), "projection": (2, 2)}


def sources(suite: Config) -> list[Source]:
    with inside("suite.datasets"):
        return find_sources(suite["datasets"], [], Path())


def plans(suite: Config) -> dict[str, Plan]:
    """Return a plan for each question that has repeats."""
    scaling, selection, projection = (suite[key] for key in ("scaling", "selection", "projection"))
    budgets = {each["name"]: each["repeats"] for each in scaling["scenarios"]}
    projections = [f"{kind}_{n}" for n in projection["dimensions"] for kind in PROJECTIONS]
    questions = {
        TABLES: (["traits"], {NO_CLASSIFIER: 1}),
        "scaling": (SCALINGS, budgets | scaling["repeats"]),
        "selection": (
            [ALL, *OBJECTIVES, *ORDERINGS, PROXIES],
            {NO_CLASSIFIER: selection["repeats"]},
        ),
        "projection": (
            [ALL, *projections],
            dict.fromkeys(["logistic", "neighbours"], projection["repeats"]),
        ),
    }
    return {
        question: _plan(suite, question, list(methods), repeats)
        for question, (methods, repeats) in questions.items()
        if any(repeats.values())
    }


def _plan(suite: Config, question: str, methods: list[str], repeats: Mapping[str, int]) -> Plan:
    own, (tables_per_job, seconds) = suite.get(question, {}), _JOBS[question]
    splits = {key: suite[key] for key in ("train_fraction", "max_test_rows")}
    splits["max_train_rows"] = own.get("max_train_rows")
    return Plan(
        [source for source in sources(suite) if source.columns >= own.get("min_columns", 0)],
        methods,
        repeats,
        {"question": question, "config": own, "splits": splits},
        fit_seconds=lambda *_: seconds,
        fits_per_job=ceil(tables_per_job * len(methods) * sum(repeats.values())),
    )
