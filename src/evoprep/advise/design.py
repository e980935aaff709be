"""Which methods the advice fits on which splits: its procedure, and all its rivals."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_limits

from evoprep.advise.classifiers import (
    PENALTIES,
    Neighbours,
    calibrated,
    logistic_regression,
    ranks,
    weighted_back,
)
from evoprep.advise.features import Features
from evoprep.advise.goal import Goal
from evoprep.advise.problem import Problem
from evoprep.advise.procedure import SETTINGS, Procedure, sample_rows
from evoprep.advise.subsets import UnsupervisedSearch
from evoprep.advise.validation import INNER_FOLDS, Tuned, pooled, usable_folds
from evoprep.core.errors import InputError
from evoprep.core.progress import report_progress
from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset, Split
from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.estimators.projection.estimator import GPProjection
from evoprep.estimators.scalings import METHODS
from evoprep.estimators.selector.estimator import ParetoSelector
from evoprep.estimators.standardizer import Standardizer
from evoprep.experiment.baselines import BASELINES
from evoprep.experiment.method import Fit, Method, warm_up
from evoprep.experiment.run import run
from evoprep.experiment.store import Store
from evoprep.models.model import load_model

# These two splits have no test rows. One trains on the whole table, and one on its sample.
ALL_ROWS, SAMPLE = "all", "sample"
_RANKS = Method("ranks", ranks())

Settings = Mapping[str, Any]


def with_splits(dataset: Dataset, settings: Settings, seed: int) -> Dataset:
    """Split a sample of the rows. "1/3" names the third fold of the first repeat."""
    # With this seed, the procedure's fit to all rows makes its choices on the same sample.
    rows = sample_rows(dataset, settings, derive_seed(seed, "advise", ALL_ROWS))
    sample = dataset.subset(rows)
    seeds = [derive_seed(seed, "advise", "folds", n + 1) for n in range(settings["repeats"])]
    splits = {
        f"{repeat}/{at}": Split(rows[train], rows[test])
        for repeat, folds in enumerate(usable_folds(sample, settings["folds"], seeds), 1)
        for at, (train, test) in enumerate(folds, 1)
    }
    classes = min(len(set(sample.y)), 2)
    if dataset.times is None and not splits:
        what = "rows are too few" if dataset.groups is None else "groups are too few or too uneven"
        raise InputError(f"The {what} to split into {settings['folds']} folds.")
    if dataset.times is not None and all(
        len(set(dataset.y[t])) < classes for _, t in splits.values()
    ):
        raise InputError(
            "At no time do both the earlier rows and the next ones hold two classes; "
            "check the column given to --order."
        )
    untested = {ALL_ROWS: np.arange(len(dataset.y)), SAMPLE: rows}
    return dataset.with_splits(splits | {name: Split(r, r[:0]) for name, r in untested.items()})


def fit(
    problem: Problem,
    dataset: Dataset,
    settings: Settings,
    seed: int,
    leaks: Sequence[str],
    store: Store | None = None,
    processes: int = 0,
    with_rivals: bool = True,
) -> pd.DataFrame:
    """Return the table of fits. Only a method that the procedure is compared with may fail.

    Each split looks for leaks in its training rows. It also leaves out the ``leaks`` of the whole
    table, since a score that rests on one would not hold for the saved model.
    """
    folds = [name for name in dataset.splits if name not in (ALL_ROWS, SAMPLE)]
    goal = problem.goal.on_sample(dataset.y, dataset.y[dataset.splits[SAMPLE].train])

    def fitted(methods: Sequence[Method], start: float, share: float, stage: str) -> pd.DataFrame:
        report_progress(start, stage)
        return run(
            dataset,
            methods,
            # All methods get the same seed in a split, and so the same inner folds.
            lambda _, split: derive_seed(seed, "advise", split),
            store,
            processes=processes,
            progress=lambda done, total: report_progress(start + share * done / total, stage),
        )

    with (
        # Other numbers of threads would round sums differently.
        threadpool_limits(1),
        config_context(skip_parameter_validation=True),
        # The scores show what scikit-learn would warn of, such as a solver that has not converged.
        warnings.catch_warnings(action="ignore", category=UserWarning),
    ):
        if processes:
            _compile(problem, settings)
        if problem.target is None:
            search = UnsupervisedSearch(settings["max_features"], settings["unsupervised"])
            method = Method("subset", search, _describe_search, (), (), [*folds, SAMPLE])
            return _checked(fitted([method], 0, 0.8, "Selecting columns"))
        own = {key: settings[key] for key in SETTINGS}
        procedure = Procedure(goal, own, problem.options.get("terms"), None, problem.keep, leaks)
        responses = ("predict", "predict_proba")
        methods = [
            Method("saved", procedure, _describe_split, (), responses, folds),
            Method("saved", replace(procedure, goal=problem.goal), _describe, (), (), [ALL_ROWS]),
        ]
        saved = _checked(fitted(methods, 0, 0.45, "Choosing a model"))
        if not with_rivals:
            return saved
        # The rivals take the columns or the table that the procedure gave, so they come second.
        choices = saved.set_index("split")["details"].rename({ALL_ROWS: SAMPLE})
        rivals: list[Method] = []
        for usable, same in choices.groupby(choices.map(lambda each: tuple(each["usable"]))):
            rivals += _rivals(goal, settings, list(usable), list(same.index))
        rivals += _on_chosen_columns(goal, settings, choices[folds])
        if leaks:
            leaky = replace(procedure, keep=[*problem.keep, *leaks], exclude=())
            rivals.append(Method("with leaks", leaky, _describe_split, (), responses, folds))
        return pd.concat([saved, fitted(rivals, 0.45, 0.45, "Comparing it")], ignore_index=True)


def _compile(problem: Problem, settings: Settings) -> None:
    """Compile or load the searches once, for all the processes that are forked afterwards."""
    report_progress(0, "Compiling")
    if problem.target is None:
        warm_up(ParetoSelector("pca_loss", population_size=10))
        return
    warm_up(GPClassifier(10))
    warm_up(ParetoSelector("accuracy", population_size=10))
    warm_up(_projection(problem.goal, settings).set_params(random_state=0))
    if "gp" in settings["scaling"]["classifiers"]:
        warm_up(GPClassifier(10, preset="paper"))


def _checked(fits: pd.DataFrame) -> pd.DataFrame:
    """Raise again what a forked process has recorded as a failure."""
    for error in filter(None, fits["error"]):
        kind, _, message = error.partition(": ")
        if kind == "InputError":
            raise InputError(message)
        raise MemoryError() if kind.endswith("MemoryError") else RuntimeError(error)
    return fits


def _tuned(
    name: str, candidates: Any, goal: Goal, steps: Any, splits: Any, folds: int = 0
) -> Method:
    return Method(name, Tuned(candidates, goal, folds), _describe_rival, steps, (), splits)


def _encoding(settings: Settings, columns: list[str]) -> tuple[Method, ...]:
    chosen = Method("columns", FunctionTransformer(itemgetter(columns)))
    return chosen, Method("features", Features(settings["max_features"]))


def _rivals(
    goal: Goal, settings: Settings, columns: list[str], splits: list[str]
) -> Iterator[Method]:
    """Yield the baselines, the scalings and the projection, on these columns."""
    encoded, folds = _encoding(settings, columns), [name for name in splits if name != SAMPLE]
    for name in ("majority", "tree", "forest", "boosting"):
        steps = (*encoded, _RANKS) if name in ("tree", "forest") else encoded
        yield _tuned(name, [BASELINES[name].estimator], goal, steps, folds)
    yield _tuned("unprepared/neighbours", [Neighbours()], goal, encoded, folds)

    budget = settings["scaling"]
    gp = GPClassifier(budget["population"], budget["generations"], "paper", random_state=None)
    classifiers = {"gp": calibrated(gp), "neighbours": Neighbours()}
    unnamed = (*encoded, Method("array", FunctionTransformer(np.asarray)))
    for name in budget["classifiers"]:
        for method in METHODS:
            scaled = make_pipeline(Standardizer(method), classifiers[name])
            yield _tuned(f"{name}/{method}", [scaled], goal, unnamed, folds, INNER_FOLDS)

    projection = _projection(goal, settings)
    yield _tuned("projection", [calibrated(projection)], goal, encoded, folds)
    if SAMPLE in splits:
        yield Method("projection", projection, _describe_projection, encoded, (), [SAMPLE])


def _projection(goal: Goal, settings: Settings) -> GPProjection:
    """Evolve two dimensions, so that they can be drawn."""
    budget = settings["projection"]
    return GPProjection(
        2,
        population_size=budget["population"],
        generations=budget["generations"],
        fitness=budget["fitness"],
        max_length=budget["max_length"],
        random_state=None,
        # Its fitness is accuracy, which a rare class would hardly move.
        class_weight=None if goal.metric == "accuracy" else "balanced",
    )


def _on_chosen_columns(goal: Goal, settings: Settings, choices: pd.Series) -> Iterator[Method]:
    """Yield, for each split, a forest on its kept columns and classifiers on its prepared table."""
    regressions = [logistic_regression(penalty) for penalty in PENALTIES]
    for split, chosen in choices.items():
        kept = (*_encoding(settings, chosen["columns"]), _RANKS)
        yield _tuned("subset", [BASELINES["forest"].estimator], goal, kept, [split])
        preparing = FunctionTransformer(_prepare, kw_args={"model": chosen["model"]})
        prepared = (Method("prepared", preparing),)
        yield _tuned("prepared/logistic", regressions, goal, prepared, [split], folds=1)
        yield _tuned("prepared/neighbours", [Neighbours()], goal, prepared, [split])
        yield _tuned(
            "prepared/boosting", [BASELINES["boosting"].estimator], goal, prepared, [split]
        )


def _prepare(X: pd.DataFrame, model: dict[str, Any]) -> np.ndarray:
    return load_model(model).prepare(X).to_numpy()


def _describe_rival(fit: Fit) -> dict[str, Any]:
    tuned = fit.estimator
    return {"scores": tuned.validation_.scores(tuned.estimator_, fit.X_test, fit.y_test)}


def _describe_projection(fit: Fit) -> dict[str, Any]:
    return {"formulas": fit.estimator.formulas_, "points": fit.estimator.transform(fit.X_train)}


def _describe_search(fit: Fit) -> dict[str, Any]:
    search = fit.estimator
    if fit.split == SAMPLE:
        return {"columns": search.columns_, **search.described()}
    return {"columns": search.columns_, "scores": {"explained": search.score(fit.X_test)}}


def _choices(procedure: Procedure) -> dict[str, Any]:
    model = procedure.model_.to_dict()
    return {"usable": procedure.usable_, "columns": procedure.columns_, "model": model}


def _describe(fit: Fit) -> dict[str, Any]:
    """Describe the procedure's fit to all rows."""
    procedure = fit.estimator
    formulas, goal = procedure.candidates_["formula"].by_terms_, procedure.goals_["formula"]
    shorter = [[size, weighted_back(each, goal).formula_] for size, each in formulas.items()]
    search = procedure.search_.described()
    return _choices(procedure) | {"reason": procedure.reason_, "shorter": shorter, **search}


def _describe_split(fit: Fit) -> dict[str, Any]:
    procedure, goal, X, y = fit.estimator, fit.estimator.goal, fit.X_test, fit.y_test
    candidates, validations = procedure.candidates_, procedure.validations_
    summary = validations[procedure.model_.approach].summary
    return _choices(procedure) | {
        "scores": goal.scores(*pooled([fit.predictions], goal)) | summary,
        "candidates": {n: validations[n].scores(c.model_, X, y) for n, c in candidates.items()},
        "shorter": candidates["formula"].shorter(X, y, goal, validations["formula"].cutoffs),
    }
