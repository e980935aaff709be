"""Small tables, a user's file, and a comparison that is run without Snakemake."""

import pandas as pd
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from evoprep.compare.design import fit
from evoprep.compare.plan import plan_comparison
from evoprep.compare.results import read_results
from evoprep.compare.scores import score
from evoprep.config.loading import load_config
from evoprep.core.files import write_csv
from evoprep.experiment.fits import read_keys, write_fits
from evoprep.experiment.own_code import use_folder
from evoprep.experiment.store import Store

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


def planned(folder, **changes):
    use_folder(folder)
    return plan_comparison(checked(**changes), [], folder)


def new_fits(folder, **changes):
    """Run the comparison, and count the fits that it adds to the store."""

    def stored():
        return sum(len(read_keys(path)) for path in folder.glob("fits/*/*.parquet"))

    before = stored()
    compared(folder, **changes)
    return stored() - before


def compared(folder, seed=0, **changes):
    comparison, plan = checked(**changes), planned(folder, **changes)
    files = {"fits": [], "datasets": [], "elsewhere": [folder / n for n in comparison["scores"]]}
    for number in plan.jobs(bool):
        tables = plan.tables(bool, number)
        job = plan.job(number, tables, [source.path for source in tables.values()])
        with threadpool_limits(1):
            made = fit(job.settings, job.inputs, seed, Store(folder / "fits"))
        files["fits"].append(folder / f"jobs/{number}.parquet")
        files["datasets"].append(folder / f"jobs/{number}.csv")
        write_fits(made["fits"], files["fits"][-1], timed=True)
        write_csv(made["datasets"], files["datasets"][-1])
    frames = score(files, {"order": plan.order, "metrics": comparison["metrics"]})
    for name, frame in frames.items():
        write_csv(frame, folder / f"results/{name}.csv")
    return read_results({name: folder / f"results/{name}.csv" for name in frames})
