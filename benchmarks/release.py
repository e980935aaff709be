"""What a user waits for, in this checkout and in the latest release, which git supplies.

Both run in new processes with the same installed packages, in alternation.
"""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from benchmarks.common import children_seconds, show
from benchmarks.tables import patients
from evoprep.core.installation import PIPELINE
from evoprep.datasets.suite import read_suite

RELEASE = "668f4b0"
EVOPREP = ["-c", "from evoprep.cli import main; main()"]
FIRST_FIT = """
from sklearn.datasets import load_breast_cancer
from evoprep import GPClassifier
GPClassifier(random_state=0).fit(*load_breast_cancer(return_X_y=True))
"""


@dataclass(frozen=True)
class Checkout:
    code: Path
    inputs: Path
    compiled: Path
    data_dir: str | None

    def python(self, *arguments, cold=False):
        """Return the CPU seconds of a new Python process and its children."""
        paths = os.pathsep.join([str(self.code / "src"), str(self.code)])
        threads = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
        with tempfile.TemporaryDirectory() as empty:
            cache = Path(empty, "compiled") if cold else self.compiled
            variables = os.environ | threads | {"PYTHONPATH": paths, "NUMBA_CACHE_DIR": str(cache)}
            start = children_seconds()
            run = subprocess.run(
                [sys.executable, *arguments],
                cwd=empty,
                env=variables,
                capture_output=True,
                text=True,
            )
        if run.returncode:
            sys.exit(f"In {self.code}:\n{run.stdout[-2000:]}{run.stderr[-2000:]}")
        return children_seconds() - start

    def advise(self, *options):
        table = self.inputs / "patients.csv"
        return self.python(*EVOPREP, "run", table, "--target=outcome", "--cores=2", *options)


def first_fit(checkout):
    return checkout.python("-c", FIRST_FIT, cold=True)


def first_quick(checkout):
    """Fill the checkout's empty cache, and save the model that `predict` takes."""
    return checkout.advise("--quick", f"--out={checkout.compiled.parent / 'advice'}")


def predict(checkout):
    model = checkout.compiled.parent / "advice/model.json"
    return checkout.python(*EVOPREP, "predict", model, checkout.inputs / "new.csv")


def studies(checkout, *targets, **config):
    path = checkout.inputs / "config.json"
    path.write_text(json.dumps(config | {"data_dir": checkout.data_dir}))
    snakemake = ["-m", "snakemake", "--snakefile", checkout.code / "Snakefile", "--cores=2"]
    return checkout.python(*snakemake, *targets, "--configfile", path, cold=True) / 60


def suite(checkout):
    """Run each checkout's own protocol on every seventh table, since all would take hours."""
    return studies(checkout, "suite", suite={"datasets": sorted(read_suite().tables)[::7]})


# Each row has a measure, and the number of rounds whose median is taken. The order matters.
SHORT = {
    "The first GPClassifier().fit, s": (first_fit, 3),
    "The first evoprep run --quick, s": (first_quick, 1),
    "evoprep run --quick, s": (lambda checkout: checkout.advise("--quick"), 1),
    "evoprep run, s": (Checkout.advise, 1),
    "evoprep predict, s": (predict, 5),
}
LONG = {"snakemake, minutes": (studies, 1), "snakemake suite, minutes": (suite, 1)}


def write_inputs(folder):
    patients(1000).to_csv(folder / "patients.csv", index=False)
    patients(1000).head(20).to_csv(folder / "new.csv", index=False)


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
