"""The study's questions, each planned as a comparison. Rule files import this, so it is light."""

import inspect
from collections.abc import Iterable, Mapping
from math import ceil
from pathlib import Path
from typing import Any

from evoprep.compare.plan import NO_CLASSIFIER, Plan
from evoprep.compare.sources import Source, find_sources
from evoprep.core.errors import InputError, inside
from evoprep.experiment.own_code import locate
from evoprep.experiment.steps import Step, checked
from evoprep.studies.statements import SEVEN

Config = Mapping[str, Any]  # The config's `suite` section, or one question's part of it.

# One more question, which only describes the tables.
TABLES = "tables"
ALL, PROXIES = "all", "proxies"
SCALINGS = (*SEVEN, "robust", "quantile", "power")
CLASSIFIERS = ("modern", "neighbours", "svm", "logistic", "forest")
TUNED = {name: f"{name}_tuned" for name in ("neighbours", "svm", "logistic")}
AUTO = "auto"  # This is ParetoSelector's default search, as "modern" is GPProjection's.
OBJECTIVES = ("accuracy", "silhouette", "pca_loss")
ORDERINGS = (
    *("mutual_information", "mrmr", "l1_logistic", "elimination", "forest_importance"),
    *("forest_elimination", "laplacian", "random"),
)
PROJECTIONS = ("gp", "modern", "pca", "lda", "kernel_lda", "nca")
OTHER_LABELS = {
    "robust": "Robust",
    "quantile": "Quantile",
    "power": "Power",
    "all": "All features",
    "accuracy": "Evolved: accuracy",
    "silhouette": "Evolved: silhouette",
    "pca_loss": "Evolved: PCA loss",
    AUTO: "ParetoSelector: default",
    "mutual_information": "Mutual information",
    "mrmr": "mRMR",
    "l1_logistic": "L1-logistic",
    "elimination": "Elimination: logistic",
    "forest_elimination": "Elimination: forest",
    "forest_importance": "Forest importance",
    "laplacian": "Laplacian score",
    "random": "Random subset",
    "gp": "GPProjection: paper",
    "modern": "GPProjection: default",
    "pca": "PCA",
    "lda": "LDA",
    "kernel_lda": "Kernel LDA",
    "nca": "NCA",
}
# An added method is judged against the papers' own.
RIVALS = {"scaling": SEVEN, "selection": OBJECTIVES, "projection": ["gp"]}

# The study tells an added method the size that it wants through the first of these that it takes.
_SIZES = {
    "selection": ("n_features_to_select", "max_features", "k"),
    "projection": ("n_components",),
}
# For each question: the tables in a job, and a generous guess at a fit's seconds.
_JOBS = {TABLES: (100, 0.1), "scaling": (1, 0.3), "selection": (2, 2), "projection": (3, 1)}


def sources(suite: Config) -> list[Source]:
    with inside("suite.datasets"):
        return find_sources(suite["datasets"], [], Path())


def added_names(suite: Config, question: str) -> list[str]:
    return [entry["name"] for entry in suite[question]["methods"]]


def at_dimensions(names: Iterable[str], *dimensions: int) -> list[str]:
    """Name the fits of projections, such as ``pca_3``."""
    return [f"{name}_{n}" for n in dimensions for name in names]


def sized(entry: Step, question: str, size: int) -> Step:
    """Return an added selector or projection that gives this many columns."""
    takes = inspect.signature(locate(entry["class"])).parameters
    if not (name := next((each for each in _SIZES[question] if each in takes), None)):
        raise InputError(f"{entry['class']} must take {' or '.join(_SIZES[question])}.")
    if name in entry.get("params", {}):
        raise InputError(f"The study sets {name} itself, so leave it out of the params.")
    return {**entry, "params": {**entry.get("params", {}), name: size}}


def with_checked_methods(suite: Config) -> Config:
    """Import and check the added methods, so that the jobs' settings identify their code."""

    def check(entry: Step, question: str) -> Step:
        with inside(f"suite.{question}.methods"):
            if "function" in entry:
                return checked(entry, "function")
            example = sized(entry, question, 2) if question in _SIZES else entry
            code = checked(example, "transformer")["code"]
            if question == "selection" and not hasattr(locate(entry["class"]), "get_support"):
                raise InputError(f"{entry['class']} must be a selector, with get_support.")
            return {**entry, "code": code}

    return {**suite} | {
        question: suite[question]
        | {"methods": [check(e, question) for e in suite[question]["methods"]]}
        for question in ("scaling", "selection", "projection")
    }


def arms(suite: Config, question: str) -> dict[str, int]:
    """Return the repeats under each ordinary classifier that has any, and under its tuned arm."""
    repeats, found = suite[question]["repeats"], {}
    if question == "projection":
        repeats = dict.fromkeys(["logistic", "neighbours"], repeats)
    for name, count in repeats.items():
        found[name] = count
        if name in TUNED:
            found[TUNED[name]] = min(count, suite["tuned_repeats"])
    return {name: count for name, count in found.items() if count}


def plans(suite: Config) -> dict[str, Plan]:
    """Return a plan for each question that has repeats."""
    scaling, selection, projection = (suite[key] for key in ("scaling", "selection", "projection"))
    budgets = {each["name"]: each["repeats"] for each in scaling["scenarios"]}
    scalings = [*SCALINGS, *added_names(suite, "scaling")]
    kinds = [*PROJECTIONS, *added_names(suite, "projection")]
    questions = {
        TABLES: (["traits"], {NO_CLASSIFIER: 1}),
        "scaling": (scalings, budgets | arms(suite, "scaling")),
        "selection": (
            [ALL, *OBJECTIVES, AUTO, *ORDERINGS, *added_names(suite, "selection"), PROXIES],
            {NO_CLASSIFIER: selection["repeats"]},
        ),
        "projection": (
            [ALL, *at_dimensions(kinds, *projection["dimensions"])],
            arms(suite, "projection"),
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
    splits |= {"max_train_rows": own.get("max_train_rows"), "equal_rows_together": True}
    return Plan(
        [source for source in sources(suite) if source.columns >= own.get("min_columns", 0)],
        methods,
        repeats,
        {"question": question, "config": own, "splits": splits},
        fit_seconds=lambda *_: seconds,
        fits_per_job=ceil(tables_per_job * len(methods) * sum(repeats.values())),
    )
