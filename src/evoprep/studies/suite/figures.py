"""The study's figures."""

from collections.abc import Mapping, Sequence
from math import ceil

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evoprep.report.style import GREY, INK, PALETTE, new_figure
from evoprep.stats.intervals import Interval
from evoprep.studies.suite.labels import method_label
from evoprep.studies.suite.origins import TRAITS, Effects
from evoprep.studies.suite.results import MARGIN, MORE
from evoprep.studies.suite.rules import Setting

# Each outcome has its own marker too, so that none depends on colour.
_OUTCOMES = {
    "better": ("Clear gain", PALETTE[0], ">"),
    "worse": ("Clear loss", PALETTE[3], "<"),
    "negligible": ("Negligible", PALETTE[2], "s"),
    "inconclusive": ("Undecided", GREY, "o"),
}
_MARKERS = "o^s"
_SERIES = (PALETTE[0], PALETTE[1], PALETTE[4])


def _interval(axes: Axes, y: float, gain: Interval, colour: str, marker: str) -> None:
    axes.plot([gain.low, gain.high], [y, y], color=colour, linewidth=1.3)
    axes.plot(gain.estimate, y, marker, color=colour, markersize=4.5)


def _rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.axvspan(-MARGIN, MARGIN, color=GREY, alpha=0.15, linewidth=0)
    axes.axvline(0, color=INK, linewidth=0.7)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.grid(axis="y", visible=False)


def _key(entries: Sequence[tuple[str, str, str]]) -> list[Line2D]:
    return [Line2D([], [], color=colour, marker=m, label=name) for name, colour, m in entries]


def gains(settings: Sequence[Setting], columns: int) -> Figure:
    columns = min(columns, len(settings))
    rows, methods = ceil(len(settings) / columns), list(settings[0].gains)
    height = 0.8 + rows * (0.65 + 0.17 * len(methods))
    width = min(9, 2.5 + 2.5 * columns)
    figure, panels = new_figure(
        rows, columns, width=width, height=height, sharey=True, squeeze=False
    )
    for axes, setting in zip(panels.flat, settings, strict=False):
        for y, gain in enumerate(setting.gains.values()):
            _interval(axes, y, gain.interval, *_OUTCOMES[gain.outcome][1:])
        _rows(axes, [method_label(name) for name in methods])
        name, comma, group = setting.name.rpartition(", ")
        tables = len(setting.gains[setting.leader].by_table)
        axes.set_title(f"{name}\n{group}, n = {tables}" if comma else f"{group}\nn = {tables}")
    for axes in panels.flat[len(settings) :]:
        axes.set_visible(False)
    figure.supxlabel(
        f"Points of accuracy over “{method_label(settings[0].nothing)}”", size="medium"
    )
    figure.legend(handles=_key([*_OUTCOMES.values()]), loc="outside upper center", ncols=4)
    return figure


def against_traits(effects: Effects, traits: pd.DataFrame) -> Figure:
    figure, panels = new_figure(
        len(effects),
        len(TRAITS),
        height=1.3 + 1.6 * len(effects),
        sharex="col",
        sharey="row",
        squeeze=False,
    )
    for row, (setting, named) in zip(panels, effects.items(), strict=True):
        for axes, trait in zip(row, TRAITS, strict=True):
            axes.axhline(0, color=INK, linewidth=0.7)
            for effect, colour, marker in zip(named.values(), _SERIES, _MARKERS, strict=False):
                x = traits.loc[effect.index, trait]
                axes.scatter(x, effect, 13, colour, marker=marker, alpha=0.7, linewidths=0)
        row[0].set_ylabel(setting.replace(", ", "\n") + "\n(points)")
    panels[0, 0].set_xscale("log")
    panels[0, 1].set_xscale("symlog", linthresh=1)
    panels[0, 1].set_xlim(left=-0.1)
    for axes, label in zip(panels[-1], TRAITS.values(), strict=True):
        axes.set_xlabel(label)
    entries = list(zip(next(iter(effects.values())), _SERIES, _MARKERS, strict=False))
    figure.legend(handles=_key(entries), loc="outside upper center", ncols=len(entries))
    return figure


def overview(questions: Mapping[str, Sequence[Setting]]) -> Figure:
    """One panel for each question, with what a reader is likeliest to try."""
    figure, panels = new_figure(1, len(questions), height=4.3, squeeze=False)
    for axes, (question, settings) in zip(panels.flat, questions.items(), strict=True):
        if question == "scaling":
            shown = [each for each in settings if not each.name.endswith(MORE)]
            _by_setting(axes, shown, ["minmax", "zscore", "quantile"])
            axes.set(title="Scale the columns", xlabel="Points over no scaling")
        elif question == "selection":
            middle = settings[len(settings) // 2]
            ranked = sorted(middle.gains.items(), key=lambda item: -item[1].interval.estimate)
            for y, (_, gain) in enumerate(ranked):
                _interval(axes, y, gain.interval, INK, "o")
            _rows(axes, [method_label(name).replace(": ", ":\n") for name, _ in ranked])
            axes.set(title=f"Select {middle.name}", xlabel="Points over all features")
        else:
            size = settings[-1].name.split(", ")[1]
            shown = [each for each in settings if each.name.split(", ")[1] == size]
            _by_setting(axes, shown, ["gp", "lda", "pca"], f", {size}")
            axes.set(title=f"Project to {size}", xlabel="Points over all features")
    return figure


def _by_setting(
    axes: Axes, settings: Sequence[Setting], methods: Sequence[str], omit: str = ""
) -> None:
    entries = list(zip(map(method_label, methods), _SERIES, _MARKERS, strict=True))
    for y, setting in enumerate(settings):
        for shift, method, (_, *style) in zip((-0.22, 0, 0.22), methods, entries, strict=True):
            _interval(axes, y + shift, setting.gains[method].interval, *style)
    names = [each.name.replace(omit, "").replace(" regression", "") for each in settings]
    _rows(axes, [name.replace(", ", "\n") for name in names])
    axes.legend(handles=_key(entries), loc="upper center", bbox_to_anchor=(0.5, -0.14))
