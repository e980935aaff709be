"""The study's figures: the counterparts of the paper's six, and then those that go past it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evoprep.estimators.selector.objectives import is_loss
from evoprep.experiment.contrast import POINTS, Contrast
from evoprep.report.figures import label_rows, panels, shared_legend
from evoprep.report.style import GREY, INK, PAGE_WIDTH, PALETTE, added_colors, new_figure
from evoprep.studies.select.plan import PAPER
from evoprep.studies.select.scores import baselines, label, main_start
from evoprep.studies.tidy import Frames, rows_where

_BELOW = "lower center"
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
_DASHES = {"fixed": "-", "random": "--", "segmented": "-.", "greedy": (0, (5, 1, 1, 1, 1, 1))}
_YARDSTICK_DASHES = {"greedy": (0, (1, 1)), "random_search": (0, (4, 3)), "exact": "-"}
_RANKING_COLOURS = {"random_subsets": GREY, "laplacian": INK}


def _colour(rows: pd.DataFrame, objective: str, size: str = "min") -> Any:
    """Each of the rows' objectives has a hue, in a paler tint when size is maximised."""
    added = added_colors(name for name in rows["objective"].unique() if name not in PAPER)
    hue = added.get(objective) or PALETTE[PAPER.index(objective)]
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
    shared_legend(figure, _KIND_LEGEND, _BELOW, columns=3)
    return figure


def _by_objective_and_start(rows: pd.DataFrame) -> tuple[Figure, Iterator[tuple[Axes, str, str]]]:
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
    figure, places = _by_objective_and_start(history)
    start_style: dict = {"color": INK, "marker": "x", "ls": "", "markersize": 3.5, "mew": 0.7}
    legend = {"initial population": start_style}
    for axes, objective, init in places:
        run = rows_where(history, objective=objective, init=init)
        front = rows_where(fronts, objective=objective, init=init)
        last = run["generation"].max()
        shades = {"cmap": "Greys", "vmin": -0.4 * last, "vmax": 1.6 * last + 1, "rasterized": True}
        dots: dict = {"c": run["generation"], "s": 4, "lw": 0, "alpha": 0.6}
        axes.scatter(run["n_features"], run["score"], **dots | shades)
        start = rows_where(run, generation=0)
        axes.plot(start["n_features"], start["score"], **start_style)
        colour = _colour(history, objective, size)
        style = {"color": colour, "marker": "o", "markersize": 4, "mec": INK, "mew": 0.4}
        axes.plot(front["n_features"], front["score"], **style)
        legend[f"front for {label(objective)}"] = style
        axes.set_ylabel(label(objective))
        axes.label_outer()
    shared_legend(figure, legend, _BELOW, columns=4)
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
    figure, places = _by_objective_and_start(shares)
    for axes, objective, init in places:
        runs = rows_where(shares, objective=objective, init=init)
        means = runs.groupby("n_features")[list(KINDS)].mean()
        tops = means.reindex(sizes, fill_value=0).cumsum(axis=1)
        for kind in reversed(KINDS):
            axes.stairs(tops[kind], np.append(0, sizes) + 0.5, fill=True, color=KINDS[kind], lw=0)
        axes.set(ylim=(0, 1), ylabel=f"{label(objective)}:\nshare of the subset")
        axes.label_outer()
    shared_legend(figure, _KIND_LEGEND, _BELOW, columns=6)
    return figure


def _mean_where_found(accuracies: pd.DataFrame) -> pd.Series:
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
            style = legend[label(*keys)] = {"color": _colour(fronts, *keys), "linewidth": 1.8}
            dots = {"s": 6, "lw": 0, "alpha": 0.4, "color": style["color"], "rasterized": True}
            axes.scatter(found["n_features"], POINTS * found["test_accuracy"], **dots)
            runs = found.pivot(index="n_features", columns="repeat", values="test_accuracy")
            runs = runs.reindex(sizes)
            axes.plot(_mean_where_found(runs.interpolate(limit_area="inside")), **style)
            below.plot(100 * runs.notna().cummax().mean(axis=1), drawstyle="steps-post", **style)
        for keys, runs in rows_where(data["runs"], init=init).groupby(["objective", "size"]):
            best = runs["best_size"].mean(), POINTS * runs["best_accuracy"].mean()
            axes.plot(*best, color=_colour(fronts, *keys), **_BEST)
        legend["best-scoring subset"] = _BEST | {"color": "white"}
        legend |= _draw_baselines(axes, data)
        axes.set(title=f"{init} start", ylabel="Test accuracy (%)")
        below.set(xlabel="Features", ylabel="Runs (%)")
    for axes in grid.flat:
        axes.label_outer()
    shared_legend(figure, legend, _BELOW, columns=4)
    return figure


def _draw_baselines(axes: Axes, data: Frames) -> dict[str, dict]:
    """Draw the yardsticks that are one subset each, and return their legend."""
    accuracies = baselines(data)
    styles = {method: style for method, style in _BASELINES.items() if method in accuracies}
    for method, style in styles.items():
        axes.axhline(POINTS * accuracies[method], **style)
    return {label(method): style for method, style in styles.items()}


