"""The settings that decide a row of a study's results. Rows compare only if theirs agree.

A setting that only chooses which runs are made, such as a number of repeats, is not among them.
"""

from collections.abc import Callable, Mapping
from typing import Any

from evoprep.studies.project.plan import budget, drawing
from evoprep.studies.scale.plan import gp_scenarios
from evoprep.studies.select.plan import SYNTHETIC

Config = Mapping[str, Any]  # A study's section of the config, and the `seed`.
Row = Mapping[str, Any]  # A row's `file`, and those of PARTS that the file has.

PARTS = ("question", "dataset", "scenario", "classifier")


def _taken(config: Config, *keys: str) -> dict[str, Any]:
    return {key: config[key] for key in keys if key in config}


def _scenario(config: Config, name: str) -> Config:
    return next((each for each in config["scenarios"] if each["name"] == name), {})


def _scale(config: Config, row: Row) -> Config:
    settings = _taken(config, "train_fraction")
    if row["file"] == "modern":
        first = gp_scenarios(config)[0]
        return settings | {"the first scenario": _taken(first, "population", "generations")}
    if "scenario" in row:
        return settings | {f"scenarios.{row['scenario']}": _scenario(config, row["scenario"])}
    return settings


def _select(config: Config, row: Row) -> Config:
    data = SYNTHETIC if row["dataset"] == SYNTHETIC else "train_fraction"
    proxy = ["proxy"] * (row["file"] in ("proxy", "sensitivity"))
    return _taken(config, "search", "scoring", "test_trees", data, *proxy)


def _project(config: Config, row: Row) -> Config:
    name = row["dataset"]
    settings = _taken(config, "train_fraction") if name == "pima" else {}
    if drawn := drawing(config, name):
        # All runs share one draw of the table, so their spread says nothing of another draw's.
        settings |= {name: drawn, "the seed that draws the rows": config["seed"]}
    if row["file"] == "baselines":
        return settings | {f"budgets.{name}": _taken(budget(config, name), "n_components")}
    if row["file"] == "variants":
        settings["variants"] = _taken(config["variants"], "validation_fraction")
    sizes = _taken(budget(config, name), "n_components", "population", "generations")
    return settings | _taken(config, "search", "patience") | {f"budgets.{name}": sizes}


def _suite(config: Config, row: Row) -> Config:
    question, effort = config[row["question"]], ("population", "generations")
    own = _taken(question, "max_train_rows", "sizes", "proxy_subsets", *effort)
    if row["question"] == "scaling":
        own[row["classifier"]] = _taken(_scenario(question, row["classifier"]), *effort)
    protocol = {"protocol": "second" if "tuned_repeats" in config else "first"}
    return protocol | _taken(config, "train_fraction", "max_test_rows") | {row["question"]: own}


_SETTINGS: dict[str, Callable[[Config, Row], Config]] = {
    "scale": _scale,
    "select": _select,
    "project": _project,
    "suite": _suite,
}


def differing_settings(study: str, ours: Config, stored: Config, row: Row) -> list[str]:
    """Put in words each setting of a row in which two runs differ."""
    mine, theirs = (_flat(_SETTINGS[study](config, row)) for config in (ours, stored))
    return [
        f"{key} is {mine.get(key, 'not set')}, not {theirs.get(key, 'the default')}"
        for key in mine | theirs
        if mine.get(key) != theirs.get(key)
    ]


def _flat(settings: Config, prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        is_section = isinstance(value, Mapping)
        flat |= _flat(value, f"{prefix}{key}.") if is_section else {prefix + key: value}
    return flat
