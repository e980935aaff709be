"""The study's methods, and their seeds: the main runs, two variants, a second arm, yardsticks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.preprocessing import FunctionTransformer

from evoprep.compare.chains import chain_methods, chain_of
from evoprep.core.seeds import STORED, derive_seed
from evoprep.datasets.clean import read_clean
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.estimators.standardizer import Standardizer
from evoprep.experiment.baselines import BASELINES
from evoprep.experiment.method import Fit, Method, SeedOf
from evoprep.experiment.run import run
from evoprep.experiment.steps import name_of
from evoprep.experiment.store import Store
from evoprep.studies.paper_gp import as_array, checkpoints, classify, learning_curves

CURVE_POINTS = 40
_TUNING = {"folds": 3, "metric": "accuracy"}  # An added classifier chooses from its grid by these.
_ADDED = "added scaling/"  # It starts the name of a transformer's step that the user added.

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
    """Run the scenario's classifier once on each split, after each standardization."""
    scenario = settings["scenario"]
    if "classifier" in scenario:
        seed_of: SeedOf = partial(derive_seed, seed, "scale", dataset.name)
        after = _added_classifier(scenario["classifier"], list(dataset.splits), seed_of)
    else:
        seed_of = _seeds_of_papers_gp(seed, dataset.name, scenario["name"])
        gp = _papers_gp(scenario, checkpoints(scenario["generations"], CURVE_POINTS))
        after = partial(_gp_after, gp, partial(_describe_main_run, seed, list(dataset.X)))
    fits = _run_each(dataset, settings, after, seed_of, store)
    return fits.assign(scenario=scenario["name"])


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
    seed_of = _seeds_of_papers_gp(seed, dataset.name, scenario["name"])
    return run(_as_numbers(dataset), methods, seed_of, store).assign(scenario=scenario["name"])


def second_arm(
    dataset: Dataset, settings: Settings, seed: int, store: Store | None
) -> pd.DataFrame:
    """Put the same question to the modern GP."""
    budget = settings["scenario"]["population"], settings["scenario"]["generations"]
    # Its own standardization would undo the very thing under test.
    gp = GPClassifier(*budget, standardize=False, random_state=None)
    after = partial(_gp_after, gp, partial(_describe_modern, list(dataset.X)))

    def seed_of(name: str, split: int) -> int:
        return _offset(name) + derive_seed(seed, "modern", dataset.name, name, split)

    return _run_each(dataset, settings, after, seed_of, store).assign(scenario="the second arm")


def yardsticks(
    dataset: Dataset, settings: Settings, seed: int, store: Store | None
) -> pd.DataFrame:
    """Fit ordinary classifiers on the same splits, to show what an accuracy is worth."""
    methods = [replace(BASELINES[name], responses=("predict",)) for name in settings["models"]]
    # A forest would check the same parameters and the same clean table again for each tree.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        fits = run(dataset, methods, partial(derive_seed, seed, "yardstick", dataset.name), store)
    return fits.assign(scenario="the yardsticks")


DESIGNS = {"runs": main_runs, "variants": variants, "modern": second_arm, "yardsticks": yardsticks}


def _run_each(
    dataset: Dataset,
    settings: Settings,
    after: Callable[[Any], list[Method]],
    seed_of: SeedOf,
    store: Store | None,
) -> pd.DataFrame:
    """Fit a classifier ``after`` each standardization.

    Fits with any of the user's code get a process of their own. There a failure is recorded
    instead of raised, and their code cannot disturb the paper's runs.
    """
    by_processes: dict[int, list[Method]] = {}
    for entry in settings["methods"]:
        is_ours = isinstance(entry, str) and "classifier" not in settings["scenario"]
        by_processes.setdefault(0 if is_ours else 1, []).extend(after(entry))
    numbers, groups = _as_numbers(dataset), sorted(by_processes.items())
    fits = [run(numbers, methods, seed_of, store, processes=n) for n, methods in groups]
    return pd.concat(fits, ignore_index=True)


def _as_numbers(dataset: Dataset) -> Dataset:
    # Checking a frame would take the estimators a good part of the time of a small run.
    return replace(dataset, X=dataset.X.to_numpy(float))


