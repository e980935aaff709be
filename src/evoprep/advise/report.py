"""The report on one table: its page, its summary as text, its claims, and all their files."""

import re
import shlex
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib import rc_context

from evoprep.advise import claims, figures, tables
from evoprep.advise.advice import Advice
from evoprep.advise.candidates import as_text
from evoprep.advise.drivers import Drivers
from evoprep.advise.features import STAND_IN, duplicated_columns
from evoprep.advise.periods import SHIFTED, Periods
from evoprep.advise.plan import retire_model, table_options
from evoprep.core.files import write_csv, write_text
from evoprep.core.progress import report_progress
from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.report.pages import page_of
from evoprep.report.prose import plain_text
from evoprep.report.style import STYLE
from evoprep.report.templating import render

TEMPLATE = Path(__file__).with_name("template.html")
# Cutting a TrueType font down for each PDF, and moving titles clear of axes that these figures
# never have on top, would together take a third of the report's time.
_QUICK_DRAWING: Any = {"pdf.fonttype": 3, "axes.titley": 1.0}
# A name in backticks is matched too, so that the digits inside it are left alone.
_NAME_OR_NUMBER = re.compile(r"`[^`]*`|(?<![\w.])(\d+\.\d+(?:e[-+]?\d+)?)")


class Report(NamedTuple):
    page: str
    summary: str
    claims: pd.DataFrame


def report_on(advice: Advice, name: str, folder: Path | None = None) -> Report:
    """The page calls the table ``name``. Its tables and figures are saved in any ``folder``."""
    findings = claims.judge(advice)
    context: dict[str, Any] = {"name": name, "advice": advice, "findings": findings}
    context["options"] = table_options(advice.problem.options)
    if advice.supervised:
        drivers = Drivers(advice.model, advice.problem.dataset, advice.problem.goal)
        periods = Periods(advice, list(drivers.effects)) if advice.problem.order else None
        context |= {"drivers": drivers, "periods": periods, "test": advice.tested}
        context["duplicates"] = duplicated_columns(advice.alike)
    context |= {"figures": figures, "tables": tables}
    context |= {"rounded": rounded, "shell": shlex.quote, "as_text": as_text}
    context |= {"SCALINGS": METHODS, "UNSCALED": CONTROL, "STAND_IN": STAND_IN, "SHIFTED": SHIFTED}
    with rc_context(STYLE | _QUICK_DRAWING):
        parts = render(TEMPLATE, context, folder)
    return Report(page_of(parts), plain_text(parts["summary"]), claims.as_table(advice, findings))


def write_advice(advice: Advice, name: str, folder: Path) -> None:
    report_progress(0.75, "Writing the report")
    report = report_on(advice, name, folder)
    if advice.supervised:
        advice.model.save(folder / "model.json")
    else:
        retire_model(folder)
    write_text(report.page, folder / "report.html")
    write_text(report.summary, folder / "recommendation.txt")
    write_csv(advice.scores.runs, folder / "runs.csv")
    write_csv(report.claims, folder / "claims.csv")


def rounded(formula: str) -> str:
    return _NAME_OR_NUMBER.sub(lambda m: f"{float(m[1]):.4g}" if m[1] else m[0], formula)
