"""The whole pipeline from nothing, compilation included, at two cores and at one."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.common import SNAKEMAKE, children_seconds, show

# By the last word of a rule's name. The other rules fit baselines, or make tables and claims.
STAGES = {
    "compilation": ["compile"],
    "data": ["download", "clean", "split", "datasets", "problem"],
    "evolution": ["evolve", "variants", "modern", "synthetic", "real", "sweep"],
    "report": ["section", "page"],
}


def stage_of(rule):
    word = rule.split("_")[-1]
    return next((stage for stage, words in STAGES.items() if word in words), "statistics")


def run(folder, cores, options):
    """Return the run's minutes by stage, and each rule's costs."""
    folder.mkdir()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "compiled")}
    start, cpu_start = time.monotonic(), children_seconds()
    with (folder / "snakemake.log").open("w") as log:
        arguments = [*SNAKEMAKE, "--cores", str(cores), *options]
        subprocess.run(arguments, cwd=folder, env=environment, stderr=log, check=True)
    wall, cpu = time.monotonic() - start, children_seconds() - cpu_start
    rules = json.loads((folder / "results/provenance.json").read_text())["rules"]
    rules = pd.DataFrame.from_dict(rules, orient="index").drop(columns=["code", "jobs_measured"])
    # A job's own clock starts after its imports, and runs on while it waits.
    stages = rules[["seconds", "cpu_seconds"]].min(axis=1).groupby(stage_of).sum()
    totals = {"start-up and Snakemake": cpu - stages.sum(), "all CPU": cpu, "wall clock": wall}
    return pd.concat([stages, pd.Series(totals)]) / 60, rules


def main(data_dir, configfile):
    options = ["--configfile", configfile] if configfile else []
    options += ["--config", f"data_dir={data_dir}"] if data_dir else []
    root, minutes = Path(tempfile.mkdtemp(prefix="evoprep-")), {}
    print(f"Running in {root}\n", flush=True)
    for cores in (2, 1):
        minutes[cores], rules = run(root / f"cores-{cores}", cores, options)
    show(pd.DataFrame(minutes).add_prefix("minutes, --cores "))
    show(rules, ".0f")
    print(f"Two cores against one: {minutes[1]['wall clock'] / minutes[2]['wall clock']:.2f}×")
