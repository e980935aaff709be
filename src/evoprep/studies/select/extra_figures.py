"""The figures that go past the paper."""

import pandas as pd
from matplotlib.figure import Figure

from evoprep.estimators.selector.objectives import OBJECTIVES
from evoprep.experiment.contrast import POINTS, Contrast
from evoprep.report.figures import label_rows, panels, shared_legend
from evoprep.report.style import GREY, INK, PAGE_WIDTH, new_figure
from evoprep.studies.select.figures import (
    BELOW,
    KINDS,
    draw_baselines,
    formulation_colour,
    mean_where_found,
)
from evoprep.studies.select.scores import Frames, label, rows_where

_DASHES = {"fixed": "-", "random": "--", "segmented": "-.", "greedy": (0, (5, 1, 1, 1, 1, 1))}
_YARDSTICK_DASHES = {"greedy": (0, (1, 1)), "random_search": (0, (4, 3)), "exact": "-"}
_RANKING_COLOURS = {"random_subsets": GREY, "laplacian": INK}


def hypervolume_growth(data: Frames) -> Figure:
    rows = data["convergence"]
    objectives, sizes = list(rows["objective"].unique()), list(rows["size"].unique())
    figure, grid = new_figure(len(sizes), len(objectives), sharex=True, squeeze=False)
    for (objective, size, init), runs in rows.groupby(["objective", "size", "init"], sort=False):
        axes = grid[sizes.index(size), objectives.index(objective)]
        colour = formulation_colour(objective, size)
        volumes = runs.groupby("generation")["hypervolume"].agg(["mean", "min", "max"])
        axes.fill_between(volumes.index, "min", "max", data=volumes, color=colour, alpha=0.2, lw=0)
        axes.plot(volumes["mean"], color=colour, linestyle=_DASHES[init], linewidth=1.8)
        axes.set_title(label(objective, size))
        axes.locator_params(axis="x", integer=True)
    figure.supylabel("Hypervolume", size="medium")
    for axes in grid[-1]:
        axes.set_xlabel("Generation")
    starts = {f"{init} start": {"color": INK, "ls": _DASHES[init]} for init in rows["init"]}
    shared_legend(figure, starts, BELOW, columns=4)
    return figure


def beside_yardsticks(data: Frames) -> Figure:
    starts, others = data["runs"]["init"].tolist(), data["yardstick_curves"]
    init = "fixed" if "fixed" in starts else starts[0]
    searches = rows_where(data["curves"], size="min", init=init)
    objectives = searches["objective"].unique()
    figure, row = panels(map(label, objectives), height=3.6, width=PAGE_WIDTH, sharey=True)
    legend: dict[str, dict] = {f"search from the {init} start": {"color": INK, "linewidth": 2.2}}
    for axes, objective in zip(row, objectives, strict=True):
        colour = formulation_colour(objective)
        axes.plot(_mean_curve(rows_where(searches, objective=objective)), color=colour, lw=2.2)
        rivals = others[others["objective"].isin([objective, ""])]
        for method, curves in rivals.groupby("method", sort=False):
            style: dict = {"color": _RANKING_COLOURS.get(method, colour), "linewidth": 0.8}
            if method in _YARDSTICK_DASHES:
                style |= {"linestyle": _YARDSTICK_DASHES[method], "linewidth": 1.3}
            axes.plot(_mean_curve(curves), **style)
            legend[label(method)] = style | {"color": _RANKING_COLOURS.get(method, INK)}
        legend |= draw_baselines(axes, data)
        axes.set(xscale="log", xlabel="Features, at most", ylabel="Test accuracy (%)")
        axes.label_outer()
    shared_legend(figure, legend, BELOW, columns=4)
    return figure


def _mean_curve(curves: pd.DataFrame) -> pd.Series:
    return mean_where_found(curves.pivot(index="limit", columns="repeat", values="test_accuracy"))


def proxy_scatter(data: Frames) -> Figure:
    runs = data["runs"].drop_duplicates(["objective", "repeat"])
    correlations = dict(list(runs.groupby("objective", sort=False)["proxy_correlation"]))
    titles = [
        f"ρ = {each.iloc[0]:.2f}; all repeats {each.mean():.2f}".replace("-", "−")
        for each in correlations.values()
    ]
    titles = [title.replace("nan", "undefined") for title in titles]
    figure, row = panels(titles, height=3.4, width=PAGE_WIDTH, sharey=True)
    for axes, objective in zip(row, correlations, strict=True):
        rows = rows_where(data["proxy"], objective=objective, repeat=0)
        colour = formulation_colour(objective)
        axes.scatter(rows["score"], POINTS * rows["test_accuracy"], s=12, color=colour)
        is_loss = OBJECTIVES[objective].best < OBJECTIVES[objective].worst
        axes.xaxis.set_inverted(is_loss)
        axes.set_xlabel(f"{label(objective)}{', reversed' if is_loss else ''} (better →)")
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
        style = {"color": formulation_colour(objective), "linestyle": _DASHES[init]}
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
    shared_legend(figure, legend, BELOW, columns=4)
    return figure
