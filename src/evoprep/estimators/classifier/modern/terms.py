"""Terms: products of up to three factors, each a ramp or a step along one feature."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import chain, combinations, pairwise, permutations
from typing import NamedTuple, Self

import numpy as np

from evoprep.estimators.classifier.constraints import Constraints
from evoprep.estimators.classifier.modern.features import KNOT_COST, Feature
from evoprep.estimators.classifier.modern.softmax import standardize

_MOST_FACTORS = 3
_PRODUCT_COST = 1.5  # Each further factor costs this many nats.
_LEAST_SCALE = 0.15  # Without a floor, the prior would let a term of a few rows have any weight.


class Factor(NamedTuple):
    """It goes from 0 to 1 between two values of a feature, or from 1 to 0. Equal ones are a step.

    With ``low`` at 0 and ``high`` at 1 it is the feature itself, and with one of them a hinge.
    """

    feature: Feature
    low: float = 0.0
    high: float = 1.0
    rising: bool = True

    @property
    def is_step(self) -> bool:
        return self.low == self.high

    @property
    def is_whole(self) -> bool:
        return (self.low, self.high) == (0, 1)

    @property
    def sign(self) -> int:
        return self.feature.sign if self.rising else -self.feature.sign

    @property
    def cost(self) -> float:
        knots = 1 if self.is_step else (self.low > 0) + (self.high < 1)
        return self.feature.cost + KNOT_COST * knots

    def values(self) -> np.ndarray:
        clipped = self.feature.clipped
        if self.is_step:
            return ((clipped > self.low) == self.rising).astype(float)
        start, end = (self.low, self.high) if self.rising else (self.high, self.low)
        values = clipped.clip(self.low, self.high)
        values -= start
        values *= 1 / (end - start)
        return values


Term = tuple[Factor, ...]


def term_of(*factors: Factor) -> Term:
    """Return a product in its one form. A lone factor rises, since its weight has a sign."""
    if len(factors) == 1:
        return (factors[0]._replace(rising=True),)
    return tuple(sorted(factors, key=lambda f: (f.feature.positions, *f[1:])))


def cost_of(term: Term) -> float:
    return sum(factor.cost for factor in term) + _PRODUCT_COST * (len(term) - 1)


def sign_of(term: Term) -> int:
    """Return the sign that the features' directions demand of a term's weight, or 0 for any.

    No factor is negative, so the term moves along a feature as that factor does.
    """
    return next((factor.sign for factor in term if factor.sign), 0)


def is_allowed(term: Term) -> bool:
    """Tell whether the factors are along different features, and agree on the weight's sign."""
    signs = {factor.sign for factor in term}
    return not signs >= {-1, 1} and len({factor.feature for factor in term}) == len(term)


def values_of(term: Term) -> np.ndarray:
    values = term[0].values()
    for factor in term[1:]:
        values *= factor.values()
    return values


def others(term: Term, index: int) -> Term:
    return term[:index] + term[index + 1 :]


