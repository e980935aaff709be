"""Two evolved dimensions in which straight lines separate the classes."""

from typing import Any

import pandas as pd

from evoprep.advise.classifiers import Calibrated
from evoprep.advise.runs import Approach, Settings, tuned
from evoprep.advise.splits import Training
from evoprep.advise.tuning import Tuned
from evoprep.estimators.projection.estimator import GPProjection

DIMENSIONS = 2  # so that it can be drawn


def approaches(training: Training, settings: Settings) -> list[Approach]:
    budget = settings["projection"]
    projection = GPProjection(
        DIMENSIONS,
        population_size=budget["population"],
        generations=budget["generations"],
        fitness=budget["fitness"],
        max_length=budget["max_length"],
        random_state=None,
        # Its fitness is accuracy, which a rare class would hardly move.
        class_weight=None if training.goal.metric == "accuracy" else "balanced",
    )
    method = tuned("projection", training, Calibrated(projection))
    return [Approach(method, training.encoded, on_all=_drawn)]


def _drawn(fitted: Tuned, X: pd.DataFrame) -> dict[str, Any]:
    projection = fitted.estimator_.estimator_
    return {"formulas": projection.formulas_, "points": projection.transform(X).tolist()}
