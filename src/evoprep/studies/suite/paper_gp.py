"""One run of the 2018 paper's GP, scored under both threshold rules and along the way."""

from functools import cache
from typing import Self, cast

import numpy as np

from evoprep.compare.predictions import Trial
from evoprep.core.seeds import search_seed
from evoprep.estimators.classifier.paper import PaperSettings, fit_paper
from evoprep.estimators.classifier.thresholds import heuristiclab_predictions
from evoprep.models.formula import FormulaModel
from evoprep.models.links import Thresholds

CURVE_POINTS = 12


class PaperRun(Trial):
    """Its ``accuracy`` is that of ``GPClassifier(preset="paper")`` with the same arguments."""

    def __init__(
        self, population_size: int = 50, generations: int = 100, random_state: int | None = None
    ) -> None:
        self.population_size = population_size
        self.generations = generations
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        seed = search_seed(self.random_state)
        steps = np.geomspace(1, self.generations + 1, CURVE_POINTS).round().astype(int)
        self.checkpoints_ = np.unique(steps) - 1
        settings = PaperSettings(self.population_size, self.generations)
        self.run_ = fit_paper(X, y, settings, seed, checkpoints=self.checkpoints_.tolist())
        # HeuristicLab shuffles a table on import, and its thresholds depend on that order.
        shuffled = np.random.default_rng(seed).permutation(len(y))
        self.X_, self.y_ = X[shuffled], y[shuffled]
        return self

    def measure(self, X: np.ndarray, y: np.ndarray) -> dict[str, float]:
        rows = np.concatenate([self.X_, X])

        @cache
        def accuracies(model: FormulaModel) -> tuple[float, float]:
            train, test = np.split(model.transform(rows)[:, 0], [len(self.X_)])
            ours = cast(Thresholds, model.link).classify(test)
            theirs = heuristiclab_predictions(train, self.y_, test)
            return np.mean(ours == y), np.mean(theirs == y)

        curves = [accuracies(model) for model in self.run_.earlier]
        areas = np.trapezoid(curves, self.checkpoints_, axis=0) / self.generations
        names = ("accuracy", "accuracy_heuristiclab", "area", "area_heuristiclab")
        return dict(zip(names, [*accuracies(self.run_.model), *areas], strict=True))
