"""The whole pipeline from nothing, compilation included, at two cores and at one."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import pandas as pd

from benchmarks.common import SNAKEMAKE, children_seconds, show
from evoprep.core.installation import PIPELINE

RULES = "".join(path.read_text() for path in PIPELINE.glob("workflow/rules/*.smk"))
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


@cache
def import_seconds(rule):
    """Return the CPU time that Python needs to start and import what a rule's script does."""
    script = re.search(rf"(?:rule|checkpoint) {rule}:.*?(scripts/\w+\.py)", RULES, re.DOTALL)[1]
    imports = (PIPELINE / script).read_text().partition("with job(")[0]
    start = children_seconds()
    subprocess.run([sys.executable, "-c", f"import snakemake.iocontainers\n{imports}"], check=True)
    return children_seconds() - start


def run(folder, cores, options):
    """Return a run's wall and CPU seconds."""
    folder.mkdir()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "compiled")}
    start, cpu_start = time.monotonic(), children_seconds()
    with (folder / "snakemake.log").open("w") as log:
        arguments = [*SNAKEMAKE, "--cores", str(cores), *options]
        subprocess.run(arguments, cwd=folder, env=environment, stderr=log, check=True)
    return time.monotonic() - start, children_seconds() - cpu_start


def costs(folder, wall, cpu):
    """Return a run's minutes by stage, and each rule's costs."""
    rules = json.loads((folder / "results/provenance.json").read_text())["rules"]
    rules = pd.DataFrame.from_dict(rules, orient="index").drop(columns=["code", "jobs_measured"])
    rules["import_seconds"] = rules["jobs"] * rules.index.map(import_seconds)
    stages = (rules["cpu_seconds"] - rules["import_seconds"]).clip(0).groupby(stage_of).sum()
    totals = {"start-up and Snakemake": cpu - stages.sum(), "all CPU": cpu, "wall clock": wall}
    return pd.concat([stages, pd.Series(totals)]) / 60, rules


def main(data_dir, configfile):
    options = ["--configfile", configfile] if configfile else []
    options += ["--config", f"data_dir={data_dir}"] if data_dir else []
    root, minutes = Path(tempfile.mkdtemp(prefix="evoprep-")), {}
    print(f"Running in {root}\n", flush=True)
    for cores in (2, 1):
        folder = root / f"cores-{cores}"
        minutes[cores], rules = costs(folder, *run(folder, cores, options))
    show(pd.DataFrame(minutes).add_prefix("minutes, --cores "))
    show(rules, ".0f")
    print(f"Two cores against one: {minutes[1]['wall clock'] / minutes[2]['wall clock']:.2f}×")
