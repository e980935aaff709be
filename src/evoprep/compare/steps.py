"""From a step of the config to an estimator: importing its class, and checking its parameters."""

import ast
import inspect
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

from evoprep.core.errors import InputError, describe_error
from evoprep.core.files import existing_file, file_digest
from evoprep.core.fingerprint import code_fingerprint, digest
from evoprep.core.names import suggestion

Step = Mapping[str, Any]  # It has the key "class", and perhaps "params", "grid" and "raw".
OwnFiles = Mapping[str, Path]  # The user's files of code, by the names that steps give them.

_SCIENTIFIC = re.compile(r"[+-]?\d+\.?\d*[eE][+-]?\d+")  # YAML takes 1e-3 for text.


def build(step: Step, files: OwnFiles) -> Any:
    """Make the estimator. Its ``random_state`` is None unless the step gives one."""
    cls = locate(step["class"], files)
    if not hasattr(cls, "get_params"):
        raise InputError(f"{step['class']} must derive from sklearn.base.BaseEstimator.")
    known = inspect.signature(cls).parameters
    if all(each.kind != each.VAR_KEYWORD for each in known.values()):
        for name in [*step.get("params", {}), *step.get("grid", {})]:
            if name not in known:
                hint = suggestion(name, known) if known else "It takes none."
                raise InputError(f"{cls.__name__} has no parameter {name!r}. {hint}")
    given = {name: values[0] for name, values in step.get("grid", {}).items()}
    given |= step.get("params", {})
    params = {name: parameter(cls, name, value, files) for name, value in given.items()}
    try:
        return cls(**({"random_state": None} if "random_state" in known else {}) | params)
    except Exception as error:
        raise InputError(f"{cls.__name__} cannot be made: {describe_error(error)}") from None


def parameter(cls: type, name: str, value: Any, files: OwnFiles) -> Any:
    """Turn YAML into a parameter's value. A list becomes a tuple where the default is one."""
    declared = inspect.signature(cls).parameters.get(name)
    is_tuple = declared and isinstance(declared.default, tuple) and isinstance(value, list)
    return tuple(_value(value, files)) if is_tuple else _value(value, files)


def _value(given: Any, files: OwnFiles) -> Any:
    if isinstance(given, list):
        return [_value(item, files) for item in given]
    if not isinstance(given, Mapping):
        return float(given) if isinstance(given, str) and _SCIENTIFIC.fullmatch(given) else given
    if "class" in given:
        return build(given, files)
    if "function" in given:
        return locate(given["function"], files)
    # The keys of class weights are numbers, also where the config gives them as text.
    return {int(k) if str(k).isdecimal() else k: _value(item, files) for k, item in given.items()}


def locate(reference: str, files: OwnFiles) -> Any:
    """Import ``package.module.Name``, or ``file.py:Name`` from a file of the user's."""
    home, _, name = reference.rpartition(":" if ":" in reference else ".")
    if not home:
        raise InputError(
            f"{reference!r} must be a full name, such as sklearn.svm.SVC or my.py:Mine."
        )
    module = _from_file(files[home]) if home in files else _from_name(home)
    try:
        return getattr(module, name)
    except (AttributeError, ImportError) as error:
        public = [each for each in dir(module) if each[0] != "_"]
        hint = describe_error(error) if type(error) is ImportError else suggestion(name, public)
        raise InputError(f"{home} has no {name!r}. {hint}") from None


def _from_name(name: str) -> ModuleType:
    try:
        return import_module(name)
    except Exception as error:
        hint = ""
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            parent, dot, last = str(error.name).rpartition(".")
            folders = getattr(sys.modules[parent], "__path__", []) if parent else None
            hint = suggestion(last, [each.name for each in iter_modules(folders)])
            hint = f" {hint}" if hint.startswith("Did") else ""
            hint += "" if dot else f" A file of your own is written as {last}.py:Name."
        raise InputError(f"{name} cannot be imported ({describe_error(error)}).{hint}") from None


@cache
def _from_file(path: Path) -> ModuleType:
    # Bytecode would miss an edit that keeps the file's size within one second.
    writes, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.append(str(path.parent.absolute()))
    spec: Any = spec_from_file_location(f"_own_{len(sys.path)}_{path.stem}", path)
    module = sys.modules[spec.name] = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        raise InputError(f"{path} cannot be imported ({describe_error(error)}).") from None
    finally:
        sys.dont_write_bytecode = writes
    return module


def references(given: Any) -> Iterator[str]:
    """Find the classes and functions that steps name, in their parameters too."""
    if isinstance(given, Mapping):
        yield from (given[key] for key in ("class", "function") if isinstance(given.get(key), str))
        given = list(given.values())
    for item in given if isinstance(given, list) else ():
        yield from references(item)


def own_files(steps: Any, base: Path) -> OwnFiles:
    """Find the user's files that steps name. Their relative paths start at ``base``."""
    homes = [name.rpartition(":")[0] for name in references(steps) if ".py:" in name]
    return {home: existing_file(base / home) for home in homes}


def own_code(steps: list[Step], files: OwnFiles) -> str:
    """Identify the users' files that steps name, and the files beside them that those import."""
    pending = [files[name.rpartition(":")[0]] for name in references(steps) if ".py:" in name]
    trees: dict[Path, str] = {}
    while pending:
        if (path := pending.pop()) in trees or not path.is_file():
            continue
        trees[path] = ""
        with suppress(SyntaxError):  # Importing the file reports the error.
            tree = ast.parse(path.read_bytes())
            trees[path] = ast.dump(tree)
            for module in _imports(tree):
                inside = path.parent.joinpath(*module.split("."))
                pending += [inside.with_suffix(".py"), inside / "__init__.py"]
    return digest(*trees.values())


def _imports(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            inner = (".".join(filter(None, [node.module, alias.name])) for alias in node.names)
            yield from filter(None, [node.module, *inner])


def library_code(steps: list[Step], files: OwnFiles) -> list[str]:
    """Identify the installed code that steps name: ours by its source, others' by version too."""
    found = []
    for reference in references(steps):
        named = locate(reference, files)
        module = str(getattr(named, "__module__", ""))
        package = module.partition(".")[0]
        if package == "evoprep":
            # Our public classes give the package as their module, but their methods do not.
            defined = named.__init__ if isinstance(named, type) else named  # type: ignore[misc]
            found.append(code_fingerprint(defined.__module__))
        elif ".py:" not in reference and module in sys.modules:
            file = getattr(sys.modules[module], "__file__", None)
            source = file_digest(file) if file else ""
            found.append(f"{getattr(sys.modules[package], '__version__', '')} {source}")
    return found
