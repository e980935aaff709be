"""From panels of scores to ranks, verdicts and tests.

With several data sets, each one's mean score is an observation. With one, its splits are.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from evoprep.compare.panels import Panel, panels
from evoprep.compare.results import Scores
from evoprep.core.errors import InputError
from evoprep.core.names import suggestion
from evoprep.stats.bayesian import signed_rank_chances
from evoprep.stats.intervals import (
    ALPHA,
    TIE_DECIMALS,
    Interval,
    corrected_interval,
    paired_interval,
)
from evoprep.stats.ranks import rank_rows
from evoprep.stats.significance import holm, wilcoxon
from evoprep.stats.verdicts import judge

_PANEL = ["classifier", "metric", "method"]
_EFFECT = ["effect", "low", "high", "p", "verdict"]
_RECORD = ["wins", "ties", "losses"]
_CHANCES = ["chance_better", "chance_equivalent", "chance_worse"]


@dataclass(frozen=True)
class Ranking:
    panels: list[Panel]
    baseline: str
    margin: float
    ranks: pd.DataFrame
    verdicts: pd.DataFrame  # each method against the baseline
    by_dataset: pd.DataFrame  # the same on each data set
    pairs: pd.DataFrame


def rank(results: Scores, comparison: Mapping[str, Any]) -> Ranking:
    found = list(panels(results, list(comparison["methods"]), comparison["metrics"]))
    methods = list(dict.fromkeys([*comparison["methods"], *results.scores["method"]]))
    if not (found and methods):
        raise InputError("There are no scores to rank.")
    baseline, margin = comparison.get("baseline", methods[0]), comparison["margin"]
    if baseline not in methods:
        raise InputError(f"The baseline {baseline!r} is no method. {suggestion(baseline, methods)}")
    tests = _Tests(baseline, margin, comparison["splits"])

    def table(rows_of: Any, columns: Sequence[str]) -> pd.DataFrame:
        rows = [
            {"classifier": panel.classifier, "metric": panel.metric, **row}
            for panel in found
            for row in rows_of(panel)
        ]
        return pd.DataFrame(rows, columns=[*_PANEL, *columns])

    return Ranking(
        found,
        baseline,
        margin,
        ranks=table(_ranks, ["mean_score", "mean_rank", "rank_sum", "datasets"]),
        verdicts=table(tests.verdicts, [*_EFFECT, "datasets", *_RECORD, "p_wilcoxon", *_CHANCES]),
        by_dataset=table(tests.by_dataset, ["dataset", *_EFFECT]),
        pairs=table(tests.pairs, ["rival", "effect", *_RECORD, "p"]),
    )


def _ranks(panel: Panel) -> Iterator[dict[str, Any]]:
    ranks = rank_rows(panel.means)
    for method in panel.scores:
        row = {"method": method, "datasets": len(ranks) * (method in ranks)}
        if method in ranks:
            row["mean_score"] = math.fsum(panel.means[method]) / len(ranks)
            row |= {"mean_rank": ranks[method].mean(), "rank_sum": ranks[method].sum()}
        yield row


@dataclass(frozen=True)
class _Tests:
    baseline: str
    margin: float
    splits: Mapping[str, Any]

    def verdicts(self, panel: Panel) -> list[dict[str, Any]]:
        means = panel.means
        judged = [name for name in means if name != self.baseline and self.baseline in means]
        differences = {name: means[name] - means[self.baseline] for name in judged}
        adjusted = holm([wilcoxon(each) for each in differences.values()])
        rows = {
            name: {"method": name, "verdict": "inconclusive", "datasets": 0}
            for name in panel.scores
            if name != self.baseline
        }
        for (name, each), p in zip(differences.items(), adjusted, strict=True):
            if len(means) > 1:
                interval = paired_interval(each, len(judged))
                rows[name] |= self._judged(interval, len(each), len(judged))
            else:
                rows[name] |= self._on_one(panel, means.index[0], name, self.baseline, len(judged))
            chances = dict(zip(_CHANCES, signed_rank_chances(each, self.margin), strict=True))
            rows[name] |= {"datasets": len(each), **_record(each), "p_wilcoxon": p, **chances}
        return list(rows.values())

    def by_dataset(self, panel: Panel) -> Iterator[dict[str, Any]]:
        for dataset, means in panel.all_means.iterrows():
            known = means.dropna().index
            for method in known.drop(self.baseline) if self.baseline in known else ():
                effect = self._on_one(panel, str(dataset), method, self.baseline, len(known) - 1)
                yield {"method": method, "dataset": dataset, **effect}

    def pairs(self, panel: Panel) -> Iterator[dict[str, Any]]:
        means = panel.means
        pairs = list(combinations(means, 2))
        if len(means) > 1:
            p_values = [wilcoxon(means[a] - means[b]) for a, b in pairs]
        else:
            p_values = [self._on_one(panel, means.index[0], a, b, 1)["p"] for a, b in pairs]
        for pair, p in zip(pairs, holm(p_values), strict=True):
            for method, rival in (pair, pair[::-1]):
                each = means[method] - means[rival]
                yield {"method": method, "rival": rival, "effect": each.mean(), "p": p} | _record(
                    each
                )

    def _on_one(
        self, panel: Panel, dataset: str, method: str, rival: str, comparisons: int
    ) -> dict[str, Any]:
        """The corrected resampled t-test, if both methods were scored on the same splits."""
        scores = panel.scores.loc[dataset, [method, rival]].dropna(how="all")
        differences = (scores[method] - scores[rival]).to_numpy()
        interval = Interval(scores[method].mean() - scores[rival].mean())
        if not np.isnan(differences).any() and len(differences) > 1:
            folds = self.splits.get("folds", len(differences))
            train_fraction = self.splits.get("train_fraction", 1 - 1 / folds)
            interval = corrected_interval(differences, train_fraction, comparisons)
        return self._judged(interval, len(differences), comparisons)

    def _judged(self, interval: Interval, n: int, comparisons: int) -> dict[str, Any]:
        values = [interval.estimate, interval.low, interval.high, _p(interval, n, comparisons)]
        return dict(zip(_EFFECT, [*values, judge(interval, self.margin)], strict=True))


def _p(interval: Interval, n: int, comparisons: int) -> float:
    """The p-value of the test behind an interval: below 0.05 just if the interval leaves out 0."""
    if not interval.known:
        return math.nan
    if interval.low == interval.high:  # all differences agree, and the sign test decides
        return 1.0 if interval.estimate == 0 else comparisons * 2.0 ** (1 - n)
    error = (interval.high - interval.estimate) / stats.t.isf(ALPHA / comparisons / 2, n - 1)
    return min(1.0, comparisons * 2 * stats.t.sf(abs(interval.estimate) / error, n - 1))


def _record(differences: pd.Series) -> dict[str, int]:
    signs = np.sign(differences.round(TIE_DECIMALS))
    return {
        name: int((signs == sign).sum()) for name, sign in zip(_RECORD, (1, 0, -1), strict=True)
    }
