"""The study's own page, which needs none of the three other studies."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from evoprep.core.files import PathLike, parse_csv
from evoprep.report.page import write_page
from evoprep.report.papers import reference_blocks, settings_blocks
from evoprep.studies.suite.beside import side_by_side


def write_suite_page(
    path: PathLike,
    section: PathLike,
    claims: pd.DataFrame,
    papers: Sequence[str],
    config: Mapping[str, Any],
) -> None:
    """``papers`` holds the text of each ``claims.csv`` that the other studies have written."""
    together = pd.concat([claims, *(parse_csv(io.StringIO(text)) for text in papers)])
    write_page(
        path,
        title="How should features be prepared? The papers' claims on many tables",
        sections=[section],
        beside=side_by_side(together),
        closing=[*reference_blocks(["suite"]), *settings_blocks(config)],
    )
