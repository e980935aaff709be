"""Which of the table's columns have anything to do with the class?

The search tries so many terms that some would fit noise. It therefore sees only the columns that
pass these tests, which allow for the number of columns, and of their pairs.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np
from scipy.special import log_ndtr, ndtri, pdtrc
from scipy.stats import rankdata

from evoprep.estimators.classifier.modern.scan import ScoreTest, highest
from evoprep.estimators.classifier.modern.softmax import (
    Softmax,
    Task,
    fit_softmax,
    standardize,
    with_intercept,
)

_FALSE_DISCOVERIES = 0.2  # At most this share of the columns that pass is expected to be noise.
_LEVEL = 0.09  # However many pass, a column of noise has at most this chance in each test.
_FALSE_ALARM = 0.02  # None passes unless chance would this rarely give so many.
# Each kind of effect gets a share of a column's chance to pass.
_TREND, _BEND, _STRETCH, _PAIR, _TRIPLE = 0.65, 0.1, 0.1, 0.1, 0.05
_EDGES = np.append(ndtri(np.array([0, 0.06, 0.2, 0.35, 0.5, 0.65, 0.8, 0.94])), np.inf)
_MOST_FEATURES = 100
_TRIPLE_FEATURES = 16  # A wider table has too many triples to try.
_PRECISION = 10.0
_BLOCK_CELLS = 2**17
_PAIR_WORK = 1e11  # Pairs are shortlisted on as many rows as so many multiplications allow.
_FEWEST_PAIR_ROWS = 250
_PAIR_BLOCK = 128

Effect = tuple[np.ndarray, float]  # It has a row of values for each feature, and their share.


class Screen:
    """``owners`` numbers the table's column behind each feature, or is -1 for one to ignore.

    ``passed`` has the positions of the features of the columns that have passed so far.
    """

    def __init__(self, X: np.ndarray, task: Task, owners: np.ndarray) -> None:
        self._task = task
        self._positions = np.flatnonzero((owners >= 0) & (X.min(axis=0) < X.max(axis=0)))
        self._owners = np.unique(owners[self._positions], return_inverse=True)[1]
        self._passed = np.zeros(len(self._positions), bool)
        # Normal scores of the ranks make the tests blind to units and to outliers.
        self._scores = np.empty((len(self._positions), len(X)), np.float32)
        for block in self._blocks(np.arange(len(self._positions))):
            scores = ndtri(rankdata(X.T[self._positions[block]], axis=1) / (len(X) + 1))
            standardize(scores)
            self._scores[block] = scores
        if self.admits_more(fit_softmax(np.ones((1, len(X))), task)):
            self._admit_companions()
            # A column may matter only beside others, so those that fail are tested beside them.
            if not self._passed.all():
                design = with_intercept(self._scores[self._passed])
                self.admits_more(fit_softmax(design, task, _PRECISION))

    @property
    def passed(self) -> list[int]:
        return self._positions[self._passed].tolist()

    def _blocks(self, places: np.ndarray) -> Iterator[np.ndarray]:
        size = 1 + _BLOCK_CELLS // self._scores.shape[1]
        return (places[start : start + size] for start in range(0, len(places), size))

    def admits_more(self, model: Softmax) -> bool:
        """Test the other columns for what a model misses, and tell whether any has passed."""
        waiting, room = np.flatnonzero(~self._passed), _MOST_FEATURES - self._passed.sum()
        if not (len(waiting) and room):
            return False
        log_p = np.full(len(self._passed), -np.inf)
        for block in self._blocks(waiting):
            log_p[block] = self._log_p_values(model, block)
        by_column = np.zeros(self._owners.max() + 1)
        np.minimum.at(by_column, self._owners, log_p)
        by_column += np.log(np.bincount(self._owners))
        new = waiting[discoveries(np.exp(by_column))[self._owners[waiting]]]
        self._passed[new[highest(-log_p[new], room)]] = True
        return len(new) > 0

    def _admit_companions(self) -> None:
        """Admit the columns that clearly go with one that has passed.

        Such a column either goes with the class as well, or corrects the other one.
        """
        Z, waiting = self._scores, np.flatnonzero(~self._passed)
        correlations = np.abs(Z @ Z[self._passed].T).max(axis=1)[waiting] / Z.shape[1]
        chance = -ndtri(_FALSE_ALARM / (2 * len(Z) * self._passed.sum())) / np.sqrt(Z.shape[1])
        best = highest(correlations, _MOST_FEATURES - self._passed.sum())
        self._passed[waiting[best][correlations[best] > chance]] = True

    def chance_of_interaction(self) -> float:
        """Return the p-value for whether any of the columns that passed act together."""
        Z = self._scores[self._passed]
        bends = Z[[len(np.unique(z)) > 2 for z in Z]] ** 2
        model = fit_softmax(with_intercept(np.vstack([Z, bends - 1])), self._task, _PRECISION)
        effects = _products(Z, model.residuals, np.arange(len(Z)))
        return float(np.exp(_least_log_p(model, effects).min()) * len(Z) * (_PAIR + _TRIPLE))

    def _log_p_values(self, model: Softmax, places: np.ndarray) -> np.ndarray:
        z = self._scores[places].astype(float)
        effects = [(z, _TREND), (z * z, _BEND), *_products(self._scores, model.residuals, places)]
        share = _STRETCH / (len(_EDGES) - 1)
        effects += [((low < z) & (z <= high), share) for low, high in pairwise(_EDGES)]
        return _least_log_p(model, effects)


def _products(Z: np.ndarray, residuals: np.ndarray, places: np.ndarray) -> list[Effect]:
    """Return some rows of ``Z`` times their best partners, and times their best two."""
    effects = [(Z[places] * Z[partners(Z, residuals, places)[0]], _PAIR / len(Z))]
    if 2 < len(Z) <= _TRIPLE_FEATURES:
        triples = [_best_triple(Z, residuals, place) for place in places]
        effects.append((np.array(triples), 2 * _TRIPLE / len(Z) ** 2))
    return effects


def _least_log_p(model: Softmax, effects: list[Effect]) -> np.ndarray:
    """Return for each feature the least log p-value of its effects, by Bonferroni's rule."""
    test = ScoreTest(model)
    return np.min([log_p_values(test, model, each) - np.log(share) for each, share in effects], 0)


