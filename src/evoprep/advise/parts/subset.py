"""The fewest features with which a random forest does about as well as with any."""

import math

import pandas as pd

from evoprep.advise.encoder import source_columns
from evoprep.advise.runs import Fitted, Settings, scorer
from evoprep.advise.splits import Training
from evoprep.scale.yardsticks import YARDSTICKS
from evoprep.select.estimator import ParetoSelector


def fit(training: Training, settings: Settings) -> dict[str, Fitted]:
    budget = settings["subset"]
    positions, front = [0], []
    if len(training.features) > 1:
        selector = ParetoSelector(
            "accuracy",
            population_size=budget["population"],
            generations=budget["generations"],
            max_samples=budget["max_rows"],
            random_state=training.seed,
        ).fit(training.X, training.y)
        positions = list(smallest_near_best(selector.front_, selector.n_samples_))
        front = front_records(selector.front_, training)
    forest = YARDSTICKS["forest"](training.seed).fit(training.X[:, positions], training.y)
    return {
        "subset": Fitted(
            scorer(lambda X: forest.predict(X[:, positions])),
            choice=source_columns(training.features[at] for at in positions),
            details={"front": front, "size": len(positions)},
        )
    }


def smallest_near_best(front: pd.DataFrame, rows: int) -> tuple[int, ...]:
    """Return the smallest subset within one standard error of the best accuracy."""
    best = front["score"].max()
    good = front[front["score"] >= best - math.sqrt(best * (1 - best) / rows)]
    return good.loc[good["size"].idxmin(), "features"]


def front_records(front: pd.DataFrame, training: Training) -> list[dict[str, object]]:
    return [
        {"size": len(kept), "score": score, "features": [training.features[i].name for i in kept]}
        for score, kept in zip(front["score"], front["features"], strict=True)
    ]
