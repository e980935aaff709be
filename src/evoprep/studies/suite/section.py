"""The study's section of the report, and its own page, which needs none of the other studies."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evoprep.core.files import PathLike, parse_csv, read_csv, write_text
from evoprep.report.overview import side_by_side
from evoprep.report.pages import write_page, write_section
from evoprep.report.papers import cited
from evoprep.report.references import write_references
from evoprep.studies.suite import figures, labels, origins, tables
from evoprep.studies.suite.claims import findings
from evoprep.studies.suite.grids import Grids
from evoprep.studies.suite.rules import settings, summary

_HERE = Path(__file__).parent


def write(
    path: PathLike, frames: Mapping[str, pd.DataFrame], config: Mapping[str, Any], seed: int
) -> None:
    """Write the section from the study's tidy files and verdicts."""
    grids = Grids.of(frames, config)
    write_section(
        path,
        _HERE / "template.html",
        frames=frames,
        config=config,
        grids=grids,
        questions=settings(grids),
        noise=tables.noise(findings(grids)),
        figures=figures,
        labels=labels,
        origins=origins,
        tables=tables,
    )


def write_own_page(
    inputs: Mapping[str, PathLike],
    outputs: Mapping[str, PathLike],
    papers: Sequence[str],
    config: Mapping[str, Any],
) -> None:
    """Write the ``page``, ``references`` and ``summary``. ``config`` has ``seed`` and ``suite``.

    ``inputs`` names the ``scores``, ``datasets``, ``claims`` and ``section``. ``papers`` holds the
    text of each ``claims.csv`` that the other studies have written.
    """
    frames = {name: read_csv(inputs[name]) for name in ("scores", "datasets", "claims")}
    claims = pd.concat([frames["claims"], *(parse_csv(io.StringIO(text)) for text in papers)])
    works = cited(["suite"])
    write_text(summary(Grids.of(frames, config["suite"])), outputs["summary"])
    write_references(outputs["references"], works, frames["datasets"])
    context = {"side_by_side": side_by_side(claims), "works": works, "config": config}
    write_page(outputs["page"], _HERE / "page.html", [inputs["section"]], **context)
