"""The study's runs, as tidy frames."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from evoprep.core.correlation import rank_correlation
from evoprep.core.seeds import STORED
from evoprep.estimators.selector.fronts import Formulation
from evoprep.estimators.selector.objectives import OBJECTIVES, Scoring
from evoprep.estimators.selector.pca import standardized
from evoprep.estimators.selector.survival import least_contributor
from evoprep.studies.select.baselines import yardstick_runs
from evoprep.studies.select.repeat import Repeat

logger = logging.getLogger(__name__)


def run_repeat(repeat: Repeat) -> dict[str, pd.DataFrame]:
    """Run every formulation, start and yardstick once, and return ``plan.REPEAT_FILES``."""
    parts = defaultdict(list)
    for ((objective, size), formulation), init in product(
        repeat.formulations().items(), repeat.settings["inits"]
    ):
        logger.info("Searching for %s with size %s from the %s start", objective, size, init)
        keys = {"dataset": repeat.dataset, "objective": objective, "size": size, "init": init}
        for name, frame in _run_frames(repeat, formulation, repeat.run(objective, size, init)):
            parts[name].append(keyed(frame, **keys, repeat=repeat.number))
    frames = {name: pd.concat(each, ignore_index=True) for name, each in parts.items()}
    for name, frame in {
        "yardsticks": yardstick_runs(repeat),
        "proxy": proxy_scores(repeat),
        "columns": repeat.columns,
    }.items():
        frames[name] = keyed(frame, dataset=repeat.dataset, repeat=repeat.number)
    correlations = repeat.X.T @ repeat.X / len(repeat.X)
    return frames | {
        "correlations": pd.DataFrame(correlations.round(4)),
        "training": repeat.training,
    }


def keyed(frame: pd.DataFrame, **keys: Any) -> pd.DataFrame:
    return frame.assign(**keys)[[*keys, *frame.columns]]


def _run_frames(
    repeat: Repeat, formulation: Formulation, history: pd.DataFrame
) -> Iterator[tuple[str, pd.DataFrame]]:
    front = formulation.front(history)
    generations = np.arange(repeat.search.generations + 1)
    ends = history["generation"].searchsorted(generations, side="right")
    volumes = [formulation.hypervolume(history[:end]) for end in ends]
    summary = {"hypervolume": volumes[-1], "n_evaluations": len(history), "n_on_front": len(front)}
    yield "runs", pd.DataFrame([summary]).assign(seed=STORED + repeat.seed)
    yield "fronts", repeat.tested(front)
    yield "convergence", pd.DataFrame({"generation": generations, "hypervolume": volumes})
    # Bit i of a mask stands for feature i; as lists, the histories would be five times as large.
    masks = [hex(sum(1 << feature for feature in features)) for features in history["features"]]
    yield "history", history.drop(columns="features").assign(mask=masks)


def proxy_scores(repeat: Repeat) -> pd.DataFrame:
    """Score the same random subsets by every objective, and by test accuracy."""
    sizes = np.full(repeat.settings["proxy"]["subsets"], repeat.settings["proxy"]["size"])
    subsets = repeat.random_subsets(sizes, "proxy")
    frames = [
        keyed(repeat.tested(repeat.table(subsets, name)), objective=name)
        for name in repeat.objectives
    ]
    return pd.concat(frames, ignore_index=True)


def proxy_correlation(objective: str, subsets: pd.DataFrame) -> float:
    """Return the rank correlation of a better score with test accuracy."""
    return rank_correlation(-OBJECTIVES[objective].cost(subsets["score"]), subsets["test_accuracy"])


def compile_objectives() -> None:
    """Put their machine code on disk, so that many jobs starting together need not each do it."""
    X, y = standardized(np.eye(8)), np.arange(8) % 2
    for objective in OBJECTIVES.values():
        objective(X, y, Scoring(), seed=0).score(np.arange(2))
    least_contributor(np.eye(2))
