"""The study's section of the report, and its own page, which needs none of the other studies."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from evoprep.compare.paragraph import in_words
from evoprep.core.files import PathLike, parse_csv, read_csv, write_text
from evoprep.report.overview import side_by_side
from evoprep.report.pages import section_writer, write_page
from evoprep.report.papers import cited
from evoprep.report.prose import plain_text
from evoprep.report.references import write_references
from evoprep.studies import added
from evoprep.studies.suite import claims, figures, origins, plan, rules_of_thumb, scores, tables

_MODULES = added, claims, figures, origins, plan, rules_of_thumb, scores, tables
write = section_writer(__file__, *_MODULES, in_words=in_words)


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
    verdicts = pd.concat([frames["claims"], *(parse_csv(io.StringIO(text)) for text in papers)])
    works = cited(["suite"])
    parts = write_page(
        outputs["page"],
        Path(__file__).with_name("page.html"),
        [inputs["section"]],
        side_by_side=side_by_side(verdicts),
        questions=rules_of_thumb.settings(scores.Grids.of(frames, config["suite"])),
        scores=scores,
        works=works,
        config=config,
    )
    write_text(plain_text(parts["summary"], bullet="  "), outputs["summary"])
    write_references(outputs["references"], works, frames["datasets"])
