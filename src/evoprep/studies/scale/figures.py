"""The study's figures. Their captions are in the template."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evoprep.experiment.contrast import POINTS
from evoprep.report import figures as shared
from evoprep.report.style import GREY, INK, PALETTE, added_colors, new_figure
from evoprep.report.tables import number
from evoprep.studies.scale.published import dataset_name
from evoprep.studies.scale.scores import by_scenario, gains, mean_by
from evoprep.studies.scaling_claims import LABELS
from evoprep.studies.statements import SEVEN
from evoprep.studies.tidy import Frames

Styles = Mapping[str, shared.Style]  # Each method's, by its label.

_DASHES = [
    "-",
    "--",
    ":",
    "-.",
    (0, (5, 1, 1, 1)),
    (0, (3, 1, 1, 1, 1, 1)),
    (0, (4, 1, 4, 1, 1, 1)),
]
_COLUMNS = 3  # A row has the panels of this many scenarios.
_GAIN = "Gain over Original (points)"


def styles(added: Sequence[str]) -> Styles:
    """Give each method one look in all figures. An added one has a thicker line."""
    own = zip(SEVEN, [INK, *PALETTE], _DASHES, strict=False)
    theirs = zip(added_colors(added).items(), cycle(_DASHES))
    return {LABELS[key]: {"color": color, "linestyle": dashes} for key, color, dashes in own} | {
        LABELS[name]: {"color": color, "linestyle": dashes, "linewidth": 2.2}
        for (name, color), dashes in theirs
    }


def titled_scenarios(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {f"Scenario {name}": rows for name, rows in by_scenario(frame).items()}


def _means(frame: pd.DataFrame, rows: str, values: str) -> dict[str, pd.DataFrame]:
    """Return each scenario's means, with a labelled column for each method."""
    parts = titled_scenarios(frame).items()
    return {title: mean_by(part, rows, values).rename(columns=LABELS) for title, part in parts}


def effects(runs_by_title: Frames, styles: Styles) -> Figure:
    intervals = {
        title: {LABELS[method]: gain for method, gain in gains(runs).items()}
        for title, runs in runs_by_title.items()
    }
    return shared.intervals_figure(intervals, _GAIN, styles, sharex=True, sharey=True)


def critical_differences(runs: pd.DataFrame) -> Figure:
    return shared.critical_differences(_means(runs, "dataset", "test_accuracy"))


def differences(cells: pd.DataFrame) -> Figure:
    cells = cells.assign(noise=cells["within_noise"].astype(float).fillna(1))
    gaps, within_noise = (_means(cells, "dataset", name) for name in ("difference", "noise"))
    figure, panels = shared.panels(gaps, height=1.7 + 0.27 * cells["dataset"].nunique())
    limit = max(POINTS * cells["difference"].abs().max(), 1)
    for axes, title in zip(panels, gaps, strict=True):
        points = POINTS * gaps[title].rename(dataset_name)
        marks = np.where(within_noise[title], "", points.map(number, spec="z.0f"))
        shared.draw_heat_map(axes, points, limit, marks)
        axes.set(xlabel="Method", ylabel="Data set")
        axes.label_outer()
    figure.colorbar(panels[0].collections[0], ax=panels, label="Ours − published (points)")
    return figure


def _draw_dots(axes: Axes, table: pd.DataFrame, markers: str = "osD^vPX*") -> None:
    """Draw a row for each row of ``table``, with a labelled marker for each of its columns."""
    hollow: shared.Style = {"markersize": 6, "fillstyle": "none", "markeredgewidth": 1.5}
    for (name, values), marker, color in zip(table.items(), cycle(markers), cycle(PALETTE)):
        if values.notna().any():
            axes.plot(values, range(len(table)), marker, color=color, label=name, **hollow)
    shared.label_rows(axes, table.index)


def threshold_quirks(table: pd.DataFrame) -> Figure:
    parts = titled_scenarios(table.rename(columns={"Scenario": "scenario"}).set_index("Method"))
    figure, panels = shared.panels(parts, height=3.2, sharex=True, sharey=True)
    for axes, part in zip(panels, parts.values(), strict=True):
        shared.mark_zero(axes)
        _draw_dots(axes, part.select_dtypes("number"), "osx")
        axes.set_xlabel(_GAIN)
    shared.shared_legend(figure)
    return figure


def shares(table: pd.DataFrame, label: str) -> Figure:
    """Draw a group of bars for each method (the rows), with a bar for each column."""
    figure, axes = new_figure(height=3)
    table.plot.bar(ax=axes, width=0.8, rot=0, xlabel="Method", ylabel=label, ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(visible=False, axis="x")
    shared.shared_legend(figure)
    return figure


def constant_models(runs: pd.DataFrame) -> Figure:
    table = (
        mean_by(runs.astype({"constant": bool}), "scenario", "constant")
        .T.rename(LABELS)
        .add_prefix("Scenario ")
    )
    return shares(table, "Constant models")


def curves(
    convergence: pd.DataFrame,
    styles: Styles,
    values: str,
    label: str,
    factor: float = 1,
    line: float | None = None,
) -> Figure:
    """Draw ``values``, times ``factor``, against the generations, and a level ``line`` if given."""
    by_title = {}
    for title, rows in titled_scenarios(convergence).items():
        # On a table where an added classifier stopped early, it keeps its last value.
        cells = rows.pivot(index="generation", columns=["method", "dataset"], values=values).ffill()
        by_title[title] = cells.T.groupby("method", sort=False).mean().T.rename(columns=LABELS)
    figure, panels = shared.panels(by_title, _COLUMNS, height=3.4, sharey=True)
    for axes, means in zip(panels, by_title.values(), strict=True):
        for name, curve in means.items():
            axes.plot(factor * curve, label=name, **styles[name])
        axes.set_xscale("symlog", linthresh=1, linscale=0.4)
        axes.set(xlim=(0, None), xlabel="Generation")
        if line is not None:
            axes.axhline(line, color=GREY, linewidth=1)
    for axes in panels[::_COLUMNS]:
        axes.set_ylabel(label)
    shared.shared_legend(figure)
    return figure


def feature_ranges(ranges: pd.DataFrame, styles: Styles, constants: float) -> Figure:
    figure, axes = new_figure(height=1.2 + 0.35 * ranges["method"].nunique())
    labelled = ranges.assign(method=ranges["method"].map(LABELS))
    for share, thickness in (100, 1), (50, 6):
        sns.pointplot(
            labelled,
            x="range",
            y="method",
            hue="method",
            palette={label: style["color"] for label, style in styles.items()},
            estimator="median",
            errorbar=("pi", share),
            err_kws={"linewidth": thickness, "alpha": 0.6},
            log_scale=True,
            ax=axes,
        )
    axes.axvline(constants, color=GREY, linestyle="--", label="Range of the constants")
    axes.axvline(1, color=GREY, linestyle=":", label="Gap between the class codes")
    axes.set(xlabel="Range of a feature (largest − smallest value)", ylabel="Method")
    shared.shared_legend(figure)
    return figure


def yardsticks(table: pd.DataFrame) -> Figure:
    figure, axes = new_figure(height=1.3 + 0.3 * len(table))
    _draw_dots(axes, table)
    axes.set(xlabel="Mean test accuracy", ylabel="Data set")
    shared.shared_legend(figure, columns=4)
    return figure
