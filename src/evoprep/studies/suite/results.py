"""The study's scores, arranged for comparing methods. All that follows is a function of these."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from evoprep.compare.store import NO_CLASSIFIER
from evoprep.studies.suite.plan import PROXIES

MARGIN = 1.0  # points of accuracy that do not matter
POINTS = 100
TWO, MORE = "two classes", "more classes"
_NOTHING = pd.DataFrame(index=pd.MultiIndex.from_tuples([], names=["dataset", "split"]))


@dataclass(frozen=True)
class Results:
    config: Mapping[str, Any]
    datasets: pd.DataFrame  # indexed by name
    # By question, classifier and metric: a row for each table and split, a column for each method.
    grids: Mapping[tuple[str, str, str], pd.DataFrame]

    @classmethod
    def of(cls, config: Mapping[str, Any], scores: pd.DataFrame, datasets: pd.DataFrame) -> Self:
        """A split on which a method failed is left out for all that share its classifier."""
        grids: dict[Any, pd.DataFrame] = {}
        for (question, classifier), fits in scores.groupby(["question", "classifier"]):
            methods = fits.groupby(["dataset", "split"])["method"].transform("nunique")
            for metric, rows in fits[methods == fits["method"].nunique()].groupby("metric"):
                grid = rows.pivot(index=["dataset", "split"], columns="method", values="score")
                grids[question, classifier, metric] = grid[rows["method"].unique()]
        return cls(config, datasets.set_index("dataset"), grids)

    def only(self, wanted: pd.Series) -> Self:
        return replace(self, datasets=self.datasets[wanted])

    @cached_property
    def groups(self) -> dict[str, Self]:
        is_two = self.datasets["classes"] == 2
        return {TWO: self.only(is_two), MORE: self.only(~is_two)}

    @property
    def budgets(self) -> list[str]:
        return [scenario["name"] for scenario in self.config["scaling"]["scenarios"]]

    @property
    def other_classifiers(self) -> list[str]:
        return [name for name, repeats in self.config["scaling"]["repeats"].items() if repeats]

    def values(self, question: str, classifier: str, metric: str) -> pd.DataFrame:
        grid = self.grids.get((question, classifier, metric), _NOTHING)
        return grid[grid.index.get_level_values("dataset").isin(self.datasets.index)]

    def scaling(self, classifier: str, metric: str = "accuracy") -> pd.DataFrame:
        return POINTS * self.values("scaling", classifier, metric)

    def selection(self, size: int, judge: str = "forest", filled: bool = True) -> pd.DataFrame:
        wider = self.only(self.datasets["columns"] > size)
        metric = f"{judge}/{size}" if filled else f"{judge}/at_most_{size}"
        return POINTS * wider.values("selection", NO_CLASSIFIER, metric)

    def best_sizes(self) -> pd.DataFrame:
        return self.values("selection", NO_CLASSIFIER, "best_size")

    def proxies(self) -> pd.DataFrame:
        """Each objective's rank correlation with the test accuracy of random subsets."""
        grids = {
            name: self.values("selection", NO_CLASSIFIER, name).get(PROXIES)
            for name in ("silhouette", "pca_loss")
        }
        return _NOTHING if grids["silhouette"] is None else pd.DataFrame(grids)

    def projection(self, classifier: str) -> pd.DataFrame:
        return POINTS * self.values("projection", classifier, "accuracy")


def by_table(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.groupby("dataset").mean()
