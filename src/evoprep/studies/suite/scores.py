"""The study's scores, arranged with the table as the unit, and its names for the report.

A *grid* has a row for each table and split, and a column for each method.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import pandas as pd

from evoprep.compare.plan import NO_CLASSIFIER
from evoprep.compare.results import FIT
from evoprep.experiment.contrast import POINTS, Contrast
from evoprep.experiment.findings import Lacking, lacking
from evoprep.stats.intervals import TIE_DECIMALS
from evoprep.studies.added import Labels
from evoprep.studies.scaling_claims import LABELS
from evoprep.studies.suite.plan import (
    ALL,
    OTHER_LABELS,
    PROJECTIONS,
    PROXIES,
    TUNED,
    Config,
    added_names,
    arms,
    at_dimensions,
)
from evoprep.studies.tidy import Frames, rows_where

MARGIN = 1.0  # A difference of fewer points does not matter.
TWO, MORE = "two classes", "more classes"
_EMPTY_GRID = pd.DataFrame(index=pd.MultiIndex.from_tuples([], names=["dataset", "split"]))

QUESTIONS = {
    "scaling": "Does scaling matter, and which?",
    "selection": "Which objective selects well?",
    "projection": "Do evolved projections help?",
}
_CLASSIFIERS = {
    "modern": "Modern GP",
    "neighbours": "Neighbours",
    "svm": "RBF SVM",
    "logistic": "Logistic regression",
    "forest": "Random forest",
}
_CLASSIFIERS |= {arm: f"{_CLASSIFIERS[name]} (tuned)" for name, arm in TUNED.items()}
METHOD_LABELS = Labels(LABELS | OTHER_LABELS)


def classifier_label(name: str) -> str:
    """Any name but an ordinary classifier's is a budget of the paper's GP."""
    return _CLASSIFIERS.get(name, f"Paper's GP {name}")


@dataclass(frozen=True)
class Grids:
    config: Config
    datasets: pd.DataFrame  # These are the tables that count, indexed by name.
    by_key: Mapping[tuple[str, str, str], pd.DataFrame]  # A key is (question, classifier, metric).
    failures: pd.DataFrame

    @classmethod
    def of(cls, frames: Frames, config: Config) -> Self:
        """A split on which a method failed is left out for all that share its classifier.

        A method that failed on every split is itself left out. The failure of an added method
        leaves a gap in its own column, and changes no other.
        """
        grids: dict[Any, pd.DataFrame] = {}
        for (question, classifier), fits in frames["scores"].groupby(["question", "classifier"]):
            own = fits["method"].mask(fits["method"].isin(_added_fits(config, str(question))))
            methods = own.groupby([fits["dataset"], fits["split"]]).transform("nunique")
            for metric, rows in fits[methods == own.nunique()].groupby("metric"):
                grid = rows.pivot(index=["dataset", "split"], columns="method", values="score")
                grids[question, classifier, metric] = grid[rows["method"].unique()]
        failures = frames.get("failures", pd.DataFrame(columns=["question", *FIT]))
        return cls(config, frames["datasets"].set_index("dataset"), grids, failures)

    def only(self, wanted: pd.Series) -> Self:
        return replace(self, datasets=self.datasets[wanted])

    def wider_than(self, size: int) -> Self:
        return self.only(self.datasets["columns"] > size)

    @cached_property
    def groups(self) -> dict[str, Self]:
        is_two = self.datasets["classes"] == 2
        return {TWO: self.only(is_two), MORE: self.only(~is_two)}

    @property
    def budgets(self) -> list[str]:
        return [scenario["name"] for scenario in self.config["scaling"]["scenarios"]]

    def classifiers(self, question: str) -> list[str]:
        """Name the question's ordinary classifiers, each followed by its tuned arm."""
        return list(arms(self.config, question))

    def grid(self, question: str, metric: str, classifier: str = NO_CLASSIFIER) -> pd.DataFrame:
        grid = self.by_key.get((question, classifier, metric), _EMPTY_GRID)
        grid = grid[grid.index.get_level_values("dataset").isin(self.datasets.index)]
        return grid.dropna(axis="columns", how="all")

    def lacking(self, question: str, *classifiers: str) -> Lacking:
        """Tell a claim whose fits on these tables failed from one whose fits were not asked for."""
        failed = rows_where(self.failures, question=question)
        failed = failed[failed["dataset"].isin(self.datasets.index)]
        failed = failed[~failed["method"].isin(_added_fits(self.config, question))]
        return lacking(failed[failed["classifier"].isin(classifiers or [NO_CLASSIFIER])])

    def failures_of(self, question: str, added: str) -> pd.DataFrame:
        failed = rows_where(self.failures, question=question)
        return failed[failed["method"].isin(_added_fits(self.config, question, added))]

    def scaling(self, classifier: str, metric: str = "accuracy") -> pd.DataFrame:
        return POINTS * self.grid("scaling", metric, classifier)

    def selection(self, size: int, classifier: str = "forest", filled: bool = True) -> pd.DataFrame:
        metric = f"{classifier}/{size}" if filled else f"{classifier}/at_most_{size}"
        return POINTS * self.wider_than(size).grid("selection", metric)

    def proxies(self) -> pd.DataFrame:
        """Return each objective's rank correlation with the test accuracy of random subsets."""
        grids = {name: self.grid("selection", name) for name in ("silhouette", "pca_loss")}
        return pd.DataFrame(
            {name: grid[PROXIES] for name, grid in grids.items() if PROXIES in grid}
        )

    def projection(self, classifier: str, dimensions: int) -> pd.DataFrame:
        """Return the grid of all features and of the projections, such as ``pca``, to one size."""
        grid = POINTS * self.grid("projection", "accuracy", classifier)
        kinds = [*PROJECTIONS, *added_names(self.config, "projection")]
        names = dict(zip(at_dimensions(kinds, dimensions), kinds, strict=True))
        return grid.filter(items=[ALL, *names]).rename(columns=names)


