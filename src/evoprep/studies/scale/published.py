"""What Al Shorman et al. (2018) printed. resources/README.md describes the files."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from evoprep.studies.tidy import Frames

# These are the paper's names for its seven methods, in its order.
PAPER_METHODS = {
    "maximum": "Maximum linear",
    "manhattan": "Manhattan",
    "minmax": "Min-Max",
    "peldschus": "Peldschus nonlinear",
    "vector": "Vector",
    "zscore": "Z-score",
    "original": "Original",
}
_DATASET_NAMES = {"ilpd": "ILPD", "monks": "MONK"}
REPEATS = 30
TRAIN_FRACTION = 0.65
# These are the numbers of each scenario's accuracy table and rank table.
TABLE_NUMBERS = {"I": (4, 5), "II": (6, 7), "III": (8, 9)}
# This is the paper's Table 3, under the names of our settings.
SETTINGS = {
    "functions": "17 functions",
    "max_length": "15",
    "max_depth": "15",
    "tournament_size": "5",
    "mutation_rate": "0.15",
    "elites": "1",
    "internal_point_rate": "0.9",
}


def dataset_name(key: str) -> str:
    return _DATASET_NAMES.get(key, key.replace("_", " ").title())


@dataclass(frozen=True)
class Published:
    datasets: pd.DataFrame
    accuracy: pd.DataFrame
    ranks: pd.DataFrame

    @classmethod
    def among(cls, frames: Frames) -> Self:
        return cls.of(*(frames[f"published/{name}"] for name in ("datasets", "accuracy", "ranks")))

    @classmethod
    def of(cls, datasets: pd.DataFrame, accuracy: pd.DataFrame, ranks: pd.DataFrame) -> Self:
        return cls(datasets.set_index("dataset"), accuracy, ranks)

    @property
    def majority_rates(self) -> pd.Series:
        # Two counts of the majority are misprinted, so this uses those of the minority.
        return 1 - self.datasets["minority"] / self.datasets["rows"]

    @property
    def budgets(self) -> pd.DataFrame:
        """Each scenario's ``population`` and ``generations``."""
        return self.accuracy.groupby("scenario")[["population", "generations"]].first()
