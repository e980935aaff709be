"""Importing what a config names, and identifying all the code that it may run.

The code is found by reading import statements, so it is known before any fit. That includes an
import inside ``fit``, or in a worker process.
"""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module, metadata
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from evoprep.core.errors import InputError, describe_error
from evoprep.core.files import PathLike, existing_file
from evoprep.core.fingerprint import code_fingerprint, digest, imported_modules
from evoprep.core.installation import PIPELINE
from evoprep.core.names import suggestion

# Every job's own fingerprint has the versions of these.
_KNOWN = {"numpy", "scipy", "sklearn", *sys.stdlib_module_names}
_COMPUTED_IMPORT = re.compile(r"'(import_module|__import__|spec_from_file_location|run_path|exec)'")
_SCRIPTS = (PIPELINE / "scripts").resolve()
_folder = Path()


def use_folder(folder: PathLike | None) -> None:
    """Say where the user's files lie. Params hold no such path, so that folders can share jobs."""
    global _folder
    _folder = Path(folder or "")


def locate(reference: str) -> Any:
    """Import ``package.module.Name``, or ``file.py:Name`` from a file of the user's."""
    module, name = _home_of(reference)
    try:
        return getattr(module, name)
    except (AttributeError, ImportError) as error:
        public = [each for each in dir(module) if each[0] != "_"]
        hint = describe_error(error) if type(error) is ImportError else suggestion(name, public)
        raise InputError(f"{reference[: -len(name) - 1]} has no {name!r}. {hint}") from None


def _home_of(reference: str) -> tuple[ModuleType, str]:
    home, _, name = reference.rpartition(":" if ":" in reference else ".")
    if not home:
        raise InputError(
            f"{reference!r} must be a full name, such as sklearn.svm.SVC or my.py:Mine."
        )
    if home.endswith(".py") or home.partition(".")[0] not in {*_KNOWN, "evoprep"}:
        # Bytecode would miss an edit that keeps the file's size within one second.
        sys.dont_write_bytecode = True
    try:
        if home.endswith(".py"):
            return _from_file(existing_file(_folder / Path(home).expanduser()).resolve()), name
        if not find_spec(home.partition(".")[0]):
            _search_in(_folder.resolve())
        return import_module(home), name
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        cause = f"{home} cannot be imported ({describe_error(error)})."
        raise InputError(f"{cause} {_hint(home, error)}".strip()) from None


def _hint(home: str, error: BaseException) -> str:
    if not (isinstance(error, ModuleNotFoundError) and f"{home}.".startswith(f"{error.name}.")):
        return ""
    parent, dot, last = str(error.name).rpartition(".")
    folders = getattr(sys.modules[parent], "__path__", []) if parent else None
    hint = suggestion(last, [each.name for each in iter_modules(folders)])
    own = "" if dot else f" A file of your own is written as {last}.py:Name."
    return (hint if hint.startswith("Did") else "") + own


def _from_file(path: Path) -> ModuleType:
    """Import the file under its own name if that is free, so that a worker can import it too."""
    root = _search_in(_root_of(path))
    name = ".".join(path.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    if path in _files_of(name):
        return import_module(name)
    spec: Any = spec_from_file_location(f"_own_{digest(path)}", path)
    if spec.name not in sys.modules:
        sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[spec.name])
    return sys.modules[spec.name]


def _search_in(folder: Path) -> Path:
    if str(folder) not in sys.path:
        # Snakemake lets a job import our scripts, which would hide a user's fit.py or score.py.
        others = [each for each in sys.path if Path(each).resolve() != _SCRIPTS]
        sys.path[:] = [*others, str(folder)]
    return folder


def _root_of(path: Path) -> Path:
    """Return the folder at which the file's dotted name starts."""
    inside = (each for each in path.parents if not (each / "__init__.py").exists())
    return next(inside, path.parent)


