"""What a classifier said about the test rows, kept so that any scorer can judge it later."""

import math
import warnings
from collections.abc import Collection
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer
from sklearn.utils.metaestimators import available_if

RESPONSES = ("predict", "predict_proba", "decision_function")
# These predict the likeliest class, and asking them twice would double their cost.
_PREDICT_THE_LIKELIEST = ("KNeighborsClassifier", "RandomForestClassifier", "ExtraTreesClassifier")

# The arrays "truth" and "classes", and one for each response that the classifier could give.
Predictions = dict[str, np.ndarray]


def predict(fitted: Any, X: Any, y: np.ndarray, responses: Collection[str]) -> Predictions:
    if not (responses and len(y)):
        return {}
    arrays = {"truth": y}
    for response in responses:
        if response != "predict":
            # Without probabilities or margins, only the metrics that need them fail.
            with suppress(Exception):
                arrays[response] = np.asarray(getattr(fitted, response)(X), dtype=float)
    kind = type(fitted)
    is_known = kind.__module__.startswith("sklearn.") and kind.__name__ in _PREDICT_THE_LIKELIEST
    if (is_known or "predict" not in responses) and "predict_proba" in arrays:
        arrays["predict"] = fitted.classes_[arrays["predict_proba"].argmax(axis=1)]
    else:
        arrays["predict"] = np.asarray(fitted.predict(X))
    arrays["classes"] = np.asarray(getattr(fitted, "classes_", np.union1d(y, arrays["predict"])))
    if any(array.dtype == object for array in arrays.values()):
        raise ValueError("Its predictions are not the numbers of classes.")
    return arrays


def score(predictions: Predictions, scorer: Any, weights: np.ndarray | None = None) -> float:
    """Apply a scikit-learn scorer, or the one of that name. An undefined score is a ValueError."""
    options = {} if weights is None else {"sample_weight": weights}
    with warnings.catch_warnings(action="ignore"), config_context(skip_parameter_validation=True):
        recording, truth = Recording(predictions), predictions["truth"]
        value = float(get_scorer(scorer)(recording, None, truth, **options))
    if not math.isfinite(value):
        raise ValueError("It is undefined on these test rows.")
    return value


class Recording(ClassifierMixin, BaseEstimator):
    """Answers a scorer as the fitted classifier did, with copies that the scorer may change."""

    def __init__(self, predictions: Predictions) -> None:
        self.predictions, self.classes_ = predictions, predictions["classes"]

    def predict(self, X: Any) -> np.ndarray:
        return self.predictions["predict"].copy()

    @available_if(lambda self: "predict_proba" in self.predictions)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.predictions["predict_proba"].copy()

    @available_if(lambda self: "decision_function" in self.predictions)
    def decision_function(self, X: Any) -> np.ndarray:
        return self.predictions["decision_function"].copy()
