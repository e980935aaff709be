"""Compiling the searches ahead, so that jobs which start together need not each do it."""

from typing import Any

import numpy as np
from sklearn.base import clone

from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.estimators.projection.estimator import GPProjection
from evoprep.estimators.projection.settings import FITNESSES
from evoprep.estimators.selector.estimator import ParetoSelector
from evoprep.estimators.selector.objectives import OBJECTIVES

# Between them, an engine's estimators call all of its compiled code.
ENGINES: dict[str, list[Any]] = {
    "paper": [GPClassifier(population_size=10, preset="paper")],
    "modern": [GPClassifier(population_size=10)],
    "selector": [ParetoSelector(objective=name, population_size=10) for name in OBJECTIVES],
    "projection": [
        GPProjection("auto", population_size=10, fitness=fitness) for fitness in FITNESSES
    ],
}


def warm_up(estimator: Any) -> None:
    """Have one of our searches compile or load its machine code, by a short fit to noise."""
    X, y = np.random.default_rng(0).normal(size=(60, 6)), np.arange(60) % 2
    clone(estimator).set_params(generations=2).fit(X, y)
