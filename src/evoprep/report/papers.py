"""The page about the papers: the verdicts, the studies' sections, and how they came about."""

import platform
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import yaml

from evoprep.core.files import PathLike
from evoprep.report.blocks import Block, Bullets, Formula, Heading, Paragraph, Table
from evoprep.report.page import write_page
from evoprep.report.references import citation, software_versions, write_references

_PAPERS = {"scale": "alshorman2018", "select": "cherpitel2026", "project": "estebanez2005"}
_METHODS = ("friedman1937", "wilcoxon1945", "holm1979", "nadeau2003", "demsar2006", "owen2018")
_SOURCE_COLUMNS = {
    "dataset": "Data set",
    "source": "Source",
    "rows": "Rows",
    "features": "Features",
}
_CREDIT = ["title", "credit", "licence", "doi"]


def write_papers_page(
    path: PathLike,
    *,
    claims: pd.DataFrame,
    robustness: pd.DataFrame,
    datasets: pd.DataFrame,
    sections: Sequence[PathLike],
    config: Mapping[str, Any],
    beside: Sequence[Block] = (),
) -> None:
    write_page(
        path,
        title="How should features be prepared? Published claims, put to the test",
        claims=claims,
        robustness=robustness,
        beside=beside,
        sections=sections,
        notices=_missing_data(datasets),
        closing=[
            *reference_blocks(config["studies"]),
            *_sources(datasets),
            *settings_blocks(config),
        ],
    )


def write_papers_references(path: PathLike, studies: Sequence[str], datasets: pd.DataFrame) -> None:
    write_references(path, cited(studies), datasets[datasets["source"] != "missing"])


def cited(studies: Sequence[str]) -> list[str]:
    papers = [key for study, key in _PAPERS.items() if {study, "suite"} & {*studies}]
    return [*papers, *_METHODS]


def reference_blocks(studies: Sequence[str]) -> list[Block]:
    return [
        Heading("References"),
        Bullets([citation(key) for key in cited(studies)]),
        Paragraph("references.bib has these for BibTeX, with the data sets and the software."),
    ]


def _missing_data(datasets: pd.DataFrame) -> list[str]:
    missing = datasets[datasets["source"] == "missing"]
    if missing.empty:
        return []
    remedies = "\n".join(f"{row.dataset}: {row.how_to_supply}" for row in missing.itertuples())
    return [
        f"Left out, because no source supplied them: {', '.join(missing['dataset'])}. "
        f"The next run picks up what you supply.\n{remedies}"
    ]


def _sources(datasets: pd.DataFrame) -> list[Block]:
    if datasets.empty:
        return []
    frame = datasets[list(_SOURCE_COLUMNS)].rename(columns=_SOURCE_COLUMNS)
    frame["Credit"] = [". ".join(row.dropna()) for _, row in datasets[_CREDIT].iterrows()]
    caption = "Every source of a data set gives the same clean table, which a checksum confirms."
    return [Heading("Data sources"), Table("sources", caption, frame, {"Rows": ".0f"})]


def settings_blocks(config: Mapping[str, Any]) -> list[Block]:
    """Describe what it takes to repeat a run: its versions, seed and config."""
    versions = ", ".join(f"{name} {number}" for name, number in software_versions().items())
    text = yaml.safe_dump(
        dict(config), sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    return [
        Heading("Versions, seed and config"),
        Paragraph(f"Python {platform.python_version()}, {versions}."),
        Paragraph(
            f"The seed is {config['seed']}. Each run's own seed derives from it and its keys."
        ),
        Formula(text, folded_under="The config"),
    ]
