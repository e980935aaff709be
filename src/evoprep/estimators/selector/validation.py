"""What the default search's subsets are worth on rows that it never saw, and which one to keep.

The score is Brier's skill with all classes counting alike: the share of the classes' variance that
the predictions explain, once they are shrunk as least squares says.
"""

import numpy as np
from sklearn.isotonic import isotonic_regression

from evoprep.datasets.dataset import Dataset
from evoprep.estimators.groups import group_sums
from evoprep.estimators.selector.kernel import balanced_targets

CLEAR = 2  # A difference of this many standard errors is not put down to chance.
# On noise a score is a squared correlation, whose variance the overlap of the folds about doubles.
# So the best of all sizes stays below this many times that variance, which is taken off.
_LUCK = 12


class Scores:
    """The scores of ``predictions`` (subsets × rows × classes) of the ``tested`` rows."""

    def __init__(self, predictions: np.ndarray, tested: Dataset) -> None:
        n_classes = predictions.shape[-1]
        targets, weights = balanced_targets(tested.y, n_classes)
        self._weights, self._groups = weights / weights.sum(), tested.groups
        total = max(np.sum(targets**2, axis=1) @ self._weights, 1e-12)
        products = np.einsum("sij,ij->si", predictions, targets) / total
        squares = np.einsum("sij,sij->si", predictions, predictions).astype(float) / total
        sizes = (squares @ self._weights).clip(1e-12)[:, None]
        factors = (products @ self._weights).clip(0)[:, None] / sizes
        self._gains = 2 * factors * products - factors**2 * squares
        self.skills = self._gains @ self._weights
        # A few rows of a rare class can agree by chance, and so understate their own error.
        least = (1 - self.skills) * np.sum(self._weights**2) / (n_classes - 1)
        self.luck = _LUCK * np.maximum(self._error(products / np.sqrt(sizes)) ** 2, least)

    def _error(self, values: np.ndarray) -> np.ndarray:
        """Return the standard error of each row's weighted mean, with groups as the units."""
        parts = (values - (values @ self._weights)[:, None]) * self._weights
        return np.linalg.norm(
            parts if self._groups is None else group_sums(parts, self._groups), axis=1
        )

    def lead_over(self, other: "Scores", among: np.ndarray) -> float:
        """Return by how many standard errors these subsets beat the other's, on average."""
        gains = np.mean((self._gains - other._gains)[among], axis=0, keepdims=True)
        return float((gains @ self._weights / self._error(gains).clip(1e-12))[0])

    def _lags(self, leader: int, errors: float) -> np.ndarray:
        """Return how far each subset lags behind a leader, plus so many standard errors."""
        lags = self.skills[leader] - self.skills
        return lags + errors * self._error(self._gains - self._gains[leader])

    def unbeaten(self, sizes: np.ndarray, aim: int, limit: int) -> int:
        """Return the subset whose size is nearest the ``aim``, of those that none clearly beats.

        On few rows, which subset scores best is mostly luck. None above the ``limit`` takes part.
        """
        (allowed,) = np.nonzero(sizes <= limit)
        lags = self._lags(self.skills[allowed].argmax(), -CLEAR)
        unbeaten = allowed[lags[allowed] <= 0]
        return int(unbeaten[np.abs(sizes[unbeaten] - aim).argmin()])

    def smallest_like(self, subset: int, share: float, errors: float) -> int:
        """Return the smallest subset that loses at most a share of one's score, errors and all."""
        return int(np.argmax(self._lags(subset, errors) <= share * self.skills[subset]))

    def front(self, kept: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the places of the subsets at which the score rises, and their scores.

        Neighbouring sizes whose scores fall are pooled, and the smallest or the kept one stands for
        them. So no size gets the credit for a lucky peak.
        """
        scores = self.skills - self.luck
        scores = isotonic_regression(scores[: max(kept, scores.argmax()) + 1]).clip(0)
        levels, places = np.unique(scores, return_index=True)
        places[levels == scores[kept]] = kept
        return places, levels
