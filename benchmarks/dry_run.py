"""CPU time of a dry run of the default studies, and of studies with many times the jobs.

Usage: python benchmarks/dry_run.py DATA_DIR
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from evoprep.core.config import load_config
from evoprep.core.installation import PIPELINE
from evoprep.data.catalogue import read_catalogue


def snakemake(folder: Path, config: dict, *arguments: str) -> tuple[str, float]:
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    command = ["snakemake", *arguments, "--cores=1", f"--snakefile={PIPELINE / 'Snakefile'}"]
    before = os.times()
    run = subprocess.run(
        [*command, "--configfile=config.yaml"],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    after = os.times()
    return run.stdout, sum(after[2:4]) - sum(before[2:4])


def enlarged(defaults: dict, factor: int) -> dict:
    """Multiply the settings that the number of jobs grows with."""
    scenarios = [
        {**scenario, "name": f"{scenario['name']}x{copy}"}
        for scenario in defaults["scale"]["scenarios"]
        for copy in range(factor)
    ]
    return {
        "scale": {"scenarios": scenarios},
        "select": {"repeats": factor * defaults["select"]["repeats"]},
        "project": {"repeats": factor * defaults["project"]["repeats"]},
    }


def main(data_dir: str) -> None:
    defaults = load_config(PIPELINE, {}, [], read_catalogue())
    data = {"data_dir": str(Path(data_dir).resolve()), "data_sources": [], "missing_data": "fail"}
    with tempfile.TemporaryDirectory() as name:
        snakemake(Path(name), data, "results/datasets.csv")  # so that all jobs are known
        print("factor   jobs  CPU s  ms per job")
        for factor in (1, 10, 40):
            plan, seconds = snakemake(Path(name), data | enlarged(defaults, factor), "--dry-run")
            jobs = int(re.findall(r"^total +(\d+)", plan, re.MULTILINE)[-1])
            print(f"{factor:6} {jobs:6} {seconds:6.1f} {1000 * seconds / jobs:11.1f}")


if __name__ == "__main__":
    main(sys.argv[1])
