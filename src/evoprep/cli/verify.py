"""The command ``evoprep verify``."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from evoprep.core.errors import InputError

_DIFFERENT, _TROUBLE = 1, 2  # These are the exit statuses, as diff has them.


def verify(
    folder: Annotated[
        Path, typer.Argument(help="The folder that holds results/.", metavar="[DIR]")
    ] = Path(),
) -> None:
    """Compare your run of the studies with the stored results. Exit with 1 if they differ."""
    from evoprep.reference.verify import verify

    results = folder if (folder / "format.json").exists() else folder / "results"
    try:
        if not results.is_dir():
            raise InputError(f"There is no folder '{results}'. Run the studies first.")
        found = verify(results)
    except InputError as error:
        print(f"evoprep: {error}", file=sys.stderr)
        raise SystemExit(_TROUBLE) from None
    for study, agreement in found.items():
        print(f"{study}:", "\n  ".join(agreement.lines()))
    if any(agreement.differences for agreement in found.values()):
        raise SystemExit(_DIFFERENT)
    if not any(agreement.compared for agreement in found.values()):
        print("Nothing could be compared, so this confirms nothing.")
