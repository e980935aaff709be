"""The commands ``evoprep predict`` and ``evoprep prepare``, which apply a saved model to a file."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from evoprep.cli.options import (
    READING,
    Dates,
    Decimal,
    Encoding,
    Gaps,
    Header,
    Model,
    Sheet,
    check_out,
    given,
    option,
    remark,
)
from evoprep.core.files import write_csv

Rows = Annotated[Path, typer.Argument(help="Rows with the columns that the model needs.")]
Out = Annotated[Path | None, option("Write the CSV here instead of printing it.", "FILE")]
Keep = Annotated[
    list[str] | None, option("Copy a column to the output; may be repeated.", "COLUMN")
]


def predict(
    context: typer.Context,
    model: Model,
    table: Rows,
    out: Out = None,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add p_LABEL for each class.")
    ] = False,
    reasons: Annotated[
        bool,
        typer.Option("--reasons", help="Add the values that most raise each prediction's chance."),
    ] = False,
    threshold: Annotated[
        float | None, option("Flag the class of interest above this chance.", "P")
    ] = None,
    keep: Keep = None,
    encoding: Encoding = None,
    header: Header = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    na: Gaps = None,
    dates: Dates = None,
) -> None:
    """Classify the rows of TABLE, matching its columns to MODEL's by name."""
    from evoprep.advise.prediction import predictions, read_for
    from evoprep.models.model import load_model

    check_out(out, model, table)
    saved = load_model(model)
    rows = read_for(saved, saved.columns, table, given(context, *READING), keep or ())
    answers = predictions(saved, rows, probabilities, reasons, threshold)
    _write(answers, rows.notes, out)


def prepare(
    context: typer.Context,
    model: Model,
    table: Rows,
    out: Out = None,
    keep: Keep = None,
    encoding: Encoding = None,
    header: Header = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    na: Gaps = None,
    dates: Dates = None,
) -> None:
    """Write TABLE as the advice recommends: its kept columns, scaled, and MODEL's terms."""
    from evoprep.advise.prediction import prepared, read_for
    from evoprep.models.model import load_model

    check_out(out, model, table)
    saved = load_model(model)
    columns, options = saved.schema.columns, given(context, *READING)
    rows = read_for(saved, columns, table, options, keep or (), copy_if_present=[saved.target])
    _write(prepared(saved, rows), rows.notes, out)


def _write(frame: Any, notes: list[str], out: Path | None) -> None:
    remark(*notes)
    if out:
        write_csv(frame, out)
    else:
        frame.to_csv(sys.stdout.buffer, index=False, lineterminator="\n")
