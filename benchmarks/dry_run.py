"""CPU time of a dry run of the default studies, and of studies with many times the jobs."""

import re
import subprocess
import tempfile
from pathlib import Path

import yaml

from benchmarks.common import CONFIG, SNAKEMAKE, children_seconds


def snakemake(folder: Path, config: dict, *arguments: str) -> tuple[str, float]:
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    command = [*SNAKEMAKE, *arguments, "--cores=1"]
    before = children_seconds()
    run = subprocess.run(
        [*command, "--configfile=config.yaml"],
        cwd=folder,
        capture_output=True,
        text=True,
        check=True,
    )
    return run.stdout, children_seconds() - before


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


def main(data_dir: str | None) -> None:
    data = {"data_dir": data_dir}
    with tempfile.TemporaryDirectory() as name:
        snakemake(Path(name), data, "results/datasets.csv")  # leaves out what is missing
        print("| Size | Jobs | CPU seconds |\n|---|---|---|")
        for factor in (1, 10, 40):
            plan, seconds = snakemake(Path(name), data | enlarged(CONFIG, factor), "--dry-run")
            jobs = int(re.findall(r"^total +(\d+)", plan, re.MULTILINE)[-1])
            print(f"| {factor}× | {jobs} | {seconds:.1f} |")
