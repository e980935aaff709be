"""Sections joined into one page that needs no other file, script or network."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import jinja2
import pandas as pd

from evoprep.core.files import PathLike, write_text
from evoprep.report.blocks import Block
from evoprep.report.layout import TEMPLATES
from evoprep.report.overview import OUTCOMES, headlines
from evoprep.report.sections import block_content, read_section


def write_page(
    path: PathLike,
    *,
    title: str,
    sections: Sequence[PathLike],
    opening: Sequence[Block] = (),
    claims: pd.DataFrame | None = None,
    robustness: pd.DataFrame | None = None,
    beside: Sequence[Block] = (),
    notices: Sequence[str] = (),
    closing: Sequence[Block] = (),
) -> None:
    """Write the page, whose parts come in this order.

    Parameters
    ----------
    notices
        Warnings shown at the very top. Those of the sections follow the verdicts' summary.
    opening
        The answer, such as a recommendation, set off in a box.
    claims
        Rows of ``claims.csv``, shown as verdicts.
    robustness
        Rows of ``robustness.csv``. A verdict that one of them changes is marked.
    beside
        The same claims as another study judges them, shown below the verdicts.
    sections
        Files that ``write_section`` wrote.
    closing
        Sources, versions and settings. The sections' choices are added to them.
    """
    loaded = [
        read_section(file) | {"folder": Path(os.path.relpath(Path(file).parent, Path(path).parent))}
        for file in sections
    ]
    wording = {str(each["key"]): str(each.get("contradicted", "")) for each in loaded}
    verdicts = [] if claims is None else headlines(claims, robustness, wording)
    ordered = sorted(verdicts, key=lambda verdict: OUTCOMES.index(verdict.outcome))
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("page.html").render(
        title=title,
        notices=notices,
        opening=[block_content(block) for block in opening],
        verdicts=verdicts,
        beside=[block_content(block) for block in beside],
        tally=Counter((verdict.outcome, verdict.label) for verdict in ordered),
        sections=loaded,
        closing=[block_content(block) for block in closing],
    )
    write_text(page + "\n", path)
