"""GPClassifier under constraints, beside peers under the same ones, on tables of two classes."""

import warnings

import numpy as np
import pandas as pd
from interpret.glassbox import ExplainableBoostingClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy import splits, tables
from benchmarks.common import show, timed
from evoprep import GPClassifier

LEAST_CORRELATION = 0.1


def directions(X, y):
    """Give each column of numbers the sign of its rank correlation with the class, if clear."""
    correlations = X.select_dtypes("number").corrwith(pd.Series(y, X.index), method="spearman")
    clear = correlations[correlations.abs() >= LEAST_CORRELATION]
    return np.sign(clear).astype(int).to_dict()


MODELS = {
    "additive": lambda signs: GPClassifier(additive=True),
    "EBM": lambda signs: ExplainableBoostingClassifier(
        interactions=0, outer_bags=4, max_rounds=2000, learning_rate=0.04, n_jobs=1
    ),
    "monotone": lambda signs: GPClassifier(monotonic_cst=signs),
    "boosting": lambda signs: HistGradientBoostingClassifier(monotonic_cst=signs, random_state=0),
}


def measure(all_tables, models):
    for keys, X, y in all_tables:
        for train, test in splits(y) if y.max() == 1 else ():
            signs = directions(X.iloc[train], y[train])
            for name, make in models.items():
                seconds, model = timed(make(signs).fit, X.iloc[train], y[train])
                auc = roc_auc_score(y[test], model.predict_proba(X.iloc[test])[:, 1])
                yield keys | {"model": name, "AUC": auc, "seconds": seconds}


def report(runs):
    aucs = runs.pivot_table("AUC", ["half", "table"], "model", sort=False)
    aucs["additive − EBM"] = aucs["additive"] - aucs["EBM"]
    aucs["monotone − boosting"] = aucs["monotone"] - aucs["boosting"]
    whole = aucs.agg(["mean", "sem"]).set_axis(["all", "its standard error"])
    show(pd.concat([aucs.groupby("half").mean(), whole]), ".4f")


def main(data_dir):
    warnings.simplefilter("ignore")
    report(pd.DataFrame(measure(tables(data_dir), MODELS)))
