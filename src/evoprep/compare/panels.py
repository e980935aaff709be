"""The scores that can be ranked together: one classifier, one metric, and the same tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
from sklearn.metrics import get_scorer_names

from evoprep.compare.plan import NO_CLASSIFIER
from evoprep.compare.results import Scores
from evoprep.core.errors import InputError
from evoprep.core.names import fold
from evoprep.stats.ranks import rank_rows


@dataclass(frozen=True, eq=False)
class Panel:
    classifier: str
    metric: str
    # One row per data set and split, and one column per method. Where any of a method's fits
    # failed, it has no score on that data set.
    scores: pd.DataFrame
    sign: int = 1  # It is -1 if a lower score is better.

    @property
    def title(self) -> str:
        metric = self.metric if self.sign > 0 else f"{self.metric} (lower is better)"
        return metric if self.classifier == NO_CLASSIFIER else f"{metric} under {self.classifier}"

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

    @property
    def merits(self) -> pd.DataFrame:
        """The means, with the sign by which higher is better."""
        return self.sign * self.means

    @cached_property
    def ranks(self) -> pd.DataFrame:
        return rank_rows(self.merits)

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


def panels(results: Scores, comparison: Mapping[str, Any]) -> Iterator[Panel]:
    """Yield a panel for each metric and classifier.

    If any table was fitted, scores from elsewhere count only for such tables.
    """
    scores, failures, metrics = results.scores, results.failures, comparison["metrics"]
    tried = pd.concat([scores, failures])
    order = list(dict.fromkeys([*comparison["methods"], *tried["method"]]))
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
                sign = _sign(metric, comparison.get("better", {}).get(metric))
                yield Panel(str(classifier), metric, wide.loc[present, columns], sign)


def _sign(metric: str, stated: str | None) -> int:
    """Find which way a metric points. Where its name does not tell, the config has to."""
    name, scorers = "_".join(fold(metric).replace("-", " ").split()), get_scorer_names()
    is_loss = f"neg_{name}" in scorers or name in ("error", "error_rate", "zero_one_loss")
    known = "lower" if is_loss else "higher" if name in (*scorers, "auc") else None
    if stated and known and stated != known:
        raise InputError(f"`better` says {stated} for {metric!r}, but {known} is better there.")
    if not (stated or known):
        raise InputError(
            f"Is a higher or a lower {metric!r} better? Say so in the comparison, as in "
            f"better: {{{metric!r}: lower}}."
        )
    return 1 if (stated or known) == "higher" else -1
