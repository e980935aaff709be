"""Sets of categories as features, so that those which act alike share one term."""

from collections.abc import Iterable, Sequence
from functools import partial, reduce

import numpy as np

from evoprep.estimators.classifier.modern.features import KNOT_COST, Feature, new_feature
from evoprep.estimators.classifier.modern.scan import ScoreTest, highest
from evoprep.gp.programs import combine

_COLUMNS_PER_ROUND = 3


class CategorySets:
    """A set is the sum of some indicators of one column, and is known by their positions."""

    def __init__(self, columns: Sequence[Feature]) -> None:
        self._sets: dict[tuple[int, ...], Feature | None] = {f.positions: f for f in columns}
        self._indicators = {f.positions[0]: f for f in columns if f.family}
        families: dict[object, list[int]] = {}
        for position, feature in self._indicators.items():
            families.setdefault(feature.family, []).append(position)
        self._families = {name: members for name, members in families.items() if len(members) > 2}

    def _features(self, sets: Iterable[Iterable[int]]) -> list[Feature]:
        keys = [key for members in sets if (key := tuple(sorted(members)))]
        for key in keys:
            if key not in self._sets:
                first, *_ = parts = [self._indicators[position] for position in key]
                tree = reduce(partial(combine, "add"), (part.tree for part in parts))
                values = np.sum([part.values for part in parts], axis=0)
                cost = first.cost + KNOT_COST * (len(key) - 1)
                self._sets[key] = new_feature(
                    tree, values, first.real_rows, cost, family=first.family
                )
        return [feature for key in keys if (feature := self._sets[key])]

    def proposals(self, test: ScoreTest, price: float) -> list[Feature]:
        """Order each column's categories by their residuals, and cut where that gains most."""
        best = [self._best_set(family, test, price) for family in self._families.values()]
        profits = np.array([profit for profit, _ in best])
        return self._features(best[index][1] for index in highest(profits, _COLUMNS_PER_ROUND))

    def _best_set(
        self, family: list[int], test: ScoreTest, price: float
    ) -> tuple[float, list[int]]:
        indicators = np.array([self._indicators[position].values for position in family])
        curvatures, whole = indicators @ test.curvatures, test.curvatures.sum()
        residuals = test.probes[test.known :] @ (indicators.T - curvatures / whole)
        leader = (residuals**2 / (curvatures + 1)).sum(axis=1).argmax()
        order = highest(residuals[leader] / (curvatures + 1), len(family))
        options = []
        for ranked in order, order[::-1]:
            inside = np.cumsum(curvatures[ranked])
            squares = (np.cumsum(residuals[:, ranked], axis=1) ** 2).sum(axis=0)
            gains = squares / (inside * (1 - inside / whole) + 1) / 2
            profits = (gains - price * KNOT_COST * np.arange(len(family))).astype(np.float32)
            size = 2 + profits[1:-1].argmax()
            options.append((profits[size - 1], [family[index] for index in ranked[:size]]))
        return max(options)

    def neighbours(self, feature: Feature) -> list[Feature]:
        """Return the set with one category more or fewer."""
        family = self._families.get(feature.family, [])
        return self._features(set(feature.positions) ^ {position} for position in family)
