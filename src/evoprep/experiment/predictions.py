"""What a classifier said about the test rows, kept so that any scorer can judge it later."""

import math
import warnings
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.utils.metaestimators import available_if

RESPONSES = ("predict", "predict_proba", "decision_function")
# These predict the likeliest class, and asking them twice would double their cost.
_PREDICT_THE_LIKELIEST = ("KNeighborsClassifier", "RandomForestClassifier", "ExtraTreesClassifier")
# These scorers need a probability for each class, also where some rows lack a rare one.
OVER_ALL_CLASSES = (
    *("neg_log_loss", "neg_brier_score", "d2_log_loss_score", "d2_brier_score", "top_k_accuracy"),
    *("roc_auc_ovr", "roc_auc_ovr_weighted", "roc_auc_ovo", "roc_auc_ovo_weighted"),
)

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


def score(predictions: Predictions, metric: str, weights: np.ndarray | None = None) -> float:
    """Apply the scikit-learn scorer of this name. An undefined score is a ValueError."""
    truth, predicted = predictions["truth"], predictions["predict"]
    are_classes = predicted.dtype.kind == "i" and predicted.shape == truth.shape
    if metric == "accuracy" and weights is None and are_classes:
        return float(np.mean(predicted == truth))  # The scorer's checks take longer than some fits.
    options: dict[str, Any] = {} if weights is None else {"sample_weight": weights}
    scorer, lacks_a_class = get_scorer(metric), set(truth) != set(predictions["classes"])
    if lacks_a_class and metric in OVER_ALL_CLASSES and "predict_proba" in predictions:
        predictions = _over_all_classes(predictions)
        if metric.startswith("roc_auc_ovr"):
            average = "weighted" if metric.endswith("weighted") else "macro"
            scorer = partial(_auc_of_tested_classes, average=average)
        else:
            options["labels"] = predictions["classes"]
    with (
        warnings.catch_warnings(action="ignore"),
        config_context(skip_parameter_validation=True, enable_metadata_routing="labels" in options),
    ):
        value = float(scorer(Recording(predictions), None, truth, **options))
    if not math.isfinite(value):
        raise ValueError("It is undefined on these test rows.")
    return value


def _over_all_classes(predictions: Predictions) -> Predictions:
    """Give a class that the training rows lacked the probability 0."""
    classes = np.union1d(predictions["classes"], predictions["truth"])
    probabilities = np.zeros((len(predictions["truth"]), len(classes)))
    probabilities[:, classes.searchsorted(predictions["classes"])] = predictions["predict_proba"]
    return {"truth": predictions["truth"], "classes": classes, "predict_proba": probabilities}


def _auc_of_tested_classes(said: "Recording", X: Any, y: np.ndarray, **options: Any) -> float:
    """A class without test rows has no curve, so the mean is over the others."""
    tested = np.isin(said.classes_, y)
    is_member = y[:, None] == said.classes_[tested]
    return float(roc_auc_score(is_member, said.predict_proba(X)[:, tested], **options))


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
