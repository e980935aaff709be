"""What a comparison costs beside a plain scikit-learn loop over the same fits.

Six scalers × three cheap classifiers × the suite × five folds, from an empty folder to the report.
"""

import re
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.pipeline import make_pipeline

from benchmarks.common import show, timed
from benchmarks.dry_run import snakemake
from benchmarks.suite import load
from evoprep.core.jobs import read_usage
from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset
from evoprep.experiment.own_code import locate
from evoprep.models.encoder import Encoder

SCALERS = ["StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler", "Normalizer"]
METHODS = {name: f"sklearn.preprocessing.{name}" for name in [*SCALERS, "QuantileTransformer"]}
CLASSIFIERS = {
    "knn": "sklearn.neighbors.KNeighborsClassifier",
    "bayes": "sklearn.naive_bayes.GaussianNB",
    "lda": "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
}
COMPARISON = {
    "name": "cheap",
    "datasets": ["suite"],
    "methods": METHODS,
    "classifiers": CLASSIFIERS,
}


def plain_loop(tables):
    """It encodes each fold once, and is spared its imports, its data and any report."""
    scores = {}
    for name, (X, labels) in tables.items():
        y = np.unique(labels, return_inverse=True)[1]
        folds = Dataset(name, X, y).folds(5, derive_seed(0, "split", name, 0))
        for split, (train, test) in enumerate(folds):
            encoder = Encoder().fit(X.iloc[train], y[train])
            X_train, X_test = encoder.transform(X.iloc[train]), encoder.transform(X.iloc[test])
            for method in METHODS:
                for classifier in CLASSIFIERS:
                    steps = (locate(step)() for step in (METHODS[method], CLASSIFIERS[classifier]))
                    fitted = make_pipeline(*steps).fit(X_train, y[train])
                    scores[name, method, classifier, split] = fitted.score(X_test, y[test])
    return pd.Series(scores)


def working_seconds(folder, rule):
    """Return the CPU time of a rule's jobs, without that of their start."""
    seconds = 0
    for log in (folder / "logs" / rule).rglob("*.log"):
        start = re.search(r"Started after ([\d.]+) s", log.read_text())[1]
        seconds += read_usage(log).cpu_seconds - float(start)
    return seconds


def main(data_dir):
    config = {"data_dir": data_dir, "compare": [COMPARISON]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _, total = snakemake(folder, config, "compare")
        work = {r: working_seconds(folder, f"compare_{r}") for r in ("fit", "score", "report")}
        jobs = len(list(folder.glob("logs/**/*.log")))
        ours = pd.read_csv(folder / "results/compare/cheap/scores.csv")
        config["compare"] = [COMPARISON | {"splits": {"repeats": 21}}]  # 100,800 fits are new
        _, dry_run = snakemake(folder, config, "compare", "--dry-run")

    tables = {name: load(name, data_dir) for name in ours["dataset"].unique()}
    with warnings.catch_warnings(action="ignore"):
        plain, theirs = timed(plain_loop, tables)
    ours = ours.set_index(["dataset", "method", "classifier", "split"])["score"]
    figures = {
        "Fits": len(theirs),
        "Of those, with the same score in both": (ours.reindex(theirs.index) == theirs).sum(),
        "Jobs": jobs,
        "CPU seconds of the plain loop": plain,
        "CPU seconds of the comparison": total,
        **{f"Of those, in compare_{rule}": seconds for rule, seconds in work.items()},
        "Ratio to the plain loop": total / plain,
        "Share of start-up, scheduling and downloads": 1 - sum(work.values()) / total,
        "CPU seconds of a dry run of 100,800 new fits": dry_run,
    }
    show(pd.Series(figures, name="").to_frame(), ".4g")
