"""A comparison's tidy files. Its ranks, verdicts and report are a function of these."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import pandas as pd

from evoprep.core.cells import spreadsheet_safe
from evoprep.core.files import PathLike, parse_csv

FIT = ["dataset", "method", "classifier", "split"]
_TEXT = [*FIT, "metric", "error", "positive", "reading", "warnings"]


@dataclass(frozen=True)
class Scores:
    scores: pd.DataFrame  # One row for each fit and metric.
    failures: pd.DataFrame  # One row for each fit that failed, or each metric that a fit lacks.
    times: pd.DataFrame  # The CPU seconds of each fit.
    tuned: pd.DataFrame  # The values that a fit took from its grids.
    warnings: pd.DataFrame  # One row for each fit and category of warning.
    datasets: pd.DataFrame  # One row for each table that was fitted.


def safe_frames(results: Scores) -> dict[str, pd.DataFrame]:
    """Return the frames by name, with no text that a spreadsheet would run as a formula."""
    frames = {}
    for name, frame in vars(results).items():
        # Names come from users' files. A fold such as -1 is a number, and stays one.
        text = [c for c in frame if c in _TEXT and c != "split"]
        safe = frame.assign(**spreadsheet_safe(frame[text]))
        if "split" in frame:
            words = pd.to_numeric(frame["split"], errors="coerce").isna()
            safe["split"] = frame["split"].mask(words, spreadsheet_safe(frame[["split"]])["split"])
        frames[name] = safe
    return frames


def read_results(paths: Mapping[str, PathLike]) -> Scores:
    def read(path: PathLike) -> pd.DataFrame:
        return parse_csv(path, dtype=dict.fromkeys(_TEXT, "str"), keep_default_na=False)

    return Scores(*(read(paths[field.name]) for field in fields(Scores)))
