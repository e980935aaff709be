"""Ordinary classifiers on the study's splits, to show what an accuracy is worth."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
from sklearn import config_context

from evoprep.compare.baselines import BASELINES
from evoprep.compare.evaluation import by_fit, evaluate
from evoprep.core.seeds import derive_seed
from evoprep.datasets.dataset import Dataset


def yardstick_runs(dataset: Dataset, models: Sequence[str], seed: int) -> pd.DataFrame:
    seed_of = partial(derive_seed, seed, "yardstick", dataset.name)
    # A forest would check the same parameters and the same clean table again for each tree.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        scores = [evaluate(dataset, BASELINES[name], partial(seed_of, name)) for name in models]
    return by_fit(pd.concat(scores)).rename(columns={"method": "model", "split": "repeat"})
