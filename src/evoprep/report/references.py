"""Papers, data sets and software: cited in a sentence, and written as BibTeX."""

import re
from collections.abc import Iterable, Mapping
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import pandas as pd

from evoprep.core.files import PathLike, write_text
from evoprep.core.installation import read_yaml
from evoprep.core.latex import latex_text
from evoprep.core.names import in_a_row

REFERENCES = "resources/references.yaml"
_PACKAGES = (
    "evoprep snakemake numpy numba scipy pandas scikit-learn deap moocore seaborn matplotlib"
)
_VENUES = ("journal", "booktitle", "howpublished")
# A credit reads like "W. Wolberg (1990); UCI Machine Learning Repository".
_CREDIT = re.compile(r"(?P<author>.*?)(?: \((?P<year>\d{4})\))?(?:; (?P<howpublished>.*))?", re.S)


def software_versions() -> dict[str, str]:
    return {package: _version(package) for package in _PACKAGES.split()}


def _version(package: str) -> str:
    try:
        return version(package)
    except PackageNotFoundError:  # A checkout on the path has no metadata.
        return "(not installed)"


def authors_and_year(key: str) -> tuple[str, str]:
    entry = read_yaml(REFERENCES)[key]
    return in_a_row([name.partition(",")[0] for name in entry["author"]]), str(entry["year"])


def citation(key: str) -> str:
    """Return a work's authors, year, title, venue and DOI as a sentence."""
    entry, (authors, year) = read_yaml(REFERENCES)[key], authors_and_year(key)
    places = [entry[field] for field in _VENUES if field in entry]
    places += [f"DOI {entry['doi']}"] if "doi" in entry else []
    return f"{authors} ({year}), “{entry['title']}”, {', '.join(places)}."


def write_references(path: PathLike, keys: Iterable[str], datasets: pd.DataFrame) -> None:
    """Write the works that ``keys`` name, the software, and each data set that has a credit.

    ``datasets`` has the columns ``dataset``, ``title``, ``credit``, ``licence`` and ``doi``.
    """
    known = read_yaml(REFERENCES)
    entries = {key: known[key] for key in keys}
    for _, row in datasets.dropna(subset="credit").iterrows():
        entries[f"data:{row['dataset']}"] = _dataset_entry(row.dropna())
    for package, number in software_versions().items():
        default = {"author": [f"The {package} developers"], "title": package}
        entries[package] = default | known.get(package, {}) | {"note": f"Version {number}"}
    write_text("\n".join(_bibtex(key, entry) for key, entry in entries.items()), path)


def _dataset_entry(row: pd.Series) -> dict[str, Any]:
    credit = _CREDIT.fullmatch(row["credit"])
    assert credit  # Any text matches, since all parts are optional.
    licence = f"Data set; licence: {row['licence']}" if "licence" in row else "Data set"
    entry = {"title": row.get("title", row["dataset"]), "doi": row.get("doi"), "note": licence}
    return entry | credit.groupdict() | {"author": [credit["author"]]}


def _bibtex(key: str, entry: Mapping[str, Any]) -> str:
    fields = {name: _field(name, value) for name, value in entry.items() if value}
    start = f"@{fields.pop('type', 'misc')}{{{re.sub('[^A-Za-z0-9:_-]', '-', key)},\n"
    return start + "".join(f"  {name} = {{{text}}},\n" for name, text in fields.items()) + "}\n"


def _field(name: str, value: Any) -> str:
    if name == "author":
        # Braces keep BibTeX from reading a first name into what is only a surname, or a body.
        is_person = re.compile(r"[^,]+, (\w\.-?)+").fullmatch
        return " and ".join(_text(x) if is_person(x) else f"{{{_text(x)}}}" for x in value)
    return f"{{{_text(value)}}}" if name == "title" else _text(str(value), name == "doi")


def _text(text: str, verbatim: bool = False) -> str:
    return re.sub(r"[{}\\]", "", text) if verbatim else latex_text(text).replace("{-}", "-")
