"""The modern preset beside a forest, boosting and EBM on the suite's tables."""

import warnings

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.common import show, timed
from benchmarks.suite import load
from evoprep import GPClassifier
from evoprep.datasets.suite import read_suite

OURS, FOREST, LOGISTIC = "GPClassifier()", "random forest", "logistic regression"
FAR_BEHIND = 3  # points


def prepared(*steps):
    """A peer gets medians for gaps, and an indicator for each category."""
    categories = make_column_selector(dtype_include="category")
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), categories),
        remainder=SimpleImputer(strategy="median"),
    )
    return make_pipeline(columns, *steps)


MODELS = {
    OURS: GPClassifier,
    "generations=0": lambda: GPClassifier(generations=0),
    "max_length=30": lambda: GPClassifier(max_length=30),
    LOGISTIC: lambda: prepared(StandardScaler(), LogisticRegression(max_iter=1000)),
    FOREST: lambda: prepared(RandomForestClassifier(random_state=0)),
    "boosting": lambda: prepared(HistGradientBoostingClassifier(random_state=0)),
    "EBM": lambda: prepared(
        ExplainableBoostingClassifier(
            outer_bags=1, interactions=10, max_rounds=1000, learning_rate=0.04, n_jobs=1
        )
    ),
}


def splits(y):
    """70/30 with at most 2,000 training rows; three times for a table of under 1,000 rows."""
    train = min(int(0.7 * len(y)), 2000)
    sizes = {"train_size": train, "test_size": min(len(y) - train, 5000)}
    return StratifiedShuffleSplit(3 if len(y) < 1000 else 1, **sizes, random_state=0).split(y, y)


def tables(data_dir):
    """Yield each table, in a wheel's copy if it has one. Settings were chosen on every other."""
    suite = read_suite()
    for name in sorted(suite.shared.get(member) or member for member in suite.members):
        X, y = load(name, data_dir)
        if len(y) > 20_000:
            rows = np.sort(np.random.RandomState(0).choice(len(y), 20_000, replace=False))
            X, y = X.iloc[rows], y.iloc[rows]
        half = "tuning" if name in suite.tuning_half else "held out"
        yield {"table": name, "half": half}, X, np.unique(y, return_inverse=True)[1]


def scored(model, X, y, train, test):
    seconds, _ = timed(model.fit, X.iloc[train], y[train])
    chances = model.predict_proba(X.iloc[test])
    return {
        "accuracy": 100 * np.mean(chances.argmax(axis=1) == y[test]),
        "log loss": -np.log(chances[np.arange(len(test)), y[test]].clip(0.001)).mean(),
        "terms": len(model.terms_) if hasattr(model, "terms_") else np.nan,
        "classes": y.max() + 1,
        "seconds": seconds,
    }


def measure(data_dir, models):
    for keys, X, y in tables(data_dir):
        for train, test in splits(y):
            for name, make in models.items():
                yield keys | {"model": name} | scored(make(), X, y, train, test)


def summary(by_table):
    def per_model(rows):
        return rows.groupby("model", sort=False)

    result = per_model(by_table)[["accuracy", "log loss"]].mean()
    accuracies = by_table.pivot(index="table", columns="model", values="accuracy")
    two = by_table["classes"] == 2
    result["terms, 2 classes"] = per_model(by_table[two])["terms"].median()
    result["terms, more"] = per_model(by_table[~two])["terms"].median()
    result["far behind logistic"] = accuracies.lt(accuracies[LOGISTIC] - FAR_BEHIND, axis=0).sum()
    result["CPU seconds"] = per_model(by_table)["seconds"].sum()
    return result.assign(**{"÷ forest's": result["CPU seconds"] / result["CPU seconds"][FOREST]})


def report(runs):
    by_table = runs.groupby(["half", "table", "model"], sort=False).mean().reset_index()
    for title, rows in [("all", by_table), *by_table.groupby("half")]:
        print(f"{title}: {rows['table'].nunique()} tables\n")
        show(summary(rows), ".4g")
    show(by_table.pivot_table("accuracy", "table", "model", sort=False), ".1f")


def main(data_dir):
    warnings.simplefilter("ignore")
    report(pd.DataFrame(measure(data_dir, MODELS)))
