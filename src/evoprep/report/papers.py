"""The papers' report: the studies' verdicts in one table, and their sections on one page."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from evoprep.core.files import PathLike, read_csv, write_csv
from evoprep.report.layout import TEMPLATES
from evoprep.report.overview import added_outcomes, headlines, side_by_side, tally
from evoprep.report.pages import write_page
from evoprep.report.references import write_references
from evoprep.report.tables import joined, titled

_PAPERS = {"scale": "alshorman2018", "select": "cherpitel2026", "project": "estebanez2005"}
_METHODS = ("friedman1937", "wilcoxon1945", "holm1979", "nadeau2003", "demsar2006", "owen2018")
_SOURCES = {"dataset": "Data set", "source": "Source", "rows": "Rows", "features": "Features"}


def cited(studies: Sequence[str]) -> list[str]:
    """Return the keys of the works that these studies rest on."""
    papers = [key for study, key in _PAPERS.items() if {study, "suite"} & {*studies}]
    return [*papers, *_METHODS]


def write_papers_report(
    inputs: Mapping[str, Any],
    outputs: Mapping[str, PathLike],
    records: Mapping[str, Mapping[str, Any]],
    stored: str | None = None,
) -> None:
    """Write ``claims``, ``robustness``, ``references`` and ``page``.

    ``inputs`` has each study's ``claims``, ``robustness`` and ``sections``, and ``datasets``.
    ``records`` has each study's ``seed`` and ``config``. ``stored`` names the stored run, if the
    page shows one.
    """
    claims, robustness = _of_all_studies(inputs["claims"]), _of_all_studies(inputs["robustness"])
    datasets, works = read_csv(inputs["datasets"]), cited(list(records))
    config = {"seed": next(iter(records.values()))["seed"], "studies": list(records)}
    write_csv(claims, outputs["claims"])
    write_csv(robustness, outputs["robustness"])
    write_references(outputs["references"], works, datasets[datasets["source"] != "missing"])
    of_papers = [frame[frame["study"] != "suite"] for frame in (claims, robustness)]
    write_page(
        outputs["page"],
        TEMPLATES / "papers.html",
        inputs["sections"],
        headlines=partial(headlines, *of_papers),
        tally=tally,
        added=added_outcomes(claims),
        side_by_side=side_by_side(claims),
        datasets=datasets,
        sources=titled(datasets, _SOURCES).assign(Credit=joined(datasets)),
        works=works,
        config=config | {study: record["config"] for study, record in records.items()},
        records=records,
        stored=stored,
    )


def _of_all_studies(files: Sequence[PathLike]) -> pd.DataFrame:
    """Join the studies' files. The suite repeats the papers' ids, so each row names its study."""
    parts = [read_csv(file).assign(study=Path(file).parent.name) for file in files]
    return pd.concat(parts, ignore_index=True)
