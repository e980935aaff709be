"""Whether GPClassifier finds what is there, and nothing else: wide tables, noise and products."""

import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.accuracy import splits, tables
from benchmarks.common import show
from benchmarks.selection import highest_f, judge, l1_logistic, wide_tables
from evoprep import GPClassifier

PLANTED, MOST_ROWS, PRODUCT_SEEDS = 5, 500, 10


def on_wide_tables(data_dir):
    """Judge each method by its own model, which for a peer is logistic, and by a forest."""
    for name, X, y, train, test in wide_tables(data_dir):
        model = GPClassifier().fit(X[train], y[train])
        found = {
            "GPClassifier": model.model_.used,
            "ten highest F": highest_f(X[train], y[train], 10),
            "L1-logistic": l1_logistic(X[train], y[train]),
        }
        for method, columns in found.items():
            chosen = X[:, columns] if len(columns) else np.zeros((len(X), 1))
            if method == "GPClassifier":
                chances = model.predict_proba(X[test])
            else:
                peer = make_pipeline(StandardScaler(), LogisticRegression())
                chances = peer.fit(chosen[train], y[train]).predict_proba(chosen[test])
            yield {
                "tables": name,
                "method": method,
                "columns": len(columns),
                "log loss": log_loss(y[test], chances),
                "accuracy": 100 * np.mean(chances.argmax(axis=1) == y[test]),
                "a forest's": judge(chosen, y, train, test)(range(chosen.shape[1])),
            }


def with_planted_columns(all_tables):
    rng, names = np.random.default_rng(0), [f"planted_{at}" for at in range(PLANTED)]
    for keys, X, y in all_tables:
        rows = next(splits(y))[0][:MOST_ROWS]
        table = X.iloc[rows].assign(**{name: rng.normal(size=len(rows)) for name in names})
        formula = GPClassifier().fit(table, y[rows]).formula_
        yield keys | {"planted columns used": sum(name in formula for name in names)}


def on_products():
    """The class is the sign of the product of two columns, and 800 rows are for training."""
    for columns in 40, 1000:
        for seed in range(PRODUCT_SEEDS):
            X = np.random.default_rng(seed).normal(size=(2800, columns))
            y = X[:, 0] * X[:, 1] > 0
            peers = [HistGradientBoostingClassifier(random_state=0)] * (columns == 40)
            for model in GPClassifier(), *peers:
                accuracy = 100 * model.fit(X[:800], y[:800]).score(X[800:], y[800:])
                yield {"columns": columns, "model": type(model).__name__, "accuracy": accuracy}


def main(data_dir):
    warnings.simplefilter("ignore")
    show(pd.DataFrame(on_wide_tables(data_dir)).groupby(["tables", "method"]).mean(), ".3f")
    planted = pd.DataFrame(with_planted_columns(tables(data_dir)))
    show(planted.groupby("half")[["planted columns used"]].mean(), ".2f")
    products = pd.DataFrame(on_products()).groupby(["columns", "model"])
    show(products["accuracy"].agg(["mean", "min"]), ".1f")
