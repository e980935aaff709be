"""ParetoSelector's default beside its peers: on the suite, on wide tables, and on noise."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_wine
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.preprocessing import StandardScaler

from benchmarks.accuracy import prepared, tables
from benchmarks.common import show, timed
from evoprep import ParetoSelector
from evoprep.estimators.rankers import forest_importance
from evoprep.experiment.subsets import SubsetTester

SIZES, SPLITS, WIDE_SPLITS, JUDGING_TREES = (10, 5), 3, 10, 300


def ours(X, y, size):
    return ParetoSelector(max_features=size).fit(X, y).get_support(indices=True)


def eliminated(X, y, size):
    """Recursive elimination: drop the quarter that a forest of 100 trees values least."""
    kept = np.arange(X.shape[1])
    while len(kept) > size:
        kept = kept[forest_importance(X[:, kept], y, 0, size)[: max(size, 3 * len(kept) // 4)]]
    return kept


def highest_f(X, y, size):
    return np.argsort(-np.nan_to_num(f_classif(X, y)[0]))[:size]


def l1_logistic(X, y):
    model = LogisticRegressionCV(
        Cs=np.geomspace(0.05, 5, 5), cv=3, l1_ratios=[1], solver="liblinear"
    )
    return np.flatnonzero(model.fit(StandardScaler().fit_transform(X), y).coef_[0])


def judge(X, y, train, test):
    """Return what gives the test accuracy, in per cent, of a forest on some columns."""
    tester = SubsetTester((X[train], y[train]), (X[test], y[test]), JUDGING_TREES, 0)
    return lambda columns: 100 * tester.forest(tuple(sorted(columns)))


def on_the_suite(data_dir):
    for keys, table, y in tables(data_dir):
        X = prepared().fit_transform(table)
        if X.shape[1] <= max(SIZES):
            continue
        n_train = min(int(0.7 * len(y)), 500)
        sizes = {"train_size": n_train, "test_size": min(len(y) - n_train, 2000)}
        for train, test in StratifiedShuffleSplit(SPLITS, **sizes, random_state=0).split(X, y):
            accuracy, kept, peer = judge(X, y, train, test), np.arange(X.shape[1]), 0
            for size in SIZES:
                # The elimination goes on from the size before, and is charged for all its forests.
                seconds, places = timed(eliminated, X[train][:, kept], y[train], size)
                kept, peer = kept[places], peer + seconds
                seconds, found = timed(ours, X[train], y[train], size)
                scores = {"ours": accuracy(found), "elimination": accuracy(kept)}
                yield keys | {"size": size, **scores, "seconds": seconds, "its seconds": peer}


def wide_tables(data_dir):
    """Yield 100 × 5,000 with ten shifted columns or none, and the tables in DATA_DIR/wide."""
    y = np.arange(1100) % 2
    for name, shift in ("simulated", 0.8), ("noise", 0):
        for seed in range(WIDE_SPLITS):
            X = np.random.default_rng(seed).normal(size=(len(y), 5000))
            X[:, :10] += shift * y[:, None]
            yield name, X, y, np.arange(100), np.arange(100, len(y))
    for path in sorted(Path(data_dir, "wide").glob("*.csv*")) if data_dir else []:
        table = pd.read_csv(path)
        y = np.unique(table.pop("class"), return_inverse=True)[1]
        for split in StratifiedShuffleSplit(WIDE_SPLITS, test_size=0.3, random_state=0).split(y, y):
            yield "real", table.to_numpy(float), y, *split


def on_wide_tables(data_dir):
    for name, X, y, train, test in wide_tables(data_dir):
        rows = X[train], y[train]
        default = ParetoSelector().fit(*rows)
        found = {
            "ten highest F": highest_f(*rows, 10),
            "L1-logistic": l1_logistic(*rows),
            "max_features=10": ours(*rows, 10),
            "default": default.get_support(indices=True),
        }
        # The judge need not hold the thousands of columns that nobody chose.
        chosen = np.unique(np.concatenate(list(found.values())))
        accuracy = judge(X[:, chosen], y, train, test)
        scores = {key: accuracy(np.searchsorted(chosen, each)) for key, each in found.items()}
        own = {"its columns": default.support_.sum(), "its score": default.front_["score"].max()}
        yield {"tables": name, **scores, **own}


def report(runs):
    by_table = runs.groupby(["half", "size", "table"]).mean()
    by_table["lead"] = by_table["ours"] - by_table["elimination"]
    halves = by_table.groupby(["half", "size"])
    leads = halves["lead"].agg(error="sem", median="median", tables="size")
    summary = halves.mean().join(leads)
    show(summary.assign(**{"÷ its time": summary["seconds"] / summary["its seconds"]}), ".2f")


def main(data_dir):
    warnings.simplefilter("ignore")
    ours(*load_wine(return_X_y=True), 5)  # loads or compiles the code
    report(pd.DataFrame(on_the_suite(data_dir)))
    show(pd.DataFrame(on_wide_tables(data_dir)).groupby("tables").mean(), ".2f")