def _added_fits(config: Config, question: str, *only: str) -> list[str]:
    """Name the added methods as ``scores.csv`` does."""
    names = list(only) or added_names(config, question)
    return (
        at_dimensions(names, *config[question]["dimensions"]) if question == "projection" else names
    )


def table_means(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.groupby("dataset").mean()


class Effect(Contrast):
    """A contrast over the tables. ``measure`` turns a grid's rows into a number for each table."""

    def __init__(
        self, grid: pd.DataFrame, measure: Callable[[pd.DataFrame], pd.Series], **options: Any
    ) -> None:
        self.grid, self.measure, self.by_table = grid, measure, measure(grid).dropna()
        self.splits = grid.index.get_level_values("split")
        options.setdefault("margin", MARGIN)
        super().__init__(self.by_table, **options)

    @property
    def summaries(self) -> dict[str, float]:
        """A few tables can carry a mean, which these show. A tie is not a table won."""
        values = self.by_table.round(TIE_DECIMALS)
        return {"median": values.median(), "won": (values > 0).mean()}

    def noise_share(self) -> float:
        """Return the share of the variance between tables that the noise of the repeats explains.

        The noise is the jackknife's over repeats: for a mean, their variance ÷ their number.
        """
        splits = self.splits.unique()
        if len(splits) < 2 or not self.by_table.var() > 0:
            return math.nan
        without = pd.DataFrame({n: self.measure(self.grid[self.splits != n]) for n in splits})
        repeats = self.grid.groupby("dataset").size()
        noise = without.var(axis="columns", ddof=0) * (repeats - 1) * len(splits) / repeats
        return min(float(noise.mean() / self.by_table.var()), 1.0)


def lead(grid: pd.DataFrame, method: str, rival: str, **options: Any) -> Effect:
    return Effect(grid, lambda rows: table_means(rows[method] - rows[rival]), **options)
