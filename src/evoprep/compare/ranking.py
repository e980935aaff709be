"""From panels of scores to ranks, verdicts and tests.

With several data sets, each one's mean score is an observation. With one, its splits are.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from evoprep.compare.panels import Panel, panels
from evoprep.compare.results import Scores
from evoprep.core.errors import InputError
from evoprep.core.names import suggestion
from evoprep.experiment.contrast import Contrast, Splits
from evoprep.stats.bayesian import Chances, signed_rank_chances
from evoprep.stats.intervals import ALPHA, TIE_DECIMALS
from evoprep.stats.significance import holm, wilcoxon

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
    verdicts: pd.DataFrame  # Each method against the baseline.
    by_dataset: pd.DataFrame  # The same on each data set.
    pairs: pd.DataFrame

    @property
    def disputes(self) -> pd.DataFrame:
        """The verdicts with which the Bayesian test disagrees, and its ``likeliest`` outcome."""
        rows = self.verdicts.dropna(subset=_CHANCES)
        chances = rows[_CHANCES].to_numpy(float)
        likeliest = np.array(Chances._fields)[chances.argmax(axis=1)]
        rows = rows.assign(likeliest=likeliest, chance=chances.max(axis=1))
        rows["has_interval"] = rows["low"].notna()
        differs = rows["verdict"].replace("negligible", "equivalent") != rows["likeliest"]
        return rows[differs & ((rows["verdict"] != "inconclusive") | (rows["chance"] >= 1 - ALPHA))]


def rank(results: Scores, comparison: Mapping[str, Any]) -> Ranking:
    found = list(panels(results, comparison))
    methods = list(dict.fromkeys([*comparison["methods"], *results.scores["method"]]))
    if not (found and methods):
        raise InputError("There are no scores to rank.")
    baseline, margin = comparison.get("baseline", methods[0]), comparison["margin"]
    if baseline not in methods:
        raise InputError(f"The baseline {baseline!r} is no method. {suggestion(baseline, methods)}")
    described = results.datasets.reindex(columns=["dataset", "groups"]).to_numpy()
    # Folds that a user gives may divide the groups.
    groups = {} if "column" in comparison["splits"] else dict(described)
    tests = _Tests(baseline, margin, comparison["splits"], groups)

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
    ranks = panel.ranks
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
    groups: Mapping[str, int]  # Each data set's number of groups, or 0.

    def verdicts(self, panel: Panel) -> list[dict[str, Any]]:
        means = panel.merits
        judged = [name for name in means if name != self.baseline and self.baseline in means]
        differences = {name: means[name] - means[self.baseline] for name in judged}
        adjusted = holm([wilcoxon(each) for each in differences.values()])
        rows = {
            name: {"method": name, "verdict": "inconclusive", "datasets": 0}
            for name in panel.scores
            if name != self.baseline
        }
        for (name, each), p in zip(differences.items(), adjusted, strict=True):
            if panel.n_datasets > 1:
                effect = Contrast(each, margin=self.margin, comparisons=len(judged))
            else:
                effect = self._over_splits(panel, means.index[0], name, self.baseline, len(judged))
            rows[name] |= _cells(effect, panel) | _record(each)
            rows[name] |= {"datasets": len(each), "p_wilcoxon": p}
            rows[name] |= zip(_CHANCES, signed_rank_chances(each, self.margin), strict=True)
        return list(rows.values())

    def by_dataset(self, panel: Panel) -> Iterator[dict[str, Any]]:
        for dataset, means in panel.all_means.iterrows():
            known = means.dropna().index
            for method in known.drop(self.baseline) if self.baseline in known else ():
                effect = self._over_splits(panel, dataset, method, self.baseline, len(known) - 1)
                yield {"method": method, "dataset": dataset, **_cells(effect, panel)}

    def pairs(self, panel: Panel) -> Iterator[dict[str, Any]]:
        means = panel.means
        pairs = list(combinations(means, 2))
        if panel.n_datasets > 1:
            p_values = [wilcoxon(means[a] - means[b]) for a, b in pairs]
        else:
            p_values = [self._over_splits(panel, means.index[0], a, b).p for a, b in pairs]
        for pair, p in zip(pairs, holm(p_values), strict=True):
            for method, rival in (pair, pair[::-1]):
                each = means[method] - means[rival]
                row = {"method": method, "rival": rival, "effect": each.mean(), "p": p}
                yield row | _record(panel.sign * each)

    def _over_splits(
        self, panel: Panel, dataset: str, method: str, rival: str, comparisons: int = 1
    ) -> Contrast:
        """Contrast two methods on one data set, by the corrected resampled t-test."""
        scores = panel.sign * panel.scores.loc[dataset, [method, rival]].dropna(how="all")
        # Folds that a column gives are counted here. A single one gives no interval anyway.
        folds = self.splits.get("folds", max(len(scores), 2))
        over = Splits(
            self.splits.get("train_fraction", 1 - 1 / folds), groups=self.groups.get(dataset)
        )
        return Contrast(
            scores[method], scores[rival], over=over, margin=self.margin, comparisons=comparisons
        )


def _cells(effect: Contrast, panel: Panel) -> dict[str, Any]:
    """The contrast is of merits, but the effect is shown in the metric's own sign."""
    interval = (effect if panel.sign > 0 else -effect).interval
    return dict(zip(_EFFECT, [*astuple(interval), effect.p, effect.outcome], strict=True))


def _record(differences: pd.Series) -> dict[str, int]:
    signs = np.sign(differences.round(TIE_DECIMALS))
    return {
        name: int((signs == sign).sum()) for name, sign in zip(_RECORD, (1, 0, -1), strict=True)
    }
