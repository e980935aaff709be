"""The ``evoprep`` command. Libraries are imported inside the commands, so that help is quick."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from evoprep.cli.export import export
from evoprep.cli.options import option
from evoprep.cli.predict import predict, prepare
from evoprep.cli.run import run
from evoprep.cli.surroundings import fit_memory_limit
from evoprep.cli.verify import verify
from evoprep.core.jobs import plain_errors

app = typer.Typer(
    help="How should a table's features be prepared before classifying?",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

app.command(options_metavar="[OPTIONS]", epilog="Arguments after -- go to Snakemake.")(run)
app.command()(predict)
app.command()(prepare)
app.command()(export)
app.command()(verify)


@app.command(epilog="Arguments after -- go to Snakemake.")
def compare(
    context: typer.Context,
    config: Annotated[Path, typer.Argument(help="A YAML file with entries under `compare`.")],
    out: Annotated[Path | None, option("Where results/ goes; by default, here.", "DIR")] = None,
    cores: Annotated[int | None, typer.Option(min=1, help="By default, all.", metavar="N")] = None,
) -> None:
    """Rank the methods that CONFIG lists, on its tables."""
    from evoprep.cli.compare import run_comparisons

    run_comparisons(config, out, cores, context.obj)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        with plain_errors():
            fit_memory_limit("" if "--help" in arguments else "".join(arguments[:1]))
        # Looking for garbage among the imports, now and at exit, takes a fifth of a short command.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)
    # Split off Snakemake's arguments here, because Typer would take the first for TABLE.
    passes_on = arguments[:1] in (["run"], ["compare"]) and "--" in arguments
    cut = arguments.index("--") if passes_on else len(arguments)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    with plain_errors():
        app(arguments[:cut], prog_name="evoprep", obj=arguments[cut + 1 :])
