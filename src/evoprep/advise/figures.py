"""The figures that compare the approaches. Their captions are in the template."""

from dataclasses import astuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoprep.advise.advice import Advice
from evoprep.advise.drawing import few_ticks, short_label
from evoprep.advise.scores import BASELINES, CLASSIFIERS, Scores, as_written
from evoprep.estimators.scalings import METHODS
from evoprep.report.figures import intervals_figure, label_rows
from evoprep.report.style import GREY, INK, PALETTE, new_figure

_MARKERS = "o^sDv"
_LEGEND_ROWS = 17


def levels(scores: Scores) -> Figure:
    metrics = scores.goal.metrics
    figure, panels = new_figure(1, len(metrics), height=3.6)
    colors = [GREY if name in BASELINES else PALETTE[0] for name in scores.labels]
    for axes, metric in zip(panels, metrics, strict=True):
        intervals = [as_written(scores.level(n, metric).interval, metric) for n in scores.labels]
        means, lows, highs = np.array(list(map(astuple, intervals))).T
        axes.hlines(range(len(means)), lows, highs, colors, linewidth=1.8)
        axes.scatter(means, range(len(means)), color=colors, linewidths=0)
        axes.axvline(means[list(scores.labels).index("majority")], color=GREY, linestyle=":")
        axes.set(xlabel=scores.heading(metric), yticks=[], ylim=(len(means) - 0.5, -0.5))
        axes.hlines(
            range(len(means)), 0, 1, "#e6e6e6", transform=axes.get_yaxis_transform(), zorder=0
        )
    label_rows(panels[0], scores.labels.values())
    return few_ticks(figure)


def scaling(scores: Scores) -> Figure:
    by_title = {
        f"For {CLASSIFIERS[name]}": {
            METHODS[method].label: lead.interval
            for method, lead in scores.scaling_leads(name).items()
        }
        for name in scores.classifiers
    }
    return intervals_figure(by_title, "Lead over no scaling, in points", height=2.6, sharey=True)


def front(advice: Advice, by_size: pd.DataFrame) -> Figure:
    best = by_size.set_index("Size").iloc[:, 0]
    figure, axes = new_figure(width=6, height=3)
    axes.plot(best.index, best, "o-", drawstyle="steps-post")
    size = len(advice.model.columns) if advice.supervised else advice.final["enough"]
    axes.plot(size, best[size], "o", color=INK, fillstyle="none", markersize=12)
    axes.set(xlabel="Columns" if advice.supervised else "Features", ylabel=best.name)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    return few_ticks(figure)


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
    return few_ticks(figure), is_crowded
