"""What the study's section of the report is computed from. Its prose is in template.html."""

from collections.abc import Collection
from pathlib import Path

import pandas as pd

from evoprep.core.files import PathLike
from evoprep.report.pages import write_section
from evoprep.studies.project import figures, published, tables
from evoprep.studies.project.generators import bayes_rate
from evoprep.studies.project.plan import ELLIPSES, MAIN, RIPLEYS, Config, budget, repeats
from evoprep.studies.project.tidy import TITLES, Frames, repeated, runs_by_dataset


def write(path: PathLike, frames: Frames, config: Config, seed: int) -> None:
    runs = runs_by_dataset(frames, config)
    pima = frames["runs"].query("dataset == 'pima' and repeat == 0").sort_values("population")
    write_section(
        path,
        Path(__file__).with_name("template.html"),
        config=config,
        seed=seed,
        frames=frames,
        runs=runs,
        shown={name: _shown_run(methods[MAIN]) for name, methods in runs.items()},
        histories={name: repeated(frames["history"], config, name) for name in runs},
        by_population=pima[pima["population"].isin(config["pima_populations"])],
        ellipses=[name for name in ELLIPSES if name in runs],
        ripleys=[name for name in RIPLEYS if name in runs],
        smaller=_shortfalls(config, runs),
        bayes_rate=bayes_rate(),
        titles=TITLES,
        published=published,
        figures=figures,
        tables=tables,
    )


def _shown_run(runs: pd.DataFrame) -> pd.Series:
    """Return the run that figures show. Test rows have no say in the choice."""
    return runs.sort_values(["train_accuracy", "length"], ascending=[False, True]).iloc[0]


def _shortfalls(config: Config, datasets: Collection[str]) -> list[str]:
    """List the ways in which this run is smaller than the paper's."""
    smaller = []
    for name, theirs in published.BUDGETS.items():
        ours = {**budget(config, name), "runs": repeats(config, name)}
        ours["population sizes"] = len(config["pima_populations"])
        less = [f"{key} {ours[key]} of {size}" for key, size in theirs.items() if ours[key] < size]
        if name not in datasets and f"{name}_drawn" not in datasets:
            smaller.append(f"no runs on {TITLES[name]}")
        elif less:
            smaller.append(f"on {TITLES[name]}, {' and '.join(less)}")
    if (cycles := config["search"]["cycles"]) < published.CYCLES:
        smaller.append(f"perceptron cycles {cycles} of {published.CYCLES}")
    return smaller
