"""What both searches need to choose a number of dimensions."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from evoprep.models.formula import FormulaModel

AUTO_SIZES = (1, 2, 3, 4)


def classified(X: np.ndarray, model: FormulaModel, classifier: Any = None) -> np.ndarray:
    """Return class codes, by the user's classifier if there is one, or else by the planes."""
    if classifier is None:
        return model.predict(X)
    return np.ravel(classifier.predict(model.standardized(X).astype(float))).astype(int)


def first_good_enough(accuracies: Sequence[float], n_rows: int) -> int:
    """Return the place of the first accuracy that is within one standard error of the best."""
    best = max(accuracies)
    return int(np.argmax(np.array(accuracies) >= best - math.sqrt(best * (1 - best) / n_rows)))
