"""scikit-learn's projections, with one setting that suits every table."""

import warnings
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline

KINDS = ("pca", "lda", "kernel_lda", "nca")
_CENTRES = 100


class UsualProjection(TransformerMixin, BaseEstimator):
    """Project by one of ``KINDS`` to ``n_components`` dimensions, or as many as there are.

    LDA has one dimension fewer than there are classes. Kernel LDA is LDA on Nyström's
    approximation of a Gaussian kernel.
    """

    def __init__(
        self, kind: str = "pca", n_components: int = 2, random_state: int | None = None
    ) -> None:
        self.kind = kind
        self.n_components = n_components
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        count, seed = min(self.n_components, X.shape[1]), self.random_state
        lda = LinearDiscriminantAnalysis(n_components=min(count, len(np.unique(y)) - 1))
        kernel = Nystroem(n_components=min(_CENTRES, len(X) // 2), random_state=seed)
        self.projection_ = fitted = {
            "pca": PCA(count, random_state=seed),
            "lda": lda,
            "kernel_lda": make_pipeline(kernel, lda),
            "nca": NeighborhoodComponentsAnalysis(count, random_state=seed),
        }[self.kind].fit(X, y)
        # NCA itself says so only if it is verbose.
        if self.kind == "nca" and fitted.n_iter_ >= fitted.max_iter:
            warnings.warn("NCA stopped at its limit of steps.", ConvergenceWarning, stacklevel=2)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return self.projection_.transform(X)
