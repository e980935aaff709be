"""Sets of categories as features, so that those which act alike share one term."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial, reduce

import numpy as np

from evoprep.estimators.classifier.modern.features import KNOT_COST, Feature, new_feature
from evoprep.estimators.classifier.modern.scan import ScoreTest, highest
from evoprep.gp.numerics import inner
from evoprep.gp.programs import combine

_COLUMNS_PER_ROUND = 3


class CategorySets:
    """``groups`` has, for each column of categories, the positions of its indicators."""

    def __init__(self, columns: Mapping[int, Feature], groups: Iterable[Sequence[int]]) -> None:
        present = ([index for index in group if index in columns] for group in groups)
        self._groups = [group for group in present if len(group) > 2]
        self._columns = columns
        self._sets: dict[tuple[int, ...], Feature | None] = {(i,): f for i, f in columns.items()}

    def _features(self, sets: Iterable[Iterable[int]]) -> list[Feature]:
        keys = [key for members in sets if (key := tuple(sorted(members)))]
        for key in keys:
            if key not in self._sets:
                parts = [self._columns[index] for index in key]
                tree = reduce(partial(combine, "add"), (part.tree for part in parts))
                values = np.sum([part.values for part in parts], axis=0)
                cost = parts[0].cost + KNOT_COST * (len(key) - 1)
                self._sets[key] = new_feature(tree, values, parts[0].real_rows, cost, key)
        return [feature for key in keys if (feature := self._sets[key])]

    def proposals(self, score_test: ScoreTest, price: float) -> list[Feature]:
        """Order each column's categories by their residuals, and cut where that gains most."""
        best = [self._best_set(group, score_test, price) for group in self._groups]
        profits = np.array([profit for profit, _ in best])
        return self._features(best[index][1] for index in highest(profits, _COLUMNS_PER_ROUND))

    def _best_set(
        self, group: list[int], score_test: ScoreTest, price: float
    ) -> tuple[float, list[int]]:
        indicators = np.array([self._columns[index].values for index in group])
        residuals = inner(score_test.probes[score_test.known :], indicators)
        curvatures = inner(indicators, score_test.curvatures)
        whole = score_test.curvatures.sum()
        residuals -= np.outer(score_test.probes[score_test.known :].sum(axis=1), curvatures / whole)
        leader = (residuals**2 / (curvatures + 1)).sum(axis=1).argmax()
        order = np.argsort(residuals[leader] / (curvatures + 1), kind="stable")
        options = []
        for ranked in order, order[::-1]:
            inside = np.cumsum(curvatures[ranked])
            squares = (np.cumsum(residuals[:, ranked], axis=1) ** 2).sum(axis=0)
            gains = squares / (inside * (1 - inside / whole) + 1) / 2
            profits = gains - price * KNOT_COST * np.arange(len(group))
            size = 2 + profits[1:-1].argmax()
            options.append((profits[size - 1], [group[index] for index in ranked[:size]]))
        return max(options)

    def neighbours(self, feature: Feature) -> list[Feature]:
        """Return the set with one category more or fewer."""
        members = set(feature.categories)
        group = next((group for group in self._groups if members.intersection(group)), [])
        return self._features(members ^ {index} for index in group)
