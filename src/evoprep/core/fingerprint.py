"""Fingerprints of source code.

Neither Snakemake nor Numba notices an edit to an imported module, so both are keyed on these.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path

_version = cache(metadata.version)
_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*from (evoprep[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_LIBRARY_IMPORT = re.compile(r"^\s*(?:from|import) (\w+)", re.MULTILINE)
_STRING = r"{0}(?:[^\\]|\\.)*?{0}"
_STRING_OR_COMMENT = re.compile(
    "(#[^\n]*|{})".format("|".join(map(_STRING.format, ['"""', "'''", '"', "'"]))), re.DOTALL
)
_EMPTY_SPACE = re.compile(r"\s*\n")
# The libraries whose version can change a number, by import name.
_NUMERICAL_LIBRARIES = {
    "deap": "deap",
    "moocore": "moocore",
    "numba": "numba",
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
}


def code_of(source: str) -> str:
    """Drop comments, docstrings and empty lines. It takes a twentieth of the time of parsing."""
    pieces = _STRING_OR_COMMENT.split(f"\n{source}\n")
    kept, pending, depth = [], "", 0
    for before, token, after in zip(pieces[::2], pieces[1::2], pieces[2::2], strict=False):
        pending += before
        depth += sum(map(before.count, "([{")) - sum(map(before.count, ")]}"))
        starts_line = before.rstrip(" ").endswith("\n") and not before.rstrip().endswith("\\")
        is_docstring = depth == 0 and starts_line and after.startswith("\n")
        if not (token.startswith("#") or is_docstring):
            kept += [_EMPTY_SPACE.sub("\n", pending), token]
            pending = ""
    return "".join([*kept, _EMPTY_SPACE.sub("\n", pending + pieces[-1])])


@cache
def _source(module: str) -> str | None:
    """Return the code of a module or package, or None for a name inside a module."""
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return code_of(path.read_text(encoding="utf-8")) if path.is_file() else None


def imported_modules(*modules: str) -> dict[str, str]:
    """Return the code of these evoprep modules, of their packages, and of all that they import."""
    found: dict[str, str] = {}
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module in found or (code := _source(module)) is None:
            continue
        found[module] = code
        if module == "evoprep":
            continue  # what it imports serves the public names, which no job goes through
        pending.append(module.rpartition(".")[0])
        for parent, names in _IMPORT.findall(code):
            pending += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return dict(sorted(found.items()))


@cache
def source_fingerprint(*modules: str) -> str:
    """Hash the code of these modules and of the evoprep modules that they import."""
    for module in modules:
        if _source(module) is None:
            raise ModuleNotFoundError(f"No module named {module!r}")
    text = "\0".join(imported_modules(*modules).values())
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def code_fingerprint(*modules: str) -> str:
    """Identify the code behind a result: its source and its numerical libraries' versions."""
    imports = _LIBRARY_IMPORT.findall("".join(imported_modules(*modules).values()))
    libraries = [package for name, package in _NUMERICAL_LIBRARIES.items() if name in imports]
    return " ".join([source_fingerprint(*modules), *(f"{p}={_version(p)}" for p in libraries)])


def digest(*parts: object) -> str:
    """Return a short hash of plain data."""
    return hashlib.sha256(json.dumps(_in_order(parts), default=str).encode()).hexdigest()[:16]


def _in_order(value: object) -> object:
    """Sort the keys of mappings, whose order in a config says nothing."""
    if isinstance(value, Mapping):
        return {str(key): _in_order(value[key]) for key in sorted(value, key=str)}
    return [_in_order(item) for item in value] if isinstance(value, list | tuple) else value
