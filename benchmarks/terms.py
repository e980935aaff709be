"""What other classifiers gain when GPClassifier's terms are appended to a table."""

import warnings

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.accuracy import prepared, splits, tables
from benchmarks.common import show
from evoprep import GPClassifier

MOST_ROWS = 500
JUDGES = {"logistic": LogisticRegression(max_iter=1000), "neighbours": KNeighborsClassifier()}


def measure(all_tables):
    for keys, X, y in all_tables:
        train, test = next(splits(y))
        train = train[:MOST_ROWS]
        plain, terms = (
            step.fit(X.iloc[train], y[train]).transform(X) for step in (prepared(), GPClassifier())
        )
        gains = {}
        for name, judge in JUDGES.items():
            model = make_pipeline(StandardScaler(), judge)
            before, after = (
                model.fit(table[train], y[train]).score(table[test], y[test])
                for table in (plain, np.hstack([plain, terms]))
            )
            gains[name] = 100 * (after - before)
        yield keys | gains


def report(runs):
    gains = runs.set_index(["half", "table"])
    show(pd.concat([gains.groupby("half").mean(), gains.agg(["mean", "sem"])]), ".2f")


def main(data_dir):
    warnings.simplefilter("ignore")
    report(pd.DataFrame(measure(tables(data_dir))))
