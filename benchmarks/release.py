"""What a user waits for, in this checkout and in the first release, which git supplies.

Both run in new processes with the same installed packages, in alternation.
"""

import compileall
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import CONFIG, children_seconds, show
from benchmarks.tables import patients
from evoprep.config.loading import load_config
from evoprep.core.installation import PIPELINE
from evoprep.estimators.selector.pca import standardized
from evoprep.studies.select.generators import draw_benchmark

RELEASE = "29dab50"
EVOPREP = ["-c", "from evoprep.cli import main; main()"]
FIRST_FIT = """
from sklearn.datasets import load_breast_cancer
from evoprep import GPClassifier
GPClassifier(random_state=0).fit(*load_breast_cancer(return_X_y=True))
"""
# Each of these prints its own figure, which leaves out imports and compilation.
WIDE_TABLE = """
from benchmarks.common import timed
from evoprep import read_table
print(timed(read_table, {path!r})[0])
"""
OUT_OF_BAG = """
import numpy as np
from benchmarks.objectives import OBJECTIVES, Scoring, milliseconds
X, y = np.load({path!r}).values()
score = OBJECTIVES["accuracy"](X, y, Scoring(**{scoring}), 0).compute
rng = np.random.default_rng(0)
subsets = [np.sort(rng.permutation(X.shape[1])[:size]) for size in list(range(1, 21)) * 10]
score(subsets[0])
print(milliseconds(score, subsets))
"""
ENGINE = """
from benchmarks import engine, searches
engine.SEEDS = {{searches.evoprep: 12}}
runs = engine.measure(engine.load_tables(engine.SCALINGS, {data_dir!r}))
print(runs.groupby("table")["µs"].median().mean())
"""


@dataclass(frozen=True)
class Checkout:
    code: Path
    inputs: Path
    compiled: Path
    data_dir: str | None

    def python(self, *arguments, cold=False, folder=None):
        """Return the CPU seconds of a new Python process and its children, and what it printed."""
        paths = os.pathsep.join([str(self.code / "src"), str(self.code)])
        threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
        with tempfile.TemporaryDirectory() as empty:
            cache = Path(empty, "compiled") if cold else self.compiled
            variables = os.environ | threads | {"PYTHONPATH": paths, "NUMBA_CACHE_DIR": str(cache)}
            start = children_seconds()
            run = subprocess.run(
                [sys.executable, *arguments],
                cwd=folder or empty,
                env=variables,
                capture_output=True,
                text=True,
            )
        if run.returncode:
            sys.exit(f"In {self.code}:\n{run.stdout[-2000:]}{run.stderr[-2000:]}")
        return children_seconds() - start, run.stdout

    def figure(self, program, **values):
        return float(self.python("-c", program.format(**values))[1])

    def advise(self, *options):
        table = self.inputs / "patients.csv"
        return self.python(*EVOPREP, "run", table, "--target=outcome", "--cores=2", *options)[0]


def first_fit(checkout):
    return checkout.python("-c", FIRST_FIT, cold=True)[0]


def first_quick(checkout):
    """Fill the checkout's empty cache, and save the model that `predict` takes."""
    return checkout.advise("--quick", f"--out={checkout.compiled.parent / 'advice'}")


def predict(checkout):
    model = checkout.compiled.parent / "advice/model.json"
    return checkout.python(*EVOPREP, "predict", model, checkout.inputs / "new.csv")[0]


def wide_table(checkout):
    return checkout.figure(WIDE_TABLE, path=str(checkout.inputs / "wide.csv"))


def out_of_bag(checkout):
    path = str(checkout.inputs / "benchmark.npz")
    return checkout.figure(OUT_OF_BAG, path=path, scoring=CONFIG["select"]["scoring"])


def engine(checkout):
    return checkout.figure(ENGINE, data_dir=checkout.data_dir)


def studies(checkout):
    data = ["--config", f"data_dir={checkout.data_dir}"] if checkout.data_dir else []
    snakemake = ["-m", "snakemake", "--snakefile", checkout.code / "Snakefile", "--cores=2"]
    return checkout.python(*snakemake, *data, cold=True)[0] / 60


def tests(checkout):
    pytest = ["-m", "pytest", "--numprocesses=2", "--dist=worksteal"]
    return checkout.python(*pytest, cold=True, folder=checkout.code)[0] / 60


# Each row has a measure, and the number of rounds whose median is taken. The order matters.
SHORT = {
    "The first GPClassifier().fit, s": (first_fit, 3),
    "The first evoprep run --quick, s": (first_quick, 1),
    "evoprep run --quick, s": (lambda checkout: checkout.advise("--quick"), 1),
    "evoprep run, s": (Checkout.advise, 1),
    "evoprep predict, s": (predict, 5),
    "read_table, 60 × 22,000, s": (wide_table, 1),
    "One out-of-bag score, ms": (out_of_bag, 3),
    "The engine on median seeds, µs per individual": (engine, 3),
}
LONG = {"snakemake, minutes": (studies, 1), "The tests, minutes": (tests, 1)}


def write_inputs(folder):
    patients(1000).to_csv(folder / "patients.csv", index=False)
    patients(1000).head(20).to_csv(folder / "new.csv", index=False)
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.normal(size=(60, 22_000)).round(4)).add_prefix("gene_")
    wide.assign(kind=rng.choice(["a", "b"], 60)).to_csv(folder / "wide.csv", index=False)
    config = load_config({})["select"]
    dataset, _ = draw_benchmark(config["synthetic"], seed=0, repeat=0)
    X, y = dataset.rows(dataset.splits[0].train)
    np.savez(folder / "benchmark.npz", standardized(np.ascontiguousarray(X)), y)


def main(data_dir, long):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        git = ["git", "-c", "advice.detachedHead=false"]
        subprocess.run([*git, "clone", "--quiet", PIPELINE, folder / "release"], check=True)
        subprocess.run([*git, "-C", folder / "release", "checkout", "--quiet", RELEASE], check=True)
        checkouts = {
            label: Checkout(code, folder, folder / label / "compiled", data_dir)
            for label, code in {RELEASE: folder / "release", "now": PIPELINE}.items()
        }
        for checkout in checkouts.values():
            compileall.compile_dir(checkout.code / "src", quiet=1)  # as an installation does
        rows = {}
        for row, (measure, rounds) in (SHORT | LONG if long else SHORT).items():
            costs = [{label: measure(c) for label, c in checkouts.items()} for _ in range(rounds)]
            rows[row] = pd.DataFrame(costs).median()
            print(row, rows[row].round(2).to_dict(), file=sys.stderr, flush=True)
    show(pd.DataFrame(rows).T.assign(ratio=lambda costs: costs[RELEASE] / costs["now"]))
