"""Comparing a folder's results with the stored ones, study by study."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from evoprep.core.errors import InputError, describe_error
from evoprep.core.files import read_csv
from evoprep.core.names import count, listing
from evoprep.reference.noise import differences
from evoprep.reference.settings import PARTS, differing_settings
from evoprep.reference.stored import RUNS, STORED, record_of, stored_files
from evoprep.studies.select.plan import SYNTHETIC

_FILES = {
    "scale": ("runs", "variants", "modern", "yardsticks", "accuracy"),
    "select": ("runs", "fronts", "yardsticks", "proxy", "sensitivity"),
    "project": ("runs", "variants", "baselines"),
    "suite": ("scores",),
}
_SCORES = ("test_accuracy", "test_accuracy_heuristiclab", "train_accuracy", "mean", "hypervolume")
# A file's rows are told apart by those of these columns that it has.
_TABLES = ("question", "dataset", "metric")
_METHODS = (
    *("scenario", "sweep", "point", "variant", "method", "model", "classifier", "objective"),
    *("size", "init", "population", "limit", "repeats"),
)
_UNITS = ("split", "repeat")
_ABSENT = "your run has nothing in {}."
_DECIMALS = 9  # A file that another program has saved again may have lost its last digits.


@dataclass
class Agreement:
    """What comparing one study has found."""

    compared: int = 0  # It counts the rows that both runs have, under equal settings.
    changed: int = 0
    stored: int = 0
    differences: list[str] = field(default_factory=list)
    # For each reason why rows were not compared, the names that it concerns.
    gaps: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    seeds: tuple[int, int] = (0, 0)

    def lines(self) -> Iterator[str]:
        rows = f"{self.compared:,} of the {count(self.stored, 'stored row')}"
        if self.differences:
            yield f"different. Compared: {rows}, of which {self.changed:,} changed."
        elif self.changed:
            yield f"within the noise of runs. Compared: {rows}, of which {self.changed:,} changed."
        else:
            yield f"identical. Compared: {rows}." if self.compared else "not compared."
        if self.changed and self.seeds[0] != self.seeds[1]:
            yield "Your seed is {}, and the stored one {}.".format(*self.seeds)
        yield from self.differences
        for reason, names in self.gaps.items():
            yield f"Not compared: {reason.replace('{}', listing(sorted(names)), 1)}"


def verify(results: Path) -> dict[str, Agreement]:
    """Compare each study in a folder of results with the stored run that is most like it."""
    found = {}
    for study, names in _FILES.items():
        if not (results / study / f"{names[0]}.csv").exists():
            found[study] = Agreement(gaps={_ABSENT: {f"{study}/{names[0]}.csv"}})
            continue
        try:
            record = record_of(results / study)
            # A file that an earlier config asked for may still lie there, with other settings.
            made = [name for name in names if name in record.get("files", names)]
            paths = {name: results / study / f"{name}.csv" for name in made}
            ours = {name: read_csv(path) for name, path in paths.items() if path.exists()}
            runs = (STORED / run / study for run, studies in RUNS.items() if study in studies)
            compared = [_compare(ours, record, stored) for stored in runs]
        except (OSError, ValueError, LookupError, TypeError) as error:
            cause = describe_error(error)
            raise InputError(f"The files in '{results / study}' cannot be read: {cause}") from None
        found[study] = max(compared, key=lambda agreement: agreement.compared)
    return found


def _compare(
    frames: Mapping[str, pd.DataFrame], record: Mapping[str, Any], folder: Path
) -> Agreement:
    study, records, files = folder.name, (record, record_of(folder)), stored_files(folder)
    mine, theirs = (each["config"] | {"seed": each["seed"]} for each in records)
    found = Agreement(seeds=(records[0]["seed"], records[1]["seed"]))
    other_settings: dict[str, dict[str, None]] = defaultdict(dict)  # These are by table.
    for name in (name for name in _FILES[study] if name in files):
        stored = read_csv(files[name])
        found.stored += len(stored)
        if name not in frames or frames[name].empty:
            found.gaps[_ABSENT].add(f"{name}.csv")
            continue
        if lacking := [key for key in stored if key not in frames[name]]:
            raise ValueError(f"{name}.csv has no column {lacking[0]!r}.")
        pairs, keys = _paired(frames[name], stored, f"{name}.csv", found)
        parts = [key for key in PARTS if key in keys]
        for values, rows in pairs[parts].groupby(parts):
            row = dict(zip(parts, values, strict=True))
            if settings := differing_settings(study, mine, theirs, row | {"file": name}):
                other_settings[row["dataset"]] |= dict.fromkeys(settings)
                pairs.loc[rows.index, "rows"] = 0
        pairs = pairs[pairs["rows"] > 0]
        found.compared += int(pairs["rows"].sum())
        found.changed += int(pairs["rows"][pairs["hash"] != pairs["hash_stored"]].sum())
        found.differences += _differences(pairs, keys, name, found.seeds[0] == found.seeds[1])
    for table, reasons in other_settings.items():
        found.gaps[f"runs on {{}}, as {'; '.join(reasons)}."].add(table)
    return found


def _paired(
    ours: pd.DataFrame, stored: pd.DataFrame, file: str, found: Agreement
) -> tuple[pd.DataFrame, list[str]]:
    """Join the runs that both files have, each with its mean scores and a hash of its cells."""
    both = pd.concat([ours[stored.columns], stored], keys=["ours", "stored"])
    both["dataset"] = both.get("dataset", SYNTHETIC)
    keys = [key for key in (*_TABLES, *_METHODS, *_UNITS) if key in both]
    scores = [name for name in _SCORES if name in both] or ["score"]
    both[scores] = both[scores].astype(float)
    both = both.dropna(subset=scores, how="all").round(_DECIMALS)
    both["hash"] = pd.util.hash_pandas_object(both.convert_dtypes().astype(str), index=False)
    both[keys] = both[keys].convert_dtypes().astype("string").fillna("")
    mine, theirs = (both[both.index.get_level_values(0) == side] for side in ("ours", "stored"))
    for key in (key for key in keys if key not in (*_UNITS, "metric", "repeats")):
        noun = "table" if key == "dataset" else key
        here, there = ({*side[key].unique()} - {""} for side in (mine, theirs))
        if absent := sorted(there - here):
            found.gaps[f"the {noun} {listing(absent)}, absent from your {{}}."].add(file)
        if added := sorted(here - there):
            found.gaps[f"the {noun} {listing(added)}, absent from the stored {{}}."].add(file)
    summary = {name: (name, "mean") for name in scores} | {"hash": ("hash", "sum")}
    mine, theirs = (side.groupby(keys, as_index=False) for side in (mine, theirs))
    by_run = theirs.agg(**summary, rows=("hash", "size"))
    return mine.agg(**summary).merge(by_run, on=keys, suffixes=("", "_stored")), keys


def _differences(pairs: pd.DataFrame, keys: list[str], name: str, same_seed: bool) -> list[str]:
    """Return a line for each table that differs, about its widest gap."""
    tables, methods = ([key for key in kind if key in keys] for kind in (_TABLES, _METHODS))
    unit = next((pairs[key] for key in _UNITS if key in keys), "")
    widest: dict[str, tuple[float, str]] = {}
    for score in (name for name in (*_SCORES, "score") if name in pairs):
        scored = pairs.assign(ours=pairs[score], stored=pairs[f"{score}_stored"], unit=unit)
        scored = scored.dropna(subset=["ours", "stored"])
        for where, gap in differences(scored, tables, methods, same_seed):
            table, measure = where.pop("dataset"), where.pop("metric", score)
            details = "".join(f", {key} {value}" for key, value in where.items() if value)
            line = f"{table} in {name}.csv{details}: {measure} differs by {gap:+.4f} on average."
            widest[table] = max(widest.get(table, (0, "")), (abs(gap), line))
    return [line for _, line in widest.values()]
