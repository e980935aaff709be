"""The counterparts of the paper's six figures, and the colours of all the study's figures."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evoprep.estimators.selector.objectives import OBJECTIVES
from evoprep.experiment.contrast import POINTS
from evoprep.report.figures import shared_legend
from evoprep.report.style import GREY, INK, PALETTE, new_figure
from evoprep.studies.select.scores import Frames, baselines, label, rows_where

BELOW = "lower center"
# These are from Paul Tol's muted scheme, which is safe for colour-blind readers and unlike PALETTE.
KINDS = {
    "informative": "#332288",
    "linear redundant": "#88ccee",
    "non-linear redundant": "#44aa99",
    "sweep": "#ddcc77",
    "noise": "#bbbbbb",
    "structured noise": "#882255",
}
_BASELINES: dict[str, dict] = {
    "all_features": {"color": INK, "linestyle": "--", "linewidth": 0.8},
    "informative": {"color": KINDS["informative"], "linestyle": "-.", "linewidth": 0.8},
    "majority": {"color": GREY, "linestyle": ":", "linewidth": 1},
}
_BEST: dict = {"marker": "D", "markersize": 6, "mec": INK, "mew": 0.8, "linestyle": ""}
_KIND_LEGEND = {kind: {"color": colour, "linewidth": 7} for kind, colour in KINDS.items()}


def formulation_colour(objective: str, size: str = "min") -> Any:
    """Each objective has a hue, in a paler tint when size is maximised."""
    hue = PALETTE[list(OBJECTIVES).index(objective)]
    return hue if size == "min" else sns.light_palette(hue, 5)[2]


def correlation_map(data: Frames, correlations: pd.DataFrame) -> Figure:
    """Draw the paper's Figure 1."""
    # The rows of `columns` are in order of kind; the features themselves are shuffled.
    columns = rows_where(data["columns"], repeat=0)
    order = columns["feature"].to_numpy()
    figure, axes = new_figure(width=6.4, height=5.8)
    matrix = correlations.to_numpy()[np.ix_(order, order)]
    image = axes.imshow(matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="nearest")
    figure.colorbar(image, label="Correlation", shrink=0.8)
    strip = -0.5 - 0.025 * len(order)
    for kind, places in columns.reset_index().groupby("kind").groups.items():
        ends, style = [places[0] - 0.5, places[-1] + 0.5], {"color": KINDS[kind], "linewidth": 7}
        axes.plot(ends, [strip, strip], [strip, strip], ends, solid_capstyle="butt", **style)
    reach = (2 * strip, len(order) - 0.5)
    axes.set(xlim=reach, ylim=reach[::-1], xlabel="Feature, by kind", ylabel="Feature, by kind")
    axes.grid(False)
    shared_legend(figure, _KIND_LEGEND, BELOW, columns=3)
    return figure


def _panels(rows: pd.DataFrame) -> tuple[Figure, Iterator[tuple[Axes, str, str]]]:
    """Make a row of panels for each objective and a column for each start."""
    objectives, inits = rows["objective"].unique(), rows["init"].unique()
    figure, grid = new_figure(
        len(objectives),
        len(inits),
        height=1.1 + 1.9 * len(objectives),
        sharex=True,
        sharey="row",
        squeeze=False,
    )
    for top, bottom, init in zip(grid[0], grid[-1], inits, strict=True):
        top.set_title(f"{init} start")
        bottom.set_xlabel("Features")
    places = np.ndenumerate(grid)
    return figure, ((axes, objectives[row], inits[column]) for (row, column), axes in places)


def search_history(data: Frames, history: pd.DataFrame, size: str) -> Figure:
    """Draw the paper's Figures 2 and 3."""
    history = rows_where(history, size=size)
    fronts = rows_where(data["fronts"], size=size, repeat=0)
    figure, panels = _panels(history)
    start_style: dict = {"color": INK, "marker": "x", "ls": "", "markersize": 3.5, "mew": 0.7}
    legend = {"initial population": start_style}
    for axes, objective, init in panels:
        run = rows_where(history, objective=objective, init=init)
        front = rows_where(fronts, objective=objective, init=init)
        last = run["generation"].max()
        shades = {"cmap": "Greys", "vmin": -0.4 * last, "vmax": 1.6 * last + 1, "rasterized": True}
        dots: dict = {"c": run["generation"], "s": 4, "lw": 0, "alpha": 0.6}
        axes.scatter(run["n_features"], run["score"], **dots | shades)
        start = rows_where(run, generation=0)
        axes.plot(start["n_features"], start["score"], **start_style)
        colour = formulation_colour(objective, size)
        style = {"color": colour, "marker": "o", "markersize": 4, "mec": INK, "mew": 0.4}
        axes.plot(front["n_features"], front["score"], **style)
        legend[f"front for {label(objective)}"] = style
        axes.set_ylabel(label(objective))
        axes.label_outer()
    shared_legend(figure, legend, BELOW, columns=4)
    return figure


