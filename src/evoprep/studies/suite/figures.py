"""The study's figures."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from math import ceil, nan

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
from evoprep.report.style import INK, PAGE_WIDTH, PALETTE, added_colors
from evoprep.stats.intervals import Interval
from evoprep.studies.suite.origins import TRAITS
from evoprep.studies.suite.plan import Config, added_names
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


def _styles(own: Sequence[str], added: Sequence[str]) -> dict[str, dict]:
    """Give a look to each of up to three of the study's own series, and to all that were added."""
    theirs = zip(added_colors(added).items(), cycle("DPXv"))
    return dict(zip(own, _SERIES, strict=False)) | {
        name: {"color": color, "marker": marker} for (name, color), marker in theirs
    }


def gains(settings: Sequence[Setting], columns: int) -> Figure:
    """Draw a panel for each setting, with each method's gain over doing nothing."""
    # The panels share their rows' labels, so a method that failed in one keeps its row there.
    rows = {METHOD_LABELS[name]: Interval(nan) for each in settings for name in each.gains}
    height = 0.65 + 0.17 * len(rows) + 0.8 / ceil(len(settings) / columns)
    figure, all_axes = panels(map(_title, settings), columns, height, sharey=True)
    for axes, setting in zip(all_axes, settings, strict=True):
        labelled = {METHOD_LABELS[name]: gain for name, gain in setting.gains.items()}
        styles = {label: OUTCOME_STYLES[gain.outcome] for label, gain in labelled.items()}
        draw_intervals(axes, rows | {k: v.interval for k, v in labelled.items()}, styles, MARGIN)
    control = METHOD_LABELS[settings[0].control]
    figure.supxlabel(f"Points of accuracy over “{control}”", size="medium")
    shared_legend(figure, {label: OUTCOME_STYLES[name] for name, label in _OUTCOMES.items()})
    return figure


def _short(name: str) -> str:
    return name.replace(" regression", "")


def _title(setting: Setting) -> str:
    lines = (
        (_short(setting.classifier), setting.size),
        (setting.group, f"n = {setting.best.n_units}"),
    )
    return "\n".join(", ".join(filter(None, line)) for line in lines)


def against_traits(effects: pd.DataFrame) -> Figure:
    """Draw each table's effects against its traits, with a row of panels for each setting."""
    by_setting, n = effects.groupby("setting", sort=False), len(TRAITS)
    height = 1.6 + 1.3 / len(by_setting)
    figure, all_axes = panels([""] * n * len(by_setting), n, height, sharex="col", sharey="row")
    styles = _styles(
        *(effects["effect"][effects["added"] == each].unique().tolist() for each in (False, True))
    )
    for row, (setting, rows) in enumerate(by_setting):
        for axes, trait in zip(all_axes[row * n :], TRAITS, strict=False):
            axes.axhline(0, color=INK, linewidth=0.7)
            for name, each in rows.groupby("effect", sort=False):
                style = {"alpha": 0.7, "lw": 0, "label": name, **styles[str(name)]}
                axes.scatter(each[trait], each["points"], 13, **style)
        all_axes[row * n].set_ylabel(_short(setting).replace(", ", "\n") + "\n(points)")
    all_axes[0].set_xscale("log")
    all_axes[1].set_xscale("symlog", linthresh=1)
    all_axes[1].set_xlim(left=-0.1)
    for axes, title in zip(all_axes[-n:], TRAITS.values(), strict=True):
        axes.set_xlabel(title)
    shared_legend(figure, columns=4, markerscale=1.8)
    return figure


def overview(questions: Mapping[str, Sequence[Setting]], config: Config) -> Figure:
    """Draw one panel for each question, with what a reader is likeliest to try."""
    height = 5.3 + 0.5 * sum(len(added_names(config, question)) for question in questions)
    figure, all_axes = panels(questions, height=height, width=PAGE_WIDTH)
    for axes, (question, settings) in zip(all_axes, questions.items(), strict=True):
        added = added_names(config, question)
        if question == "scaling":
            shown = [each for each in settings if each.group != MORE]
            _by_setting(axes, shown, _styles(["minmax", "zscore", "quantile"], added))
            axes.set(title="Scale the columns", xlabel="Points over no scaling")
        elif question == "selection":
            middle = settings[len(settings) // 2]
            ranked = sorted(middle.gains.items(), key=lambda item: -item[1].interval.estimate)
            rows = {METHOD_LABELS[m].replace(": ", ":\n"): gain.interval for m, gain in ranked}
            styles = {label: {"color": INK} for label in rows} | _styles([], added)
            draw_intervals(axes, rows, styles, MARGIN)
            axes.set(title=f"Select {middle.size}", xlabel="Points over all features")
        else:
            size = settings[-1].size
            _by_setting(
                axes,
                [each for each in settings if each.size == size],
                _styles(["gp", "modern", "lda"], added),
            )
            axes.set(title=f"Project to {size}", xlabel="Points over all features")
    return figure


def _by_setting(axes: Axes, settings: Sequence[Setting], styles: Mapping[str, dict]) -> None:
    """Draw a row for each setting, with the intervals of a few methods side by side."""
    mark_zero(axes, MARGIN)
    key = []
    for place, (method, style) in enumerate(styles.items()):
        shift = 0.66 * (place - (len(styles) - 1) / 2) / len(styles)
        for row, setting in enumerate(settings):
            if method in setting.gains:
                draw_interval(axes, row + shift, setting.gains[method].interval, ms=4.5, **style)
        key.append(Line2D([], [], label=METHOD_LABELS[method], **style))
    names = [f"{_short(each.classifier)}\n{each.group}" for each in settings]
    label_rows(axes, map(str.strip, names))
    axes.legend(handles=key, loc="upper center", bbox_to_anchor=(0.5, -0.14))
