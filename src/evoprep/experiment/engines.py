"""Compiling the searches ahead, so that jobs which start together need not each do it."""

from typing import Any

from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.estimators.projection.estimator import GPProjection
from evoprep.estimators.projection.settings import FITNESSES
from evoprep.estimators.selector.estimator import ParetoSelector
from evoprep.estimators.selector.objectives import OBJECTIVES

# Between them, an engine's estimators call all of its compiled code.
ENGINES: dict[str, list[Any]] = {
    "paper": [GPClassifier(population_size=10, preset="paper")],
    "selector": [ParetoSelector(objective=name, population_size=10) for name in OBJECTIVES],
    "projection": [
        GPProjection("auto", population_size=10, fitness=fitness) for fitness in FITNESSES
    ],
}
