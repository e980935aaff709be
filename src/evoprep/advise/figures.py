"""The figures that compare the approaches. Their captions are in the template."""

import textwrap
from dataclasses import astuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoprep.advise.advice import Advice
from evoprep.advise.scores import BASELINES, CLASSIFIERS, Scores, as_written
from evoprep.estimators.scalings import METHODS
from evoprep.report.figures import draw_intervals, intervals_figure
from evoprep.report.style import GREY, INK, PALETTE, new_figure

_MARKERS = "o^sDv"
_LEGEND_ROWS = 17


def levels(scores: Scores) -> Figure:
    metrics = scores.goal.metrics
    figure, panels = new_figure(1, len(metrics), height=3.6, sharey=True)
    styles = {label: {"color": GREY} for label in BASELINES.values()}
    for axes, metric in zip(panels, metrics, strict=True):
        intervals = {
            label: as_written(scores.level(name, metric).interval, metric)
            for name, label in scores.labels.items()
        }
        draw_intervals(axes, intervals, styles)
        axes.axvline(intervals[BASELINES["majority"]].estimate, color=GREY, linestyle=":")
        ends = pd.Series([end for interval in intervals.values() for end in astuple(interval)])
        if (reach := (ends.max() - ends.min()) / 15) > 0:
            axes.set_xlim(ends.min() - reach, ends.max() + reach)
        axes.set_xlabel(scores.heading(metric))
    return figure


def scaling(scores: Scores) -> Figure:
    by_title = {
        f"For {CLASSIFIERS[name]}": {
            METHODS[method].label: lead.interval
            for method, lead in scores.scaling_leads(name).items()
        }
        for name in scores.classifiers
    }
    return intervals_figure(by_title, "Lead over no scaling, in points", height=2.6, sharey=True)


def front(advice: Advice, quality: str) -> Figure:
    best = 100 * pd.DataFrame(advice.final["front"]).set_index("size")["score"]
    figure, axes = new_figure(width=6, height=3)
    axes.plot(best.index, best, "o-", drawstyle="steps-post", label="Best subset found")
    size = advice.final["enough"]
    axes.plot(size, best[size], "o", color=INK, fillstyle="none", markersize=12, label="Enough")
    axes.set(xlabel="Features", ylabel=quality)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(loc="lower right")
    return figure


def projection(advice: Advice) -> tuple[Figure, bool]:
    """Return the figure, and whether rows that coincide had to be spread out."""
    points, y = np.array(advice.projection["points"]), advice.sample.y
    classes = advice.problem.classes
    figure, axes = new_figure(width=7, height=4.2)
    # A division can throw a few rows so far that all the others would be one dot.
    low, high = np.percentile(points, [1, 99], axis=0)
    points = points.clip(low - (high - low) / 4, high + (high - low) / 4)
    if is_crowded := len(np.unique(points, axis=0)) < len(points) / 4:
        reach = np.maximum(np.ptp(points, axis=0), 1e-9) / 40
        points = points + np.random.default_rng(0).uniform(-reach, reach, points.shape)
    dots = [
        axes.scatter(
            *points[y == code].T,
            color=PALETTE[code % len(PALETTE)],
            marker=_MARKERS[(code + code // len(PALETTE)) % len(_MARKERS)],
            s=14,
            alpha=0.6,
            linewidths=0,
            zorder=2 - np.mean(y == code),  # Small classes are drawn on top.
        )
        for code in range(len(classes))
    ]
    axes.set(xlabel="z1", ylabel="z2")
    labels = [short_label(label) for label in classes]
    title, columns = short_label(advice.problem.target), 1 + len(classes) // _LEGEND_ROWS
    figure.legend(
        dots, labels, title=title, loc="outside right upper", ncols=columns, markerscale=1.6
    )
    return figure, is_crowded


def short_label(label: object, width: int = 24) -> str:
    return textwrap.fill(str(label), width, max_lines=2, placeholder="...")