def design_of(terms: Sequence[Term], rows: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the terms' standardized values, and their means and scales."""
    design = np.array([values_of(term) for term in terms]).reshape(-1, rows)
    return design, *standardize(design, _LEAST_SCALE)


class Shapes(NamedTuple):
    """What the user's functions can express, and the constraints allow."""

    ramps: bool
    steps: bool
    factors: int

    @classmethod
    def of(cls, functions: Collection[str], constraints: Constraints) -> Self:
        ramps = "clip" in functions or ("min" in functions and "max" in functions)
        # A factor without bounds could turn negative, and reverse the direction of the others.
        is_safe = ramps or not constraints.directions
        products = "mul" in functions and is_safe and not constraints.additive
        return cls(ramps, "if" in functions, _MOST_FACTORS if products else 1)

    def nearest(self, factor: Factor) -> Factor:
        """Return a factor like this one that can be expressed."""
        feature, low, high, rising = factor
        if factor.is_whole or (self.steps if factor.is_step else self.ramps):
            return factor
        if self.ramps:
            above = int(np.searchsorted(feature.knots, low))
            low, high = feature.knots[[above - 1, above]].tolist()
            return Factor(feature, low, high, rising)
        if self.steps:
            return step_near(feature, (low + high) / 2, rising)
        return Factor(feature, rising=rising)


def step_near(feature: Feature, value: float, rising: bool) -> Factor:
    """Return the step between the last of the feature's levels up to a value, and the next."""
    index = min(int(np.searchsorted(feature.levels, value, "right")), len(feature.levels) - 1)
    below, above = feature.levels[[index - 1, index]].tolist()
    # From 5 to 7 it stands at 5.5, since a new row may have exactly 6.
    cut = below + feature.resolution * (
        (round((above - below) / feature.resolution) - 1) // 2 + 0.5
    )
    return Factor(feature, cut, cut, rising)


def _around(feature: Feature, value: float, rng: np.random.Generator) -> tuple[float, float]:
    """Return a value of the feature on each side of a knot, some random number of rows away."""
    ordered = feature.ordered
    rows = int(len(ordered) * (1 + rng.random()) / 10) >> int(rng.integers(7))
    below = int(np.searchsorted(ordered, value, "left")) - 1 - rows
    above = int(np.searchsorted(ordered, value, "right")) + rows
    return float(ordered[max(below, 0)]), float(ordered[min(above, len(ordered) - 1)])


def shifted(factor: Factor, rng: np.random.Generator) -> list[Factor]:
    """Return the factor with its knots moved a little, a ramp as a step, and a step as a ramp."""
    feature, low, high, rising = factor
    if len(feature.levels) == 2:
        return []
    lows = _around(feature, low, rng)
    if factor.is_step:
        return [*(step_near(feature, at, rising) for at in lows), Factor(feature, *lows, rising)]
    spans = [(at, high) for at in lows] + [(low, at) for at in _around(feature, high, rng)]
    ramps = [Factor(feature, *span, rising) for span in spans if span[0] < span[1]]
    return [*ramps, step_near(feature, (low + high) / 2, rising)]


def simpler(term: Term) -> list[Term]:
    """Return the term without one of its factors, or without one of its knots."""
    found = []
    for index, (feature, low, high, rising) in enumerate(term):
        rest = others(term, index)
        spans = [(0.0, 1.0), (0.0, high), (low, 1.0)]
        found += [term_of(*rest, Factor(feature, *span, rising)) for span in spans]
        found += [term_of(*rest)] if rest else []
    return [other for other in dict.fromkeys(found) if other != term]


def mirrored(terms: Sequence[Term]) -> list[Term]:
    """Return each product with one factor reversed, if the list also has the other factors alone.

    The reversed product is then the difference of those two terms, and may do for both.
    """
    known = set(terms)
    return [
        term_of(*others(term, index), factor._replace(rising=not factor.rising))
        for term in terms
        for index, factor in enumerate(term)
        if len(term) > 1 and term_of(*others(term, index)) in known
    ]


def merged(terms: Sequence[Term]) -> list[Term]:
    """Return a term for each two that differ in just one knot, or are pieces of one ramp."""
    spans: dict[tuple[Term, Feature, bool], list[set[float]]] = {}
    for term in terms:
        for index, (feature, low, high, rising) in enumerate(term):
            spans.setdefault((others(term, index), feature, rising), []).append({low, high})
    return [
        term_of(*rest, Factor(feature, min(first ^ second), max(first ^ second), rising))
        for (rest, feature, rising), alike in spans.items()
        for first, second in combinations(alike, 2)
        if len(first ^ second) == 2
    ]


def _lone_ramps(terms: Sequence[Term]) -> dict[Feature, dict[int, Factor]]:
    ramps: dict[Feature, dict[int, Factor]] = {}
    for index, (factor, *rest) in enumerate(terms):
        if not (rest or factor.is_step):
            ramps.setdefault(factor.feature, {})[index] = factor
    return ramps


def overlaps(terms: Sequence[Term]) -> np.ndarray:
    """Say of each pair whether both are lone ramps over some of the same values.

    Neither's weight is then the slope there, and it may even have the other sign.
    """
    result = np.zeros((len(terms), len(terms)), dtype=bool)
    for ramps in _lone_ramps(terms).values():
        for (i, first), (j, second) in permutations(ramps.items(), 2):
            result[i, j] = first.low < second.high and second.low < first.high
    return result


def turning_products(terms: Sequence[Term], weights: np.ndarray) -> list[Term]:
    """Return the products that read a feature along which some terms rise and others fall."""
    ways: dict[Feature, set[bool]] = defaultdict(set)
    for term, weight in zip(terms, weights.tolist(), strict=True):
        for factor in term:
            ways[factor.feature].add(factor.rising == (weight > 0))
    turning = {f for f, both in ways.items() if len(both) == 2 and len(f.levels) > 2}
    return [term for term in terms if len(term) > 1 and any(f.feature in turning for f in term)]


def turning_stretches(terms: Sequence[Term], weights: np.ndarray) -> list[list[int]]:
    """Of each feature whose lone terms both rise and fall, group those that go one way in a row.

    ``weights`` has a column for each term. The result has the terms' places.
    """
    stretches: dict[Feature, list[list[int]]] = {}
    lone = [index for index, term in enumerate(terms) if len(term) == 1]
    for index in sorted(lone, key=lambda index: terms[index][0].low + terms[index][0].high):
        own = stretches.setdefault(terms[index][0].feature, [])
        if not own or weights[:, own[-1][-1]] @ weights[:, index] < 0:
            own.append([])
        own[-1].append(index)
    return [stretch for own in stretches.values() if len(own) > 1 for stretch in own]


def without_overlaps(terms: Sequence[Term]) -> list[Term]:
    """Cut the lone ramps of each feature at each other's knots."""
    pieces = {index: [term] for index, term in enumerate(terms)}
    for feature, ramps in _lone_ramps(terms).items():
        knots = sorted({knot for ramp in ramps.values() for knot in (ramp.low, ramp.high)})
        for index, ramp in ramps.items():
            spans = pairwise(knot for knot in knots if ramp.low <= knot <= ramp.high)
            pieces[index] = [(Factor(feature, *span),) for span in spans]
    return list(dict.fromkeys(chain(*pieces.values())))
