"""The modern preset beside other classifiers on the ten tables, rescaled, and with a wild cell."""

import warnings

import numpy as np
import pandas as pd
import pyoperon.sklearn
from gplearn.genetic import SymbolicClassifier
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.tree import DecisionTreeClassifier

from benchmarks.common import CONFIG, load_tables, show, timed
from evoprep import GPClassifier
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.scalings import METHODS, fit_scaling

SPLITS = 30
MAX_LENGTH = 30
OURS, LOGISTIC = "evoprep", "logistic regression"
LINEAR_SCALINGS = [name for name, method in METHODS.items() if not method.squared]


class Operon(pyoperon.sklearn.SymbolicRegressor):
    """Regression on the class codes, cut at one half."""

    def predict(self, X):
        return (super().predict(X) > 0.5).astype(int)


# How each is made from a seed, and its size in nodes. The GP peers get more time than ours.
PEERS = {
    LOGISTIC: (lambda seed: LogisticRegression(max_iter=1000), lambda m: 2 * m.coef_.size + 1),
    "decision tree": (
        lambda seed: DecisionTreeClassifier(max_leaf_nodes=MAX_LENGTH // 2, random_state=seed),
        lambda m: m.tree_.node_count,
    ),
    "random forest": (
        lambda seed: RandomForestClassifier(random_state=seed),
        lambda m: sum(tree.tree_.node_count for tree in m),
    ),
    "gplearn": (
        lambda seed: SymbolicClassifier(population_size=200, generations=10, random_state=seed),
        lambda m: m._program.length_,
    ),
    "pyoperon": (
        lambda seed: Operon(
            population_size=200, generations=200, max_length=MAX_LENGTH, random_state=seed
        ),
        lambda m: m.stats_["model_length"],
    ),
}


def scored(model, size, X, y, train):
    seconds, _ = timed(model.fit, X[train], y[train])
    record = {"accuracy": np.mean(model.predict(X[~train]) == y[~train])}
    if hasattr(model, "predict_proba"):
        record["log loss"] = log_loss(y[~train], model.predict_proba(X[~train]))
    return record | {"nodes": size(model), "CPU seconds": seconds}


def with_wild_cell(X, y, train):
    """Put 999999 into one training row, in the column that goes most with the class."""
    column = np.nanargmax(np.abs(np.corrcoef(X[train].T, y[train])[-1, :-1]))
    spoiled = X.astype(float)
    spoiled[train.argmax(), column] = 999999
    return spoiled


def measure(tables):
    for name, (X, y) in tables.items():
        masks = Dataset(name, X, y).with_holdouts(0.65, SPLITS, CONFIG["seed"]).masks()
        for seed, train in enumerate(masks):
            scaled = {m: fit_scaling(X[train], m).apply(X) for m in LINEAR_SCALINGS}
            scaled["one wild cell"] = with_wild_cell(X, y, train)
            trials = [
                (OURS, m, GPClassifier(random_state=seed), lambda m: m.length_) for m in scaled
            ]
            trials += [(peer, "zscore", make(seed), size) for peer, (make, size) in PEERS.items()]
            for model_name, scaling, model, size in trials:
                keys = {"model": model_name, "scaling": scaling, "table": name, "split": seed}
                yield keys | scored(model, size, scaled[scaling], y, train)


def lead(by_split, first, second):
    """Return a paired difference in points, with its 95% interval over the splits."""
    differences = 100 * (by_split[first] - by_split[second])
    margin = stats.t.ppf(0.975, len(differences) - 1) * differences.sem()
    return f"{differences.mean():+.2f} ± {margin:.2f}"


def main(data_dir):
    warnings.simplefilter("ignore")
    GPClassifier().fit(np.arange(20.0)[:, None], np.arange(20) // 10)  # loads or compiles the code
    runs = pd.DataFrame(measure(load_tables(CONFIG["scale"]["datasets"], data_dir)))
    main_runs = runs[(runs["model"] != OURS) | (runs["scaling"] == "original")]
    summary = main_runs.groupby("model", sort=False).mean(numeric_only=True).drop(columns="split")
    by_split = main_runs.pivot_table("accuracy", "split", "model")
    summary.insert(1, "points above logistic", [lead(by_split, m, LOGISTIC) for m in summary.index])
    others = main_runs[main_runs["table"] != "monks"]
    summary.insert(2, "without MONK-3", others.groupby("model")["accuracy"].mean())
    show(summary, ".4g")
    show(main_runs.pivot_table("accuracy", "table", "model", sort=False), ".3f")
    ours = runs[runs["model"] == OURS]
    by_split = ours.pivot_table("accuracy", "split", "scaling", sort=False)
    leads = {scaling: lead(by_split, scaling, "original") for scaling in by_split}
    show(pd.DataFrame({"accuracy": by_split.mean(), "points above original": leads}), ".4f")
    print(f"Longest formula: {ours['nodes'].max()} nodes.")
    print(f"Slowest fit: {ours['CPU seconds'].max():.2f} CPU seconds.")
