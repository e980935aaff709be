"""Which tables a comparison names, and where each is to be found."""

import glob
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evoprep.core.errors import InputError
from evoprep.core.files import existing_file, file_digest
from evoprep.core.names import suggestion
from evoprep.datasets.catalogue import read_catalogue
from evoprep.datasets.sources import downloadable
from evoprep.datasets.suite import GROUP, SuiteTable, read_suite
from evoprep.reading.signatures import SUFFIXES

_BYTES_PER_VALUE = 6
_FOR_THE_ADVICE = "metric test cost increasing decreasing additive model columns terms"
_NOT_READ = ("name", "path", *_FOR_THE_ADVICE.split())


@dataclass(frozen=True)
class Source:
    name: str
    # All that decides the table's content. Its "kind" is "file", "catalogue" or "suite".
    identity: Mapping[str, Any]
    n_values: float  # Rows × columns, or a guess at it.
    columns: int = 0  # It is known only for the catalogue's tables.
    path: str = ""  # A user's file has a path.
    download: str = ""  # Any other table comes with a data set of the catalogue, or a wheel.
    stand_in: "Source | None" = None
    credits: Mapping[str, str] = field(default_factory=dict)

    @property
    def choices(self) -> list["Source"]:
        return [self, self.stand_in] if self.stand_in else [self]


def find_sources(
    datasets: Sequence[Any], tables: Sequence[Mapping[str, Any]], base: Path
) -> list[Source]:
    """A name under ``tables`` hides the same name in the catalogue."""
    own = {table["name"]: table for table in tables}
    sources: dict[str, Source] = {}
    for wanted in datasets:
        for source in _named(wanted, own) if isinstance(wanted, str) else _files(wanted, base):
            if sources.setdefault(source.name, source).identity != source.identity:
                raise InputError(
                    f"Two tables are called {source.name!r}. Rename one, or give its folder a name."
                )
    if not sources:
        raise InputError("It has no table. List some under `datasets`, or under `tables`.")
    return list(sources.values())


def credits_of(sources: Sequence[Source]) -> dict[str, dict[str, str]]:
    """Return what the catalogue says of each table, and how to supply one that is no stand-in."""
    credits: dict[str, dict[str, str]] = {}
    downloads = downloadable()
    for source in filter(lambda source: source.download, sources):
        remedy = downloads[source.download].how_to_supply
        if stand_in := source.stand_in:
            remedy += f" Until then {stand_in.name} stands in, if it can be had."
            credits.setdefault(stand_in.name, {**stand_in.credits, "how_to_supply": ""})
        credits[source.name] = {**source.credits, "how_to_supply": remedy}
    return credits


def _named(name: str, own: Mapping[str, Mapping[str, Any]]) -> list[Source]:
    suite, catalogue = read_suite(), read_catalogue()
    if name in own:
        return [_own(name, own[name])]
    if name == GROUP:
        return [_listed(member, suite.shared.get(member)) for member in suite.members]
    if name in catalogue or name in suite.tables:
        return [_listed(name)]
    if set(name) & set("/*."):
        raise InputError(f"Give files with their column of classes: {{path: {name!r}, target: …}}.")
    known = [*own, GROUP, *catalogue, *suite.tables]
    raise InputError(f"There is no data set {name!r}. {suggestion(name, known)}")


def _listed(name: str, stand_in: str | None = None) -> Source:
    if name in read_suite().tables:
        return _packaged(read_suite().tables[name])
    entry = read_catalogue()[name]
    return Source(
        name,
        {"kind": "catalogue", "content": entry.fingerprint},
        entry.rows * entry.features,
        entry.features,
        download=name,
        stand_in=_listed(stand_in) if stand_in else None,
        credits={key: getattr(entry, key) for key in ("title", "credit", "licence", "doi")},
    )


def _packaged(table: SuiteTable) -> Source:
    about = {key: getattr(table, key) for key in ("title", "credit", "doi", "note")}
    return Source(
        table.name,
        {"kind": "suite", "content": table.archive.sha256, "options": table.layout},
        table.shape[0] * table.shape[1],
        table.shape[1],
        download=table.archive.name,
        credits=about | {"licence": table.archive.licence},
    )


def _own(name: str, entry: Mapping[str, Any]) -> Source:
    if "target" not in entry:
        raise InputError(f"The table {name!r} needs a target: its column of classes.")
    if "order" in entry:
        raise InputError(f"The table {name!r} has an `order`, but a comparison cannot follow one.")
    if "weights" in entry:
        raise InputError(f"The table {name!r} has `weights`, but a comparison cannot use them.")
    path = existing_file(entry["path"])
    options = {key: value for key, value in entry.items() if key not in _NOT_READ}
    identity = {"kind": "file", "content": file_digest(path), "options": options}
    return Source(name, identity, path.stat().st_size / _BYTES_PER_VALUE, path=str(path))


def _files(entry: Mapping[str, Any], base: Path) -> Iterator[Source]:
    pattern = Path(entry["path"]).expanduser()
    if (base / pattern).is_dir():
        inside = (base / pattern).glob("[!.~]*")
        paths = [path for path in inside if path.suffix.lower() in SUFFIXES]
    elif (base / pattern).is_file():
        paths = [base / pattern]
    else:  # Path.glob takes no absolute pattern.
        paths = [base / name for name in glob.glob(str(pattern), root_dir=base, recursive=True)]  # noqa: PTH207
    if not (files := sorted(filter(Path.is_file, paths))):
        raise InputError(f"There is no table at '{(base / pattern).absolute()}'.")
    for path in files:
        # A spreadsheet would run a name that starts with one of these signs.
        stem = Path(path.name.removesuffix(".gz")).stem.lstrip("=+-@ ") or "table"
        yield _own("_".join(filter(None, [entry.get("name"), stem])), {**entry, "path": path})
