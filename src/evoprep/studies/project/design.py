"""The study's methods on its splits, and the tidy files of their fits."""

import json
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from evoprep.core.files import PathLike, read_csv
from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset, Split
from evoprep.estimators.projection.estimator import GPProjection
from evoprep.experiment.baselines import BASELINES
from evoprep.experiment.fits import details, read_fits
from evoprep.experiment.method import Fit, Method
from evoprep.experiment.run import run
from evoprep.experiment.store import Store
from evoprep.models.formula import FormulaModel
from evoprep.studies.project.plan import MAIN, SWAPPED, Config
from evoprep.studies.project.problems import as_dataset, error_mask, split_of

Settings = Mapping[str, Any]  # Those of one of the plan's jobs.

_KEYS = ["dataset", "population", "repeat"]
_ACCURACIES = ["train_accuracy", "test_accuracy"]
_SEARCH = ["n_components", "generations", "stopped", "length", "formulas", "seed"]
_OUTCOME = [*_ACCURACIES, *_SEARCH, "test_errors"]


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
    # The MLP keeps scikit-learn's 200 epochs, whether or not it has converged by then.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return {"fits": run(dataset, methods, classifier_seed, store)}


def _projections(settings: Settings) -> list[Method]:
    # The paper's method takes all rows and columns as they are.
    shared = settings["search"] | {"rescale": False, "max_samples": None, "random_state": None}
    return [
        Method(
            # Seeds derive from the name, so a variant's run has the seed of its main run.
            str(population),
            GPProjection(preset="paper", population_size=population, **shared),
            _describe_search,
            responses=("predict",),
            splits=[repeat],
            labels={"method": settings["variant"], "population": population},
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
        classifier = _classifier(name, BASELINES[name].estimator, repeat, **found[_SEARCH])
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
    errors = error_mask(fit.predictions["predict"] != fit.y_test)
    return {**_accuracies(fit.estimator, fit), "test_errors": errors, **more}


def _accuracies(classifier: Any, fit: Fit) -> dict[str, float]:
    return {
        "train_accuracy": np.mean(classifier.predict(fit.X_train) == fit.y_train),
        "test_accuracy": np.mean(classifier.predict(fit.X_test) == fit.y_test),
    }


def _describe_search(fit: Fit) -> dict[str, Any]:
    projection, stages = fit.estimator, fit.estimator.staged()
    # Each generation's best individual meets the test rows only here, after the search has ended.
    accuracies = {stage: _accuracies(stage, fit) for stage in set(stages)}
    history = zip(projection.history_.to_dict("records"), stages, strict=True)
    return _describe(
        fit,
        n_components=projection.n_components_,
        generations=len(stages) - 1,
        stopped=projection.stopped_,
        length=projection.model_.length,
        formulas="; ".join(projection.formulas_),
        seed=fit.seed,
        model=json.dumps(projection.model_.to_dict(), separators=(",", ":")),
        history=[entry | accuracies[stage] for entry, stage in history],
    )


def score(files: Mapping[str, Sequence[PathLike]], config: Config) -> dict[str, pd.DataFrame]:
    """Return the tidy tables by name. They have a header even if no data set could be had."""
    runs, baselines = (
        details(read_fits(*files[name])).rename(columns={"split": "repeat"})
        for name in ("runs", "baselines")
    )
    runs = runs.assign(variant=runs["method"])
    main, variants = runs[runs["variant"] == MAIN], runs[runs["variant"] != MAIN]
    history = [
        {key: row[key] for key in _KEYS} | entry
        for row in main.to_dict("records")
        for entry in row["history"]
    ]
    baseline_columns = ["dataset", "method", "repeat", *_ACCURACIES, "test_errors"]
    return {
        "runs": main.reindex(columns=[*_KEYS, *_OUTCOME]),
        "models": main.reindex(columns=[*_KEYS, "model"]),
        "variants": variants.reindex(columns=["variant", *_KEYS, *_OUTCOME]),
        "history": pd.DataFrame(history, columns=None if history else [*_KEYS, "generation"]),
        "baselines": baselines.reindex(columns=baseline_columns),
    }
