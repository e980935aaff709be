"""Scores with planted effects, in the form of the study's tidy files."""

import numpy as np
import pandas as pd

from evoprep.config.loading import load_config
from evoprep.studies.suite.plan import SCALINGS
from evoprep.studies.suite.scores import Grids

CONFIG = load_config({})["suite"]
TABLES = [f"t{number:02}" for number in range(30)]


def grid(gains, methods=tuple(SCALINGS), between=0.3, noise=0.3, repeats=4, seed=0):
    """Points on each table and split. A gain is one number, or one for each table."""
    rng, shape = np.random.default_rng(seed), (len(TABLES), repeats, len(methods))
    planted = np.column_stack([np.broadcast_to(gains.get(m, 0), len(TABLES)) for m in methods])
    points = (planted + rng.normal(0, between, planted.shape))[:, None] + rng.normal(
        0, noise, shape
    )
    points += rng.normal(70, 5, (*shape[:2], 1))  # what a split gives to all methods alike
    index = pd.MultiIndex.from_product([TABLES, range(repeats)], names=["dataset", "split"])
    return pd.DataFrame(points.reshape(-1, len(methods)), index, pd.Index(methods, name="method"))


def scores(points, question, classifier, metric="accuracy"):
    tidy = (points / 100).stack().rename("score").reset_index()
    return tidy.assign(question=question, classifier=classifier, metric=metric)


def tidy_files(*frames):
    """The first 20 tables have two classes, and the first 5 are the papers'."""
    number = np.arange(len(TABLES))
    datasets = pd.DataFrame(
        {"dataset": TABLES, "classes": 2 + (number >= 20), "columns": number + 1}
        | {"scale_ratio": 1.0 + number, "skewness": number * 7 % 30, "train_rows": 100}
        | {"in_papers": number < 5, "from_rule": False, "tuned_on": number % 2 == 0, "rows": 200}
    )
    return {"scores": pd.concat(frames), "datasets": datasets}


def grids(*frames):
    return Grids.of(tidy_files(*frames), CONFIG)
