"""The forms that a model can be written in."""

from collections.abc import Sequence

from evoprep.core.errors import InputError
from evoprep.core.names import quote, suggestion
from evoprep.models.export.latex import LatexWriter
from evoprep.models.export.postgres import PostgresWriter
from evoprep.models.export.python import PythonWriter
from evoprep.models.export.scorecard import scorecard
from evoprep.models.export.spreadsheet import SpreadsheetWriter
from evoprep.models.export.sql import SqlWriter
from evoprep.models.model import Model

WRITERS = {
    "python": PythonWriter,
    "sql": SqlWriter,
    "postgres": PostgresWriter,
    "excel": SpreadsheetWriter,
    "latex": LatexWriter,
}


def export(model: Model, language: str, keep: Sequence[str], reasons: bool) -> str:
    wanted, known = str(language).lower(), [*WRITERS, "scorecard"]
    if wanted not in known:
        raise InputError(f"There is no export to {quote(language)}. {suggestion(language, known)}")
    if reasons:
        model.require_probabilities("reasons")
        if wanted not in ("python", "sql", "postgres"):
            raise InputError("Only the exports to python, sql and postgres give reasons.")
    keep = list(dict.fromkeys([keep] if isinstance(keep, str) else keep))
    return WRITERS[wanted](model, keep, reasons).text() if wanted in WRITERS else scorecard(model)
