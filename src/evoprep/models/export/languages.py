"""The languages that a model can be written in."""

from typing import Any

from evoprep.core.errors import InputError
from evoprep.core.names import quote, suggestion
from evoprep.models.export.latex import LatexWriter
from evoprep.models.export.python import PythonWriter
from evoprep.models.export.source import Source
from evoprep.models.export.spreadsheet import SpreadsheetWriter
from evoprep.models.export.sql import SqlWriter
from evoprep.models.export.writer import Writer

WRITERS: dict[str, type[Writer]] = {
    "python": PythonWriter,
    "sql": SqlWriter,
    "excel": SpreadsheetWriter,
    "latex": LatexWriter,
}


def export(model: Any, language: str) -> str:
    """Write a model in a language."""
    writer = WRITERS.get(str(language).lower())
    if writer is None:
        raise InputError(
            f"There is no export to {quote(language)}. {suggestion(language, WRITERS)}"
        )
    contents = {"date": "date", "number": None, "duration": None}
    columns = {n: contents.get(c.kind, list(c.categories)) for n, c in model.schema.columns.items()}
    return writer(
        Source(columns, model.features, model.formula, model.classes, model.cutoffs)
    ).text()
