"""The trade-off between a subset's score and its size."""

from collections.abc import Iterable
from dataclasses import dataclass

import moocore
import numpy as np
import pandas as pd

from evoprep.estimators.selector.objectives import Objective

SIZES = ("min", "max")


@dataclass(frozen=True)
class Formulation:
    """An objective, and whether the subset's size is minimised or maximised beside it.

    Its methods take frames with one row per subset and the columns ``size`` and ``score``.
    """

    objective: Objective
    size: str

    def size_cost(self, n_features: int | np.ndarray) -> float | np.ndarray:
        total = self.objective.n_features
        return (n_features - 1 if self.size == "min" else total - n_features) / total

    def costs(self, subsets: pd.DataFrame) -> np.ndarray:
        """Return both objectives as costs between 0 and 1."""
        quality = self.objective.cost(subsets["score"].to_numpy())
        return np.column_stack([quality, self.size_cost(subsets["size"].to_numpy())])

    def front(self, subsets: pd.DataFrame) -> pd.DataFrame:
        """Return the subsets that no other dominates, smallest first; of equals, the earliest."""
        kept = subsets[moocore.is_nondominated(self.costs(subsets))]
        return kept.sort_values("size", ignore_index=True)

    def hypervolume(self, subsets: pd.DataFrame) -> float:
        """Return the share of the unit square of costs that the subsets dominate."""
        return self.growth(subsets, [len(subsets)])[0]

    def growth(self, subsets: pd.DataFrame, ends: Iterable[int]) -> list[float]:
        """Return the hypervolume of the subsets before each end."""
        costs = self.costs(subsets)
        return [float(moocore.hypervolume(costs[:end], ref=[1, 1])) for end in ends]

    def knee(self, front: pd.DataFrame) -> pd.Series:
        """Return the subset farthest beyond the line between the front's ends, else the best."""
        costs = self.costs(front)
        by_quality = np.argsort(costs[:, 0])
        reach = np.ptp(costs, axis=0)
        stretched = (costs - costs.min(axis=0)) / np.where(reach > 0, reach, 1)
        # Rounding makes all subsets of a straight front tie, and the best score then wins.
        shortfall = stretched.sum(axis=1).round(9)
        return front.iloc[by_quality[np.argmin(shortfall[by_quality])]]


def best_within(subsets: pd.DataFrame, objective: Objective, limit: int) -> pd.Series | None:
    """Return the best-scoring subset of at most ``limit`` features; of equals, the smallest."""
    small = subsets[subsets["size"] <= limit]
    if small.empty:
        return None
    return small.iloc[np.lexsort([small["size"], objective.cost(small["score"].to_numpy())])[0]]
