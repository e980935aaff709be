"""The study's jobs: one for each table and scenario, and one for each table and addition."""

from collections.abc import Mapping, Sequence
from typing import Any

from evoprep.core.errors import inside
from evoprep.datasets.catalogue import read_catalogue
from evoprep.experiment.jobs import Job
from evoprep.experiment.steps import checked, name_of
from evoprep.studies.statements import SEVEN

Config = Mapping[str, Any]  # The config's `scale` section, or one of its scenarios.

# These guess at a job's time. The paper's GP evaluates each node of each formula on each row.
_SECONDS_PER_NODE_AND_ROW = 6e-10
_MODERN_SLOWNESS = 30
_YARDSTICK_SECONDS = 0.2
_SECONDS_OF_ANY_CLASSIFIER = 5


def gp_scenarios(config: Config) -> list[Config]:
    """Return the scenarios that run the paper's GP, and not a classifier that the user added."""
    return [scenario for scenario in config["scenarios"] if "classifier" not in scenario]


def added_classifiers(config: Config) -> list[str]:
    return [scenario["name"] for scenario in config["scenarios"] if "classifier" in scenario]


def added_methods(config: Config) -> list[str]:
    return [name for name in map(name_of, config["methods"]) if name not in SEVEN]


def job_names(config: Config, datasets: Sequence[str]) -> dict[str, list[str]]:
    """Return the jobs behind each file of runs that the config asks for, in the file's order."""
    names = {"runs": [f"{name}/{s['name']}" for s in config["scenarios"] for name in datasets]}
    varies = config["fixed_splits"] or config["scale_first"]
    additions = {
        "variants": varies and gp_scenarios(config) and _own_methods(config),
        "modern": config["modern_repeats"] and gp_scenarios(config),
        "yardsticks": config["yardsticks"],
    }
    for kind in filter(additions.get, additions):
        names[kind] = [f"{kind}/{name}" for name in datasets]
    return names


def jobs(config: Config) -> dict[str, Job]:
    """Return every job that ``job_names`` can name. This imports and checks the user's code."""
    with inside("scale.methods"):
        methods = [checked(entry, "transformer") for entry in config["methods"]]
    config = {**config, "methods": methods, "scenarios": list(map(_checked, config["scenarios"]))}
    return {
        name: job
        for dataset in config["datasets"]
        for name, job in _jobs_on(dataset, config).items()
    }


def _own_methods(config: Config) -> list[str]:
    return [entry for entry in config["methods"] if isinstance(entry, str)]


def _checked(scenario: Config) -> Config:
    if "classifier" not in scenario:
        return scenario
    *first, last = scenario["classifier"]
    with inside(f"the scenario {scenario['name']!r}"):
        steps = [*(checked(step, "transformer") for step in first), checked(last, "classifier")]
    return {**scenario, "classifier": steps}


def _jobs_on(dataset: str, config: Config) -> dict[str, Job]:
    files = [f"results/data/clean/{dataset}.csv", f"results/scale/splits/{dataset}.npy"]
    repeats = config["repeats"]

    def search(kind: str, scenario: Config, work: int, **more: Any) -> Job:
        """``work`` is each method's, counted in runs of the scenario."""
        settings = {"dataset": dataset, "kind": kind, "methods": config["methods"]}
        settings |= {"scenario": scenario, **more}
        work *= len(settings["methods"])
        if "classifier" in scenario:
            return Job(files, settings, _SECONDS_OF_ANY_CLASSIFIER * work)
        nodes = scenario["population"] * scenario["generations"] * scenario.get("max_length", 13)
        one_run = _SECONDS_PER_NODE_AND_ROW * nodes * read_catalogue()[dataset].rows
        return Job(files, settings, one_run * work, engines=[] if kind == "modern" else ["paper"])

    planned = {f"{dataset}/{s['name']}": search("runs", s, repeats) for s in config["scenarios"]}

    for first in gp_scenarios(config)[:1]:
        # The variants ask what made the published ranking, so an added method has no part in them.
        fixed = min(config["fixed_splits"], repeats)
        variants = {"fixed_splits": fixed, "scale_first": config["scale_first"]}
        planned[f"variants/{dataset}"] = search(
            "variants", first, repeats * (fixed + 1), methods=_own_methods(config), **variants
        )
        budget = {key: first[key] for key in ("population", "generations")}
        n = min(config["modern_repeats"], repeats)
        planned[f"modern/{dataset}"] = search("modern", budget, _MODERN_SLOWNESS * n, repeats=n)

    settings = {"dataset": dataset, "kind": "yardsticks", "models": config["yardsticks"]}
    planned[f"yardsticks/{dataset}"] = Job(files, settings, _YARDSTICK_SECONDS * repeats)
    return planned