def discoveries(p_values: np.ndarray) -> np.ndarray:
    """Apply Benjamini and Hochberg's rule, unless chance explains the number of discoveries.

    By itself the rule would find something in pure noise as often as its false discovery rate.
    """
    ordered, counts = np.sort(p_values), np.arange(1, len(p_values) + 1)
    by_chance = ordered * len(ordered)
    passing = (by_chance <= _FALSE_DISCOVERIES * counts) & (ordered <= _LEVEL)
    if not (passing & (pdtrc(counts - 1, by_chance) <= _FALSE_ALARM)).any():
        return np.zeros(len(p_values), bool)
    return p_values <= ordered[passing][-1]


def log_p_values(test: ScoreTest, model: Softmax, candidates: np.ndarray) -> np.ndarray:
    """Return the log p-value of each row of values as a further term, for its best class."""
    novel = test.novel(candidates)
    squares = novel * novel
    scores = novel @ model.residuals.T
    variances = squares @ model.curvatures.T + 1e-6
    # The errors of a model with many terms are smaller than its own probabilities make them.
    leverages = (test.probes[: test.known] ** 2).sum(axis=0) / (test.curvatures + 1e-12)
    dispersions = (model.residuals**2).sum(axis=1) / (model.curvatures @ (1 - leverages) + 1e-9)
    skews = (squares * novel) @ (model.curvatures * (1 - 2 * model.chances)).T
    # A few rows of a rare class give a long tail, as of a Poisson count and not a normal one.
    stretch = np.maximum(scores * skews / variances**2, 1e-4)
    deviances = 2 * ((1 + stretch) * np.log1p(stretch) - stretch) / stretch**2
    deviances = (deviances * scores**2 / (variances * dispersions + 1e-6)).max(axis=1)
    # On few rows the statistic is bounded, as a squared correlation is; Bartlett corrects for that.
    rows = model.task.weights.sum()
    deviances = -max(rows - 2.5, 0) * np.log1p(-np.minimum(deviances / rows, 0.99))
    return log_ndtr(-np.sqrt(deviances)) + np.log(2 * scores.shape[1])


def partners(
    Z: np.ndarray, residuals: np.ndarray, places: Sequence[int] | np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find for some rows of ``Z`` the other row whose product with it best fits the residuals.

    Return those rows' positions, and the strength of each fit. ``Z`` is standardized.
    """
    affordable = max(_PAIR_WORK / (len(Z) ** 2 * len(residuals)), _FEWEST_PAIR_ROWS)
    step = int(np.ceil(Z.shape[1] / affordable))
    Z, residuals = np.ascontiguousarray(Z[:, ::step]), residuals[:, ::step]
    residuals = (residuals / np.linalg.norm(residuals, axis=1)[:, None].clip(1e-9)).astype(Z.dtype)
    best, strengths = np.empty(len(places), int), np.empty(len(places))
    for start in range(0, len(places), _PAIR_BLOCK):
        block = slice(start, start + _PAIR_BLOCK)
        fits = reduce(np.add, (np.square((Z[places[block]] * each) @ Z.T) for each in residuals))
        fits[np.arange(len(fits)), places[block]] = -1
        best[block], strengths[block] = fits.argmax(axis=1), fits.max(axis=1)
    return best, strengths


def _best_triple(Z: np.ndarray, residuals: np.ndarray, place: int) -> np.ndarray:
    """Return the product of one row of ``Z`` with the two others that best fit the residuals."""
    rest = np.delete(Z, place, axis=0)
    best, strengths = partners(rest, residuals * Z[place], np.arange(len(rest)))
    return Z[place] * rest[strengths.argmax()] * rest[best[strengths.argmax()]]
