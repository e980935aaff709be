"""A comparison's figures. Each is for one metric, and has a part for each classifier."""

from collections.abc import Sequence

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evoprep.compare.panels import Panel
from evoprep.compare.plan import NO_CLASSIFIER
from evoprep.compare.ranking import Ranking
from evoprep.report import figures
from evoprep.report.style import PAGE_WIDTH, PALETTE
from evoprep.report.tables import number
from evoprep.stats.intervals import ALPHA, Interval

_MOST_NUMBERED_METHODS = 16


def _title(panel: Panel) -> str:
    return "" if panel.classifier == NO_CLASSIFIER else panel.classifier


def _parts(
    panels: Sequence[Panel], columns: int, least_inches: float, inches_per_method: float
) -> tuple[Figure, list[tuple[Panel, Axes]]]:
    height = least_inches + inches_per_method * max(panel.n_methods for panel in panels)
    width = PAGE_WIDTH * (0.7 if len(panels) < columns else 1)
    figure, all_axes = figures.panels([""] * len(panels), columns, height, width)
    parts = list(zip(panels, all_axes, strict=True))
    for panel, axes in parts:
        axes.set_title(_title(panel), loc="left", fontweight="bold")
    return figure, parts


def effects(ranking: Ranking, panels: Sequence[Panel]) -> Figure:
    figure, parts = _parts(panels, 2, 0.8, 0.24)
    for panel, axes in parts:
        rows = panel.rows_of(ranking.verdicts).dropna(subset="effect")
        labelled = {f"{row.method}: {row.verdict}": row for row in rows.itertuples()}
        figures.draw_intervals(
            axes,
            {label: Interval(row.effect, row.low, row.high) for label, row in labelled.items()},
            {label: figures.OUTCOME_STYLES[row.verdict] for label, row in labelled.items()},
            ranking.margin,
        )
        axes.set_xlabel(f"{panel.metric}, minus that of {ranking.baseline!r}")
        axes.locator_params("x", nbins=5)
    return figure


def ranks(panels: Sequence[Panel]) -> Figure:
    return figures.critical_differences({_title(panel): panel.merits for panel in panels})


def pairs(ranking: Ranking, panels: Sequence[Panel]) -> Figure:
    methods = max(panel.n_methods for panel in panels)
    numbered = methods <= _MOST_NUMBERED_METHODS
    figure, parts = _parts(panels, 2 if methods <= 7 else 1, 1.2, 0.32)
    for panel, axes in parts:
        order = panel.ranks.mean().sort_values(kind="stable").index
        rows = panel.rows_of(ranking.pairs).set_index(["method", "rival"])
        gaps, p = (rows[name].unstack().loc[order, order] for name in ("effect", "p"))
        texts = gaps.map(number, spec="+.3f")
        marks = texts.mask(p <= ALPHA, texts + "*") if numbered else False
        limit = max(gaps.abs().max(axis=None), 2 * ranking.margin, 1e-9)
        style = {"cmap": "vlag_r" if panel.sign > 0 else "vlag", "cbar": not numbered}
        figures.draw_heat_map(axes, gaps, limit, marks, linewidths=1, **style)
    return figure


def times(costs: pd.DataFrame, panels: Sequence[Panel]) -> Figure:
    figure, parts = _parts(panels, 2, 2.8, 0)
    methods = list(costs["method"].unique())
    by_method = {"hue": "method", "style": "method", "hue_order": methods, "style_order": methods}
    colours = sns.color_palette(PALETTE, len(methods))
    for panel, axes in parts:
        rows = panel.rows_of(costs)
        sns.scatterplot(
            rows, x="seconds", y="mean_score", palette=colours, s=55, ax=axes, **by_method
        )
        axes.set(xlabel="CPU seconds per fit", ylabel=panel.metric)
        if rows["seconds"].max() > 30 * rows["seconds"].min() > 0:
            axes.set_xscale("log")
        else:
            axes.set_xlim(0, 1.1 * rows["seconds"].max())
            axes.locator_params("x", nbins=5)
    figures.shared_legend(figure, where="right upper", columns=1)
    return figure
