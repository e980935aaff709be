"""The files of the advice on one table, written from its results."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib import rc_context

from evoprep.advise.claims import advice
from evoprep.advise.findings import find
from evoprep.advise.plan import retire_model
from evoprep.advise.results import Results
from evoprep.advise.section import advice_section, write_report
from evoprep.advise.summary import summarise
from evoprep.core.files import PathLike, write_csv, write_text
from evoprep.report.sections import write_section
from evoprep.stats.verdicts import claims_table

# Cutting a TrueType font down for each PDF, and moving titles clear of axes that these figures
# never have on top, would together take a third of the report's time.
_QUICK_DRAWING: Any = {"pdf.fonttype": 3, "axes.titley": 1.0}


def write_advice(
    results: Results,
    files: Sequence[PathLike],
    entry: Mapping[str, Any],
    name: str,
    paths: Mapping[str, PathLike],
) -> None:
    """With a target, ``files`` are the saved model, its shorter formulas, and any test file."""
    claims = advice(results)
    findings = find(results, entry, *files) if results.supervised else None
    summary = summarise(results, claims, findings)
    if findings is None:
        retire_model(Path(paths["page"]).parent)
    write_csv(results.scores.frame, paths["scores"])
    write_csv(claims_table(claims), paths["claims"])
    write_text(summary.text(), paths["text"])
    with rc_context(_QUICK_DRAWING):
        write_section(advice_section(results, claims, findings), paths["section"])
    write_report(results, summary, name, paths["section"], paths["page"])
