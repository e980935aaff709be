"""Which new term would lower the loss most? Rao's score test, for many terms at once.

All scores share one curvature here, so the gains only shortlist terms.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csc_array

from evoprep.estimators.classifier.modern.features import KNOT_COST, SCAN_KNOTS, Feature
from evoprep.estimators.classifier.modern.softmax import Softmax
from evoprep.estimators.classifier.modern.terms import (
    Factor,
    Term,
    cost_of,
    sign_of,
    step_near,
    term_of,
    values_of,
)

_ROUNDING = 2e-5  # Sums in float32 may be off by this share.
_SHORTLIST = 10
_USUAL_VARIANCE = 0.08  # A term that lies between 0 and 1 has about this variance.
_LOWS, _HIGHS = np.triu_indices(SCAN_KNOTS, 1)  # A ramp runs from one knot to a later one.


def highest(values: np.ndarray, count: int) -> list[int]:
    """Return the positions of the highest values, best first. NaN comes last.

    Values that differ only in their last bits tie, so that those bits do not steer the search.
    """
    return np.argsort(-values.astype(np.float32), kind="stable")[:count].tolist()


class ScoreTest:
    """Rao's score test at a fitted model, which estimates what a further term would gain."""

    def __init__(self, model: Softmax) -> None:
        scores = len(model.curvatures)
        self.curvatures = model.curvatures.sum(axis=0) / max(scores - 1, 1)
        weighted = model.design * self.curvatures
        hessian = weighted @ model.design.T + np.diag(model.precisions)
        # A class's residuals are as large as its share of the curvature makes them.
        shares = (model.curvatures.sum(axis=1) + 1) / (model.curvatures.sum() + scores) * scores
        residuals = model.residuals / np.sqrt(shares)[:, None]
        self._model, self._whitener = model, np.linalg.inv(np.linalg.cholesky(hessian))
        # A candidate's products with the first probes give the part that the model has already.
        self.probes = np.vstack([self._whitener @ weighted, residuals])
        self.known, self.precision = len(hessian), model.precision

    def gains(self, candidates: np.ndarray, damping: float = 1e-7) -> np.ndarray:
        """Score rows of values in any units. ``damping`` is the least share that counts as new."""
        squares = (candidates @ self.probes.T) ** 2
        whole = (candidates * candidates) @ self.curvatures
        novel = np.maximum(whole - squares[:, : self.known].sum(axis=1), 0)
        return squares[:, self.known :].sum(axis=1) / (novel + damping * whole + 1e-300) / 2

    def novel(self, candidates: np.ndarray) -> np.ndarray:
        """Return rows of values without the part that the model's terms explain."""
        explained = candidates @ self.probes[: self.known].T @ self._whitener
        return candidates - explained @ self._model.design


def _binned_sums(
    test: ScoreTest, parents: np.ndarray, features: Sequence[Feature], for_each: Callable[..., Any]
) -> np.ndarray:
    """Sum each parent times each probe over the rows nearest to each knot of each feature.

    The last probe is the parent itself times the curvature.
    """
    size = len(features)
    bins = np.array([feature.bins for feature in features]).T
    bins = np.add(bins, SCAN_KNOTS * np.arange(size), dtype=np.int32, order="C")
    probes = np.vstack([test.probes, test.curvatures]).T.astype(np.float32, order="C")

    def sums(parent: np.ndarray) -> np.ndarray:
        rows = np.flatnonzero(parent)
        weighted, starts = probes.take(rows, axis=0), np.arange(len(rows) + 1, dtype=np.int32)
        weighted[:, -1] *= parent[rows]
        cells = np.repeat(parent[rows], size), bins.take(rows, axis=0).ravel(), starts * size
        return csc_array(cells, (size * SCAN_KNOTS, len(rows))) @ weighted

    found = np.array(list(for_each(sums, parents.astype(np.float32))), float)
    return found.reshape(len(parents), size, SCAN_KNOTS, -1)