def hypervolume_growth(data: Frames) -> Figure:
    rows = data["convergence"]
    objectives, sizes = list(rows["objective"].unique()), list(rows["size"].unique())
    figure, grid = new_figure(len(sizes), len(objectives), sharex=True, squeeze=False)
    for (objective, size, init), runs in rows.groupby(["objective", "size", "init"], sort=False):
        axes = grid[sizes.index(size), objectives.index(objective)]
        colour = _colour(rows, objective, size)
        volumes = runs.groupby("generation")["hypervolume"].agg(["mean", "min", "max"])
        axes.fill_between(volumes.index, "min", "max", data=volumes, color=colour, alpha=0.2, lw=0)
        axes.plot(volumes["mean"], color=colour, linestyle=_DASHES[init], linewidth=1.8)
        axes.set_title(label(objective, size))
        axes.locator_params(axis="x", integer=True)
    figure.supylabel("Hypervolume", size="medium")
    for axes in grid[-1]:
        axes.set_xlabel("Generation")
    starts = {f"{init} start": {"color": INK, "ls": _DASHES[init]} for init in rows["init"]}
    shared_legend(figure, starts, _BELOW, columns=4)
    return figure


def beside_yardsticks(data: Frames) -> Figure:
    init, others = main_start(data["runs"]), data["yardstick_curves"]
    searches = rows_where(data["curves"], size="min", init=init)
    objectives = searches["objective"].unique()
    figure, row = panels(map(label, objectives), 4, height=3.6, width=PAGE_WIDTH, sharey=True)
    legend: dict[str, dict] = {f"search from the {init} start": {"color": INK, "linewidth": 2.2}}
    for axes, objective in zip(row, objectives, strict=True):
        colour = _colour(searches, objective)
        axes.plot(_mean_curve(rows_where(searches, objective=objective)), color=colour, lw=2.2)
        rivals = others[others["objective"].isin([objective, ""])]
        for method, curves in rivals.groupby("method", sort=False):
            style: dict = {"color": _RANKING_COLOURS.get(method, colour), "linewidth": 0.8}
            if method in _YARDSTICK_DASHES:
                style |= {"linestyle": _YARDSTICK_DASHES[method], "linewidth": 1.3}
            axes.plot(_mean_curve(curves), **style)
            legend[label(method)] = style | {"color": _RANKING_COLOURS.get(method, INK)}
        legend |= _draw_baselines(axes, data)
        axes.set(xscale="log", xlabel="Features, at most", ylabel="Test accuracy (%)")
        axes.label_outer()
    shared_legend(figure, legend, _BELOW, columns=4)
    return figure


def _mean_curve(curves: pd.DataFrame) -> pd.Series:
    return _mean_where_found(curves.pivot(index="limit", columns="repeat", values="test_accuracy"))


def proxy_scatter(data: Frames) -> Figure:
    runs = data["runs"].drop_duplicates(["objective", "repeat"])
    correlations = dict(list(runs.groupby("objective", sort=False)["proxy_correlation"]))
    titles = [
        f"ρ = {each.iloc[0]:.2f}; all repeats {each.mean():.2f}".replace("-", "−")
        for each in correlations.values()
    ]
    titles = [title.replace("nan", "undefined") for title in titles]
    figure, row = panels(titles, 4, height=3.4, width=PAGE_WIDTH, sharey=True)
    for axes, objective in zip(row, correlations, strict=True):
        rows = rows_where(data["proxy"], objective=objective, repeat=0)
        colour = _colour(runs, objective)
        axes.scatter(rows["score"], POINTS * rows["test_accuracy"], s=12, color=colour)
        axes.xaxis.set_inverted(is_loss(objective))
        axes.set_xlabel(
            f"{label(objective)}{', reversed' if is_loss(objective) else ''} (better →)"
        )
        axes.set_ylabel("Test accuracy (%)")
        axes.label_outer()
    return figure


def sweep(outcomes: pd.DataFrame) -> Figure:
    """Draw accuracy at each compared size, and the structured noise that is picked at the first."""
    points, limits = outcomes["point"].unique(), outcomes["limit"].unique()
    figure, row = new_figure(1, len(limits) + 1, height=1.7 + 0.45 * len(points), sharey=True)
    legend: dict[str, dict] = {}
    lines = outcomes.groupby(["objective", "init", "limit"], sort=False)
    for (objective, init, limit), runs in lines:
        style = {"color": _colour(outcomes, objective), "linestyle": _DASHES[init]}
        style["marker"] = "os^v"[list(_DASHES).index(init)]
        legend[f"{label(objective)}, {init} start"] = style
        by_point = runs.groupby("point", sort=False)
        accuracies = by_point["test_accuracy"]
        means = pd.DataFrame([Contrast(POINTS * each).interval for _, each in accuracies])
        axes = row[list(limits).index(limit)]
        axes.hlines(range(len(points)), means["low"], means["high"], color=style["color"], lw=0.8)
        axes.plot(means["estimate"], range(len(points)), **style)
        if limit == limits[0]:
            shares = by_point["n_structured_noise"].sum() / by_point["n_features"].sum()
            row[-1].plot(100 * shares, range(len(points)), **style)
    for axes, limit in zip(row, limits, strict=False):
        for method, colour in {"informative": KINDS["informative"], "majority": GREY}.items():
            legend[label(method)] = {"color": colour, "linestyle": ":", "marker": "|", "mew": 1}
            levels = outcomes.groupby("point", sort=False)[f"{method}_accuracy"].mean()
            axes.plot(POINTS * levels, range(len(points)), **legend[label(method)])
        axes.set(xlabel=f"Test accuracy at size {limit} (%)", xlim=(0, 100))
    row[-1].set(xlabel=f"Structured noise at size {limits[0]} (%)", xlim=(-4, 104))
    label_rows(row[0], [point.replace(", ", "\n") for point in points])
    shared_legend(figure, legend, _BELOW, columns=4)
    return figure
