"""A fitted logistic regression as plain numbers, so that it can be saved without a pickle."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np


@dataclass(frozen=True, eq=False)
class LinearModel:
    weights: np.ndarray  # a row for each class
    intercepts: np.ndarray
    classes: np.ndarray

    def predict(self, X: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):
            scores = np.nan_to_num(X @ self.weights.T + self.intercepts)
        return self.classes[scores.argmax(axis=1)]

    def to_dict(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name).tolist() for field in fields(self)}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        weights, intercepts = (np.array(data[name], float) for name in ("weights", "intercepts"))
        return cls(weights, intercepts, np.array(data["classes"], int))
