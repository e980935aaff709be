"""The study's runs, as tidy frames."""

import json
import logging
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset
from evoprep.estimators.projection.fitting import AUTO_CANDIDATES, fit_projection
from evoprep.estimators.projection.settings import FITNESSES, Settings
from evoprep.studies.project.datasets import error_mask, rows_of
from evoprep.studies.project.plan import SWAPPED

_log = logging.getLogger(__name__)


def run_batch(
    dataset: Dataset,
    variant: str,
    runs: Sequence[Mapping[str, int]],
    settings: Mapping[str, Any],
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one row per run, and one per generation of each run.

    A run is that of ``GPProjection``, but the best of every generation is scored as well.
    """
    outcomes, histories = [], []
    for run in runs:
        population, repeat = run["population"], run["repeat"]
        keys = {
            "dataset": dataset.name,
            "variant": variant,
            "population": population,
            "repeat": repeat,
        }
        _log.info("starting %s", keys)
        training, test = rows_of(dataset, repeat)
        if variant == SWAPPED:
            training, test = test, training
        # A variant has the seed of the main run that it is compared with.
        run_seed = derive_seed(seed, "project", dataset.name, population, repeat)
        evolution = fit_projection(
            *training, Settings(population_size=population, **settings), run_seed
        )
        # Test rows are looked at only here, after the search has ended.
        accuracies = {
            model: {
                f"{part}_accuracy": float(np.mean(model.predict(X) == y))
                for part, (X, y) in (("train", training), ("test", test))
            }
            for model in set(evolution.champions)
        }
        histories += [
            keys | entry | accuracies[champion]
            for entry, champion in zip(evolution.history, evolution.champions, strict=True)
        ]
        model = evolution.model
        outcomes.append(
            {
                **keys,
                **accuracies[model],
                "n_components": len(model.trees),
                "generations": len(evolution.history) - 1,
                "stopped": evolution.stopped,
                "length": model.length,
                "formulas": "; ".join(model.formulas(list(dataset.X))),
                "seed": run_seed,
                "test_errors": error_mask(model.predict(test[0]) != test[1]),
                "model": json.dumps(model.to_dict(), separators=(",", ":")),
            }
        )
    return pd.DataFrame(outcomes), pd.DataFrame(histories)


def compile_search() -> None:
    """Run the smallest searches that put all of the study's machine code on disk."""
    X, y = np.array([[0.0], [1.0]]), np.array([0, 1])
    for fitness, size in product(FITNESSES, AUTO_CANDIDATES):
        fit_projection(X, y, Settings(size, 2, generations=1, fitness=fitness), seed=0)