def _scaling(entry: Any) -> tuple[Method, ...]:
    if isinstance(entry, str):
        return (Method(entry, Standardizer(entry)),)
    (link,) = chain_of(_ADDED + entry["name"], [entry])
    return link.method, Method(f"{_ADDED}array", FunctionTransformer(as_array), identity="array")


def _gp_after(gp: GPClassifier, describe: Any, entry: Any) -> list[Method]:
    return [Method(name_of(entry), gp, describe, _scaling(entry), responses=())]


def _added_classifier(
    steps: Sequence[Settings], splits: Sequence[int], seed_of: SeedOf
) -> Callable[[Any], list[Method]]:
    # The tables hold only numbers, so no step needs the encoder that a comparison puts first.
    chain = [
        chain_of(f"classifier/{position}", [step])[0]._replace(raw=True)
        for position, step in enumerate(steps)
    ]
    methods = [
        replace(method, describe=_describe_any_classifier, responses=("predict",))
        for method in chain_methods(chain, splits, seed_of, _TUNING)
    ]

    def after(entry: Any) -> list[Method]:
        scaling, labels = _scaling(entry), {"method": name_of(entry)}
        return [replace(m, preparation=scaling + m.preparation, labels=labels) for m in methods]

    return after


def _papers_gp(scenario: Settings, generations: list[int]) -> GPClassifier:
    """Return the GP of one of the config's scenarios, which keeps these generations' leaders."""
    breeding = dict(scenario)
    del breeding["name"]
    budget = breeding.pop("population"), breeding.pop("generations")
    grammar = breeding.pop("functions", None), breeding.pop("max_length", None)
    return GPClassifier(
        *budget, "paper", *grammar, random_state=None, breeding=breeding, checkpoints=generations
    )


def _seeds_of_papers_gp(seed: int, dataset: str, scenario: str) -> SeedOf:
    def seed_of(name: str, split: int) -> int:
        # A repeat has the number of its split, unless its name gives another, as in "minmax/3".
        method, _, repeat = name.partition("/")
        keys = dataset, method, scenario, split, repeat or split
        return _offset(name) + derive_seed(seed, "scale", *keys)

    return seed_of


def _offset(step: str) -> int:
    """Our GP takes a stored seed as it is, but other estimators refuse so large a number."""
    return 0 if step.startswith(_ADDED) else STORED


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
    gp, names = fit.estimator, _names(columns, fit)
    return _describe_run(seed, fit) | {
        "formula": gp.get_formula(names),
        "rule": gp.get_rule(names),
        "generations": gp.checkpoints,
        # The variance of the classes is the loss of the best constant.
        "relative_losses": gp.history_[gp.checkpoints] / fit.y_train.var(),
        "ranges": np.ptp(fit.X_train, axis=0) if fit.split == 0 else [],
    }


def _describe_modern(columns: list[str], fit: Fit) -> dict[str, Any]:
    gp = fit.estimator
    return {
        "train_accuracy": gp.score(fit.X_train, fit.y_train),
        "test_accuracy": gp.score(fit.X_test, fit.y_test),
        "length": gp.length_,
        "rule": gp.get_rule(_names(columns, fit)),
        "seed": fit.seed,
    }


def _names(columns: list[str], fit: Fit) -> list[str]:
    """Number the columns anew if a transformer has given more or fewer than the table has."""
    width = fit.X_train.shape[1]
    return columns if width == len(columns) else [f"z{n + 1}" for n in range(width)]


def _describe_any_classifier(fit: Fit) -> dict[str, Any]:
    """One with scikit-learn's ``staged_predict`` gets a learning curve, with a point per stage."""
    model = fit.estimator
    stages = model.staged_predict(fit.X_test) if hasattr(model, "staged_predict") else []
    curve = [np.mean(np.ravel(predicted) == fit.y_test) for predicted in stages]
    return {
        "train_accuracy": np.mean(np.ravel(model.predict(fit.X_train)) == fit.y_train),
        "test_accuracy": np.mean(np.ravel(fit.predictions["predict"]) == fit.y_test),
        "formula": str(getattr(model, "formula_", "")),
        "seed": fit.seed,
        "stages": curve,
    }
