"""Small tables, a user's file, and a comparison that is run without Snakemake."""

import pandas as pd
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from evoprep.compare.checks import check_comparison
from evoprep.compare.fitting import fit_batch
from evoprep.compare.plan import plan_fits
from evoprep.compare.results import Scores, read_results, write_results
from evoprep.compare.scores import collect
from evoprep.compare.sources import find_sources
from evoprep.compare.store import INDEX, PREDICTIONS
from evoprep.config.loading import load_config

SCALER = "sklearn.preprocessing.StandardScaler"
KNN = "sklearn.neighbors.KNeighborsClassifier"
BAYES = "sklearn.naive_bayes.GaussianNB"

MINE = """
import os
import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

class Mine(TransformerMixin, BaseEstimator):
    def __init__(self, fault=None, rows=0):
        self.fault, self.rows = fault, rows

    def fit(self, X, y=None):
        with open(__file__ + ".fits", "a") as log:
            print(*np.asarray(X)[:, 0], file=log)
        if len(X) > self.rows:
            if self.fault == "raise":
                raise RuntimeError("too many rows")
            if self.fault == "crash":
                os._exit(3)
            if self.fault == "hang":
                sum(range(10**12))  # one call, which Python cannot interrupt
        return self

    def transform(self, X):
        return X
"""


def table(rows=60, seed=0):
    X, y = make_classification(rows, 4, flip_y=0.1, scale=[1, 10, 1, 100], random_state=seed)
    return pd.DataFrame(X, columns=list("abcd")).assign(
        **{"class": pd.Series(y).map({0: "no", 1: "yes"})}
    )


def write_tables(folder, **tables):
    (folder / "data").mkdir(parents=True, exist_ok=True)
    (folder / "mine.py").write_text(MINE)
    for name, frame in tables.items():
        frame.to_csv(folder / f"data/{name}.csv", index=False)


def entry(**changes):
    return {
        "name": "trial",
        "datasets": [{"path": "data", "target": "class"}],
        "methods": {"none": None, "standard": SCALER},
        "classifiers": {"knn": KNN},
        "splits": {"folds": 3},
        **changes,
    }


def checked(**changes):
    return load_config({"compare": [entry(**changes)]})["compare"][0]


def planned(folder, seed=0, **changes):
    comparison = checked(**changes)
    check_comparison(comparison, folder)
    sources = find_sources(comparison, [], folder)
    return comparison, sources, plan_fits(comparison, sources, seed, folder, folder / "fits")


def new_cells(folder, **changes):
    return {
        cell
        for batch in planned(folder, **changes)[2].new.values()
        for cell in batch["work"]["cells"]
    }


def compared(folder, **changes):
    comparison, sources, plan = planned(folder, **changes)
    paths, store = {source.name: source.path for source in sources}, folder / "fits"
    with threadpool_limits(1):
        for key, batch in plan.new.items():
            inputs = [paths[name] for name in batch["work"]["tables"]]
            fit_batch(
                batch["work"], inputs, folder, store / (key + PREDICTIONS), store / (key + INDEX)
            )
    elsewhere = [folder / name for name in comparison["scores"]]
    files = {name: folder / f"results/{name}.csv" for name in Scores.__annotations__}
    write_results(collect(store, plan.scoring, elsewhere), files)
    return read_results(files)
