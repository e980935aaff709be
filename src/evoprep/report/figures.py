"""Builders for the shapes of figure that several pages draw."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evoprep.report.style import GREY, INK, PAGE_WIDTH, PALETTE, new_figure
from evoprep.stats.intervals import Interval
from evoprep.stats.ranks import critical_difference, rank_rows

Style = Mapping[str, Any]  # The properties of a line, such as its color and marker.

# Each outcome has a marker of its own too, so that none depends on colour.
OUTCOME_STYLES: dict[str, Style] = {
    "better": {"color": PALETTE[0], "marker": ">"},
    "worse": {"color": PALETTE[3], "marker": "<"},
    "negligible": {"color": PALETTE[2], "marker": "s"},
    "inconclusive": {"color": GREY, "marker": "o"},
}


def panels(
    titles: Iterable[str],
    columns: int = 3,
    height: float = 3.0,
    width: float | None = None,
    **options: Any,
) -> tuple[Figure, list[Axes]]:
    """Return a figure with a titled panel for each title, in rows of at most ``columns``.

    ``height`` is that of a row, in inches. ``options``, such as ``sharey``, go to ``subplots``.
    """
    names = list(titles)
    columns = min(columns, len(names))
    rows = math.ceil(len(names) / columns)
    width = width or min(PAGE_WIDTH, 3.5 + 2.5 * columns)
    figure, grid = new_figure(
        rows, columns, width=width, height=height * rows, squeeze=False, **options
    )
    for spare in grid.flat[len(names) :]:
        spare.remove()
    for axes, name in zip(grid.flat, names, strict=False):
        axes.set_title(name)
    return figure, list(grid.flat[: len(names)])


def shared_legend(
    figure: Figure,
    styles: Mapping[str, Style] | None = None,
    where: str = "upper center",
    columns: int = 7,
    **options: Any,
) -> None:
    """Replace the panels' legends with one outside them, of all that is labelled and ``styles``."""
    handles: dict[str, Any] = {}
    for axes in figure.axes:
        found, labels = axes.get_legend_handles_labels()
        handles |= zip(labels, found, strict=True)
        if legend := axes.get_legend():
            legend.remove()
    handles |= {label: Line2D([], [], **style) for label, style in (styles or {}).items()}
    options = {"loc": f"outside {where}", "ncols": columns, "columnspacing": 1, **options}
    figure.legend(handles.values(), handles.keys(), **options)


def label_rows(axes: Axes, labels: Iterable[str]) -> None:
    """Name the rows at y = 0, 1, ... from top to bottom."""
    names = list(labels)
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.5, -0.5)


def mark_zero(axes: Axes, margin: float = 0.0) -> None:
    """Draw a line at no effect, in a grey band of the effects that are too small to matter."""
    axes.axvline(0, color=GREY, linewidth=1)
    if margin:
        axes.axvspan(-margin, margin, color=GREY, alpha=0.15, linewidth=0)


def draw_interval(axes: Axes, row: float, interval: Interval, **style: Any) -> None:
    """Draw an estimate as a marker, on a line between its bounds."""
    style = {"color": PALETTE[0], "marker": "o", "linewidth": 1.8, **style}
    line = [interval.low, interval.high]
    axes.plot(line, [row, row], color=style["color"], linewidth=style["linewidth"])
    axes.plot(interval.estimate, row, **style)


def draw_intervals(
    axes: Axes,
    intervals: Mapping[str, Interval],
    styles: Mapping[str, Style] | None = None,
    margin: float = 0.0,
) -> None:
    """Draw one labelled effect in each row, against zero. ``styles`` are by label."""
    mark_zero(axes, margin)
    for row, (label, interval) in enumerate(intervals.items()):
        draw_interval(axes, row, interval, **(styles or {}).get(label, {}))
    label_rows(axes, intervals)


