"""GPProjection to three dimensions beside its peers, on the suite's tables."""

import warnings
from functools import partial
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from benchmarks.accuracy import prepared, tables
from benchmarks.common import show, timed
from evoprep import GPProjection
from evoprep.estimators.projection import estimator
from evoprep.estimators.usual_projection import UsualProjection

SIZE, SPLITS, ROWS = 3, 2, 500
OURS, ALL, NCA = "default", "all columns", "NCA"


class Unevolved(GPProjection):
    """The default search, on the terms of GPClassifier(generations=0)."""

    def fit(self, X, y):
        settings = partial(estimator.ModernSettings, generations=0)
        with mock.patch.object(estimator, "ModernSettings", settings):
            return super().fit(X, y)


def scaled(*steps):
    return prepared(StandardScaler(), *steps)


METHODS = {
    OURS: lambda: GPProjection(SIZE),
    "without evolution": lambda: Unevolved(SIZE),
    "paper": lambda: GPProjection(SIZE, preset="paper"),
    NCA: lambda: scaled(UsualProjection("nca", SIZE, 0)),
    "kernel LDA": lambda: scaled(UsualProjection("kernel_lda", SIZE, 0)),
    ALL: lambda: scaled(FunctionTransformer()),
}
JUDGES = {"logistic": LogisticRegression(max_iter=1000), "neighbours": KNeighborsClassifier()}


def measure(data_dir, methods):
    for keys, X, y in tables(data_dir):
        n_train = min(int(0.7 * len(y)), ROWS)
        sizes = {"train_size": n_train, "test_size": min(len(y) - n_train, 2000)}
        for train, test in StratifiedShuffleSplit(SPLITS, **sizes, random_state=0).split(X, y):
            for name, make in methods.items():
                seconds, method = timed(make().fit, X.iloc[train], y[train])
                known, new = (method.transform(X.iloc[rows]) for rows in (train, test))
                row = keys | {"method": name, "seconds": seconds}
                for judge, classifier in JUDGES.items():
                    fitted = make_pipeline(StandardScaler(), classifier).fit(known, y[train])
                    row[judge] = 100 * fitted.score(new, y[test])
                yield row | {
                    "nodes": method.model_.length / SIZE if hasattr(method, "model_") else np.nan
                }


def report(runs):
    by_table = runs.groupby(["half", "table", "method"], sort=False).mean()
    accuracies = by_table["logistic"].unstack(sort=False)
    for half, rows in by_table.groupby("half"):
        per_method = rows.groupby("method", sort=False)
        leads = accuracies.loc[half].rsub(accuracies.loc[half, OURS], axis=0)
        print(f"{half}: {len(leads)} tables; seconds and nodes are medians\n")
        summary = per_method[list(JUDGES)].mean().join(per_method[["seconds", "nodes"]].median())
        show(summary.assign(**{"default's lead": leads.mean(), "its error": leads.sem()}), ".2f")
    show((accuracies[OURS] - accuracies[ALL]).nsmallest(5).to_frame("lead over all columns"), ".1f")


def main(data_dir):
    warnings.simplefilter("ignore")
    for classes in 2, 3:  # This loads or compiles the paper's search.
        GPProjection(SIZE, generations=0).fit(np.eye(30), np.arange(30) % classes)
    report(pd.DataFrame(measure(data_dir, METHODS)))
