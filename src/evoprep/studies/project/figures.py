"""The study's figures. A projection is shown by one run, on its training rows."""

import json
from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoprep.models.formula import FormulaModel
from evoprep.report.figures import panels, shared_legend
from evoprep.report.style import INK, PALETTE, new_figure
from evoprep.studies.project.generators import bayes_classes, ellipse_classes
from evoprep.studies.project.plan import ELLIPSES, MAIN, Config
from evoprep.studies.project.problems import GRID, as_dataset, hits, plane_around, split_of
from evoprep.studies.project.scores import TITLES, curves, searches, shown_run
from evoprep.studies.tidy import Frames

_MARKERS = "o^"
_CURVES = (("train", "Training", PALETTE[2], "-"), ("test", "Test", PALETTE[3], "--"))


def _model_and_rows(run: pd.Series, frames: Frames) -> tuple[FormulaModel, np.ndarray, np.ndarray]:
    dataset = as_dataset(run["dataset"], frames[f"problems/{run['dataset']}"])
    X, y = dataset.rows(split_of(dataset, run["repeat"]).train)
    return FormulaModel.from_dict(json.loads(run["model"])), X.to_numpy(), y


def projection(run: pd.Series, frames: Frames) -> tuple[Figure, np.ndarray]:
    """Show two features before and after their projection. Also return which rows are left out."""
    model, X, y = _model_and_rows(run, frames)
    coordinates = model.standardized(X).astype(float)
    count = 3 if run["variant"] == MAIN else 2  # Only the perceptron's boundary is surely flat.
    figure, (before, after, *rest) = new_figure(1, count, height=3.4, gridspec_kw={"wspace": 0.08})
    _scatter(before, X, y)
    before.set(title="Before", xlabel="x1", ylabel="x2")

    # A single dimension is drawn against itself, and of more than three the first are drawn.
    shown = [0, 0] if len(model.trees) == 1 else list(range(len(model.trees)))[:3]
    if len(shown) == 3:
        after.remove()
        after = figure.add_subplot(after.get_subplotspec(), projection="3d")
        after.set_box_aspect(None, zoom=0.9)
        after.tick_params(pad=-2)
    hidden = _scatter(after, coordinates[:, shown], y, clip=True)
    for axis, dimension in zip("xyz", shown, strict=False):
        getattr(after, f"set_{axis}label")(
            f"z{dimension + 1}", labelpad=-4 if len(shown) == 3 else 4
        )
        getattr(after, f"{axis}axis").set_major_locator(MaxNLocator(4, integer=True))
    after.set_title("After")

    for edge_on in rest:
        hidden |= _scatter(edge_on, _along_and_across(model, coordinates), y, clip=True)
        edge_on.axhline(0, color=INK, linewidth=1)
        edge_on.set(title="After, boundary edge-on", xlabel="Position along the boundary")
        edge_on.set(ylabel="Distance from the boundary")
    shared_legend(figure, where="lower center")
    return figure, hidden


def _along_and_across(model: FormulaModel, coordinates: np.ndarray) -> np.ndarray:
    """Return each row's place on the boundary's widest axis, and its distance from the boundary."""
    *normal, bias = (model.weights[1] - model.weights[0]).astype(float)
    size = np.linalg.norm(normal) or 1.0
    across = coordinates @ normal / size
    within = coordinates - np.outer(across, normal) / size
    widest = np.linalg.svd(within, full_matrices=False).Vh[0]
    return np.column_stack([within @ widest, across + bias / size])


def _scatter(axes: Any, points: np.ndarray, y: np.ndarray, clip: bool = False) -> np.ndarray:
    """Draw both classes, and return which rows were left out as too far from the rest."""
    low, high = np.quantile(points, [0.05, 0.95], axis=0)
    reach = 2 * (high - low) + 1e-9
    hidden = clip & ((points < low - reach) | (points > high + reach)).any(axis=1)
    for code, marker in enumerate(_MARKERS):
        style = {"color": PALETTE[code], "marker": marker, "markersize": 2.5, "alpha": 0.8}
        axes.plot(*points[(y == code) & ~hidden].T, linestyle="", label=f"Class {code}", **style)
    return hidden


def _cases(names: list[str], config: Config) -> dict[tuple[str, str], str]:
    """Return the title of each data set under each search."""
    pairs = product(searches(config).items(), names)
    return {(name, search): TITLES[name] + ending for (search, ending), name in pairs}


def boundaries(
    runs: Mapping[str, Frames], names: list[str], frames: Frames, config: Config
) -> Figure:
    """Show what the boundary of each data set's projection is in the original plane."""
    shown = [(title, shown_run(runs[a][b])) for (a, b), title in _cases(names, config).items()]
    titles = [f"{title}, run {run['repeat'] + 1}" for title, run in shown]
    figure, all_axes = panels(titles, len(names), height=3.5, width=1.5 + 2.5 * len(names))
    for axes, (_, run) in zip(all_axes, shown, strict=True):
        (model, X, y), name = _model_and_rows(run, frames), run["dataset"]
        points = plane_around(X)
        grid = points.T.reshape(2, GRID, GRID)
        ours = model.predict(points) if run["variant"] == MAIN else ~hits(run["regions"], GRID**2)
        if name in ELLIPSES:
            truth = ellipse_classes(name, points, config["ellipses"]["distance_ratio"])
        else:
            truth = bayes_classes(points)
        shades: dict[str, Any] = {"cmap": ListedColormap(PALETTE[:2]), "alpha": 0.2}
        axes.contourf(*grid, ours.reshape(GRID, GRID).astype(int), [-0.5, 0.5, 1.5], **shades)
        _scatter(axes, X, y)
        dashed: dict[str, Any] = {"colors": INK, "linestyles": "dashed", "linewidths": 1}
        axes.contour(*grid, truth.reshape(GRID, GRID), [0.5], zorder=3, **dashed)
        axes.set(xlabel="x1", ylabel="x2")
        axes.grid(False)
    shared_legend(figure, {"Ideal boundary": {"color": INK, "linestyle": "dashed"}}, "lower center")
    return figure


def learning_curves(frames: Frames, names: list[str], config: Config) -> Figure:
    """Show the accuracy of the best individual so far, over the generations."""
    cases = _cases(names, config)
    figure, all_axes = panels(cases.values(), 2 if len(names) % 2 == 0 else 3)
    for axes, case in zip(all_axes, cases, strict=True):
        accuracies = curves(frames, config, *case).pivot(index="generation", columns="repeat")
        for part, label, colour, dashes in _CURVES:
            runs = 100 * accuracies[f"{part}_accuracy"]
            line: dict[str, Any] = {"color": colour, "drawstyle": "steps-post"}
            axes.plot(runs, linewidth=0.6, alpha=0.3, **line)
            # A run that has stopped keeps its last model.
            mean = runs.ffill().mean(axis=1)
            line |= {"linestyle": dashes, "marker": "o", "markevery": [-1]}
            axes.plot(mean, linewidth=2, label=label, **line)
        axes.set(xlabel="Generation", ylabel="Accuracy, %")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    shared_legend(figure, where="lower center")
    return figure
