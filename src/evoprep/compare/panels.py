"""The scores that can be ranked together: one classifier, one metric, and the same tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from evoprep.compare.plan import NO_CLASSIFIER
from evoprep.compare.results import Scores
from evoprep.stats.ranks import rank_rows


@dataclass(frozen=True, eq=False)
class Panel:
    classifier: str
    metric: str
    # One row per data set and split, and one column per method. Where any of a method's fits
    # failed, it has no score on that data set.
    scores: pd.DataFrame

    @property
    def title(self) -> str:
        alone = self.classifier == NO_CLASSIFIER
        return self.metric if alone else f"{self.metric} under {self.classifier}"

    def rows_of(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[(table["classifier"] == self.classifier) & (table["metric"] == self.metric)]

    @cached_property
    def all_means(self) -> pd.DataFrame:
        return self.scores.groupby("dataset", sort=False).mean()

    @cached_property
    def means(self) -> pd.DataFrame:
        """The mean scores that are ranked. Every method in it has every data set in it.

        A method that lacks most of the data sets is left out, and then each data set that one
        of the others lacks.
        """
        known = self.all_means.dropna(how="all").notna()
        means = self.all_means.loc[:, 2 * known.sum() >= max(len(known), 1)].dropna()
        return means if means.size else self.all_means.iloc[:0, :0]

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return rank_rows(self.means)

    @property
    def n_datasets(self) -> int:
        return self.means.shape[0]

    @property
    def n_methods(self) -> int:
        return self.means.shape[1]

    @property
    def methods_left_out(self) -> list[str]:
        return [name for name in self.scores if name not in self.means]

    @property
    def datasets_left_out(self) -> list[str]:
        return [name for name in self.all_means.index if name not in self.means.index]


def panels(results: Scores, methods: list[str], metrics: list[str]) -> Iterator[Panel]:
    """Yield a panel for each metric and classifier. ``methods`` and ``metrics`` are the config's.

    If any table was fitted, scores from elsewhere count only for such tables.
    """
    scores, failures = results.scores, results.failures
    tried = pd.concat([scores, failures])
    order = list(dict.fromkeys([*methods, *tried["method"]]))
    datasets = list(results.datasets["dataset"]) or list(tried["dataset"].unique())
    for metric in dict.fromkeys([*metrics, *scores["metric"]]):
        # A failure with no metric is one of the fit, and so of every metric that it would have.
        kinds = [metric, ""] if metric in metrics else [metric]
        for classifier, rows in tried[tried["metric"].isin(kinds)].groupby(
            "classifier", sort=False
        ):
            rows = rows[rows["dataset"].isin(datasets)].astype({"score": float})
            failed = (
                rows["score"].isna().groupby([rows["dataset"], rows["method"]]).transform("any")
            )
            wide = rows.assign(score=rows["score"].mask(failed)).pivot(
                index=["dataset", "split"], columns="method", values="score"
            )
            if wide.size:
                present = [name for name in datasets if name in wide.index]
                columns = [name for name in order if name in wide]
                yield Panel(str(classifier), metric, wide.loc[present, columns])
