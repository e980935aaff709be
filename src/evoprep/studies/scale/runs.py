"""The study's evolutions, as tidy frames."""

import logging
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, cast

import numpy as np
import pandas as pd

from evoprep.core.seeds import STORED, derive_seed
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.classifier.paper import PaperSettings, fit_paper
from evoprep.estimators.classifier.thresholds import heuristiclab_predictions
from evoprep.estimators.scalings import fit_scaling
from evoprep.models.formula import FormulaModel
from evoprep.models.links import Thresholds

log = logging.getLogger(__name__)

CURVE_POINTS = 40


def paper_settings(scenario: Mapping[str, Any]) -> PaperSettings:
    """Return the paper's GP settings, with whatever a scenario of the config overrides."""
    overrides = {key: value for key, value in scenario.items() if key not in ("name", "population")}
    if "functions" in overrides:
        overrides["functions"] = tuple(overrides["functions"])
    return PaperSettings(population_size=scenario["population"], **overrides)


class Experiment:
    """One data set under one scenario.

    It gives what ``Standardizer`` and ``GPClassifier(preset="paper")`` give. It skips their checks
    of the input, which take longer than a small run does.
    """

    def __init__(self, dataset: Dataset, scenario: Mapping[str, Any], seed: int) -> None:
        self.dataset, self.scenario, self.seed = dataset, scenario["name"], seed
        self.X, self.names = dataset.X.to_numpy(float), list(dataset.X)
        self.settings = paper_settings(scenario)

    def scaled(self, method: str, split: int) -> np.ndarray:
        """Return all rows, standardized with the statistics of the training rows alone."""
        return fit_scaling(self.X[self.dataset.splits[split].train], method).apply(self.X)

    def run(
        self, scaled: np.ndarray, method: str, split: int, repeat: int, curve: Sequence[int] = ()
    ) -> tuple[dict[str, Any], np.ndarray]:
        """Evolve one classifier. Return its record, and a row for each generation of ``curve``.

        The row has the relative training loss, and test accuracy under both rules for thresholds.
        """
        (train, test), y, names = self.dataset.splits[split], self.dataset.y, self.names
        keys = {"dataset": self.dataset.name, "method": method, "scenario": self.scenario}
        seed = derive_seed(self.seed, "scale", *keys.values(), split, repeat)
        fit = fit_paper(scaled[train], y[train], self.settings, seed, checkpoints=curve)
        # HeuristicLab shuffles a table once, on import, and its thresholds depend on that order.
        shuffler = np.random.default_rng(derive_seed(self.seed, "order", self.dataset.name, split))
        shuffled = shuffler.permutation(train)

        rows = {"train": train, "test": test, "shuffled": shuffled}
        y_of = {part: y[each] for part, each in rows.items()}

        @cache
        def outputs_of(model: FormulaModel) -> np.ndarray:
            return model.transform(scaled)[:, 0]

        def accuracy(model: FormulaModel, part: str) -> float:
            predicted = cast(Thresholds, model.link).classify(outputs_of(model)[rows[part]])
            return np.count_nonzero(predicted == y_of[part]) / len(predicted)

        @cache
        def test_accuracies(model: FormulaModel) -> tuple[float, float]:
            outputs = outputs_of(model)
            theirs = heuristiclab_predictions(outputs[shuffled], y_of["shuffled"], outputs[test])
            return accuracy(model, "test"), np.count_nonzero(theirs == y_of["test"]) / len(test)

        ours, heuristiclab = test_accuracies(fit.model)
        record = keys | {
            "repeat": repeat,
            "train_accuracy": accuracy(fit.model, "train"),
            "test_accuracy": ours,
            "test_accuracy_heuristiclab": heuristiclab,
            "train_loss": fit.train_loss,
            "constant": np.ptp(outputs_of(fit.model)[train]) == 0,
            "length": fit.model.length,
            "formula": fit.model.formula(names),
            "rule": fit.model.rule(names),
            "seed": STORED + seed,
        }
        # The variance of the classes is the loss of the best constant.
        losses = fit.history[list(curve)] / y[train].var()
        return record, np.column_stack([losses, [test_accuracies(each) for each in fit.earlier]])


def main_runs(experiment: Experiment, methods: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Run each method once on each split. Return the runs, and each method's learning curves."""
    last = experiment.settings.generations
    generations = np.unique(np.geomspace(1, last + 1, CURVE_POINTS).round().astype(int)) - 1
    runs, curves = [], []
    for method in methods:
        results = [
            experiment.run(experiment.scaled(method, n), method, n, n, generations.tolist())
            for n in experiment.dataset.splits
        ]
        records = pd.DataFrame([record for record, _ in results])
        losses, ours, heuristiclab = np.moveaxis(np.array([each for _, each in results]), -1, 0)
        records["test_area"] = np.trapezoid(ours, generations) / last
        records["test_area_heuristiclab"] = np.trapezoid(heuristiclab, generations) / last
        runs.append(records)
        curve = {
            "generation": generations,
            "relative_loss": np.median(losses, axis=0),
            "test_accuracy": ours.mean(axis=0),
        }
        curves.append(pd.DataFrame(dict(records.loc[0, ["dataset", "method", "scenario"]]) | curve))
        log.info("%s: %d runs done", method, len(results))
    return pd.concat(runs, ignore_index=True), pd.concat(curves, ignore_index=True)
