"""Which new term would lower the loss most? Rao's score test, for many terms at once.

All scores share one curvature here, so the gains only shortlist terms.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from evoprep.core.jit import aligned_empty, in_place
from evoprep.core.lanes import lane_sum, load, spread, store
from evoprep.estimators.classifier.modern.features import KNOT_COST, SCAN_KNOTS, Feature
from evoprep.estimators.classifier.modern.softmax import Softmax
from evoprep.estimators.classifier.modern.terms import (
    Factor,
    Term,
    cost_of,
    step_near,
    term_of,
    values_of,
)
from evoprep.gp.numerics import inner, matmul, whitener

_LANES = 8
_ROUNDING = 2e-5  # Sums in float32 may be off by this share.
_SHORTLIST = 10
_USUAL_VARIANCE = 0.08  # A term that lies between 0 and 1 has about this variance.


class ScoreTest:
    """Rao's score test at a fitted model, which estimates what a further term would gain."""

    def __init__(self, model: Softmax) -> None:
        scores = len(model.curvatures)
        self.curvatures = model.curvatures.sum(axis=0) / max(scores - 1, 1)
        weighted = model.design * self.curvatures
        hessian = inner(weighted, model.design) + np.diag(model.precisions)
        # A class's residuals are as large as its share of the curvature makes them.
        shares = (model.curvatures.sum(axis=1) + 1) / (model.curvatures.sum() + scores) * scores
        residuals = model.residuals / np.sqrt(shares)[:, None]
        self.known = len(hessian)
        self.probes = np.vstack([matmul(whitener(hessian), weighted), residuals])
        self.precision = model.precision

    def gains(self, candidates: np.ndarray, damping: float = 1e-7) -> np.ndarray:
        """Score rows of values in any units. ``damping`` is the least share that counts as new."""
        squares = inner(candidates, self.probes) ** 2
        whole = inner(candidates * candidates, self.curvatures)
        novel = np.maximum(whole - squares[:, : self.known].sum(axis=1), 0)
        return squares[:, self.known :].sum(axis=1) / (novel + damping * whole + 1e-300) / 2


@in_place
def _best_ramps(
    shares: np.ndarray,
    bins: np.ndarray,
    knots: np.ndarray,
    counts: np.ndarray,
    probes: np.ndarray,
    curvatures: np.ndarray,
    known: int,
    precision: float,
    knot_cost: float,
    sums: np.ndarray,
    masses: np.ndarray,
    best: np.ndarray,
) -> None:
    """For each feature, write the profit, knots and direction of its best ramp times ``shares``.

    ``probes`` has a row for each share, in whole lanes. ``sums`` and ``masses`` are spare room.
    """
    zero, width = spread(np.float32(0), _LANES), probes.shape[1]
    for feature in range(len(bins)):
        at, last = knots[feature], counts[feature] - 1
        for level in range(last + 1):
            masses[level] = 0.0
            for k in range(0, width, _LANES):
                store(sums, (level, k), zero)
        for row in range(len(shares)):
            level, share = bins[feature, row], shares[row]
            masses[level] += share * share * curvatures[row]
            for k in range(0, width, _LANES):
                added = share * load(probes, (row, k), _LANES)
                store(sums, (level, k), load(sums, (level, k), _LANES) + added)
        # Each knot's sums become those of the hinge that starts there, and the last row the totals.
        for k in range(0, width, _LANES):
            above, hinge = zero, zero
            for level in range(last, -1, -1):
                above = above + load(sums, (level, k), _LANES)
                store(sums, (level, k), hinge)
                hinge = hinge + (at[level] - at[max(level - 1, 0)]) * above
            store(sums, (SCAN_KNOTS, k), above)
        whole = 0.0
        for level in range(last + 1):
            whole += masses[level]
        best[feature, 0] = -np.inf
        for low in range(last):
            for high in range(low + 1, last + 1):
                slope = 1 / (at[high] - at[low])
                rising = mixed = 0.0
                for level in range(low + 1, last + 1):
                    value = min((at[level] - at[low]) * slope, 1.0)
                    rising += value * value * masses[level]
                    mixed += value * masses[level]
                falling = whole - 2 * mixed + rising
                ups, downs, known_ups, known_downs = zero, zero, zero, zero
                for k in range(0, width, _LANES):
                    if k == known:
                        ups, downs, known_ups, known_downs = zero, zero, ups, downs
                    ramp = (load(sums, (low, k), _LANES) - load(sums, (high, k), _LANES)) * slope
                    rest = load(sums, (SCAN_KNOTS, k), _LANES) - ramp
                    ups, downs = ups + ramp * ramp, downs + rest * rest
                least = precision + _ROUNDING * whole
                up = lane_sum(ups) / (max(rising - lane_sum(known_ups), 0.0) + least)
                down = lane_sum(downs) / (max(falling - lane_sum(known_downs), 0.0) + least)
                inner_knots = min(high - low, (low > 0) + (high < last))
                profit = max(up, down) / 2 - knot_cost * inner_knots
                if profit > best[feature, 0]:
                    best[feature, 0], best[feature, 1], best[feature, 2] = profit, low, high
                    best[feature, 3] = up * (1 + _ROUNDING) >= down


