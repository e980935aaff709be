"""From the config's ``select`` section to the study's jobs, each with only its own settings."""

from collections.abc import Collection, Mapping
from typing import Any

from evoprep.core.errors import InputError, inside
from evoprep.experiment.jobs import Job
from evoprep.experiment.steps import checked

Settings = Mapping[str, Any]

SYNTHETIC = "synthetic"
PAPER = ("accuracy", "silhouette", "pca_loss")  # A user may add objectives to these.
LABELS = {
    "pca_loss": "PCA loss",
    "min": "size minimised",
    "max": "size maximised",
    "majority": "majority class",
    "all_features": "all features",
    "informative": "informative columns",
    "random_subsets": "random subsets",
    "random_search": "random search",
    "laplacian": "Laplacian score",
    "exact": "exact front",
    "sms_emoa": "SMS-EMOA",
    "nsga2": "NSGA-II",
}
# These files hold the rows of all repeats.
JOINED_FILES = ("runs", "fronts", "convergence", "yardsticks", "proxy", "columns")
# These are too large to be joined, and the report shows those of the first repeat alone.
EXAMPLE_FILES = ("history", "correlations")

_SHARED = ("search", "scoring", "test_trees")
_YARDSTICKS_IN_SEARCHES = 4  # The yardsticks cost about as much as this many searches.


def repeats(config: Settings, datasets: Collection[str]) -> list[str]:
    """Name a job for each repeat of the available ``datasets``, the synthetic one first."""
    if not datasets:
        raise InputError(
            "No source supplied any of select.datasets; set data_dir, or add synthetic."
        )
    n_real = min(config["repeats"], config["real"]["repeats"])
    return [
        f"{dataset}/{repeat}"
        for dataset in sorted(datasets, key=lambda name: name != SYNTHETIC)
        for repeat in range(config["repeats"] if dataset == SYNTHETIC else n_real)
    ]


def _objectives(config: Settings) -> list[Any]:
    with inside("select.objectives"):
        return [checked(entry, "function") for entry in config["objectives"]]


def sweep_points(config: Settings) -> dict[str, Settings]:
    """Return the settings of each sweep's points, by job. A user's objectives join them all."""
    points: dict[str, Settings] = {}
    added = [entry for entry in _objectives(config) if not isinstance(entry, str)]
    for sweep in config["sensitivity"] if SYNTHETIC in config["datasets"] else []:
        for changes in sweep["points"]:
            settings = {key: config[key] for key in (*_SHARED, "repeats", "compare_sizes")}
            for section in ("search", "scoring", "synthetic"):
                settings[section] = {key: changes.get(key, v) for key, v in config[section].items()}
            # Scores of random subsets do not depend on the search.
            if changes.keys() - config["search"].keys():
                settings["proxy"] = config["proxy"]
            name = "_".join(f"{key}-{value}" for key, value in changes.items())
            points[f"sweeps/{sweep['name']}/{name}"] = settings | {
                "objectives": [*sweep["objectives"], *added],
                "sizes": ["min"],
                "inits": sweep["inits"],
                "labels": {"sweep": sweep["name"], "point": describe_point(changes)},
            }
    return points


def describe_point(changes: Settings) -> str:
    return ", ".join(f"{key}: {value}" for key, value in changes.items())


def jobs(config: Settings) -> dict[str, Job]:
    """One job holds a whole repeat, so that its searches and yardsticks share their scores."""
    planned = {name: _job(point) for name, point in sweep_points(config).items()}
    design = {key: config[key] for key in (*_SHARED, "sizes", "yardsticks", "proxy")}
    design["objectives"] = _objectives(config)
    for name in repeats(config, config["datasets"]):
        dataset, repeat = name.split("/")
        settings = design | {"dataset": dataset, "repeat": int(repeat)}
        if dataset == SYNTHETIC:
            planned[name] = _job(settings | {key: config[key] for key in ("inits", "synthetic")})
        else:
            files = f"results/data/clean/{dataset}.csv", f"results/select/splits/{dataset}.npy"
            planned[name] = _job(settings | {"inits": config["real"]["inits"]}, *files)
    return planned


def _job(settings: Settings, *inputs: str) -> Job:
    search, rows = settings["search"], settings.get("synthetic", {}).get("train_rows", 500)
    n_runs = len(settings["sizes"]) * len(settings["inits"]) + _YARDSTICKS_IN_SEARCHES
    n_subsets = settings.get("repeats", 1) * n_runs * search["population"] * search["generations"]
    seconds_each = sum(
        0.0002 if name == "pca_loss" else 0.001 * max(1, rows / 500) ** 2
        for name in settings["objectives"]
    )
    return Job(inputs, settings, n_subsets * seconds_each, engines=["selector"])
