"""How well the advice does on the suite: rare classes, leak warnings, and steady columns."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from benchmarks.common import CONFIG, show
from benchmarks.suite import load
from evoprep import load_model
from evoprep.advise.features import Features
from evoprep.advise.leaks import suspects
from evoprep.advise.problem import read_problem
from evoprep.advise.procedure import sample_rows
from evoprep.datasets.suite import read_suite
from evoprep.experiment.baselines import BASELINES
from evoprep.models.encoder import Encoder

RARE = ("caravan", "hypothyroid", "kc1")
SHUFFLED = ("ionosphere", "german", "vehicle", "wdbc", "cleveland")
EVOPREP = [sys.executable, "-c", "from evoprep.cli import main; main()"]


def advised(table, folder, *options):
    """Run the command on a table, and return the folder of its results."""
    folder.mkdir()
    table.to_parquet(folder / "table.parquet", index=False)
    arguments = ["run", folder / "table.parquet", "--target=target", "--cores=1", "--out", folder]
    subprocess.run([*EVOPREP, *arguments, *options], check=True, capture_output=True)
    return folder / "results/tables/table"


def rare_class(table, folder):
    training, test = train_test_split(table, test_size=0.3, stratify=table.target, random_state=0)
    results = advised(training, folder)
    models = {"saved": load_model(results / "model.json")}
    for name in ("logistic", "boosting"):
        pipeline = make_pipeline(Encoder(), BASELINES[name].seeded(0))
        models[name] = pipeline.fit(training.drop(columns="target"), training.target)
    X = test.drop(columns="target")
    areas = {
        f"AUC, {n}": roc_auc_score(test.target, m.predict_proba(X)[:, 1]) for n, m in models.items()
    }
    return {"Signal": pd.read_csv(results / "claims.csv")["verdict"][0], **areas}


def leaks(table, folder):
    table.to_parquet(folder / "table.parquet", index=False)
    settings = CONFIG["advise"]
    problem = read_problem(folder / "table.parquet", {"target": "target"})
    sample = problem.dataset.subset(sample_rows(problem.dataset, settings, seed=0))
    features = Features(settings["max_features"]).fit(sample.X, sample.y)
    return [each for each in suspects(problem, sample, features, seed=0) if each.leak]


def columns_that_stay(table, folder):
    """Shuffling alone changes nothing, so the second run also gets another seed."""
    shuffled = table.sample(frac=1, random_state=0)
    runs = (
        advised(table, folder / "a", "--quick"),
        advised(shuffled, folder / "b", "--quick", "--", "--config", "seed=1"),
    )
    first, second = (
        pd.read_csv(run / "tables/subset.csv").query("`In the subset`") for run in runs
    )
    families = [{row.Column, *str(row["Stand-ins"]).split(", ")} for _, row in first.iterrows()]
    stay = [not family.isdisjoint(second["Column"]) for family in families]
    return {
        "Columns": table.shape[1] - 1,
        "Kept": len(first),
        "Kept again": len(second),
        "Stay, %": 100 * np.mean(stay),
    }


def main(data_dir):
    def table(name):
        X, y = load(name, data_dir)
        return X.assign(target=np.asarray(y))

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name in read_suite().members:
            for leak in leaks(table(name), folder):
                print(f"Leak warning in {name}: {leak.column} {leak.finding}", flush=True)
        show(pd.DataFrame({name: rare_class(table(name), folder / name) for name in RARE}).T)
        for name in SHUFFLED:
            (folder / name).mkdir()
        show(
            pd.DataFrame(
                {name: columns_that_stay(table(name), folder / name) for name in SHUFFLED}
            ).T
        )
