"""What `evoprep run` costs on a generated table of 30 columns.

    python benchmarks/tables.py ROWS [OPTIONS OF evoprep run]

Set NUMBA_CACHE_DIR to an empty folder to include the compilation that a new machine needs.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from evoprep.core.jobs import read_usage


def patients(rows: int) -> pd.DataFrame:
    """Five of the columns matter, two of them as a ratio. Their scales differ widely."""
    rng = np.random.default_rng(0)
    labs = rng.normal(size=(rows, 26))
    table = pd.DataFrame(labs * 10.0 ** rng.integers(-2, 3, 26)).add_prefix("lab_").round(4)
    table["age"] = rng.integers(20, 90, rows)
    table["dose"] = rng.gamma(4, 50, rows).round(1)
    table["weight"] = rng.normal(75, 12, rows).round(1)
    table["site"] = rng.choice(["north", "south", "east"], rows)
    risk = table.eval("(age - 55) / 12 - 1.4 * dose / weight") + 1.5 * (table["site"] == "north")
    noise = 0.6 * rng.logistic(size=rows)
    table["outcome"] = np.where(risk + labs[:, 3] + noise > -3.3, "relapse", "well")
    table.loc[rng.random(rows) < 0.03, "weight"] = np.nan
    return table


def main(rows: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        table, out = Path(folder, "patients.csv"), Path(folder, "out")
        patients(int(rows)).to_csv(table, index=False)
        evoprep = [sys.executable, "-c", "from evoprep.cli import main; main()"]
        start = time.monotonic()
        arguments = ["run", str(table), "--target=outcome", f"--out={out}", *options]
        subprocess.run([*evoprep, *arguments], check=True)
        elapsed = time.monotonic() - start
        logs = sorted(out.glob("logs/advise_run/*.log"))
        jobs = pd.DataFrame({str(log.relative_to(out)): read_usage(log)._asdict() for log in logs})
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(jobs.T.round(1))
    print(f"In all: {elapsed:.0f} s, with {usage.ru_utime + usage.ru_stime:.0f} s of CPU time")


if __name__ == "__main__":
    main(*sys.argv[1:])
