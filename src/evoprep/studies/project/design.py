"""The study's methods on its splits."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from evoprep.core.files import PathLike, read_csv
from evoprep.core.fingerprint import digest
from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset, Split
from evoprep.estimators.projection.estimator import GPProjection
from evoprep.experiment.baselines import BASELINES
from evoprep.experiment.fits import details, read_fits
from evoprep.experiment.method import Fit, Method
from evoprep.experiment.run import run
from evoprep.experiment.steps import load
from evoprep.experiment.store import Store
from evoprep.models.formula import FormulaModel
from evoprep.studies.project.plan import CLASSIFIERS, MAIN, SWAPPED
from evoprep.studies.project.problems import (
    ACCURACIES,
    SEARCH,
    as_dataset,
    as_mask,
    plane_around,
    split_of,
)

Settings = Mapping[str, Any]  # Those of one of the plan's jobs.


def fit(
    settings: Settings, files: Sequence[PathLike], seed: int, store: Store | None = None
) -> dict[str, pd.DataFrame]:
    """Make a job's fits. ``files`` are the data set's table, then any fits that it builds on."""
    dataset = as_dataset(settings["dataset"], read_csv(files[0]))
    if "runs" in settings:
        splits = {repeat: split_of(dataset, repeat) for _, repeat in settings["runs"]}
        if settings.get("variant") == SWAPPED:
            splits = {repeat: Split(test, train) for repeat, (train, test) in splits.items()}
        dataset = dataset.with_splits(splits)
    if "search" in settings:
        seed_of = partial(derive_seed, seed, "project", dataset.name)
        return {"fits": run(dataset, _projections(settings), seed_of, store)}

    def classifier_seed(name: str, repeat: int) -> int:
        return derive_seed(seed, name, dataset.name, repeat)

    methods = _afterwards(settings, files[1:]) if files[1:] else _baselines(settings, dataset)
    return {"fits": run(dataset, methods, classifier_seed, store)}


def _projections(settings: Settings) -> list[Method]:
    # The paper's method takes all rows and columns as they are.
    shared = settings["search"] | {"rescale": False, "max_samples": None, "random_state": None}
    own = isinstance(shared.get("fitness"), Mapping)
    fitness = {"fitness": load(shared["fitness"])} if own else {}
    return [
        Method(
            # Seeds derive from the name, so a variant's run has the seed of its main run.
            str(population),
            GPProjection(preset="paper", population_size=population, **shared | fitness),
            partial(_describe_search, traced=own or settings["variant"] == MAIN),
            responses=("predict",),
            splits=[repeat],
            labels={"method": settings["variant"], "population": population},
            identity=digest(shared, population) if own else "",
        )
        for population, repeat in settings["runs"]
    ]


def _afterwards(settings: Settings, main_fits: Sequence[PathLike]) -> list[Method]:
    """Return classifiers that are trained on the projections which the main runs found."""
    main = details(read_fits(*main_fits)).set_index(["population", "split"])
    methods = []
    for name, (population, repeat) in product(settings["classifiers"], settings["runs"]):
        found = main.loc[(population, repeat)]
        project = FunctionTransformer(FormulaModel.from_dict(json.loads(found.model)).standardized)
        classifier = _classifier(
            name, BASELINES[CLASSIFIERS[name]].estimator, repeat, **found[SEARCH]
        )
        step = Method("projection", project, identity=found.model)
        methods.append(replace(classifier, preparation=(step,), labels={"population": population}))
    return methods


def _baselines(settings: Settings, dataset: Dataset) -> list[Method]:
    scaler, regression = BASELINES["logistic"].estimator
    pca = PCA(min(settings["n_components"], dataset.X.shape[1]), svd_solver="full")
    known = {name: method.estimator for name, method in BASELINES.items()}
    known["pca_logistic"] = make_pipeline(scaler, pca, regression)
    pairs = product(dataset.splits, settings["baselines"])
    return [_classifier(name, known[name], repeat) for repeat, name in pairs]


def _classifier(name: str, estimator: Any, repeat: int, **search: Any) -> Method:
    describe = partial(_describe, **search)
    return Method(name, estimator, describe, responses=("predict",), splits=[repeat])


def _describe(fit: Fit, **more: Any) -> dict[str, Any]:
    right = fit.predictions["predict"] == fit.y_test
    accuracies = _accuracy(fit.estimator, fit.X_train, fit.y_train), right.mean()
    return dict(zip(ACCURACIES, accuracies, strict=True), test_errors=as_mask(~right), **more)


def _accuracy(classifier: Any, X: pd.DataFrame, y: np.ndarray) -> float:
    return np.mean(classifier.predict(X) == y)


def _describe_search(fit: Fit, traced: bool) -> dict[str, Any]:
    projection = fit.estimator
    found = _describe(
        fit,
        n_components=projection.n_components_,
        generations=len(projection.history_) - 1,
        stopped=projection.stopped_,
        length=projection.model_.length,
        formulas="; ".join(projection.formulas_),
        seed=fit.seed,
        model=json.dumps(projection.model_.to_dict(), separators=(",", ":")),
    )
    if projection.classifier_ is not None and fit.X_train.shape[1] == 2:
        # The report has the formulas but not the user's classifier, so its classes are kept.
        points = pd.DataFrame(plane_around(fit.X_train.to_numpy()), columns=fit.X_train.columns)
        found["regions"] = as_mask(projection.predict(points) == 1)
    return found | {"history": _history(fit, found)} if traced else found


def _history(fit: Fit, last: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each generation's best individual meets the test rows only here, after the search."""
    stages, parts = fit.estimator.staged(), [(fit.X_train, fit.y_train), (fit.X_test, fit.y_test)]
    scores = {stages[-1]: [last[name] for name in ACCURACIES]}
    scores |= {each: [_accuracy(each, *part) for part in parts] for each in {*stages} - {*scores}}
    history = zip(fit.estimator.history_.to_dict("records"), stages, strict=True)
    return [entry | dict(zip(ACCURACIES, scores[stage], strict=True)) for entry, stage in history]
