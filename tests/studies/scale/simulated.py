"""Runs with known effects, and the published tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from evoprep.core.files import read_csv
from evoprep.estimators.scalings import METHODS
from evoprep.studies.scale.published import Published

ROOT = Path(__file__).parents[3]
PUBLISHED_FILES = {
    name: ROOT / f"resources/alshorman2018_{name}.csv" for name in ("datasets", "accuracy", "ranks")
}
PUBLISHED = Published.of(*map(read_csv, PUBLISHED_FILES.values()))


def simulated_runs(
    gains=(), *, noise=2.0, noises=(), scenario="I", methods=METHODS, tables=4, repeats=30, seed=0
):
    """``gains`` and ``noises`` are in points, by method. The methods share each split's luck."""
    rng = np.random.default_rng(seed)
    levels = [PUBLISHED.datasets.index[:tables], list(methods), range(repeats)]
    grid = pd.MultiIndex.from_product(levels, names=["dataset", "method", "repeat"])
    gain = np.array([[dict(gains).get(method, 0)] for method in methods])
    sd = np.array([[dict(noises).get(method, noise)] for method in methods])
    points = gain + sd * rng.normal(size=grid.levshape) + rng.normal(size=(tables, 1, repeats))
    accuracy = 0.75 + points.ravel() / 100
    return grid.to_frame(index=False).assign(
        scenario=scenario,
        **{
            f"test_{x}{rule}": accuracy
            for x in ("accuracy", "area")
            for rule in ("", "_heuristiclab")
        },
    )


def config_of(runs):
    """Return a config that would give these runs of the paper's GP."""
    budget = {"population": 30, "generations": 10}
    return {
        "methods": list(runs["method"].unique()),
        "repeats": runs["repeat"].nunique(),
        "train_fraction": 0.65,
        "scenarios": [{"name": name, **budget} for name in runs["scenario"].unique()],
    }
