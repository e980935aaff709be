"""The study's figures."""

from collections.abc import Mapping, Sequence
from math import ceil

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evoprep.report.figures import (
    OUTCOME_STYLES,
    draw_interval,
    draw_intervals,
    label_rows,
    mark_zero,
    panels,
    shared_legend,
)
from evoprep.report.style import INK, PAGE_WIDTH, PALETTE
from evoprep.studies.suite.origins import TRAITS
from evoprep.studies.suite.rules_of_thumb import Setting
from evoprep.studies.suite.scores import MARGIN, METHOD_LABELS, MORE

_OUTCOMES = {
    "better": "Clear gain",
    "worse": "Clear loss",
    "negligible": "Negligible",
    "inconclusive": "Undecided",
}
_SERIES: list[dict] = [
    {"color": PALETTE[n], "marker": marker} for n, marker in ((0, "o"), (1, "^"), (4, "s"))
]


def gains(settings: Sequence[Setting], columns: int) -> Figure:
    """Draw a panel for each setting, with each method's gain over doing nothing."""
    height = 0.65 + 0.17 * len(settings[0].gains) + 0.8 / ceil(len(settings) / columns)
    figure, all_axes = panels(map(_title, settings), columns, height, sharey=True)
    for axes, setting in zip(all_axes, settings, strict=True):
        labelled = {METHOD_LABELS[name]: gain for name, gain in setting.gains.items()}
        styles = {label: OUTCOME_STYLES[gain.outcome] for label, gain in labelled.items()}
        draw_intervals(axes, {k: gain.interval for k, gain in labelled.items()}, styles, MARGIN)
    control = METHOD_LABELS[settings[0].control]
    figure.supxlabel(f"Points of accuracy over “{control}”", size="medium")
    shared_legend(figure, {label: OUTCOME_STYLES[name] for name, label in _OUTCOMES.items()})
    return figure


def _title(setting: Setting) -> str:
    lines = (setting.classifier, setting.size), (setting.group, f"n = {setting.best.n_units}")
    return "\n".join(", ".join(filter(None, line)) for line in lines)


def against_traits(effects: pd.DataFrame) -> Figure:
    """Draw each table's effects against its traits, with a row of panels for each setting."""
    by_setting, n = effects.groupby("setting", sort=False), len(TRAITS)
    height = 1.6 + 1.3 / len(by_setting)
    figure, all_axes = panels([""] * n * len(by_setting), n, height, sharex="col", sharey="row")
    for row, (setting, rows) in enumerate(by_setting):
        for axes, trait in zip(all_axes[row * n :], TRAITS, strict=False):
            axes.axhline(0, color=INK, linewidth=0.7)
            series = zip(rows.groupby("effect", sort=False), _SERIES, strict=False)
            for (name, each), style in series:
                axes.scatter(each[trait], each["points"], 13, alpha=0.7, lw=0, label=name, **style)
        all_axes[row * n].set_ylabel(setting.replace(", ", "\n") + "\n(points)")
    all_axes[0].set_xscale("log")
    all_axes[1].set_xscale("symlog", linthresh=1)
    all_axes[1].set_xlim(left=-0.1)
    for axes, title in zip(all_axes[-n:], TRAITS.values(), strict=True):
        axes.set_xlabel(title)
    shared_legend(figure, markerscale=1.8)
    return figure


def overview(questions: Mapping[str, Sequence[Setting]]) -> Figure:
    """Draw one panel for each question, with what a reader is likeliest to try."""
    figure, all_axes = panels(questions, height=4.3, width=PAGE_WIDTH)
    for axes, (question, settings) in zip(all_axes, questions.items(), strict=True):
        if question == "scaling":
            shown = [each for each in settings if each.group != MORE]
            _by_setting(axes, shown, ["minmax", "zscore", "quantile"])
            axes.set(title="Scale the columns", xlabel="Points over no scaling")
        elif question == "selection":
            middle = settings[len(settings) // 2]
            ranked = sorted(middle.gains.items(), key=lambda item: -item[1].interval.estimate)
            rows = {METHOD_LABELS[m].replace(": ", ":\n"): gain.interval for m, gain in ranked}
            draw_intervals(axes, rows, {label: {"color": INK} for label in rows}, MARGIN)
            axes.set(title=f"Select {middle.size}", xlabel="Points over all features")
        else:
            size = settings[-1].size
            _by_setting(
                axes, [each for each in settings if each.size == size], ["gp", "lda", "pca"]
            )
            axes.set(title=f"Project to {size}", xlabel="Points over all features")
    return figure


def _by_setting(axes: Axes, settings: Sequence[Setting], methods: Sequence[str]) -> None:
    """Draw a row for each setting, with the intervals of three methods side by side."""
    mark_zero(axes, MARGIN)
    key = []
    for method, shift, style in zip(methods, (-0.22, 0, 0.22), _SERIES, strict=True):
        for row, setting in enumerate(settings):
            if method in setting.gains:
                draw_interval(axes, row + shift, setting.gains[method].interval, ms=4.5, **style)
        key.append(Line2D([], [], label=METHOD_LABELS[method], **style))
    names = [f"{each.classifier.removesuffix(' regression')}\n{each.group}" for each in settings]
    label_rows(axes, map(str.strip, names))
    axes.legend(handles=key, loc="upper center", bbox_to_anchor=(0.5, -0.14))