def _ramps(products: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Turn inner products of the hinges and a constant into those of each ramp with itself.

    A rising ramp is the difference of two hinges, and a falling one is the constant minus that.
    """
    own, shared = np.diagonal(products, axis1=-2, axis2=-1), products[..., -1]
    rising = (own[..., _LOWS] + own[..., _HIGHS] - 2 * products[..., _LOWS, _HIGHS]) / widths**2
    across = (shared[..., _LOWS] - shared[..., _HIGHS]) / widths
    return np.concatenate([rising, own[..., -1:] - 2 * across + rising], axis=-1)


def scan(
    test: ScoreTest,
    parents: Sequence[Term],
    features: Sequence[Feature],
    price: float,
    for_each: Callable[..., Iterable[Any]] = map,
) -> list[Term]:
    """Return the most promising products of a parent and one more factor.

    A parent may be the empty product. ``price`` converts a term's cost to loss.
    """
    knots = np.ones((len(features), SCAN_KNOTS))
    for row, feature in zip(knots, features, strict=True):
        row[: len(feature.knots)] = feature.knots
    hinges = np.maximum(knots[:, None] - knots[:, :, None], 0)
    hinges = np.concatenate([hinges, np.ones_like(knots[:, None])], axis=1)
    widths = knots[:, _HIGHS] - knots[:, _LOWS]
    inner_knots = np.minimum(_HIGHS - _LOWS, 1 * (_LOWS > 0) + (knots[:, _HIGHS] < 1))
    knot_costs = np.tile(np.where(widths > 0, price * KNOT_COST * inner_knots, np.inf), 2)
    widths[widths == 0] = 1

    values = np.array([values_of(p) if p else np.ones(len(test.curvatures)) for p in parents])
    sums = _binned_sums(test, values, features, for_each)
    known, new = np.split(hinges @ sums[..., :-1], [test.known], axis=-1)
    masses = (hinges * sums[:, :, None, :, -1]) @ hinges.mT
    least = test.precision * _USUAL_VARIANCE * values.mean(axis=1)[:, None, None] + 1e-6
    novel = np.maximum(_ramps(masses - known @ known.mT, widths), 0)
    profits = _ramps(new @ new.mT, widths) / (novel + least + _ROUNDING * masses[..., -1, -1:]) / 2
    profits -= knot_costs
    if any(feature.sign for feature in features) or any(map(sign_of, parents)):
        rising = (new[..., _LOWS, 0] - new[..., _HIGHS, 0]) / widths
        slopes = np.concatenate([rising, new[..., -1, :] - rising], axis=-1)
        signs = np.outer([feature.sign for feature in features], np.repeat([1, -1], len(_LOWS)))
        inherited = np.array([*map(sign_of, parents)])[:, None, None]
        profits[(slopes * signs < 0) | (slopes * inherited < 0)] = -np.inf

    best = profits.astype(np.float32).argmax(axis=-1)
    costs = np.add.outer([cost_of(term) for term in parents], [f.cost for f in features])
    profits = profits.max(axis=-1) - price * costs
    for row, parent in zip(profits, parents, strict=True):
        row[[features.index(f.feature) for f in parent if f.feature in features]] = -np.inf

    def term(parent: int, index: int) -> Term:
        feature, (falling, ramp) = features[index], divmod(best[parent, index], len(_LOWS))
        start, end = knots[index, [_LOWS[ramp], _HIGHS[ramp]]].tolist()
        factor = Factor(feature, start, end, not falling)
        if _HIGHS[ramp] == _LOWS[ramp] + 1 and len(feature.levels) > 2:
            factor = step_near(feature, (start + end) / 2, factor.rising)
        return term_of(*parents[parent], factor)

    # The very best tend to resemble each other, so the best features get a place too.
    pairs = [divmod(index, len(features)) for index in highest(profits.ravel(), 2 * _SHORTLIST)]
    pairs += [(highest(profits[:, i], 1)[0], i) for i in highest(profits.max(axis=0), _SHORTLIST)]
    return [term(*pair) for pair in dict.fromkeys(pairs) if profits[pair] > -np.inf]
