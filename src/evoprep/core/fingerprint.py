"""Fingerprints of source code.

Neither Snakemake nor Numba notices an edit to an imported module, so both are keyed on these.
"""

import hashlib
import re
from functools import cache
from importlib.metadata import version
from pathlib import Path

_SOURCE_ROOT = Path(__file__).parents[2]
_IMPORT = re.compile(r"^\s*from (evoprep[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_LIBRARY_IMPORT = re.compile(r"^\s*(?:from|import) (\w+)", re.MULTILINE)
# The libraries whose version can change a number, by import name.
_NUMERICAL_LIBRARIES = {
    "deap": "deap",
    "moocore": "moocore",
    "numba": "numba",
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
}


@cache
def _source(module: str) -> str:
    """Return a module's text, or nothing for a package or a name inside a module."""
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""


def imported_modules(*modules: str) -> list[str]:
    """Return these evoprep modules and all that they import, directly or not."""
    found: set[str] = set()
    pending = list(modules)
    while pending:
        module = pending.pop()
        if module in found or not _source(module):
            continue
        found.add(module)
        for parent, names in _IMPORT.findall(_source(module)):
            pending += [parent, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return sorted(found)


@cache
def source_fingerprint(*modules: str) -> str:
    """Hash the text of these modules and of the evoprep modules that they import."""
    for module in modules:
        if not _source(module):
            raise ModuleNotFoundError(f"No module named {module!r}")
    text = "\0".join(_source(module) for module in imported_modules(*modules))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def code_fingerprint(*modules: str) -> str:
    """Identify the code behind a result: its source and its numerical libraries' versions."""
    imports = {
        name
        for module in imported_modules(*modules)
        for name in _LIBRARY_IMPORT.findall(_source(module))
    }
    libraries = [package for name, package in _NUMERICAL_LIBRARIES.items() if name in imports]
    return " ".join([source_fingerprint(*modules), *(f"{p}={version(p)}" for p in libraries)])
