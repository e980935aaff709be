"""The whole pipeline from nothing, compilation included, at two cores and at one."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.common import SNAKEMAKE, children_seconds, show


def run(folder, cores, options):
    """Return a run's wall and CPU seconds."""
    folder.mkdir()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "compiled")}
    start, cpu_start = time.monotonic(), children_seconds()
    with (folder / "snakemake.log").open("w") as log:
        arguments = [*SNAKEMAKE, "--cores", str(cores), *options]
        subprocess.run(arguments, cwd=folder, env=environment, stderr=log, check=True)
    return time.monotonic() - start, children_seconds() - cpu_start


def costs(folder):
    rules = json.loads((folder / "results/provenance.json").read_text())["rules"]
    return pd.DataFrame.from_dict(rules, orient="index").drop(columns=["code", "jobs_measured"])


def main(data_dir, configfile):
    options = ["--configfile", configfile] if configfile else []
    options += ["--config", f"data_dir={data_dir}"] if data_dir else []
    root, minutes = Path(tempfile.mkdtemp(prefix="evoprep-")), {}
    print(f"Running in {root}\n", flush=True)
    for cores in (2, 1):
        folder = root / f"cores-{cores}"
        minutes[cores] = pd.Series(run(folder, cores, options), ["wall clock", "CPU"]) / 60
    show(pd.DataFrame(minutes).add_prefix("minutes, --cores "))
    show(costs(folder), ".0f")
    print(f"Two cores against one: {minutes[1]['wall clock'] / minutes[2]['wall clock']:.2f}×")
