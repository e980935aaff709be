"""What a table is like, so that an effect can be traced to it."""

from typing import Self

import numpy as np
from scipy import stats

from evoprep.compare.predictions import Trial


class Traits(Trial):
    """Describes the encoded training rows."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        values = np.array([len(np.unique(column)) for column in X.T])
        spreads, graded = X[:, values > 1].std(axis=0), X[:, values > 2]
        self.traits_ = {
            "scale_ratio": spreads.max() / spreads.min(),
            "skewness": np.abs(stats.skew(graded)).mean() if graded.size else 0.0,
            "train_rows": len(X),
        }
        return self

    def measure(self, X: np.ndarray, y: np.ndarray) -> dict[str, float]:
        return self.traits_
