"""The command ``evoprep run``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evoprep.advise.plan import table_name, table_path
from evoprep.cli.options import (
    Dates,
    Decimal,
    Encoding,
    Gaps,
    Header,
    Sheet,
    given,
    option,
    remark,
)
from evoprep.cli.ownership import check_copies, check_inputs, copy_up, is_copy, retire
from evoprep.core.errors import InputError

Column = str | None
Columns = list[str] | None


def run(
    context: typer.Context,
    table: Annotated[Path | None, typer.Argument(help="Your table.", show_default=False)] = None,
    target: Annotated[
        Column, option("The column of classes. Without it, only columns are selected.", "COLUMN")
    ] = None,
    metric: Annotated[
        str | None, option("The scikit-learn scorer to go by, such as f1.", "NAME")
    ] = None,
    positive: Annotated[
        str | None, option("The class of interest; by default the rarest.", "LABEL")
    ] = None,
    test: Annotated[
        Path | None, option("Score the saved model once on these rows.", "FILE")
    ] = None,
    order: Annotated[
        Column, option("Validate forwards in the time of this column.", "COLUMN")
    ] = None,
    groups: Annotated[
        Column, option("Keep rows with one value here on one side of every split.", "COLUMN")
    ] = None,
    split_copies: Annotated[
        bool | None,
        typer.Option("--split-copies", help="Let copies of a row lie on both sides of a split."),
    ] = None,
    exclude: Annotated[Columns, option("Leave out a column; may be repeated.", "COLUMN")] = None,
    keep: Annotated[
        Columns,
        option("Use a column, even if it looks like an id or a leak; may be repeated.", "COLUMN"),
    ] = None,
    weights: Annotated[
        Column, option("How much each row counts, in fits and scores.", "COLUMN")
    ] = None,
    cost: Annotated[
        float | None, option("What a missed case costs, in false alarms.", "RATIO")
    ] = None,
    increasing: Annotated[
        Columns, option("The class of interest never gets less likely as this rises.", "COLUMN")
    ] = None,
    decreasing: Annotated[
        Columns, option("The class of interest never gets likelier as this rises.", "COLUMN")
    ] = None,
    additive: Annotated[
        bool | None, typer.Option("--additive", help="Let each term read only one column.")
    ] = None,
    model: Annotated[
        str | None, option("Which to save; by default the better.", "formula|logistic")
    ] = None,
    columns: Annotated[
        int | None, typer.Option(min=1, help="Save a model of at most N columns.", metavar="N")
    ] = None,
    terms: Annotated[
        int | None, typer.Option(min=1, help="Save a formula of at most N terms.", metavar="N")
    ] = None,
    out: Annotated[
        Path | None, option("Where results go: TABLE-evoprep, or here for the studies.", "DIR")
    ] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Use a small budget.")] = False,
    cores: Annotated[int | None, typer.Option(min=1, help="By default, all.", metavar="N")] = None,
    encoding: Encoding = None,
    header: Header = None,
    decimal: Decimal = None,
    sheet: Sheet = None,
    na: Gaps = None,
    dates: Dates = None,
) -> None:
    """Advise on TABLE or, without one, run the papers' studies."""
    from evoprep.cli.launch import Launch
    from evoprep.config.advise import Table, check_options

    options = given(context, *(key for key in Table.model_fields if key in context.params))
    if table is None:
        if options:
            raise InputError(
                f"--{next(iter(options)).replace('_', '-')} needs a table: evoprep run TABLE ..."
            )
        launch = Launch(out or Path(), quick, cores, context.obj)
        if outcome := launch.run():
            launch.sum_up(outcome)
        return

    name, files = table_name(table), {"path": table} | ({"test": test} if test else {})
    paths = {key: str(path.expanduser().absolute()) for key, path in files.items()}
    check_options(entry := {"name": name, **options, **paths}, "--")
    stem = name if table.stem.isascii() else table.stem[:60]
    launch = Launch(out or Path(f"{stem}-evoprep"), quick, cores, context.obj)
    folder, with_model = launch.folder, target is not None
    made = folder / "results/tables" / name
    check_inputs(map(Path, paths.values()), made)
    check_copies(folder, ["report.html", "model.json"] if with_model else ["report.html"])
    had_model = is_copy(folder / "model.json")
    _check_table(entry)
    if outcome := launch.run({"studies": [], "tables": [entry]}):
        # The user may have given Snakemake another target.
        closing = _present(made, folder, with_model, had_model) if outcome.reports else []
        launch.sum_up(outcome, closing)


def _check_table(entry: dict[str, Any]) -> None:
    """Read the files now, so that a mistake costs a second and leaves no folder behind."""
    from evoprep.advise.holdout import read_inputs

    path, test = table_path(entry), table_path(entry, "test") if "test" in entry else None
    if test and test.samefile(path):
        raise InputError("--test must name other rows than those of the table itself.")
    problem, _ = read_inputs(path, entry, test=test)
    remark(*problem.notes, *problem.grouping, *(f"Warning: {each}" for each in problem.warnings))


def _present(made: Path, folder: Path, with_model: bool, had_model: bool) -> list[str]:
    """Put the report and the model where they are looked for, and return lines that say where."""
    lines = [f"Figures, tables and scores: {made}"]
    if with_model:
        lines += [f"Model: {copy_up(made / 'model.json', folder)}"]
    elif had_model:
        lines += [f"This run has no model. The earlier one is now {retire(folder / 'model.json')}."]
    return [*lines, f"Report: {copy_up(made / 'report.html', folder)}"]
