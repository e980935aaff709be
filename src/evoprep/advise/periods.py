"""Whether the model holds over time: its score, its calibration and its columns, by period."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from evoprep.advise.advice import Advice
from evoprep.advise.performance import Performance
from evoprep.advise.scores import shown
from evoprep.report.tables import Table
from evoprep.stats.intervals import ALPHA

SHIFTED = 0.1  # By the usual rule, a population stability index from here on deserves a look.
_BINS, _MOST_CATEGORIES = 10, 20


class _Period(NamedTuple):
    name: str
    start: str
    performance: Performance
    earlier: np.ndarray  # These two are masks of the whole table's rows.
    within: np.ndarray


class Periods:
    """The stretches of time on which the splits were scored, each by a fit to earlier rows."""

    def __init__(self, advice: Advice, columns: Sequence[str]) -> None:
        self._advice, self._columns, self._periods = advice, columns, []
        dataset, moments = advice.dataset, advice.problem.moments
        for split in advice.folds.index:
            test = dataset.subset(dataset.splits[split].test)
            times, own = np.asarray(dataset.times), np.asarray(test.times)
            first, last = own.min(), own.max()
            name = " to ".join(dict.fromkeys(_moment(moments[at]) for at in (first, last)))
            rows = times < first, (first <= times) & (times <= last)
            self._periods.append(
                _Period(
                    name,
                    _moment(moments[first]),
                    advice.performance([split], groups=test.groups),
                    *rows,
                )
            )

    @cached_property
    def miscalibrated(self) -> dict[str, str]:
        """The periods whose stated chances are clearly "too high" or "too low" on average."""
        sides = {"better": "too high", "worse": "too low"}
        found = {p.name: p.performance.excess(len(self._periods)).outcome for p in self._periods}
        return {name: sides[outcome] for name, outcome in found.items() if outcome in sides}

    def table(self) -> Table:
        metric, heading = self._advice.scores.metric, self._advice.scores.heading
        frame = pd.DataFrame(
            {
                "Period": name,
                "Rows": len(held.y),
                heading(metric): shown(held.level(metric), metric).replace("%", ""),
                "Chance stated, %": 100 * held.share(held.chances),
                "Share seen, %": 100 * held.share(held.wanted),
            }
            for name, _, held, *_ in self._periods
        )
        is_off = frame["Period"].isin(self.miscalibrated)
        return Table(
            frame, floats=".1f", bold=pd.DataFrame(dict.fromkeys(frame.columns[3:], is_off))
        )

    @cached_property
    def shifts(self) -> Table:
        """Each column's shift from the earlier rows. It is bold if it is large, and no accident."""
        X, level = self._advice.dataset.X, ALPHA / len(self._periods) / max(len(self._columns), 1)
        found = pd.DataFrame(
            {f"From {p.start}": [_shift(X[n], p) for n in self._columns] for p in self._periods}
        )
        frame = found.map(lambda shift: shift[0])
        frame.insert(0, "Column", list(self._columns))
        is_clear = found.map(lambda shift: shift[0] >= SHIFTED and shift[1] < level)
        return Table(frame, floats=".2f", bold=is_clear)

    @property
    def shifted(self) -> list[str]:
        return list(self.shifts.frame["Column"][pd.DataFrame(self.shifts.bold).any(axis=1)])


def _shift(cells: pd.Series, period: _Period) -> tuple[float, float]:
    """Return the population stability index, and the chance of one so large without any shift."""
    if cells.dtype == "category":
        bins = pd.Index(cells.value_counts().index[:_MOST_CATEGORIES]).get_indexer(cells)
    else:
        ranks = cells.rank(method="min")
        edges = ranks[period.earlier].quantile(np.arange(1, _BINS) / _BINS).to_numpy()
        bins = np.searchsorted(edges, ranks)
    bins = np.where(cells.isna(), -2, bins)
    counts = pd.crosstab(bins, np.where(period.earlier, 0, 2 - period.within))
    counts = counts[[0, 1]].loc[lambda table: table.any(axis=1)]
    # Half a row in each bin keeps an empty one from making the index infinite.
    before, now = ((counts + 0.5) / (counts + 0.5).sum()).to_numpy().T
    index = float(np.sum((now - before) * np.log(now / before)))
    return index, stats.chi2_contingency(counts).pvalue


def _moment(value: object) -> str:
    return f"{value:.15g}" if isinstance(value, float) else str(value).removesuffix(" 00:00:00")
