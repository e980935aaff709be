"""The languages that a model can be written in."""

from collections.abc import Sequence

from evoprep.core.errors import InputError
from evoprep.core.names import quote, suggestion
from evoprep.models.export.latex import LatexWriter
from evoprep.models.export.postgres import PostgresWriter
from evoprep.models.export.python import PythonWriter
from evoprep.models.export.spreadsheet import SpreadsheetWriter
from evoprep.models.export.sql import SqlWriter
from evoprep.models.export.writer import Writer
from evoprep.models.model import Model

WRITERS: dict[str, type[Writer]] = {
    "python": PythonWriter,
    "sql": SqlWriter,
    "postgres": PostgresWriter,
    "excel": SpreadsheetWriter,
    "latex": LatexWriter,
}


def export(model: Model, language: str, keep: Sequence[str] = ()) -> str:
    """Write a model in a language. Each result comes with its cells of the columns to keep."""
    writer = WRITERS.get(str(language).lower())
    if writer is None:
        raise InputError(
            f"There is no export to {quote(language)}. {suggestion(language, WRITERS)}"
        )
    return writer(model, keep).text()
