"""The standardizations as a scikit-learn transformer."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from evoprep.estimators.pickling import PublicEstimator
from evoprep.estimators.scalings import fit_scaling
from evoprep.models.encoder import is_like_training_array, is_numeric_matrix


class Standardizer(OneToOneFeatureMixin, TransformerMixin, PublicEstimator):
    """Rescale each column by one of the methods that Al Shorman et al. (2018) compared.

    The statistics come from the rows given to ``fit``. Gaps (NaN) do not enter them, and stay gaps.
    A column whose divisor would be zero is left undivided. Dividing by a negative maximum reverses
    a column's order, with a warning.

    Parameters
    ----------
    method : str, default="minmax"
        ``"original"`` (x), ``"vector"`` (x / √Σx²), ``"manhattan"`` (x / Σ|x|), ``"maximum"``
        (x / max), ``"minmax"`` ((x − min) / (max − min)), ``"peldschus"`` ((x / max)²) or
        ``"zscore"`` ((x − mean) / sd, with n − 1).

    Attributes
    ----------
    scaling_ : Scaling
        Each column's ``offset`` and ``divisor``, and whether the quotient is ``squared``.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of str
        Their names, if they had any.

    Examples
    --------
    >>> Standardizer("minmax").fit_transform([[2.0], [3.0], [6.0]]).ravel().tolist()
    [0.0, 0.25, 1.0]
    """

    __module__ = "evoprep"  # Pickles name the public class, so that this file can move.

    def __init__(self, method: str = "minmax") -> None:
        self.method = method

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn each column's offset and divisor. ``y`` is ignored."""
        self.scaling_ = fit_scaling(self._numbers(X, reset=True), self.method)
        if (negative := self.scaling_.divisor < 0).any():
            flipped = self.get_feature_names_out()[negative]
            warnings.warn(
                f"Method {self.method!r} divides by a negative maximum, which flips the order of "
                f"the values in these all-negative columns: {', '.join(flipped)}.",
                stacklevel=2,
            )
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the rescaled columns, as float64."""
        check_is_fitted(self)
        return self.scaling_.apply(self._numbers(X, reset=False))

    def _numbers(self, X: Any, reset: bool) -> np.ndarray:
        """Return X as floats, with only those of scikit-learn's checks that it could fail."""
        ready = is_numeric_matrix(X) and X.dtype == np.float64 and not np.isinf(X).any()
        if ready and not reset and is_like_training_array(self, X):
            return X
        return validate_data(
            self, X, reset=reset, skip_check_array=ready, dtype=float, ensure_all_finite="allow-nan"
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
