"""The majority class, logistic regression, a small tree, a random forest and boosting."""

from typing import Any

from evoprep.advise.classifiers import (
    PENALTIES,
    Boosting,
    RandomForest,
    logistic_regressions,
    small_tree,
)
from evoprep.advise.runs import Approach, Settings, held_out_answers, tuned
from evoprep.advise.splits import Training
from evoprep.advise.tuning import Tuned
from evoprep.compare.baselines import BASELINES


def approaches(training: Training, settings: Settings) -> list[Approach]:
    logistic = tuned("logistic", training, *logistic_regressions(), folds=1)
    trees = {"tree": small_tree(), "forest": RandomForest(), "boosting": Boosting()}
    return [
        Approach(tuned("majority", training, BASELINES["majority"].estimator)),
        Approach(logistic, on_split=_with_penalty),
        *(Approach(tuned(name, training, model)) for name, model in trees.items()),
    ]


def _with_penalty(fitted: Tuned, *test: Any) -> dict[str, Any]:
    return held_out_answers(fitted, *test) | {"C": PENALTIES[fitted.best_]}
