"""The files of the advice on one table: its page, its text, its tidy files and its model."""

import logging
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib import rc_context

from evoprep.advise import claims, figures, tables
from evoprep.advise.advice import Advice, advise
from evoprep.advise.drivers import Drivers
from evoprep.advise.features import STAND_IN, duplicated_columns
from evoprep.advise.performance import on_test_file
from evoprep.advise.plan import retire_model
from evoprep.advise.problem import check_test_file, read_problem
from evoprep.core.files import PathLike, write_csv, write_text
from evoprep.core.progress import report_progress
from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.experiment.store import Store
from evoprep.report.pages import write_page
from evoprep.report.prose import plain_text

TEMPLATE = Path(__file__).with_name("template.html")
# Cutting a TrueType font down for each PDF, and moving titles clear of axes that these figures
# never have on top, would together take a third of the report's time.
_QUICK_DRAWING: Any = {"pdf.fonttype": 3, "axes.titley": 1.0}
# A name in backticks is matched too, so that the digits inside it are left alone.
_NAME_OR_NUMBER = re.compile(r"`[^`]*`|(?<![\w.])(\d+\.\d+(?:e[-+]?\d+)?)")

logger = logging.getLogger(__name__)


def advise_on_file(
    path: PathLike,
    options: Mapping[str, Any],
    settings: Mapping[str, Any],
    seed: int,
    store: Store | None = None,
    processes: int = 0,
    test: PathLike | None = None,
) -> Advice:
    """Read a table, and advise on it. A ``test`` file is only checked, before the work starts."""
    problem = read_problem(path, options, settings["folds"])
    if test:
        check_test_file(problem, test)
    for warning in problem.warnings:
        logger.warning("%s", warning)
    return advise(problem, settings, seed, store, processes)


def write_advice(advice: Advice, name: str, folder: Path, test: PathLike | None = None) -> None:
    """Write all files to ``folder``. The page calls the table ``name``."""
    report_progress(0.9, "Writing the report")
    tested = on_test_file(advice.model, advice.problem, test) if test else None
    findings = claims.judge(advice, tested)
    context: dict[str, Any] = {"name": name, "advice": advice, "findings": findings, "test": tested}
    if advice.supervised:
        context["drivers"] = Drivers(advice.model, advice.problem.dataset, advice.problem.goal)
        context["duplicates"] = duplicated_columns(advice.alike)
        advice.model.save(folder / "model.json")
    else:
        retire_model(folder)
    context |= {"figures": figures, "tables": tables, "rounded": rounded, "shell": shlex.quote}
    context |= {"SCALINGS": METHODS, "UNSCALED": CONTROL, "STAND_IN": STAND_IN}
    with rc_context(_QUICK_DRAWING):
        parts = write_page(folder / "report.html", TEMPLATE, **context)
    write_text(plain_text(parts["summary"]), folder / "recommendation.txt")
    write_csv(advice.scores.runs, folder / "runs.csv")
    write_csv(claims.as_table(advice, findings), folder / "claims.csv")


def rounded(formula: str) -> str:
    return _NAME_OR_NUMBER.sub(lambda m: f"{float(m[1]):.4g}" if m[1] else m[0], formula)
