"""Which methods the advice fits on which splits: its procedure, and all its rivals."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import clone
from sklearn.preprocessing import FunctionTransformer, QuantileTransformer
from threadpoolctl import threadpool_limits

from evoprep.advise.candidates import PENALTIES, Regression
from evoprep.advise.constraints import Constraints
from evoprep.advise.details import (
    describe_projection,
    describe_rival,
    describe_saved,
    describe_search,
    describe_split,
)
from evoprep.advise.features import Features
from evoprep.advise.goal import Goal
from evoprep.advise.problem import Problem
from evoprep.advise.procedure import SETTINGS, Procedure, sample_rows
from evoprep.advise.rivals import Calibrated, Neighbours, RandomForest
from evoprep.advise.subsets import UnsupervisedSearch, search_budget
from evoprep.advise.validation import Tuned, usable_folds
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
from evoprep.experiment.method import Method, warm_up
from evoprep.experiment.run import run
from evoprep.experiment.store import Store
from evoprep.models.features import feature_names
from evoprep.models.model import load_model

# These two splits have no test rows. One trains on the whole table, and one on its sample.
ALL_ROWS, SAMPLE = "all", "sample"
# A tree needs only the order of each feature's values, which it would lose in extreme units.
_RANKS = Method("ranks", QuantileTransformer(n_quantiles=100, subsample=None))
# A config that asks for the paper's search gets this budget for the keys that it leaves out.
_PAPERS_PROJECTION = {
    "population_size": 300,
    "generations": 50,
    "fitness": "fisher",
    "max_length": 25,
}
_ARRAY = Method("array", FunctionTransformer(np.asarray))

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
            method = Method("subset", search, describe_search, (), (), [*folds, SAMPLE])
            return _checked(fitted([method], 0, 0.8, "Selecting columns"))
        own = {key: settings[key] for key in SETTINGS}
        procedure = Procedure(goal, own, problem.constraints, None, problem.keep, leaks)
        responses = ("predict", "predict_proba")
        methods = [
            Method("saved", procedure, describe_split, (), responses, folds),
            Method(
                "saved", replace(procedure, goal=problem.goal), describe_saved, (), (), [ALL_ROWS]
            ),
        ]
        saved = _checked(fitted(methods, 0, 0.35, "Choosing a model"))
        if not with_rivals:
            return saved
        # The rivals take the columns or the table that the procedure gave, so they come second.
        choices = saved.set_index("split")["details"].rename({ALL_ROWS: SAMPLE})
        rivals: list[Method] = []
        usable = choices[folds].map(lambda each: tuple(each["usable"]))
        for columns, same in usable.groupby(usable):
            rivals += _rivals(goal, settings, list(columns), list(same.index))
        rivals += _on_chosen_columns(goal, settings, choices)
        for name, other in _variants(procedure).items():
            rivals.append(Method(name, other, describe_split, (), responses, folds))
        return pd.concat([saved, fitted(rivals, 0.35, 0.4, "Comparing it")], ignore_index=True)


def _variants(procedure: Procedure) -> dict[str, Procedure]:
    """Return the procedure with the leaks, without the constraints, and with any columns."""
    variants, constraints = {}, procedure.constraints
    if leaks := procedure.exclude:
        variants["with leaks"] = replace(procedure, keep=[*procedure.keep, *leaks], exclude=())
    if constraints:
        variants["unconstrained"] = replace(procedure, constraints=Constraints())
    if constraints.columns and (others := replace(constraints, columns=None)):
        variants["any columns"] = replace(procedure, constraints=others)
    return variants


def _compile(problem: Problem, settings: Settings) -> None:
    """Compile or load the searches once, for all the processes that are forked afterwards."""
    report_progress(0, "Compiling")
    if problem.target is None:
        warm_up(ParetoSelector("pca_loss", population_size=10))
        return
    RandomForest(0).fit(np.eye(2), np.arange(2)).predict_proba(np.eye(2))
    if settings["projection"].keys() - {"max_length"}:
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
    return Method(name, Tuned(candidates, goal, folds), describe_rival, steps, (), splits)


def _encoding(settings: Settings, columns: list[str]) -> tuple[Method, ...]:
    chosen = Method("columns", FunctionTransformer(itemgetter(columns)))
    return chosen, Method("features", Features(settings["max_features"]))


def _rivals(
    goal: Goal, settings: Settings, columns: list[str], folds: list[str]
) -> Iterator[Method]:
    """Yield the baselines and the scalings, on these columns."""
    encoded = _encoding(settings, columns)
    yield _tuned("majority", [BASELINES["majority"].estimator], goal, encoded, folds)
    yield _tuned("tree", [BASELINES["tree"].estimator], goal, (*encoded, _RANKS), folds)
    yield _tuned("forest", [RandomForest()], goal, encoded, folds)
    boosting = clone(BASELINES["boosting"].estimator).set_params(**settings["boosting"])
    yield _tuned("boosting", [boosting], goal, encoded, folds)
    yield _tuned("unprepared/neighbours", [Neighbours()], goal, encoded, folds)

    budget = settings["scaling"]
    gp = GPClassifier(budget["population"], budget["generations"], "paper", random_state=None)
    classifiers = {"gp": Calibrated(gp), "neighbours": Neighbours()}
    for method in METHODS:
        scaled = (*encoded, _ARRAY, Method("scaling", Standardizer(method)))
        for name in budget["classifiers"]:
            yield _tuned(f"{name}/{method}", [classifiers[name]], goal, scaled, folds, 1)


def _projection(goal: Goal, settings: Settings) -> GPProjection:
    """Find two dimensions, so that they can be drawn."""
    budget = search_budget(settings["projection"])
    if budget.keys() - {"max_length"}:
        # The paper's fitness is accuracy, which a rare class would hardly move.
        weights = None if goal.metric == "accuracy" else "balanced"
        budget = _PAPERS_PROJECTION | budget | {"class_weight": weights}
    return GPProjection(2, random_state=None, **budget)


def _on_chosen_columns(goal: Goal, settings: Settings, choices: pd.Series) -> Iterator[Method]:
    """Yield, for each split, the methods that take its kept columns or its prepared table."""
    regressions = [Regression(penalty) for penalty in PENALTIES]
    for split, chosen in choices.items():
        given = {"kw_args": {"model": chosen["model"]}}
        kept = (Method("kept", FunctionTransformer(_encode, **given)),)
        projection = Calibrated(_projection(goal, settings), load_model(chosen["model"]).formula)
        if split == SAMPLE:
            yield Method("projection", projection, describe_projection, kept, (), [SAMPLE])
            continue
        yield _tuned("projection", [projection], goal, kept, [split])
        yield _tuned(
            "subset", [RandomForest()], goal, _encoding(settings, chosen["columns"]), [split]
        )
        prepared = (Method("prepared", FunctionTransformer(_prepare, **given)),)
        yield _tuned("prepared/logistic", regressions, goal, prepared, [split], folds=1)
        yield _tuned("prepared/neighbours", [Neighbours()], goal, prepared, [split])
        yield _tuned("prepared/forest", [RandomForest()], goal, prepared, [split])


def _encode(X: pd.DataFrame, model: dict[str, Any]) -> pd.DataFrame:
    saved = load_model(model)
    return pd.DataFrame(saved.encoded(X, saved.schema.columns), None, feature_names(saved.features))


def _prepare(X: pd.DataFrame, model: dict[str, Any]) -> np.ndarray:
    return load_model(model).prepare(X).to_numpy()
