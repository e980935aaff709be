"""From an entry of the config to an estimator or a function, in any study or comparison.

A plan calls ``checked``, and puts the result in a job's settings. The job calls ``load``, and
takes ``digest(entry)`` for the method's identity. So an edit to the user's code starts the job
again, and the job repeats only that method's fits.
"""

import inspect
import logging
import re
import warnings
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any, Literal

from evoprep.core.errors import InputError, describe_error
from evoprep.core.fingerprint import digest
from evoprep.core.names import suggestion
from evoprep.experiment.own_code import code_behind, locate

Step = Mapping[str, Any]  # It has "function", or "class" and perhaps "params", "grid" and "raw".
Role = Literal["transformer", "classifier", "function"]

_SCIENTIFIC = re.compile(r"[+-]?\d+\.?\d*[eE][+-]?\d+")  # YAML takes 1e-3 for text.
_METHODS = {"transformer": ("transform", "fit_resample"), "classifier": ("predict",)}
_THREADS = ("n_jobs", "num_threads", "num_thread", "nthread", "nthreads", "thread_count")


def name_of(item: str | Step) -> str:
    """Name an item of a list that holds both our own methods' names and the user's entries."""
    return item if isinstance(item, str) else item["name"]


def checked(entry: Any, role: Role) -> Any:
    """Refuse an entry that cannot serve, and add its ``code``. A method's name is left as it is."""
    if isinstance(entry, str):
        return entry
    if both := entry.get("params", {}).keys() & entry.get("grid", {}).keys():
        raise InputError(f"{min(both)!r} cannot be under both params and grid.")
    made, name = load(entry), next(references(entry))
    if role == "function":
        if not callable(made):
            raise InputError(f"{name} must be a function.")
    elif not any(hasattr(type(made), each) for each in _METHODS[role]):
        raise InputError(f"{name} must be a {role}, with the methods fit and {_METHODS[role][0]}.")
    elif type(made).__module__.partition(".")[0] in ("sklearn", "evoprep"):
        choices = [{key: [v]} for key, values in entry.get("grid", {}).items() for v in values]
        for choice in choices or [{}]:
            _check_values({**entry, "grid": entry.get("grid", {}) | choice})
    return {**entry, "code": _code_of(entry), "doubts": list(_doubts(entry))}


def load(entry: Step) -> Any:
    """Make the function or the estimator. Its ``random_state`` is None unless the entry has one."""
    reference = next(references(entry))
    if "code" in entry and entry["code"] != _code_of(entry):
        raise InputError(f"The code of {reference} changed during the run. Run the command again.")
    for doubt in entry.get("doubts", ()):
        logging.getLogger(__name__).warning(doubt)
    cls = locate(reference)
    if "function" in entry:
        return cls
    if not hasattr(cls, "get_params"):
        raise InputError(f"{reference} must derive from sklearn.base.BaseEstimator.")
    known = inspect.signature(cls).parameters
    given = {name: values[0] for name, values in entry.get("grid", {}).items()}
    given |= entry.get("params", {})
    if all(each.kind != each.VAR_KEYWORD for each in known.values()):
        for name in (name for name in given if name not in known):
            hint = suggestion(name, known) if known else "It takes none."
            raise InputError(f"{cls.__name__} has no parameter {name!r}. {hint}")
    params = {name: parameter(cls, name, value) for name, value in given.items()}
    try:
        estimator = cls(**({"random_state": None} if "random_state" in known else {}) | params)
        kept = {*known, *estimator.get_params(deep=False)}
    except Exception as error:
        raise InputError(f"{cls.__name__} cannot be made: {describe_error(error)}") from None
    for name in (name for name in given if name not in kept):
        raise InputError(f"{cls.__name__} would lose {name!r}, since its get_params lacks it.")
    return estimator


def _doubts(entry: Step) -> Iterator[str]:
    """Flag each parameter that a class accepts only because it accepts any."""
    for step in (step for step in _entries(entry) if "class" in step):
        cls = locate(step["class"])
        known = [
            name for base in cls.__mro__ for name in inspect.signature(base.__init__).parameters
        ]
        for name in sorted({*step.get("params", {}), *step.get("grid", {})} - {*known}):
            hints = [f" Did you mean {each!r}?" for each in get_close_matches(name, known, 1, 0.75)]
            doubt = f"{cls.__name__} does not list the parameter {name!r}, and may ignore it."
            yield doubt + "".join(hints)


def parameter(cls: type, name: str, value: Any) -> Any:
    """Turn YAML into a parameter's value. A list becomes a tuple where the default is one."""
    if name in _THREADS:
        return 1  # A job has one core, and other numbers of threads would round sums differently.
    declared = inspect.signature(cls).parameters.get(name)
    is_tuple = declared and isinstance(declared.default, tuple) and isinstance(value, list)
    return tuple(_value(value)) if is_tuple else _value(value)


def _value(given: Any) -> Any:
    if isinstance(given, list):
        return [_value(item) for item in given]
    if not isinstance(given, Mapping):
        return float(given) if isinstance(given, str) and _SCIENTIFIC.fullmatch(given) else given
    if given.keys() & {"class", "function"}:
        return load(given)
    # The keys of class weights are numbers, also where the config gives them as text.
    return {int(k) if str(k).isdecimal() else k: _value(item) for k, item in given.items()}


def _entries(given: Any) -> Iterator[Step]:
    """Find the entries that name a class or a function, in other entries' parameters too."""
    if isinstance(given, Mapping):
        if given.keys() & {"class", "function"}:
            yield given
        given = list(given.values())
    for item in given if isinstance(given, list) else ():
        yield from _entries(item)


def references(given: Any) -> Iterator[str]:
    return (str(entry.get("class") or entry.get("function")) for entry in _entries(given))


def _code_of(entry: Step) -> str:
    return digest(sorted(map(code_behind, set(references(entry)))))


def _check_values(step: Step) -> None:
    """These estimators check their parameters before their data, so a fit to nothing shows them."""
    estimator = load(step)
    # The standardizer is the exception, and needs a table to get as far as its parameters.
    X = [[0.0]] if type(estimator).__name__ == "Standardizer" else None
    try:
        with warnings.catch_warnings(action="ignore"):
            estimator.fit(X, None)
    except Exception as error:
        names = [*step.get("params", {}), *step["grid"]]
        refusal = isinstance(error, InputError) or type(error).__name__ == "InvalidParameterError"
        if refusal and any(name in str(error) for name in names):
            raise InputError(str(error)) from None
