"""Which runs a config asks for, and how they are cut into jobs."""

from collections.abc import Iterator, Mapping
from typing import Any

from evoprep.core.errors import inside
from evoprep.experiment.jobs import Job, pack
from evoprep.experiment.steps import Step, checked

Config = Mapping[str, Any]  # The config's `project` section.
Run = tuple[int, int]  # A population's size, and the number of a repeat.

PROBLEM = "results/project/problems/{dataset}.csv"
FITS = "results/project/jobs/{job}/fits.parquet"

MAIN = "main"
SWAPPED = "swapped"  # Ripley's larger file trains, as the paper states the sizes.
ELLIPSES = ("ellipse", "ellipse_rt")
RIPLEYS = ("ripley", "ripley_drawn")
# These options train a classifier on the main runs' projections. The others change the search.
CLASSIFIERS = {"forest": "forest", "svm": "svm", "network": "mlp"}
# The guess at a run's time is high for many runs, so the jobs are planned long.
_JOB_SECONDS = 90


def budget(config: Config, dataset: str) -> Config:
    return config["budgets"]["ripley" if dataset in RIPLEYS else dataset]


def drawing(config: Config, dataset: str) -> Config:
    """Return how a data set is drawn, or nothing for one that is read."""
    if dataset in ELLIPSES:
        return config["ellipses"]
    return config["ripley_drawn"] if dataset == "ripley_drawn" else {}


def repeats(config: Config, dataset: str) -> int:
    return min(config["repeats"], budget(config, dataset).get("runs", config["repeats"]))


def added_fitnesses(config: Config) -> dict[str, Step]:
    return {entry["name"]: entry for entry in config["fitness"] if not isinstance(entry, str)}


def jobs(config: Config, dataset: str) -> dict[str, Job]:
    """Return a data set's jobs, in the order of their rows in the tidy files."""
    population = budget(config, dataset)["population"]
    runs = [(population, repeat) for repeat in range(repeats(config, dataset))]
    other_sizes = set(config["pima_populations"] if dataset == "pima" else ()) - {population}
    main_runs = runs + [(size, 0) for size in sorted(other_sizes)]
    option_runs = runs[: config["variants"]["repeats"]]
    # The ellipses have no noise, so they leave the options nothing to improve on.
    options = [] if dataset in ELLIPSES else config["variants"]["options"]

    found = dict(_searches(config, dataset, MAIN, main_runs))
    main_fits = [FITS.format(job=name) for name in found]
    for name in added_fitnesses(config):
        found.update(_searches(config, dataset, name, main_runs))
    for option in options:
        if option not in CLASSIFIERS and (option != SWAPPED or dataset in RIPLEYS):
            found.update(_searches(config, dataset, option, option_runs))
    problem = PROBLEM.format(dataset=dataset)
    if classifiers := [option for option in options if option in CLASSIFIERS]:
        settings = {"dataset": dataset, "classifiers": classifiers, "runs": option_runs}
        seconds = len(option_runs) / 2
        found[f"{dataset}/afterwards"] = Job([problem, *main_fits], settings, seconds)
    if baselines := config["baselines"]:
        size = budget(config, dataset)["n_components"]
        settings = {"dataset": dataset, "baselines": baselines, "n_components": size}
        found[f"{dataset}/baselines"] = Job([problem], settings, config["repeats"] / 2)
    return found


def _searches(
    config: Config, dataset: str, variant: str, runs: list[Run]
) -> Iterator[tuple[str, Job]]:
    sizes, search = budget(config, dataset), config["search"]
    rows = drawing(config, dataset).get("train_rows", 600)
    steps = (sizes["generations"] + 1) * rows * (sizes["n_components"] + 1)
    # A run that does not stop early takes this long for each member of its population.
    seconds = 4e-11 * steps * (search["cycles"] + 50) * {"auto": 5, SWAPPED: 3}.get(variant, 1)
    if variant in added_fitnesses(config):
        seconds = 2e-3 * (sizes["generations"] + 1)
    parameters = _parameters(config, dataset, variant)
    batches = pack(runs, [seconds * size for size, _ in runs], _JOB_SECONDS)
    for number, batch in enumerate(batches):
        settings = {"dataset": dataset, "variant": variant, "runs": batch, "search": parameters}
        populations = [size for size, _ in batch]
        # Beside the libraries, a job holds two generations of trees at 16 bytes a node.
        megabytes = 500 + 32e-6 * max(populations) * sizes["n_components"] * search["max_length"]
        inputs = [PROBLEM.format(dataset=dataset)]
        job = Job(inputs, settings, seconds * sum(populations), megabytes, ["projection"])
        yield f"{dataset}/{variant}/{number}", job


def _parameters(config: Config, dataset: str, variant: str) -> dict[str, Any]:
    """Return the parameters of ``GPProjection`` that a variant's runs on a data set share."""
    breeding = dict(config["search"])
    search = {key: breeding.pop(key) for key in ("functions", "cycles", "max_length")}
    sizes = {key: budget(config, dataset)[key] for key in ("n_components", "generations")}
    changes: dict[str, dict[str, Any]] = {
        "auto": {"n_components": "auto"},
        "validation": {"validation_fraction": config["variants"]["validation_fraction"]},
        "fisher": {"fitness": "fisher"},
    }
    if entry := added_fitnesses(config).get(variant):
        with inside("project.fitness"):
            changes[variant] = changes["validation"] | {"fitness": checked(entry, "classifier")}
    shared = {**search, **sizes, "breeding": breeding, "patience": config["patience"]}
    return shared | changes.get(variant, {})
