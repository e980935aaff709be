"""What a fitted classifier said about the test rows, kept so that any scorer can judge it later."""

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.metaestimators import available_if

FIELDS = ("truth", "classes", "predict", "predict_proba", "decision_function")
# They predict the likeliest class, and asking them twice would double their cost.
_PREDICT_THE_LIKELIEST = ("KNeighborsClassifier", "RandomForestClassifier", "ExtraTreesClassifier")


class Trial(BaseEstimator):
    """A last step that takes several scores from one fit, which predictions could not give."""

    def measure(self, X: np.ndarray, y: np.ndarray) -> dict[str, float]:
        """Return the scores on these test rows, by name."""
        raise NotImplementedError


def record(fitted: Any, X: Any, y: np.ndarray) -> dict[str, Any]:
    if isinstance(fitted, Trial):
        return {"measures": json.dumps(fitted.measure(X, y), default=float)}
    arrays = {"truth": y}
    for response in ("predict_proba", "decision_function"):
        with suppress(Exception):  # only the metrics that need it fail
            arrays[response] = np.asarray(getattr(fitted, response)(X), dtype=float)
    kind = type(fitted)
    is_known = kind.__module__.startswith("sklearn.") and kind.__name__ in _PREDICT_THE_LIKELIEST
    if is_known and "predict_proba" in arrays:
        arrays["predict"] = fitted.classes_[arrays["predict_proba"].argmax(axis=1)]
    else:
        arrays["predict"] = fitted.predict(X)
    arrays["classes"] = getattr(fitted, "classes_", np.union1d(y, arrays["predict"]))
    return {name: _packed(array) for name, array in arrays.items()}


def _packed(array: np.ndarray) -> bytes:
    np.save(buffer := io.BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()


def unpacked(stored: Mapping[str, Any]) -> dict[str, np.ndarray]:
    return {name: np.load(io.BytesIO(stored[name])) for name in FIELDS if stored.get(name)}


class Recording(ClassifierMixin, BaseEstimator):
    """Answers a scorer as the fitted classifier did. ``arrays`` has some of the ``FIELDS``."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays, self.classes_ = arrays, arrays["classes"]

    # Copies, since a user's scorer may write to what it is given.
    def predict(self, X: Any) -> np.ndarray:
        return self.arrays["predict"].copy()

    @available_if(lambda self: "predict_proba" in self.arrays)
    def predict_proba(self, X: Any) -> np.ndarray:
        return self.arrays["predict_proba"].copy()

    @available_if(lambda self: "decision_function" in self.arrays)
    def decision_function(self, X: Any) -> np.ndarray:
        return self.arrays["decision_function"].copy()
