"""Telling evoprep's files from the user's, so that a command replaces only its own."""

import shutil
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path

from evoprep.core.errors import InputError
from evoprep.core.files import atomic, file_digest

# What the rules write. Once results/format.json is there, the files of these names are ours.
OWN_NAMES = {
    "results": "claims.csv datasets.csv provenance.json references.bib report.html robustness.csv"
    " compare data project reference scale select suite tables",
    "logs": "datasets.log report.log score.log suite.log"
    " project_score.log scale_score.log select_score.log",
}
# This folder has an empty file for each of our copies, named after the copy's digest.
_COPIED = ".snakemake/copied"


def check_results(folder: Path) -> None:
    """Refuse a folder that evoprep has not worked in, if a run could replace something there."""
    if not (folder / "results/format.json").exists():
        paths = (folder / part / name for part in OWN_NAMES for name in OWN_NAMES[part].split())
        _refuse(path for path in paths if path.exists() and not _is_job_log(path))


def check_inputs(inputs: Iterable[Path], results: Path) -> None:
    """Refuse an input that lies among the results that the command is about to replace."""
    for path in inputs:
        if path.resolve().is_relative_to(results.resolve()):
            raise InputError(
                f"'{path}' lies in '{results}', which this command writes anew. "
                "Move it, or give another folder with --out."
            )


def check_copies(folder: Path, names: Sequence[str]) -> None:
    """Refuse to go on if one of the named files is there, and is not as evoprep left it."""
    _refuse(path for name in names if (path := folder / name).exists() and not is_copy(path))


def copy_up(made: Path, folder: Path) -> Path:
    """Copy a result to the top of the folder, where it is looked for."""
    check_copies(folder, [made.name])
    _remember(file_digest(made), folder)
    with atomic(folder / made.name) as partial:
        shutil.copyfile(made, partial)
    return folder / made.name


def retire(path: Path) -> Path:
    """Move a file to a free name in the folder ``earlier`` beside it."""
    stems = (path.stem if number == 1 else f"{path.stem}-{number}" for number in count(1))
    places = (path.parent / "earlier" / f"{stem}{path.suffix}" for stem in stems)
    free = next(place for place in places if not place.exists())
    free.parent.mkdir(exist_ok=True)
    return path.rename(free)


def is_copy(path: Path) -> bool:
    """A copy is known by its original or, once a run has replaced that, by its digest."""
    if not path.is_file():
        return False
    digest = file_digest(path)
    if digest in map(file_digest, path.parent.glob(f"results/tables/*/{path.name}")):
        _remember(digest, path.parent)
    return (path.parent / _COPIED / digest).exists()


def _is_job_log(path: Path) -> bool:
    """Our logs are still there after the user has deleted the results."""
    return path.suffix == ".log" and path.is_file() and b" s of CPU time" in path.read_bytes()


def _remember(digest: str, folder: Path) -> None:
    (folder / _COPIED).mkdir(parents=True, exist_ok=True)
    (folder / _COPIED / digest).touch()


def _refuse(paths: Iterable[Path]) -> None:
    for path in paths:
        raise InputError(
            f"evoprep did not write '{path}', or it has been changed since, and this run could "
            "replace it. Move it, or give another folder with --out."
        )
