"""The study's jobs: one for each table and scenario, and one for each table and addition."""

from collections.abc import Mapping, Sequence
from typing import Any

from evoprep.datasets.catalogue import read_catalogue
from evoprep.experiment.jobs import Job

# These guess at a job's time. The paper's GP evaluates each node of each formula on each row.
_SECONDS_PER_NODE_AND_ROW = 6e-10
_MODERN_SLOWNESS = 30
_YARDSTICK_SECONDS = 0.2


def job_names(config: Mapping[str, Any], datasets: Sequence[str]) -> dict[str, list[str]]:
    """Return the jobs behind each file of runs that the config asks for, in the file's order."""
    names = {"runs": [f"{name}/{s['name']}" for s in config["scenarios"] for name in datasets]}
    additions = {
        "variants": config["fixed_splits"] or config["scale_first"],
        "modern": config["modern_repeats"],
        "yardsticks": config["yardsticks"],
    }
    for kind in filter(additions.get, additions):
        names[kind] = [f"{kind}/{name}" for name in datasets]
    return names


def jobs(config: Mapping[str, Any]) -> dict[str, Job]:
    """Return every job that ``job_names`` can name."""
    return {
        name: job
        for dataset in config["datasets"]
        for name, job in _jobs_on(dataset, config).items()
    }


def _jobs_on(dataset: str, config: Mapping[str, Any]) -> dict[str, Job]:
    files = [f"results/data/clean/{dataset}.csv", f"results/scale/splits/{dataset}.npy"]
    repeats, first = config["repeats"], config["scenarios"][0]

    def search(kind: str, scenario: Mapping[str, Any], work: int, **more: Any) -> Job:
        """``work`` is each method's, counted in runs of the paper's GP."""
        settings = {"dataset": dataset, "kind": kind, "methods": config["methods"]}
        nodes = scenario["population"] * scenario["generations"] * scenario.get("max_length", 13)
        one_run = _SECONDS_PER_NODE_AND_ROW * nodes * read_catalogue()[dataset].rows
        seconds = one_run * work * len(config["methods"])
        engines = ["modern" if kind == "modern" else "paper"]
        return Job(files, settings | {"scenario": scenario} | more, seconds, engines=engines)

    planned = {f"{dataset}/{s['name']}": search("runs", s, repeats) for s in config["scenarios"]}

    fixed = min(config["fixed_splits"], repeats)
    variants = {"fixed_splits": fixed, "scale_first": config["scale_first"]}
    planned[f"variants/{dataset}"] = search("variants", first, repeats * (fixed + 1), **variants)

    budget = {key: first[key] for key in ("population", "generations")}
    count = min(config["modern_repeats"], repeats)
    planned[f"modern/{dataset}"] = search("modern", budget, _MODERN_SLOWNESS * count, repeats=count)

    settings = {"dataset": dataset, "kind": "yardsticks", "models": config["yardsticks"]}
    planned[f"yardsticks/{dataset}"] = Job(files, settings, _YARDSTICK_SECONDS * repeats)
    return planned