def _in_lanes(probes: np.ndarray) -> np.ndarray:
    padded = np.zeros((probes.shape[1], len(probes) + -len(probes) % _LANES), np.float32)
    padded[:, : len(probes)] = probes.T
    return padded


def scan(
    score_test: ScoreTest,
    parents: Sequence[Term],
    features: Sequence[Feature],
    price: float,
    for_each: Callable[..., Iterable[Any]] = map,
) -> list[Term]:
    """Return the most promising products of a parent and one more factor.

    A parent may be the empty product. ``price`` converts a term's cost to loss.
    """
    bins = np.array([feature.bins for feature in features])
    counts = np.array([len(feature.knots) for feature in features])
    knots = np.zeros((len(features), SCAN_KNOTS))
    knots[np.arange(SCAN_KNOTS) < counts[:, None]] = np.concatenate([f.knots for f in features])
    known = _in_lanes(score_test.probes[: score_test.known])
    probes = np.hstack([known, _in_lanes(score_test.probes[score_test.known :])])

    def best_ramps(parent: Term) -> np.ndarray:
        values = values_of(parent) if parent else np.ones(len(probes))
        rows, found = np.flatnonzero(values * score_test.curvatures), np.empty((len(features), 4))
        _best_ramps(
            values[rows].astype(np.float32),
            bins.take(rows, axis=1),
            knots,
            counts,
            probes[rows],
            score_test.curvatures[rows],
            known.shape[1],
            score_test.precision * _USUAL_VARIANCE * values.mean() + 1e-6,
            price * KNOT_COST,
            aligned_empty((SCAN_KNOTS + 1, probes.shape[1]), np.float32),
            np.empty(SCAN_KNOTS),
            found,
        )
        return found

    best = np.array(list(for_each(best_ramps, parents)))
    costs = np.add.outer([cost_of(term) for term in parents], [f.cost for f in features])
    profits = best[:, :, 0] - price * costs

    def term(parent: int, index: int) -> Term:
        feature, (_, low, high, rising) = features[index], best[parent, index]
        start, end = feature.knots[[int(low), int(high)]].tolist()
        factor = Factor(feature, start, end, bool(rising))
        if high == low + 1 and len(feature.levels) > 2:
            factor = step_near(feature, (start + end) / 2, factor.rising)
        return term_of(*parents[parent], factor)

    # The very best tend to resemble each other, so the best features get a place too.
    pairs = [divmod(index, len(features)) for index in highest(profits.ravel(), 2 * _SHORTLIST)]
    pairs += [(profits[:, i].argmax(), i) for i in highest(profits.max(axis=0), _SHORTLIST)]
    return [term(*pair) for pair in dict.fromkeys(pairs)]


def highest(values: np.ndarray, count: int) -> list[int]:
    """Return the positions of the highest values, best first. NaN comes last."""
    return np.argsort(-values, kind="stable")[:count].tolist()
