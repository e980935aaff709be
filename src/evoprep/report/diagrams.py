"""Drawings of statistics that any study can use."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes

from evoprep.report.style import GREY, INK, PALETTE
from evoprep.stats.intervals import Interval


def draw_intervals(
    axes: Axes, intervals: Mapping[str, Interval], colors: Mapping[str, str] | None = None
) -> None:
    """Draw one labelled effect per line, top to bottom, against a line at zero."""
    axes.axvline(0, color=GREY, linewidth=1)
    for line, (label, interval) in enumerate(intervals.items()):
        color = colors[label] if colors else PALETTE[0]
        axes.plot([interval.low, interval.high], [line, line], color=color, linewidth=2)
        axes.plot(interval.estimate, line, "o", color=color)
    axes.set_yticks(range(len(intervals)), list(intervals))
    axes.set_ylim(len(intervals) - 0.5, -0.5)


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
