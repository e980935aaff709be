"""The options that several commands share, and their remarks."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from evoprep.core.errors import InputError


def option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, show_default=False)


Model = Annotated[Path, typer.Argument(help="A model.json that evoprep run saved.")]
Encoding = Annotated[str | None, option("The text encoding, if it is not UTF-8.", "NAME")]
Header = Annotated[bool | None, option("Whether the table has column names; usually evident.")]
Decimal = Annotated[str | None, option("The decimal mark, . or , where it is in doubt.", "MARK")]
Sheet = Annotated[str | None, option("The sheet of a workbook; by default the largest.", "NAME")]
Gaps = Annotated[list[str] | None, option("What marks a gap; may be repeated.", "VALUE")]
Dates = Annotated[str | None, option("Day or month first, where it is in doubt.", "dmy|mdy")]
READING = ("encoding", "header", "decimal", "sheet", "na", "dates")


def given(context: typer.Context, *names: str) -> dict[str, Any]:
    """Return those of the named options that the user gave."""
    values = {name: context.params[name] for name in names}
    lists = {
        name: list(value) or None for name, value in values.items() if type(value) in (list, tuple)
    }
    return {name: value for name, value in (values | lists).items() if value is not None}


def check_out(out: Path | None, *inputs: Path) -> None:
    present = filter(Path.exists, (path.expanduser() for path in inputs))
    if out and out.exists() and (out.is_dir() or any(map(out.samefile, present))):
        others = " and ".join(["the model", "the table"][: len(inputs)])
        raise InputError(f"--out must name a file other than {others}, not '{out}'.")


def remark(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)
