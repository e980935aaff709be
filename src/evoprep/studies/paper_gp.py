"""The learning curves of the 2018 paper's GP, under our rule for thresholds and HeuristicLab's."""

from functools import cache
from typing import Any, cast

import numpy as np
from scipy import sparse

from evoprep.estimators.classifier.estimator import GPClassifier
from evoprep.estimators.classifier.thresholds import heuristiclab_predictions
from evoprep.experiment.method import Fit
from evoprep.models.links import Thresholds


def checkpoints(generations: int, count: int) -> list[int]:
    """Return up to ``count`` generations from 0 to the last, spaced geometrically."""
    return (np.unique(np.geomspace(1, generations + 1, count).round().astype(int)) - 1).tolist()


def as_array(X: Any) -> np.ndarray:
    """Return what any transformer gave as the plain array that the curves are measured on."""
    return np.asarray(X.toarray() if sparse.issparse(X) else X, dtype=float)


def classify(gp: GPClassifier, outputs: np.ndarray) -> np.ndarray:
    """Return what ``predict`` would, without evaluating the formula a second time."""
    return gp.classes_[cast(Thresholds, gp.model_.link).classify(outputs)]


def learning_curves(fit: Fit, shuffle_seed: int) -> np.ndarray:
    """Return a row for each of the GP's ``checkpoints``, with two accuracies on the test rows.

    The first is under our thresholds, and the second under HeuristicLab's. HeuristicLab shuffles
    a table on import, and its thresholds depend on that order, which ``shuffle_seed`` draws.
    """
    shuffled = np.random.default_rng(shuffle_seed).permutation(len(fit.y_train))
    rows, y_shuffled = np.concatenate([fit.X_train[shuffled], fit.X_test]), fit.y_train[shuffled]

    @cache
    def accuracies(stage: GPClassifier) -> list[float]:
        outputs = stage.formula_output(rows)
        train, test = outputs[: len(shuffled)], outputs[len(shuffled) :]
        both = classify(stage, test), heuristiclab_predictions(train, y_shuffled, test)
        return [np.count_nonzero(predicted == fit.y_test) / len(test) for predicted in both]

    return np.array([accuracies(stage) for stage in fit.estimator.staged()])


def area(curves: np.ndarray, generations: list[int]) -> np.ndarray:
    """Return the area under a curve, or under each column of curves, per generation."""
    return np.trapezoid(curves, generations, axis=0) / generations[-1]
