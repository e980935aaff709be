"""The ``export`` command."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from evoprep.cli.options import Model, check_out, option
from evoprep.cli.predict import Keep
from evoprep.core.errors import InputError
from evoprep.core.files import write_text


def export(
    model: Model,
    to: Annotated[
        Literal["python", "sql", "postgres", "excel", "latex", "scorecard"],
        typer.Option(help="The language, or a scorecard as CSV.", case_sensitive=False),
    ],
    out: Annotated[
        Path | None, option("Write here instead of printing; FILE.xlsx is a workbook.", "FILE")
    ] = None,
    keep: Keep = None,
    reasons: Annotated[
        bool, typer.Option("--reasons", help="Add each row's reasons, in Python and SQL.")
    ] = False,
) -> None:
    """Write MODEL, with its encoding, as code, formulas or points that need no evoprep."""
    from evoprep.models.export.spreadsheet import write_workbook
    from evoprep.models.model import load_model

    saved = load_model(model)
    check_out(out, model)
    as_workbook = out is not None and out.suffix.lower() == ".xlsx"
    if as_workbook and to != "excel":
        raise InputError(f"'{out}' would be a workbook, which needs --to excel.")
    text = saved.export(to, keep or (), reasons)
    if out is None:
        sys.stdout.buffer.write(text.encode())
        return
    try:
        (write_workbook if as_workbook else write_text)(text, out)
    except OSError as error:
        raise InputError(f"Cannot write '{out}': {error.strerror}.") from None