def kind_shares(fronts: pd.DataFrame, columns: pd.DataFrame) -> pd.DataFrame:
    """Add to each subset of the fronts the share of each kind of feature in it."""
    kinds = columns.set_index(["repeat", "feature"])["kind"]
    features = fronts["features"].astype(str).str.split().explode().astype(int)
    found = kinds.loc[pd.MultiIndex.from_arrays([fronts["repeat"][features.index], features])]
    shares = pd.get_dummies(found.set_axis(features.index)).groupby(level=0).mean()
    return fronts.join(shares.reindex(columns=list(KINDS), fill_value=0.0))


def composition(data: Frames, size: str) -> Figure:
    """Draw the paper's Figures 4 and 5."""
    shares = kind_shares(rows_where(data["fronts"], size=size), data["columns"])
    sizes = np.arange(1, shares["n_features"].max() + 1)
    figure, panels = _panels(shares)
    for axes, objective, init in panels:
        runs = rows_where(shares, objective=objective, init=init)
        means = runs.groupby("n_features")[list(KINDS)].mean()
        tops = means.reindex(sizes, fill_value=0).cumsum(axis=1)
        for kind in reversed(KINDS):
            axes.stairs(tops[kind], np.append(0, sizes) + 0.5, fill=True, color=KINDS[kind], lw=0)
        axes.set(ylim=(0, 1), ylabel=f"{label(objective)}:\nshare of the subset")
        axes.label_outer()
    shared_legend(figure, _KIND_LEGEND, BELOW, columns=6)
    return figure


def mean_where_found(accuracies: pd.DataFrame) -> pd.Series:
    """Average sizes × runs, in per cent. A size that most runs lack stays a gap."""
    return POINTS * accuracies.mean(axis=1).where(accuracies.notna().mean(axis=1) >= 0.5)


def all_fronts(data: Frames) -> Figure:
    """Draw the paper's Figure 6."""
    fronts = data["fronts"]
    inits, sizes = fronts["init"].unique(), range(1, data["columns"]["feature"].nunique() + 1)
    layout: dict = {"sharex": True, "sharey": "row", "squeeze": False, "height_ratios": [4, 1]}
    figure, grid = new_figure(2, len(inits), height=5, **layout)
    legend = {}
    for (axes, below), init in zip(grid.T, inits, strict=True):
        for keys, found in rows_where(fronts, init=init).groupby(["objective", "size"], sort=False):
            style = legend[label(*keys)] = {"color": formulation_colour(*keys), "linewidth": 1.8}
            dots = {"s": 6, "lw": 0, "alpha": 0.4, "color": style["color"], "rasterized": True}
            axes.scatter(found["n_features"], POINTS * found["test_accuracy"], **dots)
            runs = found.pivot(index="n_features", columns="repeat", values="test_accuracy")
            runs = runs.reindex(sizes)
            axes.plot(mean_where_found(runs.interpolate(limit_area="inside")), **style)
            below.plot(100 * runs.notna().cummax().mean(axis=1), drawstyle="steps-post", **style)
        for keys, runs in rows_where(data["runs"], init=init).groupby(["objective", "size"]):
            best = runs["best_size"].mean(), POINTS * runs["best_accuracy"].mean()
            axes.plot(*best, color=formulation_colour(*keys), **_BEST)
        legend["best-scoring subset"] = _BEST | {"color": "white"}
        legend |= draw_baselines(axes, data)
        axes.set(title=f"{init} start", ylabel="Test accuracy (%)")
        below.set(xlabel="Features", ylabel="Runs (%)")
    for axes in grid.flat:
        axes.label_outer()
    shared_legend(figure, legend, BELOW, columns=4)
    return figure


def draw_baselines(axes: Axes, data: Frames) -> dict[str, dict]:
    """Draw the yardsticks that are one subset each, and return their legend."""
    accuracies = baselines(data)
    styles = {method: style for method, style in _BASELINES.items() if method in accuracies}
    for method, style in styles.items():
        axes.axhline(POINTS * accuracies[method], **style)
    return {label(method): style for method, style in styles.items()}
