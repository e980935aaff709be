"""From the jobs' fits to the study's tidy files."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from evoprep.core.files import read_csv
from evoprep.experiment.fits import read_fits
from evoprep.studies.select.describe import RUN, gathered
from evoprep.studies.select.plan import EXAMPLE_FILES, Settings
from evoprep.studies.select.scores import proxy_correlations

_SUBSET = ["features", "n_features", "score", "test_accuracy"]
_COLUMNS = {
    "runs": [*RUN, "hypervolume", "n_evaluations", "n_on_front", "seed"],
    "fronts": [*RUN, *_SUBSET],
    "convergence": [*RUN, "generation", "hypervolume"],
    "yardsticks": ["dataset", "repeat", "method", "objective", "size", "hypervolume", *_SUBSET],
    "proxy": ["dataset", "repeat", "objective", *_SUBSET],
}
_POINT = ["sweep", "point", "repeat", "objective"]
_SWEPT = [
    *(*_POINT, "init", "hypervolume", "limit", "n_features", "n_structured_noise"),
    *("test_accuracy", "informative_accuracy", "majority_accuracy", "best_size", "best_accuracy"),
]


def score(files: Mapping[str, Any], config: Settings) -> dict[str, pd.DataFrame]:
    """Join the jobs' rows. The last column, ``study``, names the repeat or sweep of a row."""
    fits = read_fits(*files["searches"])
    frames = {name: gathered(fits, name, columns) for name, columns in _COLUMNS.items()}
    frames["columns"] = read_csv(*files["columns"])
    frames = {name: frame.assign(study=frame["repeat"]) for name, frame in frames.items()}
    if files.get("sweeps"):
        swept = read_fits(*files["sweeps"])
        correlations = proxy_correlations(gathered(swept, "proxy", [*_POINT, *_SUBSET]), _POINT)
        rows = gathered(swept, "sensitivity", _SWEPT).join(correlations, on=_POINT)
        frames["sensitivity"] = rows.assign(study=rows["sweep"])
    return frames | {name: read_csv(files[name]) for name in EXAMPLE_FILES}