def intervals_figure(
    by_title: Mapping[str, Mapping[str, Interval]],
    label: str,
    styles: Mapping[str, Style] | None = None,
    **layout: Any,
) -> Figure:
    """Return a panel of intervals for each title. ``layout`` goes to ``panels``."""
    figure, all_axes = panels(by_title, **layout)
    # Panels that share their rows' labels need the same rows, even if one lacks a method.
    rows = {name: Interval(math.nan) for each in by_title.values() for name in each}
    for axes, intervals in zip(all_axes, by_title.values(), strict=True):
        draw_intervals(axes, {**rows, **intervals} if layout.get("sharey") else intervals, styles)
        axes.set_xlabel(label)
    return figure


def draw_heat_map(
    axes: Axes, values: pd.DataFrame, limit: float, marks: Any = False, **options: Any
) -> None:
    """Colour values from red at ``-limit`` to blue at ``limit``, with a text from ``marks`` each.

    ``options`` go to seaborn's ``heatmap``.
    """
    # Importing seaborn takes longer than most figures do, so only this one pays for it.
    import seaborn as sns

    colours = {"cmap": "vlag_r", "vmin": -limit, "vmax": limit, "cbar": False}
    texts = {"annot": marks, "fmt": "", "annot_kws": {"size": 7.5}}
    ticks = {"xticklabels": True, "yticklabels": True}
    sns.heatmap(values, ax=axes, **colours | texts | ticks | options)
    axes.set(xlabel="", ylabel="")
    axes.tick_params("y", labelrotation=0)
    axes.grid(visible=False)


def critical_differences(by_title: Mapping[str, pd.DataFrame]) -> Figure:
    """Return Demšar's diagram for each title's scores: a row per data set, a column per method."""
    height = 1.1 + 0.15 * max(scores.shape[1] for scores in by_title.values())
    figure, all_axes = panels([""] * len(by_title), 1, height, PAGE_WIDTH)
    for axes, (title, scores) in zip(all_axes, by_title.items(), strict=True):
        critical = critical_difference(scores.shape[1], len(scores))
        draw_critical_difference(axes, rank_rows(scores).mean(), critical)
        axes.set_title(title, loc="left", fontweight="bold")
    return figure


def indistinct_groups(mean_ranks: pd.Series, critical: float) -> list[tuple[float, float]]:
    """Return the rank spans of the largest groups that lie within one critical difference."""
    groups: list[tuple[float, float]] = []
    for first in sorted(mean_ranks):
        members = mean_ranks[(mean_ranks >= first) & (mean_ranks < first + critical)]
        if len(members) > 1 and (not groups or members.max() > groups[-1][1]):
            groups.append((first, members.max()))
    return groups


def draw_critical_difference(axes: Axes, mean_ranks: pd.Series, critical: float) -> None:
    """Draw Demšar's diagram: methods on a rank axis, with a bar over those not told apart."""
    ranks = mean_ranks.sort_values(kind="stable")
    n = len(ranks)
    groups = indistinct_groups(ranks, critical)
    for level, span in enumerate(groups, start=1):
        axes.plot(span, [-0.45 * level] * 2, color=INK, linewidth=3.5, zorder=3)
    top = 0.45 * len(groups) + 0.7
    for place, (method, rank) in enumerate(ranks.items()):
        left = place < n / 2
        depth = -top - (place if left else n - 1 - place)
        edge = 0.9 if left else n + 0.1
        axes.plot([rank, rank, edge], [0, depth, depth], color=PALETTE[0], linewidth=1)
        axes.text(
            edge, depth, f" {method} ({rank:.2f}) ", ha="right" if left else "left", va="center"
        )
    axes.set(xlim=(1 - 0.3 * n, 1.3 * n), ylim=(-top - n / 2, 0), yticks=[], xticks=range(1, n + 1))
    axes.set_xlabel(f"Mean rank (1 is best); critical difference {critical:.2f}")
    axes.xaxis.set(ticks_position="top", label_position="top")
    axes.grid(visible=False)
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.spines["top"].set(color=INK, bounds=(1, n))
