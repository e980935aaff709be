"""scikit-learn's linear projections, with one setting that suits every table."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import NeighborhoodComponentsAnalysis


class LinearProjection(TransformerMixin, BaseEstimator):
    """Project by "pca", "lda" or "nca" to ``n_components`` dimensions, or as many as there are.

    LDA has one dimension fewer than there are classes.
    """

    def __init__(
        self, kind: str = "pca", n_components: int = 2, random_state: int | None = None
    ) -> None:
        self.kind = kind
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        count = min(self.n_components, X.shape[1])
        self.projection_ = {
            "pca": PCA(count, random_state=self.random_state),
            "lda": LinearDiscriminantAnalysis(n_components=min(count, len(np.unique(y)) - 1)),
            "nca": NeighborhoodComponentsAnalysis(count, random_state=self.random_state),
        }[self.kind].fit(X, y)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.projection_.transform(X)