def _files_of(name: str) -> list[Path]:
    """Return the files that importing this name would run, without running any."""
    top, *rest = name.split(".")
    try:
        spec = find_spec(top)
    except ValueError:  # A running script has no spec.
        return []
    files = [Path(spec.origin)] if spec and spec.origin else []
    folders = [Path(each) for each in (spec and spec.submodule_search_locations) or []]
    for part in rest:
        patterns = f"{part}/__init__.py", f"{part}.py", f"{part}.*so"
        files += [path for folder in folders for each in patterns for path in folder.glob(each)]
        folders = [folder / part for folder in folders]
    return [path.resolve() for path in files if path.is_file()]


def code_behind(reference: str) -> str:
    """Identify the user's files that a class or function reaches, and the libraries they use."""
    module, name = _home_of(reference)
    in_file = ".py:" in reference
    pending: list[Any] = [Path(str(module.__file__)) if in_file else f"{module.__name__}.{name}"]
    found: dict[Path | str, str] = {}
    while pending:
        if (item := pending.pop()) in found:
            continue
        if isinstance(item, str):
            found[item] = _library(item)
            pending += [] if found[item] else _files_of(item)
        else:
            code, statements = _parsed(item.read_bytes())
            found[item] = f"{item.name} {code}"
            pending += _reached_from(item, code, statements)
    return digest(sorted(set(found.values()) - {""}))


@cache
def _parsed(source: bytes) -> tuple[str, list[Any]]:
    """Return a file's code without its comments and layout, and its import statements."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # It is compiled, or importing it will report the error.
        return source.hex(), []
    return ast.dump(tree), [n for n in ast.walk(tree) if isinstance(n, ast.Import | ast.ImportFrom)]


def _library(name: str) -> str:
    """Identify the installed library that holds this name. The user's own code is in none."""
    top, _, rest = name.partition(".")
    if top in _KNOWN:
        return top
    if top == "evoprep":
        homes = [home for each, home in sys.modules[top]._HOMES.items() if rest in (each, "")]
        return code_fingerprint(*imported_modules(name, name.rpartition(".")[0], *homes))
    is_installed = any({"site-packages", "dist-packages"} & {*f.parts} for f in _files_of(name))
    return _installed(top) if is_installed else ""


@cache
def _installed(top: str) -> str:
    # Asking all distributions for their packages is slow, and most have their package's name.
    names = [top] if any(metadata.distributions(name=top)) else None
    for each in map(metadata.distribution, names or metadata.packages_distributions().get(top, [])):
        # A package of the user's may be installed again under the same version.
        sources = re.findall(rf"^{top}\b.*\.py,.*", each.read_text("RECORD") or "", re.MULTILINE)
        return digest(each.version, sorted(sources))
    return ""


def _reached_from(path: Path, code: str, statements: list[Any]) -> Iterator[Path | str]:
    root, names = _root_of(path), []
    for each in statements:
        level, module = getattr(each, "level", 0), getattr(each, "module", None)
        start = [*path.relative_to(root).parts[:-level], module]
        names += [".".join(filter(None, [*start, alias.name])) for alias in each.names]
    yield from names
    for top in {name.partition(".")[0] for name in names}:
        beside, taken = {root / f"{top}.py", root / top / "__init__.py"}, _files_of(top)
        if any(map(Path.exists, beside)) and beside.isdisjoint(taken) and not _library(top):
            raise InputError(f"{path} imports {top}, but two folders have one. Rename either.")
    extends_path = "id='sys', ctx=Load()), attr='path'" in code
    is_lost = extends_path and not all(_library(name) or _files_of(name) for name in names)
    if is_lost or _COMPUTED_IMPORT.search(code):
        yield from _within_reach(path, set(re.findall(r"Constant\(value='[./]*(\w+)", code)))


def _within_reach(path: Path, words: set[str]) -> Iterator[Path | str]:
    """Name all that a file might import, where only running it would tell.

    That is the files and packages beside it, and the folders and packages that its strings name.
    """
    root = _root_of(path)
    named = [file for word in words if not _library(word) for file in _files_of(word)]
    packages = [f.parent for f in [*root.glob("*/__init__.py"), *named] if f.stem == "__init__"]
    yield from words
    yield from root.glob("*.py")
    for folder in [*packages, *(root / word for word in words)]:
        yield from folder.glob("**/*.py")
