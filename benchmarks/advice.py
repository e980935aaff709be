"""How well the advice does on the suite: rare classes, leaks, noise, and steady columns."""

import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from benchmarks.common import CONFIG, quick_advice_settings, show
from benchmarks.suite import load
from evoprep import load_model
from evoprep.advise.advice import advise
from evoprep.advise.claims import judge
from evoprep.advise.leaks import suspects
from evoprep.advise.problem import read_problem
from evoprep.advise.procedure import sample_rows
from evoprep.datasets.suite import read_suite
from evoprep.experiment.baselines import BASELINES
from evoprep.models.encoder import Encoder

RARE = ("caravan", "hypothyroid", "kc1")
SHUFFLED = ("ionosphere", "german", "vehicle", "wdbc", "cleveland")
# Each shape has its rows, its columns, and its classes' shares.
NOISE_SHAPES = (
    (120, 4, (0.5, 0.5)),
    (300, 10, (0.5, 0.5)),
    (180, 60, (0.5, 0.5)),
    (480, 6, (0.85, 0.15)),
    (300, 8, (0.4, 0.3, 0.3)),
)
NOISE_KINDS = ("plain", "copies", "copies with ids", "subjects")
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
    return suspects(sample, settings["max_features"], seed=0)


def noise(shape, kind, seed):
    """Return a table whose labels say nothing of new rows: plain, copied, or by subject."""
    (rows, columns, shares), rng = shape, np.random.default_rng(seed)
    repeats = {"plain": 1, "copies": 3, "copies with ids": 2, "subjects": 6}[kind]
    owners = np.arange(rows) // repeats
    X = rng.normal(size=(rows, columns))[owners]
    y = rng.choice(len(shares), rows, p=shares)[owners]
    if kind == "subjects":
        X += rng.normal(0, 0.3, X.shape)
    table = pd.DataFrame(X.round(3)).add_prefix("x").assign(target=y)
    extras = {"copies with ids": {"entry": np.arange(rows)}, "subjects": {"farm": owners + 100}}
    return table.assign(**extras.get(kind, {}))


def signal_in(table, folder):
    table.to_csv(folder / "noise.csv", index=False)
    problem = read_problem(folder / "noise.csv", {"target": "target"})
    return judge(advise(problem, quick_advice_settings(), seed=0))["signal"].verdict


def signals_in_noise(folder):
    for seed, (shape, kind) in enumerate(product(NOISE_SHAPES, NOISE_KINDS)):
        verdict = signal_in(noise(shape, kind, seed), folder)
        print(f"A signal in noise of {shape}, {kind}: {verdict}", flush=True)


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
                print(f"{name}: {leak}", flush=True)
        signals_in_noise(folder)
        show(pd.DataFrame({name: rare_class(table(name), folder / name) for name in RARE}).T)
        for name in SHUFFLED:
            (folder / name).mkdir()
        show(
            pd.DataFrame(
                {name: columns_that_stay(table(name), folder / name) for name in SHUFFLED}
            ).T
        )
