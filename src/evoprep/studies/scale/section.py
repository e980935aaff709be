"""What the template of the study's section is given."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evoprep.core.files import PathLike
from evoprep.core.seeds import derive_seed
from evoprep.estimators.classifier.paper import CONSTANT_RANGE
from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.estimators.standardizer import Standardizer
from evoprep.report.pages import write_section
from evoprep.studies.scale import (
    audit,
    explanations,
    figures,
    paper_tables,
    published,
    scores,
    simulated_papers,
    tables,
)
from evoprep.studies.scale.claims import ByRepeat
from evoprep.studies.scale.collect import COLUMNS

_MODULES = audit, explanations, figures, paper_tables, published, scores, simulated_papers, tables

Frames = Mapping[str, pd.DataFrame]


def write(path: PathLike, frames: Frames, config: Mapping[str, Any], seed: int) -> None:
    """Write the section from the tidy files, the paper's tables and the clean data sets."""
    paper = published.Published.of(**_within("published", frames))
    data = _within("data", frames)
    # An addition that the config switches off has no file, and so no rows.
    tidy = {name: pd.DataFrame(columns=columns) for name, columns in COLUMNS.items()} | {**frames}
    write_section(
        path,
        Path(__file__).with_name("template.html"),
        **{module.__name__.rpartition(".")[2]: module for module in _MODULES},
        **{name: frame for name, frame in tidy.items() if "/" not in name},
        config=config,
        paper=paper,
        data=data,
        smaller=_smaller_than_paper(config, list(data), paper),
        changed=_changed_scenarios(config["scenarios"], paper),
        ranges=feature_ranges(data, config["methods"]),
        luck_seed=derive_seed(seed, "luck"),
        linear_methods=[name for name, method in METHODS.items() if not method.squared],
        isna=pd.isna,
        ByRepeat=ByRepeat,
        CONSTANT_RANGE=CONSTANT_RANGE,
        CONTROL=CONTROL,
    )


def _within(folder: str, frames: Frames) -> dict[str, pd.DataFrame]:
    return {Path(name).name: frames[name] for name in frames if name.startswith(f"{folder}/")}


def _smaller_than_paper(
    config: Mapping[str, Any], datasets: Sequence[str], paper: published.Published
) -> list[str]:
    """Return phrases such as "3 of 10 tables", for all of which the paper has more."""
    parts = {
        "tables": (datasets, paper.datasets.index),
        "methods": (config["methods"], published.PAPER_METHODS),
        "scenarios": ([each["name"] for each in config["scenarios"]], paper.budgets.index),
        "repeats": (range(config["repeats"]), range(published.REPEATS)),
    }
    sizes = {what: (len({*ours} & {*full}), len(full)) for what, (ours, full) in parts.items()}
    return [f"{ours} of {full} {what}" for what, (ours, full) in sizes.items() if ours < full]


def _changed_scenarios(
    scenarios: Sequence[Mapping[str, Any]], paper: published.Published
) -> list[str]:
    """Return the names of the paper's scenarios to which the config gives other settings."""
    ours = {scenario["name"]: paper_tables.all_settings(scenario) for scenario in scenarios}
    budgets = paper.budgets.to_dict("index").items()
    return [
        name for name, b in budgets if name in ours and ours[name] != paper_tables.all_settings(b)
    ]


def feature_ranges(data: Frames, methods: Sequence[str]) -> pd.DataFrame:
    """Return the range of every feature that varies, under each method."""
    rows = []
    for table in data.values():
        X = table.drop(columns="class").to_numpy(float)
        for method in methods:
            spans = np.ptp(Standardizer(method).fit_transform(X), axis=0)
            rows += [(method, span) for span in spans[spans > 0]]
    return pd.DataFrame(rows, columns=["method", "range"])
