"""The study's methods, and their seeds: the main runs, two variants, a second arm, yardsticks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.preprocessing import FunctionTransformer

from evoprep.core.seeds import STORED, derive_seed
from evoprep.datasets.clean import read_clean
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.estimators.standardizer import Standardizer
from evoprep.experiment.baselines import BASELINES
from evoprep.experiment.method import Fit, Method
from evoprep.experiment.run import run
from evoprep.experiment.store import Store
from evoprep.studies.paper_gp import checkpoints, classify, learning_curves

CURVE_POINTS = 40

Settings = Mapping[str, Any]


def fit(
    settings: Settings, files: Sequence[str], seed: int, store: Store | None = None
) -> dict[str, pd.DataFrame]:
    """Make the fits of one of the jobs in ``plan``."""
    table, splits = files
    masks = np.load(splits)[: settings.get("repeats")]
    dataset = Dataset.from_masks(settings["dataset"], *read_clean(table), masks)
    return {"fits": DESIGNS[settings["kind"]](dataset, settings, seed, store)}


def main_runs(dataset: Dataset, settings: Settings, seed: int, store: Store | None) -> pd.DataFrame:
    """Run the paper's GP once on each split, after each standardization."""
    scenario = settings["scenario"]
    gp = _papers_gp(scenario, checkpoints(scenario["generations"], CURVE_POINTS))
    describe = partial(_describe_main_run, seed, list(dataset.X))
    methods = [
        Method(name, gp, describe, _scaling(name), responses=()) for name in settings["methods"]
    ]
    return _run_papers_gp(dataset, methods, scenario["name"], seed, store)


def variants(dataset: Dataset, settings: Settings, seed: int, store: Store | None) -> pd.DataFrame:
    """Depart from the protocol in two ways, each a guess at what the paper's authors did.

    ``fixed_split`` does all repeats on one split. ``scale_first`` repeats the main runs, but takes
    the statistics from all rows; nowhere else in the project do test rows touch a model.
    """
    scenario, fixed = settings["scenario"], range(settings["fixed_splits"])
    gp = _papers_gp(scenario, [scenario["generations"]])
    variant = partial(Method, estimator=gp, describe=partial(_describe_run, seed), responses=())
    methods = []
    for name in settings["methods"]:
        scaling = _scaling(name)
        for repeat in dataset.splits:
            labels = {"method": name, "variant": "fixed_split", "repeat": repeat}
            methods += [
                variant(f"{name}/{repeat}", preparation=scaling, splits=fixed, labels=labels)
            ]
        if settings["scale_first"]:
            on_all_rows = Standardizer(name).fit(dataset.X.to_numpy())
            leaky = Method(name, FunctionTransformer(on_all_rows.transform))
            methods += [variant(name, preparation=(leaky,), labels={"variant": "scale_first"})]
    return _run_papers_gp(dataset, methods, scenario["name"], seed, store)


def second_arm(
    dataset: Dataset, settings: Settings, seed: int, store: Store | None
) -> pd.DataFrame:
    """Put the same question to the modern GP."""
    budget = settings["scenario"]["population"], settings["scenario"]["generations"]
    # Its own standardization would undo the very thing under test.
    gp = GPClassifier(*budget, standardize=False, random_state=None)
    methods = [
        Method(name, gp, _describe_modern, _scaling(name, output="pandas"), responses=())
        for name in settings["methods"]
    ]
    seed_of = partial(derive_seed, seed, "modern", dataset.name)
    return run(dataset, methods, lambda *keys: STORED + seed_of(*keys), store)


def yardsticks(
    dataset: Dataset, settings: Settings, seed: int, store: Store | None
) -> pd.DataFrame:
    """Fit ordinary classifiers on the same splits, to show what an accuracy is worth."""
    methods = [replace(BASELINES[name], responses=("predict",)) for name in settings["models"]]
    # A forest would check the same parameters and the same clean table again for each tree.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        return run(dataset, methods, partial(derive_seed, seed, "yardstick", dataset.name), store)


DESIGNS = {"runs": main_runs, "variants": variants, "modern": second_arm, "yardsticks": yardsticks}


def _scaling(name: str, output: str | None = None) -> tuple[Method]:
    return (Method(name, Standardizer(name).set_output(transform=output)),)


def _papers_gp(scenario: Settings, generations: list[int]) -> GPClassifier:
    """Return the GP of one of the config's scenarios, which keeps these generations' leaders."""
    breeding = dict(scenario)
    del breeding["name"]
    budget = breeding.pop("population"), breeding.pop("generations")
    grammar = breeding.pop("functions", None), breeding.pop("max_length", None)
    return GPClassifier(
        *budget, "paper", *grammar, random_state=None, breeding=breeding, checkpoints=generations
    )


def _run_papers_gp(
    dataset: Dataset, methods: Sequence[Method], scenario: str, seed: int, store: Store | None
) -> pd.DataFrame:
    def seed_of(name: str, split: int) -> int:
        # A repeat has the number of its split, unless its name gives another, as in "minmax/3".
        method, _, repeat = name.partition("/")
        keys = dataset.name, method, scenario, split, repeat or split
        return STORED + derive_seed(seed, "scale", *keys)

    # Checking a frame would take the estimators a good part of the time of a small run.
    numbers = replace(dataset, X=dataset.X.to_numpy(float))
    return run(numbers, methods, seed_of, store).assign(scenario=scenario)


def _describe_run(seed: int, fit: Fit) -> dict[str, Any]:
    gp = fit.estimator
    outputs = gp.formula_output(fit.X_train)
    curves = learning_curves(fit, derive_seed(seed, "order", fit.dataset.name, fit.split))
    return {
        "train_accuracy": np.mean(classify(gp, outputs) == fit.y_train),
        "test_accuracy": curves[-1, 0],
        "test_accuracy_heuristiclab": curves[-1, 1],
        "train_loss": gp.train_loss_,
        "constant": np.ptp(outputs) == 0,
        "length": gp.length_,
        "seed": fit.seed,
        "curves": curves.T,
    }


def _describe_main_run(seed: int, columns: list[str], fit: Fit) -> dict[str, Any]:
    gp = fit.estimator
    return _describe_run(seed, fit) | {
        "formula": gp.get_formula(columns),
        "rule": gp.get_rule(columns),
        "generations": gp.checkpoints,
        # The variance of the classes is the loss of the best constant.
        "relative_losses": gp.history_[gp.checkpoints] / fit.y_train.var(),
    }


def _describe_modern(fit: Fit) -> dict[str, Any]:
    gp = fit.estimator
    return {
        "train_accuracy": gp.score(fit.X_train, fit.y_train),
        "test_accuracy": gp.score(fit.X_test, fit.y_test),
        "length": gp.length_,
        "rule": gp.rule_,
        "seed": fit.seed,
    }
